"""Copying and fetching a battle without its empty effect slots, which are two fifths of it."""

from arena.engine.state.records import BATTLE, HELD, UNIT, Array, record
from arena.engine.state.units import FIRST_EFFECT, offset
from arena.engine.state.vocabulary import TEAM_SIZE, UNITS
from arena.jit.kernel import inlined
from arena.jit.prefetch import prefetch

_FEW = 5  # effects, which are copied in any case
_TOP, _UNIT = offset(BATTLE, "units"), UNIT.itemsize
_USUAL = FIRST_EFFECT + _FEW * HELD.itemsize


def _piece(size: int) -> tuple[object, int]:
    return record(content=("u1", size)), 1


# The same bytes as BATTLE.
_PIECES = record(
    dice="u8",
    top=_piece(_TOP - offset(BATTLE, "walls")),
    units=(record(usual=_piece(_USUAL), rest=_piece(_UNIT - _USUAL)), UNITS),
)
assert _PIECES.itemsize == BATTLE.itemsize


@inlined
def copy_battle(copies: Array, to: int, battles: Array, source: int) -> None:
    """As `copies[to] = battles[source]`, since the slots past a unit's effects are always blank."""
    copy, original = copies.view(_PIECES)[to], battles.view(_PIECES)[source]
    copy.dice, copy.top[0] = original.dice, original.top[0]
    for index in range(UNITS):
        if max(copies[to].units[index].effect_count, battles[source].units[index].effect_count) > _FEW:
            copy.units[index].rest[0] = original.units[index].rest[0]
        copy.units[index].usual[0] = original.units[index].usual[0]


@inlined
def prefetch_half(battles: Array, index: int, half: int) -> None:
    """A processor drops hints that come in larger numbers."""
    if half == 0:
        prefetch(battles, index, 0, _TOP)
    for member in range(TEAM_SIZE):
        prefetch(battles, index, _TOP + (half * TEAM_SIZE + member) * _UNIT, _USUAL)
