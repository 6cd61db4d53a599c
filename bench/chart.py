"""Draws groups of horizontal bars as SVG, in panels side by side."""

from dataclasses import dataclass
from xml.sax.saxutils import escape

COLORS = ["#0b5cad", "#5ba3e6", "#b0762a"]
MARGIN, NAMES, PANEL, LONGEST_BAR = 16, 90, 320, 240
HEAD, BAR, GAP = 72, 13, 13


@dataclass(frozen=True)
class Panel:
    title: str
    groups: dict[str, list[float]]  # a figure for each series


def figure(number: float) -> str:
    """Three significant digits, without an exponent."""
    rounded = float(f"{number:.3g}")
    return f"{rounded:,.{sum(rounded < limit for limit in (1, 10, 100))}f}"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, series: int) -> str:
    size = f'width="{max(width, 1):.1f}" height="{BAR - 2}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{COLORS[series]}"/>'


def draw(title: str, series: list[str], panels: list[Panel]) -> str:
    """Each group has a scale of its own, since they differ by orders of magnitude."""
    names = list(panels[0].groups)
    pitch = len(series) * BAR + GAP
    width, height = 2 * MARGIN + NAMES + len(panels) * PANEL, HEAD + len(names) * pitch + MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
        ' font-family="sans-serif" font-size="13" fill="#222" role="img">',
        f"<title>{escape(title)}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
    ]
    for index, name in enumerate(series):
        x = MARGIN + NAMES + index * 200
        parts += [bar(x, MARGIN, BAR - 2, index), text(x + 18, MARGIN + 10, name)]
    for row, name in enumerate(names):
        parts.append(text(MARGIN, HEAD + row * pitch + len(series) * BAR / 2 + 3, name))
    for column, panel in enumerate(panels):
        x = MARGIN + NAMES + column * PANEL
        parts.append(text(x, HEAD - 14, panel.title, ' font-weight="bold"'))
        for row, figures in enumerate(panel.groups.values()):
            for index, number in enumerate(figures):
                y, length = HEAD + row * pitch + index * BAR, LONGEST_BAR * number / max(figures)
                parts.append(bar(x, y, length, index))
                parts.append(text(x + length + 5, y + 10, figure(number), ' font-size="11"'))
    return "\n".join([*parts, "</svg>\n"])
