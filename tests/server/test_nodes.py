"""Several nodes on one PostgreSQL."""

import asyncio
import subprocess

import pytest

from arena.server.store import connect
from arena.server.store.backup import back_up
from tests.server.harness import at_random, open_the_match, to_act, until


@pytest.fixture
def lab(lab, postgresql):
    lab.database = postgresql.new_database()
    return lab


async def two_nodes(lab, **settings):
    return [(await lab.node(**settings)).url for _ in range(2)]


async def test_players_on_different_nodes_meet_chat_and_finish(lab):
    urls = await two_nodes(lab)
    ann, bob = await lab.match(urls)
    await ann.ok("chat:send", text="привет", match=ann.updates[0]["match"])
    assert (await bob.hears("chat:message"))["text"] == "привет"
    last, _ = await asyncio.gather(ann.play_out(at_random(1)), bob.play_out(at_random(2)))
    for player in (ann, bob):
        assert [update["seq"] for update in player.updates] == list(range(last["seq"] + 1))
    assert len((await bob.ok("leaderboard:get"))["players"]) == 2
    await (await lab.player(token=ann.token, url=urls[1])).ok("account:logout")
    await ann.hears("session:ended")


async def test_of_two_racing_actions_one_is_stored(lab):
    urls = await two_nodes(lab)
    players = await lab.match(urls)
    tabs = {player: [await lab.player(token=player.token, url=url) for url in urls] for player in players}
    for seq in range(8):
        await asyncio.gather(*(player.update(lambda u, seq=seq: u["seq"] == seq) for player in players))
        mover, _, update = await to_act(*players)
        quiet = [action for action in update["legal"] if action["type"] != "ability"][-2:]
        answers = await asyncio.gather(
            *(tab.act(update, a) for tab, a in zip(tabs[mover], quiet, strict=False))
        )
        assert sum(answer["ok"] for answer in answers) == 1
    await open_the_match(*players)
    resigned = await asyncio.gather(
        *(player.call("match:resign", match=update["match"]) for player in players)
    )
    assert sum(answer["ok"] for answer in resigned) == 1
    assert lab.sql("SELECT sum(wins), sum(losses), count(live_match) FROM users") == [(1, 1, 0)]


async def test_a_lost_hint_only_delays(lab, monkeypatch):
    monkeypatch.setattr("arena.server.store.hints.send", lambda *_: None)
    mover, waiter, update = await to_act(*await lab.match(await two_nodes(lab)))
    await mover.act(update)
    assert (await waiter.update(lambda update: update["seq"] == 1))["events"]


async def test_another_node_takes_over_a_bot(lab, monkeypatch):
    monkeypatch.setattr("arena.server.store.matches.HEAD_START", 0.1)
    urls = await two_nodes(lab)
    ann, sue = [await lab.player(url=url) for url in urls]
    match = (await ann.ok("match:exhibit", bots=[{"agent": "random"}] * 2, pace=0.1))["match"]
    await lab.stop(lab.nodes[0])
    seq = (await sue.ok("match:watch", match=match))["seq"]
    await sue.update(lambda update: update["seq"] > seq + 1)


@pytest.mark.slow
async def test_a_database_outage_is_refused_plainly_and_costs_no_clock(lab, postgresql):
    await lab.node()
    mover, waiter, update = await to_act(*await lab.match())

    async def is_status(status):
        async with lab.http.get(f"{lab.url}/healthz") as response:
            return response.status == status

    await asyncio.to_thread(postgresql.stop)
    try:
        assert (await mover.act(update))["error"]["code"] == "unavailable"
        await until(lambda: is_status(503))
        await asyncio.sleep(0.5)
    finally:
        await asyncio.to_thread(postgresql.start)
    await until(lambda: is_status(200))

    async def extended():
        return (await mover.call("match:sync", match=update["match"])).get("deadline", 0) > update[
            "deadline"
        ] + 4

    await until(extended)
    assert (await mover.act(update))["ok"]
    await waiter.update(lambda update: update["seq"] == 1)


async def test_a_backup_restores(lab, postgresql):
    await lab.node()
    ann, _ = await lab.match()
    back_up(connect.parse_url(lab.database), lab.folder / "dump")
    lab.database = postgresql.new_database()
    subprocess.run([postgresql.programs / "pg_restore", "-d", lab.database, lab.folder / "dump"], check=True)
    await lab.node()
    assert (await lab.player(token=ann.token)).account["match"] == ann.updates[0]["match"]
