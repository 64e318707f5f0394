import json
import math
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import harness
from harness.bots.chances import move_chances
from harness.bots.network import policy
from harness.bots.network.policy import EXPERT_FILE, think
from harness.bots.network.weights import SUM_ONE, fractions, sharpened
from harness.bots.showing import show_turn
from harness.game import state
from harness.game.cups import cup_of
from harness.game.rules import read_rules
from harness.game.switches import switches_of
from harness.study.roster.catalog import table_of

from helpers import referee
from helpers.games import lone, plain, referee_games
from helpers.paths import ROOT

pytestmark = pytest.mark.usefixtures("_no_plots")
EXPERT = harness.get_bot("expert")
LADDER = """
dice = 2
players = 3
[levels]
Loose = { bot = "expert", temperature = 60, bluff = 0.2 }
Sharp = { bot = "expert" }
[[stages]]
name = "main"
games = 1000
[export]
stage = "main"
"""


def opening_view(cup, rules="perudo"):
    game, view = state.Game.new(), harness.FullView.new()
    state.start(game, switches_of(read_rules(rules, len(cup))), 2, 0)
    game.round.cups[0] = cup_of(cup)
    show_turn(game, view)
    return view


def test_whole_numbers_give_what_the_fractions_do():
    thought = think(opening_view([1, 3, 3, 4, 6]), 1.0, EXPERT.strategy.data)
    signal = thought.inputs / 128
    for matrix, biases in fractions(EXPERT.strategy.data):
        outputs = signal @ matrix + biases
        signal = outputs.clip(0, 16)
    assert thought.sums[: len(outputs)] / SUM_ONE == pytest.approx(outputs, abs=0.25)
    assert np.ptp(outputs) > 3


@pytest.mark.parametrize(
    "spec", ["expert:temperature=6", "expert:bluff=0.3,blunder=0.2", "minimal:bluff=0.5"]
)
def test_moves_come_as_often_as_their_chances(spec):
    rounds = referee_games(table_of([spec] * 2, "classic", 1, "fixed"), 1, range(3000))
    seen = Counter(story.turns[0].move for story in rounds if story.cups[story.opener] == (4,))
    chances = move_chances(harness.get_bot(spec), opening_view([4], "classic"))
    assert math.isclose(sum(chances.values()), 1)
    assert seen.keys() <= chances.keys()
    assert all(
        stats.binomtest(seen[move], seen.total(), chance).pvalue > 1e-5 for move, chance in chances.items()
    )


@pytest.mark.parametrize("temperature", [1, 1.01, 100])
def test_no_call_is_one_that_the_cup_proves_lost(temperature):
    table = table_of([EXPERT(temperature=temperature)] * 3, "perudo", 3, "all")
    for story in referee_games(table, 2, range(150)):
        (_, standing), (caller, call) = story.turns[-2:]
        cup = story.cups[caller]
        odds = (plain(standing), cup, story.total - len(cup), story.palifico)
        if call == harness.DUDO:
            assert referee.chance(referee.ways_at_least, *odds) < 1
        else:
            assert referee.chance(referee.ways_exactly, *odds) > 0


def test_the_expert_is_strong_and_heat_weakens_it():
    cold, warm, hot = (lone(EXPERT(temperature=each), "steady", 2000, seed=3) for each in (1, 5, 100))
    assert cold.ci_low > max(0.35, warm.ci_high)
    assert warm.ci_low > hot.ci_high
    assert EXPERT_FILE.stat().st_size < 10**6


@pytest.mark.parametrize(("temperature", "power"), [(1, 4), (3, 3 / 2.25)])
def test_sharpness_raises_the_chances_to_a_power_that_fades_with_heat(temperature, power):
    def chances(sharpness):
        bot = policy.network_bot(sharpened(EXPERT.strategy.data, sharpness), "a")(temperature=temperature)
        return np.array([*move_chances(bot, opening_view([1, 3, 3, 4, 6])).values()])

    raised = chances([1, 1]) ** power
    assert chances([4, 1]) == pytest.approx(raised / raised.sum())
    assert (chances([1, 4]) == chances([1, 1])).all()  # The view is of two seats.


def test_a_network_can_be_sent_to_another_process():
    assert lone(pickle.loads(pickle.dumps(EXPERT)), "steady", 50, 1) == lone(EXPERT, "steady", 50, 1)


def test_an_export_holds_one_copy_of_the_weights_and_plays_its_evidence(perudo, write):
    harness.sweep(write("a.toml", LADDER), out="out")
    assert (
        perudo("export", "out", "--out", "game/bots.toml", "--cases", "c.json", "--port", "p.mjs").status == 0
    )
    export = json.loads(Path("out/bots.json").read_text())
    assert list(export["networks"].values()) == [json.loads(EXPERT_FILE.read_text())]
    for name, level in export["levels"].items():
        again = harness.match(
            ["steady", *[f"game/bots.toml:{name}"] * 2], games=1000, seed=1, seating="fixed"
        )
        assert (level["portable"], level["evidence"][0]["wins"]) == (True, again.seats[0].wins)
    assert harness.replay_cell("out", "Loose").winner is not None
    for case in json.loads(Path("c.json").read_text())["cases"]:
        assert sum(each["chance"] for each in case["chances"]["Loose"]) == pytest.approx(1)
    assert "export function level" in Path("p.mjs").read_text()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"weights": "', '"weights": "AAAA', "damaged"),
        ('"layers"', '"sharpness": [0, 1], "layers"', "damaged"),
        ('"format": 1', '"format": 2', "Upgrade"),
    ],
)
def test_bad_weights_are_named(perudo, write, old, new, cause):
    write("bots.json", (ROOT / "tests/stored/weights-1/bots.json").read_text().replace(old, new))
    assert cause in perudo("match", "bots.json:Trained", "steady").error()


def test_stored_weights_play_as_they_did():
    level = f"{ROOT}/tests/stored/weights-1/bots.json"
    evidence = json.loads(Path(level).read_text())["levels"]["Trained"]["evidence"][-1]
    table = {key: evidence[key] for key in ("games", "seed")} | {"seating": "fixed"}
    assert (
        harness.match([f"{level}:Trained", evidence["reference"]], **table).seats[0].wins == evidence["wins"]
    )


def test_under_house_rules_the_expert_says_to_train(caplog):
    for rules, says in (("strict", False), ("strict:aces=plain,loss=bluff", True)):
        harness.match(["expert", "steady"], rules=rules, games=1)
        assert ("perudo train" in caplog.text) == says


def test_a_kernel_keeps_its_versions_for_bots_and_for_plain_python_apart():
    """Or each call from Python would load the other from the cache again, and keep it."""
    lone(EXPERT, "steady", 1, seed=1)
    for _ in range(5):
        think(opening_view([2]), 1.0, EXPERT.strategy.data)
    assert max(policy._weigh_moves.stats.cache_hits.values(), default=0) <= 1


def test_a_level_that_is_read_twice_is_one_bot():
    level = f"{ROOT}/tests/stored/weights-1/bots.json:Trained"
    assert harness.get_bot(level) == harness.get_bot(level) != EXPERT
