import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import harness
from harness.report.written import report_of
from harness.study.experiment.loading import load_study
from harness.study.formats import parquet
from harness.study.roster.catalog import Catalog
from harness.study.sweep.file import Experiment
from harness.study.sweep.plan import plan_of

from helpers.experiments import SMALL, table_bytes
from helpers.known_answers import KNOWN
from helpers.paths import ROOT

pytestmark = pytest.mark.usefixtures("_no_plots")
STAGE = '\n[[stages]]\nname = "main"\ngames = 100\n'


def sweep(**keys):
    return harness.sweep({"name": "test", "stages": {"name": "main", "games": 3000}} | keys)


def test_a_cell_is_the_match_of_its_table_in_either_seating():
    cells = sweep(
        grid={"challenge": [0.32]}, seating=["reference-vs-tunes", "tune-vs-references"], players=3
    ).cells
    tables = ["steady", "jumpy", "jumpy"], ["jumpy", "steady", "steady"]
    assert cells["wins"].tolist() == [
        harness.match(bots, games=3000, seed=1, seating="fixed").seats[0].wins for bots in tables
    ]


def test_lists_of_setups_and_bots_give_every_combination():
    cells = sweep(
        rules=["classic", "strict"], dice=[1, 2], reference=["jumpy", "minimal"], bot=["steady", "random"]
    ).cells
    assert len(cells) == len(cells.groupby(["rules", "dice", "reference", "bot"])) == 16


def test_a_range_lands_on_round_numbers_and_includes_its_end():
    cells = sweep(grid={"challenge": {"from": 0.1, "to": "40%", "step": 0.1}}).cells
    assert cells["challenge"].tolist() == [0.1, 0.2, 0.3, 0.4]


def test_a_target_error_is_met():
    cells = sweep(grid={"calza": [0.3, 0.4]}, stages={"name": "main", "se": 0.005}).cells
    assert cells["games"].tolist() == [10_000] * 2
    assert (cells["se"] <= 0.005).all()


def test_an_exact_stage_has_no_games_and_no_error():
    results = sweep(players=2, reference="jumpy", bot="patient", stages={"name": "solved", "exact": True})
    (cell,) = results.cells.to_dict("records")
    assert cell["win_rate"] == pytest.approx(KNOWN[5].win_rates[0], abs=1e-8)
    assert cell["se"] == 0
    assert pd.isna(cell["games"])


def test_effects_are_means_over_the_rest_of_the_grid():
    results = sweep(grid={"challenge": [0.2, 0.3, 0.5], "calza": [0.2, 0.6]})
    means = results.cells.groupby("challenge")["win_rate"].mean()
    effects = results.effects.query("parameter == 'challenge'")
    assert effects["effect"].tolist() == pytest.approx((means - means.mean()).tolist())
    assert (results.effects["p_holm"] >= results.effects["p_value"]).all()
    compared = results.compare({"challenge": 0.5}, {"Challenge": 0.2})
    assert compared["difference"].item() == pytest.approx(means[0.5] - means[0.2])


def test_a_differences_error_allows_for_shared_dice():
    results = sweep(
        levels={"A": {"challenge": 0.25}, "B": {"challenge": 0.22}}, stages={"name": "a", "games": 40_000}
    )
    assert results.differences["se"].item() < 0.75 * 2**0.5 * results.cells["se"].mean()


@pytest.mark.parametrize("seating", ["reference-vs-tunes", "tune-vs-references"])
def test_claims_hold_fail_or_wait_for_more_games(seating):
    def claim(tunes, are, than):
        return {
            "text": f"{tunes} {are}",
            "tunes": {"challenge": tunes},
            "are": are,
            "than": {"challenge": than},
        }

    claims = [claim(0.7, "weaker", 0.25), claim(0.25, "weaker", 0.7), claim(0.25, "no-weaker", 0.7)]
    claims += [claim(0.7, "no-weaker", 0.25), claim(0.22, "no-weaker", 0.25)]
    results = sweep(grid={"challenge": [0.22, 0.25, 0.7]}, seating=seating, claims=claims)
    assert results.claims["verdict"].tolist() == ["holds", "fails", "holds", "fails", "cannot tell"]


BOLD = {"text": "Bold", "tunes": {"confidence": 0.6}, "are": "weaker", "than": {"confidence": 0.8}}


@pytest.mark.parametrize(
    "levels",
    [
        {"Easy": {"challenge": 0.7}},
        {"Easy": {"challenge": 0.7}, "Bold": {"challenge": 0.7, "confidence": 0.6}},
        {"Other": {"bot": "minimal"}, "Bluffer": {"challenge": 0.2, "bluff": 0.5}},
    ],
)
def test_levels_off_the_grid_change_no_claim_or_comparison(levels):
    keys = {"grid": {"challenge": [0.2, 0.3], "confidence": [0.6, 0.8]}, "claims": [BOLD]}
    plain, crowded = sweep(**keys), sweep(**keys, levels=levels)
    assert plain.claims["verdict"].tolist() == ["holds"]
    pd.testing.assert_frame_equal(crowded.claims, plain.claims)
    compared = crowded.compare(BOLD["tunes"], BOLD["than"])
    assert compared["difference"].item() == pytest.approx(plain.claims["weaker_by"].item())


