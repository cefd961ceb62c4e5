"""A contest's games on disk, written as they come. SQLite keeps the file whole if the run is killed."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arena.engine.standing import Result
from arena.errors import DataError
from arena.league.contest import secret
from arena.league.contest.plan import Fixture
from arena.league.match import Game, Thinking
from arena.workers.forfeit import Forfeit

FILE_NAME = "games.db"
VERSION = 3
_TABLES = """
CREATE TABLE rounds (
    number INTEGER PRIMARY KEY,
    plan TEXT NOT NULL, seed TEXT NOT NULL, finished INTEGER NOT NULL, began_at REAL NOT NULL
);
CREATE TABLE games (
    round INTEGER, first INTEGER, second INTEGER, variation INTEGER, number INTEGER,
    winner INTEGER, reason TEXT, turns INTEGER, codes BLOB, thinking TEXT, forfeits TEXT,
    PRIMARY KEY (round, first, second, variation, number)
);
"""
# Versions 1 and 2 hold one round, with no date but the file's. Version 1 also has its seed in clear.
_FROM_ONE_ROUND = f"""
ALTER TABLE games RENAME TO earlier;
{_TABLES}
INSERT INTO rounds SELECT 1, plan, seed, finished, {{changed_at}} FROM contest;
INSERT INTO games SELECT 1, * FROM earlier ORDER BY rowid;
DROP TABLE contest;
DROP TABLE earlier;
"""


class Round(NamedTuple):
    """One run of a contest, to its end or not. `seed` is None if it is sealed, and this account cannot open it."""

    number: int
    plan: dict[str, Any]
    seed: int | None
    is_finished: bool
    began_at: float


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def rounds(self, typed: int | None = None) -> list[Round]:
        return [
            Round(number, json.loads(plan), secret.unseal(sealed, typed), bool(is_finished), began_at)
            for number, plan, sealed, is_finished, began_at in self._database.execute(
                "SELECT * FROM rounds ORDER BY 1"
            )
        ]

    def begin(self, plan: dict[str, Any], seed: int, is_typed: bool) -> None:
        row = (json.dumps(plan), secret.seal(seed, is_typed), time.time())
        with self._database:
            self._database.execute("INSERT INTO rounds VALUES (NULL, ?, ?, 0, ?)", row)

    def update(self, changed: Round, reveal: bool) -> None:
        """Its seed is revealed only when no more games will be played on it."""
        [sealed] = self._database.execute(
            "SELECT seed FROM rounds WHERE number = ?", [changed.number]
        ).fetchone()
        row = (
            json.dumps(changed.plan),
            str(changed.seed) if reveal else sealed,
            changed.is_finished,
            changed.number,
        )
        with self._database:
            self._database.execute("UPDATE rounds SET plan = ?, seed = ?, finished = ? WHERE number = ?", row)
        if reveal:
            secret.discard(sealed)

    def add(self, round_number: int, fixture: Fixture, games: Sequence[Game]) -> None:
        rows = [
            (round_number, *fixture, game.number, *game.result, game.turns, _little_endian(game.codes),
             json.dumps(game.thinking), json.dumps(game.forfeits))
            for game in games
        ]  # fmt: skip
        with self._database:
            self._database.executemany("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def games(self, round_number: int) -> Iterator[tuple[Fixture, Game]]:
        """In the order that they were added."""
        for row in self._database.execute(
            "SELECT * FROM games WHERE round = ? ORDER BY rowid", [round_number]
        ):
            _, *fixture, number, winner, reason, turns, codes, thought, forfeited = row
            thinking = tuple(Thinking(*one) for one in json.loads(thought))
            forfeits = tuple(Forfeit(*one) if one else None for one in json.loads(forfeited))
            result, codes = Result(winner, reason), _little_endian(codes)
            yield Fixture(*fixture), Game(number, number % 2, result, turns, codes, thinking, forfeits)


def _little_endian(codes: bytes) -> bytes:
    """To the stored byte order, and equally back from it."""
    return np.frombuffer(codes, np.int16).astype("<i2").tobytes()


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """The folder's store, made if need be, and kept from other runs while it is open."""
    folder.mkdir(parents=True, exist_ok=True)
    path, database = folder / FILE_NAME, None
    changed_at = path.stat().st_mtime if path.exists() else 0.0
    try:
        database = sqlite3.connect(path, timeout=0.2)
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        [version] = database.execute("PRAGMA user_version").fetchone()
        if version > VERSION or (version < 1 and database.execute("SELECT 1 FROM sqlite_master").fetchone()):
            raise DataError(f"{path}: this release reads contests up to version {VERSION}, not {version}")
        if version < VERSION:
            script = _FROM_ONE_ROUND.format(changed_at=changed_at) if version > 0 else _TABLES
            database.executescript(f"BEGIN; {script} PRAGMA user_version = {VERSION}; COMMIT")
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        yield Store(database)
    except sqlite3.Error as error:
        is_busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise DataError(f"{path}: {'another run is using it' if is_busy else error}") from None
    finally:
        if database:
            database.close()
