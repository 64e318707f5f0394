import ast
import re
from importlib.util import resolve_name

import pytest
import typer

import harness
from harness import cli

from helpers.paths import ROOT

LAYERS = [
    "support",
    "game",
    "bots",
    "engine",
    "study",
    "logs",
    "report",
    "learn",
    "envs",
    "runs",
    "play",
    "cli",
]


def layers_imported(source, package):
    """The public names reach every layer, so using them counts as the top one."""
    modules = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            modules += [f"{base}.{alias.name}" for alias in node.names]
    tops = [f"{module}.cli".split(".")[1] for module in modules if module.split(".")[0] == "harness"]
    return {top if top in LAYERS else "cli" for top in tops}


@pytest.mark.parametrize(
    "line",
    [
        "from harness.cli.output import console",
        "import harness.cli.output",
        "from harness import cli",
        "from ..cli import output",
        "from harness import match",
        "import harness",
    ],
)
def test_every_form_of_import_is_seen(line):
    assert layers_imported(f"def late():\n    {line}", "harness.game") == {"cli"}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    used = set()
    for file in [*ROOT.glob(f"harness/{layer}.py"), *ROOT.glob(f"harness/{layer}/**/*.py")]:
        used |= layers_imported(file.read_bytes(), ".".join(file.relative_to(ROOT).parent.parts))
    assert used
    assert used <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_every_public_name_loads():
    assert all(getattr(harness, name) is not None for name in harness.__all__)
    assert "match" in harness.__all__


def test_help_lists_every_command_under_a_job(perudo):
    listed = re.findall(r"^  ([a-z]+)  ", perudo("--help").out, re.MULTILINE)
    assert sorted(listed) == sorted(typer.main.get_command(cli.app).commands)
