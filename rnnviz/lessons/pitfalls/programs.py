"""Programs that differ by a line, listed with what became of each."""

from collections.abc import Mapping
from html import escape
from typing import NamedTuple

from rnnviz.charts.board import Text
from rnnviz.charts.theme import BLUE, GREEN, PURPLE, VERMILION, swatch
from rnnviz.charts.veil import veiled_html

BROKEN, FALSE_CURE, FIXED, ALSO_FIXED = VERMILION, PURPLE, GREEN, BLUE
LAST = 50  # updates that `experiment.final_loss` takes the median of


class Program(NamedTuple):
    label: str
    colour: str
    code: str


def listing(programs: Mapping[str, Program], outcomes: Mapping[str, str]) -> Text:
    """The key to a board's colours too. Each row wraps on a narrow screen, which a table's would not."""
    rows = [
        '<div style="display:flex;flex-wrap:wrap;gap:0 1em;padding:0.1em 0;border-top:1px solid #85858555">'
        f'<b style="flex:0 0 7.5em">{swatch(colour)}{label}</b>'
        f'<span class="typed" style="flex:auto">{escape(code)}</span>'
        f"{veiled_html(outcomes[name])}</div>"
        for name, (label, colour, code) in programs.items()
    ]
    return Text("programs", "The line that differs", "".join(rows))
