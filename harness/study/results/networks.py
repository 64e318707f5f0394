"""The weights that results keep, once each, so that their networks can be exported and replayed."""

import json
from dataclasses import replace
from typing import Any

import pandas as pd

from harness.bots.network.policy import is_network
from harness.bots.network.weights import to_document
from harness.study.results.opening import Results
from harness.study.sweep.findings import Findings


def with_networks(findings: Findings) -> Findings:
    weights: dict[str, Any] = {
        bot.strategy.data_digest: bot.strategy.data for bot in findings.plan.named_bots if is_network(bot)
    }
    rows = [{"network": key, "weights": json.dumps(to_document(each))} for key, each in weights.items()]
    return replace(findings, tables=findings.tables | {"networks": pd.DataFrame(rows)}) if rows else findings


def stored_weights(results: Results, network: str) -> dict[str, Any]:
    document: dict[str, Any] = json.loads(results.tables["networks"].set_index("network")["weights"][network])
    return document
