"""Databases as hosts really have them: pooled, behind odd passwords, in other encodings, old, or cut off."""

import asyncio
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing, contextmanager, nullcontext, suppress

import pytest
from sqlalchemy import Engine, event, exc, insert, make_url

from arena.errors import ArenaError
from arena.server.store import connect, schema
from arena.server.store.backup import back_up
from tests.server.harness import free_port, to_act, until

LISTENING = "SELECT 1 FROM pg_stat_activity WHERE query = 'LISTEN arena' AND datname = current_database()"
TIMEOUTS = "SELECT current_setting('lock_timeout'), current_setting('idle_in_transaction_session_timeout')"


async def plays_listens_and_backs_up(lab):
    await lab.node()
    mover, _, update = await to_act(*await lab.match())
    assert (await mover.act(update))["ok"]
    await until(lambda: lab.sql(LISTENING))
    back_up(connect.parse_url(lab.database), lab.folder / "dump")
    assert (lab.folder / "dump").read_bytes().startswith(b"PGDMP")


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def pgbouncer(cluster):
    program, port = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer"), free_port()
    if program is None:
        pytest.skip("PgBouncer is not installed")
    (cluster.folder / "pool.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={cluster.port} user=arena\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = any\npool_mode = session\n"
    )
    with subprocess.Popen([program, "-q", "pool.ini"], cwd=cluster.folder, user=cluster.user) as process:
        try:
            yield port
        finally:
            process.kill()


async def test_a_pooler_in_session_mode_will_do(lab, postgresql):
    with pgbouncer(postgresql) as port:
        lab.database = postgresql.new_database().replace(f":{postgresql.port}/", f":{port}/")
        await until(lambda: is_open(port))
        await plays_listens_and_backs_up(lab)
        assert lab.sql(TIMEOUTS) == [("10s", "10s")]
        await lab.stop(lab.nodes[0])


async def test_a_url_may_hold_spaces_and_options_of_its_own(lab, postgresql):
    lab.database = postgresql.new_database()
    postgresql.sql("CREATE ROLE guarded SUPERUSER LOGIN PASSWORD 'a b+c''d@/'")
    lab.database = lab.database.replace("arena@", "guarded:a%20b%2Bc'd%40%2F@")
    lab.database += "?options=-c%20lock_timeout%3D3s"
    await plays_listens_and_backs_up(lab)
    assert lab.sql(TIMEOUTS) == [("3s", "10s")]


async def test_a_database_without_an_encoding_keeps_any_name(lab, postgresql):
    lab.database = postgresql.new_database("SQL_ASCII")
    await lab.node()
    token = (await lab.player("Аня")).token
    assert (await lab.player(token=token)).account["player"]["name"] == "Аня"


async def test_a_narrow_encoding_is_refused_for_a_new_database_and_served_in_an_old(
    lab, postgresql, monkeypatch
):
    lab.database = postgresql.new_database("LATIN1")
    with pytest.raises(ArenaError, match=r"is in LATIN1.*createdb --encoding UTF8"):
        await lab.node()
    with monkeypatch.context() as as_released:
        as_released.setattr(connect, "_check_encoding", lambda *_: None)
        await lab.stop(await lab.node())
    await lab.node()
    zoe = await lab.player("Zoë")
    assert "not in UTF-8" in (await zoe.call("chat:send", text="привет"))["error"]["message"]
    assert await lab.turned_away("Аня") == "malformed"
    assert await lab.turned_away(name="Аня", password="correct horse") == "malformed"
    await zoe.ok("chat:send", text="à toi")


async def test_a_connection_that_goes_silent_is_cut_and_replaced(lab, postgresql, monkeypatch):
    monkeypatch.setattr("arena.server.store.watchdog.DEADLINE", 1.0)
    lines, dead = [], set()

    async def carry(reader, writer):
        with suppress(OSError), closing(writer):
            while data := await reader.read(65536):
                if writer not in dead:
                    writer.write(data)

    async def relay(reader, writer):
        answers, questions = await asyncio.open_connection("127.0.0.1", postgresql.port)
        lines.append(writer)
        with suppress(asyncio.CancelledError):  # as the test ends
            await asyncio.gather(carry(reader, questions), carry(answers, writer))

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    url = make_url(postgresql.new_database())
    with connect.transaction(connect.parse_url(str(url))):
        pass
    lab.database = str(url.set(port=server.sockets[0].getsockname()[1]))
    # The lab would migrate on this loop, which the relay needs.
    monkeypatch.setattr(connect, "transaction", lambda *_, **__: nullcontext())
    await lab.node()
    mover, _, update = await to_act(*await lab.match())
    dead.update(lines)
    assert (await mover.act(update))["error"]["code"] == "unavailable"

    async def acted():
        return (await mover.act(update))["ok"]

    await until(acted)
    server.close()


async def test_no_statement_needs_returning_which_sqlite_lacks_before_3_35(lab):
    statements = []

    def note(_connection, _cursor, statement, *_):
        statements.append(statement)

    await lab.node()
    event.listen(Engine, "before_cursor_execute", note)
    try:
        ann, _ = await lab.match()
        await ann.ok("chat:send", text="gg")
        await ann.ok("match:resign", match=ann.updates[0]["match"])
        await ann.ok("account:logout")
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    assert any(one.startswith("DELETE FROM tokens") for one in statements)
    assert [one for one in statements if "RETURNING" in one] == []


async def test_a_statement_that_sqlite_cannot_run_spares_the_rest_of_its_commit(lab):
    node = await lab.node()
    add = insert(schema.throttles).values(key="kept", count=0, expires_at=1e12)
    good, bad = node.db.write(lambda db: db.execute(add)), node.db.write(lambda db: db.exec_driver_sql("NO"))
    with pytest.raises(exc.OperationalError) as raised:
        await bad
    await good
    assert isinstance(raised.value.orig, sqlite3.OperationalError)
    assert lab.sql("SELECT key FROM throttles") == [("kept",)]
