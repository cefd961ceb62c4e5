"""A consistent copy of a database that may be in use."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL

from arena.errors import ArenaError
from arena.server.store.connect import is_sqlite, libpq_parameters


def back_up(url: URL, target: Path) -> None:
    """A SQLite file, or an archive for pg_restore. It appears whole or not at all."""
    if target.exists():
        raise ArenaError(f"{target} already exists; a backup never replaces a file")
    if not target.parent.is_dir():
        raise ArenaError(f"there is no folder {target.parent}")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as folder:
        partial = Path(folder) / "backup"
        partial.touch(0o600)
        (_copy_sqlite if is_sqlite(url) else _dump_postgresql)(url, partial)
        partial.rename(target)


def _copy_sqlite(url: URL, target: Path) -> None:
    source = Path(str(url.database))
    if not source.is_file():
        raise ArenaError(f"there is no database at {source}; name it with --database")
    try:
        with closing(sqlite3.connect(source)) as live, closing(sqlite3.connect(target)) as copy:
            live.backup(copy)
    except sqlite3.Error as error:
        raise ArenaError(f"cannot back up {source}: {error}") from None


def _dump_postgresql(url: URL, target: Path) -> None:
    if shutil.which("pg_dump") is None:
        raise ArenaError("backing up PostgreSQL needs its pg_dump program on the PATH")
    from psycopg.conninfo import make_conninfo

    # The password stays off the command line, which other users can read.
    parameters = libpq_parameters(url)
    secret = {"PGPASSWORD": password} if (password := parameters.pop("password", None)) else {}
    public = make_conninfo(**parameters)
    command = ["pg_dump", "--format=custom", "--no-password", f"--file={target}", f"--dbname={public}"]
    done = subprocess.run(command, env=os.environ | secret, capture_output=True, text=True, check=False)
    if done.returncode:
        raise ArenaError(done.stderr.strip())
