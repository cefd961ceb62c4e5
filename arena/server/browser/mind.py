"""An agent's reasons for a decision, in the one form that the browser draws."""

from typing import Any

import arena
from arena.ai import registry
from arena.ai.agent import Explanation
from arena.league.replay import Replay


def agent_named(name: str) -> dict[str, Any]:
    """A level's or a shipped agent's name, as a seat stores it."""
    for level in registry.LEVELS:
        if level.name == name:
            return {"name": level.agent, "settings": dict(level.settings)}
    return {"name": name, "settings": {}}


def reasons(agent: arena.Agent, view: arena.View) -> Explanation:
    if hasattr(agent, "explain"):
        return agent.explain(view)
    return Explanation(agent.act(view), "this agent gives no reasons")


def mind(spec: dict[str, Any], replay: Replay, step: int) -> dict[str, Any]:
    """What a shipped agent makes of the view of the team to act, after this many actions."""
    agent = registry.make_builtin(spec["name"], spec["settings"])
    battle, team = replay.battle(), replay.battle(step).team_to_act
    for action in replay.actions[:step]:
        if battle.team_to_act == team and getattr(agent, "remembers", False):
            agent.act(battle.view(team))
        battle.play(action)
    return {"agent": spec["name"], **reasons(agent, battle.view(team)).to_json()}
