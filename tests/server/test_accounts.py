import asyncio
import json
from pathlib import Path

import argon2
import pytest

from arena.server import signin
from tests.server.harness import Player, open_the_match

PASSWORD = "correct horse"


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(signin, "_HASHER", argon2.PasswordHasher(time_cost=1, memory_cost=64, parallelism=1))


async def test_names_may_be_in_any_script_and_stay_text(lab):
    await lab.node()
    for name in ("李雷", "مریم\u200cبانو", "अनु", "👩\u200d🚀", "<b>x</b>'; DROP TABLE users; --", "A"):
        assert (await lab.player(name)).account["player"]["name"] == name
    assert (await lab.player("  Zoe\u0301 \n B ")).account["player"]["name"] == "Zoé B"
    for name in ("", "  ", "\u200b", "\u3164", "a\0b", "a\u202eb", "x" * 49, 7, None):
        assert await lab.turned_away(name) == "malformed"
    assert await lab.turned_away(token="nonsense") == "bad_token"
    assert await lab.turned_away(token="a", name="b", password="c") == "malformed"


async def test_registering_keeps_everything(lab):
    node = await lab.node()
    ann, bob = await lab.match()
    await open_the_match(ann, bob)
    await bob.ok("match:resign", match=bob.updates[0]["match"])
    team = (await ann.ok("teams:save", team=next(iter(node.rules.presets.values()))))["team"]
    before = (await ann.ok("account:get"))["player"]
    assert await ann.refused("account:register", password="short") == "malformed"
    await ann.ok("account:register", name="Annika", password=PASSWORD)
    assert await ann.refused("account:register", password=PASSWORD) == "not_allowed"

    again = await lab.player(name="ANNIKA", password=PASSWORD)
    assert again.account["player"] == before | {"name": "Annika", "guest": False}
    assert again.token != ann.token
    assert (await again.ok("teams:list"))["teams"] == [team]
    assert len((await again.ok("history:get"))["matches"]) == 1
    assert (await lab.player(token=ann.token)).id == ann.id


async def test_a_registered_name_belongs_to_its_owner(lab):
    await lab.node()
    ann, twin = await lab.player("Ann"), await lab.player("Ann")
    await ann.ok("account:register", password=PASSWORD)
    assert await twin.refused("account:register", password=PASSWORD) == "name_taken"
    for lookalike in ("ann", "Ａｎｎ", "An\u200bn"):
        assert await lab.turned_away(lookalike) == "name_taken"
        assert await twin.refused("account:rename", name=lookalike) == "name_taken"
    await ann.ok("account:rename", name="Anna")
    assert (await lab.player(name="Anna", password=PASSWORD)).id == ann.id


async def test_secrets_are_stored_hashed_and_never_sent(lab):
    await lab.node()
    ann = await lab.player()
    answer = await ann.ok("account:register", password=PASSWORD)
    assert "argon2" not in json.dumps(answer)
    assert lab.sql("SELECT password_hash FROM users")[0][0].startswith("$argon2id$")
    on_disk = b"".join(path.read_bytes() for path in Path(lab.folder).glob("arena.db*"))
    assert ann.id.encode() in on_disk
    assert PASSWORD.encode() not in on_disk
    assert ann.token.encode() not in on_disk


async def test_guessing_is_throttled_without_locking_the_owner_out(lab):
    await lab.node(trusted_proxies="127.0.0.1")
    await (await lab.player()).ok("account:register", password=PASSWORD)
    eve = {"headers": {"X-Forwarded-For": "192.0.2.66"}}
    codes = await asyncio.gather(*(lab.turned_away(name="Ann", password=f"{n}", **eve) for n in range(8)))
    assert sorted(codes) == ["bad_login"] * 5 + ["throttled"] * 3
    assert await lab.turned_away(name="Ann", password=PASSWORD, **eve) == "throttled"
    assert await lab.turned_away(name="Nobody", password=PASSWORD) == "bad_login"
    for _ in range(7):
        await lab.player(name="Ann", password=PASSWORD)


