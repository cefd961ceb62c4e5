"""Checked data, compiled into the engine's tables."""

from typing import Any

from arena.abilities import schema
from arena.abilities.formulas import linear, whole
from arena.abilities.gist import ability_gist, pulse_gist
from arena.abilities.step_compiler import (
    EFFECT_VARIABLES,
    NO_CONDITION,
    SUBJECT_VARIABLES,
    Scope,
    StepCompiler,
    all_steps,
)
from arena.checking import at, known
from arena.engine.state import vocabulary as words
from arena.engine.state.records import SIDE, Array
from arena.engine.state.vocabulary import NONE, RANKS
from arena.errors import DataError

MAX_COST = 100_000
MAX_TURNS = 1000


def compile_abilities(file: schema.AbilitiesFile, tables: Array, cell_areas: bool) -> None:
    """Without `cell_areas`, every ability that is aimed at a cell is aimed as a jump is, and acts around its caster."""
    steps = StepCompiler(list(file.effects))
    effects, abilities = [], []
    for name, effect in file.effects.items():
        with at(f"effects.{name}"):
            effects += [_effect_row(effect, rank, steps) for rank in range(1, RANKS + 1)]
    for name, ability in file.abilities.items():
        with at(f"abilities.{name}"):
            if name in ("move", "end_turn"):
                raise DataError("this id is taken by a kind of action")
            abilities += [
                _ability_row(file, ability, rank, steps, cell_areas) for rank in range(1, RANKS + 1)
            ]
    for field, rows in (("effects", effects), ("abilities", abilities), ("steps", steps.rows)):
        if rows:
            tables[field][0, : len(rows)] = rows
    tables["forces"][0, :-1] = tables["abilities"]["gist"]["force"][0]
    for name in steps.given_amounts:
        first = steps.effect_index[name] * RANKS
        tables["effects"]["keeps_amount"][0, first : first + RANKS] = True


def _use_class(tags: schema.UseClass) -> list[float]:
    return [tags.get(name, 0) for name in words.BEHAVIOUR_NAMES]


def _whole(entry: schema.Ability | schema.Effect, field: str, rank: int, least: int, most: int) -> int:
    with at(field):
        return whole(getattr(entry, field), rank, least, most)


def has_cell_areas(file: schema.AbilitiesFile) -> bool:
    """Whether any ability that is aimed at a cell does more than jump there."""
    return any(
        [step.step for step in ability.do] != ["jump"]
        for ability in file.abilities.values()
        if any(target_at(ability, rank) == "cell" for rank in range(1, RANKS + 1))
    )


def target_at(ability: schema.Ability, rank: int) -> str:
    return ability.target[rank - 1] if isinstance(ability.target, list) else ability.target


def _ability_row(
    file: schema.AbilitiesFile, ability: schema.Ability, rank: int, steps: StepCompiler, cell_areas: bool
) -> tuple[Any, ...]:
    """In the field order of `tables.ABILITY`."""
    target = target_at(ability, rank)
    scope = Scope(rank, SUBJECT_VARIABLES, target, cell_areas and target == "cell")
    jumps = target == "cell" and (
        not cell_areas or any(step.step == "jump" for step in all_steps(ability.do))
    )
    with at("requires"):
        requires = steps.condition(ability.requires, scope) if ability.requires else NO_CONDITION
        if requires[2] == words.CHANCE or (ability.requires and target == "cell"):
            raise DataError("needs a condition on a target unit, which chance is not")
    if ability.charge and target not in ("enemy", "other_ally"):
        raise DataError("charge: needs the target enemy or other_ally")
    forbidden_by = words.DISARMED if ability.kind == "weapon" else words.SILENCED
    reach = _whole(ability, "range", rank, 0, SIDE - 1)
    return (
        _whole(ability, "energy", rank, 0, MAX_COST),
        _whole(ability, "mana", rank, 0, MAX_COST),
        forbidden_by | (words.IMMOBILIZED if jumps else 0),
        _whole(ability, "cooldown", rank, 0, MAX_TURNS),
        reach,
        words.TARGET_NAMES.index(target),
        steps.compile(ability.do, scope, "do"),
        ability.charge,
        jumps,
        requires,
        _use_class(ability.use_class),
        ability_gist(file, ability, rank, reach, scope.at_cell),
    )


