"""The global generators of `random`, NumPy and PyTorch, seeded so that a bot which draws on them repeats too."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np


def _generators() -> dict[str, tuple[Callable[..., Any], ...]]:
    """How to read, set and seed each."""
    found: dict[str, tuple[Callable[..., Any], ...]] = {
        "random": (random.getstate, random.setstate, random.seed),
        "numpy": (np.random.get_state, np.random.set_state, lambda seed: np.random.seed(seed % 2**32)),
    }
    if torch := sys.modules.get("torch"):
        found["torch"] = (torch.get_rng_state, torch.set_rng_state, torch.default_generator.manual_seed)
    return found


class BotChance:
    """Inside `lent`, the generators go on from where this seed's last left off. Outside, they are as they were."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._states: dict[str, Any] = {}

    @contextmanager
    def lent(self) -> Iterator[None]:
        generators = _generators()
        callers = {name: read() for name, (read, _, _) in generators.items()}
        for name, (_, put, seed) in generators.items():
            put(self._states[name]) if name in self._states else seed(self._seed)
        try:
            yield
        finally:
            for name, (read, put, _) in generators.items():
                self._states[name] = read()
                put(callers[name])
