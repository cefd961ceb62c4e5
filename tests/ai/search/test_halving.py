import random
from collections import Counter

from arena.ai.search.halving import halve


def run(first, true, budget):
    tried, values = Counter(), list(first)

    def roll_out(place, dice):
        tried[place] += 1
        return true[place] + random.Random(dice).gauss(0, 10)

    return halve(values, roll_out, lambda: budget - tried.total(), 1), values, tried


def test_roll_outs_overturn_a_first_impression_however_wild_the_dice_that_they_share():
    order, values, _ = run([0.3, 0.2, 0.1, 0.0], [0.0, 0.1, 0.5, 0.2], 40)
    assert order == [2, 3, 1, 0] and values[2] > values[3]


def test_the_better_half_gets_more_of_the_budget_and_no_more_is_spent():
    _, _, tried = run([0.0] * 4, [0.0, 0.1, 0.5, 0.2], 40)
    assert tried == {0: 5, 1: 5, 2: 15, 3: 15}


def test_without_a_budget_or_a_rival_the_first_values_stand():
    assert run([0.1, 0.3, 0.2], [1, 0, 0], 0) == ([1, 2, 0], [0.1, 0.3, 0.2], {})
    assert run([0.1], [1], 100) == ([0], [0.1], {})


def test_it_ends_when_roll_outs_cost_nothing():
    assert halve([0.1, 0.3], lambda place, dice: 0.0, lambda: 100, 1) == [1, 0]
