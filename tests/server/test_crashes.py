"""kill -9 at random moments under load."""

import asyncio
import itertools
import random
from collections import Counter
from contextlib import AsyncExitStack

import pytest

import arena
from arena.client import Client
from arena.server import ratings
from tests.server.harness import until

KILLS = 20
PLAYERS = 24


class Regular(Client):
    """Plays one match after another at random, and writes down each action that was acknowledged."""

    def __init__(self, urls, number):
        super().__init__(urls[number % len(urls)], guest=f"p{number}")
        self.urls = itertools.cycle(urls[number % len(urls) :] + urls[: number % len(urls)])
        self.rng = random.Random(number)
        self.acknowledged = {}
        self.results = {}

    async def _connect(self):
        self.url = next(self.urls)  # As a load balancer would.
        await super()._connect()

    async def _act(self, agent, rules, update):
        action = self.rng.choice(update["legal"])
        await self.call("match:act", {"match": update["match"], "seq": update["seq"], "action": action})
        self.acknowledged[update["match"], update["seq"] + 1] = str(arena.Action.from_json(action))

    async def keep_playing(self, closing):
        while not closing.is_set():
            last = await self.play(None)
            self.results[last["match"]] = last["result"]


async def survive_kills(lab, servers):
    rng, closing = random.Random(0), asyncio.Event()
    async with AsyncExitStack() as stack:
        regulars = [Regular([server.url for server in servers], number) for number in range(PLAYERS)]
        for regular in regulars:
            await stack.enter_async_context(regular)

        def progress():
            for task in playing:
                if task.done():
                    task.result()
            return sum(len(regular.acknowledged) for regular in regulars)

        playing = [asyncio.create_task(regular.keep_playing(closing)) for regular in regulars]
        for _ in range(KILLS):
            target = progress() + rng.randrange(50, 600)
            await until(lambda target=target: progress() > target)
            victim = rng.choice(servers)
            victim.kill()
            await victim.start(lab.http)
        closing.set()
        await asyncio.wait_for(asyncio.gather(*playing), 200)

    stored = {
        (match, seq): action for match, seq, action in lab.sql("SELECT match_id, seq, action FROM moves")
    }
    ended = {
        match: {"winner": w, "reason": r} for match, w, r in lab.sql("SELECT id, winner, reason FROM matches")
    }
    for regular in regulars:
        assert regular.acknowledged.items() <= stored.items()
        assert regular.results.items() <= ended.items()
    assert {result["reason"] for result in ended.values()} <= {"turn_limit", "wipe_out", "double_wipe_out"}
    assert lab.sql("SELECT * FROM moves WHERE cause = 'clock'") == []

    # Settling each match once, in order, must give exactly the ratings that the server has.
    expected, games = {}, Counter()
    seats = lab.sql(
        "SELECT id, user_id, mu, sigma FROM matches JOIN seats ON id = match_id ORDER BY ended_at, id, team"
    )
    for both in zip(seats[::2], seats[1::2], strict=True):
        before = [expected.get(s.user_id, ratings.NEWCOMER) if s.user_id else (s.mu, s.sigma) for s in both]
        for seat, rating in zip(both, ratings.after_match(before, ended[both[0].id]["winner"]), strict=True):
            expected[seat.user_id] = rating
            games[seat.user_id] += 1
    for user, mu, played in lab.sql("SELECT id, mu, wins + draws + losses FROM users"):
        assert (mu, played) == (pytest.approx(expected[user].mu), games[user])
    print(f"{KILLS} kills, {progress()} acknowledged actions, {len(ended)} matches")


FLAGS = ("--events-per-second", "1000", "--bot-after", "3", "--bot-seconds", "60")


@pytest.mark.slow
async def test_one_node_on_sqlite(lab):
    await survive_kills(lab, [await lab.process(*FLAGS)])


@pytest.mark.slow
async def test_two_nodes_on_postgresql(lab, postgresql):
    lab.database = postgresql.new_database()
    await survive_kills(lab, await asyncio.gather(lab.process(*FLAGS), lab.process(*FLAGS)))
