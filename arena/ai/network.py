"""The one forward pass that plays every trained network, inside compiled searches too, without PyTorch."""

import functools
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from arena.ai.weights import load_weights, save_weights
from arena.engine.kernel import entry, kernel
from arena.engine.state import Array
from arena.errors import DataError
from arena.files import FilePath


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


@entry
def _forward(parameters: Array, sizes: Array, values: Array) -> int:
    return forward(parameters, sizes, values)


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
        values = self.new_values()
        values[: self.sizes[0]] = inputs
        return values[_forward(self.parameters, self.sizes, values) :]

    def save(self, path: FilePath, kind: str, features: Sequence[str], **notes: Any) -> None:
        tensors = {
            f"{index}.{name}": np.ascontiguousarray(part, np.float32)
            for index, layer in enumerate(self.layers)
            for name, part in zip(("weight", "bias"), layer, strict=True)
        }
        save_weights(path, kind, tensors, features, **notes)


def load_network(path: FilePath, kind: str, features: tuple[str, ...], outputs: int) -> Network:
    """A network over `features`. Those added since it was trained get weights of 0."""
    file = Path(path)
    return _load(file, file.stat().st_mtime_ns if file.exists() else 0, kind, features, outputs)


@functools.lru_cache(maxsize=32)
def _load(path: Path, _modified: int, kind: str, features: tuple[str, ...], outputs: int) -> Network:
    tensors, places, _ = load_weights(path, kind, features)
    layers, width = [], len(places)
    for index in range(len(tensors) // 2):
        weights, biases = tensors.get(f"{index}.weight"), tensors.get(f"{index}.bias")
        if weights is None or biases is None or biases.ndim != 1 or weights.shape != (len(biases), width):
            raise DataError(f"{path}: layer {index} does not fit the one before it")
        if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
            raise DataError(f"{path}: layer {index} holds values that are not numbers")
        layers.append((weights, biases))
        width = len(biases)
    if not layers or width != outputs:
        raise DataError(f"{path}: expected a network with {outputs} outputs")
    first = np.zeros((len(layers[0][1]), len(features)), np.float32)
    first[:, places] = layers[0][0]
    return Network([(first, layers[0][1]), *layers[1:]])
