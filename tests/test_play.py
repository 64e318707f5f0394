import copy
import hashlib
import io
import json
import re
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from scipy import stats

from harness.game.notation import read_move
from harness.game.rules import read_rules
from harness.play import session
from harness.play.fair_dice import FairDice

from helpers.games import plain
from helpers.paths import PERUDO, ROOT
from helpers.referee import Referee

# One of each pair is legal on every turn, so this plays any game to its end.
MOVES = "dudo\n1x6\n" * 200
HASH = re.compile(r"\b[0-9a-f]{64}\b")


@pytest.fixture
def play(perudo, monkeypatch):
    """Play on a fixed server seed. Returns what was shown, and the record."""
    monkeypatch.setattr(session.secrets, "token_hex", lambda size: "5e" * size)

    def run(typed, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        Path("game.json").unlink(missing_ok=True)
        ran = perudo("play", *arguments, "--record", "game.json")
        assert ran.status == 0, ran.err
        return ran.out, json.loads(Path("game.json").read_text("utf-8"))

    return run


def referee_record(record):
    referee = Referee(
        read_rules(record["rules"], record["dice"]), len(record["players"]), record["rounds"][0]["opener"]
    )
    for round_ in record["rounds"]:
        turns = [(each["seat"], plain(read_move(each["move"]))) for each in round_["moves"]]
        count, seat, changes = referee.follow_round(list(map(tuple, round_["cups"])), turns)
        expected = {"matches": count, "settled_on": seat, "change": changes[seat], "changes": list(changes)}
        assert round_["outcome"].items() <= expected.items()
        assert "changes" in round_["outcome"] or sum(changes) == changes[seat]
    assert referee.winner == record["winner"] is not None


def test_a_whole_game_through_the_real_command(perudo):
    shown = subprocess.run(
        [PERUDO, "play"], input="lucky\n" + MOVES, capture_output=True, text=True, check=True
    ).stdout
    (path,) = Path("games").iterdir()
    record = json.loads(path.read_text())
    referee_record(record)
    commitment, seed, again = HASH.findall(shown)
    assert commitment == again == hashlib.sha256(seed.encode()).hexdigest()
    assert shown.index(commitment) < shown.index("Your seed") < shown.rindex("Cups up") < shown.index(seed)
    assert (record["server_seed"], record["client_seed"], len(record["players"])) == (seed, "lucky", 4)
    assert "Verified" in perudo("verify", path, "--commitment", commitment.upper()).out
    assert perudo("replay", path).out.count("Cups up") == len(record["rounds"])


@pytest.mark.parametrize(
    "arguments",
    [
        ["reader", "--rules", "strict", "--dice", 3],
        ["random", "minimal:bluff=0.5", "jumpy:blunder=0.5", "patient", "steady", "--rules", "classic"],
        [f"{ROOT}/results/threshold-study/bots.json:Patient", "steady", "--dice", 1],
        [
            "reader",
            "steady",
            "--rules",
            "perudo:aces=plain,raises=face-first,calza_reward=others-pay,loss=bluff",
        ],
    ],
)
def test_any_bots_play_under_any_preset(perudo, play, arguments):
    referee_record(play("\n" + MOVES, *arguments)[1])
    assert perudo("verify", "game.json").status == 0


def test_each_turn_shows_the_cup_and_each_call_its_reason(play):
    shown, record = play("seed\n" + MOVES, "steady", "steady", "--dice", 2)
    assert f"Your cup: {' '.join(map(str, record['rounds'][0]['cups'][0]))}" in shown
    assert "Dice: You 2, steady 1 2, steady 2 2" in shown
    assert shown.count("Palifico (") == sum(round_["palifico"] for round_ in record["rounds"]) > 0
    for told, round_ in zip(shown.split("Cups up:")[1:], record["rounds"], strict=True):
        lifted, _, verdict = told.partition("The count is ")
        assert lifted.count("[") == int(verdict.split()[0]) == round_["outcome"]["matches"]


def test_a_bad_move_is_explained_and_changes_nothing(play):
    shown, record = play("seed\nbanana\n30x6\n" + MOVES)
    assert "That is not a move." in shown
    assert "Not allowed: there are only 20 dice on the table." in shown
    assert shown.count("The lowest raises: ") >= 2
    assert record == play("seed\n" + MOVES)[1]


@pytest.mark.parametrize("typed", ["", "quit\n", "seed\n", "seed\nQ\n", "seed\ndudo\n1x6\n"])
def test_leaving_reveals_the_seed_and_keeps_a_sound_record(perudo, play, typed):
    shown, record = play(typed)
    assert shown.index("abandoned") < shown.index(record["server_seed"])
    assert "abandoned" in perudo("verify", "game.json").out


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP])
def test_an_interrupt_keeps_the_record(perudo, stop):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([PERUDO, "play", "--record", "game.json"], text=True, **pipes) as process:
        print("seed", file=process.stdin, flush=True)
        next(line for line in process.stdout if line.startswith("Your cup"))
        assert not Path("game.json").exists()
        process.send_signal(stop)
        assert (process.wait(timeout=30), process.stderr.read()) == (0, "")
    assert "abandoned" in perudo("verify", "game.json").out


