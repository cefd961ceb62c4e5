"""Bots' accounts: challenged by name, queued and ranked apart from people."""

import asyncio

import pytest

import arena
from tests.server.harness import open_the_match, until


async def listening(lab, name="Robo", **wish):
    bot = await lab.player(name, bot=True)
    await bot.ok("challenge:listen", **wish)
    return bot


async def test_a_bot_that_listens_plays_one_challenger_after_another_with_its_team(lab):
    await lab.node()
    bot, ann, rival = (
        await listening(lab, team="coven"),
        await lab.player(),
        await lab.player("Rival", bot=True),
    )
    match = (await ann.ok("challenge:send", name="ROBO", map="maze"))["match"]
    update = await bot.update()
    assert (update["match"], update["kind"]) == (match, "challenge")
    assert (
        update["view"]["units"][3 * update["team"]]["role"]
        == arena.load_rules().presets["coven"]["units"][0]["role"]
    )
    assert [(one["name"], one["match"]) for one in (await rival.ok("lobby:join"))["bots"]] == [
        ("Robo", match)
    ]
    assert await rival.refused("challenge:send", name="Robo") == "in_match"

    await open_the_match(ann, bot)
    await ann.ok("match:resign", match=match)
    assert [one["rating_change"] for one in (await bot.update(lambda one: one["result"]))["players"]] == [
        None
    ] * 2
    again = (await ann.ok("match:rematch", match=match))["match"]
    await ann.ok("match:resign", match=again)
    await rival.ok("challenge:send", name="Robo")


async def test_only_a_bot_that_is_there_and_listens_is_challenged_and_its_name_is_its_own(lab):
    await lab.node()
    bot, ann, twin = await listening(lab), await lab.player(), await lab.player("robo", bot=True)
    assert await ann.refused("challenge:listen") == "not_allowed"
    assert await twin.refused("challenge:listen") == "name_taken"
    assert await twin.refused("challenge:send", name="Ann") == "not_found"
    assert await bot.refused("challenge:send", name="Robo") == "not_allowed"

    thief = await listening(lab, "Thief")
    await thief.ok("account:rename", name="Robo")
    assert [one["id"] for one in (await ann.ok("lobby:join"))["bots"]] == [bot.id]
    await lab.player(token=bot.token)
    await bot.leave()
    await until(lambda: not lab.sql("SELECT * FROM listeners"))
    assert await ann.refused("challenge:send", name="Robo") == "away"
    await twin.ok("challenge:listen")
    await twin.ok("challenge:stop")
    assert await ann.refused("challenge:send", name="Robo") == "away"


async def test_the_queue_gives_a_person_a_bot_only_if_asked_and_each_kind_has_its_leaderboard(lab):
    await lab.node()
    ann, bot, other = (
        await lab.player(),
        await lab.player("Robo", bot=True),
        await lab.player("Other", bot=True),
    )
    assert [(await one.ok("queue:join", with_bots=one is bot))["match"] for one in (ann, bot)] == [None, None]
    match = (await other.ok("queue:join"))["match"]
    assert (await bot.update())["match"] == match
    await bot.ok("match:resign", match=match)

    await other.ok("queue:join")
    match = (await ann.ok("queue:join", with_bots=True))["match"]
    await other.update(lambda update: update["match"] == match)
    await ann.update()
    await open_the_match(ann, other)
    await ann.ok("match:resign", match=match)
    boards = [(await ann.ok("leaderboard:get", bots=bots))["players"] for bots in (False, True)]
    assert [[one["name"] for one in board] for board in boards] == [["Ann"], ["Other"]]


@pytest.mark.slow
async def test_arena_connect_stays_online_through_its_bots_crash_and_another_challenges_it(lab):
    await lab.node(arena.load_rules(turn_limit=12))
    (lab.folder / "shaky.py").write_text(
        "class Bot:\n"
        "    def __init__(self, seed):\n"
        "        self.seed = seed\n"
        "    def act(self, view):\n"
        "        return view.legal_actions()[-self.seed // self.seed]\n"
    )
    staying = asyncio.create_task(lab.arena("connect", "shaky.py", "--stay", "--games", 2, "--url", lab.url))
    await until(lambda: lab.sql("SELECT * FROM listeners") or staying.done())
    challenger = await lab.arena("connect", "random", "--challenge", "shaky", "--games", 2, "--url", lab.url)
    assert "Beat shaky (resigned)" in challenger.stdout and "shaky (turn_limit)" in challenger.stdout
    assert "ZeroDivisionError" in (await staying).stderr and staying.result().returncode == 0
