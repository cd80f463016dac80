"""One step of an LSTM unit or a GRU unit as a diagram, with the values on its wires.

A layout gives each node's place. The memory runs from left to right on a wide screen, and downwards on a phone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rnnviz.charts.board import Json
from rnnviz.charts.drawing import Point, arrow, box, part, patch, sub, svg, text, wire
from rnnviz.charts.theme import GATE_COLOURS, GREY
from rnnviz.charts.veil import stand_in, veiled, veiled_label
from rnnviz.core.notation import against_one, percent, readable
from rnnviz.lessons.lstm.experiment import Settings

CELL, HIDDEN = GATE_COLOURS["cell"], GATE_COLOURS["hidden"]
PLAIN = 3  # the width of a wire whose value is hidden


def number(value: float, digits: int = 3) -> str:
    """A value of the cell. Terms that cancel give 0, and not the rounding error of the gates."""
    return readable(round(value, 13), digits)


def amount(gate: float) -> str:
    return {0.0: "nothing", 1.0: "all"}.get(gate) or percent(gate)


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    size: float  # of the text; the shapes scale with it
    at: dict[str, Point]

    @property
    def upright(self) -> bool:
        return self.height > self.width

    @property
    def card(self) -> Point:
        """The width and height of a gate or a state."""
        return 8.6 * self.size, 3.1 * self.size

    def flow(self, names: str, colour: str, value: float, ends_at_card: bool = False, is_result: bool = False) -> str:
        """An arrow through the named places, as thick as its value is large. It stops at the edge of the last."""
        *route, (x, y) = (self.at[name] for name in names.split())
        angle = math.atan2(y - route[-1][1], x - route[-1][0])
        half_width, half_height = (side / 2 for side in self.card) if ends_at_card else (self.size, self.size)
        end = x - half_width * math.cos(angle), y - half_height * math.sin(angle)
        shape = arrow([*route, end], colour, self.thickness(value), dashed=abs(value) < 1e-13)
        return veiled(shape) + stand_in(arrow([*route, end], colour, PLAIN)) if is_result else shape

    def thickness(self, value: float) -> float:
        return 2 + 0.3 * self.size * min(abs(value), 3)

    def node(self, name: str, sign: str) -> str:
        width = self.size * (2 if len(sign) == 1 else 3.4)
        return box(*self.at[name], width, 2 * self.size, sign, size=self.size * 1.1, corner=self.size)

    def value(self, name: str, value: float, colour: str) -> str:
        """A number that stands on a wire."""
        width = self.size * (0.9 + 0.55 * len(label := number(value)))
        style: Json = {"colour": colour, "size": self.size, "corner": 5, "outline": 1.5}
        blank = box(*self.at[name], 2 * self.size, 1.5 * self.size, "?", **style)
        return veiled(box(*self.at[name], width, 1.5 * self.size, label, **style)) + stand_in(blank)

    def _words(self, name: str, title: str, formula: str) -> str:
        (x, y), size = self.at[name], self.size
        return text(x, y - 0.7 * size, title, size) + text(x, y + 0.55 * size, formula, 1.15 * size, bold=True)

    def state(self, name: str, title: str, symbol: str, value: float, colour: str) -> str:
        frame = box(*self.at[name], *self.card, colour=colour, shade=0.16, outline=3)
        written = number(value) if name == "old" else veiled_label(number(value))
        return frame + self._words(name, title, f"{symbol} = {written}")

    def gate(self, name: str, title: str, symbol: str, value: float, effect: str) -> str:
        """A box that is filled as far as the gate is open, with what it does below."""
        (x, y), (width, height), colour = self.at[name], self.card, GATE_COLOURS[name]
        filled = width * abs(value)
        return (
            box(x, y, width, height, colour=colour, outline=3)
            + patch(x - (width - filled) / 2, y, filled, height, colour, 0.3, 7)
            + self._words(name, title, f"{symbol} = {against_one(value)}")
            + text(x, y + height / 2 + 0.85 * self.size, effect, self.size)
        )

    def highway(self, symbol: str, factor: float, colour: str) -> str:
        """The way back, beside the memory's line."""
        x, y = self.at["highway"]
        way, times = arrow([self.at["leaves"], self.at["arrives"]], colour, 4), against_one(factor)
        lines: Sequence[str] = ["gradient", "highway", f"× {times}"]
        if not self.upright:
            lines = [f"gradient highway: on its way back, the gradient is multiplied only by {symbol} = {times}"]
        width, line = self.size * (1.2 + 0.5 * max(map(len, lines))), 1.2 * self.size
        rows = (text(x, y + line * (row - (len(lines) - 1) / 2), each, self.size) for row, each in enumerate(lines))
        *heading, rule = rows
        plate = box(x, y, width, line * (len(lines) + 0.4), colour=colour, shade=0.1)
        asked = "× ?" if self.upright else "gradient highway: on its way back, the gradient is multiplied by what?"
        question = text(x, y + line * (len(lines) - 1) / 2, asked, self.size)
        return part("highway", way, plate, *heading, veiled(rule), stand_in(question))

    def backdrop(self) -> str:
        return "" if self.upright else patch(600, 189, 824, 278, GREY, 0.09, 18)


