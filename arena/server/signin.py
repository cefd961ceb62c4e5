"""Who a new connection is: a new guest, a token's owner, or someone with a password."""

import asyncio
import secrets
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import argon2
from sqlalchemy import Connection as Db

from arena.server.connection import Connection
from arena.server.door import is_loopback
from arena.server.messages import Auth, name_key, parse
from arena.server.refusals import Code, RefusedError
from arena.server.sessions import Session
from arena.server.store import accounts, throttles
from arena.server.store.database import Database

THROTTLE_SECONDS = 300
# One lane, so that a hash takes one core; otherwise RFC 9106's low-memory choice, the library's default.
_HASHER = argon2.PasswordHasher(parallelism=1)
_HASHING = ThreadPoolExecutor(1, thread_name_prefix="argon2")


async def hash_password(database: Database, connection: Connection, password: str) -> str:
    if not is_loopback(connection.address):
        key = f"hash:{connection.address}"
        await database.write(throttles.count, key, 30, THROTTLE_SECONDS, "new passwords")
    return await asyncio.get_running_loop().run_in_executor(_HASHING, _HASHER.hash, password)


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_hex())


def _matches(stored: str | None, password: str) -> bool:
    try:
        # An unknown name takes as long as a wrong password.
        return _HASHER.verify(stored or _decoy(), password)
    except argon2.exceptions.VerificationError:
        return False


async def check_password(
    database: Database, connection: Connection, name: str, password: str
) -> accounts.User:
    # The tight limit is on the pair, so that a stranger's guesses do not lock the owner out.
    who, where = name_key(name), connection.address
    limits = {f"login:{where} {who}": 5, f"login-name:{who}": 50, f"login-address:{where}": 30}

    def attempt(db: Db) -> accounts.User | None:
        # Counted before the check, or many guesses at once would all get in under the limit.
        for key, limit in limits.items():
            throttles.count(db, key, limit, THROTTLE_SECONDS, "wrong passwords")
        return accounts.by_login(db, name)

    user = await database.write(attempt)
    stored = user.password_hash if user else None
    if not await asyncio.get_running_loop().run_in_executor(_HASHING, _matches, stored, password) or not user:
        raise RefusedError(Code.BAD_LOGIN, "wrong name or password")
    await database.write(throttles.refund, list(limits))
    return user


async def sign_in(database: Database, connection: Connection, data: Any, guests_per_hour: int) -> Session:
    auth = parse(Auth, data)
    if auth.token is not None:
        user = await database.read(accounts.by_token, auth.token)
        return Session(connection, user.id, auth.token)
    if auth.name is not None:
        user = await check_password(database, connection, auth.name, auth.password or "")
        token = await database.write(accounts.log_in, user.id, user.password_hash)
        return Session(connection, user.id, token)

    def welcome(db: Db) -> tuple[str, str]:
        if not is_loopback(connection.address):
            throttles.count(db, f"guest:{connection.address}", guests_per_hour, 3600, "new guests")
        return accounts.create_guest(db, auth.guest or "", auth.bot)

    return Session(connection, *await database.write(welcome))
