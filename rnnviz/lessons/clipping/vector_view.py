"""What clipping does to a gradient of two numbers."""

import math

import numpy as np

from rnnviz.cells import bptt
from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import PEN, Point, arrow, part, patch, svg, text, wire
from rnnviz.charts.theme import BLUE, GREY, VERMILION
from rnnviz.charts.veil import veiled, veiled_label
from rnnviz.core.arrays import Array
from rnnviz.core.notation import digits_apart, exact, readable
from rnnviz.lessons.clipping.symbols import CLIPPING_RULE, rate, update_equation, update_size

LONGEST, SHORTEST = 2.6, 0.15  # the arrows that are drawn to scale, in radii


def arrows(unit: Array, norm: float, clip: float | None, origin: Point, radius: float, size: float) -> list[str]:
    """The threshold as a circle, with the gradient before and after. An arrow that would not fit has a gap in it."""
    (x, y), (right, up), thickness = origin, unit.tolist(), radius / 16

    def along(radii: float) -> Point:
        return x + radii * radius * right, y - radii * radius * up

    def vector(radii: float, colour: str, width: float) -> str:
        if radii < SHORTEST:
            return patch(x, y, 2 * width, 2 * width, colour, corner=width)
        return arrow([origin, along(radii)], colour, width)

    room = min(LONGEST, (y - size) / (radius * up))
    length = norm / clip if clip else room
    tip = along(min(length, room))
    if length > room:
        before = wire([origin, along(room - 0.85)], VERMILION, 1.6 * thickness)
        before += "".join(patch(*along(room - back), thickness, thickness, VERMILION, corner=9) for back in (0.7, 0.55))
        before += arrow([along(room - 0.4), tip], VERMILION, 1.6 * thickness)
    else:
        before = vector(length, VERMILION, 1.6 * thickness)
    if length > 1.4:
        before += text(tip[0] + size / 2, tip[1], "gradient", size, "start", VERMILION, bold=True)
    if clip is None:
        return [part("gradient", before)]
    ring = f"M{x - radius:g},{y:g}" + "".join(f"a{radius:g},{radius:g} 0 1 0 {way * radius:g},0" for way in (2, -2))
    circle = patch(x, y, 2 * radius, 2 * radius, GREY, 0.15, radius) + wire(ring, GREY, dashed=True)
    circle += wire([origin, (x - radius, y)], GREY) + text(x, y + 0.3 * radius, "threshold", size)
    circle += text(x, y + 0.3 * radius + 1.15 * size, exact(clip), size)
    after = vector(min(length, 1), BLUE, thickness * (1.7 if length > 1 else 0.9))
    if length > 1.4:
        after += text(x + radius + size / 3, along(1)[1] + size, "after clipping", size, "start", BLUE, bold=True)
    return [circle, part("gradient", before), part("clipped", veiled(after))]


def written(vector: Array) -> str:
    entries = (readable(entry).replace(",", "") for entry in vector.tolist())  # here a comma parts the entries
    return f"({', '.join(entries)}), norm {readable(math.hypot(*vector))}"


def vector_board(direction: str, norm: float, clip: float | None, lr: float) -> Board:
    entries = np.array(direction.split(":"), float)
    unit = entries / math.hypot(*entries)
    gradient = norm * unit
    clipped = bptt.clip({"g": gradient}, clip or math.inf)["g"]
    step = f"At a learning rate of {rate(lr)}, the update size is <b>{readable(update_size(lr, norm, clip))}</b>."
    if clip is None:
        rule, verdict = "Clipping is off.", "Nothing changes."
        sentence = f"Clipping is off, so the norm stays <b>{readable(norm)}</b>. {step}"
    elif norm > clip:
        rule, verdict = f"Too long: multiply by {exact(clip)} / {exact(norm)}.", "The same direction, but shorter."
        long = readable(norm, digits_apart(norm, clip))
        sentence = (
            f"Clipping shortens the norm from {long} to <b>{exact(clip)}</b>, and <b>keeps the direction</b>. {step}"
        )
    else:
        rule, verdict = "It is not longer than the threshold.", "Nothing changes."
        sentence = (
            f"After clipping, the norm is still <b>{readable(norm)}</b>. Clipping <b>never makes a gradient longer</b>."
        )
    lines = [
        (f"Gradient: {written(gradient)}", VERMILION),
        (veiled_label(rule), PEN),
        (f"After clipping: {veiled_label(written(clipped))}", BLUE),
        (veiled_label(verdict), PEN),
    ]

    def words(x: float, top: float, apart: float, size: float) -> list[str]:
        return [
            text(x, top + row * apart, line, size, "start", colour, bold=colour != PEN and size > 20)
            for row, (line, colour) in enumerate(lines)
        ]

    wide = svg(1200, 320, *arrows(unit, norm, clip, (130, 205), 108, 22), *words(490, 70, 58, 25))
    narrow = svg(360, 264, *arrows(unit, norm, clip, (110, 112), 58, 14), *words(0, 188, 21, 13))
    records: list[tuple[str | float, ...]] = [("vector", "first entry", "second entry", "norm", "update size")]
    records += [
        (name, *vector.tolist(), math.hypot(*vector), lr * math.hypot(*vector))
        for name, vector in (("gradient", gradient), ("after clipping", clipped))
    ]
    picture = Picture("vector", "A gradient, before and after clipping", sentence, wide, records, narrow=narrow)
    return Board([picture], '"vector" 1fr / 1fr', sentence, worked=CLIPPING_RULE + update_equation(lr, norm, clip))
