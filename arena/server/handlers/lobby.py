"""The lobby: who waits, what is being played, and chat."""

from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import Connection

from arena.server import messages, replies
from arena.server.hooks import event, every, on_notice
from arena.server.node import Node
from arena.server.sessions import Session, tell
from arena.server.store import challenges, chat, matches, nodes, queue

# What each session in the lobby was last told.
_told: WeakKeyDictionary[Session, dict[str, Any]] = WeakKeyDictionary()


def _lobby(db: Connection, node: Node) -> dict[str, Any]:
    return {
        "online": max(nodes.online(db), len(node.sessions.by_user)),
        "queue": queue.summary(db, 50),
        "matches": matches.live(db, 30),
        "bots": challenges.summary(db, 50),
        "bot_after": node.settings.bot_after,
        "revision": node.standings_revision,
    }


@on_notice("standings_changed")
async def standings_changed(node: Node) -> None:
    node.standings_revision += 1


@event("lobby:join", messages.Empty, replies.Lobby, cost=2)
async def join(node: Node, session: Session, _: messages.Empty) -> dict[str, Any]:
    """See the lobby, and get its updates and its chat from now on."""
    _told[session] = lobby = await node.db.read(_lobby, node)
    if not session.connection.closed:
        node.sessions.in_lobby.add(session)
    return lobby


@event("lobby:leave", messages.Empty)
async def leave(node: Node, session: Session, _: messages.Empty) -> None:
    """Stop getting them."""
    node.sessions.in_lobby.discard(session)


@every(1)
async def update_lobby(node: Node) -> None:
    if node.sessions.in_lobby:
        lobby = await node.db.read(_lobby, node)
        behind = [session for session in node.sessions.in_lobby if _told[session] != lobby]
        tell(behind, "lobby:update", lobby)
        _told.update(dict.fromkeys(node.sessions.in_lobby, lobby))


@event("chat:send", messages.Say)
async def say(node: Node, session: Session, message: messages.Say) -> None:
    """Say something, up to 6 times in 10 seconds. Spectators can read a match's chat but not write in it."""
    await node.db.write(chat.say, session.user_id, message.match, message.text)


@event("chat:history", messages.Room, replies.ChatLines, cost=2)
async def history(node: Node, session: Session, message: messages.Room) -> dict[str, Any]:
    """The last 50 lines, oldest first. Lines are kept for a week."""
    return {"messages": await node.db.read(chat.recent, session.user_id, message.match)}


@event("chat:mute", messages.Mute)
async def mute(node: Node, session: Session, message: messages.Mute) -> None:
    """Stop getting a player's lines, or start again."""
    await node.db.write(chat.mute, session.user_id, message.player, message.muted)


@on_notice("chat")
async def deliver(node: Node, line_id: int) -> None:
    if found := await node.db.read(chat.delivery, line_id):
        line, players, deaf = found
        sessions = node.sessions
        room = sessions.watchers.get(line["match"], set()) if line["match"] else sessions.in_lobby
        listeners = room.union(*map(sessions.of, players))
        tell([session for session in listeners if session.user_id not in deaf], "chat:message", line)
