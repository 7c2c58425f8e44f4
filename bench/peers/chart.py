"""The README's chart: a panel for each figure, with each peer at its better setting."""

from collections.abc import Mapping, Sequence
from html import escape

from bench.peers.entrants import OURS
from bench.peers.rows import JOBS, Row

CHARTED = [
    (JOBS, "calls"),
    (JOBS, "tokens"),
    ("Tool list", "tokens"),
    ("Click, foreground tab", "ms"),
    ("Form of ten fields", "ms"),
    ("Click in one row of 5,000", "ms"),
    ("First look at a page", "ms"),
    ("First look at a page", "tokens"),
]
COLUMNS = 3
MARGIN, PANEL_WIDTH, PANEL_HEIGHT = 20, 290, 130
NAME_WIDTH, LONGEST_BAR, BAR_PITCH = 102, 118, 21
STYLE = """text { font: 12px system-ui, sans-serif; fill: #1f2328 }
.title { font-weight: 600; font-size: 13px } .note { fill: #59636e }
.paper { fill: #fff } .peer { fill: #afb8c1 } .ours { fill: #0969da }
@media (prefers-color-scheme: dark) {
text { fill: #f0f6fc } .note { fill: #9198a1 }
.paper { fill: #0d1117 } .peer { fill: #59636e } .ours { fill: #4493f8 } }"""


def chart(rows: Sequence[Row], false_successes: Mapping[str, int], machine: str) -> str:
    figures = {(row.task, row.unit): row.figures for row in rows if row.figures}
    panels: dict[str, Mapping[str, float]] = {
        ", ".join(key): figures[key] for key in CHARTED if key in figures
    }
    if false_successes:
        panels["False successes on our hard pages"] = false_successes
    width = COLUMNS * PANEL_WIDTH + MARGIN
    height = -(-len(panels) // COLUMNS) * PANEL_HEIGHT + 2 * MARGIN
    note = f"Shorter is better. Each peer at the better of its two settings. {machine}."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img">',
        f"<title>BrowserBridge beside its peers</title><style>{STYLE}</style>",
        f'<rect class="paper" width="{width}" height="{height}" rx="6"/>',
        *(panel(place, *each) for place, each in enumerate(panels.items())),
        f'<text class="note" x="{MARGIN}" y="{height - 14}">{escape(note)}</text></svg>\n',
    ]
    return "\n".join(parts)


def panel(place: int, title: str, figures: Mapping[str, float]) -> str:
    best: dict[str, float] = {}
    for setting, figure in figures.items():
        tool = setting.partition(",")[0]
        best[tool] = min(figure, best.get(tool, figure))
    down, across = divmod(place, COLUMNS)
    left, top = MARGIN + across * PANEL_WIDTH, MARGIN + down * PANEL_HEIGHT
    parts = [
        f'<g transform="translate({left} {top})">',
        f'<text class="title" y="12">{escape(title)}</text>',
    ]
    for line, (tool, figure) in enumerate(best.items()):
        y, length = 24 + line * BAR_PITCH, max(1, LONGEST_BAR * figure / (max(best.values()) or 1))
        parts.append(
            f'<text y="{y + 12}">{escape(tool)}</text>'
            f'<rect class="{"ours" if tool == OURS else "peer"}" x="{NAME_WIDTH}" y="{y}"'
            f' width="{length:.0f}" height="15" rx="2"/>'
            f'<text x="{NAME_WIDTH + length + 5:.0f}" y="{y + 12}">{figure:,.0f}</text>'
        )
    return "\n".join([*parts, "</g>"])
