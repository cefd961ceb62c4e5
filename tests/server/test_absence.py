"""Those who have left, and what they leave behind."""

import asyncio
import json
import time

import pytest

import arena
from arena.server.handlers import bot_matches
from arena.server.store import settling, sweeping
from tests.server.harness import open_the_match, to_act, until

TWO_BOTS = {"bots": [{"agent": "random"}] * 2, "pace": 3}


@pytest.fixture(params=["sqlite", "postgresql"])
def lab(lab, request):
    if request.param == "postgresql":
        lab.database = request.getfixturevalue("postgresql").new_database()
    return lab


async def depart(lab, player):
    await player.leave()
    await until(lambda: not lab.sql(f"SELECT * FROM presence WHERE user_id = '{player.id}'"))


def from_address(number):
    return {"headers": {"X-Forwarded-For": f"192.0.2.{number}"}}


async def test_an_invitation_waits_for_its_host_to_come_back(lab):
    await lab.node()
    ann, bob = await lab.player(), await lab.player("Bob")
    code = (await ann.ok("invite:create"))["code"]
    await depart(lab, ann)
    assert await bob.refused("invite:accept", code=code) == "away"
    ann = await lab.player(token=ann.token)
    match = (await bob.ok("invite:accept", code=code))["match"]
    assert (await ann.update())["match"] == match


async def test_a_rematch_offered_by_someone_who_left_becomes_an_offer_to_them(lab):
    await lab.node()
    ann, bob = await lab.match()
    match = ann.updates[0]["match"]
    await ann.ok("match:resign", match=match)
    await ann.ok("match:rematch", match=match)
    await depart(lab, ann)
    assert (await bob.ok("match:rematch", match=match))["match"] is None
    assert (await (await lab.player(token=ann.token)).ok("match:rematch", match=match))["match"]


async def test_someone_who_leaves_while_their_joining_is_written_is_not_seated(lab):
    node = await lab.node()
    ann, bob = await lab.player(), await lab.player("Bob")
    await ann.ok("queue:join")
    slow = node.db.write(lambda _: time.sleep(1))
    await bob.websocket.send_str('42["queue:join",{}]')
    await asyncio.sleep(0.05)
    bob.websocket._response.connection.transport.close()
    await slow
    assert (await ann.ok("queue:join"))["match"] is None
    assert lab.sql("SELECT * FROM matches") == []


async def test_a_team_that_only_one_nodes_rules_allow_is_never_swapped(lab, tmp_path):
    (tmp_path / "bare.json").write_text(json.dumps({"presets": {}}))
    urls = [(await lab.node(rules)).url for rules in (None, arena.load_rules(ruleset=tmp_path / "bare.json"))]
    ann, bob = [await lab.player(url=url) for url in urls]
    await ann.ok("queue:join", team="omen")
    await bob.ok("queue:join", team="random")
    await ann.update()
    assert [choice for (choice,) in lab.sql("SELECT CAST(choice AS TEXT) FROM seats")].count('"omen"') == 1


async def run_out(lab, node):
    lab.sql("UPDATE moves SET deadline = 0, due_at = 0 RETURNING seq")
    await node.referee.attend_due()


async def test_a_cut_connection_gets_one_more_clock_once_a_match(lab):
    node = await lab.node()
    mover, waiter, update = await to_act(*await lab.match())
    await depart(lab, mover)
    await run_out(lab, node)
    held = await waiter.update(lambda update: update["seq"] == 1)
    assert held["view"]["turn"] == update["view"]["turn"] and held["deadline"] - held["now"] > 60
    await lab.stop(node)
    node = await lab.node()
    waiter = await lab.player(token=waiter.token)
    await run_out(lab, node)
    assert (await waiter.update(lambda update: update["seq"] == 2))["view"]["turn"] > update["view"]["turn"]


async def test_a_player_back_within_the_grace_plays_on_and_one_who_stays_gets_none(lab):
    node = await lab.node()
    mover, waiter, update = await to_act(*await lab.match())
    await depart(lab, mover)
    await run_out(lab, node)
    await waiter.update(lambda update: update["seq"] == 1)
    mover = await lab.player(token=mover.token)
    again = await mover.ok("match:sync", match=update["match"])
    assert again["legal"] == update["legal"] and (await mover.act(again))["ok"]
    await run_out(lab, node)
    await waiter.update(lambda update: update["seq"] >= 3)
    assert lab.sql("SELECT cause FROM moves WHERE seq = 3") == [("clock",)]
    await waiter.ok("match:resign", match=update["match"])
    assert len((await waiter.ok("match:replay", match=update["match"]))["replay"]["actions"]) >= 2


