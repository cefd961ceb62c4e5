"""The evolver on another game: Joseph Brown's moose, as Daniel Ashlock describes it.

Two moose each choose one of three fields every morning. Does one rich field raise conflict, and do two
lower it?

    python examples/moose.py [--runs 100] [--report moose.html]
"""

import argparse
import itertools
import statistics
from collections.abc import Sequence

import numba
import numpy as np
from scipy import stats

from arena.ai.machines import Machine
from arena.files import write_whole
from arena.league import report
from arena.training import evolution, machine_reports

FIELDS = 3
DAYS = 50


@numba.njit
def forage(level: int) -> float:
    """f(level) - f(0), where f(x) = 10eˣ / (1 + eˣ)."""
    return 10 / (1 + np.exp(-level)) - 5


@numba.njit
def graze(openings: np.ndarray, arrows: np.ndarray, one: int, other: int, richness: np.ndarray) -> tuple:
    """What each of two moose eats in a day, on average, and the share of days on which they clash."""
    levels = np.ones(FIELDS, np.int64)
    mine, yours, my_state, your_state = openings[one], openings[other], 0, 0
    my_food = your_food = clashes = 0.0
    for _ in range(DAYS):
        if mine == yours:
            clashes += 1
        else:
            my_food += richness[mine] * forage(levels[mine])
            your_food += richness[yours] * forage(levels[yours])
        for field in range(FIELDS):
            levels[field] = max(0, levels[field] - 1) if field in (mine, yours) else levels[field] + 1
        my_arrow, your_arrow = arrows[one, my_state, yours], arrows[other, your_state, mine]
        mine, my_state, yours, your_state = my_arrow[0], my_arrow[1], your_arrow[0], your_arrow[1]
    return my_food / DAYS, your_food / DAYS, clashes / DAYS


@numba.njit
def graze_all(openings: np.ndarray, arrows: np.ndarray, richness: np.ndarray) -> tuple:
    size = len(openings)
    food, clashes = np.zeros((size, size)), 0.0
    for one in range(size):
        for other in range(one):
            food[one, other], food[other, one], clashed = graze(openings, arrows, one, other, richness)
            clashes += clashed
    return food, clashes / (size * (size - 1) / 2)


def season(herd: Sequence[Machine], richness: Sequence[float]) -> tuple[np.ndarray, float]:
    """All play all: what each eats against each, and the share of all days that end in a clash."""
    numbers = itertools.chain.from_iterable(
        arrow for moose in herd for state in moose.states for arrow in state
    )
    arrows = np.fromiter(numbers, np.int64).reshape(len(herd), -1, FIELDS, 2)
    return graze_all(np.array([moose.opening for moose in herd]), arrows, np.array(richness, float))


def evolve_herd(richness: Sequence[float], generations: int, seed: int) -> list:
    herds = evolution.evolve(
        lambda herd, _: season(herd, richness)[0], FIELDS, FIELDS, states=8, size=36, seed=seed
    )
    return list(itertools.islice(herds, generations))


def main() -> None:
    parser = argparse.ArgumentParser(description="Evolve moose, with no, one and two rich fields.")
    parser.add_argument("--runs", type=int, default=100, help="evolutions for each kind of pasture")
    parser.add_argument("--generations", type=int, default=250)
    parser.add_argument("--rich", type=float, default=2.0, help="a rich field feeds this many times as much")
    parser.add_argument("--report", help="write a fitness plot and a state diagram to this HTML file")
    options = parser.parse_args()
    if options.runs < 2 or options.generations < 1 or not 0 < options.rich <= 1000:
        parser.error("it takes at least 2 runs and 1 generation, and --rich above 0 and at most 1000")

    conflicts, sections = [], []
    for count, name in enumerate(("No rich field", "One rich field", "Two rich fields")):
        richness = [options.rich] * count + [1.0] * (FIELDS - count)
        runs = [evolve_herd(richness, options.generations, seed) for seed in range(options.runs)]
        conflicts.append([season(history[-1].machines, richness)[1] for history in runs])
        line = f"{name}: clashes on {statistics.fmean(conflicts[-1]):.1%} of days"
        if count:
            low, high = stats.ttest_ind(conflicts[-1], conflicts[0], equal_var=False).confidence_interval()
            verdict = "more conflict" if low > 0 else "less conflict" if high < 0 else "no clear change"
            line += f"; {verdict} (95% interval of the change {100 * low:+.1f} to {100 * high:+.1f} points)"
        print(line, flush=True)
        diagram = machine_reports.state_diagram(runs[0][-1].machines[0], "123", "123")
        sections.append(report.section(name, line, machine_reports.fitness_chart(runs[0]), diagram))
    if options.report:
        write_whole(options.report, report.page("Evolved moose: the first run of each kind", *sections))


if __name__ == "__main__":
    main()
