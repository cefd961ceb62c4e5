"""The fixed numbering of actions that learners use, relative to the unit to act.

0 ends the turn, 1-8 move, 9-50 are slot × 6 + target, and 51-150 jump to a cell. Targets run: the unit
itself, its two allies, the three enemies. For team 1 x and y are swapped, so both sides see one game.
"""

from arena.engine.actions import Action
from arena.engine.battle import Battle, View
from arena.engine.board import DIRECTIONS, mirrored
from arena.engine.desk import this_thread
from arena.engine.kernel import entry, kernel
from arena.engine.legality import find_slot
from arena.engine.state import CELLS, SIDE, Array, State
from arena.engine.vocabulary import AIMS, AT_UNIT, END_TURN, MOVE_VERB, NONE, SLOTS, TEAM_SIZE, UNITS

FIRST_MOVE = 1
FIRST_USE = FIRST_MOVE + len(DIRECTIONS)
FIRST_JUMP = FIRST_USE + SLOTS * UNITS
ACTION_IDS = FIRST_JUMP + CELLS


@kernel
def relative_unit(active: int, place: int) -> int:
    """The index of the unit at this place in the order: active unit, its allies, the enemies."""
    first = active // TEAM_SIZE * TEAM_SIZE
    return first + (active + place) % TEAM_SIZE if place < TEAM_SIZE else place - first


@kernel
def action_id(battle: State, code: int) -> int:
    """The id of a legal action."""
    if code == END_TURN:
        return 0
    unit = battle.units[battle.active]
    verb, aim = code // AIMS, code % AIMS
    if aim >= AT_UNIT:
        target = aim - AT_UNIT
        is_ally = target // TEAM_SIZE == unit.team
        place = (target - unit.index) % TEAM_SIZE if is_ally else TEAM_SIZE + target % TEAM_SIZE
        return FIRST_USE + find_slot(unit, verb) * UNITS + place
    here, there = (mirrored(unit.cell), mirrored(aim)) if unit.team else (int(unit.cell), aim)
    if verb != MOVE_VERB:
        return FIRST_JUMP + there
    around = (there // SIDE - here // SIDE + 1) * 3 + there % SIDE - here % SIDE + 1
    return FIRST_MOVE + around - (around > 4)


@kernel
def fill_ids(battle: State, legal: Array, count: int, codes: Array, mask: Array) -> None:
    """For each id: its code, and whether it is legal. With two jumps ready, a cell's id means the later."""
    for number in range(ACTION_IDS):
        mask[number] = False
    for place in range(count):
        number = action_id(battle, legal[place])
        codes[number] = legal[place]
        mask[number] = True


@entry
def _number(state: Array, work: Array, count: int) -> None:
    for place in range(count):
        work[0].legal[place] = action_id(state[0], work[0].legal[place])


def legal_by_id(source: Battle | View) -> dict[int, Action]:
    """The legal actions under their ids."""
    legal = source.legal_actions()
    desk = this_thread.desk
    desk.advance(source.state, source.rules.tables, desk.work, NONE, 0.0)
    _number(source.state, desk.work, len(legal))
    return dict(zip(desk.codes[: len(legal)], legal, strict=True))
