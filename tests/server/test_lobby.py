"""Finding an opponent, ratings and chat."""

import asyncio

import arena
from arena.ai import registry
from arena.server.pairing import pair
from tests.server.harness import until


def test_the_closest_ratings_are_paired_first():
    assert pair([1000, 1100, 1110, 1500], [0, 0, 0, 0]) == [(1, 2)]


def test_waiting_widens_the_gap_allowed():
    assert pair([1000, 1500], [1, 0]) == []
    assert pair([1000, 1500], [8, 0]) == [(0, 1)]


def test_of_equals_those_who_waited_longest_go_first():
    assert pair([1000, 1000, 1000], [1, 3, 2]) == [(1, 2)]


async def test_the_lobby_shows_who_waits_and_what_is_played(lab):
    await lab.node()
    ann, bob, sue = [await lab.player(name) for name in ("Ann", "Bob", "Sue")]
    assert (await ann.ok("queue:join"))["match"] is None
    await ann.ok("queue:join")
    assert (await ann.ok("account:get"))["queued"]
    lobby = await sue.ok("lobby:join")
    assert ([player["name"] for player in lobby["queue"]], lobby["online"]) == (["Ann"], 3)
    match = (await bob.ok("queue:join"))["match"]
    lobby = await sue.hears("lobby:update")
    assert (lobby["queue"], [live["match"] for live in lobby["matches"]]) == ([], [match])


async def test_leaving_or_disconnecting_leaves_the_queue(lab):
    await lab.node()
    ann, bob = await lab.player(), await lab.player("Bob")
    await ann.ok("queue:join")
    await ann.ok("queue:leave")
    assert (await bob.ok("queue:join"))["match"] is None
    await bob.leave()
    await until(lambda: not lab.sql("SELECT * FROM queue"))


async def test_a_crowd_is_paired_off_with_one_seat_each(lab):
    await lab.node()
    crowd = [await lab.player(f"p{number}") for number in range(10)]
    await asyncio.gather(*(player.call("queue:join") for player in crowd * 2))
    seats = {((update := await player.update())["match"], update["team"]) for player in crowd}
    assert len(seats) == len(lab.sql("SELECT * FROM seats")) == 10


async def test_a_bot_marked_as_one_steps_in_and_the_match_is_rated(lab, monkeypatch):
    monkeypatch.setattr(registry, "LEVELS", registry.LEVELS[:1])
    await lab.node(bot_after=0.1)
    ann = await lab.player()
    await ann.ok("queue:join")
    update = await ann.update()
    assert update["players"][1 - update["team"]]["bot"]
    played = "SELECT DISTINCT team FROM moves WHERE cause = 'choice' AND action LIKE 'end%'"
    while len(lab.sql(played)) < 2:
        await ann.act(await ann.update(lambda update: update["legal"]))
    await ann.ok("match:resign", match=update["match"])
    (standing,) = (await ann.ok("leaderboard:get"))["players"]
    assert (standing["name"], standing["losses"]) == ("Ann", 1)
    assert standing["rating"] < 1000


async def test_a_friend_joins_by_code_and_a_rematch_needs_both(lab):
    await lab.node()
    ann, bob, eve = [await lab.player(name) for name in ("Ann", "Bob", "Eve")]
    code = (await ann.ok("invite:create"))["code"]
    assert (await ann.ok("invite:create", team="random"))["code"] == code
    assert (await bob.ok("invite:get", code=code))["host"]["name"] == "Ann"
    assert await ann.refused("invite:accept", code=code) == "not_allowed"
    match = (await bob.ok("invite:accept", code=code))["match"]
    assert await eve.refused("invite:accept", code=code) == "not_found"
    first = await ann.update()
    assert await ann.refused("match:rematch", match=match) == "match_not_over"
    await ann.ok("match:resign", match=match)
    assert await eve.refused("match:rematch", match=match) == "not_in_match"

    assert (await ann.ok("match:rematch", match=match))["match"] is None
    assert await bob.hears("rematch:offered") == {"match": match}
    again = (await bob.ok("match:rematch", match=match))["match"]
    assert (await ann.update(lambda update: update["match"] == again))["team"] == 1 - first["team"]
    assert (await ann.ok("leaderboard:get"))["players"] == []

    code = (await eve.ok("invite:create"))["code"]
    await eve.ok("invite:cancel")
    assert await eve.refused("invite:get", code=code) == "not_found"


async def test_a_bot_agrees_to_a_rematch_at_once_and_history_is_newest_first(lab):
    await lab.node()
    ann = await lab.player()
    first = (await ann.ok("match:bot", agent="random"))["match"]
    await ann.ok("match:resign", match=first)
    second = (await ann.ok("match:rematch", match=first))["match"]
    await ann.ok("match:resign", match=second)
    assert [played["match"] for played in (await ann.ok("history:get"))["matches"]] == [second, first]
    assert [played["match"] for played in (await ann.ok("history:get", offset=1))["matches"]] == [first]


async def test_a_rematch_keeps_the_teams_that_the_lot_gave(lab):
    await lab.node()
    ann = await lab.player()
    match = (await ann.ok("match:bot", agent="random", team="random", bot_team="random"))["match"]
    lineups = []
    for _ in range(2):
        await ann.ok("match:resign", match=match)
        units = (await ann.ok("match:replay", match=match))["replay"]["start"]["units"]
        lineups.append([(unit["role"], unit["attributes"], unit["abilities"]) for unit in units])
        match = (await ann.ok("match:rematch", match=match))["match"]
    assert lineups[1] == lineups[0][3:] + lineups[0][:3] != lineups[0]


