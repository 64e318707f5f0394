import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import harness
from harness.game.notation import spell

from helpers.paths import PERUDO, ROOT

BOTS = ["steady", "random", "jumpy"]


def test_json_follows_the_bots_as_given():
    bots = ["Patient", "threshold:Challenge=20%, confidence=0.7"]
    ran = subprocess.run(
        [PERUDO, "match", *bots, "--games", "900", "--json"], capture_output=True, check=True
    )
    found = json.loads(ran.stdout)
    assert b"Warning" not in ran.stderr
    same = harness.match(["patient", harness.get_bot("threshold")(challenge=0.2, confidence=0.7)], games=900)
    assert [seat["bot"] for seat in found["seats"]] == ["patient", bots[1]]
    assert [seat["wins"] for seat in found["seats"]] == [seat.wins for seat in same.seats]
    assert sum(seat["wins"] for seat in found["seats"]) == found["games"] == 900
    assert found["bids_per_round"] == pytest.approx(same.pace["bids_per_round"])


def test_the_table_shows_errors_and_the_spread_between_orders(perudo):
    out, result = perudo("match", *BOTS, "--games", 600).out, harness.match(BOTS, games=600)
    low, high = sorted(order.win_rates[0] for order in result.orders)
    assert f"{result.seats[0].win_rate:.4f} ± {result.seats[0].se:.4f}" in out
    assert f"{low:.3f} to {high:.3f}" in out


@pytest.mark.parametrize("count", ["2000", "2,000", "2_000", "2e3"])
def test_games_are_read_as_people_write_them(perudo, count):
    assert perudo("match", *BOTS, "--games", count, "--json").json["games"] == 2000


def test_one_game_is_enough_for_both_outputs(perudo):
    assert perudo("match", *BOTS, "--games", 1).status == 0
    assert perudo("match", *BOTS, "--games", 1, "--json").json["rounds_per_game_se"] is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["stedy", "jumpy"], "Did you mean 'steady'?"),
        (["threshold:chalenge=0.2", "jumpy"], "Did you mean 'challenge'?"),
        (["threshold:challenge=1.5", "jumpy"], "from 0 to 1"),
        (["threshold:challenge=25", "jumpy"], "write 25% or 0.25"),
        (["threshold:challenge=nan", "jumpy"], "must be a number"),
        (["threshold:challenge=0.1,challenge=0.2", "jumpy"], "set twice"),
        (["threshold:0.2", "jumpy"], "name=value"),
        (["steady"] * 7, "2 to 6 players, not 7"),
        (["steady"], "2 to 6 players, not 1"),
        (["missing.json:Easy", "jumpy"], "missing.json is not a file"),
        ([*BOTS, "--games", 0], "games must be"),
        ([*BOTS, "--games", "many"], "--games"),
        ([*BOTS, "--seed", -1], "seed must be"),
        ([*BOTS, "--jobs", 0], "jobs must be"),
        ([*BOTS, "--dice", 6], "dice must be"),
        ([*BOTS, "--rules", "official"], "perudo, classic, strict"),
        ([*BOTS, "--seating", "round"], "all, fixed"),
        ([*BOTS, "--gmes", 5], "--games"),
        (["\x1b[2J", "jumpy"], "\\x1b[2J"),
    ],
)
def test_bad_arguments_get_one_line_and_status_2(perudo, arguments, cause):
    assert cause in perudo("match", *arguments).error()


def test_help_imports_nothing_heavy():
    code = "import sys; from harness import cli; cli.run(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "numpy", "pandas", "matplotlib", "pydantic"} & {*loaded}


def test_records_add_up_to_the_match():
    result = harness.match(BOTS, games=14_000, seed=3, dice=2, records="log")
    games, rounds = pd.read_parquet("log/games.parquet"), pd.read_parquet("log/rounds.parquet")
    assert result == harness.match(BOTS, games=14_000, seed=3, dice=2)
    assert games["game"].tolist() == list(range(14_000))
    assert games["winner"].value_counts().sort_index().tolist() == [seat.wins for seat in result.seats]
    assert rounds.groupby("game")["bids"].agg(["size", "sum"]).to_numpy().tolist() == (
        games[["rounds", "bids"]].to_numpy().tolist()
    )


