"""Comparing cells: selections of them, main effects, and differences between levels."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from harness.study.experiment.setups import SETUP_COLUMNS
from harness.study.stats.contrasts import contrast, holm
from harness.study.stats.measures import Numbers, proportion, ratio
from harness.support.text import without_noise

GROUP_COLUMNS = ["stage", *SETUP_COLUMNS]


@dataclass(frozen=True)
class Group:
    """The cells of one stage and setup, which all played the same dice."""

    keys: dict[str, Any]
    cells: pd.DataFrame
    wins: Numbers  # [cell, block]
    games: Numbers  # [block]
    setups: int = 1  # More than one if they were pooled.

    @property
    def is_exact(self) -> bool:
        return len(self.games) == 1

    def scores(self) -> pd.DataFrame:
        """Each level's `games`, and the columns of `proportion`, allowing for the dice that setups share."""
        games, (rate, se) = self.games.sum(), ratio(self.wins, self.games)
        # As many independent games as would give that error, and no fewer than one setup played.
        as_if = np.full(len(rate), games / self.setups)
        np.divide(rate * (1 - rate), se**2, out=as_if, where=(se > 0) & (self.setups > 1))
        as_if = as_if.clip(games / self.setups, games)
        levels = {"level": self.cells["level"].to_numpy(), "games": int(games)}
        return pd.DataFrame(self.keys | levels | proportion(rate * as_if, as_if))

    def contrast(self, block_gaps: Numbers, family: int = 1) -> dict[str, Any]:
        return contrast(block_gaps, self.games, is_exact=self.is_exact, family=family)

    def compare(self, tunes: Mapping[str, Any], than: Mapping[str, Any], family: int = 1) -> dict[str, float]:
        """The first selection's mean score less the second's. Empty if no cells here are alike."""
        if (weights := like_with_like(self.cells, tunes, than)) is None:
            return {}
        return {column: float(value) for column, value in self.contrast(weights @ self.wins, family).items()}


def rows_with(frame: pd.DataFrame, selection: Mapping[str, Any]) -> Numbers:
    """Which rows have each column at its value, or at one of its list of values."""
    is_chosen = np.ones(len(frame), bool)
    for column, wanted in selection.items():
        values = frame[column] if column in frame else pd.Series(0.0, frame.index)  # An unused mistake.
        listed = list(wanted) if isinstance(wanted, list | tuple | np.ndarray) else [wanted]
        rounded = [without_noise(value) for value in listed if isinstance(value, float)]
        is_chosen &= values.isin(listed + rounded).to_numpy()
    return is_chosen


def like_with_like(cells: pd.DataFrame, tunes: Mapping[str, Any], than: Mapping[str, Any]) -> Numbers | None:
    """A weight for each cell, which gives one selection's mean less the other's. None if none are alike.

    Cells are alike if they agree in all that neither selection names. A level is a whole tune, so a
    selection that names one is taken as it stands.
    """
    cells = cells.reset_index(drop=True)
    sides = [_selected(cells, selection) for selection in (tunes, than)]
    named = {*tunes, *than}
    held = [] if "level" in named else _columns_to_hold(sides[0], sides[1], named)
    kinds = cells.groupby(held, dropna=False).ngroup() if held else pd.Series(0, cells.index)
    if not (shared := set(kinds[sides[0].index]) & set(kinds[sides[1].index])):
        return None
    weights = np.zeros(len(cells))
    for sign, side in zip((1, -1), sides, strict=True):
        own = kinds[side.index][lambda kind: kind.isin(shared)]
        weights[own.index] += sign / len(shared) / own.map(own.value_counts())
    return weights


def _selected(cells: pd.DataFrame, selection: Mapping[str, Any]) -> pd.DataFrame:
    """A level off the grid counts only if it is named, or if the grid has no such cell."""
    chosen: pd.DataFrame = cells[rows_with(cells, selection)]
    return chosen[chosen["in_grid"]] if chosen["in_grid"].any() and "level" not in selection else chosen


def _columns_to_hold(first: pd.DataFrame, second: pd.DataFrame, named: set[str]) -> list[str]:
    after_the_names = first.loc[:, "in_grid":].columns[1:]
    parameters = itertools.takewhile(lambda column: column != "games", after_the_names)
    if "bot" not in named:
        return ["bot", *(name for name in parameters if name not in named)]
    # Two bots differ in their own settings. Only what both have, and what is varied, can be held.
    both = pd.concat([first, second])
    is_varied = both.groupby("bot").transform("nunique").gt(1).any() & both.notna().all()
    return [name for name in parameters if name not in named and is_varied[name]]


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


def pooled(groups: Sequence[Group], over: Sequence[str] = ("reference",)) -> list[Group]:
    """The groups that differ only in these columns, added up, so that a score is their mean."""
    pools: dict[tuple[tuple[str, Any], ...], list[Group]] = {}
    for group in groups:
        pools.setdefault(tuple(item for item in group.keys.items() if item[0] not in over), []).append(group)
    return [
        Group(
            dict(keys),
            pool[0].cells,
            np.sum([group.wins for group in pool], axis=0),
            np.sum([group.games for group in pool], axis=0),
            len(pool),
        )
        for keys, pool in pools.items()
    ]


def corrected(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """The rows together, with `p_holm` allowing for all the rows of the same stage."""
    if not frames:
        return pd.DataFrame()
    frame = pd.concat(frames, ignore_index=True)
    return frame.assign(p_holm=frame.groupby("stage")["p_value"].transform(lambda p: holm(p.to_numpy())))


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
    return corrected(frames)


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
    return corrected(frames)
