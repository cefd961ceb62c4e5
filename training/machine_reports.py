"""Pictures of an evolution, whatever the game: fitness by generation, and a machine's state diagram."""

import cmath
import math
import statistics
from collections.abc import Callable, Sequence

from arena.ai.machines import Machine, state_name
from arena.league.report import Html, line_chart, tag

from .evolution import Generation

_NODE = 22  # a state's radius
_LINE = 13  # the height of a line of a label
_MARGIN = 190
_BEND = 0.14


def fitness_chart(history: Sequence[Generation]) -> Html:
    measures: dict[str, Callable[[list[float]], float]] = {
        "best": max,
        "mean": statistics.fmean,
        "worst": min,
    }
    series = {
        name: [(number, measure(generation.fitness)) for number, generation in enumerate(history, 1)]
        for name, measure in measures.items()
    }
    return line_chart(series, "generation", "fitness")


def state_diagram(machine: Machine, inputs: Sequence[str], outputs: Sequence[str]) -> Html:
    """States on a circle. Arrows and their labels have the colour of the state that they leave."""
    count = len(machine.states)
    radius = 90 * count if count > 1 else 0
    places = [radius * cmath.exp(2j * math.pi * (state / count - 0.25)) for state in range(count)]
    arrows, labels = [], []
    for state, here in enumerate(places):
        colour, outward = f"colour-{state % 6}", here / radius if radius else -1j
        for goal, there in enumerate(places):
            taken = [
                (heard, arrow) for heard, arrow in enumerate(machine.states[state]) if arrow.state == goal
            ]
            if not taken:
                continue
            if goal == state:
                pulls = here + 90 * outward * (1 - 0.6j), here + 90 * outward * (1 + 0.6j)
                spot = here + outward * (
                    85 + 70 * abs(outward.real) + _LINE * len(taken) * abs(outward.imag) / 2
                )
            else:
                pulls = (
                    here + (there - here) * (1 / 3 + _BEND * 1j),
                    here + (there - here) * (2 / 3 + _BEND * 1j),
                )
                spot = here + (there - here) * (0.36 + 0.7 * _BEND * 1j)
            arrows.append(tag("g", _arrow(here, *pulls, there), class_=colour))
            lines = [f"{inputs[heard]} / {outputs[arrow.output]}" for heard, arrow in taken]
            labels.append(tag("g", *_label(spot, lines), class_=colour))
        ring = tag(
            "circle", cx=_px(here.real), cy=_px(here.imag), r=_NODE, style="fill: Canvas", class_="series"
        )
        labels.append(tag("g", ring, *_label(here, [state_name(state)]), class_=colour))
    door = places[0] - 110
    arrows.append(_arrow(door, door + 30, door + 60, places[0]))
    labels += _label(door - 50, [f"start / {outputs[machine.opening]}"])
    left, top = -radius - _MARGIN - 60, -radius - _MARGIN
    box = f"{left} {top} {-2 * left} {_px(max(place.imag for place in places) + _MARGIN - top)}"
    style = "max-width: 1040px"
    return tag(
        "svg", *arrows, *labels, viewBox=box, class_="chart", style=style, role="img", aria_label="States"
    )


def _px(value: float) -> float:
    return round(value, 1)


def _points(*points: complex) -> str:
    return " ".join(f"{_px(point.real)},{_px(point.imag)}" for point in points)


def _arrow(start: complex, first_pull: complex, last_pull: complex, end: complex) -> Html:
    back = (last_pull - end) / abs(last_pull - end)
    tip = end + _NODE * back
    curve = tag("path", d=f"M {_points(start)} C {_points(first_pull, last_pull, tip)}", class_="series")
    head = _points(tip, tip + back * (13 + 5j), tip + back * (13 - 5j))
    return tag("g", curve, tag("polygon", points=head, fill="currentColor"))


def _label(middle: complex, lines: Sequence[str]) -> list[Html]:
    halo = "fill: currentColor; stroke: Canvas; stroke-width: 5; paint-order: stroke; stroke-linejoin: round"
    top = middle.imag - _LINE * (len(lines) - 1) / 2 + 4
    return [
        tag("text", line, x=_px(middle.real), y=_px(top + _LINE * row), text_anchor="middle", style=halo)
        for row, line in enumerate(lines)
    ]
