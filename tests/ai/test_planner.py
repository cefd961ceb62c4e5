import itertools
import json
import os

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

import arena
from arena.ai.planner.programme import ENEMY, OPTION, STANCE, Programme
from arena.ai.registry import make_builtin
from arena.engine.forecast.preview import loaded_dice
from arena.engine.scratch import this_thread
from arena.engine.state.records import new_state
from arena.errors import DataError
from arena.league.match import play_match
from tests.scenario import Scenario, effect, fighting_positions, unit


def worth(programme, stance, chosen):
    """A choice's value by the programme's meaning, with no indicator variables; None if it is not allowed."""
    stand, uses, enemies = programme.stances[stance], programme.uses[list(chosen)], programme.enemies
    fits = uses["energy"].sum() <= stand["energy"] and uses["mana"].sum() <= stand["mana"]
    once = len(set(uses["slot"])) == len(uses) and uses["moves"].sum() <= 1
    if not (fits and once and programme.allows[stance, list(chosen)].all()):
        return None
    dies = (uses["harm"].sum(axis=0) >= enemies["health"]) & (enemies["health"] > 0)
    damage = uses["odds"] @ uses["harm"] * enemies["damage_value"]
    return stand["value"] + uses["value"].sum() + np.where(dies, enemies["kill_value"], damage).sum()


def assert_equals_brute_force(programme):
    values = []
    for stance, allowed in enumerate(programme.allows):
        for size in range(allowed.sum() + 1):
            values += [
                worth(programme, stance, c) for c in itertools.combinations(np.flatnonzero(allowed), size)
            ]
    best, found = max(value for value in values if value is not None), programme.solve()
    assert found.value == pytest.approx(best, abs=0.01)
    assert worth(programme, found.stance, found.uses) == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize("seed", range(40))
def test_the_solution_equals_brute_force_on_made_up_programmes(seed):
    rng = np.random.default_rng(seed)
    stances, uses, enemies = np.zeros(5, STANCE), np.zeros(7, OPTION), np.zeros(3, ENEMY)
    stances["value"], uses["value"] = rng.normal(0, 300, 5).round(-2), rng.normal(0, 300, 7)
    stances["energy"], stances["mana"] = rng.integers(0, 5, (2, 5)) * 300
    uses["energy"], uses["mana"] = rng.integers(-1, 6, (2, 7)) * 100
    uses["slot"], uses["moves"], uses["odds"] = rng.integers(0, 5, 7), rng.random(7) < 0.3, rng.random(7)
    uses["harm"] = rng.integers(0, 10, (7, 3)) * 100 * (rng.random((7, 3)) < 0.4)
    enemies["health"], enemies["damage_value"] = rng.integers(1, 15, 3) * 100, rng.random(3)
    enemies["kill_value"] = rng.random(3) * 1500
    assert_equals_brute_force(Programme(stances, uses, enemies, rng.random((5, 7)) < 0.7))


def test_the_solution_equals_brute_force_in_small_positions_of_real_games():
    planner, checked = arena.make_agent("planner"), 0
    for battle, _ in fighting_positions(3):
        programme = planner.survey_turn(battle.view(battle.team_to_act)).programme(invests=checked % 2 == 0)
        if programme.uses["harm"].any() and (2 ** programme.allows.sum(axis=1)).sum() < 400:
            assert_equals_brute_force(programme)
            checked += 1
    assert checked >= 20


def test_a_solver_that_favours_other_optima_gives_the_same_plans(monkeypatch):
    def backwards(costs, constraints, **options):
        flipped = LinearConstraint(constraints.A[:, ::-1], constraints.lb, constraints.ub)
        result = milp(costs[::-1], constraints=flipped, **options)
        result.x = result.x[::-1]
        return result

    planner = arena.make_agent("planner")
    programmes = [
        planner.survey_turn(battle.view(battle.team_to_act)).programme(invests=True)
        for battle, _ in itertools.islice(fighting_positions(5), 0, 300, 3)
    ]
    plans = [programme.solve() for programme in programmes]
    monkeypatch.setattr("arena.ai.planner.programme.milp", backwards)
    assert [programme.solve() for programme in programmes] == plans


def test_a_whole_plan_is_legal_when_nothing_misses():
    planner, plans, broken = arena.make_agent("planner"), 0, 0
    for battle, _ in itertools.islice(fighting_positions(9), 0, 900, 6):
        codes = planner.survey_turn(battle.view(battle.team_to_act)).plan(invests=True).codes
        state = new_state(battle.memory)
        assert battle.rules.actions[codes[0]] in battle.legal_actions()
        for code in codes:
            legal = this_thread.scratch.legal_actions(state, battle.rules)
            if legal and battle.rules.actions[code] not in legal:
                broken += 1
                break
            this_thread.scratch.log(state, battle.rules, code, loaded_dice())
        plans += len(codes) > 2
    # What is hidden, or a blow that another has made stronger, can still cut a plan short.
    assert plans > 40 and broken <= plans * 0.05


