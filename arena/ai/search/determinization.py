"""Turning a view into a battle that fits it, with a prior over the enemy's builds."""

import random
from collections.abc import Sequence

import numpy as np

from arena.content.rules import default_rules
from arena.content.setups import TeamChoice, resolve_team
from arena.content.teams import loadouts
from arena.engine.battle import Battle, View
from arena.engine.rules.secrecy import guess_one
from arena.engine.state.records import Array, Unit
from arena.engine.state.rule_set import Rules
from arena.engine.state.tables import LOADOUT, Loadout
from arena.engine.state.vocabulary import REVEALED, SLOTS, SPECTATOR, TEAM_SIZE, UNITS
from arena.errors import DataError
from arena.jit.kernel import entry, kernel


@kernel
def fits(unit: Unit, loadout: Loadout) -> bool:
    """Whether all that a view shows of a unit agrees with this build."""
    agrees = unit.role == loadout.role
    for which in range(3):
        agrees &= unit.attributes[which] == loadout.attributes[which]
    for slot in range(unit.slot_count):
        agrees &= _place_in(loadout.abilities, loadout.slot_count, unit.abilities[slot]) < SLOTS
    return agrees


@kernel
def _place_in(rows: Array, count: int, row: int) -> int:
    for place in range(count):
        if rows[place] == row:
            return place
    return SLOTS


@kernel
def is_unknown(unit: Unit) -> bool:
    """Whether an enemy may carry more than it has shown."""
    return not unit.seen_all and not unit.traits & REVEALED


@kernel
def assume(unit: Unit, loadout: Loadout) -> None:
    """Give a unit those abilities of a build that it has not shown."""
    for slot in range(loadout.slot_count):
        is_new = _place_in(unit.abilities, unit.slot_count, loadout.abilities[slot]) == SLOTS
        if is_new and unit.slot_count < SLOTS:
            unit.abilities[unit.slot_count] = loadout.abilities[slot]
            unit.slot_count += 1


@entry
def _draw_build(state: Array, view: Array, index: int, builds: Array, weights: Array, roll: float) -> None:
    shown, total = view[0].units[index], 0.0
    for place in range(len(builds) if is_unknown(shown) else 0):
        total += weights[place] * fits(shown, builds[place])
    left = roll * total
    for place in range(len(builds) if total else 0):
        left -= weights[place] * fits(shown, builds[place])
        if left < 0:
            unit = state[0].units[index]
            for slot in range(shown.slot_count, SLOTS):
                unit.abilities[slot] = 0
            unit.slot_count = shown.slot_count
            assume(unit, builds[place])
            return


class BuildPrior:
    """The teams that an enemy is likely to field: by default, the presets. `weights` say how likely each is."""

    def __init__(
        self,
        teams: Sequence[TeamChoice] | None = None,
        weights: Sequence[float] | None = None,
        rules: Rules | None = None,
    ) -> None:
        self.rules = rules or default_rules()
        if not isinstance(teams, list | tuple | None):
            raise DataError(f"teams: expected a list of teams, not {teams!r:.100}")
        chosen = [resolve_team(team, self.rules) for team in (self.rules.presets if teams is None else teams)]
        known = [team for team in chosen if isinstance(team, dict)]
        if len(known) < len(chosen):
            raise DataError("teams: each must be a preset's id, a team file or a team")
        shares = np.ones(len(known)) if weights is None else np.array(weights, np.float64)
        if shares.shape != (len(known),) or not (np.isfinite(shares) & (shares >= 0)).all():
            raise DataError(f"weights: expected {len(known)} numbers of at least 0, one for each team")
        self.builds = np.array([build for team in known for build in loadouts(team, self.rules)], LOADOUT)
        self.weights = shares.repeat(TEAM_SIZE)


def determinize(view: View, seed: int = 0, prior: BuildPrior | None = None) -> Battle:
    """A battle that fits a view, with fresh dice.

    Each enemy gets one of the prior's builds that agrees with all it has shown, or else a guess from its role.
    """
    if prior and prior.rules.digest != view.rules.digest:
        raise DataError("the prior is for other rules: make it with rules=view.rules")
    battle, seed = Battle(view.memory, view.rules), int(seed) % 2**63
    guess_one(battle.state, view.rules.tables, SPECTATOR if view.team is None else view.team, seed)
    if prior:
        rng = random.Random(seed)
        for index in range(UNITS):
            if index // TEAM_SIZE != view.team:
                _draw_build(battle.state, view.state, index, prior.builds, prior.weights, rng.random())
    return battle
