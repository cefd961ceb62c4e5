"""Opening a database and bringing its tables up to date. What differs between SQLite and PostgreSQL."""

import importlib.util
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import alembic.command
import alembic.config
import alembic.util
import orjson
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, inspect, make_url

from arena.errors import ArenaError, MissingExtraError

_LOCK_ID = int.from_bytes(b"arena")
_LIBPQ_DEFAULTS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}
# Set after connecting, since a pooler refuses `options`; any that the URL's `options` give stand.
# The second frees the locks of a node that froze or was cut off inside a transaction.
_SET_TIMEOUTS = """SELECT set_config(name, '10s', false) FROM pg_settings
WHERE name IN ('lock_timeout', 'idle_in_transaction_session_timeout') AND source <> 'client'"""


def parse_url(text: str) -> URL:
    if "://" not in text:
        text = f"sqlite:///{text}"
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise ArenaError("the database must be a file, sqlite:///FILE or postgresql://...") from None
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql"):
        if importlib.util.find_spec("psycopg") is None:
            raise MissingExtraError("PostgreSQL", "postgres")
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite":
        raise ArenaError(f"the database must be SQLite or PostgreSQL, not {backend}")
    if url.database in (None, "", ":memory:"):
        raise ArenaError("the database needs a file, as in sqlite:///arena.db")
    return URL.create("sqlite", database=str(Path(url.database).expanduser()))


def is_sqlite(url: URL) -> bool:
    return url.drivername == "sqlite"


def libpq_parameters(url: URL) -> dict[str, Any]:
    """For every connection to PostgreSQL. A URL would not do: SQLAlchemy writes one that libpq reads otherwise."""
    _, given = url.get_dialect()().create_connect_args(url)
    return _LIBPQ_DEFAULTS | dict(given) | {"client_encoding": "utf8"}


def open_engine(url: URL, *, writing: bool) -> Engine:
    """A reading engine's transactions each see one snapshot."""
    options: dict[str, Any] = {
        "json_serializer": lambda value: orjson.dumps(value).decode(),
        "json_deserializer": orjson.loads,
        "hide_parameters": True,
    }
    if not is_sqlite(url):
        level = "READ COMMITTED" if writing else "REPEATABLE READ"
        engine = create_engine(url, isolation_level=level, connect_args=libpq_parameters(url), **options)

        @event.listens_for(engine, "connect")
        def set_timeouts(connection: Any, _: Any) -> None:
            connection.execute(_SET_TIMEOUTS)
            connection.commit()

        return engine
    engine = create_engine(url, connect_args={"isolation_level": None, "timeout": 10}, **options)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        # On macOS, only `fullfsync` gets a commit past the drive's cache.
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(db: Connection) -> None:
        db.connection.driver_connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")  # type: ignore[union-attr]

    return engine


def lock(db: Connection) -> None:
    """Be the only writer, plain moves aside, until the transaction ends. On SQLite every writer is."""
    if db.dialect.name == "postgresql":
        db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK_ID})")


@contextmanager
def transaction(url: URL, *, create: bool = False) -> Iterator[Connection]:
    """One write transaction on up-to-date tables, for start-up and for the host's commands."""
    if is_sqlite(url) and not (path := Path(str(url.database))).exists():
        if not create:
            raise ArenaError(f"there is no database at {path}; name it with --database")
        # It will hold password hashes and the dice of live matches.
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    engine = open_engine(url, writing=True)
    name = url.database if is_sqlite(url) else url.set(drivername="postgresql", query={})
    try:
        with engine.begin() as db:
            lock(db)
            tables = inspect(db).get_table_names()
            if tables and "arena_version" not in tables:
                raise ArenaError(f"{name} holds another program's tables; give Arena a database of its own")
            if not tables and not is_sqlite(url):
                _check_encoding(db, url)
            _migrate(db)
            yield db
    except exc.DBAPIError as error:
        raise ArenaError(f"cannot use the database {name}: {str(error.orig).splitlines()[0]}") from None
    except alembic.util.CommandError as error:
        raise ArenaError(f"the database {name} was written by a newer Arena ({error})") from None
    finally:
        engine.dispose()


def _check_encoding(db: Connection, url: URL) -> None:
    # SQL_ASCII keeps whatever bytes it is given.
    if (encoding := db.exec_driver_sql("SHOW server_encoding").scalar()) not in ("UTF8", "SQL_ASCII"):
        raise ArenaError(
            f"the database {url.database} is in {encoding}, which cannot hold every player's name; "
            "make one with `createdb --encoding UTF8 --template template0`"
        )


def alembic_config(db: Connection) -> alembic.config.Config:
    config = alembic.config.Config(attributes={"connection": db})
    config.set_main_option("script_location", "arena.server.store:migrations")
    return config


def _migrate(db: Connection) -> None:
    alembic.command.upgrade(alembic_config(db), "head")
