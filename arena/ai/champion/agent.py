"""The `champion` agent."""

import itertools
import time
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from arena.ai.agent import NODES, Explanation, Line, choices, guess_seed
from arena.ai.champion.planning import guess_shrewdly, new_mind, plan
from arena.ai.champion.rollouts import roll_out
from arena.ai.champion.value import load_value_network
from arena.ai.search.tree import MAX_DEPTH, ROOT, copy_line, this_thread
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.rules.setup import START_CELLS
from arena.engine.state.records import SIDE, Array
from arena.engine.state.vocabulary import END_TURN, TEAM_SIZE, UNITS
from arena.jit.kernel import long_entry

_OWN_TURN = 1500  # of the node budget, the most that goes on finding this turn's lines
_SHORTLIST = 128
_RIVALS = 6
_LEAST_ROUND = 20  # what a round counts for when the battle ends so soon that it scores no positions
_PRIOR = 4.0  # a line's value as it stands counts as this many roll-outs
_MARGIN_WORTH, _TRUST, _IMPATIENCE = 0.7, 0.3, 100.0
_CLEAR_LEAD = 0.2  # in shares of a team's health
_HOPELESS = 0.12  # a line this far behind the best gets no more of them


@long_entry
def _shortlist(
    mind: Array, tree: Array, tables: Array, view: Array, seed: int, lines: Array, values: Array
) -> int:
    """Write the best lines, each with its value and its risk, and return how many there are."""
    tree[0].pool[ROOT] = view[0]
    root = tree[0].pool[ROOT]
    guess_shrewdly(root, tables[0], root.units[root.active].team, seed)
    plan(mind[0], tree[0], tables[0])
    nodes = tree[0].nodes
    for count in range(len(lines)):
        best = 0
        for index in range(tree[0].kept):
            best = index if nodes[index].value > nodes[best].value else best
        if nodes[best].value == -np.inf:
            return count
        for place in range(MAX_DEPTH + 1):
            lines[count, place] = END_TURN
        copy_line(tree[0], best, lines[count])
        values[count, 0], values[count, 1] = nodes[best].value, nodes[best].risk
        nodes[best].value = -np.inf
    return len(lines)


