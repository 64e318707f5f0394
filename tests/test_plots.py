import re

import pytest
from matplotlib.figure import Figure

import harness
from harness.study.stats.measures import ratio

from helpers.paths import ROOT


def committed(name):
    return harness.load(ROOT / "results" / name)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_the_studys_plot_holds_every_stage_the_original_and_chance(ax):
    study = committed("threshold-study")
    assert harness.plot_win_rate(study, ax=ax) is ax
    drawn = {bars.get_label().split()[0]: sorted(bars.lines[0].get_ydata()) for bars in ax.containers}
    assert drawn.pop("original") == pytest.approx([0.211, 0.251, 0.301])
    levels = study.cells.dropna(subset="level")
    assert drawn == {stage: sorted(cells["win_rate"]) for stage, cells in levels.groupby("stage")}
    assert all(bars.has_yerr for bars in ax.containers)
    assert "lower is a stronger" in ax.get_ylabel()
    assert [(text.get_text(), text.get_position()[1]) for text in ax.texts] == [("chance", 0.25)]


def test_a_heat_map_puts_each_cell_in_its_square(ax):
    cells = committed("threshold-study").where(stage="precise", calza=0.35)
    harness.plot_heat_map(cells, "confidence", "challenge", ax=ax)
    expected = cells.cells.pivot_table("win_rate", "challenge", "confidence")
    assert (ax.images[0].get_array() == expected.to_numpy()).all()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["0.18", "0.25", "0.32"]


def test_a_square_that_is_a_mean_says_so_and_has_the_means_interval(ax):
    screen = committed("threshold-study").where(stage="screen")
    harness.plot_heat_map(screen, "confidence", "challenge", ax=ax)
    square = screen.where(confidence=0.7, challenge=0.18).cells[["stage", "cell"]].merge(screen.blocks)
    mean, se = ratio(sum(square["wins"]) / 3, square["games"][0])
    assert ax.texts[0].get_text() == f"{mean:.3f}\n±{se:.3f}"
    assert "mean over calza" in ax.get_xlabel()


@pytest.mark.parametrize(
    "plot",
    [
        harness.plot_win_rate,
        harness.plot_effect,
        harness.plot_heat_map,
        harness.plot_levels,
        harness.plot_bids,
    ],
)
@pytest.mark.parametrize("name", ["threshold-study", "threshold-exact"])
def test_a_plot_of_a_folder_names_its_bots_table_axes_and_errors(ax, plot, name):
    plot(ROOT / "results" / name, ax=ax)
    assert ax.get_title() == "steady against 3 copies of threshold\n4 players, 5 dice, perudo rules"
    assert ax.get_xlabel()
    assert ax.get_ylabel()
    notes = ax.get_legend().get_title().get_text() if ax.get_legend() else ax.get_xlabel()
    is_sampled = name == "threshold-study"
    assert ("Bars are 95% intervals" in notes or "± is one standard error" in notes) == is_sampled
    assert any(bars.has_yerr for bars in ax.containers) == (is_sampled and bool(ax.containers))


@pytest.mark.usefixtures("_no_plots")
def test_weak_tunes_differ_in_colour(ax):
    grid = {"challenge": [0.25, 0.7], "confidence": [0.3, 0.8]}
    results = harness.sweep({"name": "a", "grid": grid, "stages": {"name": "one", "games": 2000}})
    (image,) = harness.plot_heat_map(results, ax=ax).images
    assert (image.get_array() > 0.5).sum() == 3
    assert len({tuple(colour) for colour in image.to_rgba(image.get_array()).reshape(-1, 4)}) == 4


@pytest.mark.parametrize("plot", [harness.plot_win_rate, harness.plot_levels, harness.plot_bids])
def test_a_legend_hides_nothing(ax, plot):
    plot(committed("threshold-study"), ax=ax).figure.draw_without_rendering()
    assert ax.get_legend().get_window_extent().y1 < ax.xaxis.get_tightbbox().y0


