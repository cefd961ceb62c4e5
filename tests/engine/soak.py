"""Random battles with every invariant checked after every action. Run as: python -m tests.engine.soak COUNT"""

import sys

import numba

import arena
from arena.content.setups import make_setup
from arena.engine.rules.dice import draw, draw_below
from arena.engine.rules.legality import list_legal, refusal
from arena.engine.rules.play import play
from arena.engine.rules.setup import deal
from arena.engine.rules.stats import refresh
from arena.engine.state.records import new_state
from arena.engine.state.vocabulary import AIMS, BUFF, INVISIBLE, MOVE_VERB
from arena.engine.state.work import new_work


@numba.njit
def check_unit(battle, tables, unit):
    assert 0 <= unit.health <= unit.max_health and 0 <= unit.mana <= unit.max_mana
    assert 0 <= unit.energy <= unit.max_energy and unit.cursor == 0
    assert (unit.health > 0) == (battle.alive >> unit.index & 1) == (battle.board[unit.cell] == unit.index)
    assert (unit.traits & INVISIBLE != 0) == (battle.invisible >> unit.index & 1)
    assert unit.health > 0 or unit.effect_count == 0
    for slot in range(unit.slot_count):
        assert 0 <= unit.cooldowns[slot] <= tables.abilities[unit.abilities[slot]].cooldown
    for place in range(unit.effect_count):
        entry = unit.effects[place]
        effect = tables.effects[entry.row]
        assert 1 <= entry.stacks <= effect.max_stacks and (entry.left > 0) == (effect.duration > 0)
        assert (effect.traits & BUFF != 0) == (place < unit.buff_count) and not entry.fresh
    cached = (unit.traits, unit.move_cost, unit.stats.sum())
    refresh(battle, tables, unit)
    assert cached == (unit.traits, unit.move_cost, unit.stats.sum())


@numba.njit
def choose(battle, tables, work, eager):
    """Uniformly, or if eager mostly abilities and steps to the centre, so that units die."""
    count = list_legal(battle, tables, work.legal)
    code = work.legal[draw_below(battle, count)]
    for _ in range(4 * eager):
        here = battle.units[battle.active].cell
        inward = code // AIMS == MOVE_VERB and tables.distance[code % AIMS, 44] < tables.distance[here, 44]
        if not (inward or code // AIMS > MOVE_VERB) or draw(battle) < 0.05:
            code = work.legal[draw_below(battle, count)]
    return code


@numba.njit
def soak(state, tables, work, setup, count):
    wipe_outs = 0
    for number in range(count):
        deal(state, 0, tables[0], setup[0], 1, number)
        battle = state[0]
        while battle.reason == 0:
            code = choose(battle, tables[0], work[0], number % 2)
            assert refusal(battle, tables[0], code) == 0
            play(battle, tables[0], work[0], code)
            assert work[0].depth == 0 and battle.turn <= 50
            for index in range(6):
                check_unit(battle, tables[0], battle.units[index])
        wipe_outs += battle.winner >= 0
    return wipe_outs


if __name__ == "__main__":
    rules = arena.load_rules()
    for teams in (None, "random"):
        setup = make_setup(teams, None, rules)
        print(soak(new_state(), rules.tables, new_work(logging=True), setup, int(sys.argv[1]) // 2))
