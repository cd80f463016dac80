"""One unit of an LSTM or GRU as SVG, with blanks that the player fills from computed values.

An element with data-now or data-before shows that quantity at the current or the previous step.
One with data-level is stretched to its size.
"""

from rnnviz.charts.drawing import arrow, box, sub, svg, text, wire
from rnnviz.charts.theme import GATE_COLOURS

LETTERS = {"forget": "f", "input": "i", "candidate": "g", "output": "o", "reset": "r", "update": "u"}
BELT, MIDDLE, GATES = 46, 104, 150  # heights of the memory line, the product below it, and the top of the gates


def _value(name: str, when: str = "now") -> str:
    return f'<tspan data-{when}="{name}" font-weight="700"></tspan>'


def _wire(path: str, name: str) -> str:
    return wire(path, GATE_COLOURS[name], 3)


def _node(x: float, y: float, sign: str, width: int = 30) -> str:
    return box(x, y, width, 30, sign, corner=15)


def _gate(x: float, name: str) -> str:
    shape, colour = f'x="{x - 48}" y="{GATES}" width="96" height="40"', GATE_COLOURS[name]
    return (
        f'<rect {shape} fill="{colour}" opacity="0.5" data-level="{name}"/>'
        f'<rect {shape} fill="none" stroke="{colour}" stroke-width="3"/>'
        + text(x, GATES + 20, _value(name), 23)
        + text(x, GATES + 54, f"{name} {LETTERS[name]}", 17)
    )


def _belt(letter: str, name: str) -> str:
    """The line that carries the memory through the step: old × keep + new."""
    return (
        arrow([(4, BELT), (496, BELT)], GATE_COLOURS[name], 8)
        + text(4, 15, f"{sub(letter, 't−1')} = {_value(name, 'before')}", 21, "start")
        + text(496, 15, f"{sub(letter, 't')} = {_value(name)}", 21, "end")
    )


def _equations(*lines: str) -> str:
    return "".join(text(4, 236 + 25 * row, line, 19, "start") for row, line in enumerate(lines))


def _lstm() -> str:
    f, i, g, o, c, h = map(_value, ("forget", "input", "candidate", "output", "cell", "hidden"))
    return (
        _wire(f"M56,{GATES}V{BELT}", "forget")
        + _wire(f"M166,{GATES}V{MIDDLE}H221", "input")
        + _wire(f"M276,{GATES}V{MIDDLE}H221V{BELT}", "candidate")
        + _wire(f"M332,{BELT}V{MIDDLE}H392", "cell")
        + _wire(f"M392,{GATES}V{MIDDLE}", "output")
        + arrow([(392, MIDDLE), (496, MIDDLE)], GATE_COLOURS["hidden"], 5)
        + _belt("c", "cell")
        + text(496, MIDDLE - 27, f"{sub('h', 't')} = {h}", 21, "end")
        + "".join(_node(*node) for node in ((56, BELT, "×"), (221, BELT, "+"), (221, MIDDLE, "×"), (392, MIDDLE, "×")))
        + _node(332, MIDDLE, "tanh", 58)
        + "".join(_gate(*gate) for gate in ((56, "forget"), (166, "input"), (276, "candidate"), (392, "output")))
        + _equations(
            f"{sub('c', 't')} = f·{sub('c', 't−1')} + i·g = {f} × {_value('cell', 'before')} + {i} × {g} = {c}",
            f"{sub('h', 't')} = o·tanh {sub('c', 't')} = {o} × tanh({c}) = {h}",
        )
    )


def _gru() -> str:
    u, g, h = map(_value, ("update", "candidate", "hidden"))
    return (
        _wire(f"M80,{GATES}V{BELT}M80,{MIDDLE}H260", "update")
        + _wire(f"M260,{GATES}V{BELT}", "candidate")
        + _wire(f"M382,{GATES + 20}H308", "reset")
        + _belt("h", "hidden")
        + "".join(_node(*node) for node in ((80, BELT, "×"), (260, BELT, "+"), (260, MIDDLE, "×")))
        + _node(168, MIDDLE, "1 − u", 66)
        + "".join(_gate(*gate) for gate in ((80, "update"), (260, "candidate"), (430, "reset")))
        + text(496, GATES - 17, "how much of h goes into g", 16, "end")
        + _equations(
            f"{sub('h', 't')} = u·{sub('h', 't−1')} + (1 − u)·g",
            f"= {u} × {_value('hidden', 'before')} + (1 − {u}) × {g} = {h}",
        )
    )


def diagram(cell: str) -> str:
    return svg(500, 276, _lstm() if cell == "lstm" else _gru())
