"""What the environments share: observations, rewards, and one battle played by action ids."""

import enum
import operator
from typing import Any

import numpy as np
from gymnasium import spaces

from arena.engine.actions import Action
from arena.engine.battle import Battle, View
from arena.engine.drawing.pixels import draw_picture
from arena.engine.observation.action_ids import id_count, legal_by_id
from arena.engine.observation.encoding import encode
from arena.engine.playouts import MAX_TURNS
from arena.engine.standing import Result
from arena.engine.state.records import Array
from arena.engine.state.vocabulary import FEATURE_COUNT, TEAM_SIZE, UNITS
from arena.errors import DataError

Observation = dict[str, Array]
Info = dict[str, Any]

RENDER_MODES = ["ansi", "human", "rgb_array"]


class _Team(enum.IntEnum):
    """A winner. From a plain int, Gymnasium's vector forms would make an array with no room for a draw's None."""

    FIRST, SECOND = 0, 1


def observe(view: View) -> tuple[Observation, dict[int, Action]]:
    """What a policy is shown of a view, and the action for each legal id: all a trained policy needs to play."""
    actions, mask = legal_by_id(view), bytearray(id_count(view.rules))
    for number in actions:
        mask[number] = 1
    if view.team != view.team_to_act:
        # The encoding is relative to a unit, so a waiting team sees through the one that is nearest to its turn.
        coming = [*view.turn_order(UNITS), *(unit.index for unit in view.allies), *range(UNITS)]
        view = View(view.memory, view.rules, view.team)
        view.state["active"] = next(index for index in coming if index // TEAM_SIZE == (view.team or 0))
    return {"observation": encode(view), "action_mask": np.frombuffer(mask, np.int8)}, actions


def observation_space(ids: int) -> spaces.Space[Any]:
    values = spaces.Box(0, 1, (FEATURE_COUNT,), np.float32)
    return spaces.Dict({"observation": values, "action_mask": spaces.Box(0, 1, (ids,), np.int8)})


def health_lead(states: Array) -> Array:
    """Team 0's share of its health less team 1's, from -1 to 1, in each battle."""
    shares = states["units"]["health"] / states["units"]["max_health"]
    return shares @ np.repeat([1 / TEAM_SIZE, -1 / TEAM_SIZE], TEAM_SIZE)


class Episode:
    """One battle, played by action ids."""

    def __init__(self, battle: Battle, health_reward: float) -> None:
        self.battle, self._health_reward = battle, health_reward
        self.result: Result | None = None
        self.is_over = self.is_cut_off = False
        self._legal: dict[int, Action] | None = None
        self._lead = 0.0

    def observe(self, team: int) -> Observation:
        observation, legal = observe(self.battle.view(team))
        if self.is_over:
            observation["action_mask"][:] = 0
        elif legal:
            self._legal = legal
        return observation

    def play_id(self, number: Any) -> None:
        try:
            action = (self._legal or legal_by_id(self.battle)).get(operator.index(number))
        except TypeError:
            raise DataError(f"an action is an integer id, not {number!r:.60}") from None
        if action:
            self.play(action)
        else:
            self.result, self.is_over = Result(1 - self.battle.team_to_act, "illegal_action"), True

    def play(self, action: Action) -> None:
        battle = self.battle
        battle.play(action)
        self._legal, self.result = None, battle.result
        self.is_cut_off = not (self.result or battle.rules.turn_limit) and battle.turn >= MAX_TURNS
        self.is_over = self.is_cut_off or self.result is not None

    def take_reward(self) -> float:
        """Team 0's, since this was last called."""
        reward = 0.0 if self.result is None or self.result.winner is None else 1.0 - 2 * self.result.winner
        if self._health_reward:
            before, self._lead = self._lead, health_lead(self.battle.state).item()
            reward += self._health_reward * (self._lead - before)
        return reward

    def info(self, team: int) -> Info:
        if self.result is None:
            return {}
        is_offender = self.result.reason == "illegal_action" and self.result.winner != team
        winner = None if self.result.winner is None else _Team(self.result.winner)
        return {"winner": winner, "reason": self.result.reason, "illegal_action": is_offender}

    def render(self, mode: str | None, team: int | None) -> Any:
        if mode == "rgb_array":
            return draw_picture(self.battle.view(team))
        drawn = mode and str(self.battle.view(team))
        if mode == "human":
            print(drawn)
        return drawn if mode == "ansi" else None


def checked_mode(mode: str | None) -> str | None:
    if mode not in (None, *RENDER_MODES):
        raise DataError(f"render_mode is ansi, human or rgb_array, not {mode!r}")
    return mode
