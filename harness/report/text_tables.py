"""What reports and commands are made of: sentences, and tables of plain text."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from harness.support.text import with_error


class TextTable(NamedTuple):
    title: str
    rows: list[dict[str, str]]  # By heading.


Block = str | TextTable


def records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.to_dict("records")


def score_of(cell: Mapping[str, Any], decimals: int = 4) -> str:
    """No wins, or no losses, has a standard error of 0, so its interval is given instead."""
    if cell["se"] == 0 and cell["ci_low"] < cell["ci_high"]:
        return f"{cell['ci_low']:.{decimals}f} to {cell['ci_high']:.{decimals}f}"
    return with_error(cell["win_rate"], cell["se"], decimals)
