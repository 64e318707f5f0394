"""The JavaScript module, held to the exported cases and played as a program. These need node."""

import json
import subprocess
from pathlib import Path

import pytest

import harness

from helpers.paths import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("_no_plots")]
LEVELS = {
    "Plain": {"bot": "threshold:challenge=0.3,confidence=0.7"},
    "Slow": {"bot": "minimal"},
    "Sly": {"bot": "steady:bluff=0.3,blunder=0.2"},
    "Loose": {"bot": "expert:temperature=20,bluff=0.1,blunder=0.1"},
    "Warm": {"bot": "expert:temperature=3"},
    "Sharp": {"bot": "expert"},
}
ANSWER_CASES = """
import { readFileSync } from "node:fs";
import { level } from "./perudo.mjs";
const read = (file) => JSON.parse(readFileSync(file, "utf8"));
const [exported, { cases }] = [read("bots.json"), read("cases.json")];
const bot = level(exported, "Level");
console.log(JSON.stringify(cases.map((each) => bot.chances(each))));
"""
PROGRAM = """
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { level } from "./perudo.mjs";
const bot = level(JSON.parse(readFileSync(process.argv[2], "utf8")), process.argv[3]);
for await (const line of createInterface({ input: process.stdin })) {
  const turn = JSON.parse(line);
  console.log(JSON.stringify(bot.move(turn, turn.random[0])));
}
"""


def by_move(choices):
    return {json.dumps(each["move"]): each["chance"] for each in choices}


@pytest.mark.parametrize("name", LEVELS)
@pytest.mark.parametrize(
    "rules",
    [
        "perudo",
        "strict:calza_by=anyone,palifico_face=one-die,raises=never-lower,loss=difference",
        "perudo:aces=wild-high,raises=face-first,calza_reward=others-pay,loss=bluff",
        "perudo:aces=plain,calza_reward=bidder-pays",
        "classic:aces=wild-low,raises=never-lower",
    ],
)
def test_the_module_passes_the_cases(write, rules, name):
    stages = [{"name": "main", "games": 10}]
    file = {"name": "port", "rules": rules, "levels": {"Level": LEVELS[name]}, "stages": stages}
    results = harness.sweep(file | {"export": {"stage": "main"}}, progress=False)
    harness.export(results, "bots.json", cases="cases.json", port="perudo.mjs")
    answers = json.loads(subprocess.check_output(["node", write("answer.mjs", ANSWER_CASES)]))
    cases = json.loads(Path("cases.json").read_text())["cases"]
    assert len(cases) >= 400
    for case, answer in zip(cases, answers, strict=True):
        expected = (
            case["chances"]["Level"] if "chances" in case else [{"move": case["moves"]["Level"], "chance": 1}]
        )
        assert by_move(answer) == pytest.approx(by_move(expected), abs=1e-8), case


@pytest.mark.parametrize(("export", "level"), [("threshold-study", "Patient"), ("ladder", "Fair")])
def test_the_module_plays_a_levels_very_games_as_a_program(write, export, level):
    file = harness.export(ROOT / "results" / export, "bots.json", port="perudo.mjs")
    ported = harness.program(["node", str(write("bot.mjs", PROGRAM).resolve()), str(file.resolve()), level])
    by_node, by_us = (
        [seat.wins for seat in harness.match([bot, "steady", "reader", bot], games=600).seats]
        for bot in (ported, f"{file}:{level}")
    )
    assert by_node == by_us
