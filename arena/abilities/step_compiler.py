"""Lists of steps, compiled into linked rows of the engine's step table."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from arena.abilities import schema
from arena.abilities.formulas import Formula, call, fold, linear
from arena.checking import at, known
from arena.engine.state import vocabulary as words
from arena.engine.state.tables import MAX_STEPS
from arena.engine.state.vocabulary import NONE, RANKS
from arena.errors import DataError

SUBJECT_VARIABLES = ("max_health", "max_mana", "max_energy", "cooldown_total", "effect_count")
EFFECT_VARIABLES = (*SUBJECT_VARIABLES, "stacks", "amount", "age")
_CONDITIONS = {
    "without": 1,
    "lacks": 1,
    "is_ally": 0,
    "at_most_half": 0,
    "chance": 1,
    "last_pulse": 0,
    "rank_in": None,
}
_ZERO = (0.0, 0.0, words.CONSTANT)
NO_CONDITION = (0.0, 0, words.ALWAYS)


class Scope(NamedTuple):
    """Where steps stand: `target` is the ability's kind of target, or None inside an effect.

    With `at_cell`, the subject so far is the cell that the ability is aimed at.
    """

    rank: int
    variables: tuple[str, ...]
    target: str | None
    at_cell: bool = False


class Selector(NamedTuple):
    name: str
    around_caster: bool = False
    radius: int = 0


def read_selector(text: str, rank: int) -> Selector:
    name, arguments = call(text)
    known(name, words.SELECTOR_NAMES, "selector")
    match arguments:
        case [] if name in ("subject", "caster", "team"):
            return Selector(name)
        case [ast.Name("caster" | "subject" as centre), size] if name.endswith(("foes", "friends")):
            radius = fold(size, rank).constant
            if radius in range(10):
                return Selector(name, centre == "caster", int(radius))
    raise DataError(
        f'cannot read {text!r}; an area is written like "foes(caster, 1)", with a radius from 0 to 9'
    )


def read_condition(text: str, rank: int) -> tuple[str, Any]:
    """A condition's name and argument. `rank_in` is settled here, as always or never."""
    name, arguments = call(text)
    expected = _CONDITIONS[known(name, _CONDITIONS, "condition")]
    if expected is None:
        return "always" if rank in [fold(one, rank).constant for one in arguments] else "never", None
    if len(arguments) != expected:
        raise DataError(f"{name} takes {expected} argument{'s' * (expected != 1)}, not {len(arguments)}")
    if name == "chance":
        return name, fold(arguments[0], rank).constant
    return name, ast.unparse(arguments[0]) if arguments else None


def all_steps(steps: Sequence[schema.Step]) -> Iterator[schema.Step]:
    for step in steps:
        yield step
        yield from all_steps([*getattr(step, "then", ()), *getattr(step, "otherwise", ())])


class StepCompiler:
    """Collects `rows` in the field order of `tables.STEP`."""

    def __init__(self, effect_ids: Sequence[str]) -> None:
        self.effect_index = {name: index for index, name in enumerate(effect_ids)}
        self.rows: list[tuple[Any, ...]] = []
        self.given_amounts: set[str] = set()

    def compile(self, steps: Sequence[schema.Step], scope: Scope, field: str) -> int:
        """Return the first step's row, or NONE for an empty list."""
        following = NONE
        for place in reversed(range(len(steps))):
            with at(f"{field}[{place}]"):
                self.rows.append(self._row(steps[place], scope, following))
            following = len(self.rows) - 1
        if len(self.rows) > MAX_STEPS:
            raise DataError(f"more than {MAX_STEPS:,} steps in all, counting each rank")
        return following

    def condition(self, text: str, scope: Scope) -> tuple[float, int, int]:
        name, argument = read_condition(text, scope.rank)
        if name == "last_pulse" and scope.target:
            raise DataError("last_pulse has a meaning only inside an effect")
        which = 0
        if name == "without":
            which = words.STATUSES[known(argument, words.STATUSES, "status")]
        elif name == "lacks":
            which = self._effect_row(argument, scope.rank)
        return argument if name == "chance" else 0.0, which, words.CONDITION_NAMES.index(name)

    def _effect_row(self, name: str, rank: int) -> int:
        return self.effect_index[known(name, self.effect_index, "effect")] * RANKS + rank - 1

    def _row(self, step: schema.Step, scope: Scope, following: int) -> tuple[Any, ...]:
        def value(field: str) -> tuple[float, float, int]:
            formula: Formula | None = getattr(step, field, None)
            if formula is None:
                return _ZERO
            with at(field):
                constant, factor, variable = linear(formula, scope.rank, scope.variables)
                if constant < 0 and not variable:
                    raise DataError(f"must not be negative, but is {constant:g} at rank {scope.rank}")
            return constant, factor, words.VARIABLE_NAMES.index(variable)

        with at("to"):
            selector = read_selector(step.to, scope.rank)
        around_aim = scope.at_cell and not selector.around_caster
        inner = scope._replace(at_cell=scope.at_cell and selector.name == "subject")
        condition, which, amount = NO_CONDITION, 0, "amount"
        has_weapon = aimed = avoidable = False
        match step:
            case schema.Strike() if inner.at_cell:
                raise DataError(
                    'to: this would strike the caster; write "foes(subject, 0)" for whoever is on the cell'
                )
            case schema.Strike():
                amount, has_weapon = "weapon", step.weapon is not None
                aimed, avoidable = (step.aimed, step.avoidable) if step.step == "strike" else (False, False)
                inner = inner._replace(variables=(*scope.variables, "dealt"))
            case schema.When():
                with at("condition"):
                    condition = self.condition(step.condition, scope)
            case schema.Restore():
                which = words.POOL_NAMES.index(step.pool)
            case schema.Apply():
                with at("effect"):
                    which = self._effect_row(step.effect, scope.rank)
                if step.amount is not None:
                    self.given_amounts.add(step.effect)
            case schema.Dispel() | schema.Remove():
                amount, which = "times", words.EFFECT_CLASSES[step.effects]
            case schema.Plain(step="jump") if scope.target != "cell":
                raise DataError("jump needs an ability whose target is a cell")
            case schema.Plain(step="reset_cooldown") if scope.target is None:
                raise DataError("reset_cooldown has a meaning only inside an ability")
        kind = words.STRIKE if step.step == "dot" else words.STEP_NAMES.index(step.step)
        then, otherwise = (
            self.compile(getattr(step, name, ()), inner, name) for name in ("then", "otherwise")
        )
        return (
            value(amount), value("physical"), value("magic"), condition, which, kind,
            words.SELECTOR_NAMES.index(selector.name), selector.radius, then, otherwise, following,
            selector.around_caster, around_aim, has_weapon, aimed, avoidable,
        )  # fmt: skip
