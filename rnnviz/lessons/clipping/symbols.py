"""The names, colours and equations that the lesson's views share."""

from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.theme import BLUE, VERMILION
from rnnviz.core.notation import digits_for, exact, readable

COLOURS = {"unclipped": VERMILION, "clipped": BLUE}
RAW, CLIPPED = coloured("g", "vermilion"), coloured(r"\hat g", "blue")
CLIPPING_RULE = equation(
    rf"{CLIPPED} = {RAW} \times \min\left(1,\ \frac{{\text{{threshold}}}}{{\lVert {RAW} \rVert}}\right)",
    caption="<i>g</i> is the gradient, ‖<i>g</i>‖ is its norm, and <i>ĝ</i> is the gradient after clipping.",
)


def treatment(clip: float | None) -> str:
    return "Without clipping" if clip is None else f"With clipping at {exact(clip)}"


def rate(lr: float) -> str:
    """A learning rate with all its digits, and a small one as a power of ten."""
    return readable(lr, digits_for(lambda lr: lr, lr, result=exact, least=2))


def update_size(lr: float, norm: float, clip: float | None) -> float:
    """How far one step of SGD moves the weights."""
    return lr * min(norm, clip or norm)


def update_equation(lr: float, norm: float, clip: float | None, caption: str = "") -> str:
    digits = digits_for(lambda norm: update_size(lr, norm, clip), norm, least=4)
    raw = coloured(readable(norm, digits), "vermilion")
    symbol, length = (RAW, raw) if clip is None else (CLIPPED, rf"\min({raw},\ {exact(clip)})")
    return equation(
        r"\text{update size}",
        rf"= \text{{learning rate}} \times \lVert {symbol} \rVert",
        rf"= {rate(lr)} \times {length}",
        f"= {readable(update_size(lr, norm, clip))}",
        caption=caption,
    )