class ChampionAgent:
    """Plans its turn, then tries its best lines against the replies, on fresh dice and guesses each time.

    It stops at `nodes` positions, which is repeatable, or after `seconds`, if that comes first. `evaluation=hand`
    runs the same search on the hand-written evaluation.
    """

    def __init__(
        self,
        seed: int = 0,
        nodes: Annotated[int, Field(ge=100, le=200_000, description=NODES)] = 5000,
        seconds: Annotated[float, Field(gt=0)] | None = None,
        weights: Path | None = None,
        evaluation: Literal["network", "hand"] = "network",
    ) -> None:
        self.seed = guess_seed(seed)
        self.nodes, self.seconds = nodes, seconds
        self._mind = new_mind(load_value_network(weights) if evaluation == "network" else None)
        self._steps: dict[bytes, Action] = {}

    @property
    def last_nodes(self) -> int:
        return self._mind["positions"].item()

    def best_lines(self, view: View, rivals: int = _RIVALS) -> list[Line]:
        """Best first. A value is the expected result, from -1 to 1, with a little for the margin."""
        choices(view)
        deadline = time.perf_counter() + (self.seconds or np.inf)
        shared = (self._mind, this_thread.tree, view.rules.tables, view.state)
        codes, judged = np.empty((rivals, MAX_DEPTH + 1), np.int16), np.empty((rivals, 2))
        seed = self.seed + 1000 * view.turn
        self._mind["positions"] = 0
        self._mind["margin_worth"], self._mind["trust"] = _MARGIN_WORTH, _trust(view)
        self._mind["budget"] = min(_OWN_TURN, self.nodes // 2)
        self._mind["shortlist"] = min(_SHORTLIST, self.nodes // 10)
        count = _shortlist(*shared, seed, codes, judged)
        values, risks = judged[:count].T.tolist()
        running, rounds, cost = list(range(count)), 0, 0
        turns = _turns_to_reply(view)
        while rounds < self.nodes // _LEAST_ROUND and time.perf_counter() < deadline:
            best = max(values[line] for line in running)
            running = [line for line in running if values[line] > best - _HOPELESS / (1 + rounds / _PRIOR)]
            spent = self.last_nodes
            if len(running) == 1 or spent + max(cost, 150 * turns) * len(running) > self.nodes:
                break
            rounds += 1
            rolled = {
                line: roll_out(*shared, codes[line], turns, seed + rounds) - risks[line] for line in running
            }
            # The dice of a round favour all lines alike, so only the differences between them count.
            luck = sum(rolled[line] - values[line] for line in running) / len(running)
            for line in running:
                values[line] += (rolled[line] - luck - values[line]) / (_PRIOR + rounds)
            cost = (self.last_nodes - spent) // len(running)
        order = sorted(range(count), key=lambda line: (line not in running, -values[line]))
        return [Line(_actions(view, codes[line].tolist()), values[line]) for line in order]

    def act(self, view: View) -> Action:
        legal = choices(view)
        if len(legal) == 1:
            return legal[0]
        if view.to_bytes() not in self._steps:
            self._steps = _foreseen(view, self.best_lines(view)[0].actions)
        return self._steps.pop(view.to_bytes())

    def explain(self, view: View) -> Explanation:
        lines = self.best_lines(view)
        first = {line.actions[0]: line.value for line in reversed(lines)}
        summary = f"after {self.last_nodes:,} positions, through this turn and the enemy's reply"
        return Explanation(lines[0].actions[0], summary, values=dict(reversed(first.items())), lines=lines)


def _turns_to_reply(view: View) -> int:
    """How many turns after this one it takes for an enemy that is not stunned to have acted, at most 3."""
    units = view.units
    coming = [units[index] for index in view.turn_order(4)[1:]]
    replies = [unit.team != view.team and "stunned" not in unit.statuses for unit in coming]
    return replies.index(True) + 1 if any(replies) else len(coming)


def _trust(view: View) -> float:
    """How much the hand-written evaluation counts beside the network.

    The network expects an enemy that comes to fight, and would wait too long for one that stays at home or has
    already lost. Against those it defers to the hand-written evaluation, which hunts.
    """
    ours, theirs = (
        sum(unit.health / unit.max_health for unit in side) / TEAM_SIZE
        for side in (view.allies, view.enemies)
    )
    x, y = divmod(START_CELLS[1 - view.team_to_act][1], SIDE)
    strayed = [max(abs(unit.at[0] - x), abs(unit.at[1] - y)) for unit in view.enemies if unit.at]
    # After the first round, an enemy that means to fight has come at least this far from its corner.
    expected = min(5, 1.2 + 0.13 * view.turn) if view.turn >= UNITS else 0
    stays_home = sum(strayed) < expected * len(strayed)
    return _TRUST + _IMPATIENCE * (stays_home * ours**4 + max(0, ours - theirs - _CLEAR_LEAD) ** 2)


def _actions(view: View, codes: list[int]) -> tuple[Action, ...]:
    return tuple(map(view.rules.action_at, codes[: codes.index(END_TURN) + 1]))


def _foreseen(view: View, line: tuple[Action, ...]) -> dict[bytes, Action]:
    """The views that the line's opening steps will lead to, so that a walk need not be planned at each step."""
    steps, battle = {view.to_bytes(): line[0]}, view.sample()
    for action, following in itertools.pairwise(line):
        if action.type != "move" or action not in battle.legal_actions():
            break
        battle.play(action, roll=0.99)
        if following in battle.legal_actions():
            steps[battle.view(view.team).to_bytes()] = following
    return steps
