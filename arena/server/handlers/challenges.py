"""Challenging a bot's account by name."""

from typing import Any

from arena.server import messages, replies
from arena.server.handlers.teams import choose_team
from arena.server.hooks import event
from arena.server.node import Node
from arena.server.sessions import Session
from arena.server.store import challenges
from arena.server.store.matches import Human


@event("challenge:listen", messages.WithTeam, cost=2)
async def listen(node: Node, session: Session, message: messages.WithTeam) -> None:
    """For a bot's account: be listed in the lobby, and take each challenge that comes while you have no match. An
    update tells you when one starts. It lasts until this connection closes or you change your name."""
    choice, session.listening = choose_team(node, message.team), True
    await node.write_for_present(challenges.listen, node.id, session.user_id, choice)


@event("challenge:stop", messages.Empty)
async def stop(node: Node, session: Session, _: messages.Empty) -> None:
    """Take no more challenges."""
    await node.db.write(challenges.stop, session.user_id)


@event("challenge:send", messages.Challenge, replies.Started, cost=2)
async def send(node: Node, session: Session, message: messages.Challenge) -> dict[str, Any]:
    """Start an unrated match against a bot that takes challenges, on a side chosen by lot."""
    me = Human(session.user_id, choose_team(node, message.team))
    return {
        "match": await node.start_unrated(
            session, challenges.challenge, node.terms, me, message.name, message.map
        )
    }
