import json
import tomllib
from pathlib import Path

import jsonschema
import pytest

import harness
from harness.study.formats.export import export_schema

from helpers import referee
from helpers.experiments import SMALL
from helpers.games import lone
from helpers.paths import ROOT

pytestmark = pytest.mark.usefixtures("_no_plots")
SCHEMA = json.loads((ROOT / "docs/export.schema.json").read_text())
OWN_BOT = """
from harness import NarrowView, Param, bot
from harness.bots.threshold import threshold_move
@bot(challenge=Param(0.25), confidence=Param(0.8))
def own(view: NarrowView, challenge: float, confidence: float) -> int:
    return threshold_move(view, challenge, confidence, 0.35)
"""


def read(path):
    return json.loads(Path(path).read_text("utf-8"))


def wins(bot):
    return lone("steady", bot, 2000, seed=1).wins


def test_the_published_schema_is_the_one_that_is_read():
    assert export_schema() == SCHEMA


@pytest.mark.parametrize("path", sorted(ROOT.glob("results/*/bots.json")), ids=lambda path: path.parent.name)
def test_committed_exports_fit_the_schema_and_play(path):
    jsonschema.validate(read(path), SCHEMA)
    for name, level in read(path)["levels"].items():
        assert harness.get_bot(f"{path}:{name}").params == level["params"]


def test_json_and_toml_hold_the_same_levels_and_their_evidence(perudo, write):
    harness.sweep(write("small.toml", SMALL), out="out")
    assert perudo("export", "out", "--out", "game/Bots.TOML").status == 0
    exported = read("out/bots.json")
    assert tomllib.loads(Path("game/Bots.TOML").read_text()) == exported
    jsonschema.validate(exported, SCHEMA)
    assert list(exported["levels"]) == ["Easy", "Hard"]
    easy = exported["levels"]["Easy"]
    assert easy["params"] == {"challenge": 0.5, "confidence": 0.8, "calza": 0.35}
    (evidence,) = easy["evidence"]
    assert (evidence["reference"], evidence["seating"]) == ("steady", "reference-vs-tunes")
    assert evidence["wins"] == wins("out/bots.json:Easy") == wins("game/Bots.TOML:easy")


def test_a_level_of_ones_own_bot_plays_from_wherever_it_is_exported(write):
    write("lab/own.py", OWN_BOT)
    results = harness.sweep(write("lab/own.toml", 'bot = "own.py"\n' + SMALL))
    easy = read(harness.export(results, "game/config/bots.json"))["levels"]["Easy"]
    assert (easy["bot"], easy["portable"]) == ("../../lab/own.py:own", False)
    assert wins("game/config/bots.json:Easy") == easy["evidence"][0]["wins"]


def test_only_the_bots_that_the_docs_define_are_portable(write):
    text = SMALL.replace("{ challenge = 0.5 }", '{ bot = "random" }').replace(
        "0.25 }", "0.25, blunder = 0.1 }"
    )
    levels = read(harness.sweep(write("a.toml", text)).folder / "bots.json")["levels"]
    assert [level["portable"] for level in levels.values()] == [False, True]


@pytest.mark.parametrize(
    ("easy", "reason"),
    [
        (0.22, "games a cell would settle it"),
        (0.25001, "100 times the games"),
        (0.08, "Easy is stronger than Hard"),
    ],
)
def test_levels_that_the_evidence_does_not_bear_out_leave_no_export(perudo, write, easy, reason):
    harness.sweep(write("a.toml", SMALL), out="out")
    harness.export("out", "out/bots.toml")
    text = SMALL.replace("{ challenge = 0.5 }", f"{{ challenge = {easy} }}")
    write("a.toml", text.replace("2000", "50_000") if "stronger" in reason else text)
    assert reason in perudo("sweep", "a.toml", "--out", "out").out
    assert not list(Path("out").glob("bots.*"))
    assert len(harness.load("out").cells) == 5
    assert reason in perudo("export", "out").error(1)


@pytest.mark.parametrize("rules", ["perudo", "classic", "strict"])
def test_a_port_passes_the_cases_which_include_ties(perudo, write, rules):
    harness.sweep(write("a.toml", f'rules = "{rules}"\n' + SMALL), out="out")
    assert perudo("export", "out", "--cases", "cases.json").status == 0
    file = read("cases.json")
    switches = harness.Rules(**{key: value for key, value in file["rules"].items() if key != "name"})

    def plain(move):
        return (move["quantity"], move["face"]) if isinstance(move, dict) else move

    kinds, ties = set(), 0
    for case in file["cases"]:
        cup, unseen, standing = tuple(case["cup"]), case["unseen"], plain(case["standing"])
        for name, params in file["levels"].items():
            move = plain(case["moves"][name])
            situation = cup, unseen, standing, case["palifico"], case["calza_allowed"]
            assert move == referee.threshold_move(tuple(params.values()), switches, *situation)
            kinds.add(move if isinstance(move, str) else "bid")
            ties += standing is None and any(
                cup.count(face) == cup.count(move[1]) for face in range(2, move[1])
            )
    assert len(file["cases"]) > 2000
    assert kinds == {"bid", "dudo", *["calza"] * switches.calza}
    assert ties > 100


def test_an_export_never_replaces_another_kind_of_file(perudo, write):
    harness.sweep(write("a.toml", SMALL), out="out")
    assert "would be lost" in perudo("export", "out", "--out", "a.toml").error()
    assert Path("a.toml").read_text() == SMALL
    assert ".json or .toml" in perudo("export", "out", "--out", "bots.yaml").error()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 1', '"format": 3', "Upgrade"),
        ('"challenge": 0.32', '"challenge": 32', "32% or 0.32"),
        ('"challenge": 0.32', '"challenge": NaN', "must be a number"),
        ('"challenge": 0.32', '"challenge": 0.3, "challenge": 0.2', "appears twice"),
        ('"Jumpy"', '"Jumpier"', "Did you mean 'Jumpier'?"),
        ('"bot": "threshold"', '"bot": "bots.json:Jumpy"', "not another export's"),
    ],
)
def test_a_bad_export_is_named_with_its_fault(perudo, write, old, new, cause):
    write("bots.json", (ROOT / "results/threshold-study/bots.json").read_text().replace(old, new))
    message = perudo("match", "bots.json:Jumpy", "steady").error()
    assert "bots.json" in message
    assert cause in message
