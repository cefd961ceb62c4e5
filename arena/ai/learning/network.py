"""The one forward pass that plays every trained network, inside compiled searches too, without PyTorch."""

import functools
import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from arena.ai.learning.weights import load_weights, save_weights, stamped
from arena.engine.state.records import Array
from arena.errors import DataError
from arena.files import FilePath
from arena.jit.kernel import entry, kernel

ROWS_AT_ONCE = 4


@kernel
def forward(parameters: Array, sizes: Array, values: Array) -> int:
    """Run dense layers, with ReLU between them. `values` starts with the inputs, and has `room_for_values`.

    Return where the outputs start in it.
    """
    first = start = 0
    for layer in range(len(sizes) - 1):
        count, width = sizes[layer], sizes[layer + 1]
        run_layer(parameters[first : first + (count + 1) * width], values[start:], count, width)
        first += (count + 1) * width
        start += count
        if layer < len(sizes) - 2:
            rectify(values[start : start + width])
    return start


@kernel
def run_layer(rows: Array, values: Array, count: int, width: int) -> None:
    """`rows` has weights for each input, then biases. The outputs go after the first `count` values, the inputs."""
    outputs, biases = values[count : count + width], rows[len(rows) - width :]
    for unit in range(width):
        outputs[unit] = biases[unit]
    # Most inputs are 0. The others are listed without a branch, which would often be mispredicted.
    amounts = values[count + width :]
    places, listed = amounts[count + ROWS_AT_ONCE :].view(np.int32), 0
    for place in range(count):
        places[listed], amounts[listed] = place, values[place]
        listed += values[place] != 0
    for spare in range(listed, listed + ROWS_AT_ONCE):
        places[spare] = amounts[spare] = 0
    add_rows(rows, places, amounts, listed, outputs)


@kernel
def add_rows(rows: Array, places: Array, amounts: Array, count: int, outputs: Array) -> None:
    """Add each amount of the row at its place. After `count`, both hold zeros up to a multiple of ROWS_AT_ONCE."""
    width = len(outputs)
    for at in range(0, count, ROWS_AT_ONCE):
        a, b = rows[places[at] * width :], rows[places[at + 1] * width :]
        c, d = rows[places[at + 2] * width :], rows[places[at + 3] * width :]
        of_a, of_b, of_c, of_d = amounts[at], amounts[at + 1], amounts[at + 2], amounts[at + 3]
        for unit in range(width):
            outputs[unit] += (of_a * a[unit] + of_b * b[unit]) + (of_c * c[unit] + of_d * d[unit])


@kernel
def rectify(values: Array) -> None:
    for place in range(len(values)):
        values[place] = max(np.float32(0), values[place])


def room_for_values(sizes: Sequence[int] | Array) -> int:
    return int(sum(sizes) + 2 * (max(sizes) + ROWS_AT_ONCE))


@kernel
def forward_to_scores(parameters: Array, sizes: Array, values: Array) -> int:
    """As `forward`, with a sigmoid on the outputs, in a form that cannot overflow."""
    start = forward(parameters, sizes, values)
    for place in range(start, start + sizes[len(sizes) - 1]):
        values[place] = 0.5 + 0.5 * math.tanh(values[place] / 2)
    return start


@entry
def _forward_to_scores(parameters: Array, sizes: Array, values: Array) -> int:
    return forward_to_scores(parameters, sizes, values)


class Network:
    """`layers` are (weights[outputs, inputs], biases), as PyTorch holds them."""

    def __init__(self, layers: Sequence[tuple[Array, Array]]) -> None:
        self.layers = layers
        self.sizes = np.array([layers[0][0].shape[1], *(len(biases) for _, biases in layers)], np.int64)
        self._units = room_for_values(self.sizes)
        parts = [part.ravel() for weights, biases in layers for part in (weights.T, biases)]
        self.parameters = np.concatenate(parts, dtype=np.float32)

    @classmethod
    def at_random(cls, sizes: Sequence[int], seed: int) -> "Network":
        """Drawn as PyTorch initialises a linear layer."""
        rng = np.random.default_rng(seed)
        return cls([
            (rng.uniform(-1, 1, (width, count)) / count**0.5, rng.uniform(-1, 1, width) / count**0.5)
            for count, width in itertools.pairwise(sizes)
        ])  # fmt: skip

    def new_values(self) -> Array:
        return np.zeros(self._units, np.float32)

    def __call__(self, inputs: Array) -> Array:
        """The scores, each from 0 to 1."""
        values = self.new_values()
        values[: self.sizes[0]] = inputs
        start = _forward_to_scores(self.parameters, self.sizes, values)
        return values[start : start + self.sizes[-1]]


def save_networks(
    path: FilePath, kind: str, networks: dict[str, Network], features: Sequence[str], **notes: Any
) -> None:
    """Save the named parts of a model. `features` are the inputs of the first."""
    tensors = {
        f"{name}.{index}.{part}": np.ascontiguousarray(values, np.float32)
        for name, network in networks.items()
        for index, layer in enumerate(network.layers)
        for part, values in zip(("weight", "bias"), layer, strict=True)
    }
    save_weights(path, kind, tensors, features, **notes)


def load_networks(
    path: FilePath, kind: str, features: tuple[str, ...], names: tuple[str, ...]
) -> list[Network]:
    """The named parts of a model. Features added since it was trained get weights of 0."""
    return _load(*stamped(path), kind, features, names)


@functools.lru_cache(maxsize=32)
def _load(
    path: Path, _modified: int, kind: str, features: tuple[str, ...], names: tuple[str, ...]
) -> list[Network]:
    tensors, places, _ = load_weights(path, kind, features)
    parts = [_layers(tensors, name, path) for name in names]
    weights, biases = parts[0][0]
    if weights.shape[1] != len(places):
        raise DataError(f"{path}: lists {len(places)} features for a layer of {weights.shape[1]} inputs")
    widened = np.zeros((len(biases), len(features)), np.float32)
    widened[:, places] = weights
    parts[0][0] = widened, biases
    return [Network(layers) for layers in parts]


def _layers(tensors: dict[str, Array], name: str, path: Path) -> list[tuple[Array, Array]]:
    layers: list[tuple[Array, Array]] = []
    while not layers or f"{name}.{len(layers)}.weight" in tensors:
        layer = f"{name}.{len(layers)}"
        weights, biases = (tensors.get(f"{layer}.{part}", np.empty(0)) for part in ("weight", "bias"))
        if (
            weights.ndim != 2
            or weights.shape[:1] != biases.shape
            or (layers and weights.shape[1:] != layers[-1][1].shape)
        ):
            raise DataError(f"{path}: {layer} is missing, or does not fit the layer before it")
        if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
            raise DataError(f"{path}: {layer} holds values that are not numbers")
        layers.append((weights, biases))
    return layers
