"""Teaching a network to make some logged decisions."""

from collections.abc import Callable

import numpy as np

from harness.bots.network.weights import Weights, fractions, rounded
from harness.learn.descent import Descent, Pace, descend, imitation, loss_on
from harness.learn.experience import Examples
from harness.support.structs import Ints

PASSES = 200  # At most.
_PATIENCE = 10  # Passes in which the loss on other games may fail to fall.
_BATCH, _FEWEST_STEPS, _MOST_STEPS = 256, 4, 200  # In a pass.
_RATE = 2e-3


def fitted_weights(
    start: Weights,
    examples: Examples,
    rows: Ints,
    checks: Examples,
    seed: int,
    advance: Callable[[int], object],
) -> Weights:
    """Learn from some rows of the examples, and keep the weights that predict `checks` best."""
    if not len(rows):
        return start
    chance, best = np.random.default_rng(seed), fractions(start)
    steps = min(max(len(examples.action) // _BATCH, _FEWEST_STEPS), _MOST_STEPS)
    batches = np.arange(steps * _BATCH).reshape(steps, _BATCH)
    descent = Descent.start(best)
    least, best_pass = float(loss_on(imitation, best, checks)), 0
    for number in range(1, PASSES + 1):
        drawn = chance.choice(rows, batches.size)
        some = Examples(*(None if column is None else column[drawn] for column in examples))
        descent, _ = descend(imitation, descent, some, batches, Pace(_RATE, forgetting=4 / (number + 3)))
        # The average has less of the last steps' noise.
        if (loss := float(loss_on(imitation, descent.average, checks))) < least:
            least, best_pass, best = loss, number, descent.average
        advance(1)
        if number == best_pass + _PATIENCE:
            break
    advance(PASSES - number)
    return rounded(best)