@pytest.mark.parametrize("game", [0, 4, 599])
def test_a_replay_is_the_game_that_was_counted(perudo, game):
    harness.match(BOTS, games=600, seed=3, records="log")
    row = pd.read_parquet("log/games.parquet").iloc[game]
    rounds = pd.read_parquet("log/rounds.parquet").query("game == @game").to_dict("records")
    shown = perudo("replay", *BOTS, "--seed", 3, "--game", game, "--json").json
    assert shown["players"][shown["winner"]] == BOTS[row["winner"]]
    for told, stored in zip(shown["rounds"], rounds, strict=True):
        cups = ["".join(map(str, told["cups"][row[f"seat_{player}"]])) or "0" for player in range(3)]
        assert cups == [str(stored[f"cup_{player}"]) for player in range(3)]
        last_bid, call = told["moves"][-2:]
        assert last_bid["move"] == spell(harness.bid(stored["quantity"], stored["face"]))
        assert (shown["players"][call["seat"]], call["move"]) == (BOTS[stored["caller"]], stored["call"])
    assert f"The winner: {BOTS[row['winner']]}" in perudo("replay", *BOTS, "--seed", 3, "--game", game).out


def test_records_never_replace_another_matchs(perudo):
    harness.match(BOTS, games=10, records="log")
    assert "another match" in perudo("match", *BOTS, "--seed", 1, "--records", "log").error()
    assert len(pd.read_parquet("log/games.parquet")) == 10


def test_records_are_replaced_only_by_more_of_the_same_or_by_force(perudo):
    for games, flags, status, kept in [
        (20, [], 0, 20),
        (10, [], 2, 20),
        (30, [], 0, 30),
        (5, ["--force"], 0, 5),
    ]:
        assert perudo("match", *BOTS, "--games", games, "--records", "log", *flags).status == status
        assert len(pd.read_parquet("log/games.parquet")) == kept


def test_a_fault_keeps_the_games_that_were_finished():
    @harness.bot
    def late(view: harness.FullView) -> int:
        if view.random() < 0.0001:
            return harness.bid(99, 2)
        return harness.DUDO if view.can_dudo else harness.bid(1, 2)

    with pytest.raises(harness.BotError) as fault:
        harness.match([late, "steady"], records="log", jobs=3)
    games, rounds = pd.read_parquet("log/games.parquet"), pd.read_parquet("log/rounds.parquet")
    assert f"game={len(games)}," in str(fault.value)
    assert games["game"].tolist() == rounds["game"].unique().tolist() == list(range(len(games)))


def test_ctrl_c_keeps_the_games_that_were_finished():
    command = [PERUDO, "match", *BOTS, "--games", "1e9", "--records", "log"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while not list(Path().glob("log/.rounds*")):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    games, rounds = pd.read_parquet("log/games.parquet"), pd.read_parquet("log/rounds.parquet")
    assert games["rounds"].sum() == len(rounds) > 0


def test_a_level_plays_under_the_rules_of_its_export(perudo, write):
    export = (ROOT / "results/threshold-study/bots.json").read_text()
    write("usual.json", export)
    write(
        "pub.json", export.replace('"name": "perudo"', '"name": "classic"').replace('"dice": 5', '"dice": 3')
    )
    for flags, expected in [([], ("classic", 3)), (["--dice", 2], ("classic", 2))]:
        found = perudo("match", "pub.json:Jumpy", "steady", "--games", 9, "--json", *flags).json
        assert (found["rules"], found["dice"]) == expected
    assert "--rules" in perudo("match", "pub.json:Jumpy", "usual.json:Jumpy").error()
