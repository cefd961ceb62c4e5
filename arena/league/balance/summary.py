"""Scores by preset, role, ability and rank, and how a mod moves them."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from arena.engine.state.rule_set import Rules
from arena.league.balance.battles import BUILDS, PARTS, Record, Records
from arena.league.tally import Z_95, score_interval

Json = dict[str, Any]

GROUPS = (
    "presets",
    "matchups",
    "roles",
    "abilities",
    "ranks",
    "ability_ranks",
    "against_presets",
    "against_searched",
)
FAIR_RANGE = (0.35, 0.65)
_FEWEST_BATTLES = 10  # for a difference to be given an interval


def _points(records: Records) -> dict[str, dict[str, dict[Any, float]]]:
    """By group, name and battle: the points of the team that had more of that feature."""
    groups: dict[str, dict[str, dict[Any, float]]] = {group: defaultdict(dict) for group in GROUPS}
    for battle, record in records.items():
        for (group, name), edge in record.edges.items():
            groups[group][name][battle] = record.points if edge > 0 else 1 - record.points
    return groups


def summarise(records: Records) -> Json:
    """Each group is a list of rows, best first. Battles in which both teams had as much of a feature are left out."""
    parts = {part: [record for record in records.values() if record.part == part] for part in PARTS}
    summary: Json = {"overall": [_overall(*part) for part in parts.items() if part[1]]}
    for group, features in _points(records).items():
        rows = [{"name": name} | _score(list(points.values())) for name, points in sorted(features.items())]
        summary[group] = rows if group == "ranks" else sorted(rows, key=lambda row: -row["score"])
    carried: Counter[str] = Counter()
    used: Counter[str] = Counter()
    for record in parts[BUILDS]:
        carried.update(record.carried)
        used.update(record.used)
    for row in summary["abilities"]:
        row["uses"] = used[row["name"]] / carried[row["name"]]
    low, high = FAIR_RANGE
    return summary | {
        "unfair_presets": [row["name"] for row in summary["presets"] if not low <= row["score"] <= high]
    }


def _score(points: list[float]) -> Json:
    score = statistics.fmean(points)
    interval, draw_rate = score_interval(points, score), points.count(0.5) / len(points)
    return {"battles": len(points), "score": score, "interval": interval, "draw_rate": draw_rate}


def _overall(name: str, records: list[Record]) -> Json:
    """The score is team 0's, so it shows whether one side of the board is better."""
    turns, deaths = [record.turns for record in records], sum(record.deaths for record in records)
    course = {"turns": statistics.fmean(turns), "median_turns": statistics.median(turns)}
    course["ground_deaths"] = sum(record.burnt for record in records) / max(1, deaths)
    return {"name": name} | _score([record.points for record in records]) | course


def compare(before: Records, after: Records) -> list[Json]:
    """The change in each score, the surest first. It is `clear` if it stands out among all of its group's."""
    changes = []
    old, new = _points(before), _points(after)
    for group in ("presets", "roles", "abilities", "ranks"):
        names = sorted(old[group].keys() & new[group].keys())
        # Among 72 abilities, a few would pass a plain 95% test by chance. Bonferroni's correction allows for it.
        hurdle = statistics.NormalDist().inv_cdf(1 - 0.025 / max(1, len(names)))
        for name in names:
            if min(len(old[group][name]), len(new[group][name])) >= _FEWEST_BATTLES:
                was, now, error = _difference(old[group][name], new[group][name])
                change = now - was
                row: Json = {"group": group, "name": name, "before": was, "after": now, "change": change}
                row["interval"] = (change - Z_95 * error, change + Z_95 * error)
                changes.append((abs(change) / (error or 1e-9), row | {"clear": abs(change) > hurdle * error}))
    return [row for _, row in sorted(changes, key=lambda change: -change[0])]


def _difference(old: dict[Any, float], new: dict[Any, float]) -> tuple[float, float, float]:
    """Both scores, and the standard error between them. A battle that went the same way in both adds none."""
    was, now = statistics.fmean(old.values()), statistics.fmean(new.values())
    variance = sum(
        ((new.get(battle, now) - now) / len(new) - (old.get(battle, was) - was) / len(old)) ** 2
        for battle in old | new
    )
    return was, now, math.sqrt(variance)


def edits(before: Rules, after: Rules) -> list[Json]:
    """Each value that the mod sets differently, by its path in the data."""
    return [
        {"path": path, "before": old, "after": new}
        for path, old, new in _edits("", before.source, after.source)
    ]


def _edits(path: str, old: Any, new: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _edits(f"{path}.{key}".lstrip("."), old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from _edits(f"{path}[{place}]", *pair)
    elif old != new:
        yield path, old, new
