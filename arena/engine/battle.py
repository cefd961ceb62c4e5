"""A battle, and the view of it that a team gets."""

from collections.abc import Callable
from typing import Any

import numpy as np

from arena.engine.actions import Action
from arena.engine.forecast.branches import branches
from arena.engine.forecast.preview import Preview, preview
from arena.engine.forecast.reliance import MOVING, reliance_of
from arena.engine.key import key_of
from arena.engine.log import Events
from arena.engine.refusals import IllegalActionError, Refusal, explain
from arena.engine.rules.dice import derive_seed, reseed_one
from arena.engine.rules.secrecy import guess_one
from arena.engine.scratch import this_thread
from arena.engine.standing import Standing
from arena.engine.state.position import to_position, unit_json
from arena.engine.state.records import BATTLE
from arena.engine.state.rule_set import Rules
from arena.engine.state.units import UNIT_PARTS, UnitInfo
from arena.engine.state.vocabulary import FREE_MANA, RANKS, SPECTATOR
from arena.engine.state.work import FAIR
from arena.errors import DataError
from arena.numbers import plain

MAX_WEAPON_ROLLS = 100
_NO_VIEWER = 2


class Battle(Standing):
    """The whole truth, dice included. Start one with `arena.new_battle`, and hand an AI only its `view`."""

    __slots__ = ("_legal",)

    def __init__(self, content: bytes | bytearray, rules: Rules) -> None:
        self.memory = bytearray(content)
        self.state = np.frombuffer(self.memory, BATTLE)
        self.rules = rules
        self._legal: list[Action] | None = None

    def legal_actions(self) -> list[Action]:
        """Moves, abilities aimed at a cell, the others slot by slot, then end turn; none once the battle is over."""
        legal, self._legal = self._legal, None  # the list that `play` made is the caller's to keep
        return legal or this_thread.scratch.legal_actions(self.state, self.rules)

    def play(self, action: Action, roll: float | None = None) -> Events:
        """Carry out an action of the unit to act. `roll`, in [0, 1), pins every draw."""
        if roll is None:
            roll = FAIR
        elif not 0 <= (roll := float(roll)) < 1:
            raise DataError(f"roll must be at least 0 and below 1, not {roll}")
        rules, scratch = self.rules, this_thread.scratch
        try:
            code = rules.codes[action]
        except (KeyError, TypeError):
            raise self._refusal(action) from None
        before = bytes(self.memory)
        count = scratch.advance(self.state, rules.tables, scratch.work, code, roll)
        if count < 0:
            raise self._refusal(action)
        self._legal = [*map(rules.action_at, scratch.codes[:count])]
        return Events((before, rules, code, roll))

    def _refusal(self, action: Action) -> IllegalActionError:
        error = explain(self.view(self.team_to_act), action)
        assert error is not None, "legality must not depend on what a view hides"
        return error

    def view(self, team: int | None) -> "View":
        """All that this team may know; for None, what both teams know."""
        if (team := plain(team)) not in (0, 1, None):
            raise DataError(f"team must be 0, 1 or None, not {team!r}")
        view = View(self.memory, self.rules, team)
        this_thread.scratch.conceal(view.state, SPECTATOR if team is None else team)
        return view

    def copy(self, seed: int | None = None) -> "Battle":
        """An independent battle with the same dice to come or, given a seed, with that seed's."""
        battle = Battle(self.memory, self.rules)
        if seed is not None:
            reseed_one(battle.state, derive_seed(seed, "dice"))
        return battle

    def key(self) -> int:
        """A 64-bit hash, which is equal for equal positions and blind to the dice."""
        return int(key_of(self.state, self.rules.tables, _NO_VIEWER))

    def outcomes(self, action: Action, weapon_rolls: int = 1) -> list[tuple[float, "Battle"]]:
        """Each position that a legal action can lead to, after its chance, likeliest first.

        A weapon's damage is taken at `weapon_rolls` even steps through its range: by default, the middle.
        """
        if action not in self.legal_actions():
            raise self._refusal(action)
        if not 1 <= weapon_rolls <= MAX_WEAPON_ROLLS:
            raise DataError(f"weapon_rolls must be from 1 to {MAX_WEAPON_ROLLS}, not {weapon_rolls}")
        found: dict[int, tuple[float, Battle]] = {}
        for chance, state in branches(self.memory, self.rules.tables, self.rules.codes[action], weapon_rolls):
            after = Battle(state.tobytes(), self.rules)
            earlier, after = found.get(key := after.key(), (0.0, after))
            found[key] = earlier + chance, after
        return sorted(found.values(), key=lambda pair: -pair[0])

    def position(self) -> dict[str, Any]:
        """Everything but the dice, as JSON; `arena.load_position` reads it."""
        return to_position(self.state, self.rules, (0, 1))

    def __reduce__(self) -> tuple[Any, ...]:
        return Battle, (bytes(self.memory), self.rules)

    def __deepcopy__(self, _: Any) -> "Battle":
        return self.copy()


