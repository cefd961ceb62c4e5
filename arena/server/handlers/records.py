"""What has been played: the leaderboard, histories, replays and the rules they were played under."""

from functools import lru_cache
from typing import Any

import orjson
from aiohttp import web

import arena
from arena.league.replay import Replay
from arena.server import messages, replies
from arena.server.hooks import event
from arena.server.match import fragment
from arena.server.node import NODE, Node
from arena.server.refusals import Code, RefusedError
from arena.server.sessions import Session
from arena.server.store import accounts, matches

routes = web.RouteTableDef()


@event("leaderboard:get", messages.Ranking, replies.Leaderboard, cost=2)
async def leaderboard(node: Node, session: Session, page: messages.Ranking) -> dict[str, Any]:
    """The people, or the bots, who have played a rated match, best first, with provisional ratings last."""
    return {"players": await node.db.read(accounts.leaderboard, page.limit, page.offset, page.bots)}


@event("history:get", messages.History, replies.Matches, cost=2)
async def history(node: Node, session: Session, page: messages.History) -> dict[str, Any]:
    """A player's finished matches, newest first."""
    player = page.player or session.user_id
    return {"matches": await node.db.read(matches.history, player, page.limit, page.offset)}


@event("exhibitions:get", messages.Page, replies.Matches, cost=5)
async def exhibitions(node: Node, session: Session, page: messages.Page) -> dict[str, Any]:
    """The last week's finished matches between two bots, newest first."""
    return {"matches": await node.db.read(matches.finished_exhibitions, page.limit, page.offset)}


@lru_cache(maxsize=4)
def _rules_json(rules: arena.Rules) -> orjson.Fragment:
    return fragment(rules.to_json())


@event("match:rules", messages.AboutMatch, replies.RuleData, cost=10)
async def match_rules(node: Node, session: Session, message: messages.AboutMatch) -> dict[str, Any]:
    """The rule data that a match is played under."""
    return {"rules": _rules_json((await node.referee.get(message.match)).rules)}


async def load_replay(node: Node, match_id: str) -> Replay:
    stored = await node.db.read(matches.load, match_id)
    row = stored.row
    if row.ended_at is None:
        # A replay holds the seed and both teams.
        raise RefusedError(Code.MATCH_NOT_OVER, "a match has no replay until it is over")
    players = (stored.seats[0].name, stored.seats[1].name)
    rules = await node.referee.rules_for(row.rules)
    return Replay(
        rules,
        row.start,
        row.seed,
        stored.actions(),
        players=players,
        outcome=arena.Result(row.winner, row.reason),
    )


@event("match:replay", messages.AboutMatch, replies.ReplayData, cost=20)
async def replay(node: Node, session: Session, message: messages.AboutMatch) -> dict[str, Any]:
    """A finished match in full, with nothing hidden. `GET /replays/MATCH.json` gives the same as a file."""
    return {"replay": (await load_replay(node, message.match)).to_json()}


@routes.get("/replays/{match:[0-9a-f]{16}}.json")
async def replay_file(request: web.Request) -> web.Response:
    match_id = request.match_info["match"]
    try:
        body = orjson.dumps((await load_replay(request.app[NODE], match_id)).to_json())
    except RefusedError as refusal:
        return web.json_response(refusal.to_json(), status=503 if refusal.code is Code.UNAVAILABLE else 404)
    headers = {"Content-Disposition": f'attachment; filename="arena-{match_id}.json"'}
    return web.Response(body=body, content_type="application/json", headers=headers)
