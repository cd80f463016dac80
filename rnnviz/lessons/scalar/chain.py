"""The chain of states, with a bar for the gradient that arrives at each, and the product written out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rnnviz.charts.drawing import arrow, box, group, part, patch, sub, svg, text, wire
from rnnviz.charts.theme import BLUE, GREY, VERMILION
from rnnviz.charts.veil import sketch_axes, stand_in, veiled, veiled_label

BASELINE, TALLEST = 172, 144  # of the wide drawing's bars
START = ("The gradient", "starts here.")


class Link(NamedTuple):
    """One state of the chain."""

    t: int
    state: str  # its value, if that matters
    log10_gradient: float
    gradient: str
    hop: str  # what happens on the way back to the link before it
    hop_is_result: bool = False


def log10_top(links: Sequence[Link]) -> float:
    """The gradient whose bar would fill the room. The longest bar keeps growing as the gradient does."""
    largest = max(link.log10_gradient for link in links)
    return float(largest - np.log10(1 - 0.25 * 10 ** (-largest / 2)))


def lengths(links: Sequence[Link]) -> list[float]:
    """The bars on one linear scale, as shares of the room."""
    return list(10 ** (np.array([link.log10_gradient for link in links]) - log10_top(links)))


def _name(link: Link) -> str:
    return sub("h", link.t) + f" = {link.state}" * bool(link.state)


def _hop(link: Link) -> str:
    return veiled_label(link.hop) if link.hop_is_result else link.hop


def wide(links: Sequence[Link], product: str, verdict: str) -> str:
    """Time runs to the right, and the gradient comes back to the left."""
    places, heights = np.linspace(170, 990, len(links)), [TALLEST * share for share in lengths(links)]
    half = 56 if links[-1].state else 34
    axis = [
        wire([(100, 10), (100, BASELINE), (1045, BASELINE)], GREY, 1.5),
        group(text(0, 0, "size of the gradient"), attribute='transform="translate(50,92) rotate(-90)"'),
        text(88, BASELINE, "0", anchor="end"),
        sketch_axes((170, BASELINE), (820, 0), (0, -TALLEST), log10_top(links)),
    ]
    if heights[-1] > 18:
        one = BASELINE - heights[-1]
        axis += [veiled(wire([(93, one), (100, one)], GREY, 1.5), text(88, one, "1", anchor="end"))]
    bars, chain = [], []
    for link, x, height in zip(links, places, heights, strict=True):
        bars += [
            patch(x, BASELINE - height / 2, 68, height, VERMILION),
            text(x, BASELINE - height - 15, link.gradient, 22 if link.t else 25, bold=not link.t),
        ]
        chain.append(box(x, 224, 2 * half, 38, _name(link), size=19 if link.state else 22, corner=19))
    for link, earlier, later in zip(links[1:], places, places[1:], strict=False):
        left, right, skips = earlier + half + 4, later - half - 4, link.hop.endswith("steps")
        chain += [
            text((left + right) / 2, 191, _hop(link), 21 if len(link.hop) < 11 else 19, colour=BLUE, bold=True),
            arrow([(right, 215), (left, 215)], VERMILION, 4, skips),
            arrow([(left, 234), (right, 234)], GREY, 1.5, skips),
        ]
    bars = [veiled(*bars), stand_in(text(170, BASELINE - 20, "?", 30, bold=True), text(990, BASELINE - 15, "1", 22))]
    bars += [text(1040, BASELINE - 50 + 22 * row, words, anchor="start") for row, words in enumerate(START)]
    chain += [
        text(1058, 212, "gradient: back", anchor="start", colour=VERMILION, bold=True),
        text(1058, 236, "state: forward", anchor="start"),
    ]
    conclusion = f'{product}<tspan data-result="" dx="24" font-weight="700" fill="{VERMILION}">{verdict}</tspan>'
    return svg(
        1200, 292, *axis, part("bars", *bars), part("hops", *chain), part("product", text(580, 272, conclusion, 24))
    )


def narrow(links: Sequence[Link], product: str, verdict: str) -> str:
    """The gradient starts at the top, and goes down."""
    places, half = np.linspace(254, 14, len(links)), 42 if links[-1].state else 26
    left, middle = 2 * half + 10, half + 2
    bars, chain = [], []
    for link, y, share in zip(links, places, lengths(links), strict=True):
        length = (262 - left) * share
        bars += [
            patch(left + length / 2, y, length, 16, VERMILION),
            text(left + length + 5, y, link.gradient, 14, "start", bold=not link.t),
        ]
        chain.append(box(middle, y, 2 * half, 23, _name(link), size=14, corner=11, outline=1.5))
    for link, earlier, later in zip(links[1:], places, places[1:], strict=False):
        chain += [
            arrow([(middle, later + 12), (middle, earlier - 12)], VERMILION),
            text(left, (earlier + later) / 2, _hop(link), 13, "start", BLUE, bold=True),
        ]
    conclusion = text(180, 286, product, 14), veiled(text(180, 310, verdict, 16, colour=VERMILION, bold=True))
    ends = stand_in(text(left, 254, "?", 16, "start", bold=True), text(left, 14, "1", 14, "start"))
    axes = sketch_axes((left, 254), (0, -240), (262 - left, 0), log10_top(links))
    return svg(360, 324, axes, part("bars", veiled(*bars), ends), part("hops", *chain), part("product", *conclusion))
