"""The shape of abilities.json and roles.json. Attribute docstrings become an editor's hints."""

import json
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError, WrapValidator

from arena.abilities import formulas
from arena.checking import AnyCase, Id, Model, Title, as_id
from arena.engine.state import tables
from arena.engine.state.vocabulary import (
    BEHAVIOUR_NAMES,
    EFFECT_CLASSES,
    POOL_NAMES,
    RANKS,
    STAT_NAMES,
    STATUS_NAMES,
    TARGET_NAMES,
    TRIGGERS,
)


def _expecting(what: str) -> WrapValidator:
    """One plain message in place of one for each branch of a union."""

    def validate(value: Any, handler: Any) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(f"expected {what}, or a list of {RANKS} with one for each rank") from None

    return WrapValidator(validate)


def _named_step(step: Any) -> Any:
    return step | {"step": as_id(step["step"])} if isinstance(step, dict) and "step" in step else step


if TYPE_CHECKING:
    type Formula = formulas.Formula
    type Behaviour = str
    type Stat = str
    type Status = str
    type Trigger = str
    type Pool = str
    type EffectClass = str
    type Target = str | list[str]
else:
    _PER_RANK = Field(min_length=RANKS, max_length=RANKS)
    _Term = int | float | str
    Formula = Annotated[_Term | Annotated[list[_Term], _PER_RANK], _expecting("a number or a formula")]
    Behaviour = Literal[BEHAVIOUR_NAMES]
    Stat, Status, Trigger, Pool, EffectClass, _Target = (
        Annotated[Literal[tuple(names)], AnyCase]
        for names in (STAT_NAMES, STATUS_NAMES, TRIGGERS, POOL_NAMES, EFFECT_CLASSES, TARGET_NAMES)
    )
    Target = Annotated[_Target | Annotated[list[_Target], _PER_RANK], _expecting(" / ".join(TARGET_NAMES))]

UseClass = dict[Behaviour, Annotated[int | float, Field(ge=0, le=1)]]


class BaseStep(Model):
    to: str = "subject"
    """Whom it is carried out on: caster, team, foes(c, n), other_foes(c, n) or friends(c, n), where c is
    caster or subject and n a radius."""


class Strike(BaseStep):
    """An attack. A dot is one that cannot miss, be dodged or be blocked."""

    step: Literal["strike", "dot"]
    weapon: Formula | None = None
    """A multiple of the weapon's damage."""
    physical: Formula = 0
    """Scaled by attack power."""
    magic: Formula = 0
    """Scaled by spell power."""
    aimed: bool = True
    """Each subject needs a hit roll."""
    avoidable: bool = True
    """It can be dodged and blocked."""
    then: list["Step"] = []
    """Run on each subject that it lands on; `dealt` is its damage."""


class ToHit(BaseStep):
    """A hit roll, without damage."""

    step: Literal["to_hit"]
    then: list["Step"]


class When(BaseStep):
    step: Literal["when"]
    condition: str
    """without(status), lacks(effect), is_ally, at_most_half, rank_in(ranks), chance(p) or last_pulse."""
    then: list["Step"] = []
    otherwise: list["Step"] = []


class Amount(BaseStep):
    """Healing is scaled by spell power and can crit."""

    step: Literal["heal", "burn_mana"]
    amount: Formula


class Restore(BaseStep):
    """Adds exactly the amount."""

    step: Literal["restore"]
    pool: Pool
    amount: Formula


class Apply(BaseStep):
    step: Literal["apply"]
    effect: Id
    amount: Formula | None = None
    """Kept in the effect, for its pulse to read."""


class Dispel(BaseStep):
    """Takes one stack of a random effect, `times` times."""

    step: Literal["dispel"]
    effects: EffectClass
    times: Formula = 1


class Remove(BaseStep):
    """Removes every effect of the class."""

    step: Literal["remove"]
    effects: EffectClass


class Plain(BaseStep):
    step: Literal["steal", "knock_back", "pull", "jump", "reset_cooldown"]


Step = Annotated[
    Strike | ToHit | When | Amount | Restore | Apply | Dispel | Remove | Plain,
    Field(discriminator="step"),
    BeforeValidator(_named_step),
]


class Ability(Model):
    name: Title
    role: Id
    borrowable: bool = False
    """Other roles of the same race may carry it."""
    kind: Annotated[Literal["weapon", "spell"], AnyCase]
    """Being disarmed stops weapon abilities, and being silenced stops spells."""
    target: Target
    range: Formula
    energy: Formula
    mana: Formula
    cooldown: Formula
    use_class: UseClass = Field(alias="useClass")
    """What it is for, as the neural AI sees it. A behaviour left out is 0."""
    requires: str | None = None
    """A condition on the target: without(status), lacks(effect), is_ally or at_most_half."""
    charge: bool = False
    """The caster first closes in on the target; if it cannot, the ability fizzles."""
    do: list[Step]


class Effect(Model):
    name: Title
    kind: Annotated[Literal["buff", "debuff"], AnyCase]
    school: Annotated[Literal["magic", "physical"], AnyCase]
    """Which immunity refuses it, if it is a debuff."""
    duration: Formula | None = None
    """In turns. Leave it out for a permanent effect."""
    max_stacks: int = Field(1, ge=1, le=100)
    use_class: UseClass = Field(alias="useClass")
    statuses: list[Status] = []
    mods: dict[Stat, Formula] = {}
    """Added to the stat's multiplier; may use `stacks`."""
    move_cost: Formula | None = None
    redirect: Formula | None = None
    """The share of incoming damage that goes to the effect's caster."""
    reflect: Formula | None = None
    """The share of incoming damage that is returned."""
    keeps_caster: bool = False
    """Even when stolen."""
    ends_on: Trigger | None = None
    pulse: list[Step] = []
    """Run on arrival, on each new stack and after every turn."""
    on_gain: list[Step] = []


class AbilitiesFile(Model):
    """Arena's abilities and effects. A formula is arithmetic in the rank r, such as "100 + 50*r"."""

    json_schema: str | None = Field(None, alias="$schema", exclude=True)
    version: Literal[1]
    abilities: dict[Id, Ability] = Field(max_length=tables.MAX_KINDS)
    effects: dict[Id, Effect] = Field(max_length=tables.MAX_KINDS)


Figure = Annotated[int, Field(ge=0, le=1000)]


class Ceiling(Model):
    strength: Figure
    dexterity: Figure
    intellect: Figure


class Role(Model):
    ceiling: Ceiling
    weapon: tuple[Annotated[int, Field(ge=0, le=100_000)], Annotated[int, Field(ge=0, le=100_000)]]
    pools: dict[Pool, Annotated[int, Field(ge=0, le=100_000)]] = {}
    """Added to the maxima."""
    stats: dict[Stat, Annotated[int | float, Field(ge=0, le=1000)]] = {}


class Race(Model):
    ceiling: Ceiling
    roles: list[Id]


class RolesFile(Model):
    version: Literal[1]
    roles: dict[Id, Role] = Field(min_length=1, max_length=tables.MAX_ROLES)
    races: dict[Id, Race] = Field(min_length=1, max_length=tables.MAX_RACES)
    genders: dict[Id, Ceiling] = Field(min_length=1, max_length=tables.MAX_GENDERS)


if __name__ == "__main__":  # python -m arena.abilities.schema rewrites the schema for editors
    Path(str(files("arena.data")), "abilities.schema.json").write_text(
        json.dumps(AbilitiesFile.model_json_schema(), indent=2) + "\n", "utf-8"
    )
