"""The one-unit example as three drawings: unrolled, with the gradient going back, and with its parts added up.

Each has a wide form, in which time runs to the right, and a narrow one, in which it runs down.
"""

from collections.abc import Callable

from rnnviz.charts.drawing import PEN, arrow, box, part, sub, svg, text, wire
from rnnviz.charts.theme import GREY
from rnnviz.charts.veil import veiled_label
from rnnviz.core.notation import exact, fixed, readable
from rnnviz.lessons.unrolling.diagram import BY_W, GRADIENT, INPUT, STATE, W_HH, WEIGHT
from rnnviz.lessons.unrolling.one_unit import INPUTS, STEPS, TARGET, Example

LAST = STEPS[-1]
TOP, DOWN, COLUMN = 26, 124, 44  # of the narrow chain: where h_0 is, the distance between states, and its x


def card(x: float, y: float, width: float, name: str, value: str, colour: str, size: float = 22) -> str:
    """A box with a quantity's name above its value."""
    labels = text(x, y - 0.68 * size, name, size) + text(x, y + 0.72 * size, value, size, bold=True)
    return box(x, y, width, 3.1 * size, colour=colour, shade=0.18) + labels


def by_state(t: int) -> str:
    return f"∂L/∂{sub('h', t)}"


def slope(t: int) -> str:
    return f"(1 − {sub('h', t)}²)"


def factor(value: float) -> str:
    return f"({fixed(value)})" if fixed(value).startswith("−") else fixed(value)


def computed(value: float) -> str:
    return veiled_label(fixed(value))


def wide_chain(made: Example, left: float, pitch: float, y: float, written: Callable[[float], str] = fixed) -> str:
    """The states from left to right, and then the loss at x = 1120. `written` prints all but the first state."""
    last = left + pitch * LAST
    shapes = [
        card(left + pitch * t, y, 76, sub("h", t), (written if t else fixed)(h), STATE) for t, h in made.h.items()
    ]
    for t in STEPS:
        x = left + pitch * t
        shapes.append(arrow([(x - pitch + 39, y), (x - 40, y)], STATE, 3))
        shapes.append(text(x - pitch / 2, y - 21, f"{W_HH} = {readable(made.w)}", 21, colour=WEIGHT, bold=True))
    shapes += [arrow([(last + 39, y), (1070, y)], GREY, 3), card(1120, y, 96, "loss L", written(made.loss), GREY)]
    return "".join(shapes)


def narrow_chain(made: Example, written: Callable[[float], str] = fixed) -> str:
    shapes = [
        card(COLUMN, TOP + DOWN * t, 64, sub("h", t), (written if t else fixed)(h), STATE, 15)
        for t, h in made.h.items()
    ]
    for t in STEPS:
        y = TOP + DOWN * t
        shapes.append(arrow([(COLUMN, y - DOWN + 24), (COLUMN, y - 25)], STATE, 2.5))
        shapes.append(text(COLUMN - 6, y - DOWN / 2, W_HH, 16, "end", WEIGHT, bold=True))
    end = TOP + DOWN * LAST
    shapes.append(arrow([(COLUMN, end + 24), (COLUMN, end + 55)], GREY, 2.5))
    return "".join(shapes) + card(COLUMN, end + 80, 64, "loss L", written(made.loss), GREY, 15)


def narrow(*shapes: str) -> str:
    return svg(360, TOP + DOWN * LAST + 110, *shapes)


def unrolling(made: Example) -> tuple[str, str]:
    left, pitch, y, below = 352, 204, 86, 186
    loop = [
        text(90, 16, "An RNN is a loop", 22, bold=True),
        arrow([(99, y + 16), (140, y + 16), (140, y - 16), (100, y - 16)], STATE, 3),
        box(60, y, 76, 68, sub("h", "t"), STATE, shade=0.18, size=24),
        text(148, y, W_HH, 21, "start", WEIGHT, bold=True),
        arrow([(60, below - 20), (60, y + 36)], INPUT, 3),
        box(60, below, 100, 38, f"input {sub('x', 't')}", INPUT, shade=0.18, size=21),
        text(250, y, "=", 44, bold=True),
    ]
    chain = [text(736, 16, "Unrolled, it is a chain: one copy for each step", 22, bold=True)]
    chain.append(wide_chain(made, left, pitch, y, computed))
    small = [narrow_chain(made, computed)]
    for t, x in zip(STEPS, INPUTS, strict=True):
        given, across, down = f"{sub('x', t)} = {exact(x)}", left + pitch * t, TOP + DOWN * t
        chain.append(arrow([(across, below - 20), (across, y + 36)], INPUT, 3))
        chain.append(box(across, below, 112, 38, given, INPUT, shade=0.18, size=21))
        small += [arrow([(110, down), (78, down)], INPUT), box(160, down, 100, 30, given, INPUT, shade=0.18, size=15)]
    target, end = f"target y = {exact(TARGET)}", TOP + DOWN * LAST + 80
    chain += [
        arrow([(1120, below - 20), (1120, y + 36)], GREY, 3) + box(1120, below, 154, 38, target, GREY, size=21),
        arrow([(1120, 238), (left, 238)], GRADIENT, 6),
        text(736, 270, "BPTT sends the gradient of the loss back along the chain", 22, colour=GRADIENT, bold=True),
    ]
    small += [
        arrow([(110, end), (78, end)], GREY) + box(170, end, 120, 30, target, GREY, size=15),
        arrow([(250, end), (250, TOP + DOWN)], GRADIENT, 5),
        *(
            text(262, 290 + 20 * at, words, 15, "start", GRADIENT)
            for at, words in enumerate(("The gradient", "goes back"))
        ),
        text(92, TOP, "The loop, unrolled into a chain", 16, "start", bold=True),
    ]
    return svg(1200, 290, part("chain", *loop, *chain)), narrow(part("chain", *small))


