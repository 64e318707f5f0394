"""Running an experiment from start to finish: check it, play it, and write its tables, plots and export."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.engine.workers import Workers
from harness.game.rules import RulesLike
from harness.report.publish import PLOT_FILES, REPORT_FILE, publish
from harness.study.audit.request import Audited, against_the_field, read_audited
from harness.study.audit.run import prepare_audit
from harness.study.experiment.checkpoints import open_checkpoints
from harness.study.experiment.loading import Kind, Loaded, StudySource, load_study, under_exported_rules
from harness.study.formats.export import EXPORT_FILES, export_text
from harness.study.formats.parquet import write_table
from harness.study.results.evidence import why_not_exportable
from harness.study.results.export import export_content
from harness.study.results.folder import ResultsFolder
from harness.study.results.label import label_of
from harness.study.results.networks import with_networks
from harness.study.results.opening import Results, load
from harness.study.roster.catalog import BotLike, Catalog
from harness.study.sweep.file import Experiment, default_experiment
from harness.study.sweep.findings import Job
from harness.study.sweep.stages import prepare_sweep
from harness.support.errors import InputError, PerudoError, reading
from harness.support.files import StrPath, content_digest, write_file

if TYPE_CHECKING:
    from harness.logs.log import LogLike


def sweep(
    experiment: StudySource | None = None,
    *,
    out: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: bool = True,
) -> Results:
    """Run an experiment: a TOML file, or a mapping with the same keys. The default is the threshold study.

    Results go to `out`, by default results/NAME. Games already played there are reused, unless `fresh`.
    `scheduler` is the address of a Dask cluster.
    """
    loaded = load_study(Experiment, default_experiment() if experiment is None else experiment)
    return _run("sweep", loaded, prepare_sweep, out, Workers(jobs, scheduler), fresh, progress)


def tune(
    experiment: StudySource,
    *,
    out: StrPath | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: bool = True,
) -> Results:
    """Search for a bot's strongest tune. `seed` replaces the file's; the rest are as for `sweep`."""
    from harness.study.search.files import Tuning
    from harness.study.search.tune import prepare_tune  # Optuna is slow to import, and sweeps don't need it.

    return _run(
        "tune",
        load_study(Tuning, experiment, seed),
        prepare_tune,
        out,
        Workers(jobs, scheduler),
        fresh,
        progress,
    )


def calibrate(
    experiment: StudySource,
    *,
    out: StrPath | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: bool = True,
) -> Results:
    """Find settings for a ladder of levels. The arguments are as for `tune`."""
    from harness.study.search.files import Ladder
    from harness.study.search.ladder import prepare_ladder

    loaded = load_study(Ladder, experiment, seed)
    return _run("ladder", loaded, prepare_ladder, out, Workers(jobs, scheduler), fresh, progress)


def audit(
    bots: Audited,
    *,
    players: int | Sequence[int] = (2, 4, 6),
    games: int = 3_000,
    seed: int = 1,
    rules: RulesLike | None = None,
    dice: int | None = None,
    out: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: bool = True,
) -> Results:
    """Play some bots, or the levels of the export at a path, against the field: `games` for each cell.

    `summary["in_order"]` says whether no stand-in finds a later one easier. The rest is as for `sweep`.
    """
    content, table_rules, export = read_audited(bots, rules, dice)
    loaded = load_study(Experiment, content | against_the_field(table_rules, players, games, seed))
    return _run(
        "audit", replace(loaded, path=export), prepare_audit, out, Workers(jobs, scheduler), fresh, progress
    )


def train(
    experiment: StudySource,
    *,
    out: StrPath | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    fresh: bool = False,
    progress: bool = True,
) -> Results:
    """Train a network, which is exported as the level `Trained`. The arguments are as for `tune`."""
    from harness.learn.files import Training

    return _learn(load_study(Training, experiment, seed), out, jobs, fresh, progress)


def exploit(
    bot: BotLike,
    *,
    players: int = 2,
    rules: RulesLike | None = None,
    dice: int | None = None,
    decisions: int | None = None,
    seed: int = 1,
    out: StrPath | None = None,
    jobs: int | None = None,
    fresh: bool = False,
    progress: bool = True,
) -> Results:
    """Train the level `Exploiter` against copies of a bot. `summary` has its `win_rate` and `se`."""
    from harness.learn.files import Exploiting, exploit_settings

    settings = exploit_settings(bot, decisions, players=players, rules=rules, dice=dice, seed=seed)
    return _learn(load_study(Exploiting, settings), out, jobs, fresh, progress)


def fit(
    logs: "LogLike",
    *,
    players: str | Sequence[str] | None = None,
    rules: RulesLike | None = None,
    dice: int | None = None,
    skip_bad: bool = False,
    games: int = 4_000,
    seed: int = 1,
    out: StrPath | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> Results:
    """Fit the level `Fitted` to the moves of the named players, or of all. Logs are read as by `read_log`.

    It is measured on held-out games, and by `games` against each quick stand-in of the field.
    """
    from harness.learn.fit_games import Split
    from harness.learn.fit_job import Fitting, prepare_fit  # It needs JAX.
    from harness.logs.log import read_log

    loaded = load_study(Fitting, {"name": "fit", "games": games, "seed": seed})
    split = Split.of(read_log(logs, rules=rules, dice=dice, skip_bad=skip_bad), players, loaded.study.seed)
    out = Path("results", f"fit-{split.digest}") if out is None else out
    return _run("fit", loaded, partial(prepare_fit, split), out, Workers(jobs), False, progress)


def _learn(
    loaded: Loaded[Any], out: StrPath | None, jobs: int | None, fresh: bool, progress: bool
) -> Results:
    from harness.learn.job import prepare_training  # It needs JAX.

    results = _run(loaded.study.command, loaded, prepare_training, out, Workers(jobs), fresh, progress)
    if results.summary["diverged"]:
        raise PerudoError(
            f"training diverged. The last good weights, after {results.summary['decisions']:,} decisions, "
            f"are in {results.folder / EXPORT_FILES[0]}. Lower learning_rate, and run it again."
        )
    return results


def _run(
    kind: str,
    loaded: Loaded[Kind],
    prepare: Callable[[Kind, Catalog], Job],
    out: StrPath | None,
    workers: Workers,
    fresh: bool,
    progress: bool,
) -> Results:
    path = Path("results", loaded.study.name) if out is None else Path(out)
    catalog = Catalog(loaded.folder)
    with reading(loaded.origin):
        job = prepare(under_exported_rules(loaded.study, catalog), catalog)
        for own_export in (path / name for name in EXPORT_FILES):
            if own_export.resolve() in catalog.exports_read:
                raise InputError(f"it plays {own_export}, which this run would replace. Use a copy of that.")
    inputs = [content_digest(loaded.path), *catalog.digests] if loaded.path else []
    folder = ResultsFolder(path, kind, loaded.study.name, loaded.path, inputs)
    with workers, folder.claimed([*EXPORT_FILES, REPORT_FILE, *PLOT_FILES]):
        with open_checkpoints(folder.private, workers, fresh=fresh) as checkpoints:
            findings = with_networks(job(checkpoints, progress))
        label = label_of(findings, kind, loaded.content, path, checkpoints.engine_version)
        with folder.drafts() as drafts:
            for name, frame in findings.tables.items():
                write_table(drafts / f"{name}.parquet", frame, label)
            publish(drafted := load(drafts))
            results = replace(drafted, folder=path)
            unexported = _draft_exports(results, drafts)
    if unexported:
        raise unexported
    return results


def _draft_exports(results: Results, drafts: Path) -> PerudoError | None:
    """bots.json, and any bots.toml. Returns the refusal of a bot that was edited during the run."""
    if why_not_exportable(results):
        return None
    try:
        content = export_content(results, results.folder)
    except PerudoError as error:
        return error
    for name in EXPORT_FILES:
        if name == EXPORT_FILES[0] or (results.folder / name).exists():
            write_file(drafts / name, export_text(content, drafts / name))
    return None