async def test_chat_names_its_real_sender_and_stays_in_its_room(lab):
    await lab.node()
    ann, bob = await lab.match()
    match = ann.updates[0]["match"]
    sue, lou = await lab.player("Sue"), await lab.player("Lou")
    await sue.ok("match:watch", match=match)
    await lou.ok("lobby:join")
    assert await ann.refused("chat:send", text="hi", name="Bob") == "malformed"
    assert await sue.refused("chat:send", text="psst", match=match) == "not_in_match"
    await ann.ok("chat:send", text="<i>gg</i>", match=match)
    await ann.ok("chat:send", text="anyone?")
    assert (await lou.hears("chat:message"))["text"] == "anyone?"
    for listener in (ann, bob, sue):
        line = await listener.hears("chat:message")
        assert (line["player"]["name"], line["text"], line["match"]) == ("Ann", "<i>gg</i>", match)
    assert len(lou.got("chat:message")) == 1
    assert (await lou.ok("chat:history"))["messages"] == lou.got("chat:message")


async def test_chat_has_limits_and_mute(lab):
    await lab.node()
    ann, bob = await lab.player(), await lab.player("Bob")
    await bob.ok("lobby:join")
    await bob.ok("chat:mute", player=ann.id)
    assert await ann.refused("chat:send", text="x" * 301) == "malformed"
    answers = await asyncio.gather(*(ann.call("chat:send", text="spam") for _ in range(7)))
    assert [answer["ok"] for answer in answers] == [True] * 6 + [False]
    await bob.ok("chat:send", text="quiet")
    await bob.hears("chat:message")
    assert [line["text"] for line in bob.got("chat:message")] == ["quiet"]
    assert len((await bob.ok("chat:history"))["messages"]) == 1
    assert [player["id"] for player in (await bob.ok("account:get"))["muted"]] == [ann.id]
    await bob.ok("chat:mute", player=ann.id, muted=False)
    assert len((await bob.ok("chat:history"))["messages"]) == 7


async def test_a_chosen_style_of_map_is_played_and_kept_for_the_rematch(lab):
    await lab.node()
    ann, bob, sue = [await lab.player(name) for name in ("Ann", "Bob", "Sue")]
    assert await ann.refused("invite:create", map="../maze.json") == "malformed"
    assert await ann.refused("queue:join", map="maze") == "malformed"
    code = (await ann.ok("invite:create", map="maze"))["code"]
    assert (await bob.ok("invite:get", code=code))["map"] == "maze"
    first = (await bob.ok("invite:accept", code=code))["match"]
    await ann.ok("match:resign", match=first)
    await ann.ok("match:rematch", match=first)
    started = [
        await bob.ok("match:rematch", match=first),
        await sue.ok("match:bot", agent="random", map="caves"),
        await sue.ok("match:exhibit", bots=[{"agent": "random"}] * 2, map="ruins"),
    ]
    for match in (first, *(answer["match"] for answer in started)):
        assert len((await sue.ok("match:watch", match=match))["view"]["walls"]) > 10


async def test_a_link_outlasts_other_matches_and_an_offer_does_not_outlast_a_search(lab):
    await lab.node()
    ann, bob = await lab.player(), await lab.player("Bob")
    code = (await ann.ok("invite:create"))["code"]
    practice = (await ann.ok("match:bot", agent="random", pace=3))["match"]
    assert (await ann.ok("invite:create", team="omen"))["code"] == code
    assert await bob.refused("invite:accept", code=code) == "in_match"
    await ann.ok("match:resign", match=practice)
    assert (await ann.ok("account:get"))["invitation"] == {"code": code, "map": "classic", "team": "omen"}
    match = (await bob.ok("invite:accept", code=code))["match"]
    assert (await ann.ok("account:get"))["invitation"] is None

    await ann.ok("match:resign", match=match)
    await ann.ok("match:rematch", match=match)
    for player, opponent in ((ann, "Bob"), (bob, "Ann")):
        offer = {"match": match, "opponent": opponent, "mine": player is ann}
        assert (await player.ok("account:get"))["offers"] == [offer]
    await ann.ok("queue:join")
    assert (await bob.ok("account:get"))["offers"] == []
    assert (await bob.ok("match:rematch", match=match))["match"] is None


async def test_the_lobby_says_when_a_name_or_a_rating_has_changed(lab):
    await lab.node()
    reader, ann = await lab.player(), await lab.player()
    before = (await reader.ok("lobby:join"))["revision"]
    await ann.ok("account:delete")
    await reader.wait(lambda: any(lobby["revision"] != before for lobby in reader.got("lobby:update")))


async def test_what_a_person_can_mistype_is_refused_in_plain_words(lab):
    await lab.node()
    ann = await lab.player()
    for event, data, words in (
        ("invite:get", {"code": "abc)."}, "check that the link is whole"),
        ("account:register", {"password": "short"}, "use at least 8 characters"),
        ("account:rename", {"name": "x" * 60}, "use at most 48 characters"),
        ("teams:save", {"team": arena.load_rules().presets["omen"] | {"name": ""}}, "name: it is empty"),
    ):
        assert words in (await ann.call(event, **data))["error"]["message"]
