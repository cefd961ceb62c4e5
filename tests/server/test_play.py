"""The server owns the match: turns, legality, the clock and the result."""

import asyncio
import threading
import time

import arena
from arena.league.replay import Replay
from tests.server.harness import END_TURN, at_random, open_the_match, to_act, until


def replayed(data):
    replay = Replay.from_json(data)
    battle = arena.load_position(replay.start, seed=replay.seed, rules=replay.rules)
    for action in replay.actions:
        battle.play(action)
    return battle


async def test_a_guest_plays_a_whole_battle_against_a_bot(lab):
    await lab.node()
    ann = await lab.player("Аня 🐉")
    match = (await ann.ok("match:bot", agent="random"))["match"]
    assert (await ann.ok("account:get"))["match"] == match
    last = await ann.play_out(at_random(1))
    assert [update["seq"] for update in ann.updates] == list(range(last["seq"] + 1))
    assert [(seat["name"], seat["bot"]) for seat in last["players"]][last["team"]] == ("Аня 🐉", False)
    assert last["players"][1 - last["team"]]["bot"]
    assert (await ann.ok("account:get"))["match"] is None

    replay = (await ann.ok("match:replay", match=match))["replay"]
    assert replayed(replay).view(last["team"]).to_json() == last["view"]
    async with lab.http.get(f"{lab.url}/replays/{match}.json") as response:
        assert await response.json() == replay
    log = await ann.ok("match:log", match=match)
    assert log["events"] == [event for update in ann.updates[-200:] for event in update["events"]]


async def test_passing_every_turn_draws_at_exactly_50(lab):
    await lab.node(arena.load_rules(ruleset="classic"))
    for last in await asyncio.gather(*(player.play_out() for player in await lab.match())):
        assert (last["seq"], last["result"]) == (50, {"winner": None, "reason": "turn_limit"})
        assert last["legal"] == []


async def test_bad_actions_are_refused_and_change_nothing(lab):
    await lab.node()
    mover, waiter, update = await to_act(*await lab.match())
    stranger = await lab.player("Eve")
    about = {"match": update["match"], "seq": 0}
    assert waiter.updates[-1]["legal"] == []
    assert await waiter.refused("match:act", **about, action=END_TURN) == "not_your_turn"
    assert await stranger.refused("match:act", **about, action=END_TURN) == "not_in_match"
    assert await stranger.refused("match:resign", match=update["match"]) == "not_in_match"
    assert await stranger.refused("match:sync", match=update["match"]) == "not_in_match"
    far = {
        "type": "move",
        "to": [9 - part for part in update["view"]["units"][update["view"]["active"]]["at"]],
    }
    assert await mover.refused("match:act", **about, action=far) == "illegal_action"
    for action in (
        {},
        {"type": "win"},
        {"type": "move", "to": "a"},
        {"type": "ability", "ability": [], "target": 0},
    ):
        assert await mover.refused("match:act", **about, action=action) == "malformed"
    for action in (
        {"type": "move", "to": [2**62, -1]},
        {"type": "ability", "ability": "no such\0", "target": 0},
        {"type": "ability", "ability": "prowler", "target": 99},
    ):
        assert await mover.refused("match:act", **about, action=action) in ("malformed", "illegal_action")
    assert await mover.refused("match:act", **about, action=END_TURN, result={"winner": 0}) == "malformed"
    assert await mover.refused("match:act", match=update["match"], seq=1, action=END_TURN) == "stale"
    assert await mover.refused("match:act", match="0" * 16, seq=0, action=END_TURN) == "not_found"
    now = await mover.ok("match:sync", match=update["match"])
    assert now == update | {"ok": True, "now": now["now"]}
    assert len(mover.updates) == len(waiter.updates) == 1


async def test_a_repeat_gets_the_same_answer_and_anything_else_old_is_stale(lab):
    await lab.node()
    mover, waiter, update = await to_act(*await lab.match())
    second_tab = await lab.player(token=mover.token)
    answers = await asyncio.gather(mover.act(update), second_tab.act(update), mover.act(update))
    assert answers == [{"ok": True, "seq": 1}] * 3
    other = next(action for action in update["legal"] if action != END_TURN)
    assert (await mover.act(update, other))["error"]["code"] == "stale"
    assert (await waiter.act(update))["error"]["code"] == "stale"
    assert [update["seq"] for update in waiter.updates] == [0, 1]


