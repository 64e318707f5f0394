"""A small experiment, and ways to watch and compare runs."""

from pathlib import Path

SMALL = """\
[grid]
challenge = [0.5, 0.25]
confidence = [0.7, 0.8]

[levels]
Easy = { challenge = 0.5 }
Hard = { challenge = 0.25 }

[[stages]]
name = "main"
games = 2000

[export]
stage = "main"
"""


def table_bytes(folder):
    tables = {path.name: path.read_bytes() for path in Path(folder).glob("*.parquet")}
    assert "cells.parquet" in tables
    return tables
