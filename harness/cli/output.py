"""Printing. Users' text is never read as markup."""

import contextlib
import io
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console


def console() -> "Console":
    from rich.console import Console

    # Piped output is not folded, so that it can be searched line by line.
    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200)


def show_table(rows: Sequence[Mapping[str, str]]) -> None:
    """Rows by heading. Columns of figures are set to the right."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading, example in rows[0].items():
        table.add_column(
            heading.strip(), justify="right" if example[:1].isdigit() else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*row.values())
    console().print(table)


def show_json(content: object) -> None:
    from harness.support.files import to_json

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    sys.stdout.write(to_json(content))


def bots_print_aside(as_json: bool) -> contextlib.AbstractContextManager[object]:
    """Keeps whatever a bot prints out of the JSON."""
    return contextlib.redirect_stdout(sys.stderr) if as_json else contextlib.nullcontext()
