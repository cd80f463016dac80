"""The recurrence, one step at a time: the look-up, the arithmetic, and the chain of states."""

from functools import partial
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import PEN, arrow, box, group, patch, sub, svg, text
from rnnviz.charts.film import filmed
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import BLUE, GATE_COLOURS, GREY, VERMILION
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, digits_for, fixed
from rnnviz.lessons.recurrence.experiment import EMBEDDING_SIZE, Layer, Reading, Settings, Step, read
from rnnviz.lessons.recurrence.shapes import LETTERS, UNKNOWN

STATE, INPUT = GATE_COLOURS["hidden"], GATE_COLOURS["input"]
HEIGHT, ROW, WEIGHT, VALUE = 326, 27, 44, 56  # of a picture, of a row of numbers, and the widths of two kinds of number
ROWS_SHOWN, STEPS_SHOWN = 9, 5


def visible(letters: str) -> str:
    return escape("".join(each if each.isprintable() else UNKNOWN for each in letters).replace(" ", "␣"))


def weights(x: float, y: float, matrix: Array) -> str:
    """A matrix of weights, in grey since they never change."""
    rows, columns = matrix.shape
    return patch(x, y, columns * WEIGHT, rows * ROW, GREY, 0.2, 4) + "".join(
        text(x + (column - (columns - 1) / 2) * WEIGHT, y + (row - (rows - 1) / 2) * ROW, fixed(value, 1), 18)
        for (row, column), value in np.ndenumerate(matrix)
    )


def vector(x: float, y: float, values: Array, colour: str = GREY, width: float = VALUE, row: float = ROW) -> str:
    """A column of values, coloured by sign and size, with its numbers if they fit."""
    parts = [box(x, y, width + 2, row * len(values) + 2, colour=colour, corner=2, outline=1 if colour == GREY else 3)]
    for index, value in enumerate(values.tolist()):
        middle = y + (index - (len(values) - 1) / 2) * row
        parts.append(patch(x, middle, width, row, BLUE if value > 0 else VERMILION, 0.55 * min(1, abs(value))))
        parts.append(text(x, middle, fixed(value), 18 if width == VALUE else 16) if row > 18 else "")
    return "".join(parts)


