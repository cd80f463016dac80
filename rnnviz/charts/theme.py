"""One colour for each cell and each gate, everywhere.

They come from the palettes of Okabe and Ito and of Paul Tol, which are safe for colour-blind readers,
and are mid-tones, which show on a light or a dark page. The browser swaps INK for the page's text colour.
"""

INK = "#1a1a1b"
GREY = "#858585"
GRID = "rgba(133,133,133,0.22)"
BLUE, ORANGE, VERMILION, GREEN, PURPLE, SKY = "#1a80c4", "#E69F00", "#D55E00", "#009E73", "#CC79A7", "#56B4E9"

CELL_COLOURS = {"rnn": VERMILION, "gru": GREEN, "lstm": BLUE, "biased": PURPLE, "lstm1997": SKY}
DESIGN_COLOURS = {"cnn": "#999933", "attention": ORANGE, "scan": "#7565d6"}  # what a cell is compared with
GATE_COLOURS = {
    "forget": "#c2569a",
    "update": "#c2569a",  # a GRU's forget gate
    "input": ORANGE,
    "reset": SKY,
    "candidate": "#999933",
    "output": "#2fa392",
    "cell": "#7565d6",
    "hidden": "#cc5566",
}
# By name, for a symbol in an equation.
COLOURS = CELL_COLOURS | DESIGN_COLOURS | GATE_COLOURS
COLOURS |= {"blue": BLUE, "orange": ORANGE, "vermilion": VERMILION, "green": GREEN, "purple": PURPLE, "sky": SKY}
COLOURS |= {"grey": GREY}


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:g})"


def swatch(colour: str) -> str:
    return f'<span class="swatch" style="background:{colour}"></span>'