def test_the_dice_never_depend_on_the_play(play):
    one, other = (play("seed\n" + MOVES, *bots)[1]["rounds"] for bots in (["jumpy"] * 2, ["random"] * 2))
    assert one != other
    for first, second in zip(one, other, strict=False):
        for cups in zip(first["cups"], second["cups"], strict=True):
            fewer, more = sorted(cups, key=len)
            assert Counter(fewer) <= Counter(more)


def test_fair_dice_are_uniform_and_the_highest_roll_opens():
    faces = Counter(FairDice("server", "client").die(number, 1, 2) for number in range(30_000))
    assert sorted(faces) == [1, 2, 3, 4, 5, 6]
    assert stats.chisquare(list(faces.values())).pvalue > 1e-4
    for client in range(200):
        rolls, opener = FairDice("server", str(client)).roll_for_opening(4)
        assert all(rolls[opener] > own for seat, own in enumerate(rolls) if seat != opener)


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def test_any_altered_die_seed_or_outcome_fails_with_its_place(perudo, play):
    record = play("seed\n" + MOVES, "steady", "jumpy", "--dice", 2)[1]
    for (*parents, key), value in leaves(record):
        if key in ("format", "rules") or "players" in parents:
            continue
        altered = holder = copy.deepcopy(record)
        for parent in parents:
            holder = holder[parent]
        if isinstance(value, str):
            holder[key] = "thirty sixes" if key == "move" else value + "0"
        else:
            holder[key] = not value if isinstance(value, bool) else value + 1
        Path("altered.json").write_text(json.dumps(altered))
        message = perudo("verify", "altered.json").error(1)
        assert parents[:1] != ["rounds"] or f"round {parents[1] + 1}," in message


def test_a_dropped_round_or_another_commitment_fails(perudo, play, write):
    record = play("seed\n" + MOVES)[1]
    assert "commitment that you gave" in perudo("verify", "game.json", "--commitment", "0" * 64).error(1)
    write("short.json", json.dumps(record | {"rounds": record["rounds"][:-1]}))
    assert "number of rounds" in perudo("verify", "short.json").error(1)
    write("newer.json", json.dumps(record | {"format": 3}))
    assert "Upgrade" in perudo("verify", "newer.json").error()


def test_a_seed_is_shown_as_text(play):
    assert "Your seed is [bold]:smile: ñ" in play("[bold]:smile: ñ\n")[0]


def test_a_record_is_never_written_over_and_six_bots_are_too_many(perudo, write):
    assert "new file" in perudo("play", "--record", write("old.json", "{}")).error()
    assert "1 to 5 bots" in perudo("play", *["steady"] * 6).error()


def test_calza_can_be_called_out_of_turn_and_the_rules_are_explained(perudo, play):
    rules = "perudo:calza_by=anyone,calza_reward=bidder-pays,palifico_face=one-die"
    shown, record = play("seed\n" + "c\n1x6\n" * 200, "steady", "jumpy", "patient", "--rules", rules)
    referee_record(record)
    endings = [round_["moves"][-2:] for round_ in record["rounds"]]
    assert any(bid["seat"] == 1 and call == {"seat": 0, "move": "calza"} for bid, call in endings)
    assert "calza, called out of turn, was" in shown
    assert "House rule: A right calza costs the bidder a die." in shown
    assert perudo("verify", "game.json").status == 0


def test_a_playtest_can_hide_the_odds(play):
    assert "%" in play("seed\n" + MOVES)[0]
    assert "%" not in play("seed\n" + MOVES, "--no-odds")[0]
