import copy
import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.ai.mlp import encode
from tests.scenario import Scenario, effect, fighting_positions, unit

VANISHED = [effect("invisible", "x")]


@pytest.fixture(scope="module")
def positions():
    """Mid-battle positions, in many of which the waiting team has an invisible unit."""
    everything = [battle.position() for battle, _ in fighting_positions(25, "random")]
    return [one for one in everything if any("last_seen" in unit for unit in one["units"])] + everything[::20]


def change_what_is_hidden(position, team, random):
    changed, rules = copy.deepcopy(position), arena.load_rules()
    for known in arena.load_position(position).units[3 * (1 - team) :][:3]:
        written = changed["units"][known.index]
        if "invisible" in known.statuses:
            taken = changed["walls"] + [other["at"] for other in changed["units"]]
            written["at"] = random.choice(
                [[x, y] for x in range(10) for y in range(10) if [x, y] not in taken]
            )
        if "revealed" not in known.statuses:
            names = random.sample(rules.ability_ids, random.randint(0, 7))
            written["abilities"] = [
                {"id": name, "rank": random.randint(1, 5), "cooldown": random.randint(0, 20)}
                for name in names
            ]
    return changed


def all_that_shows(battle, team):
    view = battle.view(team)
    carried = {None, *(ability.id for ability in view.me.abilities)}
    refusals = []
    for action in [
        one for one in battle.rules.codes if one.ability in carried and (one.to or (0,))[0] % 4 == 0
    ]:
        try:
            battle.copy().play(action)
        except arena.IllegalActionError as error:
            refusals.append((action, error.code, str(error)))
    previews = [view.preview(action) for action in view.legal_actions()[-8:]]
    shown = (view.to_bytes(), view.to_json(), str(view), view.sample(1).position(), encode(view).tolist())
    return (
        *shown,
        battle.legal_actions(),
        view.legal_actions(),
        refusals,
        previews,
        battle.view(None).to_bytes(),
    )


@given(st.randoms(use_true_random=True))
def test_changing_hidden_state_changes_no_view_legal_list_preview_or_error(positions, random):
    position = random.choice(positions)
    team = position["active"] // 3
    twin = arena.load_position(change_what_is_hidden(position, team, random), seed=2)
    assert all_that_shows(arena.load_position(position, seed=1), team) == all_that_shows(twin, team)


def test_a_view_hides_an_invisible_enemys_cell_and_remembers_where_it_vanished():
    fight = Scenario("A . x .", active="x", x=unit("invisible"))
    fight.play("invisible x")
    assert fight.play("move 3,0").seen_by(0) == []
    for team, cell, last_seen in ((0, None, (2, 0)), (None, None, (2, 0)), (1, (3, 0), None)):
        seen = fight.battle.view(team).units[3]
        assert (seen.at, seen.last_seen) == (cell, last_seen)


def test_only_abilities_used_in_the_open_are_remembered():
    fight = Scenario("A . x", active="x", x=unit("invisible", "spill_the_blood", "prowler"))
    fight.play("invisible x")
    cast = fight.play("spill_the_blood x").seen_by(0)[0]
    assert (cast.ability, cast.rank, cast.text) == (None, None, "Dummy 3 does something unseen")
    written = fight.battle.view(0).to_json()["units"][3]
    assert (written["abilities"], written["seen"]) == ([], [{"id": "invisible", "rank": 3, "ready": 12}])


def test_an_enemys_early_cooldown_drop_does_not_show():
    fight = Scenario("A x", active="x", x=unit("prowler", intellect=100))
    fight.play("prowler A")
    events = fight.play("end_turn", 0.001)
    assert [["ready" in {event.type for event in events.seen_by(team)}] for team in (0, 1)] == [
        [False],
        [True],
    ]
    assert [fight.battle.view(team).units[3].abilities[0].cooldown for team in (0, 1)] == [17, 0]


def test_prophecy_reveals_abilities_and_they_are_remembered_after_it():
    fight = Scenario("A x", A=unit("prophecy"), x=unit("prowler", cooldown=20))
    assert fight.battle.view(0).units[3].abilities == ()
    fight.play("prophecy x")
    assert fight.battle.view(0).to_json()["units"][3]["abilities"] == [
        {"id": "prowler", "rank": 3, "cooldown": 20}
    ]
    assert fight.battle.view(None).units[0].abilities == (("prophecy", 3, 8),)
    fight.wait(14)
    assert fight.battle.view(0).to_json()["units"][3]["abilities"] == []
    assert fight.battle.view(0).sample(0).units[3].abilities == (("prowler", 3, 6),)


def test_a_blocked_step_names_no_cell():
    events = Scenario("A x", x=unit(effects=VANISHED)).play("move 1,0")
    assert [event.to_json() for event in events.seen_by(None)] == [
        {"type": "bump", "unit": 0, "text": "Dummy 0 runs into something unseen"}
    ]


def test_views_and_positions_survive_json(positions):
    for position, team in zip(positions, itertools.cycle((0, 1, None))):
        battle = arena.load_position(json.loads(json.dumps(position)))
        assert battle.position() == position
        view = battle.view(team)
        assert arena.load_view(json.loads(json.dumps(view.to_json()))).to_bytes() == view.to_bytes()


def test_a_loaded_position_gives_the_same_bytes_as_the_live_battle():
    for battle, _ in itertools.islice(fighting_positions(8, "random"), 0, None, 7):
        assert arena.load_position(battle.position()).view(0).to_bytes() == battle.view(0).to_bytes()


def test_a_sample_fits_its_view_and_guesses_differently_by_seed(positions):
    for position in positions[::5]:
        team = position["active"] // 3
        view = arena.load_position(position).view(team)
        guess = view.sample(7)
        assert guess.view(team).to_bytes() == view.to_bytes()
        assert arena.load_position(guess.position()).legal_actions() == view.legal_actions()
    view = Scenario("A . . x", x=unit(effects=VANISHED)).battle.view(0)
    assert len({view.sample(seed).units[3].at for seed in range(30)}) > 15


def test_a_preview_agrees_with_what_then_happens():
    fight = Scenario("A x y", A=unit("fireball", dexterity=100), x=unit(strength=200, dexterity=200))
    view, action = fight.battle.view(0), fight.action("fireball x")
    preview = view.preview(action)
    assert (preview.energy, preview.mana, [one.unit for one in preview.forecasts]) == (300, 350, [3, 4])
    for forecast in preview.forecasts:
        events = [event for seed in range(2000) for event in view.sample(seed).play(action)]
        dealt = [event.amount for event in events if event.type == "damage" and event.unit == forecast.unit]
        assert len(dealt) / 2000 == pytest.approx(forecast.chance, abs=0.03)
        assert forecast.extremes[0] <= min(dealt) and max(dealt) == forecast.extremes[1]
        assert max(set(dealt), key=dealt.count) == forecast.damage[0]


def test_the_log_reads_as_sentences():
    events = Scenario("A x", A=unit("prowler")).play("prowler x")
    assert str(events).splitlines() == [
        "Dummy 0 uses Prowler on Dummy 3",
        "Dummy 3 takes 1300 damage",
        "Dummy 3 gets Prowler for 7 turns",
    ]
