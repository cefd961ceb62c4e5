"""A forecast holds every outcome with its chance, or says that it is a guess."""

import random
from collections import Counter

import pytest

import arena
from arena.engine.forecast import preview
from tests.scenario import Scenario, effect, unit

RULES = arena.load_rules()
CASTS = 12


def fates_of(battle, action, seed):
    """What each unit's record shows after a real cast, beside what the log says of it."""
    after = arena.load_position(battle.position(), seed, battle.rules)
    events, fates = list(after.play(action)), []
    for before, now in zip(battle.units, after.units, strict=True):
        mine = [event for event in events if event.unit == before.index]

        def total(kind, pool=None, mine=mine):
            return sum(one.amount for one in mine if one.type == kind and (not pool or one.pool == pool))

        fate = {
            "damage": total("damage"),
            "healing": total("heal") + total("restore", "health"),
            "mana": total("restore", "mana") - total("burn"),
            "energy": total("restore", "energy"),
            "gains": {one.effect: one.turns for one in mine if one.type == "gain"},
            "loses": sorted(one.effect for one in mine if one.type == "lose"),
            "at": now.at,
            "dies": before.alive and not now.alive,
        }
        assert now.health - before.health == fate["healing"] - fate["damage"]
        if before.index != battle.active:  # The caster also pays.
            assert (now.mana - before.mana, now.energy - before.energy) == (fate["mana"], fate["energy"])
        fates.append(fate)
    return fates


def fits(fate, outcome, start):
    spans = [(fate[name], getattr(outcome, name)) for name in ("damage", "healing", "mana", "energy")]
    told = (outcome.gains, sorted(outcome.loses), outcome.to or start, outcome.dies)
    return all(low <= amount <= high for amount, (low, high) in spans) and told == tuple(
        fate[name] for name in ("gains", "loses", "at", "dies")
    )


def melee(rng, ability, rank):
    """Six units close together, hurt, and under effects by lot. The one to act carries this ability."""
    position = arena.new_battle(rng.randrange(10**6), "random", RULES, walls=[]).position()
    cells = rng.sample([[x, y] for x in range(3, 7) for y in range(3, 6)], 6)
    for one, cell in zip(position["units"], cells, strict=True):
        one |= {"at": cell, "health": rng.choice([rng.randrange(200, 2500), 4000]), "mana": 3000}
        one["effects"] = [
            {"id": name, "rank": 3, "caster": rng.randrange(6), "left": int(bool(duration)), "stacks": 1}
            for name in rng.sample(RULES.effect_ids, rng.randrange(6))
            for duration in [arena.describe_effect(RULES, name, 3)["duration"]]
        ]
        for carried in one["abilities"]:
            carried["cooldown"] = rng.randrange(3)
    position["units"][position["active"]]["abilities"] = [{"id": ability, "rank": rank, "cooldown": 0}]
    return arena.load_position(position | {"turn": rng.choice([0, 30])}, 0, RULES)


@pytest.mark.parametrize("ability", RULES.ability_ids)
def test_whatever_a_cast_does_was_among_its_forecasts_outcomes(ability):
    rng = random.Random(ability)
    for rank in range(1, 6):
        sure = tries = 0
        while sure < 3:
            assert (tries := tries + 1) < 3000, "it is nearly always a guess"
            battle = melee(rng, ability, rank)
            view = battle.view(battle.team_to_act)
            casts = [action for action in view.legal_actions() if action.ability]
            if not casts or (told := view.preview(action := rng.choice(casts))).guess:
                continue
            sure += 1
            outcomes = {one.unit: one.outcomes for one in told.forecasts}
            assert all(sum(one.chance for one in some) == pytest.approx(1) for some in outcomes.values())
            for seed in range(CASTS):
                for one, fate in zip(view.units, fates_of(battle, action, seed), strict=True):
                    possible = outcomes.get(one.index, [preview.Outcome(1)])
                    assert not one.at or any(fits(fate, each, one.at) for each in possible)


def test_each_outcome_comes_as_often_as_its_chance_says_even_at_the_edge_of_death():
    fight = Scenario(
        "A x", A=unit("die_by_the_sword", dexterity=200, role="slayer"), x=unit(strength=200, dexterity=200)
    )
    view, action = fight.battle.view(0), fight.action("die_by_the_sword x")
    low, high = view.preview(action).forecasts[0].damage
    position = fight.battle.position()
    position["units"][3]["health"] = (3 * low + high) // 4
    battle = arena.load_position(position, 0, fight.battle.rules)
    (forecast,) = battle.view(0).preview(action).forecasts
    seen = Counter()
    for seed in range(4000):
        events = list(battle.view(0).sample(seed).play(action))
        kinds = {event.type for event in events}
        marks = {"crit" * event.crit + "block" * event.blocked for event in events if event.type == "damage"}
        seen["".join(marks or kinds & {"miss", "dodge"}), "death" in kinds] += 1
    told = {("".join(one.how[::-1]), one.dies): one.chance for one in forecast.outcomes}
    assert {("", True), ("", False), ("miss", False), ("dodge", False), ("crit", True)} <= set(told)
    assert {kind: seen[kind] / 4000 for kind in told | seen} == pytest.approx(told, abs=0.025)
    assert forecast.dies == "maybe"


def held(*names):
    return [effect(name, by="x", left=3, rank=1) for name in names]


def told(board, text, **units):
    fight = Scenario(board, **units)
    return fight.battle.view(0).preview(fight.action(text))


def test_a_theft_promises_neither_of_two_buffs_and_gives_each_its_half():
    victim = unit(effects=held("running_free", "state_of_grace"))
    thief, _ = told("A x", "lets_me_take_it x", A=unit("lets_me_take_it"), x=victim).forecasts
    first, second = (one for one in thief.outcomes if one.gains)
    assert (thief.gains, first.chance) == ({}, pytest.approx(second.chance))
    assert {*first.gains, *second.gains} == {"running_free", "state_of_grace"}


def test_burnt_mana_and_returned_energy_are_forecast():
    (burnt,) = told("A x", "cauterization A", A=unit("cauterization")).forecasts
    assert all(one.mana[1] < 0 for one in burnt.outcomes)
    (graced,) = told("A x", "state_of_grace A", A=unit("state_of_grace", energy=900)).forecasts
    assert graced.outcomes[0].energy[1] > 0


def test_what_rests_on_hidden_things_is_a_guess():
    assert told("A x", "brain_damage x", A=unit("brain_damage")).guess == preview.HIDDEN_COOLDOWNS
    lurker = {"A": unit("fireball", "die_by_the_sword"), "y": unit(effects=held("invisible"))}
    assert told("A x . y", "fireball x", **lurker).guess == preview.UNSEEN_ENEMY
    assert told("A x . y", "die_by_the_sword x", **lurker).guess is None
    assert told("A x . y", "fireball x", A=unit("fireball")).guess is None


def test_too_many_ways_are_sampled_and_called_a_guess():
    buffs = [name for name in RULES.effect_ids if arena.describe_effect(RULES, name, 1)["kind"] == "buff"]
    timed = [name for name in buffs if arena.describe_effect(RULES, name, 1)["duration"] >= 3]
    harmless = [name for name in timed if not RULES.source["effects"][name].get("statuses")][:12]
    forecast = told("A x", "purgatory x", A=unit("purgatory", rank=5), x=unit(effects=held(*harmless)))
    assert forecast.guess == preview.TOO_MANY_WAYS
    assert set(forecast.forecasts[0].may_lose) == set(harmless)
