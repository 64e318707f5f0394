import json
from dataclasses import dataclass
from pathlib import Path

import hypothesis
import matplotlib
import pytest

from harness import cli, runs
from harness.engine import batches

pytest.register_assert_rewrite("helpers")
matplotlib.use("agg")
hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def error(self, status=2):
        """The message, which must be one line and all that the command printed to stderr."""
        assert self.status == status, self.out + self.err
        (line,) = [line for line in self.err.splitlines() if line.strip() and "%|" not in line]
        assert line.startswith("error: ")
        return line


@pytest.fixture
def perudo(capsys):
    """Run the command in this process."""

    def run(*arguments):
        capsys.readouterr()
        return Ran(cli.run([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


@pytest.fixture
def write():
    def write_text(name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write_text


@pytest.fixture
def batch_sizes(monkeypatch):
    """The games in each batch that has really been played."""
    sizes, count_games = [], batches.count_games

    def counting(table, seed, games):
        sizes.append(len(games))
        return count_games(table, seed, games)

    monkeypatch.setattr(batches, "count_games", counting)
    return sizes


@pytest.fixture
def _no_plots(monkeypatch):
    """Drawing takes far longer than the games of a small experiment."""
    monkeypatch.setattr(runs, "publish", lambda results: None)
