"""A labelled sample. It keeps the view and the action, so it outlives any change of a network's inputs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from arena.ai.mlp.matcher import class_table
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.state.records import BATTLE, Array
from arena.engine.state.rule_set import Rules


class Sample(NamedTuple):
    """`chooser` is whoever chose the action. Samples of one `battle` are never split for validation."""

    view: View
    action: Action
    chooser: str
    battle: str


class Pair(NamedTuple):
    """The form that FOTM's author used: inputs and wanted scores, with no position behind them."""

    input: Array
    output: Array


def wanted_scores(sample: Sample | Pair) -> Array:
    """The seven behaviour scores that it teaches: its action's `useClass` in its position."""
    if isinstance(sample, Pair):
        return sample.output
    return class_table(sample.view)[sample.view.legal_actions().index(sample.action)]


class Coded(NamedTuple):
    """A column with few different values: row i has `values[places[i]]`."""

    values: list[Any]
    places: Array

    @classmethod
    def of(cls, column: Sequence[Any]) -> "Coded":
        places = {value: place for place, value in enumerate(dict.fromkeys(column))}
        return cls(list(places), np.fromiter(map(places.get, column), np.int32, len(column)))

    def at(self, row: int) -> Any:
        return self.values[self.places[row]]

    def counts(self) -> Counter[Any]:
        return +Counter(dict(zip(self.values, np.bincount(self.places).tolist(), strict=False)))


@dataclass(frozen=True)
class Block(Sequence[Sample]):
    """Samples as arrays, for work on many at once: their views' records, and their actions' codes."""

    states: Array
    codes: Array
    rules: Coded
    choosers: Coded
    battles: Coded

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> "Block":
        if isinstance(samples, Block):
            return samples
        views, actions, choosers, battles = zip(*samples, strict=True) if samples else [()] * 4
        states = np.frombuffer(bytearray().join([view.memory for view in views]), BATTLE)
        codes = np.array(
            [view.rules.codes[action] for view, action in zip(views, actions, strict=True)], np.int16
        )
        return cls(states, codes, *map(Coded.of, ([view.rules for view in views], choosers, battles)))

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return [self[one] for one in range(len(self))[row]]
        rules, view = self.rules.at(row), View(self.states[row].tobytes(), self.rules.at(row), None)
        view.team = view.team_to_act
        return Sample(
            view, rules.actions[self.codes[row].item()], self.choosers.at(row), self.battles.at(row)
        )

    def by_rules(self) -> Iterator[tuple[Rules, Array]]:
        """Each set of rules, with the rows that are under it."""
        return (
            (rules, np.flatnonzero(self.rules.places == place))
            for place, rules in enumerate(self.rules.values)
        )
