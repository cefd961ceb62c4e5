"""What will happen before it does: who acts next, where a unit can walk, and what each ability would do.

All of it is played out on a view, so it knows nothing that the player does not.
"""

import functools
from typing import Any, NamedTuple

from arena.engine.actions import Action, Cell
from arena.engine.battle import Battle, View
from arena.engine.forecast.outcomes import Outcome
from arena.engine.forecast.preview import UNSEEN_ENEMY
from arena.engine.refusals import Refusal
from arena.engine.rules.pressure import burn_on
from arena.engine.state.records import SIDE
from arena.engine.state.rule_set import Rules
from arena.engine.state.units import AbilityInfo
from arena.engine.state.vocabulary import CELL, RANKS
from arena.engine.state.work import NEARLY_ONE
from arena.server.browser import figures, reach

# Never lucky, so a walk costs the most that it can and no cooldown ends early.
_END_TURN = Action("end_turn")
_NOTHING = Outcome(0)
_ABOUT_THE_AIM = {
    Refusal.WRONG_TARGET, Refusal.OUT_OF_RANGE, Refusal.OUT_OF_SIGHT, Refusal.CELL_NOT_OPEN,
    Refusal.REQUIREMENT_UNMET,
}  # fmt: skip


class _Walk(NamedTuple):
    """The steps to a cell, and how things stand there."""

    path: tuple[Cell, ...]
    bend: int  # diagonal steps, of which the straightest path has fewest
    battle: Battle
    legal: list[Action]


def outlook(view: View, far: bool = True) -> dict[str, Any]:
    """`options` is None unless the view's team can choose. Without `far`, a walk is one step."""
    return _outlook(view.to_bytes(), view.rules, far)


@functools.lru_cache(maxsize=64)
def _outlook(content: bytes, rules: Rules, far: bool) -> dict[str, Any]:
    view = View.from_bytes(content, rules)
    can_choose = view.legal_actions() and not view.must_pass
    options = _options(view, far) if can_choose else None
    coming = {"rules": rules.digest, "turn": view.turn, "order": view.turn_order()}
    return coming | {"options": options, "figures": figures.of_held(view)}


def _walks(view: View, here: Cell, far: bool) -> dict[Cell, _Walk]:
    """Every cell that the unit to act can end on, its own first and then the nearest."""
    start = Battle(view.memory, view.rules)
    found = {here: _Walk((), 0, start, start.legal_actions())}
    edge = dict(found)
    while edge:
        steps = sorted(
            (walk.bend + (move.to[0] != x and move.to[1] != y), move, (x, y))
            for (x, y), walk in edge.items()
            for move in walk.legal
            if move.type == "move" and move.to and move.to not in found
        )
        edge = {}
        for bend, move, origin in steps:
            if move.to and move.to not in found:
                battle = found[origin].battle.copy()
                battle.play(move, roll=NEARLY_ONE)
                legal = battle.legal_actions() if battle.turn == view.turn else []
                found[move.to] = _Walk((*found[origin].path, move.to), bend, battle, legal)
                if far:
                    edge[move.to] = found[move.to]
    return found


def _options(view: View, far: bool) -> dict[str, Any]:
    units = view.units
    me, cells = units[view.active], [unit.at for unit in units]
    assert me.at is not None
    walks = _walks(view, me.at, far)
    ways = list(walks.values())
    stuck = view.refusal(Action("move", to=me.at))
    return {
        "move_cost": me.move_cost,
        "move_refusal": str(stuck) if stuck and stuck.code not in _ABOUT_THE_AIM else None,
        "walks": [
            {
                "path": walk.path,
                "energy": len(walk.path) * me.move_cost,
                "scorch": burn_on(view.state, view.rules.tables, me.index, x * SIDE + y),
                "opens": [
                    (action.ability, action.target)
                    for action in walk.legal
                    if action.target is not None and units[action.target].team != me.team
                ],
            }
            for (x, y), walk in walks.items()
            if walk.path
        ],
        "abilities": [_ability(view, carried, cells, ways if far else ways[:1]) for carried in me.abilities],
    }


def _ability(view: View, carried: AbilityInfo, cells: list[Any], walks: list[_Walk]) -> dict[str, Any]:
    rules, here = view.rules, cells[view.active]
    row = rules.ability_rows[rules.ability_index[carried.id] * RANKS + carried.rank - 1]
    at_cell, jumps = row["target"] == CELL, row["jumps"]
    seen, hidden = reach.within(view, here, int(row["range"]))
    probe = Action("ability", carried.id, to=here) if at_cell else Action("ability", carried.id, view.active)
    blocked = view.refusal(probe)
    option: dict[str, Any] = carried._asdict() | {
        "refusal": str(blocked) if blocked and blocked.code not in _ABOUT_THE_AIM else None,
        "range": seen + hidden if jumps else seen,
        "hidden": [] if jumps else hidden,
        "aims": [],
    }
    if option["refusal"]:
        return option
    if at_cell:
        actions = [action for action in walks[0].legal if action.ability == carried.id]
    else:
        actions = [
            Action("ability", carried.id, unit) for unit in reach.possible_targets(view, int(row["target"]))
        ]
    areas = set(reach.areas(rules, int(row["steps"])))
    option["aims"] = [_aim(view, action, cells, walks, areas) for action in actions]
    return option


def _aim(
    view: View, action: Action, cells: list[Any], walks: list[_Walk], areas: set[tuple[bool, int]]
) -> dict[str, Any]:
    """One use of an ability, after the shortest walk that makes it legal."""
    aim: dict[str, Any] = {"action": action.to_json(), "at": action.to or cells[action.target or 0]}
    walk = next((walk for walk in walks if action in walk.legal), None)
    if walk is None:
        return aim | {"refusal": str(view.refusal(action))}
    preview = View(walk.battle.memory, view.rules, view.team).preview(action)
    moved = [one.to for one in preview.forecasts if one.unit == view.active and one.to]
    caster = [cells[view.active], *walk.path, *moved][-1]
    covered = {
        cell
        for around_caster, radius in areas
        for cell in reach.within(view, caster if around_caster else aim["at"], radius)[0]
    }
    if walk.path and not all(unit.at for unit in view.enemies):
        preview.guess = preview.guess or UNSEEN_ENEMY
    forecasts = [vars(one) | {"outcomes": [*map(_told, one.outcomes)]} for one in preview.forecasts]
    return (
        aim
        | vars(preview)
        | {"refusal": None, "path": walk.path, "area": sorted(covered), "forecasts": forecasts}
    )


def _told(outcome: Outcome) -> dict[str, Any]:
    """Without its empty parts, which are most of them."""
    parts = {
        name: value for name, value in vars(outcome).items() if value and value != getattr(_NOTHING, name)
    }
    return parts | {"chance": round(outcome.chance, 5)}