def test_only_cells_that_are_otherwise_alike_are_compared():
    levels = {"Easy": {"challenge": 0.7}, "Bold": {"confidence": 0.6}, "Plain": {}}
    results = sweep(levels=levels, claims=[BOLD])
    rates = results.cells.set_index("level")["win_rate"]
    assert results.claims["weaker_by"].item() == pytest.approx(rates["Bold"] - rates["Plain"])
    with pytest.raises(harness.InputError, match="also differ in parameters"):
        sweep(levels={name: levels[name] for name in ("Easy", "Bold")}, claims=[BOLD])


def test_two_bots_are_compared_whatever_their_own_settings():
    results = sweep(bot=["jumpy", "patient", "minimal"], grid={"bluff": [0, 0.5]})
    rates = results.cells.groupby("bot")["win_rate"].mean()
    for other in ("patient", "minimal"):
        compared = results.compare({"bot": "jumpy"}, {"bot": other})
        assert compared["difference"].item() == pytest.approx(rates["jumpy"] - rates[other])


def test_a_real_gap_within_the_margin_never_fails_a_claim_of_no_weaker():
    claim = {"text": "near", "tunes": {"challenge": 0.32}, "are": "no-weaker", "than": {"challenge": 0.25}}
    stages = [{"name": "small", "games": 5000}, {"name": "large", "games": 200_000}]
    results = sweep(grid={"challenge": [0.25, 0.32]}, stages=stages, claims=[claim | {"margin": 0.05}])
    assert (results.claims["ci_low"] > 0).all()
    assert results.claims["verdict"].tolist() == ["cannot tell", "holds"]


@pytest.mark.parametrize("games", [1, 4, 5, 12])
def test_a_handful_of_games_gives_no_nan_and_no_forecast(perudo, write, games):
    claim = '[[claims]]\ntext = "c"\ntunes = { level = "Easy" }\nare = "weaker"\nthan = { level = "Hard" }'
    more = f'[[stages]]\nname = "more"\ngames = {games + 1}\n{claim}'
    ran = perudo("sweep", write("few.toml", SMALL.replace("2000", str(games)) + more))
    text = ran.out + report_of(harness.load("results/few"), [])
    assert "cannot be told apart" in text
    assert not re.search(r"\b(nan|inf)\b|would settle|Found in", text, re.IGNORECASE)


def test_a_stored_cell_replays_the_games_that_it_counted(perudo, write):
    write("few.toml", SMALL.replace("2000", "25"))
    cell = harness.sweep("few.toml").where(level="Easy").cells.iloc[0]
    games = [harness.replay_cell("results/few", "easy", game=game) for game in range(25)]
    assert sum(game.winner == 0 for game in games) == cell["wins"]
    assert sum(len(game.rounds) for game in games) == round(25 * cell["rounds_per_game"])
    assert (
        perudo("replay", "results/few", "--cell", cell["cell"], "--game", 7, "--json").json
        == games[7].to_dict()
    )
    assert "from 0 to 24" in perudo("replay", "results/few", "--cell", 0, "--game", 25).error()


def test_the_starter_runs_and_is_never_written_over(perudo):
    assert perudo("init").status == 0
    assert perudo("sweep", "experiment.toml", "--json").json["exported"]
    assert "already exists" in perudo("init").error()


@pytest.mark.parametrize(
    "folder",
    sorted({*ROOT.glob("results/*")} - {*ROOT.glob("results/*-audit")}),
    ids=lambda folder: folder.name,
)
def test_committed_results_open_and_are_of_todays_experiments(folder):
    file, results = ROOT / f"experiments/{folder.name}.toml", harness.load(folder)
    assert results.label["experiment"] == tomllib.loads(file.read_text("utf-8"))
    if results.kind == "sweep":
        plan = plan_of(load_study(Experiment, file).study, Catalog())
        assert len(results.cells) == sum(len(plan.tables_in(stage)) for stage in plan.experiment.stages)


