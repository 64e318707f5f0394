"""Turning results into a file of levels that a game can ship."""

from importlib import resources
from pathlib import Path
from typing import Any

import pandas as pd

from harness.game.rules import read_rules
from harness.study.formats.export import (
    EXPORT_FILES,
    EXPORT_FORMAT,
    Evidence,
    Export,
    ExportedRules,
    export_text,
)
from harness.study.results.evidence import why_not_exportable
from harness.study.results.networks import stored_weights
from harness.study.results.opening import START, Results, load
from harness.study.results.stored import unchanged_files
from harness.study.roster.catalog import moved_address
from harness.support.errors import InputError, PerudoError
from harness.support.files import StrPath, write_file


def export(
    results: Results | StrPath,
    out: StrPath | None = None,
    *,
    cases: StrPath | None = None,
    port: StrPath | None = None,
    force: bool = False,
) -> Path:
    """Write the levels as JSON or TOML, by extension, and return the path: by default the results' bots.json.

    `cases` is a JSON file for situations and the levels' moves in them, for checking a port.
    `port` is where to put the JavaScript module that plays them.
    A file that holds anything different is replaced only with `force`.
    """
    results = results if isinstance(results, Results) else load(results)
    path = results.folder / EXPORT_FILES[0] if out is None else Path(out)
    if path.suffix.lower() not in (".json", ".toml"):
        raise InputError(f"{path} must end in .json or .toml.")
    content = export_content(results, path.parent)
    texts = {path: export_text(content, path)}
    if cases is not None:
        from harness.study.results.cases import cases_text  # It runs the bots, which most exports need not.

        if Path(cases).suffix.lower() != ".json" or Path(cases).resolve() == path.resolve():
            raise InputError(f"{cases} must end in .json, and be a file of its own.")
        texts[Path(cases)] = cases_text(Export.parse(content, path), path)
    if port is not None:
        if Path(port).suffix.lower() not in (".mjs", ".js"):
            raise InputError(f"{port} must end in .mjs or .js.")
        texts[Path(port)] = resources.files("harness").joinpath("ports", "perudo.mjs").read_text("utf-8")
    for file, text in () if force else texts.items():
        if file.is_file() and file.stat().st_size and not _holds(file, text, content):
            raise InputError(
                f"{file} holds something else, which would be lost. Choose another name, or add --force."
            )
    for file, text in texts.items():
        write_file(file, text)
    return path


def _holds(file: Path, text: str, content: dict[str, Any]) -> bool:
    """Whether it has this text already, or these levels as format 1 had them."""
    levels = {
        name: {key: value for key, value in level.items() if key != "files"}
        for name, level in content["levels"].items()
    }
    as_format_1 = export_text(content | {"format": 1, "levels": levels}, file)
    return file.read_text("utf-8-sig", errors="replace") in (text, as_format_1)


def export_content(results: Results, folder: Path) -> dict[str, Any]:
    """The export for a file in `folder`, in the oldest format that can hold it."""
    if reason := why_not_exportable(results):
        raise PerudoError(f"nothing was exported: {reason}")
    cells = results.where(stage=results.label["evidence_stage"]).cells
    rules = read_rules(cells["rules"].iloc[0], cells["dice"].iloc[0])
    levels = {}
    for name, level in results.label["levels"].items():
        if (results.kind, name) != ("tune", START):
            measured = cells[cells["level"] == name].to_dict("records")
            levels[name] = (
                level
                | {"bot": moved_address(level["bot"], results.folder, folder)}
                | _files(results, measured)
                | {"evidence": [_evidence(cell) for cell in measured]}
            )
    networks = {
        key: stored_weights(results, key) for level in levels.values() if (key := level.get("network"))
    }
    is_plain = (
        not rules.house_rules and not networks and not any("files" in level for level in levels.values())
    )
    return {
        "format": 1 if is_plain else EXPORT_FORMAT,
        "experiment": results.name,
        "engine_version": results.label["engine_version"],
        "rules": ExportedRules(**rules.to_dict()).model_dump(),
        "levels": levels,
    } | ({"networks": networks} if networks else {})


def _files(results: Results, measured: list[dict[Any, Any]]) -> dict[str, Any]:
    try:
        files = {path: digest for cell in measured for path, digest in unchanged_files(results, cell).items()}
    except InputError as error:
        raise PerudoError(f"nothing was exported: {error}") from None
    return {"files": files} if files else {}


def _evidence(cell: dict[Any, Any]) -> dict[str, Any]:
    known = {key: cell[key] for key in Evidence.model_fields if pd.notna(cell[key])}
    return Evidence(**known).model_dump(exclude_none=True)
