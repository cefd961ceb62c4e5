"""Playing and watching a match."""

import asyncio
from typing import Any

import arena
from arena.errors import DataError
from arena.server import messages, replies
from arena.server.hooks import event, every, on_notice
from arena.server.match import Match
from arena.server.node import Node
from arena.server.refusals import Code, RefusedError
from arena.server.sessions import Session
from arena.server.store import matches


@event("match:act", messages.Act, replies.Acted)
async def act(node: Node, session: Session, message: messages.Act) -> dict[str, Any]:
    """Play an action. It is on disk before the answer. Sending it again changes nothing and gets the same
    answer, so after a lost connection it is safe to retry."""
    try:
        action = arena.Action.from_json(message.action)
    except DataError as error:
        raise RefusedError(Code.MALFORMED, str(error)) from None
    match, team = await node.referee.seat(message.match, session.user_id)
    if await node.referee.act(match, team, message.seq, action):
        # Play is paced by its commits, and a quick agent should never have a good action refused.
        session.connection.refund()
    return {"seq": message.seq + 1}


@event("match:sync", messages.AboutMatch, replies.Update)
async def sync(node: Node, session: Session, message: messages.AboutMatch) -> dict[str, Any]:
    """A match that you play or watch, as it stands, with no `events`. Ask after a reconnect."""
    match = await node.referee.current(message.match)
    team = match.team_of(session.user_id)
    if team is None and session.watching != match.id:
        raise RefusedError(
            Code.NOT_IN_MATCH, "you are not playing in this match; send match:watch to watch it"
        )
    return match.update(team)


@event("match:resign", messages.AboutMatch)
async def resign(node: Node, session: Session, message: messages.AboutMatch) -> None:
    """Give up, at any time."""
    match, team = await node.referee.seat(message.match, session.user_id)
    await node.referee.call_off(match, team, arena.Result(1 - team, "resigned"))


@event("match:watch", messages.AboutMatch, replies.Update, cost=2)
async def watch(node: Node, session: Session, message: messages.AboutMatch) -> dict[str, Any]:
    """Follow a match, seeing only what both teams know. A connection watches one match at a time."""
    match = await node.referee.current(message.match)
    node.sessions.watch(session, match.id)
    return match.update(match.team_of(session.user_id))


@event("match:unwatch", messages.Empty)
async def unwatch(node: Node, session: Session, _: messages.Empty) -> None:
    """Stop watching."""
    node.sessions.watch(session, None)


@event("match:log", messages.Until, replies.Log, cost=20)
async def combat_log(node: Node, session: Session, message: messages.Until) -> dict[str, Any]:
    """The events of a match's last 200 actions, as you saw them or as a spectator would have."""
    stored = await node.db.read(matches.load, message.match)
    match = Match(stored, await node.referee.rules_for(stored.row.rules))
    team = match.team_of(session.user_id)
    events, played = [], stored.moves[1:][: message.seq]
    for move in played:
        happened = match.play(move)
        if move.seq > played[-1].seq - 200:
            events += match.told(happened, team)
    return {"seq": match.seq, "events": events}


@event("match:updates", messages.Since, replies.Updates, cost=20)
async def updates(node: Node, session: Session, message: messages.Since) -> dict[str, Any]:
    """Up to 60 of a match's updates from `seq` on, as you got them or as a spectator would have."""
    stored = await node.db.read(matches.load, message.match)
    match = Match(stored, await node.referee.rules_for(stored.row.rules))
    team, found = match.team_of(session.user_id), []
    for move in stored.moves[: message.seq + 60]:
        happened = match.play(move)
        if move is stored.moves[-1] and stored.row.ended_at is not None:
            match.end(stored)
        if move.seq >= message.seq:
            found.append(match.update(team, match.told(happened, team)))
    return {"updates": found}


@on_notice("match_started")
async def started(node: Node, match_id: str, users: list[str], starter: str) -> None:
    if starter == node.id or any(map(node.sessions.of, users)):
        await node.referee.announce(match_id, attend=starter == node.id)


@on_notice("clocks_extended")
async def clocks_extended(node: Node) -> None:
    async def refresh() -> None:
        await asyncio.gather(*map(node.referee.current, list(node.referee.cache)))
        node.outages += 1

    node.background.spawn(refresh())


@event("ping", messages.Empty, replies.Pong)
async def ping(node: Node, session: Session, _: messages.Empty) -> dict[str, Any]:
    """Learn that the connection works, sooner than its heartbeat would tell."""
    return {"outages": node.outages}


@every(0.25)
async def attend_due(node: Node) -> None:
    if node.in_touch:
        await node.referee.attend_due()


@every(2)
async def recheck(node: Node) -> None:
    await node.referee.recheck()
