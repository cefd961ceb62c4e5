"""Studying a replay: its frames, an agent's reasons at any step, and a review of one side's play.

Each request carries the replay file, so one path serves finished matches and files from disk, on any node.
"""

import asyncio
import functools
from collections.abc import Callable
from typing import Any

from aiohttp import web

import arena
from arena.engine.log import Events
from arena.engine.vocabulary import TEAM_SIZE
from arena.errors import ArenaError, DataError
from arena.files import parse_json
from arena.league.replay import Replay
from arena.server.bots import in_thread
from arena.server.browser import pages
from arena.server.browser.catalogue import catalogue
from arena.server.browser.mind import agent_named, mind
from arena.server.browser.outlook import turn_order
from arena.server.transport import is_loopback

MAX_FILE = 500_000
MAX_ACTIONS = 3000
MAX_EVENTS = 50_000
MAX_WAITING, MAX_PER_ADDRESS = 16, 4
ADDRESS_OF: web.AppKey[Callable[[web.Request], str]] = web.AppKey("address_of")
_SIDES = {"0": 0, "1": 1, "both": None}

routes = web.RouteTableDef()


class Bench:
    """Slow work takes turns on one thread, so that it leaves a core to the matches."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._waiting: list[str] = []

    async def run(self, request: web.Request, work: Callable[[], Any]) -> Any:
        address = request.app[ADDRESS_OF](request) if ADDRESS_OF in request.app else "127.0.0.1"
        is_greedy = self._waiting.count(address) >= MAX_PER_ADDRESS and not is_loopback(address)
        if is_greedy or len(self._waiting) >= MAX_WAITING:
            raise ArenaError("the server is busy with other replays and teams; try again in a moment")
        self._waiting.append(address)
        try:
            async with self._turn:
                return await in_thread(work)
        finally:
            self._waiting.remove(address)


@functools.lru_cache(maxsize=1)
def _bench_of(_: asyncio.AbstractEventLoop) -> Bench:
    return Bench()


def bench() -> Bench:
    return _bench_of(asyncio.get_running_loop())


async def upload(request: web.Request, limit: int = MAX_FILE) -> bytes:
    # No form can send this type, so another site's page cannot set the server to work.
    if request.content_type != "application/json":
        raise DataError("send the file as application/json")
    try:
        return await request.clone(client_max_size=limit).read()
    except web.HTTPRequestEntityTooLarge:
        raise DataError(f"the file is larger than the limit of {limit:,} bytes") from None


@functools.lru_cache(maxsize=8)
def open_replay(content: bytes) -> Replay:
    obj = parse_json(content, "the file")
    if isinstance(obj, dict) and isinstance(obj.get("actions"), list) and len(obj["actions"]) > MAX_ACTIONS:
        raise DataError(f"the browser shows replays of up to {MAX_ACTIONS:,} actions; use `arena replay`")
    return Replay.from_json(obj, "the file")


def step_of(replay: Replay, step: str) -> int:
    if not (step.isascii() and step.isdigit() and len(step) < 7 and int(step) <= len(replay.actions)):
        raise DataError(f"step must be from 0 to {len(replay.actions)}, not {step!r:.40}")
    return int(step)


def _frame(battle: arena.Battle, events: Events | None, side: int | None) -> dict[str, Any]:
    view = battle.view(side or 0)
    shown = view.to_json()
    if side is None:
        shown["units"][TEAM_SIZE:] = battle.view(1).to_json()["units"][TEAM_SIZE:]
    happened = [] if events is None else events if side is None else events.seen_by(side)
    return {"view": shown, "events": [event.to_json() for event in happened], "order": turn_order(view)}


def frames(replay: Replay, side: int | None) -> dict[str, Any]:
    """The position after each action as one side saw it, or with nothing hidden."""
    steps, told = [], 0
    for _, events, battle in replay.steps():
        if (told := told + len(events)) > MAX_EVENTS:
            raise DataError(f"the browser shows replays of up to {MAX_EVENTS:,} events; use `arena replay`")
        steps.append(_frame(battle, events, side))
    return {
        "players": replay.players,
        "result": replay.outcome and replay.outcome.to_json(),
        "actions": [action.to_json() for action in replay.actions],
        "frames": [_frame(replay.battle(), None, side), *steps],
        "catalogue": catalogue(replay.rules),
    }


def _review(replay: Replay, side: int | None) -> dict[str, Any]:
    from arena.league.review import review  # Here, so that the server starts without loading the champion.

    if side is None:
        raise DataError("a review is of one side: 0 or 1")
    return review(replay, side).to_json()


def _side(request: web.Request) -> int | None:
    side = request.query.get("side", "both")
    if side not in _SIDES:
        raise DataError(f"side must be 0, 1 or both, not {side!r:.40}")
    return _SIDES[side]


async def _answer(request: web.Request, work: Callable[[Replay], dict[str, Any]]) -> web.Response:
    try:
        content = await upload(request)
        packed = await bench().run(
            request, lambda: pages.pack_json({"ok": True, **work(open_replay(content))})
        )
    except ArenaError as error:
        return pages.refuse(request, error)
    return packed.response(request)


@routes.post("/study/frames")
async def get_frames(request: web.Request) -> web.Response:
    return await _answer(request, lambda replay: frames(replay, _side(request)))


@routes.post("/study/mind")
async def get_mind(request: web.Request) -> web.Response:
    agent, step = request.query.get("agent", "tree"), request.query.get("step", "0")
    return await _answer(request, lambda replay: mind(agent_named(agent), replay, step_of(replay, step)))


@routes.post("/study/review")
async def get_review(request: web.Request) -> web.Response:
    return await _answer(request, lambda replay: _review(replay, _side(request)))