def _effect_row(effect: schema.Effect, rank: int, steps: StepCompiler) -> tuple[Any, ...]:
    """In the field order of `tables.EFFECT`."""
    mods, per_stack = [0.0] * words.STATS, [0.0] * words.STATS
    for name, formula in effect.mods.items():
        stat = words.STAT_NAMES.index(name)
        with at(f"mods.{name}"):
            mods[stat], per_stack[stat], _ = linear(formula, rank, ("stacks",))
    immunity = words.MAGIC_IMMUNE if effect.school == "magic" else words.PHYSICAL_IMMUNE
    scope = Scope(rank, EFFECT_VARIABLES, None)
    return (
        mods,
        per_stack,
        _share(effect, rank),
        _traits(effect),
        immunity if effect.kind == "debuff" else 0,
        NONE if effect.move_cost is None else _whole(effect, "move_cost", rank, 0, MAX_COST),
        0 if effect.duration is None else _whole(effect, "duration", rank, 1, MAX_TURNS),
        effect.max_stacks,
        steps.compile(effect.pulse, scope, "pulse"),
        steps.compile(effect.on_gain, scope, "on_gain"),
        effect.keeps_caster,
        False,
        _use_class(effect.use_class),
        pulse_gist(effect, rank),
    )


def _share(effect: schema.Effect, rank: int) -> float:
    given = [field for field in ("redirect", "reflect") if getattr(effect, field) is not None]
    if not given:
        return 0.0
    with at(given[-1]):
        if len(given) > 1 or effect.kind != "buff":
            raise DataError("only a buff can redirect or reflect, and it cannot do both")
        share = linear(getattr(effect, given[0]), rank).constant
        if not 0 <= share <= 1:
            raise DataError(f"must be from 0 to 1, but is {share:g} at rank {rank}")
    return share


def _traits(effect: schema.Effect) -> int:
    traits = sum({words.STATUSES[status] for status in effect.statuses})
    traits |= words.TRIGGERS[effect.ends_on] if effect.ends_on else 0
    traits |= words.REDIRECTS * (effect.redirect is not None) | words.REFLECTS * (effect.reflect is not None)
    if effect.kind == "buff":
        return traits | words.BUFF
    return (
        traits
        | words.DEBUFF
        | words.PULSING * bool(effect.pulse)
        | words.ROOTING * ("immobilized" in effect.statuses)
    )


def compile_roles(file: schema.RolesFile, abilities: dict[str, schema.Ability], tables: Array) -> None:
    tables["role_count"], tables["gender_count"] = len(file.roles), len(file.genders)
    for index, ceiling in enumerate(file.genders.values()):
        tables["gender_ceilings"][0, index] = _figures(ceiling)
    for index, (name, race) in enumerate(file.races.items()):
        tables["race_ceilings"][0, index] = _figures(race.ceiling)
        with at(f"races.{name}.roles"):
            for open_role in race.roles:
                known(open_role, file.roles, "role")
    for index, (name, role) in enumerate(file.roles.items()):
        row = tables["roles"][0, index]
        row["stats"] = [role.stats.get(stat, 0) for stat in words.STAT_NAMES]
        for pool in words.POOL_NAMES:
            row[f"max_{pool}"] = role.pools.get(pool, 0)
        row["weapon_min"], row["weapon_max"] = sorted(role.weapon)
        row["ceiling"] = _figures(role.ceiling)
        own = [number for number, ability in enumerate(abilities.values()) if ability.role == name]
        row["own_count"], row["own"][: len(own)] = len(own), own
        for race_index, race in enumerate(file.races.values()):
            if name in race.roles:
                row["races"][row["race_count"]] = race_index
                row["race_count"] += 1
                lenders = set(race.roles) - {name}
                lent = [
                    n for n, one in enumerate(abilities.values()) if one.borrowable and one.role in lenders
                ]
                row["borrowable_count"][race_index], row["borrowable"][race_index, : len(lent)] = (
                    len(lent),
                    lent,
                )
        if not row["race_count"]:
            raise DataError(f"roles.{name}: no race lists this role")


def _figures(ceiling: schema.Ceiling) -> list[int]:
    return [ceiling.strength, ceiling.dexterity, ceiling.intellect]
