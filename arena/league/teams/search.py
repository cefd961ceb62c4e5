"""Improving a team by many A/B tests at once.

A game says little about one change, so each pair of games tries many: two copies of the team share them out by
lot, and meet the same rival on the same walls. A change is made once the copies that had it have done clearly
better, and gives way to a new one once they have done worse.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from arena.checking import known
from arena.engine.rules.dice import derive_seed
from arena.league.teams.changes import Build, Change, Hold, Workshop
from arena.league.teams.field import Field, Outcome, Team, play_games
from arena.workers.executor import Crew

ROUND = 256  # games
_ON_TRIAL, _AT_ONCE = 36, 16  # changes in a round, and in one pair of games
# The evidence that a change needs. It grows, since a good team has more to lose by a lucky change than to gain.
_FIRST_BAR, _BAR_A_ROUND, _LAST_BAR = 30.0, 0.25, 100.0
_REJECT = -0.1  # of the bar
_LONG_BATTLE = 50


def _to_win(outcome: Outcome) -> float:
    """The margin tells much more than the result alone, and tells something even while every game is lost."""
    return 0.5 * outcome.points + outcome.own - outcome.theirs


def _to_last(outcome: Outcome) -> float:
    return (outcome.points > 0) + outcome.own + 3 * (1 if outcome.points else outcome.turns / _LONG_BATTLE)


GOALS = {"win": _to_win, "last": _to_last}


@dataclass
class _Trial:
    """`lead` sums how much better the copy with the change did, and `squares` the squares of that."""

    change: Change
    pairs: int = 0
    lead: float = 0.0
    squares: float = 0.0

    @property
    def evidence(self) -> float:
        """The lead in standard deviations of one pair, to hold against fixed bounds as in Wald's sequential test."""
        return self.lead * math.sqrt(self.pairs / self.squares) if self.squares else 0.0

    def is_open(self, bar: float) -> bool:
        """A change that makes no difference would wander between the bounds for about bar² pairs."""
        return self.evidence > _REJECT * bar and self.pairs < bar * bar / 2 + bar * self.evidence


class Search:
    """From `start`, or else from a random team. Equal arguments give equal teams, on any number of cores."""

    def __init__(
        self,
        field: Field,
        start: Team | None = None,
        hold: Hold | None = None,
        goal: str = "win",
        seed: int = 0,
    ) -> None:
        models = [build for rival in field.rivals if isinstance(rival, dict) for build in rival["units"]]
        self._workshop = Workshop(
            field.conditions.rules, hold or Hold(), models, derive_seed(seed, "changes")
        )
        self._builds = self._workshop.start(start["units"] if start else None)
        self._title = start or {"version": 1, "name": "Searched", "summary": ""}
        self._field, self._seed, self._worth = field, seed, GOALS[known(goal, GOALS, "goal")]
        self._rng = random.Random(derive_seed(seed, "lots"))
        self._trials: list[_Trial] = []

    @property
    def team(self) -> Team:
        return self._title | {"units": self._builds}

    def rounds(self, crew: Crew, advance: Callable[[int], object] = int) -> Iterator[Team]:
        """The team after each ROUND games, without end."""
        for done in itertools.count():
            self._fill()
            shared = [self._share_out() for _ in range(ROUND // 2)]
            games = [
                (self._title | {"units": builds}, number)
                for number, copies in enumerate(shared, done * len(shared))
                for builds, _ in copies
            ]
            worths = map(
                self._worth, play_games(crew, self._field, derive_seed(self._seed, "search"), games, advance)
            )
            for (_, one), (_, other) in shared:
                lead = next(worths) - next(worths)
                for trials, sign in ((one, 1), (other, -1)):
                    for trial in trials:
                        trial.pairs += 1
                        trial.lead += sign * lead
                        trial.squares += lead * lead
            self._settle(min(_LAST_BAR, _FIRST_BAR + _BAR_A_ROUND * done))
            yield self.team

    def _fill(self) -> None:
        for _ in range(20 * _ON_TRIAL):  # a small mod may allow only a few changes
            if len(self._trials) == _ON_TRIAL:
                return
            change = self._workshop.draw(self._builds)
            if self._workshop.changed(self._builds, change) and all(
                one.change != change for one in self._trials
            ):
                self._trials.append(_Trial(change))

    def _share_out(self) -> list[tuple[list[Build], list[_Trial]]]:
        """Two copies of the team, each with the changes that it got."""
        drawn = self._rng.sample(self._trials, min(_AT_ONCE, len(self._trials)))
        # A coin for each, among changes that all fit together. Even shares, or one change keeping another out,
        # would set each against more of the others than it has beside it, and flatter it: most changes do harm.
        halves: tuple[list[_Trial], ...] = ([], [])
        for trial in self._made(drawn)[1]:
            self._rng.choice(halves).append(trial)
        return [self._made(half) for half in halves]

    def _made(self, trials: list[_Trial]) -> tuple[list[Build], list[_Trial]]:
        """The team with as many of these changes as fit together. A new unit rules out others to the old one."""
        builds, made = self._builds, list[_Trial]()
        for trial in trials:
            rivals = [one.change for one in made if one.change.unit == trial.change.unit]
            if not any(_clash(trial.change, rival) for rival in rivals) and (
                changed := self._workshop.changed(builds, trial.change)
            ):
                builds = changed
                made.append(trial)
        return builds, made

    def _settle(self, bar: float) -> None:
        ranked = sorted(self._trials, key=lambda one: -one.evidence)
        self._builds, made = self._made([one for one in ranked if one.evidence > bar])
        self._trials = [
            trial
            for trial in ranked
            if trial.is_open(bar)
            and self._workshop.changed(self._builds, trial.change)
            and not any(
                one.change.unit == trial.change.unit and _clash(one.change, trial.change) for one in made
            )
        ]


def _clash(one: Change, other: Change) -> bool:
    """Whether two changes to a unit are to the same thing."""
    is_same_ability = one.drops is not None and one.drops == other.drops
    return one.is_whole or other.is_whole or is_same_ability or bool(one.fields.keys() & other.fields.keys())
