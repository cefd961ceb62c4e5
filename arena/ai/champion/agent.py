"""The `champion` agent."""

import time
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from arena.ai.agent import NODES, Explanation, Line, choices, guess_seed, require_turn
from arena.ai.champion.budget import share_out
from arena.ai.champion.planning import new_mind, set_effort
from arena.ai.champion.rollouts import find_rivals, replay, roll_out
from arena.ai.champion.value import learn_names, load_value_network
from arena.ai.search.halving import halve
from arena.ai.search.tree import MAX_DEPTH, this_thread
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.state.vocabulary import END_TURN

_SEEDS_A_TURN = 1000
_PLANNED = 2  # the search's value of a line counts as this many replays
_NODES_A_CHORE = 7  # in a usual roll-out
_HOPELESS = 0.3  # a line this far behind the best gets no roll-outs


class ChampionAgent:
    """Plans its turn, then plays its best lines on for four turns, on fresh dice and guesses each time.

    It stops at `nodes` positions, which is repeatable, or after `seconds`, if that comes first. `evaluation=hand`
    runs the same search on the hand-written evaluation.
    """

    def __init__(
        self,
        seed: int = 0,
        nodes: Annotated[int, Field(ge=100, le=200_000, description=NODES)] = 30_000,
        seconds: Annotated[float, Field(gt=0)] | None = None,
        weights: Path | None = None,
        evaluation: Literal["network", "hand"] = "network",
    ) -> None:
        self.seed = guess_seed(seed)
        self.nodes, self.seconds = nodes, seconds
        self._weights, self._has_network = weights, evaluation == "network"
        self._load()

    def _load(self) -> None:
        network = load_value_network(self._weights) if self._has_network else None
        self._mind, self._tags = new_mind(network), network.tags if network else ()

    # A server keeps each bot as a pickle between its actions, so the network is left out.
    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_mind", "_tags")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load()

    @property
    def last_nodes(self) -> int:
        return self._mind["positions"].item()

    def _spent(self) -> int:
        """Where a turn has few choices, the positions are few and the time goes on chores."""
        return max(self.last_nodes, _NODES_A_CHORE * self._mind["chores"].item())

    def best_lines(self, view: View) -> list[Line]:
        """Best first. A value is the expected result, from -1 to 1, with a little for the margin."""
        require_turn(view)
        deadline = time.perf_counter() + (self.seconds or np.inf)
        mind, seed, budget = self._mind, self.seed + _SEEDS_A_TURN * view.turn, share_out(self.nodes)
        shared = (mind, this_thread.tree, view.rules.tables, view.state)
        learn_names(mind["judge"][0], self._tags, view.rules)
        mind["positions"], mind["chores"], mind["team"] = 0, 0, view.team
        set_effort(mind, budget.own_turn)
        codes, planned = np.empty((budget.rivals, MAX_DEPTH + 1), np.int16), np.empty(budget.rivals)
        found = planned[: find_rivals(*shared, codes, planned, seed)].tolist()
        looks = [value for value in found if value > found[0] - _HOPELESS]
        for line in range(len(looks) * self._has_network):
            mean = replay(*shared, codes[line], budget.replays, seed + _SEEDS_A_TURN // 2)
            looks[line] += (mean - looks[line]) * budget.replays / (budget.replays + _PLANNED)
        set_effort(mind, budget.later_turn)
        values = looks.copy()
        order = halve(
            values,
            lambda line, dice: looks[line] + roll_out(*shared, codes[line], seed + dice),
            lambda: (self.nodes - self._spent()) * (time.perf_counter() < deadline),
            budget.roll_out,
        )
        return [Line(_actions(view, codes[line].tolist()), values[line]) for line in order]

    def act(self, view: View) -> Action:
        legal = choices(view)
        return legal[0] if len(legal) == 1 else self.best_lines(view)[0].actions[0]

    def explain(self, view: View) -> Explanation:
        lines = self.best_lines(view)
        first = {line.actions[0]: line.value for line in reversed(lines)}
        summary = f"after {self.last_nodes:,} positions, through this turn and the four that follow"
        return Explanation(lines[0].actions[0], summary, values=dict(reversed(first.items())), lines=lines)


def _actions(view: View, codes: list[int]) -> tuple[Action, ...]:
    return tuple(map(view.rules.action_at, codes[: codes.index(END_TURN) + 1]))
