"""What a host does: settings, the database, commands, metrics and stopping."""

import inspect
import json
import os
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import insert

import arena
from arena.cli.commands import serve as commands
from arena.errors import ArenaError
from arena.server import reference
from arena.server.refusals import Code
from arena.server.settings import Settings, load_settings
from arena.server.store import connect, schema, sweeping
from tests.server.harness import to_act

ROOT = Path(__file__).parents[2]


def open_and_close(database, create=True):
    with connect.transaction(connect.parse_url(str(database)), create=create):
        pass


def test_defaults_are_loopback_and_the_stated_times():
    settings = Settings()
    assert (settings.host, settings.turn_seconds, settings.bot_after) == ("127.0.0.1", 90, 15)


def test_flags_win_over_the_environment(monkeypatch):
    monkeypatch.setenv("ARENA_PORT", "1")
    monkeypatch.setenv("ARENA_TRUSTED_PROXIES", "10.0.0.0/8, ::1")
    assert load_settings(port=None).port == 1
    assert load_settings(port=2).port == 2
    assert len(load_settings().trusted_proxies) == 2
    monkeypatch.setenv("ARENA_TURN_SECONDS", "soon")
    with pytest.raises(ArenaError, match="ARENA_TURN_SECONDS"):
        load_settings()


def test_every_setting_is_a_flag_and_is_in_the_manual():
    assert set(inspect.signature(commands.serve).parameters) - {"context", "open_browser"} == set(
        Settings.model_fields
    )
    page = (ROOT / "docs/hosting.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"`--{name.replace('_', '-')}`" not in page] == []


def test_the_protocol_page_matches_the_models():
    page = (ROOT / "docs/protocol.md").read_text(encoding="utf-8")
    assert page == reference.rewritten(page), "run: python -m arena.server.reference docs/protocol.md"
    assert [code for code in Code if f"`{code}`" not in page] == []


def test_the_migrations_build_the_schema_on_a_durable_private_file(tmp_path):
    with connect.transaction(connect.parse_url(f"sqlite:///{tmp_path}/a b.db"), create=True) as db:
        context = MigrationContext.configure(db, opts={"version_table": "arena_version"})
        assert compare_metadata(context, schema.metadata) == []
        assert db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert db.exec_driver_sql("PRAGMA synchronous").scalar() == 2
        assert db.exec_driver_sql("PRAGMA fullfsync").scalar() == 1
    assert os.name != "posix" or (tmp_path / "a b.db").stat().st_mode & 0o077 == 0


def test_a_database_that_cannot_be_used_is_named_and_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("not a database, " * 20)
    with pytest.raises(ArenaError, match=r"notes\.txt: file is not a database"):
        open_and_close(notes)
    assert notes.read_text() == "not a database, " * 20
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        db.execute("CREATE TABLE users (id)")
    with pytest.raises(ArenaError, match="another program's tables"):
        open_and_close(tmp_path / "shop.db")
    open_and_close(tmp_path / "new.db")
    with closing(sqlite3.connect(tmp_path / "new.db")) as db, db:
        db.execute("UPDATE arena_version SET version_num = '999'")
    with pytest.raises(ArenaError, match="newer Arena"):
        open_and_close(tmp_path / "new.db")
    with pytest.raises(ArenaError, match="there is no database"):
        open_and_close(tmp_path / "missing.db", create=False)
    with pytest.raises(ArenaError, match="not mysql"):
        open_and_close("mysql://127.0.0.1/arena")


async def test_a_failed_write_is_undone_and_spares_its_group(lab):
    def add(db, key, fail):
        db.execute(insert(schema.throttles).values(key=key, count=0, expires_at=time.time() + 99))
        if fail:
            raise ArenaError("no")

    node = await lab.node()
    first, second, third = [node.db.write(add, key, key == "b") for key in "abc"]
    with pytest.raises(ArenaError):
        await second
    await first
    await third
    assert lab.sql("SELECT key FROM throttles ORDER BY key") == [("a",), ("c",)]


@pytest.mark.parametrize(
    "version", sorted(path.name[1:4] for path in ROOT.glob("arena/server/store/migrations/*/v*.py"))
)
async def test_a_database_of_each_version_still_opens(lab, version):
    shutil.copy(ROOT / f"tests/stored/server-{version}.sqlite", lab.database)
    node = await lab.node()
    rows = [lab.sql(f"SELECT count(*) FROM {table}") for table in ("users", "matches", "teams")]
    await node.db.write(sweeping.sweep)
    assert rows == [lab.sql(f"SELECT count(*) FROM {table}") for table in ("users", "matches", "teams")]
    ann = await lab.player(name="Ann", password="correct horse")
    assert ann.account["player"]["wins"] == 1
    (finished,) = (await ann.ok("history:get"))["matches"]
    await ann.ok("match:replay", match=finished["match"])
    assert (await ann.ok("match:sync", match=ann.account["match"]))["seq"] == 6
    assert len((await ann.ok("teams:list"))["teams"]) == 1
    live = await ann.ok("match:sync", match=ann.account["match"])
    assert (
        live["view"]["pressure"]
        == arena.new_battle(rules=arena.load_rules(ruleset="classic")).pressure.to_json()
    )


async def test_the_host_picks_the_ruleset(lab):
    await lab.process("--ruleset", "classic")
    presets = (await (await lab.player()).ok("teams:list"))["presets"]
    assert presets == arena.load_rules(ruleset="classic").presets != arena.load_rules().presets


async def test_a_saved_team_that_the_rules_now_forbid_is_kept_with_the_reason(lab, tmp_path):
    team = {"name": "Mine", "units": [{"race": "human", "role": "cleric", "gender": "male"}] * 3}
    team["units"] = [unit | {"abilities": [{"id": "disarm", "rank": 1}]} for unit in team["units"]]
    first = await lab.node()
    ann = await lab.player()
    saved = (await ann.ok("teams:save", team=team))["team"]
    await lab.stop(first)
    strict = {"figures": {"abilities.disarm.borrowable": False}, "presets": {}}
    (tmp_path / "strict.json").write_text(json.dumps(strict))
    await lab.node(arena.load_rules(ruleset=tmp_path / "strict.json"))

    ann = await lab.player(token=ann.token)
    listed = await ann.ok("teams:list")
    assert listed["teams"] == [saved]
    assert "cannot borrow the sentinel's disarm" in listed["forbidden"]["Mine"]
    assert await ann.refused("queue:join", team=saved) == "bad_team"


async def test_the_host_bans_mutes_and_pardons(lab):
    await lab.node()
    ann, twin = await lab.player("Ann"), await lab.player("ann")
    with pytest.raises(ArenaError, match=f"(?s)2 players.*{twin.id}"):
        commands.ban("Ann", lab.database)
    with pytest.raises(ArenaError, match="no player"):
        commands.ban("Bob", lab.database)
    commands.ban(twin.id, lab.database, mute=True)
    assert await twin.refused("chat:send", text="hi") == "muted"
    commands.ban(ann.id, lab.database)
    assert await ann.hears("session:ended") == {"reason": "banned"}
    assert await lab.turned_away(token=ann.token) == "banned"
    commands.ban(ann.id, lab.database, lift=True)
    await lab.player(token=ann.token)


async def test_a_backup_of_a_running_server_resumes_its_matches(lab):
    await lab.node()
    mover, _, update = await to_act(*await lab.match())
    await mover.act(update)
    commands.backup(lab.folder / "copy.db", lab.database)
    with pytest.raises(ArenaError, match="already exists"):
        commands.backup(lab.folder / "copy.db", lab.database)
    lab.database = str(lab.folder / "copy.db")
    await lab.node()
    assert (await (await lab.player(token=mover.token)).ok("match:sync", match=update["match"]))["seq"] == 1


async def test_metrics_count_what_happens(lab):
    await lab.node()
    mover, _, update = await to_act(*await lab.match())
    await mover.act(update)
    async with lab.http.get(f"{lab.url}/metrics") as response:
        text = await response.text()
    assert "arena_connections 2.0" in text
    assert "arena_matches_followed 1.0" in text
    assert "arena_actions_total 0.0" not in text


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
async def test_a_signal_stops_the_server_within_five_seconds_with_clients_connected(lab, name):
    server = await lab.process()
    second = await lab.arena(*server.command[3:])
    assert (second.returncode, "cannot listen on" in second.stderr, "Traceback" in second.stderr) == (
        1,
        True,
        False,
    )
    players = await lab.match()
    await lab.http.get(f"{lab.url}/socket.io/?EIO=4&transport=polling")
    server.popen.send_signal(getattr(signal, name))
    assert server.popen.wait(5) == 0
    for player in players:
        await player.gone()
        assert player.got("session:ended") == []
