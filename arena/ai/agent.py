"""What an AI is, and how it may show its reasons."""

import random
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, runtime_checkable

from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.refusals import IllegalActionError, Refusal
from arena.numbers import plain

# How the option that searching agents share is described to players.
NODES = "How many positions it looks at for each choice. More is stronger, and slower."


@runtime_checkable
class Agent(Protocol):
    def act(self, view: View) -> Action:
        """Choose one of `view.legal_actions()`."""


class Line(NamedTuple):
    """Actions played one after another, and the value of where they end."""

    actions: tuple[Action, ...]
    value: float


@dataclass
class Explanation:
    """What an agent's optional `explain(view)` returns. Fill in the parts that suit it.

    `scores` are named numbers, `values` rate single actions (`measure` says in what), `lines` are
    plans, best first, and each of `boards` is a value for every cell, indexed [x][y].
    """

    action: Action
    summary: str = ""
    scores: dict[str, float] = field(default_factory=dict)
    values: dict[Action, float] = field(default_factory=dict)
    measure: str = "value"
    lines: list[Line] = field(default_factory=list)
    boards: dict[str, list[list[float]]] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        written = {
            "action": self.action.to_json(),
            "summary": self.summary,
            "scores": self.scores,
            "values": [{"action": action.to_json(), "value": value} for action, value in self.values.items()],
            "measure": self.measure,
            "lines": [
                {"actions": [a.to_json() for a in line.actions], "value": line.value} for line in self.lines
            ],
            "boards": self.boards,
        }
        return plain(written)

    def __str__(self) -> str:
        rows = [f"{self.action}: {self.summary}".rstrip(": ")]
        rows += [f"{value:12.2f}  {name}" for name, value in self.scores.items()]
        rows += [f"{value:12.2f}  {self.measure} of {action}" for action, value in self.values.items()]
        rows += [f"{line.value:12.2f}  {' > '.join(map(str, line.actions))}" for line in self.lines]
        return "\n".join(rows)


def guess_seed(seed: int) -> int:
    """An agent's seed, of any size, as one that kernels can take and add a turn to."""
    return random.Random(plain(seed)).getrandbits(48)


def require_turn(view: View) -> None:
    if view.team != view.team_to_act or view.result:
        code = Refusal.BATTLE_OVER if view.result else Refusal.NOT_YOUR_TURN
        raise IllegalActionError(code, "An agent needs the view of the team to act, in a battle that is on")


def choices(view: View) -> list[Action]:
    """The legal actions, or an error if this team has nothing to decide."""
    require_turn(view)
    return view.legal_actions()
