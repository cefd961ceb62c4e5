"""A contest's games on disk, written as they come. SQLite keeps the file whole if the run is killed."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from arena.engine.standing import Result
from arena.errors import DataError
from arena.league.contest import secret
from arena.league.contest.plan import Fixture
from arena.league.match import Game, Thinking
from arena.workers.forfeit import Forfeit

FILE_NAME = "games.db"
VERSION = 2  # version 1 has the same tables, with the seed in clear and less about the bots
_SCHEMA = f"""
BEGIN;
CREATE TABLE contest (plan TEXT NOT NULL, seed TEXT NOT NULL, finished INTEGER NOT NULL);
CREATE TABLE games (
    first INTEGER, second INTEGER, variation INTEGER, number INTEGER,
    winner INTEGER, reason TEXT, turns INTEGER, codes BLOB, thinking TEXT, forfeits TEXT,
    PRIMARY KEY (first, second, variation, number)
);
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Store:
    def __init__(self, database: sqlite3.Connection, changed_at: float) -> None:
        self._database, self.changed_at = database, changed_at

    def contest(self, typed: int | None = None) -> tuple[dict[str, Any], int | None, bool] | None:
        """The plan, the seed if it is to be had, and whether it was played to the end; None before `begin`."""
        row = self._database.execute("SELECT plan, seed, finished FROM contest").fetchone()
        if row is None:
            return None
        plan, sealed, is_finished = row
        return json.loads(plan), secret.unseal(sealed, typed), bool(is_finished)

    def begin(self, plan: dict[str, Any], seed: int, is_typed: bool) -> None:
        with self._database:
            self._database.execute(
                "INSERT INTO contest VALUES (?, ?, 0)", (json.dumps(plan), secret.seal(seed, is_typed))
            )

    def finish(self, seed: int) -> None:
        [sealed] = self._database.execute("SELECT seed FROM contest").fetchone()
        with self._database:
            self._database.execute("UPDATE contest SET finished = 1, seed = ?", (str(seed),))
        secret.discard(sealed)

    def add(self, fixture: Fixture, games: Sequence[Game]) -> None:
        rows = [
            (*fixture, game.number, *game.result, game.turns, _little_endian(game.codes),
             json.dumps(game.thinking), json.dumps(game.forfeits))
            for game in games
        ]  # fmt: skip
        with self._database:
            self._database.executemany("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def games(self) -> Iterator[tuple[Fixture, Game]]:
        """In the order that they were added."""
        for row in self._database.execute("SELECT * FROM games ORDER BY rowid"):
            *fixture, number, winner, reason, turns, codes, thought, forfeited = row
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
        if version not in (1, VERSION):
            if version or database.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise DataError(f"{path}: this release reads contests up to version {VERSION}, not {version}")
            database.executescript(_SCHEMA)
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        yield Store(database, changed_at)
    except sqlite3.Error as error:
        is_busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise DataError(f"{path}: {'another run is using it' if is_busy else error}") from None
    finally:
        if database:
            database.close()
