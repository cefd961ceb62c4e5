"""Each unit's outcomes of an action, with their chances: the kernel's fates, over every roll of the weapon."""

from dataclasses import dataclass, field
from typing import Any

from arena.engine.actions import Cell
from arena.engine.forecast import fates
from arena.engine.forecast.reliance import Reliance
from arena.engine.scratch import this_thread
from arena.engine.standing import Standing
from arena.engine.state import work
from arena.engine.state.records import SIDE, new_state
from arena.engine.state.vocabulary import NONE, RANKS, STAT_NAMES
from arena.engine.state.work import NEARLY_ONE

Span = tuple[int, int]
# By a fate's kind: its chance, stats, least amounts and greatest amounts.
Fates = dict[tuple[int, ...], list[Any]]

_FINEST_ROLL = 1 / 4096  # finer than any shipped weapon's steps of one point
_MOST_TALLIES = 120


@dataclass
class Outcome:
    """One thing that can happen to a unit. A pair is the least and the most; the action's costs are not in it."""

    chance: float
    how: tuple[str, ...] = ()  # of `fates.HOW_NAMES`
    damage: Span = (0, 0)
    healing: Span = (0, 0)
    mana: Span = (0, 0)  # negative if it is burnt
    energy: Span = (0, 0)
    gains: dict[str, int] = field(default_factory=dict)  # effect: turns
    loses: list[str] = field(default_factory=list)  # once for each stack that is dispelled or stolen
    stats: dict[str, tuple[float, float]] = field(default_factory=dict)  # those that change: before, after
    to: Cell | None = None
    dies: bool = False


class Tally:
    """`is_whole` unless some outcomes may be missing, or their chances are estimates."""

    def __init__(self, view: Standing, code: int, reliance: Reliance) -> None:
        self._view, self._code, self._reliance = view, code, reliance
        self._total: Fates = {}
        self._tallies, self.is_whole = 0, True
        least = self._at(0.0)
        if reliance.weapon_rolls and self.is_whole:
            self._between(0.0, least, NEARLY_ONE, self._at(NEARLY_ONE))
        else:
            self._total = least

    def _at(self, weapon_roll: float) -> Fates:
        view, scratch, found = self._view, this_thread.scratch.logged_work, fates.new_fates()
        dice = [work.FORKED] * work.DECISIONS
        dice[work.WEAPON_ROLL] = weapon_roll
        dice[work.LUCK_ROLL] = work.FORKED if self._reliance.luck else NEARLY_ONE
        scratch["loaded"], self._tallies = dice, self._tallies + 1
        shared = (view.state, new_state(), view.rules.tables, scratch, self._code, found)
        count = fates.tally_fates(*shared, 0)
        if count < 0:
            scratch["loaded"], self.is_whole = work.FAIR, False
            count = -1 - fates.tally_fates(*shared, fates.SAMPLED_WAYS)
        columns = (found[name][:count].tolist() for name in ("kind", "chance", "stats", "low", "high"))
        return {tuple(kind): rest for kind, *rest in zip(*columns, strict=True)}

    def _between(self, low: float, least: Fates, high: float, most: Fates) -> None:
        """Halve the weapon's range until a stronger blow changes only amounts, and so fells no unit more."""
        is_alike = least.keys() == most.keys() and all(
            abs(least[one][0] - most[one][0]) < 1e-9 for one in least
        )
        if not is_alike and (self._reliance.weapon_rolls > 1 or self._tallies >= _MOST_TALLIES):
            self.is_whole = False  # Several rolls are all given one value, which shows their ends alone.
        if is_alike or high - low <= _FINEST_ROLL or self._tallies >= _MOST_TALLIES:
            for end in (least, most):
                self._add(end, (high - low) / 2 / NEARLY_ONE)
        else:
            middle = (low + high) / 2
            self._between(low, least, middle, halfway := self._at(middle))
            self._between(middle, halfway, high, most)

    def _add(self, found: Fates, weight: float) -> None:
        for kind, (chance, stats, low, high) in found.items():
            fate = self._total.setdefault(kind, [0.0, stats, low, high])
            fate[0] += chance * weight
            fate[2:] = [*map(min, fate[2], low)], [*map(max, fate[3], high)]

    def outcomes(self) -> dict[int, list[Outcome]]:
        """For each unit that anything can happen to, likeliest first. Their chances come to 1."""
        by_unit: dict[int, list[Outcome]] = {}
        for kind, fate in sorted(self._total.items()):
            by_unit.setdefault(kind[fates.UNIT], []).append(self._outcome(kind, *fate))
        for outcomes in by_unit.values():
            if (untouched := 1 - sum(one.chance for one in outcomes)) > 1e-7:
                outcomes.append(Outcome(untouched))
            outcomes.sort(key=lambda one: -one.chance)
        return by_unit

    def _outcome(
        self, kind: tuple[int, ...], chance: float, stats: list[float], *amounts: list[int]
    ) -> Outcome:
        how = tuple(name for bit, name in enumerate(fates.HOW_NAMES) if kind[fates.HOW] >> bit & 1)
        damage, healing, mana, energy = zip(*amounts, strict=True)
        outcome = Outcome(chance, how, damage, healing, mana, energy, dies=bool(kind[fates.DIES]))
        outcome.to = None if kind[fates.CELL] == NONE else divmod(kind[fates.CELL], SIDE)
        for change in kind[fates.CHANGES :][: kind[fates.CHANGE_COUNT]]:
            row, turns = divmod(change, fates.PER_ROW)
            effect = self._view.rules.effect_ids[row // RANKS]
            if turns:
                outcome.gains[effect] = turns - 1
            else:
                outcome.loses.append(effect)
        if kind[fates.CHANGE_COUNT] and not outcome.dies:
            before = self._view.state["units"]["stats"][0, kind[fates.UNIT]].tolist()
            outcome.stats = changed_stats(before, stats)
        return outcome


def changed_stats(before: list[float], after: list[float]) -> dict[str, tuple[float, float]]:
    return {name: (old, new) for name, old, new in zip(STAT_NAMES, before, after, strict=True) if old != new}
