import nbformat
import pytest
from nbclient import NotebookClient

from helpers.paths import ROOT


def figures_and_text(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [
        output.get("data", {"text/plain": output.get("text")})
        for output in outputs
        if output.get("name") != "stderr"
    ]
    return ["a figure" if "image/png" in each else each["text/plain"] for each in shown]


@pytest.mark.parametrize("name", ["win-rates", "bots", "levels"])
def test_a_notebook_runs_and_gives_its_committed_outputs(name):
    notebook = nbformat.read(ROOT / f"notebooks/{name}.ipynb", as_version=4)
    committed = figures_and_text(notebook)
    NotebookClient(notebook, resources={"metadata": {"path": ROOT / "notebooks"}}).execute()
    assert figures_and_text(notebook) == committed
    assert "a figure" in committed
