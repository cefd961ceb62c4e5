"""Abilities and effects in words, made from their data so that the two cannot disagree."""

import functools
from collections.abc import Sequence
from typing import Any

from arena.abilities import schema
from arena.abilities.compiler import target_at
from arena.abilities.formulas import Formula, linear
from arena.abilities.step_compiler import EFFECT_VARIABLES, read_condition, read_selector
from arena.checking import known
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import RANKS
from arena.errors import DataError
from arena.numbers import takes_plain

_SHARES_OF = {
    "amount": "the blow that caused it", "dealt": "the damage dealt", "max_health": "maximum health",
    "max_mana": "maximum mana", "max_energy": "maximum energy",
}  # fmt: skip
_PER = {
    "stacks": "per stack", "age": "for each turn it has lasted",
    "cooldown_total": "per turn of cooldown on the target", "effect_count": "per effect on the target",
}  # fmt: skip
_CLASSES = {
    "buffs": "buff",
    "debuffs": "debuff",
    "pulsing": "damaging debuff",
    "rooting": "immobilizing debuff",
}
_STATUSES = {
    "physical_immune": "immune to physical damage", "magic_immune": "immune to magic",
    "control_immune": "immune to control", "locked": "locked against dispels and theft",
    "free_mana": "pays no mana", "revealed": "abilities are revealed",
}  # fmt: skip
_CELL = "the chosen cell"
_ENDINGS = {"damage": "it deals or takes damage", "miss": "it misses", "cast": "its next ability"}
_PLAIN = {
    "steal": "steals a random buff from {}", "knock_back": "knocks {} back", "pull": "pulls {} to the caster",
    "jump": "jumps to the chosen cell", "reset_cooldown": "has no cooldown",
}  # fmt: skip


@takes_plain
def describe_ability(rules: Rules, ability: str, rank: int) -> dict[str, Any]:
    """An ability's figures at one rank, with `text` for what it does and `effects` for what it applies."""
    name = known(ability, rules.ability_index, "ability")
    data, writer = _file(rules).abilities[name], _Writer(rules, rank)
    target = target_at(data, rank)
    sentences = ["Charges to the target"] if data.charge else []
    at_cell = target == "cell" and rules.source["options"].get("cell_areas")
    subject = _CELL if at_cell else "the caster" if target in ("self", "cell") else "the target"
    sentences += writer.clauses(data.do, subject)
    if data.requires:
        sentences.append(f"usable only if {writer.condition(data.requires, 'the target')}")
    row = rules.ability_rows[rules.ability_index[name] * RANKS + rank - 1]
    return {
        "id": name, "name": data.name, "role": data.role, "borrowable": data.borrowable, "kind": data.kind,
        "rank": rank, "target": target, "jumps": bool(row["jumps"]),
        **{field: int(row[field]) for field in ("range", "energy", "mana", "cooldown")},
        "useClass": rules.use_class(name),
        "text": _paragraph(sentences),
        "effects": [describe_effect(rules, effect, rank) for effect in dict.fromkeys(writer.applied)],
    }  # fmt: skip


@takes_plain
def describe_effect(rules: Rules, effect: str, rank: int) -> dict[str, Any]:
    name = known(effect, rules.effect_index, "effect")
    data, writer = _file(rules).effects[name], _Writer(rules, rank)
    sentences = [", ".join(_STATUSES.get(status, status) for status in data.statuses)]
    mods = {stat: linear(formula, rank, ("stacks",)) for stat, formula in data.mods.items()}
    changes = []
    for stat, (constant, factor, variable) in mods.items():
        if constant or factor:
            size = _number(100 * (constant + factor), "+")
            changes.append(f"{stat.replace('_', ' ')} {size}%{' per stack' if variable else ''}")
    if changes:
        sentences.append(f"as a share of the stat itself: {', '.join(changes)}")
    if data.move_cost is not None:
        sentences.append(f"a move costs {writer.amount(data.move_cost, 'energy')}")
    if data.redirect is not None:
        sentences.append(f"its caster takes {writer.percent(data.redirect)} of the holder's damage instead")
    if data.reflect is not None:
        sentences.append(f"returns {writer.percent(data.reflect)} of damage taken")
    for heading, steps in (("on arrival", data.on_gain), ("every turn", data.pulse)):
        if steps:
            sentences.append(f"{heading}: {'; '.join(writer.clauses(steps, 'the holder'))}")
    if data.max_stacks > 1:
        sentences.append(f"stacks up to {data.max_stacks} times")
    if data.ends_on:
        sentences.append(f"ends {'after' if data.ends_on == 'cast' else 'when'} {_ENDINGS[data.ends_on]}")
    return {
        "id": name, "name": data.name, "kind": data.kind, "school": data.school, "rank": rank,
        "duration": writer.duration(name), "text": _paragraph(sentences),
    }  # fmt: skip


@functools.lru_cache(maxsize=8)
def _file(rules: Rules) -> schema.AbilitiesFile:
    return schema.AbilitiesFile(**{key: rules.source[key] for key in ("version", "abilities", "effects")})


def _paragraph(sentences: list[str]) -> str:
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences if sentence)


def _number(value: float, sign: str = "") -> str:
    return f"{round(value, 2):{sign}g}"


