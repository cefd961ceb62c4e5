"""Server CPU per action: Arena, with its rules and a durable commit, beside boardgame.io with neither.

    (cd benchmarks/server_js && npm install)
    python benchmarks/server_cpu.py

Both get the same client, the same number of rooms and a state of the same size, in alternating rounds.
Arena's figure includes starting and settling the matches that end on the way.
"""

import argparse
import asyncio
import statistics
import time
from pathlib import Path
from typing import Any, Self

import orjson
from server_rig import Server, Socket, Table, arena_server, running


class Room:
    """A boardgame.io match, whose one move changes one number."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.states = [-1, -1]
        self.sockets = [
            Socket(lambda event, seat=seat: self._heard(seat, event), "/mock,") for seat in (0, 1)
        ]
        self._news = asyncio.Event()

    def _heard(self, seat: int, event: list[Any]) -> None:
        if event[0] in ("sync", "update"):
            self.states[seat] = event[2].get("state", event[2])["_stateID"]
            self._news.set()

    async def _reach(self, state: int, seats: int = 2) -> None:
        while min(self.states[:seats]) < state:
            self._news.clear()
            await self._news.wait()

    async def sit(self, server: Server) -> Self:
        for seat, client in enumerate(self.sockets):
            await client.connect(server, {})
            await client.emit("sync", self.name, str(seat), None, 2)
            await self._reach(0, seat + 1)
        return self

    async def is_over(self) -> bool:
        return False

    async def act(self) -> None:
        state = self.states[0]
        move = {"type": "MAKE_MOVE", "payload": {"type": "step", "args": [], "playerID": "0"}}
        await self.sockets[0].emit("update", move, state, self.name, "0")
        await self._reach(state + 1)


async def measure(server: Server, rooms: list[Any], actions: int) -> tuple[float, float, float]:
    """CPU microseconds per action, actions a second, and bytes sent per action."""

    async def play(room: Any) -> None:
        for _ in range(actions):
            if await room.is_over():
                await room.begin()
                await room.is_over()
            await room.act()

    def received() -> int:
        return sum(client.bytes_received for room in rooms for client in room.sockets)

    cpu, started, size = server.cpu_seconds(), time.perf_counter(), received()
    await asyncio.gather(*map(play, rooms))
    total = actions * len(rooms)
    seconds = time.perf_counter() - started
    return (server.cpu_seconds() - cpu) / total * 1e6, total / seconds, (received() - size) / total


async def main(options: argparse.Namespace) -> None:
    async with arena_server() as ours:
        tables = await asyncio.gather(*(Table(seed).sit(ours) for seed in range(options.rooms)))
        await measure(ours, tables, options.actions)
        views = sorted((orjson.dumps(table.updates[0]["view"]).decode() for table in tables), key=len)
        script = Path(__file__).parent / "server_js/boardgame.cjs"
        async with running(["node", str(script), views[len(views) // 2]], "/games") as theirs:
            rooms = await asyncio.gather(*(Room(f"room{n}").sit(theirs) for n in range(options.rooms)))
            await measure(theirs, rooms, options.actions)
            rounds: dict[str, list[tuple[float, float, float]]] = {"Arena": [], "boardgame.io": []}
            for _ in range(options.rounds):
                rounds["Arena"].append(await measure(ours, tables, options.actions))
                rounds["boardgame.io"].append(await measure(theirs, rooms, options.actions))
    costs = []
    for name, results in rounds.items():
        cpu, rate, size = zip(*results, strict=True)
        costs.append(statistics.median(cpu))
        print(
            f"{name:13} {costs[-1]:5.0f} µs of CPU per action ({min(cpu):.0f} to {max(cpu):.0f}), "
            f"{statistics.median(rate):,.0f} actions/s, {statistics.median(size):,.0f} bytes sent per action"
        )
    print(f"ratio {costs[0] / costs[1]:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rooms", type=int, default=50)
    parser.add_argument("--actions", type=int, default=200, help="per room and round")
    parser.add_argument("--rounds", type=int, default=5)
    asyncio.run(main(parser.parse_args()))