# fmt: off
WIDE = Layout(1200, 332, 19, {
    "arrives": (90, 22), "highway": (600, 22), "leaves": (1110, 22),
    "old": (86, 88), "keep": (290, 88), "kept": (420, 88), "sum": (585, 88), "branch": (770, 88), "new": (1114, 88),
    "added": (585, 141), "left": (487, 186), "store": (585, 186), "right": (683, 186),
    "forget": (290, 262), "input": (487, 262), "candidate": (683, 262), "output": (912, 262),
    "tanh": (770, 136), "bend": (770, 186), "squashed": (828, 186), "read": (912, 186), "hidden": (1114, 186),
})
NARROW = Layout(360, 590, 14, {
    "arrives": (319, 60), "highway": (319, 160), "leaves": (319, 320),
    "old": (250, 26), "keep": (250, 96), "kept": (250, 152), "sum": (250, 254), "branch": (250, 372), "new": (250, 350),
    "added": (189, 254), "left": (140, 196), "store": (140, 254), "right": (140, 312),
    "forget": (63, 96), "input": (63, 196), "candidate": (63, 312), "output": (63, 494),
    "tanh": (250, 404), "bend": (250, 430), "squashed": (250, 444), "read": (250, 494), "hidden": (250, 564),
})
WIDE_GRU = Layout(1200, 332, 19, WIDE.at | {
    "update": (290, 262), "fork": (290, 186), "rest": (487, 186), "store": (700, 186), "added": (700, 141),
    "sum": (700, 88), "kept": (487, 88), "candidate": (880, 262), "right": (880, 186),
})
NARROW_GRU = Layout(360, 380, 14, NARROW.at | {"update": (63, 96), "fork": (140, 96), "rest": (140, 176)})
# fmt: on


def _memory(layout: Layout, title: str, letter: str, old: float, kept: float, new: float, colour: str) -> str:
    """The line that carries the memory through the step: old × gate + added."""
    return (
        layout.flow("old keep", colour, old)
        + layout.flow("keep sum", colour, kept, is_result=True)
        + layout.flow("sum new", colour, new, ends_at_card=True, is_result=True)
        + layout.state("old", f"old {title}", sub(letter, "t−1"), old, colour)
        + layout.node("keep", "×")
        + layout.value("kept", kept, colour)
        + layout.node("sum", "+")
        + layout.state("new", f"new {title}", sub(letter, "t"), new, colour)
    )


def _storing(layout: Layout, candidate: float, added: float) -> str:
    """From the candidate to the sum."""
    colour = GATE_COLOURS["candidate"]
    return (
        layout.flow("candidate right store", colour, candidate)
        + layout.flow("store sum", colour, added, is_result=True)
        + layout.node("store", "×")
        + layout.value("added", added, colour)
        + layout.gate("candidate", "candidate", "g", candidate, "a new value")
    )


def lstm_diagram(layout: Layout, s: Settings, h: float, c: float) -> str:
    f, i, o = s.forget_gate, s.input_gate, s.output_gate
    forget = part(
        "forget",
        layout.flow("forget keep", GATE_COLOURS["forget"], f),
        layout.gate("forget", "forget gate", "f", f, f"keeps {veiled_label(amount(f))}"),
    )
    store = part(
        "input",
        layout.flow("input left store", GATE_COLOURS["input"], i),
        layout.gate("input", "input gate", "i", i, f"stores {veiled_label(amount(i))}"),
        _storing(layout, s.candidate, i * s.candidate),
    )
    read = part(
        "output",
        veiled(wire([layout.at["branch"], layout.at["tanh"]], CELL, layout.thickness(c), dashed=number(c) == "0")),
        stand_in(wire([layout.at["branch"], layout.at["tanh"]], CELL, PLAIN)),
        layout.flow("tanh bend read", CELL, math.tanh(c), is_result=True),
        layout.flow("output read", GATE_COLOURS["output"], o),
        layout.flow("read hidden", HIDDEN, h, ends_at_card=True, is_result=True),
        layout.node("tanh", "tanh"),
        layout.value("squashed", math.tanh(c), CELL),
        layout.node("read", "×"),
        layout.gate("output", "output gate", "o", o, f"reads {veiled_label(amount(o))}"),
        layout.state("hidden", "hidden state", sub("h", "t"), h, HIDDEN),
    )
    memory = _memory(layout, "cell state", "c", s.c_prev, f * s.c_prev, c, CELL)
    highway = layout.highway("f", f, GATE_COLOURS["forget"])
    return svg(layout.width, layout.height, layout.backdrop(), forget, store, read, memory, highway)


def gru_diagram(layout: Layout, s: Settings, h: float) -> str:
    u, colour = s.update_gate, GATE_COLOURS["update"]
    update = part(
        "update",
        layout.flow("update keep", colour, u),
        wire([layout.at["fork"], layout.at["rest"]], colour, layout.thickness(u), dashed=not u),
        layout.flow("rest store", colour, 1 - u, is_result=True),
        layout.node("rest", "1 − u"),
        layout.gate("update", "update gate", "u", u, f"keeps {veiled_label(amount(u))}"),
        _storing(layout, s.candidate, (1 - u) * s.candidate),
    )
    memory = _memory(layout, "hidden state", "h", s.h_prev, u * s.h_prev, h, HIDDEN)
    return svg(layout.width, layout.height, layout.backdrop(), update, memory, layout.highway("u", u, colour))