async def test_nobody_hears_of_an_action_before_it_is_stored(lab):
    node = await lab.node()
    mover, waiter, update = await to_act(*await lab.match())
    holding, release = threading.Event(), threading.Event()
    held = node.db.write(lambda db: (holding.set(), release.wait(60)))
    await until(holding.is_set)
    acting = asyncio.create_task(mover.act(update))
    await waiter.ok("account:get")
    assert not acting.done()
    assert len(waiter.updates) == 1
    release.set()
    await held
    assert (await acting)["ok"]


async def test_losing_the_connection_loses_nothing(lab):
    await lab.node(arena.load_rules(ruleset="classic"))
    mover, waiter, update = await to_act(*await lab.match())
    await waiter.leave()
    await mover.act(update)
    await mover.leave()
    node = lab.nodes[0]
    await until(lambda: not node.sessions.by_user)
    for _ in range(2):
        await node.referee.recheck()
    assert not node.referee.cache
    players = [await lab.player(token=player.token) for player in (mover, waiter)]
    for player in players:
        assert player.account["match"] == update["match"]
        player.updates.append(await player.ok("match:sync", match=update["match"]))
        assert player.updates[-1]["seq"] == 1
    for last in await asyncio.gather(*(player.play_out() for player in players)):
        assert last["seq"] == 50


async def test_resigning_ends_the_match_once(lab):
    await lab.node()
    mover, waiter, update = await to_act(*await lab.match())
    await open_the_match(mover, waiter)
    await waiter.ok("match:resign", match=update["match"])
    last = await mover.update(lambda update: update["result"])
    assert last["result"] == {"winner": update["team"], "reason": "resigned"}
    assert await mover.refused("match:resign", match=update["match"]) == "match_over"
    assert (await mover.act(last))["error"]["code"] == "match_over"
    winner, loser = [(await player.ok("account:get"))["player"] for player in (mover, waiter)]
    assert (winner["wins"], winner["losses"], loser["wins"], loser["losses"]) == (1, 0, 0, 1)
    assert (
        winner["rating"] == 1000 + last["players"][update["team"]]["rating_change"] > 1000 > loser["rating"]
    )


async def test_the_clock_runs_per_turn_not_per_action(lab):
    await lab.node()
    mover, _, update = await to_act(*await lab.match())
    assert 30 < update["deadline"] - update["now"] <= 90
    await mover.act(update, next(action for action in update["legal"] if action["type"] == "move"))
    assert mover.updates[-1]["deadline"] == update["deadline"]
    await mover.act(mover.updates[-1])
    assert mover.updates[-1]["deadline"] > update["deadline"]


async def test_the_clock_passes_turns_until_the_match_is_abandoned(lab):
    await lab.node(turn_seconds=0.05, missed_turns=2)
    ann = await lab.player()
    await ann.ok("match:bot", agent="random")
    last = await ann.update(lambda update: update["result"])
    assert last["result"] == {"winner": 1 - last["team"], "reason": "abandoned"}
    assert len(lab.sql("SELECT * FROM moves WHERE cause = 'clock'")) == 1


async def test_a_match_that_both_abandon_has_no_winner_and_is_not_rated(lab):
    node = await lab.node(missed_turns=4)
    preset = next(iter(arena.load_rules().presets))
    ann, bob = await lab.match(teams=(preset, preset))
    await open_the_match(ann, bob)
    node.settings.turn_seconds = 0.01
    mover, _, update = await to_act(ann, bob)
    await mover.act(update)
    last = await ann.update(lambda update: update["result"])
    assert last["result"] == {"winner": None, "reason": "abandoned"}
    assert (await ann.ok("leaderboard:get"))["players"] == []


async def test_an_outage_is_given_back_to_the_clock(lab):
    node = await lab.node()
    mover, _, update = await to_act(*await lab.match())
    await lab.stop(node)
    # As if the server had stopped an hour ago.
    lab.sql("UPDATE nodes SET seen_at = seen_at - 3600 RETURNING id")
    lab.sql("UPDATE moves SET deadline = deadline - 3600, due_at = due_at - 3600 RETURNING seq")
    node = await lab.node()
    await node.referee.attend_due()
    now = await (await lab.player(token=mover.token)).ok("match:sync", match=update["match"])
    assert now["seq"] == 0
    assert now["deadline"] >= update["deadline"]


