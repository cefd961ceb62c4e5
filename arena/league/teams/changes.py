"""Small changes to a team that keep to the building rules, and to what the player holds fixed."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from arena.checking import at, known
from arena.content.teams import open_abilities
from arena.engine.rules.builds import MAX_BORROWED
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import ATTRIBUTE_NAMES, RANKS, SLOTS, TEAM_SIZE
from arena.errors import DataError

type Build = dict[str, Any]

_WEIGHT_TOTAL = 12  # weights are whole numbers that add up to this, so that people can read them


@dataclass(frozen=True)
class Hold:
    """What a search keeps: `roles` by unit (None for any), whole `units`, and `abilities` at any rank."""

    roles: Sequence[str | None] = (None,) * TEAM_SIZE
    units: Sequence[int] = ()
    abilities: Sequence[str] = ()


class Change(NamedTuple):
    """To one unit: new `fields` of its build, or an ability that it `gains`, in place of any that it `drops`."""

    unit: int
    fields: Build = {}
    drops: str | None = None
    gains: dict[str, Any] | None = None

    @property
    def is_whole(self) -> bool:
        return "role" in self.fields


class Workshop:
    """Draws changes, and makes them. `models` are builds that may be copied whole."""

    def __init__(self, rules: Rules, hold: Hold, models: Sequence[Build], seed: int) -> None:
        if len(hold.roles) != TEAM_SIZE:
            raise DataError(f'roles: expected {TEAM_SIZE}, each a role or "any", not {len(hold.roles)}')
        with at("roles"):
            self._roles = [role and known(role, rules.role_ids, "role") for role in hold.roles]
        self._named = {known(name, rules.ability_ids, "ability") for name in hold.abilities}
        if not set(hold.units) < set(range(TEAM_SIZE)):
            raise DataError("the units to keep are from 0 to 2, and at least one must be left to change")
        self._free = [unit for unit in range(TEAM_SIZE) if unit not in hold.units]
        self._rules, self._models, self._rng = rules, models, random.Random(seed)
        self._open = {
            (race, role): open_abilities(race, role, rules)
            for race, entry in rules.source["races"].items()
            for role in entry["roles"]
        }

    def start(self, given: Sequence[Build] | None) -> list[Build]:
        """The given builds, or random ones, fitted to the roles that are held."""
        if given is None and (self._named or len(self._free) < TEAM_SIZE):
            raise DataError("to keep a unit or an ability, give a team to start from")
        builds = []
        for unit, role in enumerate(self._roles):
            fits = given and role in (None, given[unit]["role"])
            if given and not fits and unit not in self._free:
                raise DataError(
                    f"roles: unit {unit} is kept, so it stays a {given[unit]['role']}, not a {role}"
                )
            builds.append(given[unit] if given and fits else self._random_build(role))
        self._kept = [self._named & _carried(build) for build in builds]
        if missing := self._named.difference(*self._kept):
            raise DataError(f"the team cannot keep {min(missing)}, since no unit carries it")
        return builds

    def changed(self, builds: Sequence[Build], change: Change) -> list[Build] | None:
        """None if the change is not allowed, no longer fits or changes nothing."""
        old = builds[change.unit]
        new = old | change.fields
        if change.gains:
            if change.drops and change.drops not in _carried(old):
                return None
            kept = [change.gains if one["id"] == change.drops else one for one in old["abilities"]]
            new["abilities"] = kept if change.drops else [*kept, change.gains]
        if (new["race"], new["role"]) not in self._open:
            return None
        names, (own, lent) = _carried(new), self._open[new["race"], new["role"]]
        is_legal = (
            len(names) == len(new["abilities"]) <= SLOTS
            and names <= {*own, *lent}
            and len(names.difference(own)) <= MAX_BORROWED
        )
        is_held = self._roles[change.unit] in (None, new["role"]) and self._kept[change.unit] <= names
        if new == old or not (is_legal and is_held):
            return None
        return [*builds[: change.unit], new, *builds[change.unit + 1 :]]

    def draw(self, builds: Sequence[Build]) -> Change:
        """A change that may or may not turn out to be allowed."""
        kinds = {self._swap: 8, self._rerank: 7, self._reweigh: 2, self._rebody: 1, self._rebuild: 2}
        [kind] = self._rng.choices(list(kinds), list(kinds.values()))
        return kind(self._rng.choice(self._free), builds)

    def _swap(self, unit: int, builds: Sequence[Build]) -> Change:
        build, rng = builds[unit], self._rng
        own, lent = self._open[build["race"], build["role"]]
        if not own + lent:
            return Change(unit)
        gains = {"id": rng.choice(own + lent), "rank": rng.randint(1, RANKS)}
        if rng.random() < 0.4:  # what serves another unit is likelier to serve this one
            others = [one for other in (*builds, *self._models) for one in other["abilities"]]
            gains = rng.choice([one for one in others if one["id"] in own + lent] or [gains])
        is_full = len(build["abilities"]) == SLOTS or (build["abilities"] and rng.random() < 0.2)
        return Change(unit, drops=rng.choice(build["abilities"])["id"] if is_full else None, gains=gains)

    def _rerank(self, unit: int, builds: Sequence[Build]) -> Change:
        if not builds[unit]["abilities"]:
            return Change(unit)
        name = self._rng.choice(builds[unit]["abilities"])["id"]
        return Change(unit, drops=name, gains={"id": name, "rank": self._rng.randint(1, RANKS)})

    def _reweigh(self, unit: int, builds: Sequence[Build]) -> Change:
        """Part or all of the way towards a corner of the triangle."""
        weights, corner = builds[unit]["weights"], self._rng.choice(ATTRIBUTE_NAMES)
        pull, total = self._rng.choice((0.25, 0.5, 1)), sum(weights.values())
        shares = {name: (1 - pull) * weights[name] / total + pull * (name == corner) for name in weights}
        return Change(
            unit, {"weights": {name: round(_WEIGHT_TOTAL * share) for name, share in shares.items()}}
        )

    def _rebody(self, unit: int, builds: Sequence[Build]) -> Change:
        return Change(unit, self._body(builds[unit]["role"]))

    def _rebuild(self, unit: int, builds: Sequence[Build]) -> Change:
        role = self._roles[unit]
        models = [one for one in (*builds, *self._models) if role in (None, one["role"])]
        return Change(
            unit, self._rng.choice(models) if self._rng.random() < 0.8 else self._random_build(role)
        )

    def _body(self, role: str) -> Build:
        race = self._rng.choice([race for race, open_role in self._open if open_role == role])
        return {"race": race, "gender": self._rng.choice(list(self._rules.source["genders"]))}

    def _random_build(self, role: str | None) -> Build:
        rng = self._rng
        role = role or rng.choice(self._rules.role_ids)
        body, (low, high) = self._body(role), sorted(rng.randint(0, _WEIGHT_TOTAL) for _ in range(2))
        own, lent = self._open[body["race"], role]
        offered = own + rng.sample(lent, min(MAX_BORROWED, len(lent)))
        names = rng.sample(offered, min(SLOTS, len(offered)))
        return {
            "race": body["race"],
            "role": role,
            "gender": body["gender"],
            "weights": dict(zip(ATTRIBUTE_NAMES, (low, high - low, _WEIGHT_TOTAL - high), strict=True)),
            "abilities": [{"id": name, "rank": rng.randint(1, RANKS)} for name in names],
        }


def _carried(build: Build) -> set[str]:
    return {ability["id"] for ability in build["abilities"]}
