"""How a module of `handlers/` plugs in: socket events, notices from other nodes, and periodic work.

Such a module may also have `routes`, an aiohttp `RouteTableDef`; `request.app[NODE]` is the node.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from arena.server.messages import Message
from arena.server.replies import Reply

Handler = Callable[..., Awaitable[Any]]


@dataclass(frozen=True, slots=True)
class Event:
    handler: Handler
    request: type[Message]
    reply: type[Reply]
    cost: int


EVENTS: dict[str, Event] = {}
NOTICES: dict[str, Handler] = {}
CHORES: list[tuple[float, Handler]] = []


def event[H: Handler](
    name: str, request: type[Message], reply: type[Reply] = Reply, cost: int = 1
) -> Callable[[H], H]:
    """Answer a client's event with `await handler(node, session, message)`, a dict or None.

    The docstring goes into docs/protocol.md. `cost` is how many events it counts as against the rate limit.
    """

    def register(handler: H) -> H:
        EVENTS[name] = Event(handler, request, reply, cost)
        return handler

    return register


def on_notice[H: Handler](kind: str) -> Callable[[H], H]:
    """Run `await handler(node, **body)` on every node once a transaction that posted this kind commits."""

    def register(handler: H) -> H:
        NOTICES[kind] = handler
        return handler

    return register


def every[H: Handler](seconds: float) -> Callable[[H], H]:
    """Run `await handler(node)` again and again on every node."""

    def register(handler: H) -> H:
        CHORES.append((seconds, handler))
        return handler

    return register
