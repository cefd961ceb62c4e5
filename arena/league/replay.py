"""A battle as a small file: its start, seed and actions, with the rules it was played under."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from arena.checking import AnyCase, Model, at, check
from arena.content.positions import battle_from_json
from arena.content.rules import rules_around, rules_needed
from arena.engine.actions import Action
from arena.engine.battle import Battle, View
from arena.engine.log import Events
from arena.engine.refusals import IllegalActionError
from arena.engine.standing import Result
from arena.engine.state.rule_set import Rules
from arena.errors import DataError
from arena.files import FilePath, read_json
from arena.league.report import page, tag
from arena.league.report.viewer import replay_viewer
from arena.numbers import plain
from arena.outputs import write_output

MAX_ACTIONS = 100_000


class _Outcome(Model):
    winner: Literal[0, 1] | None
    reason: str = Field(max_length=100)


class _ReplayFile(Model):
    format: Annotated[Literal["arena-replay"], AnyCase]
    version: Literal[1]
    players: tuple[Annotated[str, Field(max_length=300)], Annotated[str, Field(max_length=300)]]
    outcome: _Outcome | None
    seed: int
    start: dict[str, Any]
    actions: list[str] = Field(max_length=MAX_ACTIONS)
    rules: dict[str, Any]


@dataclass
class Replay:
    """`start` is a position. `outcome` may be one that the rules do not know, such as a resignation."""

    rules: Rules
    start: dict[str, Any]
    seed: int
    actions: Sequence[Action]
    players: tuple[str, str] = ("Team 0", "Team 1")
    outcome: Result | None = None

    def battle(self, actions: int = 0) -> Battle:
        """The battle after this many actions."""
        battle = battle_from_json(self.start, self.rules, self.seed, "start")
        for number, action in enumerate(self.actions[:actions]):
            try:
                battle.play(action)
            except IllegalActionError as error:
                raise DataError(f'actions[{number}]: "{action}" is illegal here: {error}') from None
        return battle

    def steps(self) -> Iterator[tuple[Action, Events, Battle]]:
        """Each action with its events and a copy of the battle that it leaves."""
        battle = self.battle()
        for action in self.actions:
            events = battle.play(action)
            yield action, events, battle.copy()

    def decision(self, step: int) -> tuple[View, list[View]]:
        """What the team to act sees after so many actions, and what it saw at each of its earlier decisions."""
        if not 0 <= step <= len(self.actions):
            raise DataError(f"step must be from 0 to {len(self.actions)}, not {step}")
        if (then := self.battle(step)).result:
            raise DataError(f"there is nothing to decide: after {step} actions, {then.result}")
        battle, team, earlier = self.battle(), then.team_to_act, []
        for action in self.actions[:step]:
            if battle.team_to_act == team:
                earlier.append(battle.view(team))
            battle.play(action)
        return then.view(team), earlier

    def _repr_html_(self) -> str:
        """In a frame of its own, so that the replays of one notebook do not share their controls."""
        title = " against ".join(self.players)
        shown = page(title, replay_viewer({str(self.outcome or "Unfinished"): self}))
        return tag("iframe", srcdoc=shown, title=title, style="width: 100%; height: 620px; border: 0")

    def to_json(self) -> dict[str, Any]:
        return {
            "format": "arena-replay",
            "version": 1,
            "players": list(self.players),
            "outcome": self.outcome and plain(self.outcome.to_json()),
            "seed": str(self.seed),  # as text, since JavaScript would round a 64-bit number
            "start": plain(self.start),
            "actions": [str(action) for action in self.actions],
            "rules": rules_needed(self.rules, self.start),
        }

    @classmethod
    def from_json(cls, obj: Any, source: str = "replay") -> "Replay":
        """Read a replay, and play it through to be sure that it is whole."""
        if not isinstance(obj, dict) or "actions" not in obj:
            raise DataError(f"{source}: not an Arena replay")
        file = check(_ReplayFile, obj, source)
        rules = rules_around(file.rules, f"{source}: rules")
        with at(source):
            actions = []
            for number, text in enumerate(file.actions):
                with at(f"actions[{number}]"):
                    actions.append(Action.parse(text))
            start = battle_from_json(file.start, rules, file.seed, "start").position()
            outcome = Result(file.outcome.winner, file.outcome.reason) if file.outcome else None
            replay = cls(rules, start, file.seed, actions, file.players, outcome)
            reached = replay.battle(len(actions)).result
            if reached and outcome and reached.winner != outcome.winner:
                raise DataError(f'outcome: the file says "{outcome}", but its actions end in "{reached}"')
        return replay

    def save(self, path: FilePath) -> None:
        write_output(path, json.dumps(self.to_json(), separators=(",", ":"), ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, path: FilePath) -> "Replay":
        return cls.from_json(read_json(path), str(path))
