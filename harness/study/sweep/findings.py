"""What a sweep, a tune or a ladder has found, ready to be written."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from harness.study.experiment.checkpoints import Checkpoints
from harness.study.sweep.plan import Plan


@dataclass(frozen=True)
class Findings:
    plan: Plan
    tables: dict[str, pd.DataFrame]
    summary: dict[str, Any] = field(default_factory=dict)


# A checked experiment that only waits for somewhere to play, and to be told whether to show progress.
Job = Callable[[Checkpoints, bool], Findings]
