"""What the server benchmarks share: a server process on loopback, and a client that costs little CPU."""

import asyncio
import random
import socket
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any, Self

import aiohttp
import orjson
import psutil

Json = dict[str, Any]


class Server:
    def __init__(self, process: psutil.Process, url: str, http: aiohttp.ClientSession) -> None:
        self.process, self.url, self.http = process, url, http

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def cpu_seconds(self) -> float:
        """User and system time, over all threads and processes."""
        return sum(sum(process.cpu_times()[:4]) for process in self.family())

    def memory(self) -> int:
        """Of all its processes. Where the system can tell, a page that they share counts once."""
        sizes = [process.memory_full_info() for process in self.family()]
        return sum(getattr(size, "pss", size.rss) for size in sizes)

    async def settle(self) -> None:
        """Wait until start-up work is over."""
        while True:
            before = self.cpu_seconds()
            await asyncio.sleep(1)
            if self.cpu_seconds() - before < 0.05:
                return


@asynccontextmanager
async def running(command: list[str], path: str) -> AsyncIterator[Server]:
    """Run `command PORT` until the block ends. It is ready once `path` answers."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    process = subprocess.Popen([*command, str(port)], stdout=subprocess.DEVNULL)
    try:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
            while process.poll() is None:
                try:
                    (await http.get(url + path)).release()
                    break
                except aiohttp.ClientError:
                    await asyncio.sleep(0.2)
            else:
                sys.exit(f"{command[0]} ended before it was ready")
            server = Server(psutil.Process(process.pid), url, http)
            await server.settle()
            yield server
    finally:
        process.terminate()
        process.wait()


@asynccontextmanager
async def arena_server(database: str | None = None, flags: Sequence[str] = ()) -> AsyncIterator[Server]:
    """Default settings but for the rate limit. The database is in the working folder, on a real disk."""
    with tempfile.TemporaryDirectory(dir=".", prefix="arena.db-") as folder:
        flags = [*flags, "--database", database or f"{folder}/arena.db", "--events-per-second", "100000"]
        command = [sys.executable, "-m", "arena", "serve", *flags, "--log-level", "warning", "--port"]
        async with running(command, "/healthz") as server:
            yield server


class Socket:
    """Socket.IO over a WebSocket, with one question open at a time."""

    def __init__(self, on_event: Callable[[list[Any]], None], namespace: str = "") -> None:
        self._on_event, self._namespace = on_event, namespace
        self._answer: asyncio.Future[str] = asyncio.Future()
        self.bytes_received = 0

    async def connect(self, server: Server, auth: Json) -> Self:
        self._websocket = await server.http.ws_connect(f"{server.url}/socket.io/?EIO=4&transport=websocket")
        await self._websocket.receive()
        self._reader = asyncio.create_task(self._read())
        await self._websocket.send_str(f"40{self._namespace}{orjson.dumps(auth).decode()}")
        await self._answer
        return self

    async def _read(self) -> None:
        async for frame in self._websocket:
            text = frame.data
            self.bytes_received += len(text)
            if text[:2] == "42":
                self._on_event(orjson.loads(text[2 + len(self._namespace) :]))
            elif text == "2":
                await self._websocket.send_str("3")
            else:
                self._answer.set_result(text)

    async def emit(self, *event: Any) -> None:
        await self._websocket.send_str(f"42{self._namespace}{orjson.dumps(event).decode()}")

    async def call(self, event: str, data: Json) -> Json:
        self._answer = asyncio.Future()
        await self._websocket.send_str(f"420{orjson.dumps((event, data)).decode()}")
        (answer,) = orjson.loads((await self._answer)[3:])
        if not answer["ok"]:
            raise RuntimeError(f"{event}: {answer['error']}")
        return answer

    async def close(self) -> None:
        await self._websocket.close()


class Table:
    """Two guests who play each other, with uniformly random legal actions."""

    def __init__(self, seed: int) -> None:
        self.updates: list[Json] = [{}, {}]
        self.sockets = [Socket(lambda event, seat=seat: self._heard(seat, event[1])) for seat in (0, 1)]
        self._rng = random.Random(seed)
        self._news = asyncio.Event()

    def _heard(self, seat: int, update: Json) -> None:
        self.updates[seat] = update
        self._news.set()

    async def _until(self, condition: Callable[[Json, Json], Any]) -> None:
        while not condition(*self.updates):
            self._news.clear()
            await self._news.wait()

    async def sit(self, server: Server) -> Self:
        for seat, client in enumerate(self.sockets):
            await client.connect(server, {"guest": f"player {seat}"})
        return await self.begin()

    async def begin(self) -> Self:
        self.updates = [{}, {}]
        code = (await self.sockets[0].call("invite:create", {}))["code"]
        await self.sockets[1].call("invite:accept", {"code": code})
        await self._until(lambda a, b: a and b)
        return self

    async def is_over(self) -> bool:
        """Waits while the server passes a stunned unit's turn."""
        await self._until(lambda a, b: a["seq"] == b["seq"] and (a["legal"] or b["legal"] or a["result"]))
        return self.updates[0]["result"] is not None

    async def act(self) -> None:
        """Returns when the action is acknowledged and both players have their update."""
        seat = 0 if self.updates[0]["legal"] else 1
        update = self.updates[seat]
        action = {"match": update["match"], "seq": update["seq"], "action": self._rng.choice(update["legal"])}
        seq = (await self.sockets[seat].call("match:act", action))["seq"]
        await self._until(lambda a, b: min(a["seq"], b["seq"]) >= seq)

    async def close(self) -> None:
        for client in self.sockets:
            await client.close()
