"""Evolving finite-state machines for any game of two players, after Ashlock and Brown's moose game.

All play all. The best two thirds stay and breed, and their children take the places of the rest.
"""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arena.ai.machines import Arrow, Machine
from arena.engine.state.records import Array
from arena.errors import DataError

# Given the machines and a seed: at [i, j], what machine i earns against machine j.
type Tournament = Callable[[Sequence[Machine], int], Array]


class Generation(NamedTuple):
    """Fittest first. Fitness is a machine's mean earnings against the others."""

    machines: list[Machine]
    fitness: list[float]


def all_play_all(play: Callable[[Machine, Machine, int], tuple[float, float]]) -> Tournament:
    """A tournament from a game, `play(one, other, seed)`, that returns what each earned."""

    def tournament(machines: Sequence[Machine], seed: int) -> Array:
        earnings, rng = np.zeros((len(machines), len(machines))), random.Random(seed)
        for one, other in itertools.combinations(range(len(machines)), 2):
            earnings[one, other], earnings[other, one] = play(
                machines[one], machines[other], rng.getrandbits(48)
            )
        return earnings

    return tournament


def rank(machines: Sequence[Machine], earnings: Array) -> Generation:
    fitness = (earnings.sum(axis=1) - earnings.diagonal()) / (len(machines) - 1)
    order = np.argsort(-fitness, kind="stable")
    return Generation([machines[place] for place in order], fitness[order].tolist())


def evolve(
    tournament: Tournament, inputs: int, outputs: int, states: int = 4, size: int = 24, seed: int = 0
) -> Iterator[Generation]:
    """Generations without end. The first is random."""
    if size < 3 or min(inputs, outputs, states) < 1:
        raise DataError("evolution needs at least 3 machines, and at least one input, output and state")
    rng = random.Random(seed)
    machines = [Machine.at_random(rng, states, inputs, outputs) for _ in range(size)]
    while True:
        generation = rank(machines, tournament(machines, rng.getrandbits(48)))
        yield generation
        parents = generation.machines[: size - size // 3]
        couples = [rng.sample(parents, 2) for _ in range(size // 3)]
        children = [mutate(cross(one, other, rng), outputs, rng) for one, other in couples]
        machines = (
            children + parents
        )  # a child as fit as a parent outranks it, so that a population can drift


def cross(one: Machine, other: Machine, rng: random.Random) -> Machine:
    """One parent with a run of the other's states. The opening goes with the first state."""
    start, stop = sorted(rng.sample(range(len(one.states) + 1), 2))
    states = one.states[:start] + other.states[start:stop] + one.states[stop:]
    return Machine(other.opening if start == 0 else one.opening, states)


def mutate(machine: Machine, outputs: int, rng: random.Random) -> Machine:
    """Change the output or the destination of an arrow or two. The opening counts as an arrow."""
    opening, states = machine.opening, [list(arrows) for arrows in machine.states]
    for _ in range(rng.randint(1, 2)):
        state, heard = divmod(rng.randrange(len(states) * len(states[0]) + 1), len(states[0]))
        if state == len(states):
            opening = _another(opening, outputs, rng)
            continue
        output, goal = states[state][heard]
        # Shared out by the number of other values, so that every possible change is as likely.
        if rng.random() * (outputs + len(states) - 2) < outputs - 1:
            output = _another(output, outputs, rng)
        else:
            goal = _another(goal, len(states), rng)
        states[state][heard] = Arrow(output, goal)
    return Machine(opening, tuple(map(tuple, states)))


def _another(value: int, count: int, rng: random.Random) -> int:
    return (value + 1 + rng.randrange(max(1, count - 1))) % count