def look_up(reading: Reading, t: int) -> Picture:
    chosen = reading.rows[t - 1]
    first = max(0, min(chosen - ROWS_SHOWN // 2, len(LETTERS) - ROWS_SHOWN))
    parts = [text(88, 12, "⋮") * (first > 0), text(88, HEIGHT - 12, "⋮") * (first + ROWS_SHOWN < len(LETTERS))]
    for row in range(first, first + ROWS_SHOWN):
        y = HEIGHT / 2 + (row - first - ROWS_SHOWN // 2) * (ROW + 4)
        if row == chosen:
            parts += [box(78, y, 152, ROW + 2, colour=INPUT, shade=0.3, outline=3), text(174, y, sub("x", t), 21)]
        parts.append(text(13, y, visible(LETTERS[row]), 20, bold=row == chosen))
        parts.append(weights(88, y, reading.embedding[[row]]))
    numbers = ", ".join(fixed(value, 1) for value in reading.embedding[chosen])
    summary = f"The row of {visible(LETTERS[chosen])} in the embedding table is {numbers}."
    records = [[letter, *row] for letter, row in zip(LETTERS, reading.embedding.tolist(), strict=True)]
    header = ["letter", *(f"x{index + 1}" for index in range(EMBEDDING_SIZE))]
    return Picture("embedding", "1. Look it up", summary, svg(192, HEIGHT, *parts), [header, *records])


def arithmetic(layer: Layer, step: Step, t: int, where: str, below: int) -> Picture:
    """Two products and a bias meet in a sum. Its tanh is the new state, which loops back. Layer 0 is the embedding."""
    tall, wide = max(len(step.h), len(step.x), 4) * ROW, max(len(step.h), len(step.x)) * WEIGHT
    upper, lower = 58 + tall / 2, 102 + 1.5 * tall
    given, product, plus, total, new = (wide + offset for offset in (50, 132, 214, 282, 400))
    middle, above = (upper + lower) / 2 + 12, len(step.h) * ROW / 2 + 18
    parts = [
        arrow([(new, middle - above - 16), (new, 11), (given, 11), (given, upper - above - 14)], STATE, dashed=True),
        text(new - 8, 28, "to the next step", 17, "end", STATE),
    ]
    for y, name, matrix, label, values, colour, made in (
        (upper, "hh", layer.w_hh, sub("h", t - 1), step.before, STATE, step.from_state),
        (lower, "xh", layer.w_xh, sub("x", t), step.x, INPUT, step.from_input),
    ):
        centre = wide + 2 - matrix.shape[1] * WEIGHT / 2
        parts += [
            text(centre, y - above, sub("W", name), 21) + weights(centre, y, matrix),
            text(wide + 11, y, "·", 28, bold=True),
            text(given, y - len(values) * ROW / 2 - 18, label, 21) + vector(given, y, values, colour),
            text(given + 41, y, "=", 21) + vector(product, y, made),
            arrow([(product + 30, y), (plus - 12, middle + (12 if y > middle else -10))]),
        ]
    if below:
        parts.append(text(given + 20, lower - len(step.x) * ROW / 2 - 18, f"from layer {below}", 17, "start"))
    parts += [
        text(plus, upper - above, "b", 21) + weights(plus, upper, layer.b[:, None]),
        arrow([(plus, upper + above - 18), (plus, middle - 15)]) + arrow([(plus, middle), (total - 30, middle)]),
        box(plus, middle, 28, 28, "+", size=22, corner=14) + vector(total, middle, step.total),
        arrow([(total + 30, middle), (new - 32, middle)]) + text((total + new) / 2 - 2, middle - 17, "tanh"),
        text(new, middle - above, sub("h", t), 21, bold=True) + vector(new, middle, step.h, STATE),
    ]
    title = f"2. Mix it in{where}: {equation(t)}"
    summary = f"The new state is {', '.join(map(fixed, step.h))}."
    columns = np.column_stack([step.before, step.from_state, step.from_input, layer.b, step.total, step.h])
    records = [["h before", "from the state", "from the input", "b", "sum", "h"], *columns.tolist()]
    return Picture("arithmetic", title, summary, svg(new + 32, lower + tall / 2 + 4, *parts), records)


def chain(hidden: Array, letters: str, t: int, shown: int) -> Picture:
    """The latest few states of every layer. Those still to come are empty."""
    layers, steps, units = hidden.shape
    states = np.pad(hidden, [(0, 0), (1, 0), (0, 0)])
    first, pitch = max(0, t - STEPS_SHOWN), min(250 / layers, ROW * units + 50)
    tall = pitch - (50 if layers == 1 else 14)
    floor, left = HEIGHT / 2 + layers * pitch / 2, 26 + 18 * (layers > 1)  # the letters stand under the floor
    times = {time: left + 65 * (time - first) for time in range(first, min(steps, first + STEPS_SHOWN) + 1)}
    parts = []
    for layer in range(layers):
        y = floor - (layer + 1) * pitch + tall / 2
        row = [text(8, y, str(layer + 1), 18, bold=layer == shown)] if layers > 1 else []
        for time, x in times.items():
            now = time == t and layer == shown
            if time > t:
                row.append(box(x, y, 44, tall, colour=GREY, corner=2, outline=1))
                continue
            row.append(vector(x, y, states[layer, time], STATE if now else GREY, 44, tall / units))
            row.append(arrow([(x - 42, y), (x - 24, y)], STATE, 3) if time > first else "")
            below = [(x, y + pitch - tall / 2), (x, y + tall / 2 + 2)]
            row.append(arrow(below, PEN if layer else INPUT) if time else "")
        parts.append(group(*row, attribute=picks("layer", layer + 1) if layers > 1 else ""))
    for time, x in times.items():
        parts.append(text(x, floor - layers * pitch - 20, sub("h", time), 21, bold=time == t))
        if time:
            parts.append(text(x, floor + 18, visible(letters[time - 1]), 30, colour=PEN if time <= t else GREY))
    summary = f"The states of {counted(layers, 'layer')} after {counted(t, 'step')}."
    header = ["step", *(f"unit {unit + 1}" for unit in range(units))]
    records = [header, *np.column_stack([range(t + 1), states[shown, : t + 1]]).tolist()]
    return Picture("chain", "3. Pass the state on", summary, svg(left + 350, HEIGHT, *parts), records)


def equation(t: int) -> str:
    return f"h<sub>{t}</sub> = tanh(W<sub>hh</sub>·h<sub>{t - 1}</sub> + W<sub>xh</sub>·x<sub>{t}</sub> + b)"


def sentence(rows: list[int], states: Array, letters: str, t: int, who: str) -> str:
    letter, units = visible(letters[t - 1]), states.shape[1]
    if t == 1:
        return f"The state starts at 0, so h<sub>1</sub> depends on the letter <b>{letter}</b> alone."
    if rows[t - 1] in rows[: t - 1]:
        earlier = max(time for time in range(1, t) if rows[time - 1] == rows[t - 1])
        gap = np.abs(states[t - 1] - states[earlier - 1]).max()
        same = f"<b>{letter}</b> looks up the same row as at step {earlier}"
        if gap < 0.02:
            return f"{same}, and the state is almost the same too: what came earlier has faded."
        return f"{same}, yet the state differs by up to <b>{fixed(gap)}</b>: it also holds what came before."
    kept = "This one number is" if units == 1 else f"These <b>{units} numbers</b> are"
    return f"The hidden state is h<sub>{t}</sub>. {kept} all that {who} keeps of “<b>{visible(letters[:t])}</b>”."


def worked(layer: Layer, step: Step, t: int) -> str:
    row, values, bias = np.append(layer.w_hh[0], layer.w_xh[0]), np.append(step.before, step.x), layer.b[0]
    sum_places = digits_for(np.tanh, step.total[0], result=fixed, operand=fixed, least=2)
    of_sum = partial(fixed, places=sum_places)
    places = digits_for(lambda given: row @ given + bias, values, result=of_sum, operand=fixed, least=2)
    products = " + ".join(f"({fixed(w, 1)} × {fixed(value, places)})" for w, value in zip(row, values, strict=True))
    return (
        f"<p>{equation(t)} <small>also written with W<sub>h</sub> and W<sub>x</sub></small></p>"
        f"<p>Its first unit: tanh({products} + ({fixed(bias, 1)})) = tanh({of_sum(step.total[0])}) = "
        f"<b>{fixed(step.h[0])}</b> <small>the picture rounds each number to two places</small></p>"
    )


def steps_board(settings: Settings) -> Board:
    reading = read(settings)
    letters, hidden, shown = settings.text, reading.hidden, min(settings.layer, settings.layers) - 1
    layer, where = reading.layers[shown], f", layer {shown + 1}" * (settings.layers > 1)
    note = "Grey numbers are weights: random, untrained, and the same at every step. Blue is above 0, and orange below."
    if settings.layers > 1:
        note = (
            "Each layer has its own weights, and its x is the state of the layer below. Click a layer to look inside."
        )
    if not settings.sequence:
        note = f"Nothing is typed, so this is the example. {note}"
    if LETTERS.index(UNKNOWN) in reading.rows:
        note += f" Anything but a to z and a space shares the row {UNKNOWN}."
    boards = [
        Board(
            [look_up(reading, t), arithmetic(layer, step, t, where, shown), chain(hidden, letters, t, shown)],
            '"embedding arithmetic chain" 1fr / 192fr 608fr 376fr',
            sentence(reading.rows, hidden[shown], letters, t, "this layer" if where else "the network"),
            note,
            worked(layer, step, t),
        )
        for t, step in enumerate(reading.steps[shown], 1)
    ]
    return filmed(boards, [f"Step {t} of {len(boards)}" for t in range(1, len(boards) + 1)])
