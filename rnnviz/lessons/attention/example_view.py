"""softmax(QKᵀ/√d_k)·V as four pictures, left to right. A click changes a number, or picks the row to work out."""

from collections.abc import Callable
from functools import partial
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Picture, Text
from rnnviz.charts.drawing import PEN, box, group, patch, svg, text
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import GREY
from rnnviz.charts.veil import given_shapes, stand_in, veiled
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, digits_for, exact, fixed, percent
from rnnviz.lessons.attention import experiment
from rnnviz.lessons.attention.example import Example, raised
from rnnviz.lessons.attention.experiment import Settings
from rnnviz.lessons.attention.symbols import D_K, KEY, QUERY, VALUE, WEIGHT, K, Q, short, vector
from rnnviz.models.attention import Stages, softmax

WIDE, HIGH, TOP, LEFT = 62, 68, 32, 22  # a cell's size, and the room for labels above and beside
Cell = Callable[[int, int], str]  # the drawing of one row and column, around (0, 0)


def places_for(formula: Callable[[Array], Array], operands: Array | float) -> int:
    return digits_for(formula, operands, result=fixed, operand=fixed, least=2)


def fitting(label: str, size: int) -> int:
    """That type size, or less if the label would overflow its cell."""
    return min(size, int((WIDE - 8) / (0.5 * max(1, len(label)))))


def typed_cell(name: str, numbers: Array, colour: str) -> Cell:
    def cell(row: int, column: int) -> str:
        label = exact(numbers[row, column])
        drawn = box(0, 0, WIDE - 8, HIGH - 12, label, colour, size=fitting(label, 22), outline=1.5)
        clicked = raised(numbers, row, column)
        return group(drawn, attribute=picks(name, clicked)) if clicked else drawn

    return cell


def computed_cell(numbers: Array, shades: Array, colour: str, under: Callable[[int, int], str] | None = None) -> Cell:
    def cell(row: int, column: int) -> str:
        large, small = short(numbers[row, column]), under(row, column) if under else ""
        parts = [
            patch(0, 0, WIDE - 4, HIGH - 8, colour, round(0.07 + 0.63 * shades[row, column], 2), 5),
            text(0, 13 * bool(small), large, fitting(large, 22), bold=True),
            text(0, -14, small, fitting(small, 20)),
        ]
        blank = patch(0, 0, WIDE - 4, HIGH - 8, colour, 0.14, 5)
        return group(veiled(*parts), stand_in(blank), attribute=picks("position", row + 1))

    return cell


def grid(numbers: Array, cell: Cell, heading: str | None, focus: int | None) -> tuple[float, str]:
    """Its width and its drawing. With no heading, the columns are the keys."""
    rows, columns = numbers.shape
    x, y = LEFT + WIDE * (np.arange(columns) + 0.5), TOP + HIGH * (np.arange(rows) + 0.5)
    labels = [text(at, 16, f"key {column + 1}", 20) for column, at in enumerate(x)]
    parts = [text(x.mean(), 16, heading, 21, bold=True)] if heading else labels
    if focus is not None:
        parts.append(box(x.mean(), y[focus], WIDE * columns + 2, HIGH - 2, colour=PEN, outline=3))
    parts += [text(8, at, str(row + 1), 20, bold=row == focus) for row, at in enumerate(y)]
    parts += [group(cell(row, column), at=(x[column], y[row])) for row, column in np.ndindex(rows, columns)]
    return LEFT + WIDE * columns + 8, "".join(parts)