def plan(scene, spec="planner", invests=True):
    codes = arena.make_agent(spec).survey_turn(scene.battle.view(0)).plan(invests).codes
    return [scene.battle.rules.actions[code] for code in codes]


def used(actions):
    return [(action.ability, action.target) for action in actions if action.ability]


def test_an_ability_needs_more_energy_than_it_costs():
    def uses_with(energy):
        return used(plan(Scenario("A . x", A=unit("die_by_the_sword", rank=2, energy=energy))))

    assert (uses_with(650), uses_with(651)) == ([], [("die_by_the_sword", 3)])


def test_it_steps_out_from_behind_a_wall_to_fire():
    actions = plan(Scenario("A # x\n. . .", A=unit("fireball")))
    assert actions[0].type == "move" and used(actions) == [("fireball", 3)]


def test_it_jumps_to_where_it_cannot_walk():
    scene = Scenario("A . . . . . x", A=unit("speed_of_light", "die_by_the_sword", rank=4))
    assert [ability for ability, _ in used(plan(scene))] == ["speed_of_light", "die_by_the_sword"]


def test_it_spends_no_second_blow_on_an_enemy_that_one_kills():
    scene = Scenario("x A y", A=unit("die_by_the_sword", "reign_in_blood"), x={"health": 200})
    assert sorted(used(plan(scene))) == [("die_by_the_sword", 4), ("reign_in_blood", 3)]


@pytest.mark.parametrize(
    ("aim", "ability"),
    [("damage", "die_by_the_sword"), ("survival", "laying_on_hands"), ("control", "prowler")],
)
def test_the_mix_decides_between_a_blow_a_cure_and_a_stun(aim, ability):
    me = unit("die_by_the_sword", "laying_on_hands", "prowler", energy=550, health=2000)
    scene = Scenario("A x", A=me, x=unit("fireball", effects=[effect("prophecy", left=9)]))
    mix = ",".join(f"{name}={0.9 if name == aim else 0.05}" for name in ("damage", "survival", "control"))
    assert [name for name, _ in used(plan(scene, f"planner:{mix}"))] == [ability]


def lasting_or_now():
    return Scenario("A x", A=unit("thank_god_for_the_bomb", "strong_arm_of_the_law", rank=3, energy=450))


def test_only_the_investing_plan_pays_for_a_lasting_effect():
    assert used(plan(lasting_or_now(), invests=True)) == [("thank_god_for_the_bomb", 3)]
    assert used(plan(lasting_or_now(), invests=False)) == [("strong_arm_of_the_law", 3)]


def test_the_outlook_is_70_15_15_and_the_investing_plan_is_discounted():
    view = lasting_or_now().battle.view(0)
    scores = arena.make_agent("planner:discount=0.1").explain(view).scores
    for name, kept in (("invest", 0.9), ("take now", 1.0)):
        parts = [scores[f"{name}: {part}"] for part in ("score", "mana", "lasting")]
        assert scores[f"{name}: outlook"] == pytest.approx(kept * np.dot(parts, [0.7, 0.15, 0.15]))


def test_the_settings_decide_which_plan_is_followed():
    view = lasting_or_now().battle.view(0)
    patient = arena.make_agent("planner:rounds=1,score=0,mana=0,lasting=1,discount=0")
    assert patient.act(view).ability == "thank_god_for_the_bomb"
    assert arena.make_agent("planner:discount=1").act(view).ability == "strong_arm_of_the_law"


def test_explaining_agrees_with_acting_on_random_builds():
    planner = arena.make_agent("planner")
    for battle, _ in itertools.islice(fighting_positions(3, "random"), 0, None, 12):
        view = battle.view(battle.team_to_act)
        explanation = planner.explain(view)
        assert explanation.action == planner.act(view) and explanation.action in view.legal_actions()
        json.dumps(explanation.to_json(), allow_nan=False)


def test_a_player_can_set_the_mix_but_not_to_nothing():
    assert make_builtin("planner", {"damage": 1, "survival": 0.5, "control": 0}).mix == pytest.approx(
        (2, 1, 0)
    )
    with pytest.raises(DataError, match="at least one of damage, survival, control"):
        make_builtin("planner", {"damage": 0, "survival": 0, "control": 0})


def test_what_the_solver_prints_stays_off_standard_output(capfd, monkeypatch):
    def talkative(*arguments, **options):
        os.write(1, b"HighsMipSolverData::transformNewIntegerFeasibleSolution tmpSolver.run();\nother ")
        return milp(*arguments, **options)

    monkeypatch.setattr("arena.ai.planner.programme.milp", talkative)
    plan(lasting_or_now())
    os.write(1, b"result")
    assert capfd.readouterr().out == "other result"


@pytest.mark.slow
def test_it_beats_random_and_the_solver_prints_nothing(capfd):
    assert play_match("planner", "random", 60, seed=1, workers=1).wins >= 51
    assert capfd.readouterr().out == ""
