"""The sequence in its windows: which targets the gradient links to their source, and what crosses an edge."""

import math
from dataclasses import dataclass
from itertools import groupby

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import PEN, Point, arrow, box, part, patch, svg, text, wire
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.theme import BLUE, GATE_COLOURS, GREEN, GREY, VERMILION
from rnnviz.charts.veil import stand_in, veiled
from rnnviz.core.notation import counted, percent
from rnnviz.lessons.truncation.experiment import Settings, first_symbols, linked_share

ARROWS = {  # by whether both ends are in one window: the name, the colour and the meaning
    True: ("whole", BLUE, "the gradient reaches the source"),
    False: ("cut", VERMILION, "the gradient stops at the window's edge"),
}
STATE, GRADIENT = GATE_COLOURS["hidden"], GREEN


@dataclass(frozen=True)
class Sheet:
    width: int
    height: int
    left: int  # the room for the names of the rows
    size: int  # of the text
    steps: int  # that fit with ease


WIDE, NARROW = Sheet(1200, 320, 150, 21, 20), Sheet(360, 262, 56, 14, 9)


@dataclass(frozen=True)
class Strip:
    """Some steps of the stream that the first run trains on, laid across a sheet."""

    settings: Settings
    sheet: Sheet
    steps: range

    @property
    def pitch(self) -> float:
        return (self.sheet.width - self.sheet.left) / len(self.steps)

    def x(self, step: float) -> float:
        return self.sheet.left + (step - self.steps.start + 0.5) * self.pitch

    def windows(self) -> list[list[int]]:
        return [list(steps) for _, steps in groupby(self.steps, lambda step: step // self.settings.window)]

    def bands(self, bottom: float) -> str:
        """A shaded band for each window, with its name if that fits."""
        shapes, size = [], self.sheet.size
        for steps in self.windows():
            middle, width = self.x((steps[0] + steps[-1]) / 2), len(steps) * self.pitch
            number = steps[0] // self.settings.window + 1
            shapes.append(patch(middle, bottom / 2, width - min(6, self.pitch / 5), bottom, GREY, 0.17, 6))
            name = "end of " * (len(steps) < self.settings.window) + f"window {number}"
            fitting = [each for each in (name, str(number)) if 0.5 * size * (len(each) + 1) < width]
            shapes += [text(middle, 0.75 * size, each, size) for each in fitting[:1]]
        return "".join(shapes)

    def letters(self) -> list[str]:
        return ["ABCD"[symbol] for symbol in first_symbols(self.settings, self.steps.stop)]

    def tile(self, step: int, y: float, letter: str, colour: str = PEN) -> str:
        """A letter in a box, or a bare mark where steps are too close for letters."""
        size = self.sheet.size
        if self.pitch < size:
            return patch(self.x(step), y, 0.7 * self.pitch, size, colour, corner=2)
        width = min(1.8 * size, 0.82 * self.pitch)
        return box(self.x(step), y, width, 1.7 * size, letter, colour, shade=0.15 * (colour != PEN), size=size)

    def row_name(self, y: float, name: str, colour: str = PEN) -> str:
        return text(0, y, name, self.sheet.size, "start", colour, bold=True)


def cross(at: Point, arm: float) -> str:
    x, y = at
    return "".join(wire([(x - arm, y - side), (x + arm, y + side)], PEN, arm / 2.4) for side in (arm, -arm))


def is_whole(settings: Settings, target: int) -> bool:
    return target % settings.window >= settings.lag


def sequence_strip(settings: Settings, sheet: Sheet) -> Strip:
    """Whole windows of targets, after the inputs that the first of those targets need."""
    window, lag = settings.window, settings.lag
    first = window * math.ceil(lag / window)
    return Strip(settings, sheet, range(first - lag, first + window * max(1, sheet.steps // window)))


def link(strip: Strip, target: int, top: float, bottom: float) -> str:
    """The arrow from a source to its target. A cross marks the edge at which the gradient, going back, stops."""
    lag, whole = strip.settings.lag, is_whole(strip.settings, target)
    width = min(strip.sheet.size / 7, strip.pitch / 6)
    shape = arrow([(strip.x(target - lag), top), (strip.x(target), bottom)], ARROWS[whole][1], width, dashed=not whole)
    if whole:
        return shape
    back = target % strip.settings.window + 0.5
    arm = min(strip.sheet.size / 3, 0.45 * (bottom - top) / lag)
    return shape + cross((strip.x(target - back), bottom - (bottom - top) * back / lag), arm)


def plain_links(strip: Strip, top: float, bottom: float, targets_y: float) -> str:
    """Every link and target, drawn alike. They stand in for the arrows, whose colours are the result."""
    lag, letters, size = strip.settings.lag, strip.letters(), strip.sheet.size
    targets = strip.steps[lag:]
    route = "".join(f"M{strip.x(t - lag):.0f},{top:.0f}L{strip.x(t):.0f},{bottom:.0f}" for t in targets)
    written = [text(strip.x(t), targets_y, letters[t - lag], size) for t in targets if strip.pitch >= size]
    return stand_in(wire(route, GREY, min(size / 8, strip.pitch / 6)), *written)


def key(sheet: Sheet, whole: bool) -> str:
    """What an arrow of this kind means: side by side on a wide sheet, and one above the other on a narrow one."""
    (name, colour, meaning), size = ARROWS[whole], sheet.size
    x, y = (sheet.left + 570 * whole, sheet.height - 16) if sheet is WIDE else (0, sheet.height - 32 + 21 * whole)
    sample = arrow([(x, y), (x + 3 * size, y)], colour, size / 7, dashed=not whole)
    stop = "" if whole else cross((x + 1.2 * size, y), size / 3)
    return sample + stop + text(x + 3.4 * size, y, f"{name}: {meaning}", size, "start", colour, bold=sheet is WIDE)


def sequence_drawing(strip: Strip) -> str:
    settings, sheet, size = strip.settings, strip.sheet, strip.sheet.size
    bottom = sheet.height - (42 if sheet is WIDE else 50)
    inputs_y, targets_y = 2.6 * size, bottom - 2.5 * size
    letters, targets = strip.letters(), strip.steps[settings.lag :]
    shapes = [strip.bands(bottom), strip.row_name(inputs_y, "input"), strip.row_name(targets_y, "target")]
    if sheet is WIDE:
        shapes.append(text(0, targets_y + 24, f"= the input {settings.lag}", 19, "start"))
        shapes.append(text(0, targets_y + 46, f"step{'s' * (settings.lag > 1)} earlier", 19, "start"))
    shapes += [strip.tile(step, inputs_y, letters[step]) for step in strip.steps]
    kinds: dict[bool, list[str]] = {False: [], True: []}
    for (_, whole), run in groupby(targets, lambda step: (step // settings.window, is_whole(settings, step))):
        steps, (name, colour, _) = list(run), ARROWS[whole]
        kinds[whole] += [link(strip, step, inputs_y + 0.9 * size, targets_y - size) for step in steps]
        kinds[whole] += [strip.tile(step, targets_y, letters[step - settings.lag], colour) for step in steps]
        if len(steps) * strip.pitch > (4.4 if whole else 3) * size:
            middle = strip.x((steps[0] + steps[-1]) / 2)
            kinds[whole].append(text(middle, bottom - 0.8 * size, f"{len(steps)} {name}", size, "middle", colour, True))
    shapes += [part(ARROWS[whole][0], veiled(*drawn), key(sheet, whole)) for whole, drawn in kinds.items()]
    shapes.append(plain_links(strip, inputs_y + 0.9 * size, targets_y - size, targets_y))
    return svg(sheet.width, sheet.height, *shapes)


def linked_equation(settings: Settings) -> str:
    window, lag = settings.window, settings.lag
    return equation(
        coloured(r"\text{share of whole arrows}", "blue"),
        r"= \frac{\max(0,\ \text{window} - \text{lag})}{\text{window}}",
        rf"= \frac{{\max(0,\ {window} - {lag})}}{{{window}}}",
        "= " + percent(linked_share(window, lag)).replace("%", r"\%"),
        caption="An arrow is whole if the target and its source are in the same window.",
    )


def sequence_board(settings: Settings) -> Board:
    window, lag = settings.window, settings.lag
    share = f"<b>{percent(linked_share(window, lag))}</b> of the targets"
    if window > lag:
        sentence = (
            f"With a window of {window}, the gradient reaches the source for {share}. "
            "The others cannot teach the network to remember. A <b>longer window</b> cuts fewer arrows."
        )
    else:
        sentence = (
            f"With a window of {window}, the gradient reaches the source for {share}: every arrow is cut. "
            "The window must be longer than the lag."
        )
    strip = sequence_strip(settings, WIDE)
    letters = strip.letters()
    records: list[tuple[str | float, ...]] = [("step", "input", "target", "arrow")]
    records += [(t + 1, letters[t], letters[t - lag], ARROWS[is_whole(settings, t)][0]) for t in strip.steps[lag:]]
    picture = Picture(
        "sequence",
        "The sequence, cut into windows. Each arrow goes from a source letter to the target that repeats it",
        sentence,
        sequence_drawing(strip),
        records,
        narrow=sequence_drawing(sequence_strip(settings, NARROW)),
    )
    return Board([picture], '"sequence" 1fr / 1fr', sentence, worked=linked_equation(settings))


def edges_drawing(settings: Settings, sheet: Sheet) -> str:
    window, size = settings.window, sheet.size
    strip = Strip(settings, sheet, range(window * max(2, (sheet.steps + 4) // window)))
    inputs_y, state_y, gradient_y = 2.6 * size, 0.43 * sheet.height, 0.72 * sheet.height
    middle, thickness = (sheet.left + sheet.width) / 2, min(size / 3.5, window * strip.pitch / 8)
    letters, dot = strip.letters(), min(size, 0.6 * strip.pitch)
    state = [veiled(arrow([(sheet.left, state_y), (sheet.width, state_y)], STATE, thickness))]
    for step in strip.steps:
        state.append(wire([(strip.x(step), inputs_y + size), (strip.x(step), state_y)], GREY, min(2, dot / 4)))
        state.append(patch(strip.x(step), state_y, dot, dot, STATE, corner=dot))
    crosses = "The state goes forward, across every edge."
    state.append(veiled(text(middle, state_y + 1.6 * size, crosses, size, colour=STATE)))
    gradient = [
        text(middle, gradient_y + 1.6 * size, "The gradient goes back, and stops at each edge.", size, colour=GRADIENT)
    ]
    for steps in strip.windows():
        edge, arm = strip.x(steps[0] - 0.5), min(size / 2.4, strip.pitch * window / 6)
        gradient.append(arrow([(strip.x(steps[-1] + 0.2), gradient_y), (edge + arm, gradient_y)], GRADIENT, thickness))
        gradient.append(cross((edge, gradient_y), arm) * (steps[0] > 0))
    return svg(
        sheet.width,
        sheet.height,
        strip.bands(sheet.height - size),
        strip.row_name(inputs_y, "input"),
        *(strip.tile(step, inputs_y, letters[step]) for step in strip.steps),
        part("state", strip.row_name(state_y, "hidden state" if sheet is WIDE else "state", STATE), *state),
        part("gradient", strip.row_name(gradient_y, "gradient", GRADIENT), veiled(*gradient)),
    )


def edges_board(settings: Settings) -> Board:
    sentence = (
        "The hidden state is never reset, so the network can carry a letter across an edge. "
        f"But the gradient stays inside its <b>window of {counted(settings.window, 'step')}</b>."
    )
    wide, narrow = (edges_drawing(settings, sheet) for sheet in (WIDE, NARROW))
    picture = Picture("edges", "What crosses the edge of a window", sentence, wide, narrow=narrow)
    last, first = (coloured(f"h_{{{step}}}", "hidden") for step in (settings.window, settings.window + 1))
    worked = equation(
        rf"\text{{Forward: }} {first} = \text{{cell}}(\text{{detach}}({last}),\ x_{{{settings.window + 1}}})",
        caption="The first step of window 2 uses the last state of window 1.",
    ) + equation(
        r"\text{Backward: }" + coloured(rf"\partial L / \partial h_{{{settings.window}}}", "green") + "= 0",
        caption="<i>L</i> is the loss of window 2. The detached state counts as a constant.",
    )
    return Board([picture], '"edges" 1fr / 1fr', sentence, worked=worked)