async def test_a_match_between_bots_gives_way_once_its_starter_has_left(lab, monkeypatch):
    node = await lab.node(max_exhibitions=2)
    ann, bob, sue = [await lab.player(name) for name in ("Ann", "Bob", "Sue")]
    first, second = [(await player.ok("match:exhibit", **TWO_BOTS))["match"] for player in (ann, bob)]
    assert await sue.refused("match:exhibit", **TWO_BOTS) == "full"
    await depart(lab, bob)
    await sue.ok("match:exhibit", **TWO_BOTS)
    assert lab.sql("SELECT id FROM matches WHERE reason = 'stopped'") == [(second,)]

    await sue.ok("match:watch", match=first)
    await depart(lab, ann)
    await bot_matches.stop_deserted(node)
    monkeypatch.setattr(bot_matches, "DESERTED_SECONDS", 0)
    await bot_matches.stop_deserted(node)
    assert (await sue.ok("match:sync", match=first))["result"] is None
    await sue.ok("match:unwatch")
    await bot_matches.stop_deserted(node)
    assert len(lab.sql("SELECT id FROM matches WHERE ended_at IS NULL")) == 1


async def test_one_address_cannot_start_every_match_between_bots(lab):
    await lab.node(trusted_proxies="127.0.0.1")
    guests = [await lab.player(**from_address(number)) for number in (1, 1, 1, 2)]
    answers = [await guest.call("match:exhibit", **TWO_BOTS) for guest in guests]
    assert [answer["ok"] for answer in answers] == [True, True, False, True]


async def start_and_resign(player):
    match = (await player.ok("match:bot", agent="random", pace=3))["match"]
    await player.ok("match:resign", match=match)
    return match


async def test_matches_given_up_at_the_start_are_throttled_by_account_and_by_address(lab, monkeypatch):
    monkeypatch.setattr(settling, "MAX_EMPTY", 3)
    await lab.node(trusted_proxies="127.0.0.1", matches_per_hour=4)
    ann, twin, bob = [await lab.player(**from_address(number)) for number in (1, 1, 2)]
    for _ in range(3):
        match = await start_and_resign(ann)
    assert await ann.refused("match:bot", agent="random") == "throttled"
    assert await ann.refused("match:rematch", match=match) == "throttled"
    assert await ann.refused("match:exhibit", **TWO_BOTS) == "throttled"
    await start_and_resign(twin)
    assert await twin.refused("match:bot", agent="random") == "throttled"
    await start_and_resign(bob)


async def test_empty_matches_and_idle_guests_are_swept_and_nothing_that_anyone_made(lab, monkeypatch):
    monkeypatch.setattr(settling, "EMPTY_KEPT_SECONDS", -1)
    node = await lab.node()
    played = await lab.match()
    await open_the_match(*played)
    await played[0].ok("match:resign", match=played[0].updates[0]["match"])
    quitter, idler, builder, member, stayer = [await lab.player(name) for name in "QIBMS"]
    await start_and_resign(quitter)
    await builder.ok("teams:save", team=arena.load_rules().presets["omen"])
    await member.ok("account:register", password="correct horse")
    for player in (*played, quitter, idler, builder, member):
        await depart(lab, player)
    await node.db.write(sweeping.sweep)
    assert len(lab.sql("SELECT id FROM users")) == 7
    for table in ("id FROM matches", "match_id FROM seats", "match_id FROM moves"):
        assert lab.sql(f"SELECT DISTINCT {table}") == [(played[0].updates[0]["match"],)]

    monkeypatch.setattr(sweeping, "IDLE_GUEST_SECONDS", -1)
    await node.db.write(sweeping.sweep)
    assert {name for (name,) in lab.sql("SELECT name FROM users")} == {"Ann", "Bob", "B", "M", "S"}
    await stayer.ok("account:get")
