"""Where levels are out of order."""

from collections.abc import Sequence

import pandas as pd

from harness.study.experiment.setups import weakness_sign
from harness.study.stats.measures import ALPHA
from harness.study.sweep.analysis import Group, level_differences

BREAK_COLUMNS = ["easier_than", "easier_by", "easier_by_se"]


def order_breaks(groups: Sequence[Group], levels: Sequence[str]) -> pd.DataFrame:
    """A row for each group and `level` that is clearly easier than a level before it, widest gap first.

    `easier_than` is the earlier level that it falls furthest behind.
    """
    keys = [*groups[0].keys, "level"]
    if (pairs := level_differences(groups, levels)).empty:
        return pd.DataFrame(columns=[*keys, *BREAK_COLUMNS])
    pairs = pairs.assign(
        easier_than=pairs["level"],
        level=pairs["versus"],
        easier_by=-pairs["difference"] * pairs["seating"].map(weakness_sign),
        easier_by_se=pairs["se"],
    )
    breaks = pairs[(pairs["easier_by"] > 0) & (pairs["p_holm"] < ALPHA)]
    widest_first = breaks.sort_values("easier_by", ascending=False, kind="stable")
    return widest_first.drop_duplicates(keys)[[*keys, *BREAK_COLUMNS]]