def going_back(made: Example) -> tuple[str, str]:
    left, pitch, y, end = 50, 300, 190, TOP + DOWN * LAST
    error = f"{sub('h', LAST)} − y", f"{fixed(made.h[LAST])} − {factor(TARGET)}"
    wide = [
        arrow([(1180, 62), (1180, y), (left + pitch * LAST + 54, y)], GRADIENT, 5)
        + wire([(1168, 62), (1182, 62)], GRADIENT, 5),
        text(1092, y - 26, error[0], 21) + text(1092, y + 28, error[1], 21, bold=True),
        text(0, y - 14, "The gradient goes", 22, "start", GRADIENT, bold=True),
        text(0, y + 14, "from right to left", 22, "start", GRADIENT, bold=True),
        text(650, 272, "Each step back multiplies the gradient by the slope of tanh and by the weight", 22, bold=True),
    ]
    small = [
        arrow([(COLUMN + 33, end + 80), (150, end + 80), (150, end + 25)], GRADIENT, 4),
        text(166, end + 46, error[0], 15, "start") + text(166, end + 68, error[1], 15, "start", bold=True),
        text(110, TOP + DOWN - 46, "The gradient goes back", 16, "start", GRADIENT, bold=True),
    ]
    for t in STEPS:
        x, down = left + pitch * t, TOP + DOWN * t
        wide.append(wire([(x, 98), (x, y - 34)], GREY, 1.5, dashed=True))
        wide.append(card(x, y, 104, by_state(t), computed(made.gradient[t]), GRADIENT))
        small.append(card(150, down, 80, by_state(t), computed(made.gradient[t]), GRADIENT, 15))
        if t > 1:
            names, numbers = f"× {slope(t)} × {W_HH}", f"× {fixed(made.slope(t))} × {readable(made.w)}"
            wide.append(arrow([(x - 53, y), (x - pitch + 54, y)], GRADIENT, 5))
            wide.append(text(x - pitch / 2, y - 26, names, 21) + text(x - pitch / 2, y + 28, numbers, 21, bold=True))
            small.append(arrow([(150, down - 24), (150, down - DOWN + 25)], GRADIENT, 4))
            small.append(
                text(166, down - 72, names, 15, "start") + text(166, down - 48, numbers, 15, "start", bold=True)
            )
    return (
        svg(1200, 290, wide_chain(made, left, pitch, 62), part("gradient", *wide)),
        narrow(narrow_chain(made), part("gradient", *small)),
    )


def adding_up(made: Example) -> tuple[str, str]:
    left, pitch, y, end = 50, 300, 188, TOP + DOWN * LAST + 64
    wide = [card(1120, y, 130, BY_W, computed(made.total), GRADIENT, 26)]
    wide.append(text(500, 276, "part = gradient at the new state × slope of tanh × old state", 22, bold=True))
    small = [card(226, end, 220, f"the sum, {BY_W}", computed(made.total), GRADIENT, 17), text(226, end - 62, "=", 24)]
    for t in STEPS:
        x, down = left + pitch * (t - 0.5), TOP + DOWN * (t - 0.5)
        lines = [
            f"{by_state(t)} × {slope(t)} × {sub('h', t - 1)}",
            " × ".join(map(factor, (made.gradient[t], made.slope(t), made.h[t - 1]))),
            f"step {t} adds {computed(made.parts[t])}",
        ]
        wide += [
            arrow([(x, 56), (x, y - 58)], GRADIENT, 3) + box(x, y, 250, 112, colour=GRADIENT),
            *(text(x, y + 34 * (at - 1), line, 21, bold=at == 2) for at, line in enumerate(lines)),
            text(x + pitch / 2 + 40 * (t == LAST), y, "=" if t == LAST else "+", 36, colour=PEN, bold=True),
        ]
        small += [
            arrow([(COLUMN + 8, down), (114, down)], GRADIENT) + box(226, down, 220, 84, colour=GRADIENT),
            *(text(226, down + 25 * (at - 1), line, 15, bold=at == 2) for at, line in enumerate(lines)),
            text(226, down + DOWN / 2, "+", 24) * (t < LAST),
        ]
    return (
        svg(1200, 292, wide_chain(made, left, pitch, 46), part("parts", *wide)),
        narrow(narrow_chain(made), part("parts", *small)),
    )
