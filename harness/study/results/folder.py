"""Writing a folder of results: one run at a time, and never over anything else."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import pandas as pd

from harness.bots.identity import code_in
from harness.bots.interface import Bot
from harness.bots.threshold import threshold
from harness.engine.table import ENGINE_VERSION
from harness.study.formats.parquet import read_label, write_table
from harness.study.results.opening import RESULTS_FORMAT, TABLES
from harness.study.sweep.findings import Findings
from harness.support.errors import InputError, PerudoError
from harness.support.files import relative_path, write_file

_TABLE_FILES = [f"{name}.parquet" for name in TABLES]


@contextmanager
def claimed(
    folder: Path, kind: str, name: str, file: Path | None, other_files: Iterable[str]
) -> Iterator[Path]:
    """Lock a folder whose tables and `other_files` may then be replaced. Yields the place for checkpoints."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    _check_owner(folder, kind, name, other_files)
    private = folder / ".checkpoints"
    private.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(private / "lock").acquire(blocking=False)
    except filelock.Timeout:
        raise PerudoError(
            f"another run is using {folder}. Wait for it, or give --out another folder."
        ) from None
    with lock:
        for draft in folder.glob(".*.draft"):  # Left by a run that was killed.
            draft.unlink()
        write_file(private / ".gitignore", "*\n")
        if file:
            _claim_for_file(private, file)
        yield private


def _check_owner(folder: Path, kind: str, name: str, other_files: Iterable[str]) -> None:
    """Any readable table says whose folder it is, so a run can mend a damaged one."""
    errors = []
    for path in filter(Path.exists, (folder / file for file in _TABLE_FILES)):
        try:
            label = read_label(path, RESULTS_FORMAT)
        except InputError as error:
            errors.append(error)
            continue
        if (label.get("kind"), label.get("name")) == (kind, name):
            return
        raise InputError(
            f"{folder} holds the results of the {label.get('kind')} {label.get('name')!r}, "
            f"not of the {kind} {name!r}. Give --out another folder, or remove that one."
        )
    if errors:
        raise errors[0]
    if in_the_way := next(filter(Path.exists, (folder / file for file in other_files)), None):
        raise InputError(
            f"{in_the_way} would be replaced, and is not from {name!r}. Give --out another folder."
        )


def _claim_for_file(private: Path, file: Path) -> None:
    """Two files can have one name. A file that was moved or copied is still the same experiment."""
    note = private / "experiment"
    earlier = (private / os.fsdecode(note.read_bytes())).resolve() if note.exists() else file
    if earlier.is_file() and earlier.read_bytes() != file.read_bytes():
        raise InputError(
            f"{private.parent} holds the results of {relative_path(earlier, Path())}, not of {file}. "
            "Give this experiment another name, or --out another folder."
        )
    write_file(note, os.fsencode(relative_path(file, private)))


def label_of(findings: Findings, kind: str, content: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """All that exporting and replaying need, so that neither reads the experiment's file again."""

    def describe(bot: Bot) -> dict[str, Any]:
        return {"bot": bot.address(folder), "params": bot.params}

    plan = findings.plan
    evidence, original = plan.experiment.evidence_stage, plan.experiment.original
    return {
        "format": RESULTS_FORMAT,
        "kind": kind,
        "name": plan.experiment.name,
        "engine_version": ENGINE_VERSION,
        "experiment": json.loads(json.dumps(content, default=_plain)),
        "swept": plan.swept,
        "seeds": dict(
            zip((stage.name for stage in plan.experiment.stages), plan.experiment.seeds, strict=True)
        ),
        "bots": {
            bot.name: describe(bot) | {"code": code_in(plan.fingerprints.get(bot.strategy, ""))}
            for bot in plan.named_bots
        },
        "levels": {
            name: describe(bot)
            | {"portable": bot.strategy.function is threshold.strategy.function and bot.is_lookup}
            for name, bot in plan.levels.items()
        },
        "evidence_stage": evidence and evidence.name,
        "original": original and original.model_dump(),
        "summary": findings.summary,
        "tables": list(findings.tables),
    }


def _plain(value: Any) -> Any:
    if isinstance(value, Bot):
        return value.name
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if hasattr(value, "__iter__") else str(value)


def write_tables(folder: Path, label: dict[str, Any], tables: Mapping[str, pd.DataFrame]) -> None:
    for name, table in tables.items():
        write_table(folder / f"{name}.parquet", table, label)
    for name in set(TABLES) - tables.keys():
        (folder / f"{name}.parquet").unlink(missing_ok=True)
