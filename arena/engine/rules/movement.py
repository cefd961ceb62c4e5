"""Steps, jumps, charges, pulls and knock-backs."""

from arena.engine.rules.board import cell_at
from arena.engine.state.records import EMPTY, SIDE, State, Unit
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import NONE
from arena.engine.state.work import BUMPED, MOVED, PUSHED, Work, mention, report
from arena.jit.kernel import kernel


@kernel
def relocate(battle: State, work: Work, unit: Unit, cell: int, how: int) -> None:
    """Put the unit on the cell, unless an invisible enemy turns out to stand there."""
    if battle.board[cell] != EMPTY:
        mention(work, BUMPED, unit)
        return
    battle.board[unit.cell] = EMPTY
    battle.board[cell] = unit.index
    unit.cell = cell
    report(work, MOVED, unit, NONE, cell, 0, how)


@kernel
def approach(battle: State, tables: Tables, work: Work, mover: Unit, other: Unit, how: int) -> bool:
    """Bring the mover next to the other unit. Return whether there was room."""
    if tables.distance[mover.cell, other.cell] == 1:
        return True
    best, least = NONE, 1 << 20
    for direction in range(8):  # in order of x, then y, which settles ties
        cell = tables.neighbours[other.cell, direction]
        dx, dy = cell // SIDE - mover.cell // SIDE, cell % SIDE - mover.cell % SIDE
        if battle.board[cell] == EMPTY and dx * dx + dy * dy < least:
            best, least = cell, dx * dx + dy * dy
    if best != NONE:
        relocate(battle, work, mover, best, how)
    return best != NONE


# For each direction, by (dx + 1) × 3 + dy + 1: the offsets that a knock-back tries in turn.
_PUSHES = (
    ((-1, -1), (-1, 0), (0, -1)),
    ((-1, 0), (-1, -1), (-1, 1)),
    ((-1, 1), (-1, 0), (0, 1)),
    ((0, -1), (-1, -1), (1, -1)),
    ((0, 0), (0, 0), (0, 0)),
    ((0, 1), (1, 1), (-1, 1)),
    ((1, -1), (0, -1), (1, 0)),
    ((1, 0), (1, -1), (1, 1)),
    ((1, 1), (1, 0), (0, 1)),
)


@kernel
def knock_back(battle: State, work: Work, caster: Unit, subject: Unit) -> None:
    x, y = subject.cell // SIDE, subject.cell % SIDE
    away_x = max(-1, min(1, x - caster.cell // SIDE))
    away_y = max(-1, min(1, y - caster.cell % SIDE))
    for dx, dy in _PUSHES[(away_x + 1) * 3 + away_y + 1]:
        cell = cell_at(x + dx, y + dy)
        if battle.board[cell] == EMPTY:
            relocate(battle, work, subject, cell, PUSHED)
            return
