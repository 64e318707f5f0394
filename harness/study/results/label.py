"""The label that every table of some results carries."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness.bots.baselines import minimal
from harness.bots.interface import Bot
from harness.bots.network.policy import is_network
from harness.bots.threshold import threshold
from harness.study.results.opening import RESULTS_FORMAT
from harness.study.roster.dependencies import recorded_files
from harness.study.sweep.findings import Findings


def label_of(
    findings: Findings, kind: str, content: Mapping[str, Any], folder: Path, engine_version: int
) -> dict[str, Any]:
    """All that exporting and replaying need, so that neither reads the experiment's file again."""

    def describe(bot: Bot) -> dict[str, Any]:
        weights = {"network": bot.strategy.data_digest} if is_network(bot) else {}
        return {"bot": bot.address(folder), **weights, "params": bot.params}

    plan = findings.plan
    evidence, original = plan.experiment.evidence_stage, plan.experiment.original
    return {
        "format": RESULTS_FORMAT,
        "kind": kind,
        "name": plan.experiment.name,
        "engine_version": engine_version,
        "experiment": json.loads(json.dumps(content, default=_plain)),
        "rules": [rules.to_dict() for rules in dict.fromkeys(setup.rules for setup in plan.setups)],
        "swept": plan.swept,
        "seeds": dict(
            zip((stage.name for stage in plan.experiment.stages), plan.experiment.seeds, strict=True)
        ),
        "bots": {bot.name: describe(bot) | {"files": recorded_files(bot)} for bot in plan.named_bots},
        "levels": {
            name: describe(bot) | {"portable": _is_portable(bot)} for name, bot in plan.levels.items()
        },
        "evidence_stage": evidence and evidence.name,
        "original": original and original.model_dump(),
        "summary": findings.summary,
        "tables": list(findings.tables),
    }


def _is_portable(bot: Bot) -> bool:
    """Whether the docs define it well enough to port."""
    return is_network(bot) or bot.strategy.function in (
        threshold.strategy.function,
        minimal.strategy.function,
    )


def _plain(value: Any) -> Any:
    if isinstance(value, Bot):
        return value.name
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if hasattr(value, "__iter__") else str(value)
