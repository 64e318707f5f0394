"""Comparing cells: main effects, differences between levels, and claims."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from harness.study.experiment.setups import SETUP_COLUMNS, weakness_sign
from harness.study.stats.contrasts import contrast, holm
from harness.study.stats.measures import ALPHA, Numbers, ratio
from harness.study.sweep.file import Claim
from harness.support.text import without_noise

GROUP_COLUMNS = ["stage", *SETUP_COLUMNS]
HOLDS, FAILS, UNDECIDED = "holds", "fails", "cannot tell"


@dataclass(frozen=True)
class Group:
    """The cells of one stage and setup, which all played the same dice."""

    keys: dict[str, Any]
    cells: pd.DataFrame
    wins: Numbers  # [cell, block]
    games: Numbers  # [block]

    @property
    def is_exact(self) -> bool:
        return len(self.games) == 1

    def mean_wins(self, selection: Mapping[str, Any]) -> Numbers | None:
        """By block, over the cells that have these values."""
        is_chosen = rows_with(self.cells, selection)
        return self.wins[is_chosen].mean(axis=0) if is_chosen.any() else None

    def contrast(self, block_gaps: Numbers, family: int = 1) -> dict[str, Any]:
        return contrast(block_gaps, self.games, is_exact=self.is_exact, family=family)

    def compare(self, tunes: Mapping[str, Any], than: Mapping[str, Any], family: int = 1) -> dict[str, float]:
        """The first selection's mean score less the second's. Empty if either has no cell here."""
        first, second = self.mean_wins(tunes), self.mean_wins(than)
        if first is None or second is None:
            return {}
        return {column: float(value) for column, value in self.contrast(first - second, family).items()}


def rows_with(frame: pd.DataFrame, selection: Mapping[str, Any]) -> Numbers:
    """Which rows have each column at its value, or at one of its list of values."""
    is_chosen = np.ones(len(frame), bool)
    for column, wanted in selection.items():
        values = frame[column] if column in frame else pd.Series(0.0, frame.index)  # An unused mistake.
        listed = list(wanted) if isinstance(wanted, list | tuple | np.ndarray) else [wanted]
        rounded = [without_noise(value) for value in listed if isinstance(value, float)]
        is_chosen &= values.isin(listed + rounded).to_numpy()
    return is_chosen


def groups_of(cells: pd.DataFrame, blocks: pd.DataFrame) -> Iterator[Group]:
    blocks = cells[["stage", "cell"]].merge(blocks, on=["stage", "cell"])
    for keys, group in cells.reset_index(drop=True).groupby(GROUP_COLUMNS, sort=False):
        own = blocks.loc[group.index]
        yield Group(
            dict(zip(GROUP_COLUMNS, keys, strict=True)),
            group,
            np.stack(own["wins"].tolist()),
            own["games"].iloc[0],
        )


def _corrected(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """The rows together, with `p_holm` allowing for all the rows of the same stage."""
    if not frames:
        return pd.DataFrame()
    table = pd.concat(frames, ignore_index=True)
    return table.assign(p_holm=table.groupby("stage")["p_value"].transform(lambda p: holm(p.to_numpy())))


def _is_whole_grid(cells: pd.DataFrame, swept: Sequence[str]) -> bool:
    """Only then is each value averaged over the same values of the other parameters."""
    return 0 < len(cells) == cells[list(swept)].nunique().prod()


def main_effects(groups: Sequence[Group], swept: Sequence[str]) -> pd.DataFrame:
    """For each value of a parameter: the mean score over the rest of the grid, less the whole grid's mean."""
    frames = []
    for group in groups:
        for bot in group.cells["bot"].unique():
            is_in_grid = rows_with(group.cells, {"bot": bot, "in_grid": True})
            grid, wins = group.cells[is_in_grid], group.wins[is_in_grid]
            for parameter in swept if _is_whole_grid(grid, swept) else ():
                means = pd.DataFrame(wins).groupby(grid[parameter].to_numpy()).mean()
                if len(means) == 1:
                    continue
                win_rate, win_rate_se = ratio(means.to_numpy(), group.games)
                effect = group.contrast(means.to_numpy() - wins.mean(axis=0))
                columns = {
                    "bot": bot,
                    "parameter": parameter,
                    "value": means.index.to_numpy(float),
                    "win_rate": win_rate,
                }
                columns |= {
                    "win_rate_se": 0.0 if group.is_exact else win_rate_se,
                    "effect": effect.pop("difference"),
                }
                frames.append(pd.DataFrame(group.keys | columns | effect))
    return _corrected(frames)


def level_differences(groups: Sequence[Group], levels: Sequence[str]) -> pd.DataFrame:
    """For each pair of levels: the score of `level` less that of `versus`, which comes later in the list."""
    frames = []
    for group in groups:
        wins = {
            level: row for level, row in zip(group.cells["level"], group.wins, strict=True) if level in levels
        }
        if pairs := list(itertools.combinations(filter(wins.__contains__, levels), 2)):
            names = {
                "level": [level for level, _ in pairs],
                "versus": [versus for _, versus in pairs],
                "neighbours": [levels.index(versus) - levels.index(level) == 1 for level, versus in pairs],
            }
            gaps = np.array([wins[level] - wins[versus] for level, versus in pairs])
            frames.append(pd.DataFrame(group.keys | names | group.contrast(gaps)))
    return _corrected(frames)


def judge_claims(groups: Sequence[Group], claims: Sequence[Claim]) -> pd.DataFrame:
    """Each claim in each group that has its cells. `weaker_by` is positive if its tunes are weaker."""
    family = len(claims) * len({tuple(group.keys[column] for column in SETUP_COLUMNS) for group in groups})
    rows = []
    for group, claim in itertools.product(groups, claims):
        first, second = (claim.tunes, claim.than)[:: weakness_sign(group.keys["seating"])]
        if found := group.compare(first, second, family):
            about = {
                "claim": claim.text,
                "are": claim.are,
                "margin": claim.margin,
                "weaker_by": found.pop("difference"),
            }
            rows.append(group.keys | about | found)
    if not rows:
        return pd.DataFrame()
    table = _corrected([pd.DataFrame(rows)])
    is_clear, is_weaker = table["p_holm"] < ALPHA, table["weaker_by"] > 0
    if_weaker = np.select([is_clear & is_weaker, is_clear], [HOLDS, FAILS], UNDECIDED)
    # Failing to find a gap shows nothing, so "no weaker" needs the whole interval under the margin.
    if_no_weaker = np.select(
        [table["ci_high"] <= table["margin"], is_clear & is_weaker], [HOLDS, FAILS], UNDECIDED
    )
    return table.assign(verdict=np.where(table["are"] == "weaker", if_weaker, if_no_weaker))
