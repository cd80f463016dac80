"""One unit of an LSTM or GRU as SVG, with blanks that the player fills from computed values.

An element with data-now or data-before shows that quantity at the current or the previous step.
One with data-level is stretched to its size.
"""

from rnnviz.charts.drawing import arrow, box, sub, svg, text, wire
from rnnviz.charts.theme import GATE_COLOURS

LETTERS = {"forget": "f", "input": "i", "candidate": "g", "output": "o", "reset": "r", "update": "u"}
BELT, MIDDLE, GATES = 42, 90, 122  # heights of the memory line, the product below it, and the top of the gates
WIDTH, SIZE = 580, 21  # the equations fit in a font as wide as DejaVu Sans
RIGHT = WIDTH - 4


def _value(name: str, when: str = "now") -> str:
    return f'<tspan data-result="" data-{when}="{name}" font-weight="700"></tspan>'


def _wire(path: str, name: str) -> str:
    return wire(path, GATE_COLOURS[name], 3)


def _node(x: float, y: float, sign: str, width: int = 30) -> str:
    return box(x, y, width, 30, sign, corner=15, size=SIZE)


def _gate(x: float, name: str) -> str:
    shape, colour = f'x="{x - 48}" y="{GATES}" width="96" height="32"', GATE_COLOURS[name]
    return (
        f'<rect {shape} fill="{colour}" opacity="0.5" data-result="" data-level="{name}"/>'
        f'<rect {shape} fill="none" stroke="{colour}" stroke-width="3"/>'
        + text(x, GATES + 16, _value(name), SIZE)
        + text(x, GATES + 46, f"{name} {LETTERS[name]}", SIZE)
    )


def _belt(letter: str, name: str) -> str:
    """The line that carries the memory through the step: old × keep + new."""
    return (
        arrow([(4, BELT), (RIGHT, BELT)], GATE_COLOURS[name], 8)
        + text(4, 13, f"{sub(letter, 't−1')} = {_value(name, 'before')}", SIZE, "start")
        + text(RIGHT, 13, f"{sub(letter, 't')} = {_value(name)}", SIZE, "end")
    )


def _equations(*lines: str) -> str:
    return "".join(text(4, 200 + 26 * row, line, SIZE, "start") for row, line in enumerate(lines))


def _lstm() -> str:
    f, i, g, o, c, h = map(_value, ("forget", "input", "candidate", "output", "cell", "hidden"))
    return (
        _wire(f"M56,{GATES}V{BELT}", "forget")
        + _wire(f"M172,{GATES}V{MIDDLE}H232", "input")
        + _wire(f"M292,{GATES}V{MIDDLE}H232V{BELT}", "candidate")
        + _wire(f"M356,{BELT}V{MIDDLE}H422", "cell")
        + _wire(f"M422,{GATES}V{MIDDLE}", "output")
        + arrow([(422, MIDDLE), (RIGHT, MIDDLE)], GATE_COLOURS["hidden"], 5)
        + _belt("c", "cell")
        + text(RIGHT, MIDDLE - 22, f"{sub('h', 't')} = {h}", SIZE, "end")
        + "".join(_node(*node) for node in ((56, BELT, "×"), (232, BELT, "+"), (232, MIDDLE, "×"), (422, MIDDLE, "×")))
        + _node(356, MIDDLE, "tanh", 64)
        + "".join(_gate(*gate) for gate in ((56, "forget"), (172, "input"), (292, "candidate"), (422, "output")))
        + _equations(
            f"{sub('c', 't')} = {f} × {_value('cell', 'before')} + {i} × {g} ≈ {c}",
            f"{sub('h', 't')} = {o} × tanh({c}) ≈ {h}",
        )
    )


def _gru() -> str:
    u, g, h = map(_value, ("update", "candidate", "hidden"))
    return (
        _wire(f"M80,{GATES}V{BELT}M80,{MIDDLE}H260", "update")
        + _wire(f"M260,{GATES}V{BELT}", "candidate")
        + _wire(f"M392,{GATES + 16}H308", "reset")
        + _belt("h", "hidden")
        + "".join(_node(*node) for node in ((80, BELT, "×"), (260, BELT, "+"), (260, MIDDLE, "×")))
        + _node(168, MIDDLE, "1 − u", 74)
        + "".join(_gate(*gate) for gate in ((80, "update"), (260, "candidate"), (440, "reset")))
        + text(440, GATES - 17, "how much h goes into g", SIZE)
        + _equations(
            f"{sub('h', 't')} = u·{sub('h', 't−1')} + (1 − u)·g",
            f"= {u} × {_value('hidden', 'before')} + (1 − {u}) × {g} ≈ {h}",
        )
    )


def diagram(cell: str) -> str:
    return svg(WIDTH, 242, _lstm() if cell == "lstm" else _gru())
