"""The browser game's pages, and the questions that only a board on a screen asks."""

import asyncio
import functools
from typing import Any

from aiohttp import web
from pydantic import Field

import arena
from arena.checking import check
from arena.content.teams import Team, team_fault
from arena.engine.terrain.maps import STYLES
from arena.errors import ArenaError
from arena.files import parse_json
from arena.server import messages
from arena.server.browser import pages, studies, study
from arena.server.browser.catalogue import catalogue, team_figures
from arena.server.browser.outlook import outlook
from arena.server.browser.proving import against_presets
from arena.server.hooks import event
from arena.server.node import NODE, Node
from arena.server.replies import Json, Reply
from arena.server.sessions import Session
from arena.server.store import matches
from arena.server.thinking import lesson_in
from arena.server.workers import Lane

MAX_TEAM_FILE = 32_000

_own = web.RouteTableDef()


class Outlook(Reply):
    seq: int
    rules: str = Field(
        description="The digest of the match's rules, as in `GET /catalogue.json?match=MATCH`."
    )
    lapses_left: int | None = Field(
        description="You lose the match if the clock ends this many of your turns running."
    )
    turn: int
    order: list[int] = Field(description="The unit to act in `turn`, then those that would follow.")
    figures: list[Json] = Field(
        description="For each unit and each effect on it, the stats that it scales: without it and with it."
    )
    options: Json | None = Field(
        description="In your turn: `walks` with their paths, costs and `scorch`, and `abilities` with each one's "
        "`refusal`, the cells in `range`, and for each of its `aims` a preview or a refusal."
    )


class Maps(Reply):
    maps: dict[str, str] = Field(description="Each style's name and summary, classic first.")


@event("maps:list", messages.Empty, Maps)
async def list_maps(node: Node, session: Session, _: messages.Empty) -> dict[str, Any]:
    """The styles of map that an unrated match can be played on."""
    return {"maps": STYLES}


@event("match:outlook", messages.AboutMatch, Outlook, cost=2)
async def get_outlook(node: Node, session: Session, message: messages.AboutMatch) -> dict[str, Any]:
    """The coming turn order and what each of your choices would do, worked out from your view alone."""
    match = await node.referee.get(message.match)
    team = None if match.result else match.team_of(session.user_id)
    left = None if team is None else node.settings.missed_turns - match.missed_turns[team]
    return {"seq": match.seq, "lapses_left": left, **outlook(match.battle.view(team))}


# Not a socket event: a connection's events wait for one another, and an agent may take a while.
@_own.get("/matches/{match:[0-9a-f]{16}}/mind")
@pages.refusing
async def get_mind(request: web.Request) -> web.Response:
    """In a match between two of the server's bots: the reasons of the one to act after `step` actions."""
    node = request.app[NODE]
    stored = await node.db.read(matches.load, request.match_info["match"])
    row, agents, step = stored.row, [seat.agent for seat in stored.seats], request.query.get("step", "")
    if row.kind != "exhibition":
        raise ArenaError("an AI shows its reasons only in replays and against another AI")
    work = functools.partial(
        studies.mind_in_match, agents, step, row.rules, row.start, row.seed, stored.actions()
    )
    return await study.answer_mind(request, work, [lesson_in(await node.referee.rules_for(row.rules))])


@_own.get("/")
async def front_page(request: web.Request) -> web.Response:
    return pages.files()["index.html"].response(request)


@functools.lru_cache(maxsize=4)
def _packed_catalogue(rules: arena.Rules) -> pages.Packed:
    return pages.pack_json({"ok": True, **catalogue(rules)})


@_own.get("/catalogue.json")
@pages.refusing
async def get_catalogue(request: web.Request) -> web.Response:
    node, rules = request.app[NODE], request.app[NODE].rules
    if "match" in request.query:
        about = messages.parse(messages.AboutMatch, {"match": request.query["match"]})
        rules = (await node.referee.get(about.match)).rules
    return (await asyncio.to_thread(_packed_catalogue, rules)).response(request)


async def _sent_team(request: web.Request) -> dict[str, Any]:
    content = await study.upload(request, MAX_TEAM_FILE)
    return check(Team, parse_json(content, "the team"), "the team").model_dump()


@_own.post("/teams/check")
@pages.refusing
async def check_team(request: web.Request) -> web.Response:
    """A team that only breaks a building rule comes back with the refusal, so that the builder can open it."""
    rules = request.app[NODE].rules
    team = await _sent_team(request)
    if fault := team_fault(team, rules):
        return pages.refuse(request, f"the team: {fault}", team=team)
    return pages.pack_json({"ok": True, "team": team, "figures": team_figures(team, rules)}).response(request)


@_own.post("/teams/test")
@pages.refusing
async def test_team(request: web.Request) -> web.Response:
    rules = request.app[NODE].rules
    work = functools.partial(
        against_presets, arena.check_team(await _sent_team(request), rules), rules.digest
    )
    return await study.answer(request, Lane.LONG_STUDY, work, [lesson_in(rules)])


routes = [*_own, *pages.routes, *study.routes]
