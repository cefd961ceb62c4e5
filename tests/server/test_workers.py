"""The pool that does all of a server's thinking."""

import asyncio
import os
import pickle
from functools import partial

import psutil
import pytest

import arena
from arena.ai import registry
from arena.errors import ArenaError
from arena.league.replay import Replay
from arena.server import thinking, workers
from arena.server.browser import study
from arena.server.workers import Asker, Lane, StoppedError
from tests.server import odd_jobs
from tests.server.harness import PATIENCE, to_act, until

ANN, BOB, EVE = Asker("192.0.2.1", "ann"), Asker("192.0.2.1", "bob"), Asker("192.0.2.9", "eve")


class Held:
    """A job that has a worker until it is let go."""

    def __init__(self, lab, pool, lane, asker, seconds=PATIENCE):
        self.file = lab.folder / f"held-{id(self)}"
        self.task = asyncio.create_task(
            pool.run(lane, asker, partial(odd_jobs.waits_for, self.file), seconds)
        )

    async def begun(self):
        self.pid = int(await until(lambda: self.file.exists() and self.file.read_text()))
        return self

    async def let_go(self):
        self.file.unlink()
        await self.task


def has_ended(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


async def test_workers_start_on_demand_serve_again_and_retire(lab, monkeypatch):
    node = await lab.node()
    await lab.match()
    assert not node.workers._idle
    first = await node.workers.run(Lane.RATED, ANN, os.getpid, PATIENCE)
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0.05)
    assert await node.workers.run(Lane.LONG_STUDY, BOB, os.getpid, PATIENCE) == first != os.getpid()
    await until(lambda: has_ended(first))


async def test_a_deadline_ends_the_process_and_so_does_its_askers_leaving(lab):
    pool = (await lab.node()).workers
    late = await Held(lab, pool, Lane.UNRATED, ANN, seconds=0.5).begun()
    with pytest.raises(StoppedError, match=r"more than 0\.5 s"):
        await late.task
    assert has_ended(late.pid)
    left = await Held(lab, pool, Lane.LONG_STUDY, ANN, seconds=1000).begun()
    left.task.cancel()
    await until(lambda: has_ended(left.pid))
    assert await pool.run(Lane.LONG_STUDY, ANN, partial(abs, -3), PATIENCE) == 3


@pytest.mark.parametrize(
    ("job", "cause"), [("dies", "failed"), ("raises", "failed"), ("swells", "MB"), ("refuses", "file is odd")]
)
async def test_work_that_fails_costs_nothing_else(lab, job, cause):
    pool = (await lab.node()).workers
    with pytest.raises(ArenaError, match=cause):
        await pool.run(Lane.QUICK_STUDY, ANN, getattr(odd_jobs, job), PATIENCE)
    assert await pool.run(Lane.QUICK_STUDY, ANN, partial(bytes, 3_000_000), PATIENCE) == bytes(3_000_000)


async def test_a_worker_or_a_nursery_that_was_killed_is_replaced(lab):
    pool = (await lab.node()).workers
    worker = psutil.Process(await pool.run(Lane.RATED, ANN, os.getpid, PATIENCE))
    doomed = [worker.parent(), worker]
    for process in doomed:
        process.kill()
    await until(lambda: all(has_ended(process.pid) for process in doomed))
    assert await pool.run(Lane.RATED, ANN, os.getpid, PATIENCE) != worker.pid


async def test_no_kind_of_work_waits_behind_another(lab):
    pool = (await lab.node(bot_threads=1)).workers
    held = [await Held(lab, pool, lane, EVE).begun() for lane in reversed(Lane)]
    for job in held:
        await job.let_go()
    assert len({job.pid for job in held}) == len(Lane)


async def served_in_order(pool, held, *asked):
    order = []

    async def ask(lane, asker):
        await pool.run(lane, asker, int, PATIENCE)
        order.append(asker)

    tasks = [asyncio.create_task(ask(*one)) for one in asked]
    await asyncio.sleep(0.05)
    await held.let_go()
    await asyncio.gather(*tasks)
    return order


async def test_time_is_shared_between_addresses_and_then_between_players(lab):
    pool = (await lab.node(bot_threads=1)).workers
    held = await Held(lab, pool, Lane.UNRATED, ANN).begun()
    asked = [(Lane.UNRATED, asker) for asker in (ANN, ANN, BOB, EVE)]
    assert await served_in_order(pool, held, *asked) == [EVE, BOB, ANN, ANN]


async def test_unrated_bots_wait_while_a_rated_one_does(lab):
    pool = (await lab.node(bot_threads=1)).workers
    held = await Held(lab, pool, Lane.RATED, ANN).begun()
    rated, unrated = (asyncio.create_task(pool.run(lane, BOB, int, 9)) for lane in (Lane.RATED, Lane.UNRATED))
    assert not (await asyncio.wait([unrated], timeout=0.3))[0]
    await held.let_go()
    assert await asyncio.gather(rated, unrated) == [0, 0]


