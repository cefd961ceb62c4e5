"""Self-contained HTML reports: a page, tables and inline SVG charts.

Every function escapes the plain strings that it is given, and passes `Html` through.
"""

import html
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from typing import NamedTuple

_WIDTH, _LABEL_HEIGHT = 720, 14
_SERIES_COLOURS = 6  # as many as report.css defines


class Html(str):
    """Text that is already markup."""


class Estimate(NamedTuple):
    """A value with its interval."""

    value: float
    low: float
    high: float


def join(parts: Iterable[object]) -> Html:
    return Html("".join(part if isinstance(part, Html) else html.escape(str(part)) for part in parts))


def tag(name: str, /, *content: object, **attributes: object) -> Html:
    """An element. In an attribute's name, a last underscore is dropped and others become hyphens."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(str(value))}"'
        for key, value in attributes.items()
    )
    return Html(f"<{name}{written}>{join(content)}</{name}>")


def page(title: str, *body: object) -> str:
    """A whole document, which loads nothing from anywhere."""
    style = Html(files("arena.league.report").joinpath("report.css").read_text("utf-8"))
    meta = Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">')
    head = tag("head", meta, tag("title", title), tag("style", style))
    return "<!doctype html>\n" + tag("html", head, tag("body", tag("h1", title), *body), lang="en") + "\n"


def section(heading: str, note: str, *content: object) -> Html:
    return tag("section", tag("h2", heading), tag("p", note, class_="note") if note else "", *content)


def table(headings: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body), class_="scroll")


def heat(score: float, *content: object, hint: str = "") -> Html:
    """A table cell's content, shaded blue as `score` rises above a half and orange as it falls below."""
    colour = "47 124 214" if score > 0.5 else "226 118 42"
    shade = f"background: rgb({colour} / {min(1.0, abs(score - 0.5) * 2) * 0.6:.2f})"
    return tag("div", *content, class_="heat", style=shade, title=hint)


def interval_chart(rows: Mapping[str, Estimate], form: str = "{:.0%}", marks: Sequence[float] = ()) -> Html:
    """A dot and a bar for each row. `form` formats values, and `marks` are drawn as reference lines."""
    if not rows:
        return Html()
    left, step = min(260, 16 + 7 * max(map(len, rows))), 20
    bottom = step * len(rows) + 8
    axis = _Axis([*marks, *(end for row in rows.values() for end in row)], left, _WIDTH - 60)
    parts = [_line(axis(tick), 0, axis(tick), bottom, "grid") for tick in axis.ticks]
    parts += [_text(axis(tick), bottom + 16, form.format(tick), "middle") for tick in axis.ticks]
    parts += [_line(axis(mark), 0, axis(mark), bottom, "mark") for mark in marks]
    for place, (label, row) in enumerate(rows.items()):
        y = step * place + 14
        value, low, high = map(form.format, row)
        hint = tag("title", f"{label}: {value} ({low} to {high})")
        bar = _line(axis(row.low), y, axis(row.high), y, "series")
        parts.append(tag("g", hint, bar, tag("circle", cx=axis(row.value), cy=y, r=4), class_="colour-0"))
        shown = label if len(label) <= 35 else label[:34] + "…"
        parts += [_text(left - 10, y + 4, shown, "end"), _text(_WIDTH - 4, y + 4, value, "end")]
    return _svg(parts, bottom + 24, "Values with their intervals")


def line_chart(
    series: Mapping[str, Iterable[tuple[float, float]]],
    x_label: str = "",
    y_label: str = "",
    form: str = "{:g}",
    marks: Sequence[float] = (),
) -> Html:
    """A line through the (x, y) points of each series. `form` formats y, and `marks` are levels of y."""
    lines = {name: [(x, y) for x, y in points if math.isfinite(y)] for name, points in series.items()}
    everywhere = [point for points in lines.values() for point in points]
    if not everywhere:
        return Html()
    # Past so many lines the colours repeat, so each is named at its end.
    is_crowded = len(lines) > _SERIES_COLOURS
    left, right, top = 64, _WIDTH - (150 if is_crowded else 24), 28
    bottom = max(260, top + _LABEL_HEIGHT * len(lines))
    across = _Axis([x for x, _ in everywhere], left, right)
    up = _Axis([*marks, *(y for _, y in everywhere)], bottom, top)
    parts = [_line(left, up(tick), right, up(tick), "grid") for tick in up.ticks]
    parts += [_text(left - 8, up(tick) + 4, form.format(tick), "end") for tick in up.ticks]
    parts += [_text(across(tick), bottom + 18, f"{tick:,.10g}", "middle") for tick in across.ticks]
    parts += [_line(left, up(mark), right, up(mark), "mark") for mark in marks]
    parts += [_text(4, 14, y_label, "start"), _text((left + right) / 2, bottom + 38, x_label, "middle")]
    legend = []
    for number, (name, points) in enumerate(lines.items()):
        colour = f"colour-{number % _SERIES_COLOURS}"
        path = tag("polyline", points=" ".join(f"{across(x)},{up(y)}" for x, y in points), class_="series")
        dots = [tag("circle", cx=across(x), cy=up(y), r=3) for x, y in points] if len(points) <= 40 else []
        parts.append(tag("g", tag("title", name), path, *dots, class_=colour))
        legend.append(tag("span", tag("b", "━ ", class_=colour), name))
    if is_crowded:
        ends = {name: (across(points[-1][0]), up(points[-1][1])) for name, points in lines.items() if points}
        parts += _end_labels(ends, right + 24, bottom)
    chart = _svg(parts, bottom + 46, f"{y_label} by {x_label}")
    return join([chart, tag("p", *legend, class_="legend") if len(lines) > 1 and not is_crowded else ""])


def _end_labels(ends: Mapping[str, tuple[float, float]], left: float, bottom: float) -> Iterator[Html]:
    """Each as level with its line's end as those above and below it allow."""
    level = -math.inf
    for place, (name, (x, y)) in enumerate(sorted(ends.items(), key=lambda end: end[1][1])):
        level = min(max(y, level + _LABEL_HEIGHT), bottom - _LABEL_HEIGHT * (len(ends) - 1 - place))
        yield _line(x, y, left - 3, level, "mark")
        yield _text(left, level + 4, name if len(name) <= 18 else name[:17] + "…", "start")


class _Axis:
    """Round ticks that cover the values, and the pixel of any value."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        low, high = min(values), max(values)
        if math.isclose(low, high):
            low, high = low - (abs(low) or 1) / 2, high + (abs(low) or 1) / 2
        size = 10 ** math.floor(math.log10((high - low) / 7))
        step = next(size * factor for factor in (1, 2, 5, 10, 20) if (high - low) / (size * factor) <= 7)
        step = max(1, step) if all(isinstance(value, int) for value in values) else step
        self.ticks = [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]
        self._start, self._scale = start, (end - start) / (self.ticks[-1] - self.ticks[0])

    def __call__(self, value: float) -> float:
        return round(self._start + (value - self.ticks[0]) * self._scale, 1)


def _line(x1: float, y1: float, x2: float, y2: float, kind: str) -> Html:
    return tag("line", x1=x1, y1=y1, x2=x2, y2=y2, class_=kind)


def _text(x: float, y: float, words: str, anchor: str) -> Html:
    return tag("text", words, x=x, y=y, text_anchor=anchor)


def _svg(parts: Sequence[Html], height: int, label: str) -> Html:
    return tag("svg", *parts, viewBox=f"0 0 {_WIDTH} {height}", class_="chart", role="img", aria_label=label)
