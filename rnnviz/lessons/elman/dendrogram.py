"""The tree of words, with nouns and verbs coloured after the clustering is done."""

import textwrap
from collections.abc import Callable

import numpy as np

from rnnviz.charts.board import Picture
from rnnviz.charts.drawing import Point, patch, svg, text, wire
from rnnviz.charts.theme import BLUE, GREY, ORANGE
from rnnviz.charts.veil import stand_in, veiled
from rnnviz.lessons.elman.language import LEXICON, NOUNS, WORDS
from rnnviz.lessons.elman.word_tree import IS_NOUN, Branch, classes_found

COLOURS = {"mixed": GREY, "nouns": BLUE, "verbs": ORANGE}


def _kind(branch: Branch) -> str:
    nouns = sum(IS_NOUN[word] for word in branch.words)
    return "nouns" if nouns == len(branch.words) else "mixed" if nouns else "verbs"


def strokes(tree: Branch) -> dict[str, list[list[Point]]]:
    """The tree's lines, by the kind of words below them. A point is a place in the row of words, and a distance."""
    lines: dict[str, list[list[Point]]] = {kind: [] for kind in COLOURS}

    def draw(branch: Branch) -> float:
        """Returns where the branch's stem stands."""
        if not branch.halves:
            return tree.words.index(branch.words[0])
        stems = [draw(half) for half in branch.halves]
        middle = sum(stems) / 2
        for half, x in zip(branch.halves, stems, strict=True):
            lines[_kind(half)].append([(x, half.height), (x, branch.height), (middle, branch.height)])
        return middle

    draw(tree)
    return lines


def _wires(lines: dict[str, list[list[Point]]], place: Callable[[float, float], Point], width: float) -> str:
    def path(corners: list[Point]) -> str:
        return "M" + "L".join("{:.0f},{:.0f}".format(*place(*corner)) for corner in corners)

    return "".join(wire("".join(map(path, each)), COLOURS[kind], width) for kind, each in lines.items() if each)


def _unsorted(middle: float, letters: int, size: float) -> str:
    """The words in alphabetical order, in lines of so many letters. Their order in the tree is part of the result."""
    lines = textwrap.wrap(", ".join(sorted(WORDS)), letters)
    return stand_in(*(text(middle, 110 + 1.6 * size * row, line, size) for row, line in enumerate(lines)))


def dendrogram(tree: Branch, tallest: float, summary: str) -> Picture:
    """The words stand in a row, or on a phone in a column. `tallest` is the distance that fills the drawing."""
    lines, left, pitch, row = strokes(tree), 40, 48.8, 21
    wide = [_wires(lines, lambda at, distance: (left + pitch * at, 160 - 154 * distance / tallest), 3)]
    narrow = [_wires(lines, lambda at, distance: (190 - 184 * distance / tallest, 36 + row * at), 2)]
    for at, word in enumerate(tree.words):
        x, lower = left + pitch * at, at % 2  # two rows, so that long words do not meet
        stem = wire([(x, 160), (x, 190)], COLOURS["nouns" if IS_NOUN[word] else "verbs"], 1.5) * lower
        wide += [stem, text(x, 174 + 28 * lower, WORDS[word], 21)]
        narrow.append(text(196, 36 + row * at, WORDS[word], 15, "start"))
    for kind in classes_found(tree):
        middle = float(np.mean([tree.words.index(WORDS.index(word)) for word in LEXICON[kind]]))
        colour, count = COLOURS["nouns" if kind in NOUNS else "verbs"], len(LEXICON[kind])
        x, y = left + pitch * middle, 36 + row * middle
        wide += [patch(x, 236, count * pitch - 4, 30, colour, 0.25, 4), text(x, 236, kind, 21)]
        narrow += [patch(308, y, 96, count * row - 3, colour, 0.25, 4), text(308, y, kind, 15)]
    wide, narrow = [veiled(*wide), _unsorted(600, 70, 24)], [veiled(*narrow), _unsorted(180, 36, 16)]
    for kind, shade, x, anchor in ("nouns", "blue", 0, "start"), ("verbs", "orange", 1200, "end"):
        wide.append(text(x, 14, f"{shade}: {kind}", 22, anchor, COLOURS[kind], bold=True))
        narrow.append(text(120 + x / 10, 10, f"{shade}: {kind}", 16, colour=COLOURS[kind], bold=True))
    forks = [[" ".join(WORDS[word] for word in each.words), each.height] for each in tree.branches() if each.halves]
    return Picture(
        "tree",
        "Words that leave similar hidden states share a branch",
        summary,
        svg(1200, 254, *wide),
        [["words", "distance"], *forks],
        narrow=svg(360, 30 + row * len(WORDS), *narrow),
    )
