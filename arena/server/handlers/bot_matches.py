"""Matches against a chosen bot, and between two."""

import secrets
import time
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection

import arena
from arena.ai import registry
from arena.server import messages, ratings, replies
from arena.server.door import is_loopback
from arena.server.handlers.teams import choose_team
from arena.server.hooks import event, every
from arena.server.node import Node
from arena.server.refusals import Code, RefusedError
from arena.server.sessions import Session
from arena.server.store import matches, settling
from arena.server.workers import in_thread

EXHIBITIONS_PER_ADDRESS = 2
DESERTED_SECONDS = 30
_NO_SETTINGS = {"type": "object", "properties": {}, "additionalProperties": False}


@event("bots:list", messages.Empty, replies.Bots, cost=5)
async def list_bots(node: Node, session: Session, _: messages.Empty) -> dict[str, Any]:
    """The difficulty levels, and the agents with their settings: those shipped, then the host's own."""
    node.expect_thinking()
    levels = [
        {"name": level.name, "rating": round(ratings.of_bot(level.elo).mu)} for level in registry.LEVELS
    ]

    def describe() -> list[dict[str, Any]]:
        return [
            {"name": name, "summary": entry.summary, "settings": entry.settings_schema(), "hosted": False}
            for name, entry in registry.AGENTS.items()
        ]

    hosted = [
        {
            "name": name,
            "summary": bot.summary or "Hosted on this server.",
            "settings": _NO_SETTINGS,
            "hosted": True,
        }
        for name, bot in node.bots.hosted.items()
    ]
    # Off the loop, since it may import the agents.
    return {"levels": levels, "agents": await in_thread(describe) + hosted}


@event("match:bot", messages.PlayBot, replies.Started, cost=2)
async def play_bot(node: Node, session: Session, message: messages.PlayBot) -> dict[str, Any]:
    """Start an unrated match against a bot, on a side chosen by lot."""
    sides: list[matches.Human | matches.Bot] = [
        matches.Human(session.user_id, choose_team(node, message.team)),
        await node.bots.chosen(message, choose_team(node, message.bot_team)),
    ]
    secrets.SystemRandom().shuffle(sides)
    node.expect_thinking()
    match_id = await node.start_unrated(
        session, matches.start, node.terms, "bot", sides, message.pace, style=message.map
    )
    return {"match": match_id}


@event("match:exhibit", messages.Exhibit, replies.Started, cost=10)
async def exhibit(node: Node, session: Session, message: messages.Exhibit) -> dict[str, Any]:
    """Start a match between two bots and watch it. It stops any other that you started."""
    sides = [await node.bots.chosen(wish, choose_team(node, wish.team)) for wish in message.bots]
    node.expect_thinking()
    live = await node.db.read(matches.exhibitions)
    others = [one for one in live if one.started_by != session.user_id]
    address = session.connection.address
    neighbours = [one for one in others if node.sessions.address_of(one.started_by) == address]
    if len(neighbours) >= EXHIBITIONS_PER_ADDRESS and not is_loopback(address):
        raise RefusedError(
            Code.FULL, "your address has enough matches between bots; watch one from the lobby"
        )
    await node.db.read(settling.check_empty_matches, session.user_id)
    unwanted = [one for one in live if one.started_by == session.user_id]
    if unwanted:
        node.sessions.watch(session, None)
    if len(others) >= node.settings.max_exhibitions:
        unwanted += [one for one in others if not one.is_here][:1]
    for one in unwanted:
        await _stop(node, one.id)

    def start(db: Connection) -> str:
        if len(matches.exhibitions(db)) >= node.settings.max_exhibitions:
            raise RefusedError(Code.FULL, "no room for another match between bots; watch one from the lobby")
        return matches.start(db, node.terms, "exhibition", sides, message.pace, session.user_id, message.map)

    match_id = await node.start_unrated(session, start)
    node.sessions.watch(session, match_id)
    return {"match": match_id}


async def _stop(node: Node, match_id: str) -> None:
    with suppress(RefusedError):
        await node.referee.call_off(await node.referee.get(match_id), None, arena.Result(None, "stopped"))


@every(5)
async def stop_deserted(node: Node) -> None:
    for one in await node.db.read(matches.exhibitions):
        # A node that was killed noted nobody's leaving, so they get as long from this one's start.
        away = time.time() - max(one.seen_at or 0, node.started_at)
        if not one.is_here and away > DESERTED_SECONDS and one.id not in node.sessions.watchers:
            await _stop(node, one.id)
