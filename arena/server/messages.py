"""What clients may send. Anything that does not fit these is refused before a handler sees it."""

import unicodedata
from typing import Annotated, Any, Self

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from arena.engine.terrain.maps import CLASSIC, STYLES
from arena.server.refusals import Code, RefusedError

MAX_MESSAGE = 16 * 1024
# Up to here a message is refused unparsed, with an answer; beyond, it closes the connection unread.
MAX_FRAME = 4 * MAX_MESSAGE
MAX_DEPTH = 16

# These reorder the text around them, which would let one player's name rewrite another's line.
_BIDI_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_BLANK_LETTERS = frozenset("\u115f\u1160\u3164\uffa0\u2800")


def _too_deep(value: Any, depth: int = 0) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth >= MAX_DEPTH or any(_too_deep(child, depth + 1) for child in children)


def read_event(text: str, start: int) -> tuple[str, Any]:
    """The name and data of a Socket.IO event whose JSON begins at `start`."""
    if len(text) > MAX_MESSAGE // 4 and len(text.encode()) > MAX_MESSAGE:
        raise RefusedError(Code.TOO_LARGE, f"a message may have at most {MAX_MESSAGE} bytes")
    if text[0] != "2":
        raise RefusedError(Code.MALFORMED, "binary attachments are not accepted")
    try:
        packet = orjson.loads(text[start:])
    except orjson.JSONDecodeError as error:
        raise RefusedError(Code.MALFORMED, f"not JSON: {error}") from None
    if type(packet) is not list or not 1 <= len(packet) <= 2 or type(packet[0]) is not str:
        raise RefusedError(Code.MALFORMED, "an event is a name and one object")
    if text.count("[") + text.count("{") > MAX_DEPTH and _too_deep(packet):
        raise RefusedError(Code.MALFORMED, f"a message may nest at most {MAX_DEPTH} deep")
    return packet[0], packet[1] if len(packet) == 2 else {}


