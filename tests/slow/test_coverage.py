"""Over 1,000 seeded repeats, 95% intervals cover the known answers about 95% of the time."""

import pandas as pd
import pytest

from harness.engine.workers import Workers
from harness.study.experiment.checkpoints import open_checkpoints
from harness.study.roster.catalog import Catalog
from harness.study.sweep.file import MAX_STAGES, Experiment
from harness.study.sweep.plan import plan_of
from harness.study.sweep.stages import run_sweep

from helpers.known_answers import STUDY

pytestmark = pytest.mark.slow
REPEATS = 1000


@pytest.mark.parametrize("size", [{"games": 300}, {"games": 800}, {"se": 0.005}], ids=str)
def test_intervals_cover_the_truth(size, tmp_path):
    runs = []
    with open_checkpoints(tmp_path, Workers(), fresh=True) as checkpoints:
        for first in range(0, REPEATS, MAX_STAGES):
            stages = [{"name": str(seed), "seed": seed} | size for seed in range(first, first + MAX_STAGES)]
            file = {"name": "coverage", "levels": {name: {"bot": name} for name in STUDY}, "stages": stages}
            runs.append(
                run_sweep(plan_of(Experiment.parse(file, "test"), Catalog()), checkpoints, progress=False)
            )
    cells, pairs = (pd.concat(run[name] for run in runs) for name in ("cells", "differences"))
    truths = {
        "cells": (cells, cells["level"].map(STUDY)),
        "differences": (pairs, pairs["level"].map(STUDY) - pairs["versus"].map(STUDY)),
    }
    for name, (rows, truth) in truths.items():
        assert len(rows) == 3 * REPEATS
        covered = ((rows["ci_low"] <= truth) & (truth <= rows["ci_high"])).mean()
        print(f"\n{size}, {name}: {covered:.1%}")
        assert covered == pytest.approx(0.95, abs=0.018)
