"""Servers on loopback, in this process or their own, and a bare client that checks all it is sent."""

import asyncio
import itertools
import json
import random
import socket
import subprocess
import sys
import time
from contextlib import suppress

import aiohttp

import arena
from arena.server import hooks, replies
from arena.server.node import Node, load_handlers
from arena.server.settings import Settings
from arena.server.store import connect

# Generous, since a test only waits this long when it is about to fail.
PATIENCE = 60
END_TURN = {"type": "end_turn"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


async def until(condition, seconds=PATIENCE):
    """Wait for a function, plain or async, to return something true."""
    async with asyncio.timeout(seconds):
        while True:
            value = condition()
            if value := await value if asyncio.iscoroutine(value) else value:
                return value
            await asyncio.sleep(0.02)


class RefusedAtTheDoorError(Exception):
    pass


class Player:
    """Speaks Socket.IO by hand, so that it can also say what no real client would."""

    def __init__(self, websocket):
        self.websocket = websocket
        self.received = []
        self.updates = []
        self.pings = 0
        self._answers = {}
        self._ids = itertools.count()
        self._welcome = asyncio.get_running_loop().create_future()
        self._news = asyncio.Event()
        self.reader = asyncio.create_task(self._read())

    async def _read(self):
        async for frame in self.websocket:
            text = frame.data
            if text == "2":
                self.pings += 1
                await self.websocket.send_str("3")
            elif text[:2] in ("40", "44"):
                self._welcome.set_result(json.loads(text[2:]))
            elif text[:2] == "42":
                event, data = json.loads(text[2:])
                self.received.append((event, data))
                if event == "match:update":
                    self.updates.append(data)
                self._news.set()
            elif text[:2] == "43":
                start = text.index("[")
                self._answers.pop(int(text[2:start])).set_result(json.loads(text[start:])[0])

    async def sign_in(self, auth):
        await self.websocket.send_str("40" + json.dumps(auth))
        welcome = await asyncio.wait_for(self._welcome, PATIENCE)
        if "sid" not in welcome:
            raise RefusedAtTheDoorError(welcome["data"]["code"])
        self.account = await self.ok("account:get")
        self.id, self.token = self.account["player"]["id"], self.account["token"]

    async def raw(self, body, prefix="42"):
        number = next(self._ids)
        self._answers[number] = answer = asyncio.get_running_loop().create_future()
        await self.websocket.send_str(f"{prefix}{number}{body}")
        return await asyncio.wait_for(answer, PATIENCE)

    async def call(self, event, /, **data):
        answer = await self.raw(json.dumps([event, data]))
        if answer["ok"]:
            hooks.EVENTS[event].reply.model_validate({key: answer[key] for key in answer if key != "ok"})
        else:
            assert set(answer) == {"ok", "error"}
            assert answer["error"]["message"]
        return answer

    async def ok(self, event, /, **data):
        answer = await self.call(event, **data)
        assert answer["ok"], answer
        return answer

    async def refused(self, event, /, **data):
        answer = await self.call(event, **data)
        assert not answer["ok"], answer
        return answer["error"]["code"]

    async def wait(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not (value := condition()):
                self._news.clear()
                await self._news.wait()
        return value

    def got(self, event):
        return [data for name, data in self.received if name == event]

    async def hears(self, event):
        return (await self.wait(lambda: self.got(event)))[-1]

    async def update(self, condition=lambda update: True):
        """The latest update, once it meets the condition."""
        return await self.wait(lambda: self.updates and condition(self.updates[-1]) and self.updates[-1])

    async def act(self, update, action=END_TURN):
        return await self.call("match:act", match=update["match"], seq=update["seq"], action=action)

    async def play_out(self, choose=lambda update: END_TURN):
        seq = -1
        while True:
            update = await self.update(lambda u, seq=seq: u["result"] or (u["legal"] and u["seq"] > seq))
            if update["result"]:
                return update
            seq = update["seq"]
            assert await self.act(update, choose(update)) == {"ok": True, "seq": seq + 1}

    async def gone(self):
        await asyncio.wait_for(asyncio.shield(self.reader), PATIENCE)

    async def leave(self):
        await self.websocket.close()


def at_random(seed):
    rng = random.Random(seed)
    return lambda update: rng.choice(update["legal"])


async def to_act(*players):
    """The players of one match, the one to act first, and that one's update."""
    await until(
        lambda: (
            len({p.updates[-1]["seq"] for p in players}) == 1 and any(p.updates[-1]["legal"] for p in players)
        )
    )
    mover, waiter = sorted(players, key=lambda player: not player.updates[-1]["legal"])
    return mover, waiter, mover.updates[-1]


async def open_the_match(*players):
    """End turns until each has played one, so that the match counts."""
    waiting = set(players)
    while waiting:
        mover, _, update = await to_act(*players)
        assert (await mover.act(update))["ok"]
        waiting.discard(mover)


class Process:
    """`arena serve`, as a host runs it."""

    def __init__(self, database, log, flags):
        port = free_port()
        self.url, self.log = f"http://127.0.0.1:{port}", log
        self.command = [
            sys.executable,
            "-m",
            "arena",
            "serve",
            "--port",
            str(port),
            "--database",
            database,
            *flags,
        ]

    async def start(self, http):
        with self.log.open("a") as log:
            self.popen = subprocess.Popen(self.command, stdout=log, stderr=log)

        async def healthy():
            assert self.popen.poll() is None, self.log.read_text()
            with suppress(aiohttp.ClientError):
                async with http.get(f"{self.url}/healthz") as response:
                    return response.status == 200

        await until(healthy, 300)

    def kill(self):
        self.popen.kill()
        self.popen.wait()


class Lab:
    def __init__(self, folder):
        load_handlers()
        self.folder = folder
        self.database = str(folder / "arena.db")
        self.expects_tracebacks = False
        self.nodes, self.processes, self.players = [], [], []
        self.url = None
        self._http = None

    @property
    def http(self):
        self._http = self._http or aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        return self._http

    async def node(self, rules=None, **settings):
        """A server on this loop. New players go to the newest."""
        arena.warm_up()
        url = connect.parse_url(self.database)
        with connect.transaction(url, create=True):
            pass
        settings = {
            "port": 0,
            "events_per_second": 10_000,
            "bot_after": 1000,
            "bot_seconds": PATIENCE,
        } | settings
        node = Node(Settings(**settings), url, rules or arena.load_rules())
        # Compiling every level's AI would take longer than all these tests.
        node.expect_thinking = lambda: None
        self.nodes.append(node)
        self.url = node.url = f"http://127.0.0.1:{await node.start()}"
        return node

    async def stop(self, node):
        self.nodes.remove(node)
        await node.stop()

    async def process(self, *flags):
        process = Process(self.database, self.folder / f"server{len(self.processes)}.log", flags)
        self.processes.append(process)
        await process.start(self.http)
        self.url = process.url
        return process

    async def websocket(self, url=None, **options):
        address = f"{url or self.url}/socket.io/?EIO=4&transport=websocket"
        return await self.http.ws_connect(address, **options)

    async def player(self, guest="Ann", *, url=None, headers=None, bot=False, **auth):
        player = Player(await self.websocket(url, headers=headers))
        self.players.append(player)
        await player.sign_in(auth or {"guest": guest, "bot": bot})
        return player

    async def turned_away(self, *arguments, **options):
        try:
            await self.player(*arguments, **options)
        except RefusedAtTheDoorError as refusal:
            return str(refusal)
        raise AssertionError("the server let them in")

    async def match(self, urls=(None, None), teams=(None, None)):
        """Two new players who have met in the queue."""
        players = [await self.player(name, url=url) for name, url in zip(("Ann", "Bob"), urls, strict=True)]
        for player, team in zip(players, teams, strict=True):
            await player.ok("queue:join", team=team)
        for player in players:
            await player.update()
        return players

    def sql(self, query):
        engine = connect.open_engine(connect.parse_url(self.database), writing=False)
        with engine.begin() as db:
            rows = db.exec_driver_sql(query).all()
        engine.dispose()
        return rows

    async def arena(self, *arguments):
        command = [sys.executable, "-m", "arena", *map(str, arguments)]
        return await asyncio.to_thread(
            subprocess.run, command, capture_output=True, text=True, timeout=300, cwd=self.folder
        )

    async def close(self):
        started = time.monotonic()
        await asyncio.gather(*(node.stop() for node in self.nodes))
        for process in self.processes:
            process.kill()
        await asyncio.gather(*(player.leave() for player in self.players))
        await self.http.close()
        assert time.monotonic() - started < PATIENCE
        for player in self.players:
            await player.reader
            for event, data in player.received:
                replies.PUSHED[event][0].model_validate(data)
        for process in self.processes:
            assert "Traceback" not in process.log.read_text()
