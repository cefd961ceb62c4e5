import itertools
import math
import random
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from arena.ai.machines import Arrow, Machine
from arena.training import evolution, machine_reports

MOOSE = Path(__file__).parents[2] / "examples" / "moose.py"


def arrows(machine):
    return [machine.opening, *(arrow for state in machine.states for arrow in state)]


def echoes(machine):
    """The share of a fixed sequence of symbols that the machine repeats."""
    state, right = 0, 0
    for symbol in random.Random(0).choices(range(3), k=40):
        output, state = machine.states[state][symbol]
        right += output == symbol
    return right / 40


ECHO = evolution.all_play_all(lambda one, other, _: (echoes(one), echoes(other)))


def test_evolution_solves_a_game_that_it_knows_nothing_of():
    history = list(itertools.islice(evolution.evolve(ECHO, 3, 3, size=12), 80))
    assert history[0].fitness[0] < 0.8 and history[-1].fitness[0] == pytest.approx(1)


def test_the_best_two_thirds_stay_and_a_seed_repeats():
    first, second = itertools.islice(evolution.evolve(ECHO, 3, 3, size=12, seed=4), 2)
    assert set(first.machines[:8]) <= set(second.machines) and len(second.machines) == 12
    assert set(first.machines[8:]).isdisjoint(second.machines)
    assert next(evolution.evolve(ECHO, 3, 3, size=12, seed=4)) == first


def test_everyone_plays_everyone_else_once():
    met = []
    next(evolution.evolve(evolution.all_play_all(lambda *game: met.append(game) or (0, 0)), 3, 3, size=6))
    assert len(met) == len({frozenset(game[:2]) for game in met}) == 15


def test_a_child_has_whole_states_of_its_parents_and_at_most_two_arrows_changed():
    rng, changes, mixed = random.Random(0), set(), 0
    for _ in range(200):
        one, other = (Machine.at_random(rng, 4, 8, 7) for _ in range(2))
        child = evolution.cross(one, other, rng)
        assert all(state in pair for state, *pair in zip(child.states, one.states, other.states, strict=True))
        mixed += child.states not in (one.states, other.states)
        changes.add(
            sum(a != b for a, b in zip(arrows(child), arrows(evolution.mutate(child, 7, rng)), strict=True))
        )
    assert mixed > 150 and {1, 2} <= changes <= {0, 1, 2}


@pytest.mark.parametrize("states", [1, 2, 5])
def test_the_diagram_labels_every_arrow_and_escapes_names(states):
    diagram = machine_reports.state_diagram(
        Machine.at_random(random.Random(1), states, 2, 1), ["<a>", "b"], ["c"]
    )
    assert diagram.count("&lt;a&gt; / c") == diagram.count("b / c") == states


def test_moose_eat_by_the_logistic_curve_and_a_clash_feeds_neither():
    season = runpy.run_path(str(MOOSE))["season"]

    def f(x):
        return 10 * math.exp(x) / (1 + math.exp(x))

    stays = Machine(0, ((Arrow(0, 0),) * 3,))
    wanders = Machine(1, ((Arrow(2, 0),) * 3,))  # a day in the second field, then the third for good
    food, clashes = season([stays, wanders, stays], [1, 1, 3])
    assert food[0, 1] * 50 == pytest.approx(f(1) - f(0))
    assert food[1, 0] * 50 == pytest.approx(f(1) - f(0) + 3 * (f(2) + f(1) - 2 * f(0)))
    assert food[0, 2] == 0 and clashes == pytest.approx(1 / 3)


@pytest.mark.slow
def test_the_moose_example_runs(tmp_path):
    command = [sys.executable, MOOSE, "--runs", "3", "--generations", "5", "--report", tmp_path / "m.html"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert said.count("clashes on") == 3 and (tmp_path / "m.html").read_text("utf-8").count("<svg") == 6
