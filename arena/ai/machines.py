"""Finite-state machines that answer each symbol with another. Nothing here knows a game."""

import random
from typing import NamedTuple


class Arrow(NamedTuple):
    output: int
    state: int


class Machine(NamedTuple):
    """It begins in state 0 by playing `opening`; then `states[state][input]` says what to play and where to go."""

    opening: int
    states: tuple[tuple[Arrow, ...], ...]

    @classmethod
    def at_random(cls, rng: random.Random, states: int, inputs: int, outputs: int) -> "Machine":
        def arrows() -> tuple[Arrow, ...]:
            return tuple(Arrow(rng.randrange(outputs), rng.randrange(states)) for _ in range(inputs))

        return cls(rng.randrange(outputs), tuple(arrows() for _ in range(states)))


def state_name(state: int) -> str:
    return chr(ord("A") + state)
