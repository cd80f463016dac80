"""The figures in a board's sentence, and the values that they may stand for. Nothing here calls the figure code."""

import html
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from itertools import combinations

import numpy as np

from rnnviz.lessons import experiment_of
from tests.every_lesson import assembled, charts_of
from tests.lessons.charts import floats, is_ghost

FIGURE = re.compile(
    r"(?P<bound>over |under )?(?<![\w.,])(?P<digits>[−-]?\d+(?:,\d{3})*(?:\.\d+)?)"
    r"(?:×10(?P<power>[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+))?(?P<unit>%| [kMGTP]?B\b)?"
)
# A visitor's own text, a notice about it, and names such as h₀, out[-1], float32 and 5-gram.
NOT_FIGURES = re.compile(
    r'“.*?”|`.*?`|Skipped as unknown: .*?</b>|<(code|sub|sup)>.*?</\1>|<span class="typed">.*?</span>|\[.*?\]|\d+-gram'
)
PLAIN = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-", ",")
UNITS = {"%": -2, " kB": 3, " MB": 6, " GB": 9, " TB": 12, " PB": 15}  # as powers of ten
FEW = 6  # an array so short is all landmarks


@dataclass(frozen=True)
class Figure:
    """A printed number. It stands for any value from `low` to `high`, which may be beyond a float's range."""

    text: str
    low: Decimal
    high: Decimal

    def is_among(self, values):
        return any(self.low <= value <= self.high for value in values)


def plain(sentence):
    return html.unescape(re.sub("<[^>]*>", "", NOT_FIGURES.sub(" ", sentence)))


def last_place(digits):
    """As a power of ten. The zeros that end a large whole number may be padding."""
    if digits.as_tuple().exponent == 0 and abs(digits) >= 100:
        return min(digits.normalize().as_tuple().exponent, digits.adjusted() - 1)
    return digits.as_tuple().exponent


def figures_in(sentence):
    """A figure is good to half of its last digit."""
    for match in FIGURE.finditer(plain(sentence)):
        digits = Decimal(match["digits"].translate(PLAIN))
        power = int((match["power"] or "0").translate(PLAIN)) + UNITS.get(match["unit"], 0)
        value, half = digits.scaleb(power), Decimal("0.5000001").scaleb(last_place(digits) + power)
        if match["bound"] and match["unit"] == "%":  # "over 99.9%" is short of 100%, and "under 0.1%" above 0
            yield Figure(match[0], *((value, Decimal(1)) if match["bound"] == "over " else (Decimal(0), value)))
        else:
            yield Figure(match[0], value - half, value + half)


def mutants(sentence):
    """Each of the sentence's figures, made wrong by 3 in the last digit that it claims."""
    for match in FIGURE.finditer(plain(sentence)):
        if not match["bound"]:
            digits = Decimal(match["digits"].translate(PLAIN))
            yield f"{digits + Decimal(3).scaleb(last_place(digits)):f}{match.string[match.end('digits') : match.end()]}"


def landmarks(values):
    """What the eye picks out of a row of numbers: its two ends, its least and its greatest. A short row, whole."""
    values = floats(values).ravel()
    values = values[~np.isnan(values)]
    return list(values if len(values) <= FEW else [values[0], values[-1], values.min(), values.max()])


def exactly(values, logarithms=False):
    values = [float(value) for value in values if not math.isnan(value)]
    if not logarithms:
        return set(map(Decimal, values))
    rounded = [value + error for value in values if value == round(value, 3) != round(value) for error in (-5e-4, 5e-4)]
    return {Decimal(10) ** Decimal(value) for value in values + rounded}  # a film sends logarithms to three places


def on_chart(chart):
    """The landmarks of each curve, and where the rules across the chart stand. A pinned curve is not described."""
    layout, values = chart["layout"], set()
    for rule in layout.get("shapes", []):
        if rule["type"] == "line" and rule.get("xref") == "paper":
            values |= exactly([rule["y0"]], "tickprefix" in layout["yaxis"])
    for trace in chart["data"]:
        for letter in ("z",) if trace["type"] == "heatmap" else ("x", "y"):
            if not is_ghost(trace):
                powers = "tickprefix" in layout.get(f"{letter}axis", {})
                values |= exactly(landmarks(trace[letter]), powers)
    return values


def in_records(records):
    values = set()
    for name, *cells in zip(*records, strict=False):
        values |= exactly(landmarks([cell for cell in cells if isinstance(cell, int | float)]), "log10" in name)
    return values


def on_board(board):
    panels = board["panels"]
    charts = [on_chart(panel) for panel in panels if panel["kind"] == "chart"]
    return set().union(*charts, *(in_records(panel["records"]) for panel in panels if "records" in panel))


def in_settings(settings):
    return exactly(value for name, value in settings if isinstance(value, int | float))


class Shown:
    """A board, with its settings and the Result that `rnnviz.run` gives for them."""

    def __init__(self, scene, board):
        self.lesson, self.settings, self.board = scene.lesson, scene.settings, board

    @cached_property
    def result(self):
        """Where the program refuses a typed text, the page goes on with that setting's default, and so does this."""
        module = experiment_of(self.lesson)
        specs = module.Settings.specs()
        texts = [name for name, spec in specs.items() if spec.kind == "text"]
        for refused in (names for count in range(len(texts) + 1) for names in combinations(texts, count)):
            given = {name: value for name, value in self.settings if name in specs and name not in refused}
            with suppress(ValueError):
                return assembled(module.plan(module.Settings.checked(given)))
        raise AssertionError("The page shows a board for settings that give no Result.")

    def curves(self, chart):
        """x and y by name, without the pinned curves and the edges of bands."""
        data = charts_of(self.board)[chart]["data"]
        own = [each for each in data if not is_ghost(each) and not each["name"].endswith("est")]
        return {each["name"]: (floats(each["x"]), floats(each["y"])) for each in own}

    def heatmap(self, chart):
        return [floats(charts_of(self.board)[chart]["data"][0][letter]) for letter in "xyz"]

    def column(self, panel, index):
        (records,) = (each["records"] for each in self.board["panels"] if each["name"] == panel)
        return [row[index] for row in records[1:]]


def first(x, condition):
    return x[condition][:1]


def gap(one, other):
    return np.abs(one - other).max()


def derived_values(scene, board):
    own = find_spec(name := f"tests.lessons.{scene.lesson}.derived") and import_module(name).DERIVED.get(scene.view)
    return exactly(value for values in own(Shown(scene, board)) for value in np.ravel(values)) if own else set()


def unfounded(scene, board, sentence):
    """The figures in a sentence about the board that are no setting, no landmark of the board, and no derived value."""
    values = on_board(board) | in_settings(scene.settings)
    if missing := [figure for figure in figures_in(sentence) if not figure.is_among(values)]:
        values = derived_values(scene, board)
    return [figure.text for figure in missing if not figure.is_among(values)]
