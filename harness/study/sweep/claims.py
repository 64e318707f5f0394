"""Judging an experiment's claims."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from harness.study.experiment.setups import SETUP_COLUMNS, weakness_sign
from harness.study.stats.measures import ALPHA
from harness.study.sweep.analysis import Group, corrected, like_with_like
from harness.study.sweep.file import Claim
from harness.support.errors import InputError

HOLDS, FAILS, UNDECIDED = "holds", "fails", "cannot tell"


def check_claims(tunes: pd.DataFrame, claims: Sequence[Claim]) -> None:
    for claim in claims:
        if like_with_like(tunes, claim.tunes, claim.than) is None:
            raise InputError(
                f"claims: the two sides of {claim.text!r} also differ in parameters that it does not name. "
                "Add cells that agree in those, or name levels."
            )


def judge_claims(groups: Sequence[Group], claims: Sequence[Claim]) -> pd.DataFrame:
    """Each claim in each group that has its cells. `weaker_by` is positive if its tunes are weaker."""
    family = len(claims) * len({tuple(group.keys[column] for column in SETUP_COLUMNS) for group in groups})
    rows = []
    for group, claim in itertools.product(groups, claims):
        first, second = (claim.tunes, claim.than)[:: weakness_sign(group.keys["seating"])]
        if found := group.compare(first, second, family):
            about = {"claim": claim.text, "are": claim.are, "margin": claim.margin}
            rows.append(group.keys | about | {"weaker_by": found.pop("difference")} | found)
    if not rows:
        return pd.DataFrame()
    frame = corrected([pd.DataFrame(rows)])
    is_clear, is_weaker = frame["p_holm"] < ALPHA, frame["weaker_by"] > 0
    if_weaker = np.select([is_clear & is_weaker, is_clear], [HOLDS, FAILS], UNDECIDED)
    # A gap may be real and yet within the margin, so "no weaker" goes by where the whole interval lies.
    if_no_weaker = np.select(
        [frame["ci_high"] <= frame["margin"], frame["ci_low"] > frame["margin"]], [HOLDS, FAILS], UNDECIDED
    )
    return frame.assign(verdict=np.where(frame["are"] == "weaker", if_weaker, if_no_weaker))
