"""The clients that people use: ours, `arena connect`, and the official JavaScript one."""

import asyncio
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.client import Client, ServerError, UnreachableError
from tests.server.harness import free_port, until

HERE = Path(__file__).parent


async def test_an_agent_plays_on_through_a_restart(lab):
    port = free_port()
    node = await lab.node(port=port)
    seen = []
    async with Client(lab.url, guest="Robo") as client:
        match = await client.find_match("match:bot", {"agent": "random"})
        playing = asyncio.create_task(client.play(arena.make_agent("random"), match, seen.append))
        await until(lambda: len(seen) > 5 or playing.done())
        await lab.stop(node)
        assert not playing.done()
        await lab.node(port=port)
        last = await asyncio.wait_for(playing, 60)
    assert last["result"]["reason"] != "abandoned"
    assert last["players"][last["team"]]["bot"]


async def test_a_client_keeps_under_the_rate_limit(lab):
    await lab.node(events_per_second=20)
    async with Client(lab.url) as client:
        for _ in range(45):
            assert (await client.call("match:unwatch"))["ok"]


async def test_a_client_says_why_it_cannot_play(lab):
    with pytest.raises(UnreachableError, match="no Arena server answers"):
        await Client(f"127.0.0.1:{free_port()}").__aenter__()
    await lab.node()
    with pytest.raises(ServerError, match="unknown or has been revoked"):
        await Client(lab.url, token="wrong").__aenter__()
    async with Client(lab.url) as client:
        with pytest.raises(ServerError, match="no preset is called"):
            await client.find_match("queue:join", {"team": "wrong"})


async def test_arena_connect_plays_a_users_class(lab):
    await lab.node()
    source = "class Bot:\n    def act(self, view):\n        return view.legal_actions()[0]\n"
    (lab.folder / "my_bot.py").write_text(source)
    ann = await lab.player()
    await ann.ok("queue:join", with_bots=True)
    done, last = await asyncio.gather(lab.arena("connect", "my_bot.py:Bot", "--url", lab.url), ann.play_out())
    assert (done.returncode, done.stderr) == (0, "")
    assert f"Ann ({last['result']['reason']})" in done.stdout
    assert last["players"][1 - last["team"]]["name"] == "Bot"


async def test_two_official_javascript_clients_meet_in_the_queue_and_draw_at_50(lab):
    if shutil.which("node") is None or not (HERE.parents[1] / "node_modules").exists():
        pytest.skip("needs Node.js, and `npm install`")
    await lab.node(arena.load_rules(ruleset="classic"))
    done = await asyncio.to_thread(
        subprocess.run,
        ["node", HERE / "two_passers.mjs", lab.url],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    draw = {"seq": 50, "turn": 50, "result": {"winner": None, "reason": "turn_limit"}}
    assert json.loads(done.stdout) == [draw, draw]


async def test_an_action_of_numpy_numbers_is_played_and_what_cannot_be_sent_is_no_lost_connection(
    lab, caplog
):
    class Stepper:
        def act(self, view):
            action = view.legal_actions()[0]
            return action._replace(to=action.to and tuple(np.array(action.to)))

    await lab.node()
    async with Client(lab.url) as client:
        match = await client.find_match("match:bot", {"agent": "random", "pace": np.float32(0)})
        assert (await asyncio.wait_for(client.play(Stepper(), match), 120))["result"]["reason"] != "abandoned"
        with pytest.raises(TypeError, match="serializable"):
            await client.call("chat:send", {"text": object()})
    assert "lost the connection" not in caplog.text
