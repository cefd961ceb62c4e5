"""The server's ways of saying no."""

import logging
from enum import StrEnum

from arena.errors import ArenaError
from arena.server import metrics

log = logging.getLogger(__name__)


class Code(StrEnum):
    MALFORMED = "malformed"
    UNKNOWN_EVENT = "unknown_event"
    TOO_LARGE = "too_large"
    RATE_LIMITED = "rate_limited"
    THROTTLED = "throttled"
    BAD_TOKEN = "bad_token"
    BAD_LOGIN = "bad_login"
    BANNED = "banned"
    MUTED = "muted"
    NAME_TAKEN = "name_taken"
    NOT_FOUND = "not_found"
    AWAY = "away"
    NOT_ALLOWED = "not_allowed"
    BAD_TEAM = "bad_team"
    BAD_BOT = "bad_bot"
    IN_MATCH = "in_match"
    NOT_IN_MATCH = "not_in_match"
    NOT_YOUR_TURN = "not_your_turn"
    STALE = "stale"
    ILLEGAL_ACTION = "illegal_action"
    MATCH_OVER = "match_over"
    MATCH_NOT_OVER = "match_not_over"
    FULL = "full"
    UNAVAILABLE = "unavailable"
    INTERNAL = "internal"


class RefusedError(ArenaError):
    """Raised anywhere under a handler, it becomes the event's answer and undoes the transaction."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code

    def to_json(self) -> dict[str, str]:
        return {"code": self.code.value, "message": str(self)}


def as_refusal(error: Exception) -> RefusedError:
    """What a client is told of an error, which is counted. A fault's details go only to the log."""
    if not isinstance(error, RefusedError):
        log.error("a handler failed", exc_info=error)
        error = RefusedError(Code.INTERNAL, "the server failed; its log has the details")
    metrics.REFUSALS.labels(error.code.value).inc()
    return error
