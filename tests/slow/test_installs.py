"""From a wheel and from a git URL, in an empty folder, `perudo sweep` runs the bundled study."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import harness

from helpers.paths import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_study(source, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "env"], check=True)
    pip, perudo = [tmp_path / "env/bin/pip", "--quiet"], tmp_path / "env/bin/perudo"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", ROOT], check=True)
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    subprocess.run([*pip, "install", "--constraint", ROOT / "constraints.txt", package], check=True)
    Path("empty").mkdir()
    for command in ("sweep", "init"):
        subprocess.run([perudo, command], cwd="empty", check=True, capture_output=True)
    installed, committed = (harness.load(Path(top, "results/threshold-study")) for top in ("empty", ROOT))
    pd.testing.assert_frame_equal(installed.cells, committed.cells)