def _one_line(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if any(unicodedata.category(char) == "Cc" or char in _BIDI_CONTROLS for char in text):
        raise ValueError("control characters are not allowed")
    if all(unicodedata.category(char)[0] in "ZM" or _invisible(char) for char in text):
        raise ValueError("it needs at least one visible character")
    return text


def _invisible(char: str) -> bool:
    return unicodedata.category(char) == "Cf" or char in _BLANK_LETTERS


def name_key(name: str) -> str:
    """The form in which names are compared, so that case, width and invisible marks make no new name."""
    visible = "".join(char for char in name if not _invisible(char))
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


Name = Annotated[str, Field(max_length=48), AfterValidator(_one_line)]
Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Password = Annotated[str, Field(max_length=256)]
NewPassword = Annotated[str, Field(min_length=8, max_length=256)]
TeamChoice = Annotated[
    str | dict[str, Any] | None,
    Field(description='A preset\'s id, a team, or "random" for random builds. By default, some preset.'),
]


class Message(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


# For the faults that a person can cause by typing, in a form or in an address.
_PLAIN_WORDS = {
    "string_pattern_mismatch": "that is not one of this server's; check that the link is whole",
    "string_too_short": "use at least {min_length} characters",
    "string_too_long": "use at most {max_length} characters",
}


def parse[M: Message](model: type[M], data: Any) -> M:
    if not isinstance(data, dict):
        raise RefusedError(Code.MALFORMED, "expected one JSON object")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        field = ".".join(str(part)[:40] for part in first["loc"])
        words = _PLAIN_WORDS.get(first["type"])
        problem = (
            words.format_map(first.get("ctx", {})) if words else first["msg"].removeprefix("Value error, ")
        )
        raise RefusedError(Code.MALFORMED, f"{field}: {problem}" if field else problem) from None


class Auth(Message):
    guest: Name | None = Field(None, description="Start a new guest account with this name.")
    bot: bool = Field(False, description="With `guest`: mark the account as a program.")
    token: Annotated[str, Field(max_length=256)] | None = Field(None, description="Come back to an account.")
    name: Name | None = Field(None, description="With `password`: log in to a registered account.")
    password: Password | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        ways = sum(way is not None for way in (self.guest, self.token, self.name))
        if ways != 1 or (self.name is None) != (self.password is None):
            raise ValueError('auth must be {"guest": name}, {"token": ...} or {"name": ..., "password": ...}')
        return self


class Empty(Message):
    pass


class Rename(Message):
    name: Name


class Register(Message):
    name: Name | None = Field(None, description="By default, the guest's name.")
    password: NewPassword = Field(description="At least 8 characters.")


class ChangePassword(Message):
    old: Password
    new: NewPassword


class Logout(Message):
    everywhere: bool = Field(False, description="Revoke all of the account's tokens.")


class DeleteAccount(Message):
    password: Password | None = Field(None, description="Needed if the account is registered.")


class SaveTeam(Message):
    team: dict[str, Any]
    replace: bool = Field(
        True, description="If false, another team of this name is kept, and this is `name_taken`."
    )


class DeleteTeam(Message):
    name: Name


class WithTeam(Message):
    team: TeamChoice = None


class WithMap(Message):
    map: str = Field(CLASSIC, description='A style from `maps:list`. By default, "classic".')

    @field_validator("map")
    @classmethod
    def _known_style(cls, style: str) -> str:
        if style not in STYLES:
            raise ValueError(f"choose from {', '.join(STYLES)}")
        return style


class CreateInvite(WithMap, WithTeam):
    pass


class JoinQueue(WithTeam):
    with_bots: bool = Field(False, description="For a person: a bot's account will do as an opponent too.")


class Challenge(WithMap, WithTeam):
    name: Name = Field(description="One of the lobby's `bots`.")


class BotChoice(WithTeam):
    agent: Annotated[str, Field(max_length=64)] | None = Field(None, description="A name from `bots:list`.")
    settings: dict[str, bool | int | float | Annotated[str, Field(max_length=64)]] = Field(
        {}, description="The agent's play-style settings."
    )
    level: Annotated[str, Field(max_length=64)] | None = Field(None, description="In place of `agent`.")

    @model_validator(mode="after")
    def _agent_or_level(self) -> Self:
        if (self.agent is None) == (self.level is None) or (self.level is not None and self.settings):
            raise ValueError("give either `agent`, with any `settings`, or `level`")
        return self


class PlayBot(WithMap, BotChoice):
    bot_team: TeamChoice = None
    pace: float = Field(0, ge=0, le=3, description="Seconds the bot waits before each action, up to 3.")


class Exhibit(WithMap):
    bots: list[BotChoice] = Field(min_length=2, max_length=2)
    pace: float = Field(0.8, ge=0.1, le=3, description="Seconds between actions, from 0.1 to 3.")


class AboutMatch(Message):
    match: Id


class Act(AboutMatch):
    seq: int = Field(ge=0, lt=2**31, description="That of the last update seen.")
    action: dict[str, Any] = Field(description="One of that update's `legal`.")


class Until(AboutMatch):
    seq: int | None = Field(None, ge=0, description="Stop at this update. By default, at the latest.")


class Since(AboutMatch):
    seq: int = Field(ge=0, lt=2**31)


class AboutInvite(Message):
    code: Id


class AcceptInvite(AboutInvite, WithTeam):
    pass


class Room(Message):
    match: Id | None = Field(None, description="The match whose chat is meant. By default, the lobby's.")


class Say(Room):
    text: Annotated[str, Field(max_length=300), AfterValidator(_one_line)] = Field(
        description="Up to 300 characters."
    )


class Mute(Message):
    player: Id
    muted: bool = True


class Page(Message):
    limit: int = Field(20, ge=1, le=100, description="Up to 100.")
    offset: int = Field(0, ge=0, le=100_000)


class Ranking(Page):
    bots: bool = Field(False, description="The board of bots' accounts, in place of the people's.")


class History(Page):
    player: Id | None = Field(None, description="By default, yourself.")
