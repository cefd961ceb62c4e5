"""`tactician`: `tree`'s search, under an evaluation made of influence maps."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from arena.ai.agent import Explanation, choices, guess_seed
from arena.ai.search.appraisal import appraise
from arena.ai.search.lines import explain_search
from arena.ai.search.threats import stock_arsenals
from arena.ai.search.tree import (
    MAX_DEPTH,
    MAX_NODES,
    ROOT,
    TRIAL,
    Tree,
    first_action,
    grow,
    plant,
    rate,
    this_thread,
)
from arena.ai.tactician.briefing import BRIEFING, Briefing, brief
from arena.ai.tactician.components import COMPONENTS, SHEET, WORTH, evaluate, influence_on, spread, take_stock
from arena.ai.tactician.weights import Weights, load_weights
from arena.ai.tree.agent import imagine
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.rules.stats import refresh
from arena.engine.state.records import CELLS, SIDE, WALL, Array, State, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import AIMS, MOVE_VERB, NONE, UNITS
from arena.engine.terrain.ground import Ground, chart, new_ground
from arena.jit.kernel import entry, kernel, long_entry

Emphasis = Annotated[float, Field(ge=0, le=4)]

_NOW, _PARENT, _CHILD = range(3)
_MIND = record(briefing=BRIEFING, sheets=(SHEET, 3))


@kernel
def _score(
    sheet: Any, battle: State, tables: Tables, briefing: Briefing, ground: Ground, weights: Any
) -> float:
    take_stock(sheet, battle, tables, briefing, weights)
    spread(sheet, battle, briefing, ground, NONE)
    return evaluate(sheet, battle, tables, briefing, ground, weights)


@kernel
def _search(tree: Tree, tables: Tables, mind: Any, ground: Ground, weights: Any, budget: int) -> None:
    root, trial, briefing, sheets = tree.pool[ROOT], tree.pool[TRIAL], mind.briefing, mind.sheets
    chart(ground, root, tables)
    appraise(briefing.appraisal, root, tables)
    stock_arsenals(briefing.arsenals, root, tables, briefing.appraisal, weights.hindrance)
    brief(briefing, root, ground, weights)
    plant(
        tree,
        tables,
        budget,
        MAX_DEPTH,
        weights.energy,
        _score(sheets[_NOW], root, tables, briefing, ground, weights),
    )
    parent = NONE
    while grow(tree, tables):
        if tree.code // AIMS != MOVE_VERB or trial.turn != root.turn:
            rate(tree, _score(sheets[_CHILD], trial, tables, briefing, ground, weights))
        elif parent != tree.parent:
            parent = tree.parent
            rate(tree, _score(sheets[_PARENT], trial, tables, briefing, ground, weights))
        else:
            # Most positions differ from the last only by one unit's cell, and keep the rest of its sheet.
            spread(sheets[_PARENT], trial, briefing, ground, root.active)
            rate(tree, evaluate(sheets[_PARENT], trial, tables, briefing, ground, weights))


@long_entry
def _decide(
    view: Array,
    tables: Array,
    tree: Array,
    mind: Array,
    ground: Array,
    weights: Array,
    budget: int,
    seed: int,
) -> int:
    imagine(tree[0], view, tables[0], seed)
    _search(tree[0], tables[0], mind[0], ground[0], weights[0], budget)
    return first_action(tree[0], tree[0].best)


@entry
def _draw_maps(maps: Array, tree: Array, mind: Array, ground: Array) -> None:
    """Each team's influence on each cell, before the last decision's action."""
    root = tree[0].pool[ROOT]
    for index in range(UNITS):
        unit = root.units[index]
        for cell in range(CELLS):
            if root.board[cell] != WALL:
                maps[unit.team, cell] += influence_on(
                    mind[0].sheets[_NOW], mind[0].briefing, ground[0], unit, cell
                )


@entry
def _rate_fresh_teams(tables: Array, tree: Array, mind: Array, weights: Array) -> None:
    """Take stock of the last decision's units as they were before the battle."""
    tree[0].pool[TRIAL] = tree[0].pool[ROOT]
    fresh = tree[0].pool[TRIAL]
    for index in range(UNITS):
        unit = fresh.units[index]
        unit.effect_count = unit.slot_count = 0
        refresh(fresh, tables[0], unit)
        unit.health, unit.mana = unit.max_health, unit.max_mana
    take_stock(mind[0].sheets[_CHILD], fresh, tables[0], mind[0].briefing, weights[0])


