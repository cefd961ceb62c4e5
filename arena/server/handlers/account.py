"""A player's account."""

from typing import Any

from sqlalchemy import Connection

from arena.server import messages, replies, signin
from arena.server.hooks import event, on_notice
from arena.server.node import Node
from arena.server.refusals import Code, RefusedError
from arena.server.sessions import Session
from arena.server.store import accounts, chat, invites, queue


def _account(db: Connection, session: Session) -> dict[str, Any]:
    user = accounts.get(db, session.user_id)
    waited, invitation = queue.waited(db, user.id), invites.link_of(db, user.id)
    return {
        "token": session.token,
        "match": user.live_match,
        "player": accounts.standing(user),
        "queued": waited is not None,
        "invite": invitation and invitation["code"],
        "muted": chat.muted_by(db, user.id),
        "waited": waited,
        "invitation": invitation,
        "offers": invites.offers(db, user.id),
    }


@event("account:get", messages.Empty, replies.Account)
async def get(node: Node, session: Session, _: messages.Empty) -> dict[str, Any]:
    """Who you are and what you are doing. Ask after every connect."""
    account = await node.db.read(_account, session)
    if account["match"] is not None:
        await node.referee.get(account["match"])
    return account


@event("account:rename", messages.Rename, replies.Account, cost=10)
async def rename(node: Node, session: Session, message: messages.Rename) -> dict[str, Any]:
    """Change your name. A registered player logs in with the new one."""
    await node.db.write(accounts.rename, session.user_id, message.name)
    return await node.db.read(_account, session)


@event("account:register", messages.Register, replies.Account, cost=20)
async def register(node: Node, session: Session, message: messages.Register) -> dict[str, Any]:
    """Give a guest account a password and a name of its own. Its token, rating, teams and history stay."""
    password_hash = await signin.hash_password(node.db, session.connection, message.password)
    await node.db.write(accounts.register, session.user_id, message.name, password_hash)
    return await node.db.read(_account, session)


@event("account:password", messages.ChangePassword, cost=20)
async def change_password(node: Node, session: Session, message: messages.ChangePassword) -> None:
    """Change your password, and revoke every token but this connection's."""
    user = await node.db.read(accounts.get, session.user_id)
    if user.login is None:
        raise RefusedError(Code.NOT_ALLOWED, "a guest has no password; register instead")
    await signin.check_password(node.db, session.connection, user.name, message.old)
    password_hash = await signin.hash_password(node.db, session.connection, message.new)
    await node.db.write(accounts.set_password, user.id, password_hash, session.token)


@event("account:logout", messages.Logout)
async def log_out(node: Node, session: Session, message: messages.Logout) -> None:
    """Revoke this token and disconnect whoever uses it. A guest cannot come back afterwards."""
    await node.db.write(accounts.log_out, session.user_id, None if message.everywhere else session.token)


@event("account:delete", messages.DeleteAccount, cost=20)
async def delete(node: Node, session: Session, message: messages.DeleteAccount) -> None:
    """Delete your account, teams and chat. Opponents keep their matches, without your name."""
    user = await node.db.read(accounts.get, session.user_id)
    if user.login is not None:
        await signin.check_password(node.db, session.connection, user.name, message.password or "")
    await node.db.write(accounts.remove, user.id)


@on_notice("session_ended")
async def end_sessions(node: Node, user: str, reason: str, hashes: list[str] | None) -> None:
    for session in node.sessions.of(user):
        if hashes is None or accounts.hash_token(session.token) in hashes:
            session.end(reason)