async def test_a_bots_turn_carries_on_after_a_restart(lab, monkeypatch):
    monkeypatch.setattr("arena.server.store.matches.HEAD_START", 0)
    node = await lab.node()
    ann = await lab.player()
    bots = [{"agent": "random"}] * 2
    match = (await ann.ok("match:exhibit", bots=bots, pace=0.1))["match"]
    await lab.stop(node)
    await lab.node()
    ann = await lab.player(token=ann.token)
    seq = (await ann.ok("match:watch", match=match))["seq"]
    await ann.update(lambda update: update["seq"] > seq + 1)


async def test_a_match_keeps_its_own_rules_when_the_data_changes(lab):
    node = await lab.node(rules=arena.load_rules(turn_limit=4))
    tokens = [player.token for player in await lab.match()]
    await lab.stop(node)
    await lab.node()
    players = [await lab.player(token=token) for token in tokens]
    for player in players:
        player.updates.append(await player.ok("match:sync", match=player.account["match"]))
    last, _ = await asyncio.gather(*(player.play_out() for player in players))
    assert (last["seq"], last["result"]["reason"]) == (4, "turn_limit")
    assert (
        replayed((await players[0].ok("match:replay", match=last["match"]))["replay"]).result.winner is None
    )
    rules = (await players[0].ok("match:rules", match=last["match"]))["rules"]
    assert arena.rules_from_json(rules).turn_limit == 4


async def test_only_the_registrys_bots_can_be_asked_for(lab):
    await lab.node()
    ann = await lab.player()
    for agent in ("x.py:Bot", "tree:nodes=999999999", "../random", ""):
        assert await ann.refused("match:bot", agent=agent) == "bad_bot"
    assert await ann.refused("match:bot", agent="tree", settings={"nodes": 10**12}) == "bad_bot"
    assert await ann.refused("match:bot", agent="random", settings={"path": "x"}) == "bad_bot"
    assert await ann.refused("match:bot", level="impossible") == "bad_bot"
    assert await ann.refused("match:bot") == "malformed"
    listed = await ann.ok("bots:list")
    assert "random" in [agent["name"] for agent in listed["agents"]]
    await ann.ok("match:bot", level=listed["levels"][0]["name"])
    assert await ann.refused("match:bot", agent="random") == "in_match"
    assert await ann.refused("queue:join") == "in_match"


async def test_matches_between_bots_are_paced_and_bounded(lab):
    await lab.node(max_exhibitions=1)
    ann, bob = await lab.player(), await lab.player("Bob")
    request = {"bots": [{"agent": "random"}, {"agent": "random", "team": "random"}], "pace": 0.1}
    started = time.time()
    first = (await ann.ok("match:exhibit", **request))["match"]
    update = await ann.update(lambda update: update["seq"] >= 2)
    assert update["team"] is None
    assert update["now"] - started > 0.18
    assert await bob.refused("match:exhibit", **request) == "full"
    await ann.ok("match:exhibit", **request)
    assert (await bob.ok("match:watch", match=first))["result"] == {"winner": None, "reason": "stopped"}


async def test_actions_that_get_played_do_not_count_against_the_rate_limit(lab):
    node = await lab.node()
    ann = await lab.player()
    await ann.ok("match:bot", agent="random")
    node.settings.events_per_second = 1  # Room for two events, and one more each second.
    await ann.play_out()


async def test_past_updates_are_those_that_each_was_sent_and_say_who_gave_up(lab):
    await lab.node()
    ann, bob = await lab.match()
    match, sue = ann.updates[0]["match"], await lab.player("Sue")
    sue.updates.append(await sue.ok("match:watch", match=match))
    for seed in range(8):
        mover, _, update = await to_act(ann, bob)
        await mover.act(update, at_random(seed)(update))
    await ann.ok("match:resign", match=match)

    def timeless(updates):
        return [
            [update[part] for part in ("seq", "team", "view", "legal", "events", "result")]
            for update in updates
        ]

    for player in (ann, bob, sue):
        last = await player.update(lambda update: update["result"])
        assert timeless((await player.ok("match:updates", match=match, seq=3))["updates"]) == timeless(
            player.updates[3:]
        )
        assert [(event["type"], event["team"]) for event in last["events"]] == [
            ("ending", ann.updates[0]["team"])
        ]
        so_far = [event for update in player.updates[:5] for event in update["events"]]
        assert (await player.ok("match:log", match=match, seq=4))["events"] == so_far
