"""What a host can set, by flag or by an `ARENA_` environment variable. `arena serve --help` describes each."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, IPvAnyNetwork, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from arena.errors import DataError


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _entries(value: Any) -> Any:
    """A spec may hold commas and spaces."""
    return [entry for entry in value.split(";") if entry.strip()] if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ARENA_", env_ignore_empty=True, allow_inf_nan=False)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    database: str = "arena.db"
    rules: Path | None = None
    ruleset: str = "arena"
    turn_seconds: float = Field(90, gt=0)
    missed_turns: int = Field(3, ge=1)
    bot: Annotated[list[str], NoDecode, BeforeValidator(_entries)] = []
    bot_after: float = Field(15, ge=0)
    bot_seconds: float = Field(5, gt=0)
    bot_threads: int = Field(2, ge=1)
    max_exhibitions: int = Field(8, ge=0)
    max_connections: int = Field(10_000, ge=1)
    max_per_address: int = Field(100, ge=1)
    guests_per_hour: int = Field(200, ge=1)
    matches_per_hour: int = Field(1000, ge=1)
    events_per_second: float = Field(50, ge=20)
    auth_seconds: float = Field(10, gt=0)
    request_seconds: float = Field(20, gt=0)
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode, BeforeValidator(_split)] = []
    allowed_origins: Annotated[list[str], NoDecode, BeforeValidator(_split)] = []
    websocket_only: bool = False
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(_lower)] = "info"


def load_settings(**flags: Any) -> Settings:
    """Flags that were given win over the environment."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value not in (None, (), [])})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        raise DataError(
            f"--{name.replace('_', '-')} (or ARENA_{name.upper()}) is {first['input']!r}: {first['msg']}"
        ) from None
