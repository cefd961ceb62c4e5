"""The host's own bots."""

import asyncio
import json
import textwrap

import psutil
import pytest

import arena
from arena.ai import registry
from arena.server import hosted
from tests.server.harness import until

COUNTER = """
from arena.ai.agent import Explanation

class Bot:
    '''It <b>counts</b>.

    Not this.'''
    decisions = 0

    def act(self, view):
        self.decisions += 1
        with open(__file__ + ".log", "a") as log:
            print(os.getpid(), self.decisions, file=log)
        return view.legal_actions()[-1]

    def explain(self, view):
        return Explanation(view.legal_actions()[-1], "why not", {"decisions": self.decisions})
"""


def write(lab, name, source):
    (file := lab.folder / f"{name}.py").write_text("import os, time\n" + textwrap.dedent(source))
    return f"{name}={file}"


def acting(body):
    return f"class Bot:\n    def act(self, view):\n        {body}\n        return view.legal_actions()[-1]"


async def ask(lab, method, path, **options):
    async with lab.http.request(method, lab.url + path, **options) as response:
        return await response.json()


async def test_a_hosted_bot_is_listed_plays_with_its_team_and_memory_and_shows_its_mind(lab):
    presets = arena.load_rules().presets
    (lab.folder / "mine.team.json").write_text(json.dumps(presets["coven"]))
    await lab.node(bot=[write(lab, "mine", COUNTER)])
    ann = await lab.player()
    listed = await ann.ok("bots:list")
    assert [(one["name"], one["summary"]) for one in listed["agents"] if one["hosted"]] == [
        ("mine", "It <b>counts</b>.")
    ]
    assert str(lab.folder) not in json.dumps(listed)

    match = (await ann.ok("match:bot", agent="mine"))["match"]
    last = await ann.play_out()
    roles = [unit["role"] for unit in last["view"]["units"][3 * (1 - last["team"]) :][:3]]
    assert roles == [unit["role"] for unit in presets["coven"]["units"]]
    pids, counts = zip(*map(str.split, (lab.folder / "mine.py.log").read_text().splitlines()), strict=True)
    assert len(set(pids)) == 1 and int(counts[-1]) == len(counts) > 5
    await until(lambda: not psutil.pid_exists(int(pids[0])))

    replay = (await ann.ok("match:replay", match=match))["replay"]
    mind = await ask(lab, "POST", "/study/mind?agent=mine&step=12", json=replay)
    assert mind["summary"] == "why not" and mind["scores"]["decisions"] > 2
    watched = (await ann.ok("match:exhibit", bots=[{"agent": "mine"}] * 2))["match"]
    assert (await ask(lab, "GET", f"/matches/{watched}/mind?step=0"))["agent"] == "mine"


@pytest.mark.parametrize(
    "fault",
    [
        "1 / 0",
        "os._exit(3)",
        "time.sleep(3600)",
        "while True: print('x' * 9999); os.write(1, b'x' * 9999)",
        "return 7",
    ],
)
async def test_a_bot_that_fails_loses_only_that_turn(lab, fault):
    once = f"if not os.path.exists(mark := __file__ + '.log'): open(mark, 'w'); exec({fault!r})"
    body = (
        "if not os.path.exists(mark := __file__ + '.log'): open(mark, 'w'); return 7"
        if "return" in fault
        else once
    )
    await lab.node(bot=[write(lab, "shaky", acting(body))], bot_seconds=2)
    ann = await lab.player()
    await ann.ok("match:bot", agent="shaky")
    assert (await ann.play_out())["result"]["reason"] != "abandoned"
    assert [event["type"] for update in ann.updates for event in update["events"]].count("clock") == 1


async def test_a_bot_that_hangs_in_every_place_it_has_holds_up_no_other_and_ends_with_its_match(lab):
    hang = "print(os.getpid(), file=open(__file__ + '.log', 'a'), flush=True); time.sleep(3600)"
    await lab.node(
        bot=[write(lab, "stuck", acting(hang)), write(lab, "sound", acting("pass"))], bot_threads=1
    )
    ann, bob = await lab.player(), await lab.player("Bob")
    match = (await ann.ok("match:bot", agent="stuck"))["match"]
    waiting = asyncio.create_task(ann.play_out())
    pid = int(await until(lambda: (log := lab.folder / "stuck.py.log").exists() and log.read_text()))
    for agent in ("sound", "random"):
        bob.updates.clear()
        await bob.ok("match:bot", agent=agent)
        assert (await bob.play_out())["result"]["reason"] != "abandoned"
    assert psutil.pid_exists(pid)
    await ann.ok("match:resign", match=match)
    await waiting
    await until(lambda: not psutil.pid_exists(pid))


async def test_more_matches_than_seats_all_finish_and_a_new_match_gets_the_edited_file(lab, monkeypatch):
    monkeypatch.setattr(hosted, "MAX_SEATS", 1)
    await lab.node(arena.load_rules(turn_limit=8), bot=[write(lab, "mine", acting("pass"))])
    players = [await lab.player(name) for name in ("Ann", "Bob", "Eve")]
    for player in players[:2]:
        await player.ok("match:bot", agent="mine")
    assert {
        last["result"]["reason"] for last in await asyncio.gather(*(one.play_out() for one in players[:2]))
    } == {"turn_limit"}
    write(lab, "mine", COUNTER)
    await players[2].ok("match:bot", agent="mine")
    await players[2].play_out()
    assert (lab.folder / "mine.py.log").exists()


async def test_a_client_names_only_what_the_host_did(lab, monkeypatch):
    monkeypatch.setattr("arena.league.players.installed_agents", lambda: {"offered": "x:Y", "other": "x:Y"})
    assert list(hosted.hosted_bots(["offered"], arena.load_rules(), 1)) == ["offered"]
    spec = write(lab, "mine", acting("pass"))
    await lab.node(bot=[spec])
    ann = await lab.player()
    for wish in (
        {"agent": "other"},
        {"agent": "mine.py"},
        {"agent": "mine:x=1"},
        {"agent": "mine", "settings": {"x": 1}},
    ):
        assert await ann.refused("match:bot", **wish) == "bad_bot"


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (["bot.py"], "write NAME=SPEC"),
        (["mine=gone.py"], "--bot mine=gone.py: gone.py: no such file"),
        (["mine"], "unknown agent"),
        ([f"{registry.LEVELS[1].name.title()}=tree"], "is called Easy"),
        (["a=tree", "A=mlp"], "is called A"),
        (["a=tree:own_team=nonesuch"], "unknown team"),
        (["a=tree:depth=1"], "--bot a: tree has no option 'depth'"),
        (["a=nonesuch:Bot"], "--bot a: nonesuch failed to load"),
    ],
)
async def test_a_bad_bot_stops_the_servers_start_with_its_name(lab, entries, message):
    with pytest.raises(arena.ArenaError, match=message):
        await lab.node(bot=entries)
