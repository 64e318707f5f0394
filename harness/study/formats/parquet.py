"""Parquet files that carry a label, which says what they hold and in which format."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from harness.support.errors import InputError
from harness.support.files import check_format, replacing

if TYPE_CHECKING:
    import pandas as pd

_LABEL_KEY = b"perudo_harness"


def with_label(table: pa.Table, label: Mapping[str, Any]) -> pa.Table:
    return table.replace_schema_metadata({_LABEL_KEY: json.dumps(label)})


def write_table(path: Path, frame: "pd.DataFrame", label: Mapping[str, Any]) -> None:
    with replacing(path) as draft:
        table = with_label(pa.Table.from_pandas(frame, preserve_index=False), label)
        pq.write_table(table, draft, compression="zstd", write_page_checksum=True)


@contextmanager
def _reading(path: Path) -> Iterator[pq.ParquetFile]:
    if not path.is_file():
        raise InputError(f"{path} is missing. Check the path, or run the experiment again.")
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except (pa.ArrowException, OSError, json.JSONDecodeError, UnicodeDecodeError):
        raise InputError(
            f"{path} is cut short or is not parquet. Restore it, or remove it and run again."
        ) from None


def read_label(path: Path, newest_format: int) -> dict[str, Any]:
    with _reading(path) as file:
        label = json.loads((file.schema_arrow.metadata or {}).get(_LABEL_KEY, "{}"))
    if not isinstance(label, dict) or "format" not in label:
        raise InputError(f"{path} was not written by perudo-harness. Check the path.")
    check_format(label["format"], newest_format, path)
    return label


def read_table(path: Path) -> "pd.DataFrame":
    with _reading(path) as file:
        table = file.read()
    frame: pd.DataFrame = table.to_pandas()
    if "seed" in frame and table["seed"].null_count:  # As floats, large seeds would be rounded.
        frame["seed"] = table.select(["seed"]).to_pandas(integer_object_nulls=True)["seed"].astype("Int64")
    return frame


def is_damaged(path: Path) -> bool:
    try:
        read_table(path)
    except InputError:
        return True
    return False