async def test_one_address_holds_one_place_for_studies_and_cannot_fill_the_line(lab):
    pool, eve = (await lab.node()).workers, Asker("192.0.2.9")
    held = await Held(lab, pool, Lane.QUICK_STUDY, eve).begun()
    more = [asyncio.create_task(pool.run(Lane.QUICK_STUDY, eve, int, PATIENCE)) for _ in range(4)]
    with pytest.raises(ArenaError, match="busy"):
        await more.pop()
    assert await pool.run(Lane.QUICK_STUDY, Asker("192.0.2.1"), int, PATIENCE) == 0
    assert not any(task.done() for task in more)
    more.pop().cancel()
    await held.let_go()
    assert await asyncio.gather(*more) == [0, 0]
    assert not any(pool._waiting.values()) and not any(pool._running.values())


@pytest.mark.parametrize("name", registry.AGENTS)
def test_a_bot_passed_between_workers_plays_as_one_that_stays(name):
    battle, spec = arena.new_battle(seed=3), {"name": name, "settings": {}}
    thinking.learn_rules(*thinking.lesson_in(battle.rules)[1:])
    stays, kept = registry.make_builtin(name, {}, 5), pickle.dumps(registry.make_builtin(name, {}, 5))
    for _ in range(25):
        view = battle.view(battle.team_to_act)
        action, kept = thinking.decide(spec, kept, view.to_bytes(), battle.rules.digest)
        assert action == stays.act(view)
        assert b"numba" not in kept  # A kernel that came by pickle would be compiled again.
        battle.play(action)


@pytest.mark.parametrize("broken", ["raises", "cheats", "hangs", "dies"])
async def test_a_failing_bot_loses_its_turns_and_then_the_match(lab, monkeypatch, broken):
    await lab.node(bot_seconds=0.2)
    monkeypatch.setattr(thinking, "decide", getattr(odd_jobs, broken))
    ann = await lab.player()
    await ann.ok("match:bot", agent="random")
    last = await ann.play_out()
    assert last["result"] == {"winner": last["team"], "reason": "abandoned"}


async def test_a_bot_stops_thinking_when_its_match_ends(lab, monkeypatch):
    node = await lab.node(bot_seconds=1000)
    monkeypatch.setattr(thinking, "decide", odd_jobs.hangs)
    ann = await lab.player()
    request = {"bots": [{"agent": "random"}] * 2}
    match = (await ann.ok("match:exhibit", **request))["match"]
    await until(lambda: node.workers._running[Lane.UNRATED])
    await node.referee.call_off(await node.referee.get(match), None, arena.Result(None, "stopped"))
    await until(lambda: not node.workers._running[Lane.UNRATED])


async def post(lab, path, file):
    async with lab.http.post(lab.url + path, json=file) as response:
        return await response.json()


async def test_a_review_stops_at_its_deadline_or_when_its_client_leaves(lab, monkeypatch):
    node = await lab.node()
    monkeypatch.setattr(study.studies, "review_of", odd_jobs.hangs)
    review = asyncio.create_task(post(lab, "/study/review?side=0", {}))
    await until(lambda: node.workers._running[Lane.LONG_STUDY])
    battle = arena.new_battle()
    replay = Replay(battle.rules, battle.position(), 0, [])
    assert (await post(lab, "/study/frames", replay.to_json()))["ok"]
    review.cancel()
    await until(lambda: not node.workers._running[Lane.LONG_STUDY], study.SECONDS[Lane.LONG_STUDY] / 2)
    monkeypatch.setitem(study.SECONDS, Lane.LONG_STUDY, 0.2)
    assert "asks too much" in (await post(lab, "/study/review?side=0", {}))["error"]["message"]


@pytest.mark.parametrize("path", ["/study/mind?agent=greedy", "/study/review?side=0"])
async def test_no_ai_advises_on_a_rated_match_until_it_is_over(lab, path):
    node = await lab.node()
    mover, _, update = await to_act(*await lab.match())
    battle = (await node.referee.get(update["match"])).battle
    guessed = battle.view(update["team"]).sample().position()
    disguised = guessed | {"walls": guessed["walls"][2:], "turn": 7}
    other = arena.new_battle(seed=1, teams="omen").position()
    files = [Replay(battle.rules, start, 0, []).to_json() for start in (guessed, disguised, other)]
    answers = [await post(lab, path, file) for file in files]
    assert [answer["ok"] for answer in answers] == [False, False, True]
    assert "rated match" in answers[0]["error"]["message"]
    assert (await post(lab, "/study/frames", files[0]))["ok"]
    await mover.ok("match:resign", match=update["match"])
    assert (await post(lab, path, files[0]))["ok"]


async def test_where_there_is_no_fork_each_worker_has_its_lessons_itself(lab, monkeypatch):
    pool, rules = (await lab.node()).workers, arena.load_rules()
    await pool.teach(thinking.lesson_in(rules))
    await pool.close()
    for module in ("process", "worker"):
        monkeypatch.setattr(f"arena.workers.isolation.{module}.CAN_FORK", False)
    ann = await lab.player()
    await ann.ok("match:exhibit", bots=[{"agent": "random"}] * 2, pace=0.1)
    await ann.update(lambda update: update["seq"] >= 1)
    assert lab.sql("SELECT cause FROM moves WHERE seq = 1") == [("choice",)]
