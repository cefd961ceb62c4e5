"""The tables. A change here needs a new file in migrations/versions. Times are Unix seconds."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    false,
)

metadata = MetaData()
_Serial = BigInteger().with_variant(Integer, "sqlite")


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _owner(name: str = "user_id", **options: Any) -> Column[Any]:
    return Column(name, Text, ForeignKey("users.id", ondelete="CASCADE"), nullable=False, **options)


users = Table(
    "users",
    metadata,
    Column("id", Text, primary_key=True),
    _required("name", Text),
    _required("name_key", Text, index=True),
    # A guest has neither. `login` is the name's key again, and keeps registered names unique.
    Column("login", Text, unique=True),
    Column("password_hash", Text),
    _required("bot", Boolean),
    _required("banned", Boolean, default=False),
    _required("muted", Boolean, default=False),
    _required("mu", Double, index=True),
    _required("sigma", Double),
    _required("wins", Integer, default=0),
    _required("draws", Integer, default=0),
    _required("losses", Integer, default=0),
    Column("live_match", Text),
    _required("created_at", Double),
    # When a connection of theirs last opened or closed.
    Column("seen_at", Double, index=True),
)

tokens = Table(
    "tokens",
    metadata,
    Column("hash", Text, primary_key=True),
    _owner(index=True),
    _required("created_at", Double),
)

teams = Table(
    "teams",
    metadata,
    _owner(primary_key=True),
    Column("name", Text, primary_key=True),
    _required("team", JSON),
)

rules = Table("rules", metadata, Column("digest", Text, primary_key=True), _required("data", JSON))

matches = Table(
    "matches",
    metadata,
    Column("id", Text, primary_key=True),
    _required("kind", Text),
    Column("rules", Text, ForeignKey("rules.digest"), nullable=False),
    _required("start", JSON),
    _required("seed", BigInteger),
    _required("pace", Double),
    _required("map", Text, server_default="classic"),
    Column("started_by", Text),
    _required("started_at", Double),
    Column("ended_at", Double, index=True),
    Column("winner", Integer),
    Column("reason", Text),
    # Set for one that ended before both sides had played.
    Column("expires_at", Double, index=True),
)

seats = Table(
    "seats",
    metadata,
    Column("match_id", Text, ForeignKey("matches.id"), primary_key=True),
    Column("team", Integer, primary_key=True, autoincrement=False),
    Column("user_id", Text, ForeignKey("users.id", ondelete="SET NULL"), index=True),
    _required("name", Text),
    _required("guest", Boolean),
    _required("bot", Boolean),
    # For the server's own bots: the registry's name and its settings.
    Column("agent", JSON(none_as_null=True)),
    # The team, kept for a rematch. It is secret, since it gives away the abilities.
    Column("choice", JSON(none_as_null=True)),
    Column("mu", Double),
    Column("sigma", Double),
    Column("rating_change", Integer),
)

# A match's state is its last row here. The key is the lock: of two nodes adding one seq, only one can.
moves = Table(
    "moves",
    metadata,
    Column("match_id", Text, primary_key=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("team", Integer),
    Column("action", Text),
    _required("cause", Text),
    _required("deadline", Double),
    _required("due_at", Double),
    sqlite_with_rowid=False,
)

queue = Table(
    "queue",
    metadata,
    _owner(primary_key=True),
    Column("choice", JSON(none_as_null=True)),
    _required("node", Text),
    _required("since", Double),
    _required("with_bots", Boolean, server_default=false()),
)

# Bots' accounts that take any challenge, each for as long as its connection to that node lasts.
listeners = Table(
    "listeners",
    metadata,
    _owner(primary_key=True),
    Column("choice", JSON(none_as_null=True)),
    _required("node", Text),
)

invites = Table(
    "invites",
    metadata,
    _owner(primary_key=True),
    _required("code", Text, unique=True),
    Column("choice", JSON(none_as_null=True)),
    _required("map", Text, server_default="classic"),
    Column("rematch_of", Text),
    _required("expires_at", Double),
)

chat = Table(
    "chat",
    metadata,
    Column("id", _Serial, primary_key=True),
    _required("room", Text),
    _owner(index=True),
    _required("text", Text),
    _required("at", Double, index=True),
    Index("ix_chat_room", "room", "id"),
    sqlite_autoincrement=True,
)

mutes = Table("mutes", metadata, _owner(primary_key=True), _owner("muted_id", primary_key=True))

throttles = Table(
    "throttles",
    metadata,
    Column("key", Text, primary_key=True),
    _required("count", Integer),
    _required("expires_at", Double),
)

nodes = Table(
    "nodes",
    metadata,
    Column("id", Text, primary_key=True),
    _required("players", Integer),
    _required("seen_at", Double),
)

presence = Table(
    "presence", metadata, Column("user_id", Text, primary_key=True), Column("node", Text, primary_key=True)
)

notices = Table(
    "notices",
    metadata,
    Column("id", _Serial, primary_key=True),
    _required("kind", Text),
    _required("body", JSON),
    _required("at", Double),
    sqlite_autoincrement=True,
)
