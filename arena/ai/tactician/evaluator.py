"""The search under an evaluation made of influence maps."""

import numpy as np

from arena.ai.search.appraisal import appraise
from arena.ai.search.drivers import Context, context_record, drive, new_context
from arena.ai.search.evaluators import CompiledEvaluator
from arena.ai.search.threats import stock_arsenals
from arena.ai.search.tree import (
    ROOT,
    TRIAL,
    Tree,
    this_thread,
)
from arena.ai.tactician.briefing import BRIEFING, brief
from arena.ai.tactician.components import SHEET, WORTH, evaluate, influence_on, spread, take_stock
from arena.ai.tactician.weights import Weights, load_weights
from arena.engine.rules.stats import refresh
from arena.engine.state.records import CELLS, WALL, Array
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import AIMS, MOVE_VERB, NONE, TEAM_SIZE, UNITS
from arena.engine.terrain.ground import GROUND, chart, new_ground
from arena.jit.kernel import entry, kernel

_NOW, _PARENT, _CHILD = range(3)
_CONTEXT = context_record(
    briefing=BRIEFING,
    sheets=(SHEET, 3),
    ground=GROUND,
    weights=Weights().as_record().dtype,
    parent="i4",  # the node that the _PARENT sheet is of
)


@kernel
def _begin(context: Context, tree: Tree, tables: Tables) -> None:
    root, briefing = tree.pool[ROOT], context.briefing
    chart(context.ground, root, tables)
    appraise(briefing.appraisal, root, tables)
    stock_arsenals(briefing.arsenals, root, tables, briefing.appraisal, context.weights.hindrance)
    brief(briefing, root, context.ground, context.weights)
    context.parent = NONE


@kernel
def _score(context: Context, tree: Tree, tables: Tables, place: int) -> float:
    root, battle, briefing, ground = tree.pool[ROOT], tree.pool[place], context.briefing, context.ground
    is_step = place == TRIAL and tree.code // AIMS == MOVE_VERB and battle.turn == root.turn
    sheet = context.sheets[_NOW if place == ROOT else _PARENT if is_step else _CHILD]
    if is_step and context.parent == tree.parent:
        # Most positions differ from the last only by one unit's cell, and keep the rest of its sheet.
        spread(sheet, battle, briefing, ground, root.active)
    else:
        context.parent = tree.parent if is_step else context.parent
        take_stock(sheet, battle, tables, briefing, context.weights)
        spread(sheet, battle, briefing, ground, NONE)
    score = evaluate(sheet, battle, tables, briefing, ground, context.weights)
    return score if tree.team == root.active // TEAM_SIZE else -score


@entry
def _draw_maps(contexts: Array, tree: Array, maps: Array) -> None:
    context, root = contexts[0], tree[0].pool[ROOT]
    for index in range(UNITS):
        unit = root.units[index]
        for cell in range(CELLS):
            if root.board[cell] != WALL:
                maps[unit.team, cell] += influence_on(
                    context.sheets[_NOW], context.briefing, context.ground, unit, cell
                )


@entry
def _rate_fresh_teams(context: Array, tree: Array, tables: Array) -> None:
    """Take stock of the last decision's units as they were before the battle."""
    tree[0].pool[TRIAL] = tree[0].pool[ROOT]
    fresh = tree[0].pool[TRIAL]
    for index in range(UNITS):
        unit = fresh.units[index]
        unit.effect_count = unit.slot_count = 0
        refresh(fresh, tables[0], unit)
        unit.health, unit.mana = unit.max_health, unit.max_mana
    take_stock(context[0].sheets[_CHILD], fresh, tables[0], context[0].briefing, context[0].weights)


class Influence(CompiledEvaluator):
    """`weights` is a record of them. Without `routes` it reckons distances as the crow flies."""

    driver = drive(_score, _begin)

    def __init__(self, weights: Array | None = None, routes: bool = True) -> None:
        weights = load_weights().as_record() if weights is None else weights
        self.context = new_context(_CONTEXT, weights["energy"].item())
        self.context["weights"], self.context["ground"] = weights, new_ground(routes)

    def scores(self, tables: Array) -> Array:
        """Each team's components, before the last decision's action."""
        # The teams' lives are not weighed alike, so an even battle would otherwise not read as even.
        _rate_fresh_teams(self.context, this_thread.tree, tables)
        scores, _, fresh = self.context["sheets"]["scores"][0].copy()
        scores[:, WORTH] -= fresh[:, WORTH]
        return scores

    def maps(self) -> Array:
        """Each team's influence on each cell, before the last decision's action."""
        maps = np.zeros((2, CELLS))
        _draw_maps(self.context, this_thread.tree, maps)
        return maps
