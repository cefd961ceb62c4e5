"""What a host can set, by flag or by an `ARENA_` environment variable."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, IPvAnyNetwork, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from arena.errors import DataError


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ARENA_", env_ignore_empty=True, allow_inf_nan=False)

    host: str = Field("127.0.0.1", description="Address to listen on; 0.0.0.0 lets other machines in.")
    port: int = Field(8000, ge=0, le=65535, description="Port to listen on; 0 picks a free one.")
    database: str = Field("arena.db", description="A SQLite file, sqlite:///FILE or postgresql://...")
    rules: Path | None = Field(None, description="Modded rule data for new matches.")
    turn_seconds: float = Field(90, gt=0, description="The turn clock.")
    missed_turns: int = Field(3, ge=1, description="Turns lost to the clock in a row that abandon a match.")
    bot_after: float = Field(15, ge=0, description="Seconds in the queue before a bot takes the other seat.")
    bot_seconds: float = Field(5, gt=0, description="Time a bot has for one decision.")
    bot_threads: int = Field(2, ge=1, description="Bots that may think at once.")
    max_exhibitions: int = Field(8, ge=0, description="Matches between two bots at once.")
    max_connections: int = Field(10_000, ge=1, description="Connections to this node.")
    max_per_address: int = Field(100, ge=1, description="Connections from one address, loopback excepted.")
    guests_per_hour: int = Field(200, ge=1, description="New guests from one address, loopback excepted.")
    events_per_second: float = Field(
        50, ge=20, description="Events from one connection, twice it in a burst."
    )
    auth_seconds: float = Field(10, gt=0, description="Time a new connection has to say who it is.")
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode, BeforeValidator(_split)] = Field(
        [], description="Addresses or networks whose X-Forwarded-For is believed, with commas between."
    )
    allowed_origins: Annotated[list[str], NoDecode, BeforeValidator(_split)] = Field(
        [], description="Other sites whose pages may connect, with commas between."
    )
    websocket_only: bool = Field(False, description="Refuse long polling, as a load balancer needs.")
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(_lower)] = Field(
        "info", description="debug, info, warning or error."
    )


def load_settings(**flags: Any) -> Settings:
    """Flags that were given win over the environment."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        raise DataError(
            f"--{name.replace('_', '-')} (or ARENA_{name.upper()}) is {first['input']!r}: {first['msg']}"
        ) from None
