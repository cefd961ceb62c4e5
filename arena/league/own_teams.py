"""The team that a bot brings. It is data, so it is checked before any game, and without running the bot."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple, Self

from arena.checking import at
from arena.content.setups import resolve_team
from arena.content.teams import check_team
from arena.engine.state.rule_set import Rules
from arena.files import read_json


class OwnTeam(NamedTuple):
    """`text` is JSON, of a preset's id or of a team. `source` is what to blame for a fault in it."""

    source: str
    text: str

    @classmethod
    def read(cls, choice: str | Path) -> Self:
        if isinstance(choice, str) and "." not in choice and os.sep not in choice:
            return cls("own_team", json.dumps(choice))
        team = read_json(choice)
        named = {"name": Path(choice).name[:40]} | team if isinstance(team, dict) else [team]
        return cls(str(choice), json.dumps(named))

    def under(self, rules: Rules) -> Any:
        """As `resolve_team` gives it, or a DataError."""
        if not isinstance(team := json.loads(self.text), str):
            return check_team(team, rules, self.source)
        with at(self.source):
            return resolve_team(team, rules)


def team_beside(bot: Path, is_alone: bool = False) -> Path | None:
    """mine.team.json for mine.py. A bot that `is_alone` in a submission's folder may call it team.json."""
    names = [f"{bot.stem}.team.json".lower(), *["team.json"] * is_alone]
    files = {file.name.lower(): file for file in bot.parent.glob("*.[jJ][sS][oO][nN]")}
    return next((files[name] for name in names if name in files), None)
