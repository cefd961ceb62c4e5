"""Matches against a chosen bot, and between two."""

import secrets
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection

import arena
from arena.ai import registry
from arena.server import bots, messages, ratings, replies
from arena.server.handlers.teams import choose_team
from arena.server.hooks import event
from arena.server.node import Node
from arena.server.refusals import Code, RefusedError
from arena.server.sessions import Session
from arena.server.store import matches


@event("bots:list", messages.Empty, replies.Bots, cost=5)
async def list_bots(node: Node, session: Session, _: messages.Empty) -> dict[str, Any]:
    """The difficulty levels, and the agents with their settings."""
    levels = [
        {"name": level.name, "rating": round(ratings.of_bot(level.elo).mu)} for level in registry.LEVELS
    ]

    def describe() -> list[dict[str, Any]]:
        return [
            {"name": name, "summary": entry.summary, "settings": entry.settings_schema()}
            for name, entry in registry.AGENTS.items()
        ]

    # Off the loop, since it may import the agents.
    return {"levels": levels, "agents": await bots.in_thread(describe)}


@event("match:bot", messages.PlayBot, replies.Started, cost=2)
async def play_bot(node: Node, session: Session, message: messages.PlayBot) -> dict[str, Any]:
    """Start an unrated match against a bot, on a side chosen by lot."""
    sides: list[matches.Human | matches.Bot] = [
        matches.Human(session.user_id, choose_team(node, message.team)),
        await bots.chosen(message, choose_team(node, message.bot_team)),
    ]
    secrets.SystemRandom().shuffle(sides)
    match_id = await node.db.write(matches.start, node.terms, "bot", sides, message.pace, style=message.map)
    return {"match": match_id}


@event("match:exhibit", messages.Exhibit, replies.Started, cost=10)
async def exhibit(node: Node, session: Session, message: messages.Exhibit) -> dict[str, Any]:
    """Start a match between two bots and watch it. It stops any other that you started."""
    sides = [await bots.chosen(wish, choose_team(node, wish.team)) for wish in message.bots]
    for other in await node.db.read(matches.exhibitions):
        if other.started_by == session.user_id:
            node.sessions.watch(session, None)
            with suppress(RefusedError):
                await node.referee.call_off(
                    await node.referee.get(other.id), None, arena.Result(None, "stopped")
                )

    def start(db: Connection) -> str:
        if len(matches.exhibitions(db)) >= node.settings.max_exhibitions:
            raise RefusedError(Code.FULL, "no room for another match between bots; watch one from the lobby")
        return matches.start(db, node.terms, "exhibition", sides, message.pace, session.user_id, message.map)

    match_id = await node.db.write(start)
    node.sessions.watch(session, match_id)
    return {"match": match_id}
