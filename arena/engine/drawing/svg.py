"""The board as SVG, for notebooks and reports."""

import html
from collections.abc import Mapping, Sequence

from arena.engine.actions import Cell
from arena.engine.state.records import SIDE
from arena.engine.state.units import UnitInfo

_TEAMS = ("#2f7cd6", "#e2762a")
_STRIPES = "".join(f"M{place} 0h1v{SIDE}h-1zM0 {place}v1h{SIDE}v-1z" for place in range(0, SIDE, 2))


def draw_svg(
    walls: Sequence[Cell],
    units: Sequence[UnitInfo],
    active: int | None,
    rings: int,
    frames: Mapping[str, Cell | None] | None = None,
) -> str:
    """x runs across and y down. The elements are the same all battle long, so a page can slide one to the next.

    `frames` are cells to mark, by colour.
    """
    clear = max(0, SIDE - 2 * rings)
    blocks = "".join(f"M{x} {y}h1v1h-1z" for x, y in walls)
    marks = (
        f'<rect x="{cell[0] + inset}" y="{cell[1] + inset}" width="{1 - 2 * inset}" height="{1 - 2 * inset}" '
        f'fill="none" stroke="{colour}" stroke-width=".08"/>'
        for inset, (colour, cell) in zip((0.0, 0.08), (frames or {}).items(), strict=False)
        if cell
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIDE} {SIDE}" width="400" role="img" '
        'aria-label="The board" fill-rule="evenodd" font-family="sans-serif" text-anchor="middle">'
        f'<path d="M0 0h{SIDE}v{SIDE}H0z" fill="#8881"/><path d="{_STRIPES}" fill="#8882"/>'
        f'<path d="M0 0h{SIDE}v{SIDE}H0zM{rings} {rings}h{clear}v{clear}h-{clear}z" fill="#ff6a1450"/>'
        f'<path class="walls" d="{blocks}" fill="#6b7380"/>'
        f"{''.join(_piece(unit, unit.index == active) for unit in units)}{''.join(marks)}</svg>"
    )


def _piece(unit: UnitInfo, is_active: bool) -> str:
    """A unit that a view does not show is drawn clear, in the corner."""
    x, y = unit.at or (0, 0)
    opacity = 0 if not unit.at else 1 if unit.alive else 0.2
    return (
        f'<g class="unit" transform="translate({x} {y})" opacity="{opacity}">'
        f"<title>{html.escape(unit.name)}</title>"
        f'<circle cx=".5" cy=".44" r=".36" fill="{_TEAMS[unit.team]}" '
        f'stroke="{"#f2c230" if is_active else "none"}" stroke-width=".1"/>'
        f'<text x=".5" y=".6" font-size=".45" fill="#fff">{unit.index}</text>'
        f'<path d="M.1 .92h{0.8 * unit.health / unit.max_health:.2f}" stroke="#2a9d6f" stroke-width=".1"/></g>'
    )
