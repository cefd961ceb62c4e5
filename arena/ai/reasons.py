"""Asking any agent why, whether or not it can say."""

import math
import time
from collections.abc import Sequence

from arena.ai.agent import Agent, Explanation
from arena.engine.battle import View
from arena.errors import ArenaError


def reasons(agent: Agent, view: View, earlier: Sequence[View] = (), seconds: float = math.inf) -> Explanation:
    """An agent that `remembers` first acts on its team's `earlier` views, for at most so many seconds.

    A class of Arena's own says if it does. Any other is taken to, unless it says not.
    """
    give_up = time.monotonic() + seconds
    if getattr(agent, "remembers", not type(agent).__module__.startswith("arena.")):
        for seen in earlier:
            if time.monotonic() < give_up:
                agent.act(seen)
    if not hasattr(agent, "explain"):
        explanation = Explanation(agent.act(view), "this agent gives no reasons")
    elif not isinstance(explanation := agent.explain(view), Explanation):
        raise ArenaError(f"explain returned {explanation!r:.100}, which is no arena.ai.agent.Explanation")
    legal = view.legal_actions()
    if explanation.action not in legal:
        raise ArenaError(
            f"the agent chose {explanation.action!r:.100}, which is not one of view.legal_actions()"
        )
    explanation.action = legal[legal.index(explanation.action)]
    return explanation
