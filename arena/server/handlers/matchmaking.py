"""Finding a person to play: the queue, a link for a friend, a rematch."""

from typing import Any

from sqlalchemy import Connection

from arena.server import bots, messages, replies
from arena.server.handlers.teams import choose_team
from arena.server.hooks import event, every, on_notice
from arena.server.node import Node
from arena.server.sessions import Session, tell
from arena.server.store import invites, queue
from arena.server.store.matches import Human


@event("queue:join", messages.JoinQueue, replies.MaybeStarted)
async def join(node: Node, session: Session, message: messages.JoinQueue) -> dict[str, Any]:
    """Wait for a rated match against someone near your rating, or in the end one of the server's bots.
    People meet people, and bots' accounts meet bots' accounts. Closing the connection that asked leaves the queue."""
    choice = choose_team(node, message.team)
    tabs = node.sessions.of(session.user_id)
    if len(tabs) > 1 and await node.db.read(queue.waited, session.user_id) is None:
        for tab in tabs:
            tab.queued = False  # Its search has ended, in a match or otherwise.
    session.queued = True
    node.expect_thinking()

    def enter(db: Connection) -> str | None:
        # They may have left while this waited to be written.
        return (
            None
            if session.connection.closed
            else queue.join(db, node.terms, session.user_id, choice, message.with_bots)
        )

    return {"match": await node.write_for_present(enter)}


@event("queue:leave", messages.Empty)
async def leave(node: Node, session: Session, _: messages.Empty) -> None:
    """Stop waiting."""
    await node.db.write(queue.leave, session.user_id)


@every(0.5)
async def advance_queue(node: Node) -> None:
    if await node.db.read(queue.waiting):
        await node.write_for_present(queue.advance, node.terms, node.settings.bot_after, bots.stand_in)


@event("invite:create", messages.CreateInvite, replies.Invite)
async def create_invite(node: Node, session: Session, message: messages.CreateInvite) -> dict[str, Any]:
    """Get a code with which one friend can start an unrated match against you, within an hour. Other matches
    leave it open, and an offer of a rematch replaces it. Asking again changes its team and map."""
    return await node.db.write(invites.create, session.user_id, choose_team(node, message.team), message.map)


@event("invite:get", messages.AboutInvite, replies.Invite)
async def get_invite(node: Node, session: Session, message: messages.AboutInvite) -> dict[str, Any]:
    """See whose invitation this is."""
    return await node.db.read(invites.describe, message.code)


@event("invite:accept", messages.AcceptInvite, replies.Started)
async def accept_invite(node: Node, session: Session, message: messages.AcceptInvite) -> dict[str, Any]:
    """Start the match, if its host is connected."""
    guest = Human(session.user_id, choose_team(node, message.team))
    return {"match": await node.start_unrated(session, invites.accept, node.terms, message.code, guest)}


@event("invite:cancel", messages.Empty)
async def cancel_invite(node: Node, session: Session, _: messages.Empty) -> None:
    """Withdraw your invitation, or your offer of a rematch."""
    await node.db.write(invites.cancel, session.user_id)


@event("match:rematch", messages.AboutMatch, replies.MaybeStarted, cost=2)
async def rematch(node: Node, session: Session, message: messages.AboutMatch) -> dict[str, Any]:
    """Play a finished match again, unrated, sides swapped, with the same teams and style of map. The server's
    bots and those that take challenges agree at once; a person has two minutes to send the same."""
    return {
        "match": await node.start_unrated(
            session, invites.rematch, node.terms, message.match, session.user_id, node.bots.hosted
        )
    }


@on_notice("rematch_offered")
async def rematch_offered(node: Node, match_id: str, user: str) -> None:
    tell(node.sessions.of(user), "rematch:offered", {"match": match_id})
