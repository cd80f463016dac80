"""What the lesson's drawings and equations share: colours, letters, vectors and matrices."""

from html import escape

import numpy as np

from rnnviz.charts.drawing import box, patch, text
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.theme import BLUE, GATE_COLOURS, GREEN, GREY, VERMILION
from rnnviz.charts.veil import veiled
from rnnviz.core.arrays import Array
from rnnviz.core.notation import digits_for, fixed
from rnnviz.lessons.recurrence.experiment import Layer, Settings, Step
from rnnviz.lessons.recurrence.shapes import UNKNOWN, spelt

STATE, INPUT, WEIGHT = GATE_COLOURS["hidden"], GATE_COLOURS["input"], GREEN
ROW, ENTRY, VALUE = 1.4, 2.45, 3.1  # in type sizes: a row's height, and the widths of a weight and of a value
W_HH, W_XH, BIAS = (coloured(name, WEIGHT) for name in ("W_{hh}", "W_{xh}", "b"))


def visible(letters: str) -> str:
    return escape("".join(each if each.isprintable() else UNKNOWN for each in letters).replace(" ", "␣"))


def about_the_text(settings: Settings, usual: str) -> str:
    """A board's note: what became of an unusual text, or else the usual note."""
    if not settings.sequence:
        return "Nothing is typed, so this is the example."
    if UNKNOWN in spelt(settings.text):
        return f"Anything but a to z and a space is read as the same symbol, {UNKNOWN}."
    return usual


def matrix(x: float, y: float, weights: Array, size: float, colour: str = WEIGHT) -> str:
    rows, columns = weights.shape
    wide, tall = ENTRY * size, ROW * size
    return patch(x, y, columns * wide, rows * tall, colour, 0.22, 4) + "".join(
        text(x + (column - (columns - 1) / 2) * wide, y + (row - (rows - 1) / 2) * tall, fixed(value, 1), size)
        for (row, column), value in np.ndenumerate(weights)
    )


def vector(
    x: float, y: float, values: Array, size: float, colour: str = GREY, shaded: bool = False, is_result: bool = False
) -> str:
    """A column of numbers. If `shaded`, each is coloured by its sign and size."""
    wide, tall = VALUE * size, ROW * size
    edge = box(x, y, wide + 2, tall * len(values) + 2, colour=colour, corner=3, outline=2.5, shade=0.16 * (not shaded))
    parts = []
    for index, value in enumerate(values.tolist()):
        middle = y + (index - (len(values) - 1) / 2) * tall
        if shaded:
            parts.append(patch(x, middle, wide, tall, BLUE if value > 0 else VERMILION, 0.5 * abs(value)))
        parts.append(text(x, middle, fixed(value), size))
    return edge + (veiled(*parts) if is_result else "".join(parts))


def worked(layer: Layer, step: Step, t: int) -> str:
    """The recurrence at step t, and its first unit with the numbers put in."""
    row, values, bias = np.append(layer.w_hh[0], layer.w_xh[0]), np.append(step.before, step.x), layer.b[0]
    sum_places = digits_for(np.tanh, step.total[0], result=fixed, operand=fixed, least=2)

    def of_sum(value: float) -> str:
        return fixed(value, sum_places)

    def weight(value: float) -> str:
        return coloured(f"{value + 0.0:.15g}", WEIGHT)

    places = digits_for(lambda given: row @ given + bias, values, result=of_sum, operand=fixed, least=2)
    colours = [STATE] * len(step.before) + [INPUT] * len(step.x)
    products = [
        rf"({weight(w)} \times {coloured(f'{{{fixed(value, places)}}}', colour)}) + {{}}"
        for w, value, colour in zip(row, values, colours, strict=True)
    ]
    new, old, given = coloured(f"h_{{{t}}}", STATE), coloured(f"h_{{{t - 1}}}", STATE), coloured(f"x_{{{t}}}", INPUT)
    return equation(rf"{new} = \tanh({W_HH} \cdot {old} + {W_XH} \cdot {given} + {BIAS})") + equation(
        r"\tanh(",
        *products,
        f"({weight(bias)}))",
        rf"= \tanh({of_sum(step.total[0])})",
        f"= {coloured(fixed(step.h[0]), STATE)}",
        caption="the first number of the new state" * (len(step.h) > 1),
    )
