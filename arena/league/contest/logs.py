"""What each bot printed in each game, with its traceback: a folder for each author, and in no shared result."""

import hashlib
import re
from pathlib import Path

from arena.files import write_whole
from arena.league.match import Game
from arena.workers.forfeit import printable, without_paths

FOLDER = "logs"


def _file_name(name: str) -> str:
    """One that every system takes, and that no other name has even where letter case counts for nothing."""
    safe = re.sub(r"[^\w-]", "_", name.lower())[:40]
    return safe if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def log_path(bot: str, opponent: str, round_number: int, variation: int, number: int) -> str:
    """From the contest's folder."""
    return f"{FOLDER}/{_file_name(bot)}/round-{round_number}/{_file_name(opponent)}.{variation}.{number}.log"


def save_log(path: Path, game: Game, player: int) -> None:
    text = game.prints[player].replace("\r\n", "\n").expandtabs()
    if forfeit := game.forfeits[player]:
        text += f"\nForfeited in turn {game.turns + 1} ({forfeit.reason}): {forfeit}\n"
    if text:
        write_whole(path, printable(without_paths(text), len(text) + 100).lstrip("\n"))
