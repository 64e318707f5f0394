import ast

import pytest

import harness

from helpers.paths import ROOT

LAYERS = ["support", "game", "bots", "engine", "study", "report", "runs", "play", "cli"]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    files = [*ROOT.glob(f"harness/{layer}.py"), *ROOT.glob(f"harness/{layer}/**/*.py")]
    imports = [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]
    modules = [node.module for node in imports if isinstance(node, ast.ImportFrom)]
    used = {module.split(".")[1] for module in modules if module.startswith("harness.")}
    assert used
    assert used <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_every_public_name_loads():
    assert all(getattr(harness, name) is not None for name in harness.__all__)
    assert "match" in harness.__all__
