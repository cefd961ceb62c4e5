"""The agents that have names."""

import inspect
from typing import Any

from arena.ai.registry import AGENTS, agent_class, installed_agents


def roster() -> list[dict[str, Any]]:
    """The shipped agents with their options' defaults, then the installed ones, whose code is not run."""
    listed = []
    for name, entry in AGENTS.items():
        parameters = inspect.signature(agent_class(name)).parameters.values()
        defaults = {one.name: _plain(one.default) for one in parameters if one.name != "seed"}
        listed.append({"name": name, "summary": entry.summary, "target": entry.target, "options": defaults})
    for name, target in sorted(installed_agents().items()):
        if name not in AGENTS:
            listed.append(
                {"name": name, "summary": f"Installed, as {target}.", "target": target, "options": {}}
            )
    return listed


def _plain(default: object) -> object:
    return default if isinstance(default, int | float | str | None) else "..."
