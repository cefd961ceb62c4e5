import json
from pathlib import Path

import pytest

import arena
from arena.ai.fsm import INPUT_NAMES, FsmAgent, load_machine, save_machine
from arena.ai.machines import Arrow, Machine
from arena.engine.state.vocabulary import CONTROL, GAIN, OFFENSIVE, OFFENSIVE_MOVE
from arena.errors import DataError
from arena.league.match import play_battle, play_match
from tests.scenario import Scenario, effect, unit

STORED = Path(__file__).parent.parent / "stored" / "fsm-v1.json"
END = arena.Action("end_turn")


def cycle(*behaviours):
    """A machine that goes through these behaviours in turn, whatever it hears."""
    count = len(behaviours)
    arrows = [Arrow(behaviours[(state + 1) % count], (state + 1) % count) for state in range(count)]
    return Machine(behaviours[0], tuple((arrow,) * len(INPUT_NAMES) for arrow in arrows))


def after_the_enemy(plays, machine, revealed=False):
    foe = unit(
        "fireball", "disarm", "mercyful_fate", "powerslave", effects=[effect("prophecy", left=9)] * revealed
    )
    scene = Scenario("A . x . .", A=unit("thunderstruck", "made_in_hell"), x=foe)
    agent = FsmAgent(0, machine)
    agent.act(scene.battle.view(0))
    for text in ("end_turn", *plays, "end_turn"):
        scene.play(text)
    return agent.explain(scene.battle.view(0))


@pytest.mark.parametrize(
    ("plays", "heard"),
    [
        ([], "idle"),
        (["fireball A"], "offensive"),
        (["move 1,0", "disarm A"], "control"),
        (["mercyful_fate x"], "defensive"),
        (["powerslave x"], "gain"),
        (["move 1,0"], "offensiveMove"),
        (["move 3,0", "move 4,0", "move 5,0"], "defensiveMove"),
    ],
)
def test_its_input_is_what_the_opponent_last_did(plays, heard):
    assert after_the_enemy(plays, cycle(GAIN)).summary.startswith(f"the opponent was {heard},")


def test_a_revealed_enemy_is_read_by_its_cooldowns():
    assert after_the_enemy(["fireball A"], cycle(GAIN), revealed=True).summary.startswith(
        "the opponent was offensive,"
    )


def test_the_input_picks_the_arrow():
    arrows = tuple(Arrow(CONTROL if heard == OFFENSIVE else GAIN, 0) for heard in range(len(INPUT_NAMES)))
    assert after_the_enemy(["fireball A"], Machine(GAIN, (arrows,))).action.ability == "thunderstruck"
    assert after_the_enemy([], Machine(GAIN, (arrows,))).action.ability == "made_in_hell"


def test_a_behaviour_that_is_not_on_offer_passes_to_the_next_arrow_or_ends_the_turn():
    view = Scenario("A . . . x", A=unit("die_by_the_sword")).battle.view(0)
    assert FsmAgent(0, cycle(OFFENSIVE, OFFENSIVE_MOVE)).act(view).to[0] == 1
    assert FsmAgent(0, cycle(OFFENSIVE, CONTROL)).act(view) == END


def test_it_steps_once_for_each_view_however_often_it_is_asked():
    scene = Scenario("A x", A=unit("die_by_the_sword", "made_in_hell"))
    agent = FsmAgent(0, cycle(GAIN, OFFENSIVE))
    assert agent.explain(scene.battle.view(0)).action.ability == "made_in_hell"
    assert agent.act(scene.battle.view(0)).ability == "made_in_hell"
    scene.play("move 0,1")
    assert agent.act(scene.battle.view(0)).ability == "die_by_the_sword"


def test_an_agent_used_for_a_second_battle_starts_afresh():
    agents = [arena.make_agent("fsm"), arena.make_agent("fsm")]
    first, second = (list(play_battle(arena.new_battle(3, "random"), agents)) for _ in range(2))
    assert first == second


def test_the_stored_version_1_machine_opens_and_saves_as_it_was(tmp_path):
    assert load_machine(STORED) == cycle(OFFENSIVE, OFFENSIVE_MOVE)
    save_machine(tmp_path / "m.json", load_machine(STORED))
    assert json.loads((tmp_path / "m.json").read_text()) == json.loads(STORED.read_text())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file["states"]["A"].pop("idle"), "states.a: no arrow for idle"),
        (lambda file: file["states"]["B"].update(gain=["ofensive", "A"]), "did you mean offensive"),
        (lambda file: file["states"]["B"].update(gain=["gain", "C"]), "unknown state 'c'"),
        (lambda file: file["states"].update(D=file["states"]["A"]), "none left out"),
        (lambda file: file.update(version=2), "cannot read version 2"),
    ],
)
def test_a_bad_machine_file_names_the_fault(tmp_path, change, message):
    file = json.loads(STORED.read_text())
    change(file)
    (tmp_path / "m.json").write_text(json.dumps(file))
    with pytest.raises(DataError, match=message):
        load_machine(tmp_path / "m.json")


def test_the_command_writes_a_machine_a_plot_and_a_diagram(run_arena, tmp_path):
    said = run_arena(
        "train",
        "fsm",
        "--generations",
        2,
        "--population",
        3,
        "--states",
        2,
        "--sparring",
        2,
        "--games",
        4,
        "--json",
    )
    assert json.loads(said)["trials"]["the first generation"]["games"] == 4
    assert len(arena.make_agent(f"fsm:machine={tmp_path / 'fsm.json'}").machine.states) == 2
    assert (tmp_path / "fsm.json.html").read_text("utf-8").count("<svg") == 2


@pytest.mark.slow
def test_the_shipped_machine_beats_random():
    assert play_match("fsm", "random", 1000, seed=1).wins >= 700
