"""Arena: a 3v3 turn-based tactics engine with pluggable AIs.

Names load on first use, so that importing the package, and `arena --help`, cost nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arena.abilities.descriptions import describe_ability, describe_effect
    from arena.ai.agent import Agent
    from arena.ai.registry import make_agent
    from arena.api import Batch, check_team, load_position, load_view, new_battle, playouts, warm_up
    from arena.content.rules import load_rules, rules_from_json
    from arena.content.rulesets import describe_ruleset
    from arena.engine.actions import Action
    from arena.engine.battle import Battle, View
    from arena.engine.refusals import IllegalActionError, Refusal
    from arena.engine.rules import RULES_VERSION
    from arena.engine.standing import Result
    from arena.engine.state.rule_set import Rules
    from arena.errors import ArenaError, DataError

_HOMES = {
    "abilities.descriptions": ("describe_ability", "describe_effect"),
    "ai.agent": ("Agent",),
    "ai.registry": ("make_agent",),
    "api": ("Batch", "check_team", "load_position", "load_view", "new_battle", "playouts", "warm_up"),
    "content.rules": ("load_rules", "rules_from_json"),
    "content.rulesets": ("describe_ruleset",),
    "engine.actions": ("Action",),
    "engine.battle": ("Battle", "View"),
    "engine.refusals": ("IllegalActionError", "Refusal"),
    "engine.rules": ("RULES_VERSION",),
    "engine.state.rule_set": ("Rules",),
    "engine.standing": ("Result",),
    "errors": ("ArenaError", "DataError"),
}

__all__ = [
    "RULES_VERSION",
    "Action", "Agent", "ArenaError", "Batch", "Battle", "DataError", "IllegalActionError", "Refusal", "Result",
    "Rules", "View", "check_team", "describe_ability", "describe_effect", "describe_ruleset", "load_position",
    "load_rules", "load_view", "make_agent", "new_battle", "playouts", "rules_from_json", "warm_up",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name in ("ai", "engine", "env", "league", "training"):
        return importlib.import_module(f"arena.{name}")
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"arena.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'arena' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
