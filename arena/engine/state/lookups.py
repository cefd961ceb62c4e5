"""The records that the rules look up most often."""

from arena.engine.state.records import Held, State, Unit
from arena.engine.state.tables import Ability, Effect, Tables
from arena.jit.kernel import kernel, unsigned


@kernel
def unit_to_act(battle: State) -> Unit:
    return battle.units[unsigned(battle.active)]


@kernel
def ability_in(tables: Tables, unit: Unit, slot: int) -> Ability:
    return tables.abilities[unsigned(unit.abilities[unsigned(slot)])]


@kernel
def effect_of(tables: Tables, held: Held) -> Effect:
    return tables.effects[unsigned(held.row)]