def test_a_file_as_people_save_and_type_it_gives_the_same_tables(write):
    clean = harness.sweep(write("clean.toml", SMALL))
    typed = SMALL.replace("challenge", "Challenge").replace("[grid]", "[Grid]").replace("0.25", '" 25 % "')
    typed = typed.replace('stage = "main"', 'STAGE = "Main "').replace("2000", "2e3")
    Path("Typed.TOML").write_bytes(b"\xef\xbb\xbf" + typed.replace("\n", " \r\n").encode())
    pd.testing.assert_frame_equal(harness.sweep("Typed.TOML").cells, clean.cells)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("playrs = 3" + STAGE, "unknown key 'playrs'. Did you mean 'players'?"),
        ("[grid]\nchalenge = [0.1]" + STAGE, "Did you mean 'challenge'?"),
        ("[grid]\nchallenge = [25]" + STAGE, "write 25% or 0.25"),
        ("[grid]\nchallenge = [nan]" + STAGE, "must be a number"),
        ("[grid]\nchallenge = [true]" + STAGE, "must be a number"),
        ("[grid]\nchallenge = []" + STAGE, "empty"),
        ("[grid]" + STAGE, "empty"),
        ('[grid]\nchallenge = [0.25, "25%"]' + STAGE, "listed twice"),
        ("[grid]\nchallenge = [0.1]\nChallenge = [0.2]" + STAGE, "same name"),
        ("[grid]\nchallenge = { from = 0.5, to = 0.1, step = 0.1 }" + STAGE, "`from` at most `to`"),
        ("[grid]\nchallenge = { from = 0, to = 1, step = 1e-9 }" + STAGE, "1,000,000,001 cells are over"),
        ("[grid]\nplayers = [2, 3]" + STAGE, "Move it above [grid]"),
        ("games = 1e6", "a file for `perudo tune`"),
        ("players = 7" + STAGE, "from 2 to 6"),
        ('reference = "stedy"' + STAGE, "Did you mean 'steady'?"),
        ('name = "../up"' + STAGE, "cannot name a folder"),
        ("format = 2\nnovelty = 1" + STAGE, "Upgrade"),
        ("players = 4", "stages is missing"),
        ("players = ", "not valid TOML"),
        (STAGE.replace("100", "0"), "from 1 to 100,000,000,000"),
        (STAGE + "se = 0.01", "exactly one of"),
        (STAGE + STAGE, "same name"),
        (STAGE + STAGE.replace("main", "other") + "seed = 1", "same seed"),
        (STAGE + '[export]\nstage = "main"', "needs [levels]"),
        ("[levels]\nA = { calza = 0.35 }\nB = {}" + STAGE, "same settings as A"),
        ('bot = "reader"' + STAGE.replace("games = 100", "exact = true"), "no exact answer"),
        ("#" * 4_000_001, "over the limit of 4 MB"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_experiment_is_named_with_its_fault_and_leaves_nothing(perudo, write, text, cause):
    message = perudo("sweep", write("bad.toml", text)).error()
    assert "bad.toml" in message
    assert cause in message
    assert not Path("results").exists()


def test_another_experiments_results_are_never_replaced(perudo, write):
    harness.sweep(write("one.toml", SMALL), out="shared")
    before = table_bytes("shared")
    assert (
        "results of the sweep 'one'" in perudo("sweep", write("two.toml", SMALL), "--out", "shared").error()
    )
    assert table_bytes("shared") == before


def test_another_file_of_the_same_name_is_another_experiment_unless_it_was_moved(perudo, write):
    harness.sweep(write("a/one.toml", SMALL))
    write("b/one.toml", "players = 3\n" + SMALL)
    assert "results of a/one.toml, not of b/one.toml" in perudo("sweep", "b/one.toml").error()
    Path("a/one.toml").unlink()
    assert perudo("sweep", "b/one.toml").status == 0


def test_a_run_never_replaces_the_export_that_it_plays(perudo, write):
    harness.sweep(write("one.toml", SMALL))
    write("one.toml", 'reference = "results/one/bots.json:Easy"' + STAGE)
    assert "this run would replace" in perudo("sweep", "one.toml").error()
    assert harness.get_bot("results/one/bots.json:Easy").params["challenge"] == 0.5


def test_numpys_grids_are_found_by_round_numbers_and_by_their_own():
    values = np.linspace(0.1, 0.4, 4)
    results = sweep(grid={"challenge": values}, levels={"Third": {"challenge": 0.3}})
    assert results.where(challenge=0.3).cells.equals(results.where(challenge=values[2]).cells)
    assert len(results.cells) == 4


def test_a_threshold_that_is_one_of_the_odds_is_played_as_given():
    assert sweep(grid={"challenge": [1 / 6, 2 / 3]}).cells["challenge"].tolist() == [1 / 6, 2 / 3]


def test_a_users_own_report_is_never_replaced(perudo, write):
    write("notes/report.md", "mine")
    assert "would be replaced" in perudo("sweep", write("one.toml", SMALL), "--out", "notes").error()
    assert Path("notes/report.md").read_text() == "mine"


def test_a_table_that_is_cut_short_is_named_and_mended_by_a_rerun(perudo, write):
    harness.sweep(write("one.toml", SMALL), out="out")
    before = table_bytes("out")
    Path("out/cells.parquet").write_bytes(before["cells.parquet"][:-100])
    assert "cells.parquet is cut short" in perudo("export", "out").error()
    harness.sweep("one.toml", out="out")
    assert table_bytes("out") == before


def test_results_of_a_newer_format_are_refused_and_kept(perudo, write):
    parquet.write_table(Path("out/cells.parquet"), pd.DataFrame({"cell": [0]}), {"format": 3})
    assert "Upgrade" in perudo("export", "out").error()
    assert "Upgrade" in perudo("sweep", write("one.toml", SMALL), "--out", "out").error()


def test_foreign_parquet_is_refused():
    pa.parquet.write_table(pa.table({"a": [1]}), "cells.parquet")
    with pytest.raises(harness.InputError, match="not written by perudo-harness"):
        harness.load(".")
