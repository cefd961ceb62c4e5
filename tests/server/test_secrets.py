"""While a match lasts, nobody is sent anything beyond their view."""

import asyncio
import json
import random

import arena
from arena.league.replay import Replay
from tests.server.harness import END_TURN

# What an update may hold beside the view and what is made from it.
FRAME = {"match", "seq", "team", "result", "players", "kind", "deadline", "now"}


def preset_with(rules, ability):
    return next(name for name, team in rules.presets.items() if f'"{ability}"' in json.dumps(team))


def fond_of(ability, seed):
    """Uses the ability when it can, and otherwise walks or passes, so that it stays in effect."""
    rng = random.Random(seed)

    def choose(update):
        wanted = [action for action in update["legal"] if action.get("ability") == ability]
        moves = [action for action in update["legal"] if action["type"] == "move"]
        return rng.choice(wanted or [*moves[:2], END_TURN])

    return choose


async def test_each_client_is_sent_exactly_its_view(lab):
    node = await lab.node()
    sneaks = preset_with(node.rules, "invisible")
    ann, bob = await lab.match(teams=(sneaks, sneaks))
    match = ann.updates[0]["match"]
    spectator = await lab.player("Sue")
    answers = [await spectator.ok("lobby:join"), await spectator.ok("match:watch", match=match)]
    for player in (ann, spectator):
        assert await player.refused("match:replay", match=match) == "match_not_over"
        answers += [await player.ok(event, match=match) for event in ("match:sync", "match:log")]
        answers.append(await player.ok("history:get", player=bob.id))
    async with lab.http.get(f"{lab.url}/replays/{match}.json") as response:
        assert response.status == 404
    await asyncio.gather(ann.play_out(fond_of("invisible", 1)), bob.play_out(fond_of("invisible", 2)))
    await spectator.update(lambda update: update["result"])

    replay = Replay.from_json((await ann.ok("match:replay", match=match))["replay"])
    everything = json.dumps([answers, ann.received, bob.received, spectator.received])
    assert str(replay.seed) not in everything
    assert f'"{sneaks}"' not in everything, "a preset's name gives away its abilities"
    assert ann.token not in json.dumps([answers, bob.received, spectator.received])

    battle = arena.load_position(replay.start, seed=replay.seed, rules=replay.rules)
    hidden_cells = 0
    for seq, action in enumerate(replay.actions, start=1):
        events = battle.play(action)
        truth = battle.position()["units"]
        for client in (ann, bob, spectator):
            update = next(update for update in client.updates if update["seq"] == seq)
            team = update["team"]
            assert set(update) - FRAME == {"view", "legal", "events"}
            assert update["view"] == battle.view(team).to_json()
            assert update["events"] == [event.to_json() for event in events.seen_by(team)]
            assert not update["legal"] or team == battle.team_to_act
            for index, (unit, real) in enumerate(zip(update["view"]["units"], truth, strict=True)):
                if index // 3 != team:
                    assert len(unit.get("abilities") or []) <= 1
                    if any(effect["id"] == "invisible" for effect in real["effects"]):
                        assert unit.get("at") is None
                        hidden_cells += 1
    assert hidden_cells


async def test_every_match_has_a_fresh_seed(lab):
    await lab.node()
    for _ in range(4):
        await lab.match()
    seeds = {seed for (seed,) in lab.sql("SELECT seed FROM matches")}
    assert len(seeds) == 4
    assert max(seeds) > 2**48


async def test_the_server_passes_a_stunned_units_turn(lab, monkeypatch):
    def stunned_start(seed, teams, rules, walls):
        position = real(1, rules=rules).position()
        stun = {"id": "prowler", "rank": 1, "caster": (position["active"] + 3) % 6, "left": 3, "stacks": 1}
        position["units"][position["active"]]["effects"] = [stun]
        return arena.load_position(position, rules=rules)

    real = arena.new_battle
    await lab.node()
    monkeypatch.setattr(arena, "new_battle", stunned_start)
    for player in await lab.match():
        await player.update(lambda update: update["seq"] == 1)
        assert player.updates[0]["legal"] == []
    assert lab.sql("SELECT cause FROM moves WHERE seq = 1") == [("stun",)]
