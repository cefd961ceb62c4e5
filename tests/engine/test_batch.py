import copy

import numpy as np
import pytest

import arena
from arena.ai.mlp import encode
from arena.engine.observation.action_ids import legal_by_id
from tests.scenario import fighting_positions


def random_ids(batch, rng):
    return (rng.random(batch.masks.shape, np.float32) * batch.masks + batch.masks).argmax(axis=1)


def test_masks_steps_and_observations_agree_with_single_battles():
    batch, rng = arena.Batch(8, seed=1, teams="random"), np.random.default_rng(0)
    for _ in range(150):
        battles, ids = [batch.battle(index) for index in range(8)], random_ids(batch, rng)
        for index, battle in enumerate(battles):
            legal = legal_by_id(battle)
            assert sorted(legal) == batch.masks[index].nonzero()[0].tolist()
            assert (batch.observations[index] == encode(battle.view(batch.team_to_act[index]))).all()
            battle.play(legal[ids[index]])
        done = batch.step(ids).done
        assert all(
            done[i] or battle.position() == batch.battle(i).position() for i, battle in enumerate(battles)
        )


def test_the_ids_stand_for_the_legal_actions_in_the_documented_order():
    for battle, _ in fighting_positions(3):
        me, legal = battle.units[battle.active], legal_by_id(battle)
        first, order = 3 * me.team, -1 if me.team else 1
        targets = [first + (me.index + step) % 3 for step in range(3)] + [3 - first + at for at in range(3)]
        steps = [(dx, dy)[::order] for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
        numbered = {}
        for action in battle.legal_actions():
            if action.type == "move":
                numbered[1 + steps.index((action.to[0] - me.at[0], action.to[1] - me.at[1]))] = action
            elif action.to:
                numbered[51 + np.dot((10, 1)[::order], action.to)] = action
            elif action.ability:
                slot = [carried.id for carried in me.abilities].index(action.ability)
                numbered[9 + 6 * slot + targets.index(action.target)] = action
        assert legal == numbered | {0: arena.Action("end_turn")}
        assert legal_by_id(battle.view(1 - me.team)) == {}


def test_observations_are_the_same_whether_or_not_the_last_ones_were_read():
    always, seldom, rng = arena.Batch(16), arena.Batch(16), np.random.default_rng(0)
    for step in range(60):
        values = always.observations
        assert step % 7 > 1 or (seldom.observations == values).all()
        ids = random_ids(always, rng)
        always.step(ids)
        seldom.step(ids)


def test_arrays_that_a_learner_keeps_outlast_later_steps():
    batch, rng, kept = arena.Batch(8), np.random.default_rng(0), []
    for _ in range(20):
        kept += [(array, array.copy()) for array in (batch.masks, batch.observations)]
        batch.step(random_ids(batch, rng))
    assert all(np.array_equal(array, as_read) for array, as_read in kept)


def test_a_copy_of_a_batch_plays_on_as_the_original_does():
    batch, rng = arena.Batch(4), np.random.default_rng(0)
    twin = copy.deepcopy(batch)
    for _ in range(5):
        ids = random_ids(batch, rng)
        batch.step(ids)
        twin.step(ids)
        assert (twin.masks == batch.masks).all() and (twin.observations == batch.observations).all()


def test_a_finished_battle_is_replaced_by_a_new_one():
    batch = arena.Batch(3, rules=arena.load_rules(turn_limit=2))
    walls = batch.battle(0).walls
    assert not batch.step([0, 0, 0]).done.any()
    rewards, done, winners = batch.step([0, 0, 0])
    assert (rewards.tolist(), done.tolist(), winners.tolist()) == ([0] * 3, [True] * 3, [-1] * 3)
    assert batch.battle(0).turn == 0 and batch.battle(0).walls != walls


def test_the_reward_is_for_the_team_that_acted():
    batch, agent, done = arena.Batch(1, seed=3), arena.make_agent("tree"), [False]
    while not done[0]:
        battle, team = batch.battle(0), batch.team_to_act[0]
        action = agent.act(battle.view(team)) if team else arena.Action("end_turn")
        rewards, done, winners = batch.step([n for n, one in legal_by_id(battle).items() if one == action])
    assert (winners[0], rewards[0]) == (1, 1 if team else -1)


@pytest.mark.parametrize("ids", [[0, 150], [0, -1], [0, 151], [0], [0.0, 0.0], [0, 2**40]])
def test_an_illegal_id_raises_and_changes_nothing(ids):
    batch = arena.Batch(2)
    before = batch.states.tobytes()
    with pytest.raises(arena.IllegalActionError):
        batch.step(ids)
    assert batch.states.tobytes() == before


def test_results_do_not_depend_on_the_number_of_threads():
    assert arena.playouts(1200, 4, threads=1) == arena.playouts(1200, 4, threads=3) != arena.playouts(1200, 5)
    ends = []
    for threads in (1, 3):
        batch, rng = (
            arena.Batch(1600, 4, threads, rules=arena.load_rules(turn_limit=3)),
            np.random.default_rng(0),
        )
        for _ in range(25):
            batch.step(random_ids(batch, rng))
        ends.append((batch.states.tobytes(), batch.observations.tobytes()))
    assert ends[0] == ends[1]


def mirrored(position):
    """The teams change places, and x and y with them."""
    for unit in position["units"]:
        for key in {"at", "last_seen"} & set(unit):
            unit[key].reverse()
        for effect in unit["effects"]:
            effect["caster"] = (effect["caster"] + 3) % 6
    units, walls = position["units"], [wall[::-1] for wall in position["walls"]]
    return position | {"units": units[3:] + units[:3], "walls": walls, "active": (position["active"] + 3) % 6}


def test_both_sides_see_the_same_game():
    for battle, _ in fighting_positions(2):
        twin = arena.load_position(mirrored(battle.position()))
        assert sorted(legal_by_id(twin)) == sorted(legal_by_id(battle))
        assert (encode(twin.view(twin.team_to_act)) == encode(battle.view(battle.team_to_act))).all()
