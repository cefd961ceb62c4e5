"""A rating is earned: by playing, against people who are there and who have earned theirs."""

import math
import time

import pytest
from sqlalchemy import update

from arena.ai import registry
from arena.server import bots, ratings
from arena.server.ratings import NEWCOMER, Rating
from arena.server.refusals import Code, RefusedError
from arena.server.store import schema
from tests.server.harness import open_the_match, to_act, until

ABORTED = {"winner": None, "reason": "aborted"}


def test_a_rating_settles_at_the_elo_gap_that_its_results_show():
    player, bot = NEWCOMER, ratings.of_bot(500)
    for game in range(400):
        player, _ = ratings.after_match([player, bot], winner=int(game % 4 == 1))
    assert abs(player.mu - bot.mu - 400 * math.log10(3)) < 25


def test_a_draw_between_equals_moves_nobody():
    assert [round(mu) for mu, _ in ratings.after_match([NEWCOMER] * 2, None)] == [1000, 1000]


def test_the_stand_in_is_the_level_nearest_in_strength():
    for level in registry.LEVELS:
        assert bots.stand_in(ratings.of_bot(level.elo).mu + 0.1).name == level.name


def test_beating_newcomers_gains_little_and_establishes_nobody():
    player = NEWCOMER
    for _ in range(500):
        player, _ = ratings.after_match([player, NEWCOMER], winner=0)
    assert player.mu == pytest.approx(1100) and player.is_provisional


def test_ten_matches_against_established_players_establish_a_rating():
    player, provisional = NEWCOMER, []
    for game in range(10):
        player, _ = ratings.after_match([player, Rating(player.mu, 30)], winner=game % 2)
        provisional.append(player.is_provisional)
    assert provisional == [True] * 9 + [False]


async def meet(*players):
    for player in players:
        player.updates.clear()
        await player.ok("queue:join")
    [match] = {(await player.update())["match"] for player in players}
    return match


async def rated_win(winner, loser):
    match = await meet(winner, loser)
    await open_the_match(winner, loser)
    await loser.ok("match:resign", match=match)
    last, _ = [await player.update(lambda update: update["result"]) for player in (winner, loser)]
    return last["players"][last["team"]]["rating_change"]


def set_rating(node, player, mu, sigma):
    change = update(schema.users).where(schema.users.c.id == player.id).values(mu=mu, sigma=sigma, wins=1)
    return node.db.write(lambda db: db.execute(change))


async def test_each_further_win_over_one_opponent_counts_half_for_a_week(lab):
    node = await lab.node()
    ann, bob = await lab.player(), await lab.player("Bob")
    gains = []
    for number in range(4):
        if number == 3:
            earlier = update(schema.matches).values(ended_at=time.time() - 8 * 24 * 3600)
            await node.db.write(lambda db, earlier=earlier: db.execute(earlier))
        for player in (ann, bob):
            await set_rating(node, player, 1000, 140)
        gains.append(await rated_win(ann, bob))
    assert gains[0] > 30 and gains == pytest.approx([gains[0] * share for share in (1, 0.5, 0.25, 1)], abs=1)


async def test_the_leaderboard_puts_established_ratings_first_and_marks_the_rest(lab):
    node = await lab.node()
    ann, bob = await lab.player(), await lab.player("Bob")
    await set_rating(node, ann, 1400, 200)
    await set_rating(node, bob, 900, 80)
    rows = (await ann.ok("leaderboard:get"))["players"]
    assert [(row["name"], row["provisional"]) for row in rows] == [("Bob", False), ("Ann", True)]


@pytest.mark.parametrize("stage", ["nobody has acted", "one has played", "the other has only moved"])
async def test_a_match_that_ends_before_both_have_played_a_turn_is_aborted(lab, stage):
    await lab.node()
    players = await lab.match()
    first, second, update = await to_act(*players)
    while stage != "nobody has acted" and first.updates[-1]["legal"]:
        await first.act(first.updates[-1])
    if stage == "the other has only moved":
        *_, update = await to_act(*players)
        assert (await second.act(update, next(one for one in update["legal"] if one["type"] == "move")))["ok"]
    await second.ok("match:resign", match=update["match"])
    assert (await first.update(lambda update: update["result"]))["result"] == ABORTED
    assert lab.sql("SELECT mu, wins + draws + losses, live_match FROM users") == [(1000, 0, None)] * 2


async def test_whoever_keeps_aborting_waits_longer_each_time_and_their_opponent_never(lab):
    node = await lab.node()
    ann, eve = await lab.player(), await lab.player("Eve")
    for wait in (0, 30, 60):
        await eve.ok("match:resign", match=await meet(ann, eve))
        await ann.update(lambda update: update["result"])
        if wait:
            error = (await eve.call("queue:join"))["error"]
            assert error["code"] == "throttled" and "aborted" in error["message"]
            [(left,)] = lab.sql(f"SELECT expires_at FROM throttles WHERE key = 'benched:{eve.id}'")
            assert wait / 2 < left - time.time() <= wait
            served = update(schema.throttles).where(schema.throttles.c.key == f"benched:{eve.id}")
            await node.db.write(lambda db, served=served: db.execute(served.values(expires_at=0)))


async def test_an_abort_is_held_against_the_one_who_never_came(lab):
    await lab.node(turn_seconds=0.5, missed_turns=50)
    ann, bob = await lab.match()
    while not lab.sql(f"SELECT 1 FROM moves WHERE cause = 'clock' AND team = {bob.updates[0]['team']}"):
        seq = ann.updates[-1]["seq"]
        if ann.updates[-1]["legal"]:
            await ann.act(ann.updates[-1])
        await ann.update(lambda update, seq=seq: update["seq"] > seq)
    await ann.ok("match:resign", match=ann.updates[0]["match"])
    assert lab.sql("SELECT key FROM throttles WHERE key LIKE 'aborts:%'") == [(f"aborts:{bob.id}",)]


async def test_closing_the_tab_that_searches_leaves_the_queue(lab):
    await lab.node()
    ann, bob = await lab.match()
    await bob.ok("match:resign", match=bob.updates[0]["match"])
    tab = await lab.player(token=ann.token)
    await tab.ok("queue:join")
    await tab.leave()
    await until(lambda: not lab.sql("SELECT * FROM queue"))


async def test_one_who_left_while_the_database_was_down_is_not_seated(lab, monkeypatch):
    node = await lab.node()
    ann, bob = await lab.player(), await lab.player("Bob")
    await ann.ok("queue:join")

    def down(group):
        return [RefusedError(Code.UNAVAILABLE, "down")] * len(group), False

    with monkeypatch.context() as outage:
        outage.setattr(node.db, "_try_commit", down)
        await ann.leave()
        await until(lambda: not node.sessions.of(ann.id))
        assert await bob.refused("queue:leave") == "unavailable"
    assert (await bob.ok("queue:join"))["match"] is None
    assert lab.sql("SELECT user_id FROM queue") == [(bob.id,)]
