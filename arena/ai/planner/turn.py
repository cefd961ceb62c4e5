"""From trials to a programme under a player's mix of aims, and from its solution back to actions."""

from typing import NamedTuple

import numpy as np

from arena.ai.planner.programme import ENEMY, OPTION, STANCE, Programme
from arena.engine.battle import View
from arena.engine.state.records import CELLS, Array
from arena.engine.state.vocabulary import AIMS, END_TURN, HORIZON, MOVE_VERB, NONE, TEAM_SIZE
from arena.engine.terrain.ground import NO_WAY

# In health, at even weights.
_KILL = 2500.0
_GAP = 150.0  # for each step from the fight
_DANGER = 0.1  # of the enemy's influence on the cell where the turn ends
_MANA = 0.1
_ENERGY = 0.001  # so that of two equal plans the shorter wins


class Mix(NamedTuple):
    """The weights of the three aims, with a mean of 1."""

    damage: float
    survival: float
    control: float


class Plan(NamedTuple):
    """`codes` end with the end of the turn."""

    codes: tuple[int, ...]
    value: float


class Turn:
    """The choices open to the unit to act. A plan walks or jumps, uses abilities, and may then step back."""

    def __init__(self, trials: Array, view: View, mix: Mix) -> None:
        self.mix, self.posts = mix, trials["posts"][0]
        units = view.state["units"][0]
        self.me = units[view.active]
        haste = 1 + 2 * max(0.0, 1 - trials["appraisal"]["turns_left"].item() / HORIZON)
        # Even the most cautious mix drifts towards the fight, or a battle could only be drawn.
        self.footing = -(0.2 + 0.8 * mix.damage) * haste * _GAP * self.posts["gap"]
        self.footing -= mix.survival / haste * _DANGER * self.posts["danger"]
        self.footing -= self.posts["burning"]
        self.footing -= self.footing[self.me["cell"]]
        self.stances = self._stances()

        # Uses with one outcome share a variable, from whichever cells they are made.
        count = trials["use_count"].item()
        tried, posts = trials["uses"][0, :count], trials["used_from"][0, :count]
        shifts = np.where(
            tried["leaves_at"] == NONE, 0.0, self.footing[tried["leaves_at"]] - self.footing[posts]
        )
        keys = np.column_stack(
            [tried.view(np.int64).reshape(count, tried.itemsize // 8), shifts.view(np.int64)]
        )
        _, first, outcome = np.unique(keys.view(f"V{8 * keys.shape[1]}").ravel(), True, True)
        self.uses, self.shifts = tried[first], shifts[first]
        offered = np.zeros((CELLS, len(first)), bool)
        offered[posts, outcome] = True
        stays = self.stances["cell"] == self.stances["rest"]
        self.allows = offered[self.stances["cell"]] & (stays[:, None] | (self.uses["leaves_at"] == NONE))

        foes = units[(1 - view.team_to_act) * TEAM_SIZE :][:TEAM_SIZE]
        self.enemies = np.zeros(TEAM_SIZE, ENEMY)
        self.enemies["health"] = foes["health"]
        self.enemies["damage_value"] = mix.damage * (1.4 - 0.6 * foes["health"] / foes["max_health"])
        self.enemies["kill_value"] = mix.damage * _KILL + self.enemies["damage_value"] * foes["health"]

    def _stances(self) -> Array:
        """Each post; and for each number of steps on from it, the best cell if it beats all that are nearer."""
        cells = np.flatnonzero(self.posts["energy"] != NONE)
        onward = self.posts["onward"][cells]
        walks = np.arange(onward[onward != NO_WAY].max() + 1)
        footings = np.where(onward[:, None] == walks[:, None], self.footing, -np.inf)
        best = footings.max(axis=2)
        is_better = np.ones(best.shape, bool)
        is_better[:, 1:] = best[:, 1:] > np.maximum.accumulate(best, axis=1)[:, :-1]
        post, steps = np.nonzero(is_better)
        stances = np.zeros(len(post), STANCE)
        stances["cell"], stances["rest"] = cells[post], footings.argmax(axis=2)[post, steps]
        energy, mana = self.posts["energy"][cells[post]], self.posts["mana"][cells[post]]
        back = steps * self.me["move_cost"]
        # An ability needs more than it costs, so a point is kept in hand.
        stances["energy"], stances["mana"] = (
            np.maximum(0, energy - np.maximum(1, back)),
            np.maximum(0, mana - 1),
        )
        spent = _ENERGY * (self.me["energy"] - energy + back) + _MANA * (self.me["mana"] - mana)
        stances["value"] = best[post, steps] - spent
        return stances

    def programme(self, invests: bool) -> Programme:
        """To invest is to count all that lasting effects will bring as if it came now; otherwise none of it."""
        mix, uses = self.mix, self.uses
        gain = mix.survival * uses["healing"] + mix.control * uses["control"]
        if invests:
            gain += mix.damage * uses["curses"] + (mix.damage + mix.survival) / 2 * uses["blessings"]
        options = np.zeros(len(uses), OPTION)
        for name in ("energy", "mana", "slot", "odds", "harm"):
            options[name] = uses[name]
        options["value"] = uses["odds"] * gain + self.shifts - _MANA * uses["mana"] - _ENERGY * uses["energy"]
        options["moves"] = uses["leaves_at"] != NONE
        return Programme(self.stances, options, self.enemies, self.allows)

    @property
    def can_invest(self) -> bool:
        return bool(self.uses["curses"].any() or self.uses["blessings"].any())

    def plan(self, invests: bool) -> Plan:
        solution = self.programme(invests).solve()
        stance = self.stances[solution.stance]
        there, back = [], []
        cell = stance["cell"]
        while self.posts["before"][cell] != NONE:
            there.append(int(self.posts["code"][cell]))
            cell = self.posts["before"][cell]
        cell = stance["rest"]
        while cell != stance["cell"]:
            back.append(MOVE_VERB * AIMS + int(cell))
            cell = self.posts["onward_before"][stance["cell"], cell]
        # Refunds first, then what prepares a blow, then the blows, and last whatever moves anyone.
        uses = sorted(
            self.uses[solution.uses],
            key=lambda use: (
                use["leaves_at"] != NONE,
                use["energy"] >= 0,
                use["harm"].any(),
                -use["control"],
            ),
        )
        return Plan(
            (*there[::-1], *(int(use["code"]) for use in uses), *back[::-1], END_TURN), solution.value
        )
