"""The quick ways give what the plain ways do."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.engine.rules.bits import count_bits, lowest_bit, nth_bit
from arena.engine.rules.legality import pick_legal
from arena.engine.state.copying import copy_battle
from arena.engine.state.records import BATTLE
from arena.jit.kernel import entry
from tests.scenario import effect


@entry
def _bits(bits, skipped):
    return count_bits(bits), lowest_bit(bits), nth_bit(bits, skipped)


@entry
def _pick(state, tables, spare, share):
    return pick_legal(state[0], tables[0], spare, share)


@entry
def _copy(copies, battles):
    copy_battle(copies, 0, battles, 0)


@given(st.sets(st.integers(0, 62), min_size=1), st.integers(0, 62))
def test_bits_are_counted_and_found(places, skipped):
    skipped %= len(places)
    assert _bits(sum(1 << place for place in places), skipped) == (
        len(places),
        min(places),
        sorted(places)[skipped],
    )


def test_picking_a_legal_action_is_indexing_their_list():
    spare, rng, kinds = np.empty(1000, np.int16), np.random.default_rng(0), set()
    for seed in range(8):
        battle = arena.new_battle(seed, "random")
        while legal := battle.legal_actions():
            shares = (np.arange(len(legal)) + 0.5) / len(legal)
            assert [
                battle.rules.actions[_pick(battle.state, battle.rules.tables, spare, share)]
                for share in shares
            ] == legal
            kinds.update((action.type, action.to is None) for action in legal)
            battle.play(rng.choice(legal))
    assert len(kinds) == 4


def test_a_copy_is_whole_whether_it_or_its_original_has_many_effects():
    position = arena.new_battle().position()
    position["units"][4]["effects"] = [effect("prowler") | {"caster": caster} for caster in range(6)] * 2
    copies = np.zeros(1, BATTLE)
    for battle in (arena.load_position(position), arena.new_battle(1)):
        _copy(copies, battle.state)
        assert copies.tobytes() == bytes(battle.memory)
