"""Sequential halving (Karnin, Koren and Somekh, 2013): sharing a budget of roll-outs among rival lines."""

import math
from collections.abc import Callable

_FIRST_VALUE = 2.0  # a line's value as it stands counts as this many roll-outs


def halve(
    values: list[float], roll_out: Callable[[int, int], float], left: Callable[[], float], cost: float
) -> list[int]:
    """Refine `values` in place, and return their places, best first.

    `roll_out(place, round)` tries a line on that round's dice, for about `cost` of the budget that is `left()`.
    Each phase has an equal share of the budget, or one round if that leaves a third. Half its lines go on.
    """
    running, dropped, rounds = list(range(len(values))), list[int](), 0
    for phases in range(math.ceil(math.log2(len(values))), 0, -1):
        budget = max(0.0, left())
        later_phases = budget * (phases - 1) / phases
        kept = min(later_phases, budget / 3)
        while (before := left()) - cost * len(running) >= kept:
            rounds, kept = rounds + 1, later_phases
            rolled = {place: roll_out(place, rounds) for place in running}
            # The dice of a round favour all lines alike, so only the differences between them count.
            luck = sum(rolled[place] - values[place] for place in running) / len(running)
            for place in running:
                values[place] += (rolled[place] - luck - values[place]) / (_FIRST_VALUE + rounds)
            if left() == before:  # every line ends the battle, so more would tell nothing
                break
            cost = (before - left()) / len(running)
        running.sort(key=lambda place: -values[place])
        half = (len(running) + 1) // 2
        running, dropped = running[:half], running[half:] + dropped
    return running + dropped
