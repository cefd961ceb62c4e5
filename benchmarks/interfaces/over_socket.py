"""The features through `arena.client`, and the HTTP routes beside the socket. Memory is the server's."""

import asyncio
import json
import urllib.request
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any

import arena
from arena.client import Client
from benchmarks.interfaces.inputs import OUTSIDE_BOT, Inputs
from benchmarks.interfaces.sites import idle_site
from benchmarks.interfaces.stopwatch import Reading, timed
from tests.browser import rig


def fetch(url: str, body: bytes | None = None) -> Any:
    with urllib.request.urlopen(
        urllib.request.Request(url, body, {"Content-Type": "application/json"})
    ) as response:
        answer = json.load(response)
    assert answer["ok"], answer
    return answer


def session(url: str, token: str | None, work: Callable[[Client], Awaitable[object]]) -> None:
    async def connected() -> None:
        async with Client(url, token=token) as client:
            await work(client)

    asyncio.run(connected())


def cases(given: Inputs, url: str) -> dict[str, Callable[[], object]]:
    replay, teams = given.replay.read_bytes(), [json.loads(file.read_bytes()) for file in given.teams]
    last_step = len(json.loads(replay)["actions"]) - 1

    async def play(opponent: str, client: Client) -> None:
        for _ in range(given.size("play")):
            await client.play(
                arena.make_agent("greedy"), await client.find_match("match:bot", {"agent": opponent})
            )

    async def save_teams(client: Client) -> None:
        for team in teams:
            await client.call("teams:save", {"team": team})

    async def read_records(client: Client) -> None:
        for event in ("lobby:join", "leaderboard:get", "history:get"):
            await client.call(event)

    return {
        "play": lambda: session(url, None, partial(play, "random")),
        "hosted": lambda: session(url, None, partial(play, "mine")),
        "teams": lambda: session(url, None, save_teams),
        "records": lambda: session(url, given.database[1], read_records),
        "replay": lambda: fetch(f"{url}/study/frames", replay),
        "review": lambda: fetch(f"{url}/study/review?side=0", replay),
        "explain": lambda: fetch(f"{url}/study/mind?agent=tree&step={last_step}", replay),
    }


def start(given: Inputs) -> Reading:
    site = rig.Site(given.fresh(), "serve", "--database", given.copy(given.database[0]))
    site.launch()
    try:
        return timed(site.wait_until_ready, site.process.pid)
    finally:
        site.stop()


def measure(given: Inputs, features: list[str]) -> Iterator[tuple[str, Reading]]:
    battle = arena.new_battle()
    arena.make_agent("greedy").act(
        battle.view(battle.team_to_act)
    )  # the client's own loading is not the socket's
    if "start" in features:
        yield "start", start(given)
    if "abilities" in features:
        with idle_site(given, "--rules", given.mod) as site:
            yield "abilities", timed(lambda: fetch(f"{site.url}/catalogue.json"), site.process.pid)
    with idle_site(given, "--bot", f"mine={OUTSIDE_BOT}") as site:
        for feature, work in cases(given, site.url).items():
            if feature in features:
                yield feature, timed(work, site.process.pid)
