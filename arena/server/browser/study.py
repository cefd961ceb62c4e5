"""The routes for studying a replay, and how a request's work reaches the pool.

Each request carries the replay file, so one path serves finished matches and files from disk, on any node.
"""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from aiohttp import web

from arena.errors import DataError
from arena.server.browser import pages, studies
from arena.server.browser.mind import Question, agent_named
from arena.server.door import address_of
from arena.server.hosted import HostedBot
from arena.server.workers import WORKERS, Asker, Lane
from arena.workers.isolation.link import Lesson

MAX_FILE = 500_000
SECONDS = {Lane.QUICK_STUDY: 5, Lane.LONG_STUDY: 20}
RATED_MATCHES: web.AppKey[Callable[[], Awaitable[list[studies.Likeness]]]] = web.AppKey("rated_matches")
HOSTED: web.AppKey[dict[str, HostedBot]] = web.AppKey("hosted")
_SIDES = {"0": 0, "1": 1, "both": None}

routes = web.RouteTableDef()


async def upload(request: web.Request, limit: int = MAX_FILE) -> bytes:
    # No form can send this type, so another site's page cannot set the server to work.
    if request.content_type != "application/json":
        raise DataError("send the file as application/json")
    try:
        return await request.clone(client_max_size=limit).read()
    except web.HTTPRequestEntityTooLarge:
        raise DataError(f"the file is larger than the limit of {limit:,} bytes") from None


async def answer(
    request: web.Request, lane: Lane, work: Callable[[], dict[str, Any]], lessons: Sequence[Lesson] = ()
) -> web.Response:
    asker, packing = Asker(address_of(request)), partial(pages.pack_answer, work)
    return (await request.app[WORKERS].run(lane, asker, packing, SECONDS[lane], lessons)).response(request)


async def answer_mind(
    request: web.Request, work: Callable[[], dict[str, Any] | Question], lessons: Sequence[Lesson] = ()
) -> web.Response:
    workers, asker, lane = request.app[WORKERS], Asker(address_of(request)), Lane.QUICK_STUDY
    thought = await workers.run(lane, asker, work, SECONDS[lane], lessons)
    if isinstance(thought, Question):
        if (bot := request.app[HOSTED].get(thought.agent)) is None:
            raise DataError(f"this server no longer hosts {thought.agent}")
        asking = partial(bot.explain, thought.rules_text, thought.seen, SECONDS[lane])
        thought = thought.answered(await workers.occupy(lane, asker, asking))
    return pages.pack_json({"ok": True, **thought}).response(request)


def _side(request: web.Request) -> int | None:
    side = request.query.get("side", "both")
    if side not in _SIDES:
        raise DataError(f"side must be 0, 1 or both, not {side!r:.40}")
    return _SIDES[side]


async def _rated(request: web.Request) -> list[studies.Likeness]:
    return await request.app[RATED_MATCHES]() if RATED_MATCHES in request.app else []


@routes.post("/study/frames")
@pages.refusing
async def get_frames(request: web.Request) -> web.Response:
    return await answer(
        request, Lane.QUICK_STUDY, partial(studies.frames, await upload(request), _side(request))
    )


@routes.post("/study/mind")
@pages.refusing
async def get_mind(request: web.Request) -> web.Response:
    agent = agent_named(request.query.get("agent", "tree"), request.app.get(HOSTED, {}))
    step = request.query.get("step", "0")
    return await answer_mind(
        request, partial(studies.mind_in_replay, await upload(request), agent, step, await _rated(request))
    )


@routes.post("/study/review")
@pages.refusing
async def get_review(request: web.Request) -> web.Response:
    work = partial(studies.review_of, await upload(request), _side(request), await _rated(request))
    return await answer(request, Lane.LONG_STUDY, work)