def pictures(typed: Example, stages: Stages, row: int) -> tuple[list[Picture], list[float]]:
    """With the width of each, so that cells can be the same size in all."""
    queries, keys, values = typed
    scores, logits, weights, output = stages

    def origin(query: int, key: int) -> str:
        if logits[query, key] == -np.inf:
            return "masked"
        places = places_for(lambda score: score / np.sqrt(keys.shape[1]), scores[query, key])
        return f"{short(scores[query, key], places)}/√{keys.shape[1]}"

    steps = {
        "inputs": (f"1. Queries, keys ({D_K} = {keys.shape[1]})", {"Q": queries, "K": keys}, [
            grid(queries, typed_cell("q", queries, QUERY), "Q", row),
            grid(keys, typed_cell("k", keys, KEY), "K", None),
        ]),
        "logits": (f"2. Scores q·k/√{D_K}", {"logits": logits}, [
            grid(logits, computed_cell(logits, 0.2 * np.isfinite(logits), GREY, origin), None, row),
        ]),
        "weights": ("3. Weights (softmax)", {"weights": weights}, [
            grid(weights, computed_cell(weights, weights, WEIGHT), None, row),
        ]),
        "output": ("4. Average of the values", {"V": values, "output": output}, [
            grid(values, typed_cell("v", values, VALUE), "V", None),
            grid(output, computed_cell(output, np.full(output.shape, 0.3), VALUE), "output", row),
        ]),
    }  # fmt: skip
    drawn, widths, height = [], [], TOP + HIGH * max(len(queries), len(keys)) + 4
    for name, (title, matrices, grids) in steps.items():
        starts = np.cumsum([0, *(width for width, _ in grids)]).tolist()
        placed = "".join(group(part, at=(starts[k], 0)) for k, (_, part) in enumerate(grids))
        drawing = svg(starts[-1], height, given_shapes(placed) if name == "inputs" else placed)
        summary = " ".join(
            f"{label}: {', '.join(vector(each, exact if label in ('Q', 'K', 'V') else short) for each in rows)}."
            for label, rows in matrices.items()
        )
        records: list[list[str | float]] = [["matrix", "row", "column", "value"]]
        records += [
            [label, i + 1, j + 1, rows.item(i, j)]
            for label, rows in matrices.items()
            for i, j in np.ndindex(rows.shape)
        ]
        drawn.append(Picture(name, title, summary, drawing, records))
        widths.append(starts[-1])
    return drawn, widths


def worked(typed: Example, stages: Stages, row: int) -> str:
    weights, best = stages.weights[row], int(stages.weights[row].argmax())
    pairs = zip(typed.queries[row], typed.keys[best], strict=True)
    products = " + ".join(rf"{coloured(exact(q), QUERY)} \cdot {coloured(exact(k), KEY)}" for q, k in pairs)
    logits = vector(stages.logits[row], partial(short, places=places_for(softmax, stages.logits[row])))
    places = places_for(lambda shares: shares @ typed.values, weights)
    terms = [
        rf"{'{}+' * bool(key)} {coloured(short(weight, places), WEIGHT)} \cdot {coloured(vector(value, exact), VALUE)}"
        for key, (weight, value) in enumerate(zip(weights, typed.values, strict=True))
    ]
    return (
        equation(
            rf"\frac{{{{{Q}}}_{row + 1} \cdot {{{K}}}_{best + 1}}}{{\sqrt{{d_k}}}}",
            rf"= \frac{{{products}}}{{\sqrt{{{typed.keys.shape[1]}}}}}",
            f"= {short(stages.logits[row, best])}",
            caption="the best score",
        )
        + equation(
            rf"\operatorname{{softmax}}{logits}", f"= {coloured(vector(weights), WEIGHT)}", caption="the weights"
        )
        + equation(*terms, f"= {vector(stages.output[row])}", caption="the output")
    )


def with_problem(problem: str, opening: Board) -> Board:
    """The message goes above the pictures, so that on a phone it is next to the box that was typed in."""
    style = f"padding:0.4em 0.7em;border:3px solid {WEIGHT};border-radius:0.4em"
    message = Text("problem", "", f'<p role="alert" data-task style="{style}"><b>{escape(problem)}</b></p>')
    template = f'"{"problem " * len(opening.panels)}" auto {opening.grid}'
    return Board([message, *opening.panels], template, "This is the opening example, until Q, K and V can be read.")


def board(settings: Settings) -> Board:
    try:
        typed, stages = experiment.worked(settings)
    except ValueError as problem:
        return with_problem(str(problem), board(Settings(mask=settings.mask, position=settings.position)))
    row = min(settings.position, len(typed.queries)) - 1
    weights, seen = stages.weights[row], int(np.isfinite(stages.logits[row]).sum())
    if seen == 1:
        opening = "can see key 1 alone"
    elif np.ptp(weights[:seen]) < 0.005:
        opening = f"weighs {seen} keys alike"
    else:
        best = [f"key {key + 1}" for key in np.flatnonzero(np.isclose(weights, weights.max()))]
        opening = (
            f"gives <b>{percent(weights.max())}</b> of its weight to {'each of ' * (len(best) > 1)}{' and '.join(best)}"
        )
    sentence = f"Query {row + 1} {opening}. Its output, the weighted average, is <b>{vector(stages.output[row])}</b>."
    if hidden := len(weights) - seen:
        sentence += f" The mask gives {counted(hidden, 'later key')} a score of −∞, and so no weight."
    panels, widths = pictures(typed, stages, row)
    return Board(
        panels,
        f'"inputs logits weights output" 1fr / {" ".join(f"{width}fr" for width in widths)}',
        sentence,
        f"{D_K} is how many numbers a key holds. Click Q, K or V to add 1, or a row of weights to follow it.",
        worked(typed, stages, row),
    )
