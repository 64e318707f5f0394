"""A network's layers, as whole numbers, and the JSON in which they are stored."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from harness.bots.network.observing import INPUTS, ONE
from harness.support.errors import InputError
from harness.support.files import check_format
from harness.support.structs import Floats, Int32s, Struct

WEIGHTS_FORMAT = 1
HIDDEN, OUTPUTS = 128, 48  # The outputs are the actions', then spare ones, then the value of the position.
VALUE = OUTPUTS - 1
SHAPES = (INPUTS, HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, OUTPUTS)
WEIGHT_BITS = 10  # A weight of 1 is stored as 2^10, and a sum of 1 as ONE times that.
SUM_ONE = ONE << WEIGHT_BITS
# With these limits no sum leaves 32 bits.
MAX_WEIGHT, MAX_ACTIVATION, MAX_BIAS = 4095, 2047, 2**24
UNSHARPENED, MAX_SHARPNESS = (1.0, 1.0), 10

Int16s = NDArray[np.int16]
Layers = Sequence[tuple[Any, Any]]  # Each a matrix [input, output] and its biases, as fractions.


class Weights(Struct):
    first: Annotated[Int16s, *SHAPES[0]]
    first_biases: Annotated[Int32s, HIDDEN]
    second: Annotated[Int16s, *SHAPES[1]]
    second_biases: Annotated[Int32s, HIDDEN]
    last: Annotated[Int16s, *SHAPES[2]]
    last_biases: Annotated[Int32s, OUTPUTS]
    sharpness: Annotated[Floats, 2]  # Scales the outputs at temperature 1: with two seats, and with more.

    def __reduce__(self) -> tuple[Any, ...]:
        return from_document, (to_document(self),)


def _arrays(weights: Weights) -> Layers:
    return (
        (weights.first, weights.first_biases),
        (weights.second, weights.second_biases),
        (weights.last, weights.last_biases),
    )


def sharpened(weights: Weights, sharpness: Any) -> Weights:
    twin = weights.clone()
    twin.sharpness[:] = sharpness
    return twin


def rounded(layers: Layers) -> Weights:
    weights = sharpened(Weights.new(), UNSHARPENED)
    for (matrix, biases), (exact_matrix, exact_biases) in zip(_arrays(weights), layers, strict=True):
        matrix[:] = np.rint(np.asarray(exact_matrix) * 2**WEIGHT_BITS).clip(-MAX_WEIGHT, MAX_WEIGHT)
        biases[:] = np.rint(np.asarray(exact_biases) * SUM_ONE).clip(-MAX_BIAS, MAX_BIAS)
    return weights


def fractions(weights: Weights) -> Layers:
    return [
        ((matrix / 2**WEIGHT_BITS).astype(np.float32), (biases / SUM_ONE).astype(np.float32))
        for matrix, biases in _arrays(weights)
    ]


def digest_of(weights: Weights) -> str:
    return hashlib.sha256(repr(to_document(weights)).encode()).hexdigest()[:16]


def to_document(weights: Weights) -> dict[str, Any]:
    def packed(array: Any, kind: str) -> str:
        return base64.b64encode(array.astype(kind).tobytes()).decode()

    layers = [
        {
            "inputs": len(matrix),
            "outputs": len(biases),
            "weights": packed(matrix, "<i2"),
            "biases": packed(biases, "<i4"),
        }
        for matrix, biases in _arrays(weights)
    ]
    return {"format": WEIGHTS_FORMAT, "sharpness": weights.sharpness.tolist(), "layers": layers}


def from_document(document: Mapping[str, Any]) -> Weights:
    check_format(document.get("format"), WEIGHTS_FORMAT, "the network")
    weights = Weights.new()
    try:
        weights.sharpness[:] = document.get("sharpness", UNSHARPENED)
        if not ((weights.sharpness >= 1) & (weights.sharpness <= MAX_SHARPNESS)).all():
            raise ValueError
        for (matrix, biases), layer in zip(_arrays(weights), document["layers"], strict=True):
            for array, key, kind, limit in (
                (matrix, "weights", "<i2", MAX_WEIGHT),
                (biases, "biases", "<i4", MAX_BIAS),
            ):
                array[:] = np.frombuffer(base64.b64decode(layer[key], validate=True), kind).reshape(
                    array.shape
                )
                if np.abs(array.astype(np.int64)).max() > limit:
                    raise ValueError
    except (KeyError, TypeError, ValueError):
        raise InputError("the network's weights are damaged. Restore the file, or export it again.") from None
    return weights
