from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import harness
from harness.bots.chances import move_chances
from harness.bots.network.policy import expert
from harness.game.notation import read_move
from harness.learn import fit_games
from harness.learn.fit_games import Split

pytestmark = pytest.mark.usefixtures("_no_plots")

SECRET = "Zebedee"
PLAYER = "threshold:challenge=0.4,confidence=0.6,calza=0.3"


def logged(bots, games, **settings):
    harness.match(bots, games=games, records="log", force=True, **settings)
    return harness.read_log("log")


def test_a_fit_plays_like_its_player_and_names_nobody(perudo):
    logged(
        [harness.get_bot(PLAYER).named(SECRET), "minimal", "random"], 200, dice=3, rules="classic:calza=yes"
    )
    Path("log").rename(SECRET)
    shown = perudo("fit", SECRET, "--player", SECRET.upper(), "--games", 200).out
    (folder,) = Path("results").iterdir()
    results = harness.load(folder)
    fitted, start, best = results.predictions.to_dict("records")
    assert fitted["same_move"] > max(0.8, start["same_move"] + 0.1)
    assert fitted["bits"] < start["bits"] / 2
    assert best["same_move"] > 0.98
    players, own_pace = results.habits["bids_per_round"]
    assert own_pace == pytest.approx(players, rel=0.15)
    assert f"{fitted['same_move']:.3f}" in shown
    assert [results.summary[f"{use}_games"] for use in ("learned", "checked", "held_out")] == [150, 25, 25]

    copy = harness.match([f"{folder}/bots.json:Fitted", "steady", "steady"], games=2000)
    own = harness.match([PLAYER, "steady", "steady"], games=2000, dice=3, rules="classic:calza=yes")
    assert (copy.rules, copy.dice) == (own.rules, 3)
    assert copy.seats[0].win_rate == pytest.approx(own.seats[0].win_rate, abs=0.06)

    files = [path for path in folder.rglob("*") if path.is_file()]
    texts = [str(folder), *(path.read_text("latin-1") for path in files)]
    texts += [str(results.label), *(frame.to_csv() for frame in results.tables.values())]
    assert not any(SECRET.lower() in text.lower() for text in texts)


@pytest.mark.parametrize("rules", ["perudo", "perudo:calza_by=anyone,calza_reward=bidder-pays"])
def test_a_logged_decision_is_seen_as_the_engine_showed_it(rules):
    seen = []

    @harness.bot
    def watcher(view: harness.FullView) -> int:
        chances = move_chances(expert, view)
        move = sorted(chances, key=chances.get)[-1 - (len(chances) > 1 and view.random() < 0.3)]
        seen.append((move, chances[move], 1 - chances.get(harness.CALZA, 0)))
        return move

    bots = [watcher.in_python().named("me"), "steady", "jumpy", "random"]
    log = logged(bots, 12, rules=rules, dice=3, jobs=1)  # Long enough to show the order of the seats.
    found = Split.of(log, "me", 1).decisions(log.legal, expert.strategy.data)
    made, chance, not_calza = np.array(seen).T
    passed = found["made"] == 0
    assert passed.any() == (rules != "perudo")
    assert (found["made"] == np.where(passed, 0, made)).all()
    assert found["chance"] == pytest.approx(np.where(passed, not_calza, chance))


def test_a_bid_that_is_not_offered_becomes_the_nearest_of_its_face(write):
    rows = "".join(f"{game},1,A,23456,{bid}\n{game},1,B,23456,\n" for game, bid in enumerate(["10x3"] * 10))
    log = harness.read_log(write("bold.csv", "game,round,player,cup,move\n" + rows))
    first = Split.of(log, None, 1).decisions(log.legal, expert.strategy.data)[0]
    assert first["moves"][first["action"]] == read_move("7x3")


def test_calzas_out_of_turn_are_learned_with_the_passes():
    rules = "perudo:calza_by=anyone,calza_reward=bidder-pays"
    log = logged(["threshold:calza=0.42"] * 4, 200, rules=rules, dice=2)
    players, fitted = harness.fit(log, games=10).habits["calza_share_of_calls"]
    assert fitted == pytest.approx(players, abs=0.08)


def test_games_are_split_apart_and_capped(monkeypatch):
    logged(["steady", "jumpy", "patient"], 30)
    few = pd.read_parquet("log/moves.parquet")
    logged(["steady", "jumpy"], 50, rules="classic", dice=2)
    few.to_csv("log/few.csv")
    split = Split.of(harness.read_log("log"), ["steady"], 1)
    assert sorted([*split.learned, *split.checked, *split.held_out]) == list(range(80))
    assert (split.rules.name, split.rules.dice, split.players) == ("classic", 2, 2)
    assert split.held_out_at_table.tolist() == sorted(game for game in split.held_out if game >= 30)
    monkeypatch.setattr(fit_games, "MOST_DECISIONS", 100)
    assert len(split.examples(split.learned, expert.strategy.data)[0].action) == 100


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--player", "stedy"], "Did you mean 'steady'?"),
        ([], "needs 10 games or more, and these players move in 9"),
        (["--seed", -1], "seed"),
        (["--dice", 4], "legal with --dice 5"),
    ],
)
def test_what_cannot_be_fitted_gets_one_line(perudo, arguments, cause):
    logged(["steady", "jumpy"], 9)
    assert cause in perudo("fit", "log", *arguments).error()
    assert not Path("results").exists()
