"""The bots in a folder of submissions, and the reason for each submission that is not one."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.ai.registry import AGENTS, is_source
from arena.checking import as_id
from arena.engine.state.rule_set import Rules
from arena.errors import DataError
from arena.league.own_teams import OwnTeam, team_beside
from arena.outputs import is_generated
from arena.workers.forfeit import without_paths

_DEEPEST = 4  # folders inside a submission's own
_IMPORTS = re.compile(r"^[ \t]*(?:import|from)[ \t]+([\w, ]+?)(?: import\b|[^\w, ]|$)", re.MULTILINE)
_MAY_PLAY = re.compile(r"def act\(|^class \w+\(\s*[\w.]|^from [\w.]+ import .*(Bot|Agent)\b", re.MULTILINE)
_NOT_CODE = {
    ".ipynb": "a notebook cannot play; export it as bot.py",
    ".pyc": "compiled Python cannot play; hand in the source as bot.py",
    ".py.txt": "its name ends in .txt; rename it to end in .py",
    **dict.fromkeys((".zip", ".7z", ".rar", ".tar", ".gz", ".tgz"), "it is an archive; unpack it"),
}


class Entrant(NamedTuple):
    """`name` is its submission's, if it came from a folder of its own. `team` is a file handed in with it."""

    spec: str
    name: str | None = None
    team: Path | None = None


class Submissions(NamedTuple):
    entrants: list[Entrant]
    left_out: dict[str, str]

    def allowed_by(self, rulesets: Sequence[Rules]) -> "Submissions":
        """Without those whose teams break any of these rules. One of them need not hold up a whole class."""
        allowed = Submissions([], dict(self.left_out))
        for entrant in self.entrants:
            try:
                for rules in rulesets if entrant.team else ():
                    OwnTeam.read(entrant.team or "").under(rules)
                allowed.entrants.append(entrant)
            except DataError as error:
                allowed.left_out[entrant.name or Path(entrant.spec).stem] = without_paths(str(error))
        return allowed


def find_bots(entries: Sequence[str | Entrant]) -> Submissions:
    """Each entry is a spec, or a folder that holds name.py or name/bot.py for each bot."""
    found = Submissions([], {})
    for entry in entries:
        if isinstance(entry, Entrant) or not _is_folder(entry := str(entry)):
            found.entrants.append(entry if isinstance(entry, Entrant) else Entrant(entry))
            continue
        entrants, left_out = _unfolded(Path(entry))
        if not entrants:
            reasons = "".join(f"; {name}: {reason}" for name, reason in left_out.items())
            raise DataError(f"{entry}: holds no bots; a bot is a name.py or a name/bot.py{reasons}")
        found.entrants.extend(entrants)
        found.left_out.update(left_out)
    return found


def _is_folder(entry: str) -> bool:
    return as_id(entry) not in AGENTS and 0 < len(entry) <= 255 and Path(entry).is_dir()


def _listed(folder: Path) -> list[Path]:
    return [one for one in sorted(folder.glob("[!_.]*")) if not (one.is_dir() and is_generated(one))]


def _sources(paths: list[Path]) -> tuple[dict[Path, str], set[str]]:
    """The Python files among these with their text, and the names that they import."""
    texts = {
        file: file.read_text("utf-8-sig", "replace")
        for file in paths
        if is_source(file.name) and file.is_file()
    }
    return texts, set(re.findall(r"\w+", " ".join(_IMPORTS.findall("\n".join(texts.values())))))


def _unfolded(folder: Path) -> Submissions:
    """A module that the others import, and that has no `act`, is no bot."""
    found, inside = Submissions([], {}), _listed(folder)
    texts, imported = _sources(inside)
    for path in inside:
        if path in texts:
            found.entrants.extend(
                [Entrant(str(path), None, team_beside(path))]
                * ("def act(" in texts[path] or path.stem not in imported)
            )
        elif not path.is_dir():
            found.left_out.update(zip([path.name], _reasons([path]), strict=False))
        elif (path.name not in imported and path.name != "runs") or (path / "bot.py").exists():
            files, reason = _handed_in(path)
            found.entrants.extend(
                Entrant(str(file), _name(path, file, len(files)), team_beside(file, len(files) == 1))
                for file in files
            )
            found.left_out.update({} if files else {path.name: reason})
    return found


def _name(submission: Path, file: Path, bots: int) -> str | None:
    """The folder's, unless the file's own tells as much or there are several."""
    return submission.name if bots == 1 and submission.name not in file.stem else None


def _handed_in(submission: Path) -> tuple[list[Path], str]:
    """Its bot.py, or else the files that look like bots, from as near the top as there are any; or why none is."""
    levels = [_listed(submission)]
    while len(levels) <= _DEEPEST:
        levels.append([path for folder in levels[-1] if folder.is_dir() for path in _listed(folder)])
    for level in levels:
        texts, imported = _sources(level)
        if mains := [file for file in texts if file.name.lower() == "bot.py"]:
            return mains, ""
        able = [file for file, text in texts.items() if _MAY_PLAY.search(text)]
        tops = [file for file in able if file.stem not in imported] or able
        if tops:
            return [file for file in tops if "def act(" in texts[file]] or tops, ""
    reasons = _reasons([path for level in levels for path in level])
    return [], reasons[
        0
    ] if reasons else "it holds no bot.py, nor any file with a class that has an act method"


def _reasons(paths: list[Path]) -> list[str]:
    return [reason for path in paths for end, reason in _NOT_CODE.items() if path.name.lower().endswith(end)]
