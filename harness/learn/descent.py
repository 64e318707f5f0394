"""The network in JAX, its two losses, and gradient descent on either."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from harness.bots.network.actions import ACTIONS
from harness.bots.network.observing import ONE
from harness.bots.network.weights import MAX_ACTIVATION, MAX_WEIGHT, SHAPES, VALUE, WEIGHT_BITS, Layers
from harness.learn.experience import Examples
from harness.support.errors import InputError

try:
    import jax
    import jax.numpy as jnp
    import optax
except ImportError:
    raise InputError(
        'learning needs JAX and optax. In the project\'s folder, run: pip install ".[learn]"'
    ) from None

_CLIP = 0.2  # Of PPO's ratio of chances.
_VALUE_WEIGHT = 0.5
_DECAY = 0.03  # Without it, a long run's weights grow to their limits, and it stops learning.
_NEVER = -1e4  # The logit of an action that is not offered.
# Muon steps the hidden layers' matrices, and Adam the rest. Adam alone learns to exploit far more slowly.
_MATRIX = optax.contrib.MuonDimensionNumbers()
_OPTIMISER = optax.chain(
    optax.clip_by_global_norm(1.0),
    optax.contrib.muon(
        learning_rate=2.0,
        beta=0.9,
        adam_learning_rate=1.0,
        adam_b2=0.99,
        muon_weight_dimension_numbers=[(_MATRIX, None), (_MATRIX, None), (None, None)],
    ),
    optax.add_decayed_weights(-_DECAY),
)


class Pace(NamedTuple):
    """The settings of some steps."""

    rate: float = 0.0
    forgetting: float = 0.0  # How far the average then moves to the layers.
    entropy: float = 0.0  # The weight of reinforcement's pull to mix moves.
    magnet: float = 0.0  # And of its pull to play as the average does.


Loss = Callable[[Layers, Layers, Examples, Pace], Any]  # The second layers are the average.


class Descent(NamedTuple):
    layers: Layers
    average: Layers  # Of recent layers.
    momentum: Any  # The optimiser's state.

    @classmethod
    def start(cls, layers: Layers) -> "Descent":
        layers = jax.tree.map(jnp.asarray, list(layers))
        return cls(layers, layers, _OPTIMISER.init(layers))

    def to_arrays(self) -> list[Any]:
        return [np.asarray(leaf) for leaf in jax.tree.leaves(self)]

    def with_arrays(self, arrays: list[Any]) -> "Descent":
        restored: Descent = jax.tree.unflatten(jax.tree.structure(self), map(jnp.asarray, arrays))
        return restored


def fresh_layers(seed: int) -> Layers:
    """The last layer starts near zero, so that every move is at first about as likely."""
    chance = np.random.default_rng(seed)
    return [
        (
            (chance.normal(size=shape) * gain / np.sqrt(shape[0])).astype(np.float32),
            np.zeros(shape[1], np.float32),
        )
        for shape, gain in zip(SHAPES, (2.0, 1.4, 0.01), strict=True)
    ]


def _outputs(layers: Layers, examples: Examples) -> tuple[Any, Any]:
    """For each example, the log chance of every action, and the value."""
    signal = examples.inputs.astype(jnp.float32) / ONE
    for matrix, biases in layers[:-1]:
        signal = jnp.minimum(jax.nn.relu(signal @ matrix + biases), MAX_ACTIVATION / ONE)
    signal = signal @ layers[-1][0] + layers[-1][1]
    return jax.nn.log_softmax(jnp.where(examples.moves > 0, signal[:, :ACTIONS], _NEVER)), signal[:, VALUE]


def _of_action(log_chances: Any, examples: Examples) -> Any:
    return (log_chances * jax.nn.one_hot(examples.action, ACTIONS)).sum(axis=1)


def reinforcement(layers: Layers, average: Layers, examples: Examples, pace: Pace) -> Any:
    """PPO, with a pull towards the average's chances, without which self-play circles and never settles.

    Advantages are not normalised, so the pulls keep one meaning throughout.
    """
    log_chances, value = _outputs(layers, examples)
    ratio, advantage = jnp.exp(_of_action(log_chances, examples) - examples.log_chance), examples.advantage
    gain = jnp.minimum(ratio * advantage, ratio.clip(1 - _CLIP, 1 + _CLIP) * advantage)
    costs = pace.entropy * log_chances + pace.magnet * (log_chances - _outputs(average, examples)[0])
    value_error = (value - examples.value - advantage) ** 2
    return (_VALUE_WEIGHT * value_error - gain + (jnp.exp(log_chances) * costs).sum(axis=1)).mean()


def imitation(layers: Layers, _average: Layers, examples: Examples, _pace: Pace) -> Any:
    """Cross-entropy. A negative `advantage` marks an action that was declined, for any of the others."""
    log_chance = _of_action(_outputs(layers, examples)[0], examples)
    declined = jnp.log1p(-jnp.exp(log_chance).clip(max=1 - 1e-6))
    return -jnp.where(examples.advantage < 0, declined, log_chance).mean()


@functools.partial(jax.jit, static_argnums=0)
def loss_on(loss: Loss, layers: Layers, examples: Examples) -> Any:
    return loss(layers, layers, examples, Pace())


@functools.partial(jax.jit, static_argnums=0)
def descend(
    loss: Loss, descent: Descent, examples: Examples, batches: Any, pace: Pace
) -> tuple[Descent, Any]:
    """A step for each row of `batches`, which index the examples. Also gives the mean loss.

    It returns at once, and works in the background until a result is read.
    """
    limit = MAX_WEIGHT / 2**WEIGHT_BITS

    def step(before: tuple[Layers, Any], batch: Any) -> tuple[tuple[Layers, Any], Any]:
        (layers, momentum), chosen = before, jax.tree.map(lambda column: column[batch], examples)
        value, gradients = jax.value_and_grad(loss)(layers, descent.average, chosen, pace)
        changes, momentum = _OPTIMISER.update(gradients, momentum, layers)
        layers = jax.tree.map(
            lambda old, change: (old + pace.rate * change).clip(-limit, limit), layers, changes
        )
        return (layers, momentum), value

    (layers, momentum), losses = jax.lax.scan(step, (descent.layers, descent.momentum), batches)
    average = optax.incremental_update(layers, descent.average, pace.forgetting)
    return Descent(layers, average, momentum), losses.mean()