async def test_one_address_cannot_make_guests_without_end(lab):
    await lab.node(trusted_proxies="127.0.0.1", guests_per_hour=1)
    headers = {"X-Forwarded-For": "192.0.2.66"}
    first = await lab.player(headers=headers)
    assert await lab.turned_away(headers=headers) == "throttled"
    await lab.player(token=first.token, headers=headers)


async def test_logging_out_and_changing_the_password_revoke_tokens(lab):
    await lab.node()
    ann = await lab.player()
    await ann.ok("account:register", password=PASSWORD)
    phone, laptop = [await lab.player(name="Ann", password=PASSWORD) for _ in range(2)]
    await phone.ok("account:logout")
    assert await phone.hears("session:ended") == {"reason": "logged_out"}
    await laptop.ok("account:get")
    assert await ann.refused("account:password", old="wrong", new="new password") == "bad_login"
    await ann.ok("account:password", old=PASSWORD, new="new password")
    await laptop.gone()
    assert [await lab.turned_away(token=old.token) for old in (phone, laptop)] == ["bad_token"] * 2
    assert await lab.turned_away(name="Ann", password=PASSWORD) == "bad_login"
    await (await lab.player(name="Ann", password="new password")).ok("account:logout", everywhere=True)
    await ann.hears("session:ended")


async def test_deleting_an_account_leaves_the_opponent_their_match(lab):
    node = await lab.node()
    ann, bob = await lab.match()
    match = ann.updates[0]["match"]
    await ann.ok("account:register", password=PASSWORD)
    await ann.ok("chat:send", text="hello")
    await ann.ok("teams:save", team=next(iter(node.rules.presets.values())))
    assert await ann.refused("account:delete", password=PASSWORD) == "in_match"
    await ann.ok("match:resign", match=match)
    assert await ann.refused("account:delete") == "bad_login"
    await ann.ok("account:delete", password=PASSWORD)
    assert await ann.hears("session:ended") == {"reason": "deleted"}
    assert await lab.turned_away(token=ann.token) == "bad_token"
    (played,) = (await bob.ok("history:get"))["matches"]
    assert {seat["name"] for seat in played["players"]} == {"Bob", "(deleted)"}
    assert lab.sql("SELECT * FROM chat") == lab.sql("SELECT * FROM teams") == []
    assert await bob.refused("match:rematch", match=match) == "not_found"
    await bob.ok("match:replay", match=match)


async def test_teams_are_checked_saved_and_played(lab, monkeypatch):
    monkeypatch.setattr("arena.server.store.accounts.MAX_TEAMS", 2)
    await lab.node()
    ann = await lab.player()
    team = next(iter((await ann.ok("teams:list"))["presets"].values()))
    cheat = json.loads(json.dumps(team))
    cheat["units"][0]["abilities"][0]["rank"] = 9
    for event in ("teams:save", "queue:join", "invite:create"):
        assert await ann.refused(event, team=cheat) == "bad_team"
    assert await ann.refused("queue:join", team="../teams.json") == "bad_team"
    for name in ("b", "a", "b"):
        await ann.ok("teams:save", team=team | {"name": name})
    assert await ann.refused("teams:save", team=team | {"name": "c"}) == "full"
    await ann.ok("teams:delete", name="b")
    assert await ann.refused("teams:delete", name="b") == "not_found"
    (saved,) = (await ann.ok("teams:list"))["teams"]
    assert (await (await lab.player("Bob")).ok("teams:list"))["teams"] == []
    await ann.ok("match:bot", agent="random", team=saved)
    update = await ann.update()
    mine = update["view"]["units"][3 * update["team"] :][:3]
    assert [unit["role"] for unit in mine] == [unit["role"] for unit in team["units"]]


async def test_a_token_revoked_during_sign_in_does_not_slip_through(lab, monkeypatch):
    async def revoked_meanwhile(connection, auth):
        session = await signin.sign_in(node.db, connection, auth, 1)
        await ann.ok("account:logout")
        await ann.hears("session:ended")
        return session

    node = await lab.node()
    ann = await lab.player()
    monkeypatch.setattr(node, "authenticate", revoked_meanwhile)
    late = Player(await lab.websocket())
    await late.websocket.send_str("40" + json.dumps({"token": ann.token}))
    await late.gone()
    assert late.got("session:ended") == [{"reason": "logged_out"}]
