"""What one player waits while 60 others play the dearest bot and a hostile file is under review.

    python benchmarks/server_crowd.py

All come from one address, so the sharing between addresses is no help to the player.
"""

import argparse
import asyncio
import random
import statistics
import time
from typing import Any

import orjson
from server_rig import Json, Server, Socket, arena_server

import arena
from arena.league.replay import Replay
from arena.server.browser.studies import MAX_ACTIONS

END_TURN = {"type": "end_turn"}
BOTS = {
    "champion": {"agent": "champion", "settings": {"nodes": 200_000}},
    "tree": {"agent": "tree", "settings": {"nodes": 50_000}},
    "planner": {"agent": "planner"},
}


def recorded(rules: arena.Rules, agent: str) -> bytes:
    battle = arena.new_battle(seed=1, rules=rules)
    replay, player = Replay(rules, battle.position(), 1, actions := []), arena.make_agent(agent)
    battle = replay.battle()
    while not battle.result and len(actions) < MAX_ACTIONS:
        actions.append(player.act(battle.view(battle.team_to_act)))
        battle.play(actions[-1])
    return orjson.dumps(replay.to_json())


def hostile_rules() -> arena.Rules:
    """Every ability costs little and starts 20 effects that apply each other."""
    data = arena.load_rules(turn_limit=None, ruleset="classic").to_json()
    chain = [{"step": "apply", "effect": f"echo_{number}"} for number in range(20)]
    for number in range(20):
        data["effects"][f"echo_{number}"] = {
            "name": f"Echo {number}", "kind": "buff", "school": "magic", "duration": 1, "max_stacks": 9,
            "useClass": {"gain": 1}, "on_gain": chain,
        }  # fmt: skip
    for ability in data["abilities"].values():
        ability |= {"do": chain[:4], "energy": 10, "mana": 0, "cooldown": 0, "target": "self", "range": 0}
        for field in ("requires", "charge"):
            ability.pop(field, None)
    return arena.rules_from_json(data)


class Guest:
    """Ends each turn at once, and notes how long each of the bot's actions took to come."""

    def __init__(self) -> None:
        self.socket = Socket(lambda event: self._updates.put_nowait((time.perf_counter(), event[1])))
        self.waits: list[float] = []
        self._updates: asyncio.Queue[tuple[float, Json]] = asyncio.Queue()

    async def play(self, server: Server, event: str, data: Json) -> None:
        await self.socket.connect(server, {"guest": "player"})
        while True:
            await self.socket.call(event, data)
            since = None
            while not (heard := await self._updates.get())[1]["result"]:
                at, update = heard
                if since:
                    self.waits.append(at - since)
                since = None if update["legal"] else at
                if update["legal"]:
                    await self.socket.call(
                        "match:act", {"match": update["match"], "seq": update["seq"], "action": END_TURN}
                    )


async def post(server: Server, path: str, file: bytes) -> tuple[float, Any]:
    started = time.perf_counter()
    async with server.http.post(
        server.url + path, data=file, headers={"Content-Type": "application/json"}
    ) as response:
        answer = await response.json()
    return time.perf_counter() - started, answer


def report(what: str, waits: list[float]) -> None:
    print(f"{what}: median {statistics.median(waits):.3f} s, worst {max(waits):.3f} s, of {len(waits)}")


async def main(options: argparse.Namespace) -> None:
    hostile, plain = recorded(hostile_rules(), "random"), recorded(arena.load_rules(), "greedy")
    async with arena_server(flags=["--bot-after", "0"]) as server:
        print(f"idle: {server.memory() / 1e6:.0f} MB in {len(server.family())} processes")
        crowd, rated, reviews, opens = [Guest() for _ in range(60)], Guest(), [], []

        async def review() -> None:
            while True:
                reviews.append(await post(server, "/study/review?side=0", hostile))

        tasks = [asyncio.create_task(guest.play(server, "match:bot", BOTS[options.bot])) for guest in crowd]
        tasks.append(asyncio.create_task(review()))
        await asyncio.sleep(5)
        tasks.append(asyncio.create_task(rated.play(server, "queue:join", {})))
        until = time.perf_counter() + options.seconds
        while time.perf_counter() < until:
            # Spaces at its end make it a new file, which no cache has seen.
            took, answer = await post(server, "/study/frames", plain + b" " * random.randrange(10_000))
            assert answer["ok"], answer
            opens.append(took)
            await asyncio.sleep(1)
        print(f"crowded: {server.memory() / 1e6:.0f} MB in {len(server.family())} processes")
        for task in tasks:
            assert not task.done(), task.exception()
            task.cancel()
    report("the rated bot's actions", rated.waits)
    report("opening a replay", opens)
    report("the crowd's bots' actions", [wait for guest in crowd for wait in guest.waits])
    for took, answer in reviews[:1]:
        print(f"the hostile review, after {took:.1f} s: {answer.get('error', 'finished')}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bot", choices=BOTS, default="champion")
    parser.add_argument("--seconds", type=float, default=30)
    asyncio.run(main(parser.parse_args()))
