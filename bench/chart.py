"""Draws groups of horizontal bars as SVG, in panels side by side."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.sax.saxutils import escape

# By the first word of a row's name, so that a program's versions and APIs share a color.
COLORS = {"Colonnade": "#0b5cad", "Cassandra": "#b0762a"}
OTHER_COLOR = "#6b7280"
MARGIN, GROUPS, NAMES, PANEL, LONGEST_BAR = 16, 90, 120, 310, 240
HEAD, BAR, GAP = 40, 14, 12
BOLD, SMALL = ' font-weight="bold"', ' font-size="11"'


@dataclass(frozen=True)
class Row:
    name: str
    figures: list[float]  # one for each panel


@dataclass(frozen=True)
class Group:
    name: str
    rows: list[Row]


def figure(number: float) -> str:
    """Three significant digits, without an exponent."""
    rounded = float(f"{number:.3g}")
    return f"{rounded:,.{sum(rounded < limit for limit in (1, 10, 100))}f}"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'


def left_of(panel: int) -> int:
    return MARGIN + GROUPS + NAMES + panel * PANEL


def draw_group(group: Group, top: int) -> Iterator[str]:
    """Each group has a scale of its own, since they differ by orders of magnitude."""
    yield text(MARGIN, top + 11, group.name)
    for index, row in enumerate(group.rows):
        y, color = top + index * BAR, COLORS.get(re.split("[ ,]", row.name)[0], OTHER_COLOR)
        yield text(MARGIN + GROUPS, y + 10, row.name, SMALL)
        for panel, number in enumerate(row.figures):
            x = left_of(panel)
            length = LONGEST_BAR * number / max(other.figures[panel] for other in group.rows)
            size = f'width="{max(length, 1):.1f}" height="{BAR - 2}"'
            yield f'<rect x="{x}" y="{y}" {size} fill="{color}"/>'
            yield text(x + length + 5, y + 10, figure(number), SMALL)


def draw(panels: list[str], sections: dict[str, list[Group]]) -> str:
    parts, y = [], 0
    for title, groups in sections.items():
        parts.append(text(MARGIN, y + HEAD - 12, title, BOLD))
        parts += [text(left_of(i), y + HEAD - 12, panel, BOLD) for i, panel in enumerate(panels)]
        y += HEAD
        for group in groups:
            parts += draw_group(group, y)
            y += len(group.rows) * BAR + GAP
    width = left_of(len(panels))
    opening = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {y}" width="{width}"'
        ' font-family="sans-serif" font-size="12" fill="#222" role="img">',
        f"<title>{escape('; '.join(panels))}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
    ]
    return "\n".join([*opening, *parts, "</svg>\n"])