class _Writer:
    """Words for steps at one rank."""

    def __init__(self, rules: Rules, rank: int) -> None:
        if rank not in range(1, RANKS + 1):
            raise DataError(f"rank must be from 1 to {RANKS}, not {rank}")
        self.rules, self.rank = rules, rank
        self.applied: list[str] = []

    def duration(self, effect: str) -> int:
        return int(
            self.rules.effect_rows["duration"][self.rules.effect_index[effect] * RANKS + self.rank - 1]
        )

    def percent(self, formula: Formula) -> str:
        return f"{_number(100 * linear(formula, self.rank).constant)}%"

    def amount(self, formula: Formula, unit: str, scale: int = 1) -> str:
        constant, factor, variable = linear(formula, self.rank, (*EFFECT_VARIABLES, "dealt"))
        gap = "" if unit.startswith("%") else " "
        parts = [f"{_number(scale * constant)}{gap}{unit}"] if constant or not variable else []
        if variable in _SHARES_OF:
            parts.append(f"{unit} equal to {_number(100 * factor)}% of {_SHARES_OF[variable]}")
        elif variable:
            parts.append(f"{_number(scale * factor)}{'' if parts else gap + unit} {_PER[variable]}")
        return " plus ".join(parts)

    def condition(self, text: str, subject: str) -> str:
        name, argument = read_condition(text, self.rank)
        if name == "without":
            return f"{subject} is not {_STATUSES.get(argument, argument)}"
        if name == "lacks":
            return f"{subject} does not have {self.rules.effect_name(argument)}"
        if name == "chance":
            return f"a chance of {_number(100 * argument)}% comes up"
        return {
            "is_ally": f"{subject} is an ally",
            "at_most_half": f"{subject} has at most half health",
            "last_pulse": "this is the last turn",
        }.get(name, name)

    def clauses(self, steps: Sequence[schema.Step], subject: str) -> list[str]:
        return [clause for step in steps if (clause := self._clause(step, subject))]

    def _joined(self, steps: Sequence[schema.Step], subject: str) -> str:
        return " and ".join(self.clauses(steps, subject))

    def _whom(self, step: schema.Step, subject: str) -> str:
        name, around_caster, radius = read_selector(step.to, self.rank)
        area = f"within {radius} of {'the caster' if around_caster else subject}"
        area = f"on {_CELL}" if area == f"within 0 of {_CELL}" else area
        return {
            "subject": subject, "caster": "the caster", "team": "the whole team", "foes": f"each enemy {area}",
            "other_foes": f"each other enemy {area}", "friends": f"each ally {area}",
        }[name]  # fmt: skip

    def _clause(self, step: schema.Step, subject: str) -> str:
        whom = self._whom(step, subject)
        if whom == _CELL and not isinstance(step, schema.When | schema.ToHit):
            whom = "the caster"  # only an area lies around the cell
        inner = "it" if whom.startswith("each") else whom
        match step:
            case schema.Strike():
                sizes = (
                    (step.weapon, "% weapon damage", 100),
                    (step.physical, "physical damage", 1),
                    (step.magic, "magic damage", 1),
                )
                damage = " and ".join(self.amount(*size) for size in sizes if size[0])  # type: ignore[arg-type]
                after = f"; if that lands, {self._joined(step.then, inner)}" if step.then else ""
                return f"deals {damage} to {whom}{after}"
            case schema.ToHit():
                return f"on a hit{'' if whom == subject else f' against {whom}'}, {self._joined(step.then, inner)}"
            case schema.When():
                return self._branch(step, whom, inner)
            case schema.Amount(step="heal"):
                return f"heals {whom} for {self.amount(step.amount, 'health')}"
            case schema.Amount():
                return f"costs {whom} {self.amount(step.amount, 'mana')}"
            case schema.Restore():
                return f"gives {whom} {self.amount(step.amount, step.pool)}"
            case schema.Apply():
                self.applied.append(step.effect)
                turns = self.duration(step.effect)
                lasting = f" for {turns} turn{'s' * (turns > 1)}" if turns else ""
                return f"puts {self.rules.effect_name(step.effect)} on {whom}{lasting}"
            case schema.Dispel():
                count = self.amount(step.times, f"random {_CLASSES[step.effects]}")
                return f"removes {count}{'s' * (not count.startswith('1 '))} from {whom}"
            case schema.Remove():
                return f"removes every {_CLASSES[step.effects]} from {whom}"
        return _PLAIN[step.step].format(whom)

    def _branch(self, step: schema.When, whom: str, inner: str) -> str:
        condition = self.condition(step.condition, "the caster" if inner == _CELL else inner)
        if condition in ("always", "never"):
            return self._joined(step.then if condition == "always" else step.otherwise, whom)
        then, otherwise = self._joined(step.then, inner), self._joined(step.otherwise, inner)
        each = f"for {whom}, " if inner == "it" and whom != "it" else ""
        if otherwise:
            if step.condition == "last_pulse":
                return f"{each}{otherwise}, but on the last turn instead {then or 'does nothing'}"
            # In brackets, so that "otherwise" cannot be read as belonging to a condition inside.
            then = f"({then})" if ";" in then or " if " in then or "unless" in then else then
            return f"{each}if {condition}, {then or 'does nothing'}; otherwise {otherwise}"
        return each + (
            f"{then}, unless {condition.replace(' is not ', ' is ')}"
            if " is not " in condition
            else f"{then} if {condition}"
        )
