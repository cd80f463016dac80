"""A board is everything that a view shows, as plain data. `static/board.js` draws it.

Text fields hold HTML, so a visitor's text is escaped before it goes in.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from pydantic_core import to_json

from rnnviz.core.plan import Plan, together

Json = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    """A plotly figure, as the dicts that plotly.js takes: building plotly's objects costs several times more."""

    name: str
    title: str
    summary: str  # for a screen reader
    data: list[Json]
    layout: Json
    kind: str = "chart"
    thinned: str = ""  # what `thinning.py` left out, for the CSV to say
    veiled_axes: Json | None = None  # by axis, the fields that replace its own during a prediction: see `veil.py`


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    records: Sequence[Sequence[object]]  # the same for a spreadsheet: a header, then numbers that it can read
    kind: str = "table"


@dataclass(frozen=True)
class Text:
    """HTML that scrolls if it is too long. A click on an element with `marks.picks` changes a setting."""

    name: str
    title: str
    html: str
    records: Sequence[Sequence[object]] = ()  # as a Table's; with none, it offers no download
    kind: str = "text"


@dataclass(frozen=True)
class Picture:
    """An SVG with a viewBox, scaled to fit. `currentColor` is the page's ink, and `data-paper` fills with its paper."""

    name: str
    title: str
    summary: str  # for a screen reader
    svg: str
    records: Sequence[Sequence[object]] = ()
    kind: str = "picture"
    narrow: str = ""  # the same for a phone. Without it, a drawing with small labels scrolls sideways there


@dataclass(frozen=True)
class File:
    """Something more for the Save dialog to offer. It is made only when it is asked for."""

    label: str
    name: str
    make: Callable[[], bytes]


@dataclass(frozen=True)
class Board:
    panels: Sequence[Any]  # each has a name and a kind
    grid: str  # a CSS grid-template over the panels' names
    sentence: str
    note: str = ""  # what the picture cannot be read without, in one line
    worked: str = ""  # the equation with the numbers put in, from `equations.py`
    files: Sequence[File] = ()


@dataclass(frozen=True)
class View:
    label: str
    plan: Callable[..., Plan[Board]]  # of the settings, and on a page that takes files, of the uploads
    pinnable: bool = True
    task: str = ""  # what is being tried, in plain text, where the introduction of the lesson's guide does not fit


def drawn_from(board: Callable[..., Board], *plans: Callable[[Any], Plan[Any]]) -> Callable[..., Plan[Board]]:
    """A View's plan that calls `board` with the settings, and then with the value of each of `plans`."""
    return lambda s: together({plan: plan(s) for plan in plans}).then(lambda values: board(s, *values.values()))


def encode(value: object) -> bytes:
    """Strict JSON: arrays become lists, and a function or a number that is not finite becomes null."""
    return to_json(value, fallback=lambda other: None if callable(other) else other.tolist(), inf_nan_mode="null")


def noticed(notice: str, sentence: str, advice: str = "") -> str:
    """The sentence, after the notice and the advice if there is a notice. The notice is plain text."""
    return " ".join(filter(None, [f"<b>{escape(notice)}</b>", advice, sentence])) if notice else sentence
