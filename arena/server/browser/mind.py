"""An agent's reasons for a decision, in the one form that the browser draws."""

import json
from collections.abc import Container
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, Field

from arena.ai import registry
from arena.ai.reasons import reasons
from arena.checking import check
from arena.engine.actions import Action
from arena.engine.state.records import SIDE
from arena.league.replay import Replay

_Action = Annotated[dict[str, Any], AfterValidator(lambda written: Action.from_json(written).to_json())]
_Row = Annotated[list[float], Field(min_length=SIDE, max_length=SIDE)]


class _Value(BaseModel):
    action: _Action
    value: float


class _Line(BaseModel):
    actions: Annotated[list[_Action], Field(min_length=1)]
    value: float


class _Explanation(BaseModel):
    action: _Action
    summary: str
    scores: dict[str, float]
    values: list[_Value]
    measure: str
    lines: list[_Line]
    boards: dict[str, Annotated[list[_Row], Field(min_length=SIDE, max_length=SIDE)]]


class Question(NamedTuple):
    """For a hosted bot, whose code runs in no worker: its team's views so far."""

    agent: str
    rules_text: str
    seen: list[bytes]

    def answered(self, explanation: Any) -> dict[str, Any]:
        return {
            "agent": self.agent,
            **check(_Explanation, explanation, f"{self.agent}'s explanation").model_dump(),
        }


def agent_named(name: str, hosted: Container[str] = ()) -> dict[str, Any]:
    """A level's or an agent's name, as a seat stores it."""
    for level in registry.LEVELS:
        if level.name == name:
            return {"name": level.agent, "settings": dict(level.settings)}
    return {"name": name, "settings": {}, "hosted": name in hosted}


def mind(spec: dict[str, Any], replay: Replay, step: int) -> dict[str, Any] | Question:
    """What an agent makes of the view of the team to act, after this many actions."""
    view, earlier = replay.decision(step)
    if spec.get("hosted"):
        return Question(
            spec["name"], json.dumps(replay.rules.source), [one.to_bytes() for one in (*earlier, view)]
        )
    agent = registry.make_builtin(spec["name"], spec["settings"])
    return {"agent": spec["name"], **reasons(agent, view, earlier).to_json()}
