"""Whether some results bear their levels out, so that they may be exported."""

import math
from typing import Any

import pandas as pd

from harness.study.audit.order import order_breaks
from harness.study.experiment.setups import weakness_sign
from harness.study.results.opening import Results
from harness.study.stats.contrasts import FEW_GAMES, games_to_settle
from harness.study.stats.measures import ALPHA
from harness.study.sweep.analysis import groups_of, level_differences, pooled
from harness.support.text import with_error

_MOST_NAMED = 3


def why_not_exportable(results: Results) -> str | None:
    """None if the evidence bears the levels out."""
    stage = results.label["evidence_stage"]
    if stage is None:
        return f"{results.name} names no evidence. Add [levels] and an [export] stage, and run it again."
    if results.kind == "ladder":
        return _missed_target(results) or _broken_order(results)
    if results.kind == "tune" or results.differences.empty:
        return None
    evidence = results.where(stage=stage)
    found = _indistinct(evidence.differences, evidence.cells["games"].iloc[0])
    return found and f"in stage {stage!r}, {found}"


def _missed_target(results: Results) -> str | None:
    for row in results.targets[~results.targets["on_target"]].to_dict("records"):
        return (
            f"{row['level']}'s target of {row['target']:g} was not reached. The nearest settings found score "
            f"{with_error(row['win_rate'], row['se'])} on fresh seeds, which is over the tolerance of "
            f"{row['tolerance']:g} away. Move the target, widen the tolerance, or search more parameters."
        )
    return None


def _broken_order(results: Results) -> str | None:
    """A ladder must rise for its stand-ins' mean, and fall for none of them at any table size."""
    groups, levels = list(groups_of(results.cells, results.blocks)), list(results.levels)
    breaks = order_breaks(groups, levels).to_dict("records")
    if breaks:
        more = f" The order breaks in {len(breaks) - _MOST_NAMED} more places." * (len(breaks) > _MOST_NAMED)
        return (
            f"{'; '.join(map(describe_break, breaks[:_MOST_NAMED]))}.{more} "
            "Move the targets apart, or name no bot and no parameters, for a ladder of the expert."
        )
    pairs = level_differences(pooled(groups)[:1], levels)
    return None if pairs.empty else _indistinct(pairs, None)


def describe_break(row: dict[Any, Any]) -> str:
    return (
        f"at {row['players']} players {row.get('reference', 'the field')} finds {row['level']} easier than "
        f"{row['easier_than']}, by {with_error(row['easier_by'], row['easier_by_se'], 3)}"
    )


def _indistinct(pairs: pd.DataFrame, games: float | None) -> str | None:
    """`games` is None for a ladder, whose games follow from its tolerance."""
    problems = [_problem(pair, games, len(pairs)) for pair in pairs[pairs["neighbours"]].to_dict("records")]
    return " ".join([*filter(None, problems)][:_MOST_NAMED]) or None


def _problem(pair: dict[Any, Any], games: float | None, family: int) -> str | None:
    weaker_by = pair["difference"] * weakness_sign(pair["seating"])
    level, versus, gap = pair["level"], pair["versus"], with_error(abs(weaker_by), pair["se"])
    if pair["p_holm"] < ALPHA and weaker_by > 0:
        return None
    if games is None:
        return (
            f"{level} is not clearly easier than {versus}. Move their targets apart, or lower the tolerance."
        )
    if pair["p_holm"] < ALPHA:
        return f"{level} is stronger than {versus}, by {gap}. List the levels from weakest to strongest."
    if pair["se"] == 0:
        return f"{level} and {versus} are exactly as strong. Move them apart."
    if games < FEW_GAMES:
        advice = "So few games cannot show a gap. Play some thousands a cell."
    elif math.isfinite(needed := games_to_settle(weaker_by, pair["se"], int(games), family)):
        advice = (
            f"If the gap is as measured, about {float(f'{needed:.2g}'):,.0f} games a cell would settle it."
        )
    else:
        advice = "No gap showed, so try 100 times the games, or move the levels apart."
    return f"{level} and {versus} cannot be told apart (gap {gap}, Holm p = {pair['p_holm']:.2g}). {advice}"
