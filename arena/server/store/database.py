"""The event loop's door to the database: reads on a pool, writes on one thread that commits in groups."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate

from sqlalchemy import URL, Connection, exc

from arena.server import metrics
from arena.server.refusals import Code, RefusedError
from arena.server.store import connect, hints, moves
from arena.server.store.moves import Move
from arena.server.store.watchdog import Watchdog

Work = Move | Callable[[Connection], Any]

MAX_GROUP = 200
# Under load, commits start at least this far apart, so that more writes share each one's cost.
COMMIT_GAP = 0.004
_OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.InternalError, sqlite3.OperationalError)
_UNTRANSLATABLE = "22P05"  # PostgreSQL's code for a character that the database's encoding lacks

log = logging.getLogger(__name__)


class Database:
    def __init__(self, url: URL, node_id: str, on_notice: Callable[[], None]) -> None:
        """`on_notice` is called on the loop after a commit that posted a notice."""
        self.url = url
        self._node_id = node_id
        self._on_notice = on_notice
        self._loop = asyncio.get_running_loop()
        self._reading = connect.open_engine(url, writing=False)
        self._writing = connect.open_engine(url, writing=True)
        self._watchdog = None if connect.is_sqlite(url) else Watchdog(self._reading, self._writing)
        self._readers = ThreadPoolExecutor(3, thread_name_prefix="reader")
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="writer")
        self._waiting: list[tuple[Work, asyncio.Future[Any]]] = []
        self._committing: asyncio.Task[None] | None = None
        self._closed = False
        self._complained_at = 0.0

    async def read[**P, T](
        self, job: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run() -> T:
            try:
                with self._reading.begin() as db:
                    return job(db, *args, **kwargs)
            except _OUTAGES as error:
                raise self._unavailable(error) from None
            except exc.DataError as error:
                raise _explained(error) from None

        self._check_open()
        return await self._loop.run_in_executor(self._readers, run)

    def write[**P, T](
        self, job: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        """The job's result, once it is on disk. A job that raises changes nothing."""
        return self._submit(lambda db: job(db, *args, **kwargs))

    def append(self, move: Move) -> asyncio.Future[bool]:
        """True once the move is on disk; False if its match already has that seq."""
        return self._submit(move)

    async def close(self, timeout: float) -> None:
        """Finish the writes already asked for."""
        self._closed = True
        if self._committing is not None:
            await asyncio.wait([self._committing], timeout=timeout)
        for pool, engine in ((self._readers, self._reading), (self._writer, self._writing)):
            pool.shutdown(wait=False, cancel_futures=True)
            engine.dispose()
        if self._watchdog is not None:
            self._watchdog.close()

    def _check_open(self) -> None:
        if self._closed:
            raise RefusedError(Code.UNAVAILABLE, "the server is shutting down")

    def _submit(self, work: Work) -> asyncio.Future[Any]:
        self._check_open()
        future = self._loop.create_future()
        self._waiting.append((work, future))
        if self._committing is None:
            self._committing = asyncio.create_task(self._commit_waiting())
        return future

    async def _commit_waiting(self) -> None:
        """What arrives during one commit shares the next. A lone write waits for nothing."""
        while self._waiting:
            group, self._waiting = self._waiting[:MAX_GROUP], self._waiting[MAX_GROUP:]
            started = time.monotonic()
            works = [work for work, _ in group]
            results, posted = await self._loop.run_in_executor(self._writer, self._try_commit, works)
            took = time.monotonic() - started
            metrics.COMMIT_SECONDS.observe(took)
            self._settle([future for _, future in group], results, posted)
            # Let those just answered write again first, and under load wait for company.
            await asyncio.sleep(COMMIT_GAP - took if self._waiting else 0)
        self._committing = None

    def _try_commit(self, group: list[Work]) -> tuple[list[Any], bool]:
        try:
            return self._commit(group)
        except _OUTAGES as error:
            # Never retried here: the commit may have happened. Clients retry, and `seq` makes that safe.
            return [self._unavailable(error) for _ in group], False
        except Exception as error:
            return [error] * len(group), False

    def _commit(self, group: list[Work]) -> tuple[list[Any], bool]:
        plain = [work for work in group if isinstance(work, Move)]
        with self._writing.begin() as db:
            db.info["posted"], db.info["moved"] = False, []
            if len(plain) < len(group):
                connect.lock(db)
            stored = iter(moves.append(db, plain))
            results = [next(stored) if isinstance(work, Move) else _isolated(db, work) for work in group]
            posted = db.info["posted"]
            hints.send(db, self._node_id, db.info["moved"], posted)
        return results, posted

    def _settle(self, futures: list[asyncio.Future[Any]], results: list[Any], posted: bool) -> None:
        for future, result in zip(futures, results, strict=True):
            if future.done():
                continue
            if isinstance(result, Exception):
                future.set_exception(result)
            else:
                future.set_result(result)
        if posted:
            self._on_notice()

    def _unavailable(self, error: Exception) -> RefusedError:
        if time.monotonic() - self._complained_at > 5:
            self._complained_at = time.monotonic()
            log.error("the database failed: %s", str(getattr(error, "orig", error)).partition("\n")[0])
        return RefusedError(Code.UNAVAILABLE, "the server cannot reach its database; try again")


def _explained(error: Exception) -> Exception:
    if getattr(getattr(error, "orig", None), "sqlstate", None) == _UNTRANSLATABLE:
        return RefusedError(
            Code.MALFORMED, "this server's database is not in UTF-8, and cannot hold that text"
        )
    return error


def _isolated(db: Connection, job: Callable[[Connection], Any]) -> Any:
    """The job's result, or its exception with its writes undone and the rest of the group untouched."""
    db.exec_driver_sql("SAVEPOINT job")
    try:
        result = job(db)
    except Exception as error:
        # SQLite's driver raises the same class for a statement that it cannot run as for a failed disk.
        is_its_own = getattr(getattr(error, "orig", None), "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
        if isinstance(error, _OUTAGES) and not is_its_own:
            raise
        db.exec_driver_sql("ROLLBACK TO SAVEPOINT job")
        result = _explained(error)
    db.exec_driver_sql("RELEASE SAVEPOINT job")
    return result
