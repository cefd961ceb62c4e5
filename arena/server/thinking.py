"""What a worker does for the server's bots. It keeps nothing of a match, so any worker can make any decision."""

import functools
import json
import pickle
import secrets
from typing import Any

import arena
from arena.ai import registry
from arena.content.rules import rules_from_text
from arena.workers.isolation.link import Lesson

# By digest, so that a job need not carry them.
RULES: dict[str, arena.Rules] = {}


def learn_rules(digest: str, text: str) -> None:
    RULES[digest] = rules_from_text(text)


@functools.lru_cache(maxsize=32)
def lesson_in(rules: arena.Rules) -> Lesson:
    return learn_rules, rules.digest, json.dumps(rules.source)


def practise(name: str) -> None:
    """An AI loads or compiles on its first decision, so that one is made where no bot's clock runs."""
    battle = arena.new_battle(seed=0)
    registry.make_builtin(name, {}, 0).act(battle.view(battle.team_to_act))


def decide(spec: dict[str, Any], kept: bytes | None, seen: bytes, digest: str) -> tuple[arena.Action, bytes]:
    """The action, and the agent as it is afterwards, to be given back as `kept`."""
    view = arena.View.from_bytes(seen, RULES[digest])
    agent = (
        pickle.loads(kept)
        if kept
        else registry.make_builtin(spec["name"], spec["settings"], secrets.randbits(31))
    )
    return agent.act(view), pickle.dumps(agent)
