"""The docs' examples run, in order, in a folder that holds only the committed results."""

import io
import re
import shlex
import shutil
import subprocess

import pytest

import harness
from harness.play.fair_dice import FairDice

from helpers.paths import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\S+\.(?:py|toml))\n")


def text_of(page):
    return page.read_text("utf-8")


@pytest.mark.usefixtures("_no_plots")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(text_of(page))], ids=lambda page: page.name
)
def test_examples_run(page, perudo, write, monkeypatch):
    def output_of(line):
        program, *arguments = shlex.split(line, comments=True)
        if program == "make":
            return subprocess.check_output(["make", "--dry-run", "-C", ROOT, arguments[0]], text=True)
        if program != "perudo":
            return subprocess.check_output(line, shell=True, text=True)
        ran = perudo(*arguments)
        assert ran.status == 0, line + ran.err
        return ran.out

    shutil.copytree(ROOT / "results", "results", ignore=shutil.ignore_patterns(".checkpoints"))
    monkeypatch.setattr("sys.stdin", io.StringIO())
    names = {}
    for language, block in BLOCK.findall(text_of(page)):
        if named := FILE_NAME.match(block):
            write(named[1], block)
        elif language == "python":
            exec(block, names)
        elif language == "sh":
            assert all(map(output_of, block.splitlines()))
        elif language == "console":
            for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
                assert output_of(line).split() == shown.split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [heading.lower().replace("`", "").replace(" ", "-") for heading in headings]


def test_the_example_bot_is_under_25_lines():
    assert len(BLOCK.search(text_of(ROOT / "docs/bots.md"))[2].splitlines()) < 25


def test_the_worked_example_gives_the_dice_that_it_says():
    assert [FairDice("5e5e", "lucky").die(1, 0, index) for index in (0, 1)] == [5, 3]


def test_every_public_name_is_documented():
    docs = "".join(map(text_of, PAGES))
    assert [name for name in harness.__all__ if not re.search(rf"[`.@]{name}\b", docs)] == []