class View(Standing):
    """A snapshot of what one team knows. What is hidden is erased from its bytes, not just left unread."""

    __slots__ = ("team",)

    def __init__(self, content: bytes | bytearray, rules: Rules, team: int | None) -> None:
        self.memory = bytearray(content)
        self.state = np.frombuffer(self.memory, BATTLE)
        self.rules = rules
        self.team = team

    @property
    def me(self) -> UnitInfo:
        """The unit to act."""
        return UnitInfo(bytes(self.memory[UNIT_PARTS[self.active]]), self.rules)

    @property
    def allies(self) -> list[UnitInfo]:
        """The living units of this team, the one to act included."""
        return [unit for unit in self.units if unit.team == self.team and unit.alive]

    @property
    def enemies(self) -> list[UnitInfo]:
        """The living units of the other team."""
        return [unit for unit in self.units if unit.team != self.team and unit.alive]

    def legal_actions(self) -> list[Action]:
        """As `Battle.legal_actions`, but none while this team waits."""
        return (
            this_thread.scratch.legal_actions(self.state, self.rules) if self.team == self.team_to_act else []
        )

    def refusal(self, action: Action) -> IllegalActionError | None:
        """Why the action is illegal, or None if it is legal."""
        if self.team != self.team_to_act and not self.result:
            return IllegalActionError(Refusal.NOT_YOUR_TURN, f"It is team {self.team_to_act}'s turn")
        return explain(self, action)

    def preview(self, action: Action) -> Preview:
        """The cost of a legal action, and the chance and size of what it does to each unit."""
        if error := self.refusal(action):
            raise error
        unit = self.state["units"][0, self.active]
        energy, mana = (int(unit["move_cost"]) if action.type == "move" else 0), 0
        reliance = MOVING
        for row in unit["abilities"][: unit["slot_count"]].tolist():
            if self.rules.ability_ids[row // RANKS] == action.ability:
                ability, reliance = self.rules.ability_rows[row], reliance_of(self.rules, row)
                energy, mana = (
                    int(ability["energy"]),
                    0 if unit["traits"] & FREE_MANA else int(ability["mana"]),
                )
        return preview(self, self.rules.codes[action], energy, mana, reliance)

    def key(self) -> int:
        """A 64-bit hash, which is equal wherever this team knows the same."""
        return int(key_of(self.state, self.rules.tables, SPECTATOR if self.team is None else self.team))

    def sample(self, seed: int = 0) -> Battle:
        """A battle that fits this view: fresh dice, and a guess at each hidden thing."""
        battle = Battle(self.memory, self.rules)
        team = SPECTATOR if self.team is None else self.team
        guess_one(battle.state, self.rules.tables, team, derive_seed(seed, "sample"))
        return battle

    def to_json(self, derived: bool = True, write_unit: Callable[..., Any] = unit_json) -> dict[str, Any]:
        """A position with hidden things left out; `arena.load_view` reads it.

        `derived` adds what a client would otherwise need the rules for: maxima, statuses, pressure and result.
        `write_unit` lets a server put a cache around `unit_json`.
        """
        known_teams = () if self.team is None else (self.team,)
        obj = to_position(self.state, self.rules, known_teams, derived, write_unit)
        obj["team"] = self.team
        if derived:
            result = self.result
            obj.update(turn_limit=self.rules.turn_limit, result=result and result.to_json())
            obj["pressure"] = self.pressure.to_json()
        return obj

    def to_bytes(self) -> bytes:
        """For another process that runs the same code and rules. Not a format to store."""
        return bytes((2 if self.team is None else self.team,)) + self.memory

    @classmethod
    def from_bytes(cls, data: bytes, rules: Rules) -> "View":
        return cls(data[1:], rules, (0, 1, None)[data[0]])

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (bytes(self.memory), self.rules, self.team)
