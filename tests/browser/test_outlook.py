"""What the board shows beforehand, against what the real battle then does."""

import random

import pytest

import arena
from arena import Action
from arena.server.browser.outlook import outlook
from tests.scenario import Scenario
from tests.scenario import unit as dummy

END = Action("end_turn")


def decisions(seeds, every=9):
    """Battles at some of their decisions, from play that prefers abilities."""
    for seed in seeds:
        rules = arena.load_rules(ruleset="arena" if seed % 3 else "classic")
        battle, rng = arena.new_battle(seed, "random" if seed % 2 else None, rules), random.Random(seed)
        while not battle.result:
            if not battle.must_pass and not rng.randrange(every):
                yield battle.copy(), outlook(battle.view(battle.team_to_act))["options"]
            legal = battle.legal_actions()
            battle.play(rng.choice([action for action in legal if action.target is not None] * 3 + legal))


def all_visible(battle):
    return all(unit.at for unit in battle.view(battle.team_to_act).units)


def walked(battle, path, seed=0):
    """The battle after a walk, with other dice."""
    battle = arena.load_position(battle.position(), seed, battle.rules)
    for cell in path:
        battle.play(Action("move", to=cell), roll=0.999)
    return battle


def aims(options):
    return [(one, aim) for one in options["abilities"] for aim in one["aims"] if not aim["refusal"]]


def test_a_walk_ends_where_and_costs_what_was_shown():
    lengths = set()
    for battle, options in decisions(range(3)):
        for walk in options["walks"] if all_visible(battle) else ():
            after = walked(battle, walk["path"])
            before, unit = battle.units[battle.active], after.units[battle.active]
            assert (unit.at, before.energy - unit.energy) == (walk["path"][-1], walk["energy"])
            assert {Action("ability", *use) for use in walk["opens"]} <= set(after.legal_actions())
            lengths.add(len(walk["path"]))
    assert {1, 2, 3} <= lengths


def test_exactly_the_legal_actions_are_offered_without_a_walk():
    for battle, options in decisions(range(6)):
        offered = {Action.from_json(aim["action"]) for _, aim in aims(options) if not aim["path"]}
        offered |= {Action("move", to=walk["path"][0]) for walk in options["walks"]}
        assert offered | {END} == set(battle.legal_actions())
        for ability, aim in aims(options):
            assert aim["path"] or aim["at"] in ability["range"]


def test_damage_stays_within_the_forecast_and_lands_as_often_as_promised():
    promised = landed = after_a_walk = 0
    for number, (battle, options) in enumerate(decisions(range(24))):
        for _, aim in aims(options) if all_visible(battle) else ():
            target = aim["action"].get("target")
            forecast = next((one for one in aim["forecasts"] if one["unit"] == target), None)
            if not forecast or not forecast["damage"][0] or aim["guess"]:
                continue
            events = walked(battle, aim["path"], number).play(Action.from_json(aim["action"]))
            dealt = sum(event.amount for event in events if event.type == "damage" and event.unit == target)
            assert dealt <= forecast["extremes"][1]
            promised += forecast["chance"]
            landed += dealt > 0
            after_a_walk += bool(aim["path"])
    assert after_a_walk > 50
    assert landed == pytest.approx(promised, abs=4 * (promised * 0.25) ** 0.5)


def test_an_area_covers_everyone_else_whom_it_hurts():
    bystanders = 0
    for battle, options in decisions(range(70)):
        for _, aim in aims(options):
            units = battle.units
            if aim["area"] and not any(e.id == "sanctuary" for unit in units for e in unit.effects):
                for one in aim["forecasts"]:
                    if one["damage"][1] and one["unit"] not in (battle.active, aim["action"]["target"]):
                        assert units[one["unit"]].at in aim["area"]
                        bystanders += 1
    assert bystanders > 5


def test_an_effect_expires_after_the_turns_that_were_shown():
    checked = 0
    for battle, options in decisions(range(4)):
        for _, aim in aims(options)[:3] if battle.turn < 20 and all_visible(battle) else ():
            after = walked(battle, aim["path"])
            gained = [e for e in after.play(Action.from_json(aim["action"])) if e.type == "gain" and e.turns]
            for event in gained[:1]:
                (shown,) = (one["gains"] for one in aim["forecasts"] if one["unit"] == event.unit)
                mine = (event.effect, event.source)
                turns, losses = 0, []
                while not after.result and mine in [
                    (e.id, e.caster) for e in after.units[event.unit].effects
                ]:
                    losses = [e.how for e in after.play(END) if e.type == "lose" and e.effect == event.effect]
                    turns += 1
                if losses == ["expired"] and event.effect != "spreading_the_disease":  # It renews itself.
                    assert turns == shown[event.effect]
                    checked += 1
    assert checked > 20


def test_the_turn_order_is_what_follows_and_stops_at_the_limit():
    battle = arena.new_battle(3, rules=arena.load_rules(ruleset="classic"))
    while not battle.result:
        promised, ahead = battle.view(None).turn_order(), battle.copy()
        assert len(promised) == min(10, 50 - battle.turn)
        for unit in promised:
            assert ahead.active == unit
            ahead.play(END)
        battle.play(END)


def test_an_unavailable_ability_says_why():
    position = arena.new_battle(1).position()
    unit = position["units"][position["active"]]
    unit["abilities"][0]["cooldown"], unit["mana"] = 4, 1
    battle = arena.load_position(position)
    first, second, *_ = outlook(battle.view(battle.team_to_act))["options"]["abilities"]
    assert "turns left: 4" in first["refusal"]
    assert "mana" in second["refusal"]


def test_an_invisible_enemys_cell_changes_nothing_that_is_shown():
    position = arena.new_battle(1, walls=[]).position() | {"active": 0}
    position["units"][3]["effects"] = [{"id": "invisible", "rank": 1, "caster": 3, "left": 9, "stacks": 1}]
    shown = []
    for cell in ([2, 7], [9, 9]):
        position["units"][3]["at"] = cell
        shown.append(outlook(arena.load_position(position).view(0)))
    assert shown[0] == shown[1]
    assert (2, 7) in [walk["path"][-1] for walk in shown[0]["options"]["walks"]]
    assert outlook(arena.load_position(position).view(1))["options"] is None


def test_what_an_effect_does_to_a_units_stats_is_forecast_and_then_shown():
    fight = Scenario("A x", A=dummy("defender_of_the_faith", strength=200))
    (aim,) = outlook(fight.battle.view(0))["options"]["abilities"][0]["aims"]
    promised = aim["forecasts"][0]["outcomes"][0]["stats"]
    assert promised["block"] == pytest.approx((0.15, 0.18))
    fight.play("defender_of_the_faith A")
    assert fight["A"].stats["block"] == promised["block"][1]
    # The dummy has no magic resistance to scale.
    shown = outlook(fight.battle.view(0))["figures"][0]["defender_of_the_faith"]
    assert shown == promised | {"magic_resist": (0, 0)}
