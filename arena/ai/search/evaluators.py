"""An evaluation as Python holds it: its context, and the steps of a search under it."""

from abc import ABC, abstractmethod
from typing import ClassVar

from arena.ai.search.drivers import Driver
from arena.ai.search.tree import this_thread
from arena.engine.battle import Battle
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules


class Evaluator(ABC):
    context: Array

    @abstractmethod
    def value(self, battle: Battle, team: int) -> float: ...

    @abstractmethod
    def open_root(self, tree: Array, battle: Battle) -> None: ...

    @abstractmethod
    def rate_children(self, tree: Array, rules: Rules) -> None:
        """Try the actions of the node that is open. Their scores may be put off until `flush`."""

    def flush(self, tree: Array, rules: Rules) -> bool:
        """Give any scores that were put off, and return whether there were any."""
        return False

    def check(self) -> None:  # noqa: B027 (most cannot fail)
        """Raise if the evaluation failed inside a kernel, which cannot."""


class CompiledEvaluator(Evaluator):
    """The driver belongs to the class, so that an agent pickles without machine code."""

    driver: ClassVar[Driver]

    def tables_of(self, rules: Rules) -> Array:
        """Asked for before each use, so that an evaluation can get ready for these rules."""
        return rules.tables

    def decide(self, tree: Array, rules: Rules, state: Array, seed: int) -> int:
        """A whole search in one call."""
        return self.driver.decide(self.context, tree, self.tables_of(rules), state, seed)

    def play_turns(self, battle: Battle, end: int, seed: int) -> None:
        self.driver.play_turns(
            self.context, this_thread.tree, self.tables_of(battle.rules), battle.state, end, seed
        )

    def value(self, battle: Battle, team: int) -> float:
        return self.driver.value(
            self.context, this_thread.tree, self.tables_of(battle.rules), battle.state, team
        )

    def open_root(self, tree: Array, battle: Battle) -> None:
        self.driver.open_one(self.context, tree, self.tables_of(battle.rules), battle.state)

    def rate_children(self, tree: Array, rules: Rules) -> None:
        self.driver.rate_one(self.context, tree, self.tables_of(rules))
