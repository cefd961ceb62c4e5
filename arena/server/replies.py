"""What the server sends. Handlers build plain dicts for speed; the tests hold every one to these models."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Json = dict[str, Any]
Kind = Literal["queue", "bot", "friend", "challenge", "exhibition"]


class Reply(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Player(Reply):
    id: str | None = Field(description="Null for the server's bots and for deleted accounts.")
    name: str
    guest: bool = Field(description="Guests' names are not unique.")
    bot: bool
    rating: int | None


class Seat(Player):
    rating_change: int | None = Field(description="Set when a rated match ends; `rating` is from before.")


class Standing(Player):
    wins: int
    draws: int
    losses: int
    provisional: bool = Field(description="The rating rests on too few matches to be ranked.")


class Result(Reply):
    winner: int | None = Field(description="0, 1, or null for a draw.")
    reason: str


class Update(Reply):
    match: str
    seq: int = Field(
        description="Actions so far. Resigning, abandoning and a second clock each count as one."
    )
    team: int | None = Field(description="Yours; null for a spectator.")
    view: Json = Field(description="The whole position as your team knows it.")
    legal: list[Json] = Field(description="Empty unless the match waits for you.")
    events: list[Json] = Field(description="What you saw of the last action, each with a readable `text`.")
    result: Result | None
    players: list[Seat] = Field(description="By team.")
    kind: Kind
    deadline: float | None = Field(description="When this turn's clock runs out, in Unix seconds.")
    now: float = Field(description="The server's time, to set a clock by.")


class MatchSummary(Reply):
    match: str
    kind: Kind
    players: list[Seat]
    started_at: float
    ended_at: float | None
    result: Result | None


class OpenInvite(Reply):
    code: str
    map: str
    team: str | Json | None


class Offer(Reply):
    match: str = Field(description="The finished match.")
    opponent: str = Field(description="Their name.")
    mine: bool = Field(description="False if it waits for you.")


class Account(Reply):
    token: str = Field(description="Keep it: it is a guest's only way back.")
    match: str | None = Field(description="Your match under way.")
    player: Standing
    queued: bool
    invite: str | None = Field(description="The code of your open invitation.")
    muted: list[Player]
    waited: float | None = Field(description="Your seconds in the queue so far.")
    invitation: OpenInvite | None
    offers: list[Offer] = Field(description="Open offers of a rematch.")


class Started(Reply):
    match: str


class MaybeStarted(Reply):
    match: str | None = Field(description="Null while you wait; an update tells you when it starts.")


class Acted(Reply):
    seq: int = Field(description="The `seq` that this action made.")


class Log(Reply):
    seq: int
    events: list[Json]


class Updates(Reply):
    updates: list[Update]


class Pong(Reply):
    outages: int = Field(
        description="It rises when an outage has moved the deadlines; `match:sync` has yours."
    )


class RuleData(Reply):
    rules: Json = Field(description="For `arena.rules_from_json`.")


class ReplayData(Reply):
    replay: Json = Field(description="The content of a file for `arena replay`.")


class Teams(Reply):
    teams: list[Json] = Field(description="Your saved teams.")
    forbidden: dict[str, str] = Field(description="By name, why this server's rules forbid any of them.")
    presets: dict[str, Json]


class SavedTeam(Reply):
    team: Json


class Level(Reply):
    name: str
    rating: int


class Agent(Reply):
    name: str
    summary: str
    settings: Json = Field(description="A JSON Schema.")
    hosted: bool = Field(description="It is the host's own, and not shipped with Arena.")


class Bots(Reply):
    levels: list[Level] = Field(description="Weakest first.")
    agents: list[Agent]


class Invite(Reply):
    code: str
    host: Player
    map: str


class RematchOffer(Reply):
    match: str = Field(description="The finished match; send `match:rematch` with it to accept.")


class Waiting(Player):
    since: float


class Listener(Player):
    match: str | None = Field(description="The match that keeps it busy.")


class Lobby(Reply):
    online: int
    queue: list[Waiting] = Field(description="The 50 who have waited longest.")
    matches: list[MatchSummary] = Field(description="The 30 newest under way.")
    bots: list[Listener] = Field(description="The 50 best bots' accounts that take challenges.")
    bot_after: float = Field(description="Seconds in the queue before a bot steps in.")
    revision: int = Field(description="It changes when a rating or a name has, or an account has gone.")


class Leaderboard(Reply):
    players: list[Standing]


class Matches(Reply):
    matches: list[MatchSummary]


class ChatLine(Reply):
    id: int
    match: str | None
    player: Player
    text: str
    at: float


class ChatLines(Reply):
    messages: list[ChatLine]


class SessionEnded(Reply):
    reason: Literal["logged_out", "banned", "deleted"]


PUSHED: dict[str, tuple[type[Reply], str]] = {
    "match:update": (Update, "Sent to each seat and spectator when a match starts and after each action."),
    "rematch:offered": (RematchOffer, "Your last opponent wants to play again."),
    "lobby:update": (Lobby, "The lobby has changed. Sent after `lobby:join`, at most once a second."),
    "chat:message": (ChatLine, "A line in the lobby you joined, or in a match you play or watch."),
    "session:ended": (SessionEnded, "The token no longer works, and the connection is about to close."),
}
