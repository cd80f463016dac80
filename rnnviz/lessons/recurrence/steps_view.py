"""The recurrence with vectors and matrices, one step at a time."""

import numpy as np

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import arrow, box, group, sub, svg, text
from rnnviz.charts.film import filmed
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import GREY
from rnnviz.charts.veil import given_shapes
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, fixed
from rnnviz.lessons.recurrence.experiment import EMBEDDING_SIZE, Layer, Reading, Settings, Step, read
from rnnviz.lessons.recurrence.pieces import (
    ENTRY,
    INPUT,
    ROW,
    STATE,
    VALUE,
    WEIGHT,
    about_the_text,
    matrix,
    vector,
    visible,
    worked,
)
from rnnviz.lessons.recurrence.shapes import LETTERS

HEIGHT, SIZE, ROWS_SHOWN = 250, 21, 5
Term = tuple[float, str]  # its width, and its shapes around (0, 0)


def look_up(reading: Reading, t: int) -> Picture:
    chosen = reading.rows[t - 1]
    first = max(0, min(chosen - ROWS_SHOWN // 2, len(LETTERS) - ROWS_SHOWN))
    parts = [
        text(112, 18, "⋮", SIZE) * (first > 0),
        text(112, HEIGHT - 18, "⋮", SIZE) * (first + ROWS_SHOWN < len(LETTERS)),
    ]
    for row in range(first, first + ROWS_SHOWN):
        y, here = HEIGHT / 2 + (row - first - ROWS_SHOWN // 2) * 36, row == chosen
        if here:
            parts += [box(98, y, 190, 33, colour=INPUT, outline=3), text(214, y, sub("x", t), 24)]
        parts.append(text(18, y, visible(LETTERS[row]), 22, bold=here))
        parts.append(matrix(112, y, reading.embedding[[row]], SIZE, INPUT if here else GREY))
    numbers = ", ".join(fixed(value, 1) for value in reading.embedding[chosen])
    summary = f"The row of {visible(LETTERS[chosen])} in the embedding table is {numbers}."
    records = [[letter, *row] for letter, row in zip(LETTERS, reading.embedding.tolist(), strict=True)]
    header = ["letter", *(f"x{index + 1}" for index in range(EMBEDDING_SIZE))]
    narrow = svg(
        360, 40, given_shapes(text(180, 20, f"“{visible(LETTERS[chosen])}” → {sub('x', t)} = ({numbers})", 18))
    )
    return Picture(
        "embedding",
        "Letters as numbers",
        summary,
        svg(236, HEIGHT, given_shapes(*parts)),
        [header, *records],
        narrow=narrow,
    )


def stack(layers: int, shown: int, letter: str) -> Picture:
    """The layers above a letter. A click on one shows its arithmetic."""
    pitch = min(70, HEIGHT / (layers + 1))
    bottom, tall = HEIGHT / 2 + layers * pitch / 2, min(40, pitch - 4)
    parts = [box(118, bottom, 44, tall, visible(letter), INPUT, shade=0.22, size=SIZE)]
    for layer in range(layers):
        y, here = bottom - pitch * (layer + 1), layer == shown
        cell = box(118, y, 130, tall, f"layer {layer + 1}", WEIGHT if here else GREY, shade=0.25 * here, size=SIZE)
        parts.append(group(cell, attribute=picks("layer", layer + 1)))
        if pitch - tall > 9:
            parts.append(arrow([(118, y + pitch - tall / 2), (118, y + tall / 2)], STATE if layer else INPUT))
    summary = f"A stack of {layers} layers. Layer {shown + 1} is shown."
    whole = given_shapes(*parts)
    drawing, narrow = svg(236, HEIGHT, whole), svg(360, HEIGHT, group(whole, at=(62, 0)))
    return Picture("layers", "Click a layer", summary, drawing, narrow=narrow)


def written_out(layer: Layer, step: Step, t: int, source: str, size: float) -> list[list[Term]]:
    """The recurrence with every number in place, as three stretches that a phone puts on three lines."""
    edge = ROW * size * max(len(step.h), len(step.x)) / 2

    def named(symbol: str, meaning: str, values: Array, colour: str = WEIGHT, is_result: bool = False) -> Term:
        wide = size * (ENTRY * values.shape[1] if values.ndim == 2 else VALUE)
        numbers = (
            matrix(0, 0, values, size) if values.ndim == 2 else vector(0, 0, values, size, colour, is_result=is_result)
        )
        labels = text(0, -edge - size, symbol, 1.25 * size, bold=True) + text(0, edge + size, meaning, size)
        return wide, numbers + labels

    def sign(written: str, wide: float = 1.4) -> Term:
        return wide * size, text(0, 0, written, 1.25 * size)

    def product(name: str, weights: Array, column: Term) -> list[Term]:
        return [named(sub("W", name), "weights", weights), sign("·"), column]

    return [
        [sign("tanh (", 3.8), *product("hh", layer.w_hh, named(sub("h", t - 1), "old state", step.before, STATE))],
        [sign("+"), *product("xh", layer.w_xh, named(sub("x", t), source, step.x, INPUT))],
        [
            sign("+"),
            named("b", "bias", layer.b[:, None]),
            sign(") =", 2.8),
            named(sub("h", t), "new state", step.h, STATE, is_result=True),
        ],
    ]


def in_a_row(terms: list[Term], middle: float, y: float) -> str:
    x, placed = middle - sum(wide for wide, _ in terms) / 2, []
    for wide, shapes in terms:
        placed.append(group(shapes, at=(round(x + wide / 2), round(y))))
        x += wide
    return "".join(placed)


def arithmetic(layer: Layer, step: Step, t: int, title: str, source: str) -> Picture:
    terms = [term for stretch in written_out(layer, step, t, source, SIZE) for term in stretch]
    width = max(940, round(sum(wide for wide, _ in terms)) + 30)
    line = ROW * 14 * max(len(step.h), len(step.x)) + 62
    lines = [in_a_row(each, 180, line * (at + 0.5)) for at, each in enumerate(written_out(layer, step, t, source, 14))]
    summary = f"The new state is {', '.join(map(fixed, step.h))}."
    columns = np.column_stack([step.before, step.from_state, step.from_input, layer.b, step.total, step.h])
    records = [["h before", "from the state", "from the input", "b", "sum", "h"], *columns.tolist()]
    drawing = svg(width, HEIGHT, in_a_row(terms, width / 2, HEIGHT / 2))
    return Picture("arithmetic", title, summary, drawing, records, narrow=svg(360, round(3 * line), *lines))


def steps_board(settings: Settings) -> Board:
    reading = read(settings)
    letters, shown, stacked = settings.text, min(settings.layer, settings.layers) - 1, settings.layers > 1
    layer, where = reading.layers[shown], f" of layer {shown + 1}" * stacked
    note = "Each layer has its own weights. Its input is the state of the layer below." if stacked else ""

    def board(t: int, step: Step) -> Board:
        letter = f"“{visible(letters[t - 1])}”"
        side = stack(settings.layers, shown, letters[t - 1]) if stacked else look_up(reading, t)
        title = f"Step {t}{where}: the RNN reads {letter}"
        sentence = (
            f"The <b>hidden state</b> h<sub>{t}</sub>{where} has {counted(len(step.h), 'number')}. It comes from the "
            f"old state h<sub>{t - 1}</sub> and the input x<sub>{t}</sub>, with the same weights at every step."
        )
        panels = [side, arithmetic(layer, step, t, title, f"layer {shown}" if shown else f"input {letter}")]
        grid = f'"{side.name} arithmetic" 1fr / 236fr 940fr'
        return Board(panels, grid, sentence, about_the_text(settings, note), worked(layer, step, t))

    boards = [board(t, step) for t, step in enumerate(reading.steps[shown], 1)]
    return filmed(boards, [f"Step {t} of {len(boards)}" for t in range(1, len(boards) + 1)])
