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


@kernel
def forward(parameters: Array, sizes: Array, values: Array) -> int:
    """Run dense layers, with ReLU between them. `values` starts with the inputs and has room for every layer.

    Return where the outputs start in it.
    """
    first = start = 0
    for layer in range(len(sizes) - 1):
        count, width = sizes[layer], sizes[layer + 1]
        outputs = values[start + count : start + count + width]
        _add_rows(parameters[first : first + (count + 1) * width], values[start : start + count], outputs)
        if layer < len(sizes) - 2:
            for unit in range(width):
                outputs[unit] = max(np.float32(0), outputs[unit])
        first += (count + 1) * width
        start += count
    return start


@kernel
def _add_rows(rows: Array, inputs: Array, outputs: Array) -> None:
    """A row of weights for each input, then one of biases. Most inputs are 0, and their rows are skipped."""
    width = len(outputs)
    biases = rows[len(inputs) * width :]
    for unit in range(width):
        outputs[unit] = biases[unit]
    for place in range(len(inputs)):
        value = inputs[place]
        if value != 0:
            row = rows[place * width :]
            for unit in range(width):
                outputs[unit] += value * row[unit]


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
        self._units = int(self.sizes.sum())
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
        return values[_forward_to_scores(self.parameters, self.sizes, values) :]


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
