"""One server process under many matches: latency, memory per player, and memory over finished matches.

    python benchmarks/server_load.py latency     # 1,000 matches, each acting every 2 s
    python benchmarks/server_load.py memory      # 10,000 matches, start to finish

Needs `ulimit -n` above twice the number of simultaneous matches.
"""

import argparse
import asyncio
import gc
import random
import statistics
import time

from server_rig import Server, Table, arena_server

AT_ONCE = 50


async def latency(server: Server, matches: int, seconds: float) -> None:
    empty = server.memory()
    tables: list[Table] = []
    for first in range(0, matches, AT_ONCE):
        seeds = range(first, min(first + AT_ONCE, matches))
        tables += await asyncio.gather(*(Table(seed).sit(server) for seed in seeds))
    gc.disable()  # The clients' pauses are not the server's.
    delays: list[float] = []
    cpu, started = server.cpu_seconds(), time.perf_counter()

    async def play(table: Table, due: float) -> None:
        while due < started + seconds:
            await asyncio.sleep(due - time.perf_counter())
            while await table.is_over():
                await table.begin()
            sent = time.perf_counter()
            await table.act()
            delays.append(1000 * (time.perf_counter() - sent))
            due += 2

    rng = random.Random(0)
    await asyncio.gather(*(play(table, started + rng.uniform(0, 2)) for table in tables))
    cuts = statistics.quantiles(delays, n=100)
    print(f"{matches:,} matches, {len(delays):,} actions in {time.perf_counter() - started:.0f} s")
    print(
        f"action to both updates: median {cuts[49]:.1f} ms, p99 {cuts[98]:.1f} ms, worst {max(delays):.0f} ms"
    )
    print(f"server CPU: {(server.cpu_seconds() - cpu) / seconds:.0%} of a core")
    print(
        f"memory: {(server.memory() - empty) / matches / 2e3:.0f} KB per player, above {empty / 1e6:.0f} MB"
    )


async def memory(server: Server, matches: int) -> None:
    """Each match has two new guests. One in ten is played out, and the others resigned after ten actions."""
    numbers, finished = iter(range(matches)), 0

    async def play() -> None:
        nonlocal finished
        for number in numbers:
            table = await Table(number).sit(server)
            while not await table.is_over():
                if number % 10 and table.updates[0]["seq"] >= 10:
                    await table.sockets[0].call("match:resign", {"match": table.updates[0]["match"]})
                    break
                await table.act()
            await table.close()
            finished += 1
            if finished % max(1, matches // 10) == 0:
                print(f"{finished:7,} finished: {server.memory() / 1e6:.1f} MB", flush=True)

    await asyncio.gather(*(play() for _ in range(AT_ONCE)))


async def main(options: argparse.Namespace) -> None:
    async with arena_server(options.database) as server:
        if options.what == "latency":
            await latency(server, options.matches or 1000, options.seconds)
        else:
            await memory(server, options.matches or 10_000)
        stopping = time.perf_counter()
        server.process.terminate()
        await asyncio.to_thread(server.process.wait)
        print(f"shutdown: {time.perf_counter() - stopping:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["latency", "memory"])
    parser.add_argument("--matches", type=int)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--database", help="an empty PostgreSQL database, in place of SQLite")
    asyncio.run(main(parser.parse_args()))
