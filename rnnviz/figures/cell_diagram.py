"""One unit of an LSTM or GRU as SVG, with blanks that the player fills from computed values.

An element with data-now or data-before shows that quantity at the current or the previous step.
One with data-level is stretched to its size.
"""

from rnnviz.figures.theme import GATE_COLOURS

LETTERS = {"forget": "f", "input": "i", "candidate": "g", "output": "o", "reset": "r", "update": "u"}
BELT, MIDDLE, GATES = 46, 104, 150  # heights of the memory line, the product below it, and the top of the gates


def _text(x: float, y: float, content: str, size: int = 19, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" font-size="{size}" text-anchor="{anchor}">{content}</text>'


def _value(name: str, when: str = "now") -> str:
    return f'<tspan data-{when}="{name}" font-weight="700"></tspan>'


def _step(letter: str, step: str) -> str:
    return f'{letter}<tspan dy="5" font-size="14">{step}</tspan><tspan dy="-5"> </tspan>'


def _wire(path: str, name: str, width: int = 3) -> str:
    return f'<path d="{path}" fill="none" stroke="{GATE_COLOURS[name]}" stroke-width="{width}"/>'


def _arrow(x: float, y: float, name: str) -> str:
    return f'<path d="M{x},{y}l-14,-9v18z" fill="{GATE_COLOURS[name]}"/>'


def _node(x: float, y: float, sign: str, width: int = 30) -> str:
    shape = f'x="{x - width / 2}" y="{y - 15}" width="{width}" height="30" rx="15"'
    return f'<rect {shape} data-paper="" stroke="currentColor" stroke-width="2"/>' + _text(x, y + 6, sign)


def _gate(x: float, name: str) -> str:
    box, colour = f'x="{x - 48}" y="{GATES}" width="96" height="40"', GATE_COLOURS[name]
    return (
        f'<rect {box} fill="{colour}" opacity="0.5" data-level="{name}"/>'
        f'<rect {box} fill="none" stroke="{colour}" stroke-width="3"/>'
        + _text(x, GATES + 28, _value(name), 23)
        + _text(x, GATES + 60, f"{name} {LETTERS[name]}", 17)
    )


def _belt(letter: str, name: str) -> str:
    """The line that carries the memory through the step: old × keep + new."""
    return (
        _wire(f"M4,{BELT}H484", name, 8)
        + _arrow(496, BELT, name)
        + _text(4, 22, f"{_step(letter, 't−1')}= {_value(name, 'before')}", 21, "start")
        + _text(496, 22, f"{_step(letter, 't')}= {_value(name)}", 21, "end")
    )


def _equations(*lines: str) -> str:
    return "".join(_text(4, 242 + 25 * row, text, 19, "start") for row, text in enumerate(lines))


def _lstm() -> str:
    f, i, g, o, c, h = map(_value, ("forget", "input", "candidate", "output", "cell", "hidden"))
    return (
        _wire(f"M56,{GATES}V{BELT}", "forget")
        + _wire(f"M166,{GATES}V{MIDDLE}H221", "input")
        + _wire(f"M276,{GATES}V{MIDDLE}H221V{BELT}", "candidate")
        + _wire(f"M332,{BELT}V{MIDDLE}H392", "cell")
        + _wire(f"M392,{GATES}V{MIDDLE}", "output")
        + _wire(f"M392,{MIDDLE}H484", "hidden", 5)
        + _arrow(496, MIDDLE, "hidden")
        + _belt("c", "cell")
        + _text(496, MIDDLE - 20, f"{_step('h', 't')}= {h}", 21, "end")
        + "".join(_node(*node) for node in ((56, BELT, "×"), (221, BELT, "+"), (221, MIDDLE, "×"), (392, MIDDLE, "×")))
        + _node(332, MIDDLE, "tanh", 58)
        + "".join(_gate(*gate) for gate in ((56, "forget"), (166, "input"), (276, "candidate"), (392, "output")))
        + _equations(
            f"{_step('c', 't')}= f·{_step('c', 't−1')}+ i·g = {f} × {_value('cell', 'before')} + {i} × {g} = {c}",
            f"{_step('h', 't')}= o·tanh {_step('c', 't')}= {o} × tanh({c}) = {h}",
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
        + _text(496, GATES - 12, "how much of h goes into g", 16, "end")
        + _equations(
            f"{_step('h', 't')}= u·{_step('h', 't−1')}+ (1 − u)·g",
            f"= {u} × {_value('hidden', 'before')} + (1 − {u}) × {g} = {h}",
        )
    )


def diagram(cell: str) -> str:
    body = _lstm() if cell == "lstm" else _gru()
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 500 276" fill="currentColor">{body}</svg>'
