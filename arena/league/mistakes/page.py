"""An audit in words and columns, and the files that it leaves."""

import json
from collections.abc import Sequence
from pathlib import Path

from arena.ai.learning.samples import Sample, append_samples
from arena.engine.actions import Action, Cell
from arena.engine.battle import View
from arena.engine.drawing.svg import draw_svg
from arena.files import write_whole
from arena.league.mistakes.audit import Audit, Decision, Group
from arena.league.report import Html, page, section, table, tag
from arena.workers.forfeit import without_paths

POSITIONS = "mistakes.jsonl"
SHOWN_GROUPS = 8


def summary(audit: Audit) -> str:
    groups = audit.groups["behaviour"]
    decisions, mistakes = sum(one.decisions for one in groups), sum(one.mistakes for one in groups)
    return (
        f"The champion faults {mistakes:,} of {decisions:,} decisions. A cost is in points of winning chance."
    )


def group_table(heading: str, groups: Sequence[Group], games: int) -> tuple[list[str], list[list[str]]]:
    rows = [
        [one.name, f"{one.decisions:,}", f"{one.mistakes:,}", f"{100 * one.loss / games:.1f}", _instead(one)]
        for one in groups
    ]
    return [f"{heading} played", "decisions", "mistakes", "cost a game", "mostly better"], rows


def _instead(group: Group) -> str:
    name = next((name for name, _ in group.instead.most_common(1)), "")
    return "another of its kind" if name == group.name else name


def caption(one: Decision) -> str:
    choice = f'{one.view.me.name} played "{one.played}" and not "{one.better}"'
    return f"Cost {100 * one.loss:.1f}: {choice}, in turn {one.view.turn + 1} of game {one.game}."


def _board(one: Decision) -> Html:
    view = one.view
    aims = {"#d6456b": _aim(one.played, view), "#2a9d6f": _aim(one.better, view)}
    drawn = draw_svg(view.walls, view.units, view.active, view.pressure.rings, aims)
    where = tag("code", f"{one.replay_name} --step {one.step}")
    units = tag("details", tag("summary", "As text"), tag("pre", view))
    return tag("figure", Html(drawn), tag("figcaption", caption(one), " ", where, units))


def _aim(action: Action, view: View) -> Cell | None:
    return action.to if action.target is None else view.units[action.target].at


def audit_page(audit: Audit) -> str:
    agent, opponent = (without_paths(player.name) for player in audit.pairing.players)
    note = "A decision is judged only on what the agent could see, with the rest of its turn played well."
    tables = []
    for name, groups in audit.groups.items():
        headings, rows = group_table(name, groups, len(audit.games))
        rest = tag("details", tag("summary", "The others"), table(headings, rows[SHOWN_GROUPS:]))
        tables += [table(headings, rows[:SHOWN_GROUPS]), *[rest] * (len(rows) > SHOWN_GROUPS)]
    kinds: dict[str, list[Decision]] = {}
    for one in audit.costliest:
        kinds.setdefault(one.kinds[0][0], []).append(one)
    legend = "A red frame is where it aimed, and a green one where the champion would have."
    boards = (
        section(f"Behaviour: {kind}", legend, tag("div", *map(_board, _by_ability(some)), class_="boards"))
        for kind, some in kinds.items()
    )
    return page(
        f"The costliest decisions of {agent}",
        tag("p", f"Against {opponent}: {audit.tally}. {summary(audit)}"),
        section("By behaviour and ability", note, *tables),
        *boards,
    )


def _by_ability(decisions: list[Decision]) -> list[Decision]:
    abilities = [one.kinds[1][0] for one in decisions]
    return sorted(decisions, key=lambda one: abilities.index(one.kinds[1][0]))


def save_audit(audit: Audit, folder: Path) -> None:
    """The replays that the costliest come from, and their positions as samples with the champion's choices."""
    for number in {one.game for one in audit.costliest}:
        audit.pairing.replay(audit.games[number]).save(folder / f"game-{number:05}.json")
    battles = {one.game: f"{audit.pairing.battle_seed(one.game):x}" for one in audit.costliest}
    samples = (Sample(one.view, one.better, "champion", battles[one.game]) for one in audit.costliest)
    append_samples(folder / POSITIONS, samples)
    write_whole(folder / "results.json", json.dumps(audit.to_json(), indent=1) + "\n")
    write_whole(folder / "report.html", audit_page(audit))
