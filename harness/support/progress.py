"""Progress bars, on stderr, in a terminal or a notebook."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(label: str, total: int, *, unit: str | None = "games", shown: bool = True) -> "tqdm[Any]":
    is_live = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(
        desc=label,
        total=total,
        unit=f" {unit}",
        unit_scale=True,
        bar_format=None if unit else "{l_bar}{bar}| [{elapsed}<{remaining}]",
        mininterval=0.2 if is_live else 2,  # A log file keeps every refresh.
        delay=0 if is_live else 2,
        miniters=0,
        leave=not is_live,  # A log cannot be wiped, so its line is ended.
        disable=not shown,
    )
