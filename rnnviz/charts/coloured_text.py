"""A visitor's text as HTML, with a colour behind each character, and the key to those colours."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from rnnviz.charts.board import Text
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import ORANGE, VERMILION, faded
from rnnviz.core.arrays import Array
from rnnviz.core.notation import readable

STRONGEST = 0.72  # the opacity at the end of a scale, through which the ink of either theme still reads
UNKNOWN = f"text-decoration:underline wavy {VERMILION};"
UNDERLINED = "box-shadow:inset 0 -0.13em currentColor;"
BOXED = "outline:0.1em solid currentColor;position:relative;"
NAMES = {" ": "space", "\n": "newline", "\t": "tab"}
GLYPHS = {" ": "␣", "\n": "↵", "\t": "⇥"}
SHOWN = {code: chr(0x2400 + code) for code in range(32)} | {9: "\t", 10: "↵"}  # a picture for each control character
JOINER = "\u200d"
SIZES = (2.4, 2.1, 1.85, 1.65, 1.5, 1.35, 1.2, 1.1)  # of type, in em
LARGE, ADVANCE = 1.65, 0.6  # a size, and the width of a character, in em
Marks = Mapping[str, Array | Sequence[int]]  # a style, and the positions that have it


@dataclass(frozen=True)
class Scale:
    label: str
    colour: str
    high: float
    negative: str = ""  # the colour below 0, if the scale runs from −high

    def shade(self, value: float) -> str:
        share = 0.0 if math.isnan(value) else min(1.0, abs(value) / self.high)
        return faded(self.negative if self.negative and value < 0 else self.colour, round(STRONGEST * share, 2))

    def key(self) -> str:
        low = -self.high if self.negative else 0
        stops = ",".join(self.shade(value) for value in np.linspace(low, self.high, 3))
        bar = f"display:inline-block;width:5em;height:0.8em;background:linear-gradient(90deg,{stops})"
        key = f'{self.label}: {readable(low, 2)} <span style="{bar}"></span> {readable(self.high, 2)}'
        return f'<small style="font-size:0.9em;margin-left:0.8em;white-space:nowrap">{key}</small>'


SURPRISE = Scale("bits", ORANGE, 8)


def named(character: str) -> str:
    """One character, for a sentence."""
    return f"a {NAMES[character]}" if character in NAMES else f"“{escape(character.translate(SHOWN))}”"


def glyph(character: str) -> str:
    """One character, for a label."""
    return GLYPHS.get(character) or escape(character.translate(SHOWN), quote=False)


def _joins(before: str, character: str) -> bool:
    """Whether the two are drawn as one: a letter and its accent, or the parts of an emoji or a flag."""
    accent = unicodedata.category(character) in ("Mn", "Mc", "Me") or "\U0001f3fb" <= character <= "\U0001f3ff"
    flag = len(before) == 1 and all("\U0001f1e6" <= half <= "\U0001f1ff" for half in (before, character))
    return "\n" not in (before, character) and (accent or flag or JOINER in (before[-1], character))


def spans(text: str, values: Array, scale: Scale, marks: Marks, setting: str = "") -> str:
    """The text as coloured HTML. A click on a character puts its position in `setting`."""
    styles = [""] * len(text)
    for style, positions in marks.items():
        for position in positions:
            styles[position] += style
    drawn: list[tuple[int, str]] = []
    for at, character in enumerate(text):
        if drawn and _joins(drawn[-1][1], character):
            start, before = drawn[-1]
            drawn[-1], styles[start] = (start, before + character), styles[start] + styles[at]
        else:
            drawn.append((at, character))
    return "".join(
        f'<span style="background:{scale.shade(values[at])};{styles[at]}"{f" {picks(setting, at)}" * bool(setting)}'
        + f' title="{readable(values[at])}"' * math.isfinite(values[at])
        + f">{escape(piece.translate(SHOWN))}</span>"
        + "\n" * (piece == "\n")
        for at, piece in drawn
    )


def type_size(text: str, rows: float, columns: float) -> float:
    """The largest type size in which the text fits. If a large one breaks no line, that one."""
    lines = [len(line) + 1 for line in text.expandtabs().split("\n")]
    fitting = [size for size in SIZES if sum(math.ceil(n / (columns // size)) for n in lines) * size <= rows]
    unbroken = [size for size in fitting if size >= LARGE and max(lines) <= columns // size]
    return max(unbroken or fitting, default=1)


def panel(name: str, title: str, text: str, values: Array, scale: Scale, body: str, room: tuple[float, float]) -> Text:
    """A panel of coloured text. `body` is `text` as HTML, and `room` is so many rows and columns of ordinary type."""
    size = type_size(text, *room)
    across = min(max(map(len, text.expandtabs().split("\n"))) + 2, room[1] // size)
    fitted = f"clamp(1em,{100 / (ADVANCE * across):.2f}cqw,{size}em)"  # a phone or a projector has fewer columns
    typed = f'<div class="typed" data-shaded style="font-size:{fitted};line-height:1.3;padding:0.12em">{body}</div>'
    html = f'<div style="container-type:inline-size;font-size:max(1em,min(1.25vw,2.2vh))">{typed}</div>'
    records: list[Sequence[str | float]] = [["position", "code point", scale.label]]
    records += zip(range(len(text)), map(ord, text), values.tolist(), strict=False)
    return Text(name, f"{title} {scale.key()}", html, records)
