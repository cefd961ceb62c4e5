"""Who acts when."""

from arena.engine.rules.play import play
from arena.engine.rules.stats import initiative_gain
from arena.engine.rules.turns import SPENT_INITIATIVE
from arena.engine.state.records import Array, State, Unit
from arena.engine.state.vocabulary import END_TURN, ONGOING, UNITS
from arena.engine.state.work import DECISIONS, NEARLY_ONE
from arena.jit.kernel import entry, kernel


@entry
def play_order(state: Array, tables: Array, work: Array, order: Array) -> int:
    """End turn after turn, with no luck for anyone. Write who has each, and return how many there were."""
    for decision in range(DECISIONS):
        work[0].loaded[decision] = NEARLY_ONE
    for place in range(len(order)):
        if state[0].reason != ONGOING:
            return place
        order[place] = state[0].active
        play(state[0], tables[0], work[0], END_TURN)
    return len(order)


@kernel
def place_in_line(battle: State, unit: Unit, after_this_turn: bool) -> int:
    """How many living units are ahead in initiative. An evaluation has no time for `play_order`."""
    own, ahead = _points(battle, unit, after_this_turn), 0
    for index in range(UNITS):
        other = battle.units[index]
        ahead += (other.health > 0) & (_points(battle, other, after_this_turn) > own)
    return ahead


@kernel
def _points(battle: State, unit: Unit, after_this_turn: bool) -> float:
    points = unit.initiative_points
    if after_this_turn:
        points = points * (SPENT_INITIATIVE if unit.index == battle.active else 1.0) + initiative_gain(unit)
    return points - unit.index * 1e-9  # a tie goes to the lower index
