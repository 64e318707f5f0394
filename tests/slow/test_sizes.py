import subprocess
import sys

import pytest

import harness

from helpers.paths import PERUDO

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's units")]
WIDE = """
[grid]
challenge = { from = 0.005, to = 0.5, step = 0.005 }
confidence = { from = 0.505, to = 1, step = 0.005 }
[[stages]]
name = "wide"
games = 1000
"""


def peak_megabytes(*arguments):
    """Through a small parent, since a child starts with its parent's peak."""
    code = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return (
        int(subprocess.check_output([sys.executable, "-c", code, PERUDO, *arguments, "--jobs", "2"])) / 1024
    )


def test_memory_does_not_grow_with_the_games():
    _, few, many = (
        peak_megabytes("match", *["steady"] * 4, "--games", games) for games in ("1", "3000000", "30000000")
    )
    assert many < min(few + 20, 600)


def test_ten_thousand_cells_fit_in_a_gigabyte(write):
    assert peak_megabytes("sweep", write("wide.toml", WIDE)) < 1024
    assert len(harness.load("results/wide").cells) == 10_000


def test_a_full_solve_fits_in_a_gigabyte():
    assert peak_megabytes("exact", "steady", *["jumpy"] * 3) < 1024
