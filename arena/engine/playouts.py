"""Whole random battles inside the kernel."""

from typing import NamedTuple

import numpy as np

from arena.engine.rules.dice import draw
from arena.engine.rules.legality import pick_legal
from arena.engine.rules.play import play
from arena.engine.rules.setup import deal
from arena.engine.state.records import Array, State, new_state
from arena.engine.state.rule_set import Rules
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import NONE, ONGOING
from arena.engine.state.work import Work, new_work
from arena.jit.kernel import kernel, long_entry
from arena.jit.threads import in_threads

# Random play may never end a battle that has no turn limit, so it is cut off here and counts as a draw.
MAX_TURNS = 10_000
_ACTIONS, _TURNS, _DRAWS, _WINS = range(4)
TOTALS = _WINS + 2  # each team has its wins
_CHUNK = 500  # battles


class Playouts(NamedTuple):
    """Totals over all the battles; `wins` is by team."""

    battles: int
    actions: int
    turns: int
    wins: tuple[int, int]
    draws: int


@kernel
def play_out(battle: State, tables: Tables, work: Work, totals: Array) -> None:
    """Play uniformly random legal actions to the end, and add to the totals."""
    actions, start = 0, battle.turn
    while battle.reason == ONGOING and battle.turn < start + MAX_TURNS:
        play(battle, tables, work, pick_legal(battle, tables, work.legal, draw(battle)))
        actions += 1
    totals[_ACTIONS] += actions
    totals[_TURNS] += battle.turn - start
    totals[_DRAWS if battle.winner == NONE else _WINS + battle.winner] += 1


def summed(count: int, totals: Array) -> Playouts:
    """The result, from a row of totals for each thread."""
    actions, turns, draws, first, second = totals.sum(axis=0).tolist()
    return Playouts(count, actions, turns, (first, second), draws)


@long_entry
def _play_range(
    state: Array, tables: Array, work: Array, setups: Array, seed: int, start: int, stop: int, totals: Array
) -> None:
    for number in range(start, stop):
        deal(state, 0, tables[0], setups[number % len(setups)], seed, number)
        play_out(state[0], tables[0], work[0], totals)


def run_playouts(rules: Rules, setups: Array, count: int, seed: int, threads: int) -> Playouts:
    scratch = [(new_state(), new_work()) for _ in range(threads)]
    totals = np.zeros((threads, TOTALS), np.int64)

    def job(thread: int, start: int, stop: int) -> None:
        state, work = scratch[thread]
        _play_range(state, rules.tables, work, setups, seed, start, stop, totals[thread])

    in_threads(job, count, threads, _CHUNK)
    return summed(count, totals)
