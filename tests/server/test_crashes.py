"""kill -9 at random moments under load."""

import asyncio
import itertools
import random
from collections import Counter
from contextlib import AsyncExitStack

import pytest

import arena
from arena.client import Client, ServerError
from arena.server import ratings
from tests.server.harness import until

KILLS = 20
PLAYERS = 24


class Regular(Client):
    """Plays one match after another at random, and writes down each action that was acknowledged."""

    def __init__(self, urls, number, running):
        super().__init__(urls[0], guest=f"p{number}")
        self.home_first = urls[number % len(urls) :] + urls[: number % len(urls)]
        self.urls = itertools.cycle(self.home_first)
        self.running = running
        self.rng = random.Random(number)
        self.acknowledged = {}
        self.results = {}

    async def _connect(self):
        self.url = next(self.urls)  # As a load balancer would.
        await super()._connect()

    def go_home(self):
        """Or all would end up on one node, and killing the other would prove nothing."""
        if self.url != self.home_first[0]:
            self.urls = itertools.cycle(self.home_first)
            self._lost.set()
            self._updates.put_nowait(None)

    async def _act(self, agent, rules, update):
        await self.running.wait()
        action = self.rng.choice(update["legal"])
        try:
            # Short matches, so that kills also land among pairings and settlements.
            if update["view"]["turn"] > 8 and self.rng.random() < 0.1:
                await self.call("match:resign", {"match": update["match"]})
                return
            await self.call("match:act", {"match": update["match"], "seq": update["seq"], "action": action})
        except ServerError as error:
            if error.code != "match_over":  # A resignation, sent again.
                raise
        else:
            self.acknowledged[update["match"], update["seq"] + 1] = str(arena.Action.from_json(action))

    async def keep_playing(self, closing):
        while not closing.is_set():
            last = await self.play(None)
            self.results[last["match"]] = last["result"]


async def survive_kills(lab, servers):
    rng, running, closing = random.Random(0), asyncio.Event(), asyncio.Event()
    async with AsyncExitStack() as stack:
        regulars = [Regular([server.url for server in servers], number, running) for number in range(PLAYERS)]
        for regular in regulars:
            await stack.enter_async_context(regular)

        def progress():
            for task in playing:
                if task.done():
                    task.result()
            return sum(len(regular.acknowledged) for regular in regulars)

        async def play_on(actions):
            target = progress() + actions
            running.set()
            await until(lambda: progress() > target)

        playing = [asyncio.create_task(regular.keep_playing(closing)) for regular in regulars]
        for _ in range(KILLS):
            await play_on(rng.randrange(50, 300))
            victim = rng.choice(servers)
            victim.kill()
            if len(servers) > 1:
                await play_on(50)
            running.clear()  # Leaves the cores to the restart.
            await victim.start(lab.http)
            for regular in regulars:
                regular.go_home()
        running.set()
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
    assert {result["reason"] for result in ended.values()}.isdisjoint({None, "abandoned", "aborted"})
    assert lab.sql("SELECT * FROM moves WHERE cause = 'clock'") == []

    # Settling each match once, in order, must give exactly the ratings that the server has.
    expected, games, meetings = {}, Counter(), Counter()
    seats = lab.sql(
        "SELECT id, user_id, mu, sigma FROM matches JOIN seats ON id = match_id ORDER BY ended_at, id, team"
    )
    for both in zip(seats[::2], seats[1::2], strict=True):
        before = [
            expected.get(s.user_id, ratings.NEWCOMER) if s.user_id else ratings.Rating(s.mu, s.sigma)
            for s in both
        ]
        people = frozenset(seat.user_id for seat in both)
        after = ratings.after_match(before, ended[both[0].id]["winner"], meetings[people])
        meetings[people] += None not in people
        for seat, rating in zip(both, after, strict=True):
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
