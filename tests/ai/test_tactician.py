import json
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.ai.tactician.components import COMPONENTS
from arena.ai.tactician.weights import Weights, load_weights
from arena.errors import DataError
from arena.league.match import play_battle, play_match
from arena.training import tactician as tuning
from tests.scenario import Scenario, effect, fighting_positions, unit

STORED = Path(__file__).parent.parent / "stored" / "tactician-v1.json"
SWORD = unit("die_by_the_sword", rank=2)  # range 1, 350 energy: two steps leave enough, three do not


def explain(scene, spec="tactician"):
    return arena.make_agent(spec).explain(scene.battle.view(0))


def test_influence_spreads_as_far_as_energy_carries_an_attack():
    ours = np.array(explain(Scenario("A . . . . . . . . x", A=SWORD)).boards["own influence"])
    assert (ours[:4, :4] > 0).all() and not ours[4:].any() and not ours[:, 4:].any()


def test_influence_fades_as_walking_takes_the_energy_of_a_second_attack():
    scene = Scenario("A . . . . . . . . x", A=unit("die_by_the_sword", "reign_in_blood", rank=2))
    row = [column[0] for column in explain(scene).boards["own influence"]]
    assert row[1] == row[2] > row[3] > row[4] == 0


def test_influence_goes_round_walls_and_not_through_them():
    board = "A # . . . . . . . x\n. # . .\n. # . .\n. # . ."
    assert explain(Scenario(board, A=SWORD)).boards["own influence"][2][0] == 0
    assert explain(Scenario(board, A=SWORD), "tactician:routes=false").boards["own influence"][2][0] > 0


def test_an_enemy_that_will_still_be_stunned_has_no_influence():
    def threat(*effects):
        foe = unit("die_by_the_sword", effects=[effect("prophecy", left=9), *effects])
        return np.sum(explain(Scenario("A . x", x=foe)).boards["enemy influence"])

    assert threat() > 0 == threat(effect("prowler", left=7))


def test_the_team_targets_the_weak_enemy_and_protects_the_weak_friend():
    scene = Scenario("A . x\nB . y\nC . z", y={"health": 900}, C={"health": 900})
    assert explain(scene).summary.startswith("target Dummy 4, protect Dummy 2")


def test_it_walks_up_and_finishes_the_battle():
    scene = Scenario("A . . x", A=SWORD, x={"health": 500})
    assert [action.type for action in explain(scene).lines[0].actions[:3]] == ["move", "move", "ability"]


def test_it_finds_the_way_out_of_a_dead_end_only_with_routes():
    board = """
        . . . . . . . . . .
        . # # # # # . . . .
        . . . . . # . . . .
        . . . . . # . . . .
        . . . . A # . x . .
        . . . . . # . . . .
        . . . . . # . . . .
        . # # # # # . . . .
    """

    class Idle:
        def act(self, view):
            return arena.Action("end_turn")

    def winner(spec):
        battle = Scenario(board, A=SWORD, x={"health": 500}).battle
        list(play_battle(battle, [arena.make_agent(spec), Idle()]))
        return battle.result.winner

    assert (winner("tactician"), winner("tactician:routes=false")) == (0, None)


def test_it_takes_cover_from_a_shot_that_it_cannot_answer():
    shooter = unit(
        "fireball", effects=[effect("prophecy", left=9), effect("caught_somewhere_in_time", left=9)]
    )
    scene = Scenario(
        "A . . x\n. # # #\n. . . .", A=unit("fireball", cooldown=9, health=1500, energy=600), x=shooter
    )
    explanation = explain(scene)
    x, y = [action.to for action in explanation.lines[0].actions if action.to][-1]
    assert explanation.boards["enemy influence"][x][y] == 0 < explanation.boards["enemy influence"][0][0]


@pytest.mark.parametrize(
    ("option", "component"),
    [*zip(("goal", "worth", "combat", "defence", "offence"), COMPONENTS, strict=True)],
)
def test_an_option_scales_its_own_component_only(option, component):
    scene = Scenario("A . x\nB . y", A=SWORD, x=unit("fireball", effects=[effect("prophecy")], health=3000))
    usual, doubled = explain(scene).scores, explain(scene, f"tactician:{option}=2").scores
    assert usual[component] != 0
    assert doubled == pytest.approx(usual | {component: 2 * usual[component]})


def test_unit_worth_reads_even_between_fresh_teams_and_follows_their_wounds():
    def worth(**units):
        return explain(Scenario("A . x", **({"A": SWORD} | units))).scores["unit worth"]

    assert worth(A=SWORD | {"health": 2000}) < worth() < worth(x={"health": 2000})
    battle = arena.new_battle(1)
    assert arena.make_agent("tactician").explain(battle.view(battle.team_to_act)).scores["unit worth"] == 0


def test_explaining_agrees_with_acting():
    agent = arena.make_agent("tactician")
    for battle, _ in fighting_positions(2, "random"):
        view = battle.view(battle.team_to_act)
        explanation = agent.explain(view)
        assert explanation.action == arena.make_agent("tactician").act(view)
        assert explanation.action in view.legal_actions()
        json.dumps(explanation.to_json(), allow_nan=False)


def test_a_weights_file_changes_only_what_it_names():
    assert load_weights(STORED) == load_weights().model_copy(update={"combat": 0.25, "late": 0.9})


@pytest.mark.parametrize(
    ("weights", "message"), [({"combta": 1}, "weights.combta: unknown field"), ({"late": 2}, "weights.late")]
)
def test_a_bad_weights_file_names_the_field(tmp_path, weights, message):
    (tmp_path / "w.json").write_text(
        json.dumps({"format": "arena-tactician", "version": 1, "weights": weights})
    )
    with pytest.raises(DataError, match=message):
        arena.make_agent(f"tactician:weights={tmp_path / 'w.json'}")


def test_the_command_tunes_weights_that_play_and_overwrites_nothing(run_arena, tmp_path):
    assert "Try it" in run_arena("train", "tactician", "--games", 10, "--workers", 1)
    assert load_weights(tmp_path / "tactician.json") != load_weights()
    assert "already exists" in run_arena("train", "tactician", fails=True)


@pytest.mark.slow
def test_self_play_lowers_a_weight_that_is_far_too_high():
    *_, (_, tuned) = tuning.tune(Weights(mana=10), tuning.Settings(games=600, workers=1))
    assert tuned.mana < 9


@pytest.mark.slow
def test_it_outscores_tree():
    assert play_match("tactician", "tree", 1000, seed=1).score >= 0.55
