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
_OPTIMISER = optax.chain(
    optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.99), optax.add_decayed_weights(_DECAY)
)

# Of layers, examples and a weight for entropy. Gives the loss, and the mean entropy of the moves.
Loss = Callable[[Layers, Examples, Any], tuple[Any, Any]]


class Descent(NamedTuple):
    layers: Layers
    momentum: Any  # The optimiser's state.

    @classmethod
    def start(cls, layers: Layers) -> "Descent":
        layers = jax.tree.map(jnp.asarray, list(layers))
        return cls(layers, _OPTIMISER.init(layers))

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


def _outputs(layers: Layers, examples: Examples) -> tuple[Any, Any, Any]:
    """The log chance of each example's action, the entropy of its choice, and its value."""
    signal = examples.inputs.astype(jnp.float32) / ONE
    for matrix, biases in layers[:-1]:
        signal = jnp.minimum(jax.nn.relu(signal @ matrix + biases), MAX_ACTIVATION / ONE)
    signal = signal @ layers[-1][0] + layers[-1][1]
    log_chances = jax.nn.log_softmax(jnp.where(examples.moves > 0, signal[:, :ACTIONS], _NEVER))
    taken = (log_chances * jax.nn.one_hot(examples.action, ACTIONS)).sum(axis=1)
    return taken, -(jnp.exp(log_chances) * log_chances).sum(axis=1), signal[:, VALUE]


def reinforcement(layers: Layers, examples: Examples, entropy_weight: Any) -> tuple[Any, Any]:
    """PPO. Advantages are not normalised, so the weight of entropy keeps one meaning throughout."""
    log_chance, entropy, value = _outputs(layers, examples)
    ratio, advantage = jnp.exp(log_chance - examples.log_chance), examples.advantage
    gain = jnp.minimum(ratio * advantage, ratio.clip(1 - _CLIP, 1 + _CLIP) * advantage)
    value_error = (value - examples.value - advantage) ** 2
    return (_VALUE_WEIGHT * value_error - gain - entropy_weight * entropy).mean(), entropy.mean()


def imitation(layers: Layers, examples: Examples, _entropy_weight: Any) -> tuple[Any, Any]:
    """Cross-entropy. A negative `advantage` marks an action that was declined, for any of the others."""
    log_chance, entropy, _ = _outputs(layers, examples)
    declined = jnp.log1p(-jnp.exp(log_chance).clip(max=1 - 1e-6))
    return -jnp.where(examples.advantage < 0, declined, log_chance).mean(), entropy.mean()


@functools.partial(jax.jit, static_argnums=0)
def loss_on(loss: Loss, layers: Layers, examples: Examples) -> Any:
    return loss(layers, examples, 0.0)[0]


@jax.jit
def blended(layers: Layers, others: Layers, share: float) -> Any:
    return jax.tree.map(lambda own, other: own + share * (other - own), layers, others)


@functools.partial(jax.jit, static_argnums=0)
def descend(
    loss: Loss, descent: Descent, examples: Examples, batches: Any, rate: float, entropy_weight: float
) -> tuple[Descent, Any, Any]:
    """A step for each row of `batches`, which index the examples. Also gives the mean loss and entropy.

    It returns at once, and works in the background until a result is read.
    """
    limit = MAX_WEIGHT / 2**WEIGHT_BITS

    def step(descent: Descent, batch: Any) -> tuple[Descent, tuple[Any, Any]]:
        chosen = jax.tree.map(lambda column: column[batch], examples)
        figures, gradients = jax.value_and_grad(loss, has_aux=True)(descent.layers, chosen, entropy_weight)
        directions, momentum = _OPTIMISER.update(gradients, descent.momentum, descent.layers)
        layers = jax.tree.map(
            lambda old, way: (old - rate * way).clip(-limit, limit), descent.layers, directions
        )
        return Descent(layers, momentum), figures

    descent, (losses, entropies) = jax.lax.scan(step, descent, batches)
    return descent, losses.mean(), entropies.mean()
