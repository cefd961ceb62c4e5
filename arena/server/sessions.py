"""Who is connected to this node, and what they listen to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from arena.server.connection import Connection, encode


@dataclass(eq=False)
class Session:
    connection: Connection
    user_id: str
    # Only its hash is stored, so `account:get` can return it only from here.
    token: str
    watching: str | None = None
    queued: bool = False
    listening: bool = False

    def end(self, reason: str) -> None:
        tell([self], "session:ended", {"reason": reason})
        self.connection.dismiss()


class Sessions:
    def __init__(self) -> None:
        self.by_user: dict[str, list[Session]] = {}
        self.watchers: dict[str, set[Session]] = {}
        self.in_lobby: set[Session] = set()

    def add(self, session: Session) -> None:
        self.by_user.setdefault(session.user_id, []).append(session)

    def remove(self, session: Session) -> None:
        self.watch(session, None)
        self.in_lobby.discard(session)
        if others := [other for other in self.of(session.user_id) if other is not session]:
            self.by_user[session.user_id] = others
        else:
            self.by_user.pop(session.user_id, None)

    def of(self, user_id: str | None) -> list[Session]:
        return self.by_user.get(user_id or "", [])

    def address_of(self, user_id: str | None) -> str:
        """Empty for someone who is not connected here."""
        return next((session.connection.address for session in self.of(user_id)), "")

    def is_searching(self, user_id: str) -> bool:
        return any(session.queued and not session.connection.closed for session in self.of(user_id))

    def is_listening(self, user_id: str) -> bool:
        return any(session.listening and not session.connection.closed for session in self.of(user_id))

    def watch(self, session: Session, match_id: str | None) -> None:
        """A session watches one match at most."""
        if session.watching is not None:
            self.watchers[session.watching].discard(session)
            if not self.watchers[session.watching]:
                del self.watchers[session.watching]
        session.watching = None if session.connection.closed else match_id
        if session.watching is not None:
            self.watchers.setdefault(session.watching, set()).add(session)


def tell(sessions: Iterable[Session], event: str, data: Any) -> None:
    packet = encode(event, data)
    for session in sessions:
        session.connection.send(packet)
