import pytest

from tests.scenario import MISS, Scenario, effect, unit


@pytest.mark.parametrize(
    ("board", "sees"),
    [
        ("A # x", False),
        ("A B x", True),
        ("A # .\n# . .\n. . x", True),
        ("A . . .\n. # . x", False),
        ("A . # .\n. . . x", True),
        (". . . x\nA # . .", False),
        (". . # x\nA . . .", False),
        (". # . x\nA . . .", True),
    ],
)
def test_walls_block_sight_and_a_grazed_corner_blocks_on_one_side(board, sees):
    assert Scenario(board, A=unit("fireball")).allows("fireball x") == sees


def test_a_diagonal_step_counts_one_and_may_pass_between_walls():
    fight = Scenario("A # x\n# . .")
    assert [str(action) for action in fight.battle.legal_actions()] == ["move 1,1", "end_turn"]


def test_an_area_reaches_the_invisible_but_not_through_walls():
    fight = Scenario("x . A # y", A=unit("family_tree"), x=unit(effects=[effect("invisible", "x")]))
    fight.play("family_tree A")
    assert (fight["x"].health, fight["y"].health) == (5000 - 1460, 5000)


def test_an_area_takes_its_units_in_order_of_x_then_y():
    fight = Scenario("z A\ny x", A=unit("grinder"))
    assert [event.unit for event in fight.play("grinder A") if event.type == "damage"] == [5, 4, 3]


def test_a_step_onto_an_invisible_enemy_is_paid_for_and_goes_nowhere():
    fight = Scenario("A x", x=unit(effects=[effect("invisible", "x")]))
    fight.play("move 1,0")
    assert (fight["A"].at, fight["A"].energy, fight["x"].statuses) == ((0, 0), 700, {"invisible"})


def test_a_jump_needs_no_sight():
    fight = Scenario("A # . x", A=unit("speed_of_light"))
    fight.play("speed_of_light 2,0")
    assert fight["A"].at == (2, 0)


def test_a_charge_takes_the_nearest_free_cell_and_stays_there_on_a_miss():
    fight = Scenario(". . . .\nA . y x", A=unit("follow_the_tears"))
    fight.play("follow_the_tears x", MISS)
    assert fight["A"].at == (2, 0)


def test_a_charge_with_no_room_fizzles_for_free():
    fight = Scenario("x y A\n# # .", A=unit("follow_the_tears"))
    assert fight.play("follow_the_tears x")[-1].type == "fizzle"
    assert (fight["A"].energy, fight["A"].abilities[0].cooldown, fight["x"].health) == (1000, 0, 5000)


@pytest.mark.parametrize(("name", "target"), [("come_and_get_it", "x"), ("come_cover_me", "B")])
def test_a_pull_brings_its_subject_next_to_the_caster(name, target):
    fight = Scenario(f"A . . {target} . . y", A=unit(name))
    fight.play(f"{name} {target}")
    assert fight[target].at == (1, 0)


@pytest.mark.parametrize(
    ("board", "cell"),
    [
        (". . .\nA x .\n. . .", (2, 1)),
        (". . .\nA x #\n. . .", (2, 0)),
        (". . #\nA x #\n. . .", (2, 2)),
        (". . #\nA x #\n. . y", (1, 1)),
    ],
)
def test_a_knock_back_tries_straight_then_each_side(board, cell):
    fight = Scenario(board, A=unit("walk_away"))
    fight.play("walk_away x")
    assert (fight["x"].at, fight["x"].statuses) == (cell, {"stunned"})