@pytest.mark.parametrize(
    ("plot", "name", "advice"),
    [
        (harness.plot_win_rate, "challenge-curve", "results.where(seating="),
        (harness.plot_heat_map, "challenge-curve", "two swept parameters"),
        (harness.plot_win_rate, "cross-table", "plot_cross_table"),
        (harness.plot_levels, "bluffing", "no levels"),
        (harness.plot_profile, "ladder", "not a tune"),
        (harness.plot_audit, "bluffing", "holds no audit"),
    ],
)
def test_a_plot_that_does_not_suit_says_what_would(ax, plot, name, advice):
    with pytest.raises(harness.InputError, match=re.escape(advice)):
        plot(committed(name), ax=ax)


@pytest.mark.parametrize(
    ("keys", "plots"),
    [
        ({"players": [2, 3]}, {"levels"}),
        ({"bot": ["jumpy", "steady"], "reference": ["jumpy", "steady"]}, {"cross-table"}),
        ({"grid": {"calza": {"from": 0.2, "to": 1, "step": 0.05}}}, {"win-rate"}),
        (
            {"grid": dict.fromkeys(["challenge", "confidence", "calza", "bluff"], (0.3, 0.6))},
            {"effects", "heat-maps"},
        ),
        ({"levels": {"A": {}, "B": {"calza": 1}}, "players": [2, 3]}, {"levels", "bids"}),
    ],
    ids=["one-bot", "many-bots", "one-parameter", "many-parameters", "levels"],
)
def test_the_plots_suit_the_experiment_even_with_one_game(keys, plots):
    folder = harness.sweep({"name": "a", "stages": {"name": "one", "games": 1}} | keys).folder
    assert (
        {path.stem for path in folder.glob("*.png")} == {path.stem for path in folder.glob("*.pdf")} == plots
    )
    assert set(re.findall(r"\((.+)\.png\)", (folder / "report.md").read_text("utf-8"))) == plots


def test_searches_draw_their_own_plots():
    small = {"players": 2, "dice": 2, "reference": "steady", "parameters": ["challenge"]}
    assert (harness.tune(small | {"name": "a", "games": 10_000}).folder / "profiles.png").exists()
    ladder = harness.calibrate(small | {"name": "b", "tolerance": 0.1, "levels": {"Only": 0.55}})
    assert {path.stem for path in ladder.folder.glob("*.png")} == {"levels", "bids", "audit"}


def test_an_audits_picture_holds_each_stand_in_and_frames_the_breaks(ax):
    audit = committed("threshold-study-audit")
    harness.plot_audit(audit, 4, ax=ax)
    cells = audit.where(players=4).stand_ins
    rows = [label.get_text() for label in ax.get_yticklabels()]
    assert rows == [*cells["reference"].unique(), "mean"]
    assert ax.images[0].get_array()[:-1].ravel().tolist() == cells["win_rate"].tolist()
    framed = {(round(frame.get_center()[0]), rows[round(frame.get_center()[1])]) for frame in ax.patches}
    assert {(1, "blind"), (2, "blind")} <= framed
    assert all(stand_in != "steady" for _, stand_in in framed)


def test_a_ladders_plot_holds_its_means_and_targets(ax):
    ladder = committed("ladder")
    points, targets = harness.plot_levels(ladder, ax=ax).containers
    assert points.lines[0].get_ydata().tolist() == ladder.targets["win_rate"].tolist()
    assert [bar.get_center()[1] for bar in targets] == pytest.approx(ladder.targets["target"].tolist())


def test_users_text_stays_text(perudo, write):
    name = r"$\bad{$ [red]|<b>_é"
    write("a.toml", f"[levels]\n'{name}' = {{}}\n[[stages]]\nname = '{name}'\ngames = 10")
    assert perudo("sweep", "a.toml").out.count(name) == 2
    results = harness.load("results/a")
    assert results.cells["level"].item() == name
    assert r"\$\\bad{\$ \[red\]\|\<b\>\_é" in (results.folder / "report.md").read_text("utf-8")
