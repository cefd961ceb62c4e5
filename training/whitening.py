"""Inputs made uncorrelated and equal in spread, for fitting samples exactly.

Two positions a step apart can have different labels, and gradient descent takes thousands of epochs to tell them
apart. Whitened, it takes dozens. It generalises a little worse, so ordinary training does without.
"""

from typing import NamedTuple

import numpy as np

from arena.ai.learning.network import Network
from arena.engine.state.records import Array

_ROWS = 20_000  # at a time, and to measure the spread on
_FLOOR = 1e-3  # added to each variance, which bounds the stretch
_NO_SPREAD = 1e-7


class Whitening(NamedTuple):
    mean: Array
    matrix: Array

    @classmethod
    def of(cls, inputs: Array) -> "Whitening":
        some = inputs[:: 1 + len(inputs) // _ROWS].astype(np.float64)
        centred = some - some.mean(axis=0)
        variances, axes = np.linalg.eigh(centred.T @ centred / len(some))
        stretch = (variances > _NO_SPREAD) / np.sqrt(abs(variances) + _FLOOR)
        return cls(some.mean(axis=0), axes * stretch @ axes.T)

    def applied(self, inputs: Array) -> Array:
        whitened = np.empty(inputs.shape, np.float32)
        for start in range(0, len(inputs), _ROWS):
            whitened[start : start + _ROWS] = (inputs[start : start + _ROWS] - self.mean) @ self.matrix
        return whitened

    def folded_into(self, network: Network) -> Network:
        """A network that gives on plain inputs what this one gives on whitened ones."""
        (weights, biases), *others = network.layers
        weights = weights @ self.matrix
        return Network([(weights, biases - weights @ self.mean), *others])
