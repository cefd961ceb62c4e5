"""Whole turns played inside the kernel."""

from collections.abc import Callable
from typing import Any

from arena.ai.search.tree import ROOT, Tree, copy_line
from arena.engine.rules.dice import seed_dice
from arena.engine.rules.legality import ALLOWED, can_act, refusal
from arena.engine.rules.play import play
from arena.engine.rules.secrecy import conceal, guess
from arena.engine.state.lookups import unit_to_act
from arena.engine.state.records import Array, State
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import AIMS, END_TURN, MOVE_VERB, NONE, ONGOING, TEAM_SIZE
from arena.engine.state.work import BUMPED, DIED, DODGED, MISSED, Work
from arena.jit.kernel import kernel

_STREAMS_PER_TURN = 64


@kernel
def _hand_dice(battle: State, code: int, seed: int, casts: int) -> int:
    """Rival lines meet the same dice blow for blow, so their difference is not mostly luck. Count the casts."""
    if code // AIMS == MOVE_VERB or seed == NONE:
        return casts
    seed_dice(battle, seed, battle.turn * _STREAMS_PER_TURN + (0 if code == END_TURN else casts + 1))
    return casts + 1


@kernel
def follow(battle: State, tables: Tables, work: Work, line: Array, seed: int) -> None:
    """Play those of a line's actions that are still legal in this turn. With a seed of NONE, on the battle's dice."""
    turn, casts = battle.turn, 0
    for code in line:
        if battle.turn != turn or battle.reason != ONGOING:
            return
        if refusal(battle, tables, code) == ALLOWED:
            casts = _hand_dice(battle, code, seed, casts)
            play(battle, tables, work, code)


@kernel
def _is_surprise(work: Work) -> bool:
    for place in range(work.event_count):
        kind = work.events[place].kind
        if kind == MISSED or kind == DODGED or kind == BUMPED or kind == DIED:  # noqa: SIM109
            return True
    return False


@kernel
def _guess(context: Any, view: State, tables: Tables, seed: int) -> None:
    guess(view, tables, view.active // TEAM_SIZE, seed)


def turn_player(plan: Callable[..., None], determinize: Callable[..., None] = _guess) -> Callable[..., None]:
    """`plan` is a hook that leaves its choice in `tree.best`, and `determinize` one that makes a view a battle."""

    @kernel
    def take_turn(context: Any, tree: Tree, tables: Tables, battle: State, seed: int) -> None:
        """Play the active unit's turn from its team's view, planning again only after a surprise."""
        turn, team, casts = battle.turn, unit_to_act(battle).team, 0
        while battle.reason == ONGOING and battle.turn == turn:
            tree.line[0] = END_TURN
            if can_act(unit_to_act(battle)):
                tree.pool[ROOT] = battle
                conceal(tree.pool[ROOT], team)
                determinize(context, tree.pool[ROOT], tables, seed + turn)
                plan(context, tree, tables)
                copy_line(tree, tree.best, tree.line)
            for code in tree.line:
                if refusal(battle, tables, code) != ALLOWED:
                    break
                casts = _hand_dice(battle, code, seed, casts)
                play(battle, tables, tree.fair_work[0], code)
                if battle.turn != turn or _is_surprise(tree.fair_work[0]):
                    break

    return take_turn
