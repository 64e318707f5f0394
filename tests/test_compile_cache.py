import os
import shutil
import time
from pathlib import Path

import pytest

from harness.support import compile_cache
from harness.support.jit import kernel

from helpers.paths import ROOT


def doubled(number):
    return 2 * number


def was_loaded():
    compiled = kernel(doubled)
    assert compiled(21) == 42
    return bool(compiled.stats.cache_hits)


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch):
    monkeypatch.setattr(compile_cache, "_folder", lambda: Path("cache/sources"))


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda old: old[:-9], lambda old: old[:999] + b"?" + old[1000:]]
)
def test_a_damaged_file_is_compiled_again(damage):
    assert [was_loaded(), was_loaded()] == [False, True]
    (file,) = Path("cache/sources").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [was_loaded(), was_loaded()] == [False, True]


def test_an_unwritable_cache_is_not_replaced_by_another(write):
    write("cache", "a file is in the way")
    assert [was_loaded(), was_loaded()] == [False, False]


def test_only_old_caches_are_pruned():
    days_idle = [0.5] * 10 + [2, 40]
    for number, days in enumerate(days_idle):
        Path(f"{number:016x}").mkdir()
        os.utime(f"{number:016x}", (time.time() - days * 86_400,) * 2)
    Path("other").mkdir()
    os.utime("other", (0, 0))
    compile_cache.prune(Path())
    assert {path.name for path in Path().iterdir()} == {"other", *(f"{number:016x}" for number in range(10))}


def test_the_sources_are_the_same_with_crlf_but_not_after_an_edit():
    shutil.copytree(ROOT / "harness/game", "copy/game")
    before, file = compile_cache.hash_sources(Path("copy")), Path("copy/game/moves.py")
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert compile_cache.hash_sources(Path("copy")) == before
    file.write_bytes(file.read_bytes() + b"#")
    assert compile_cache.hash_sources(Path("copy")) != before
