"""A table's rows from CSV or parquet, in batches of columns."""

import csv
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from harness.logs.facts import opened
from harness.study.formats.parquet import read_label
from harness.study.matches.records import RECORDS_FORMAT
from harness.support.errors import InputError

NEEDED, OPTIONAL = ("game", "round", "player", "cup", "move"), ("turn", "rules", "dice")
SURPLUS = "surplus"  # What a row has beyond the last heading.
_ROWS_AT_ONCE = 50_000
_LINES_BEFORE_HEADINGS = 50

Batch = tuple[Any, dict[str, Any]]  # Each row's line, and the columns as Arrow text.


def _places(headings: Iterable[str]) -> dict[str, int]:
    folded = [heading.strip().casefold() for heading in headings]
    return {name: folded.index(name) for name in NEEDED + OPTIONAL if name in folded}


def _checked_places(headings: list[str], path: Path) -> dict[str, int]:
    places = _places(headings)
    if missing := [name for name in NEEDED if name not in places]:
        raise InputError(
            f"{path} has no column called {missing[0]}. A table of moves needs {', '.join(NEEDED)}."
        )
    for name, place in places.items():
        if name in _places(headings[place + 1 :]):
            raise InputError(f"{path} has two columns called {name}. Rename one.")
    return places


def csv_batches(path: Path) -> Iterator[Batch]:
    with opened(path) as text:
        try:
            top = list(itertools.islice(text, _LINES_BEFORE_HEADINGS)) or [""]
            readings = [
                (number, mark, next(csv.reader([line], delimiter=mark, skipinitialspace=True), []))
                for number, line in enumerate(top, 1)
                for mark in ",;\t|"
            ]
            skipped, mark, headings = max(readings, key=lambda reading: len(_places(reading[2])))
            places, width = _checked_places(headings, path), len(headings)
            reader = csv.reader(itertools.chain(top[skipped:], text), delimiter=mark, skipinitialspace=True)
            rows = (
                (skipped + reader.line_num, "".join(row[width:]), *row[:width], *[""] * (width - len(row)))
                for row in reader
                if "".join(row).strip() and row != headings  # Files that were joined repeat the headings.
            )
            while some := list(itertools.islice(rows, _ROWS_AT_ONCE)):
                lines, surplus, *columns = zip(*some, strict=True)
                named = {SURPLUS: surplus} | {name: columns[place] for name, place in places.items()}
                yield np.array(lines), {name: pa.array(column) for name, column in named.items()}
        except csv.Error as error:
            raise InputError(f"{path} is not valid CSV: {error}. Look for a quote left open.") from None


def records_label(path: Path) -> dict[str, Any]:
    """Empty, unless the file is ours."""
    try:
        is_ours = b"perudo_harness" in (pq.read_schema(path).metadata or {})
    except (pa.ArrowException, OSError):
        is_ours = False
    return read_label(path, RECORDS_FORMAT) if is_ours else {}


def parquet_batches(path: Path) -> Iterator[Batch]:
    label, done = records_label(path), 0
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            headings = file.schema_arrow.names
            wanted = {name: headings[place] for name, place in _checked_places(headings, path).items()}
            for batch in file.iter_batches(_ROWS_AT_ONCE, columns=list(wanted.values())):
                columns = {key: pa.repeat(str(label[key]), len(batch)) for key in OPTIONAL if key in label}
                columns |= {name: _as_text(batch[heading]) for name, heading in wanted.items()}
                yield done + 1 + np.arange(len(batch)), columns
                done += len(batch)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} cannot be read as a parquet table of moves: {error}") from None


def _as_text(column: Any) -> Any:
    if isinstance(column.type, pa.ListType | pa.LargeListType):
        column = pc.binary_join(column.cast(pa.list_(pa.string())), " ")
    elif isinstance(column.type, pa.UuidType):
        column = pa.array([value and str(value) for value in column.to_pylist()], pa.string())
    return column.cast(pa.string()).fill_null("")
