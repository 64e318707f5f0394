"""Turning results into a file of levels that a game can ship."""

import math
from pathlib import Path
from typing import Any

import pandas as pd

from harness.game.rules import read_rules
from harness.study.experiment.setups import weakness_sign
from harness.study.formats.export import (
    EXPORT_FILES,
    EXPORT_FORMAT,
    Evidence,
    Export,
    ExportedRules,
    export_text,
)
from harness.study.results.opening import START, Results, load
from harness.study.results.stored import unchanged_files
from harness.study.roster.catalog import moved_address
from harness.study.stats.contrasts import games_to_settle
from harness.study.stats.measures import ALPHA
from harness.support.errors import InputError, PerudoError
from harness.support.files import StrPath, write_file


def export(
    results: Results | StrPath,
    out: StrPath | None = None,
    *,
    cases: StrPath | None = None,
    force: bool = False,
) -> Path:
    """Write the levels as JSON or TOML, by extension, and return the path: by default the results' bots.json.

    `cases` is a JSON file for situations and the portable levels' moves, for checking a port.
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
        texts[Path(cases)] = cases_text(Export.parse(content, path))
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


def why_not_exportable(results: Results) -> str | None:
    """None if the evidence bears the levels out."""
    stage = results.label["evidence_stage"]
    if stage is None:
        return f"{results.name} names no evidence. Add [levels] and an [export] stage, and run it again."
    for target in results.targets.to_dict("records"):
        if not target["on_target"]:
            return (
                f"{target['level']} measured {target['win_rate']:.4f} on fresh seeds, and its target is "
                f"{target['target']:g} ± {target['tolerance']:g}. Give it more games, or widen the tolerance."
            )
    if results.kind == "tune" or results.differences.empty:
        return None
    evidence = results.where(stage=stage)
    pairs, games = evidence.differences, evidence.cells["games"].iloc[0]
    problems = [_problem(pair, games, len(pairs)) for pair in pairs[pairs["neighbours"]].to_dict("records")]
    found = [problem for problem in problems if problem]
    return f"in stage {stage!r}, {' '.join(found[:3])}" if found else None


def _problem(pair: dict[Any, Any], games: float, family: int) -> str | None:
    weaker_by = pair["difference"] * weakness_sign(pair["seating"])
    level, versus, gap = pair["level"], pair["versus"], f"{abs(weaker_by):.4f} ± {pair['se']:.4f}"
    if pair["p_holm"] < ALPHA:
        if weaker_by > 0:
            return None
        return f"{level} is stronger than {versus}, by {gap}. List the levels from weakest to strongest."
    if pair["se"] == 0:
        return f"{level} and {versus} are exactly as strong. Move them apart."
    needed = games_to_settle(weaker_by, pair["se"], int(games), family)
    if math.isfinite(needed):
        advice = (
            f"If the gap is as measured, about {float(f'{needed:.2g}'):,.0f} games a cell would settle it."
        )
    else:
        advice = "No gap showed, so try 100 times the games, or move the levels apart."
    return f"{level} and {versus} cannot be told apart (gap {gap}, Holm p = {pair['p_holm']:.2g}). {advice}"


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
    is_plain = not rules.house_rules and not any("files" in level for level in levels.values())
    return {
        "format": 1 if is_plain else EXPORT_FORMAT,
        "experiment": results.name,
        "engine_version": results.label["engine_version"],
        "rules": ExportedRules(**rules.to_dict()).model_dump(),
        "levels": levels,
    }


def _files(results: Results, measured: list[dict[Any, Any]]) -> dict[str, Any]:
    try:
        files = {path: digest for cell in measured for path, digest in unchanged_files(results, cell).items()}
    except InputError as error:
        raise PerudoError(f"nothing was exported: {error}") from None
    return {"files": files} if files else {}


def _evidence(cell: dict[Any, Any]) -> dict[str, Any]:
    known = {key: cell[key] for key in Evidence.model_fields if pd.notna(cell[key])}
    return Evidence(**known).model_dump(exclude_none=True)
