"""softmax(QKᵀ/√d_k)·V as four pictures, left to right. A click changes a number, or picks the row to work out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from rnnviz.charts.board import Board, Picture, noticed
from rnnviz.charts.drawing import PEN, box, group, patch, svg, text
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import BLUE, DESIGN_COLOURS, GREY
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, digits_for, exact, fixed, percent
from rnnviz.lessons.attention import experiment
from rnnviz.lessons.attention.example import Example, raised
from rnnviz.lessons.attention.experiment import Settings
from rnnviz.models.attention import Stages, softmax

WIDE, HIGH, TOP, LEFT = 62, 78, 34, 22  # a cell's size, and the room for labels above and beside
COLOUR = DESIGN_COLOURS["attention"]
D_K = "d<sub>k</sub>"
Cell = Callable[[int, int], str]  # the drawing of one row and column, around (0, 0)


def short(value: float, places: int = 2) -> str:
    """To so many decimal places, or with fewer if that is exact."""
    is_exact = np.isfinite(value) and abs(value - round(value, places)) <= 1e-12 * abs(value)
    return exact(round(value, places) + 0.0) if is_exact else fixed(value, places)


def vector(values: Array, written: Callable[[float], str] = short) -> str:
    return f"({', '.join(map(written, values))})"


def places_for(formula: Callable[[Array], Array], operands: Array | float) -> int:
    return digits_for(formula, operands, result=fixed, operand=fixed, least=2)


def fitting(label: str, size: int) -> int:
    """That type size, or less if the label would overflow its cell."""
    return min(size, int((WIDE - 8) / (0.5 * max(1, len(label)))))


def typed_cell(name: str, numbers: Array) -> Cell:
    def cell(row: int, column: int) -> str:
        label = exact(numbers[row, column])
        drawn = box(0, 0, WIDE - 8, HIGH - 12, label, GREY, size=fitting(label, 22), outline=1.5)
        return group(drawn, attribute=picks(name, raised(numbers, row, column)))

    return cell


def computed_cell(numbers: Array, shades: Array, colour: str, under: Callable[[int, int], str] | None = None) -> Cell:
    def cell(row: int, column: int) -> str:
        large, small = short(numbers[row, column]), under(row, column) if under else ""
        parts = [
            patch(0, 0, WIDE - 4, HIGH - 8, colour, round(0.07 + 0.63 * shades[row, column], 2), 5),
            text(0, -9 * bool(small), large, fitting(large, 21)),
            text(0, 16, small, fitting(small, 15)),
        ]
        return group(*parts, attribute=picks("position", row + 1))

    return cell


def grid(numbers: Array, cell: Cell, heading: str | None, focus: int | None) -> tuple[float, str]:
    """Its width and its drawing. With no heading, the columns are the keys."""
    rows, columns = numbers.shape
    x, y = LEFT + WIDE * (np.arange(columns) + 0.5), TOP + HIGH * (np.arange(rows) + 0.5)
    labels = [text(at, 16, f"key {column + 1}", 17) for column, at in enumerate(x)]
    parts = [text(x.mean(), 16, heading, 21, bold=True)] if heading else labels
    if focus is not None:
        parts.append(box(x.mean(), y[focus], WIDE * columns + 2, HIGH - 2, colour=PEN, outline=3))
    parts += [text(8, at, str(row + 1), 17, bold=row == focus) for row, at in enumerate(y)]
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
        "inputs": ("1. Queries and keys", {"Q": queries, "K": keys}, [
            grid(queries, typed_cell("q", queries), "Q", row),
            grid(keys, typed_cell("k", keys), "K", None),
        ]),
        "logits": (f"2. Logits QKᵀ/√{D_K}", {"logits": logits}, [
            grid(logits, computed_cell(logits, 0.2 * np.isfinite(logits), GREY, origin), None, row),
        ]),
        "weights": ("3. Softmax of each row", {"weights": weights}, [
            grid(weights, computed_cell(weights, weights, COLOUR), None, row),
        ]),
        "output": ("4. Weights × V", {"V": values, "output": output}, [
            grid(values, typed_cell("v", values), "V", None),
            grid(output, computed_cell(output, np.full(output.shape, 0.3), BLUE), "output", row),
        ]),
    }  # fmt: skip
    drawn, widths, height = [], [], TOP + HIGH * max(len(queries), len(keys)) + 4
    for name, (title, matrices, grids) in steps.items():
        starts = np.cumsum([0, *(width for width, _ in grids)]).tolist()
        drawing = svg(starts[-1], height, *(group(part, at=(starts[k], 0)) for k, (_, part) in enumerate(grids)))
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
    products = " + ".join(f"{exact(q)}·{exact(k)}" for q, k in zip(typed.queries[row], typed.keys[best], strict=True))
    logits = vector(stages.logits[row], partial(short, places=places_for(softmax, stages.logits[row])))
    places = places_for(lambda shares: shares @ typed.values, weights)
    terms = " + ".join(
        f"{short(weight, places)}·{vector(value, exact)}" for weight, value in zip(weights, typed.values, strict=True)
    )
    return (
        f"<p>Attention(Q, K, V) = softmax(QKᵀ/√{D_K})·V</p>"
        f"<p>q<sub>{row + 1}</sub>·k<sub>{best + 1}</sub>/√{D_K} = ({products})/√{typed.keys.shape[1]} = "
        f"<b>{short(stages.logits[row, best])}</b></p>"
        f"<p>softmax{logits} = <b>{vector(weights)}</b></p>"
        f"<p>{terms} = <b>{vector(stages.output[row])}</b></p>"
    )


def board(settings: Settings) -> Board:
    try:
        typed, stages = experiment.worked(settings)
    except ValueError as problem:
        fallback = board(Settings(mask=settings.mask, position=settings.position))
        return replace(fallback, sentence=noticed(str(problem), "Until then, this is the opening example."))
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
    sentence = f"Query {row + 1} {opening}, and the values average to <b>{vector(stages.output[row])}</b>."
    if hidden := len(weights) - seen:
        sentence += f" The mask gives {counted(hidden, 'later key')} a logit of −∞, and so no weight."
    panels, widths = pictures(typed, stages, row)
    return Board(
        panels,
        f'"inputs logits weights output" 1fr / {" ".join(f"{width}fr" for width in widths)}',
        sentence,
        "Click a number in Q, K or V to raise it, or a computed row to work it out. Stronger colour means more weight.",
        worked(typed, stages, row),
    )