class TacticianAgent:
    """Sets the team's target and ward, then searches the turn of the unit to act.

    `goal`, `worth`, `combat`, `defence` and `offence` multiply those components' weights. `weights` is a file
    of weights. Without `routes` it reckons distances as the crow flies.
    """

    def __init__(
        self,
        seed: int = 0,
        goal: Annotated[
            Emphasis, Field(description="The weight on felling and wounding its chosen target.")
        ] = 1.0,
        worth: Annotated[
            Emphasis, Field(description="The weight on the health, mana and effects of each unit.")
        ] = 1.0,
        combat: Annotated[
            Emphasis, Field(description="The weight on being able to strike hard next turn.")
        ] = 1.0,
        defence: Annotated[
            Emphasis, Field(description="The weight on keeping its own units out of danger.")
        ] = 1.0,
        offence: Annotated[
            Emphasis, Field(description="The weight on taking ground from which to attack.")
        ] = 1.0,
        nodes: Annotated[int, Field(ge=1, le=MAX_NODES)] = 600,
        weights: Path | Weights | None = None,
        routes: bool = True,
    ) -> None:
        self.seed = guess_seed(seed)
        self.nodes = nodes
        self._weights = (weights if isinstance(weights, Weights) else load_weights(weights)).as_record()
        emphases = {"goal": goal, "worth": worth, "combat": combat, "defence": defence, "offence": offence}
        for name, emphasis in emphases.items():
            self._weights[name] *= emphasis
        self._mind, self._ground = np.zeros(1, _MIND), new_ground(routes)

    def act(self, view: View) -> Action:
        legal = choices(view)
        return legal[0] if len(legal) == 1 else self._think(view)

    def _think(self, view: View) -> Action:
        scratch = this_thread.tree, self._mind, self._ground
        # One guess at what is hidden serves a whole turn, or the plan would change with every step.
        code = _decide(
            view.state, view.rules.tables, *scratch, self._weights, self.nodes, self.seed + view.turn
        )
        return view.rules.actions[code]

    def explain(self, view: View) -> Explanation:
        """The scores and heat maps are those of the position as it stands, with hidden things guessed."""
        choices(view)
        explanation = explain_search(this_thread.tree, view.rules, self._think(view))
        us, units, briefing = view.team_to_act, view.units, self._mind["briefing"][0]
        target, ward = units[briefing["target"][us]], units[briefing["ward"][us]]
        explanation.summary = f"target {target.name}, protect {ward.name}; {explanation.summary}"
        # The teams' lives are not weighed alike, so an even battle would otherwise not read as even.
        _rate_fresh_teams(view.rules.tables, this_thread.tree, self._mind, self._weights)
        scores, _, fresh = self._mind["sheets"]["scores"][0].copy()
        scores[:, WORTH] -= fresh[:, WORTH]
        explanation.scores = dict(zip(COMPONENTS, (scores[us] - scores[1 - us]).tolist(), strict=True))
        maps = np.zeros((2, CELLS))
        _draw_maps(maps, this_thread.tree, self._mind, self._ground)
        ours, theirs = maps[[us, 1 - us]].reshape(2, SIDE, SIDE).round()
        boards = {"balance of influence": ours - theirs, "own influence": ours, "enemy influence": theirs}
        explanation.boards = {name: board.tolist() for name, board in boards.items()}
        return explanation
