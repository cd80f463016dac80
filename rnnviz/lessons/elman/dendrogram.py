"""The tree of words, with nouns and verbs coloured after the clustering is done."""

import numpy as np

from rnnviz.charts.board import Chart
from rnnviz.charts.heatmap import category_axis
from rnnviz.charts.marks import axis, bars, frame, line
from rnnviz.charts.theme import BLUE, GREY, INK, ORANGE, faded
from rnnviz.lessons.elman.language import LEXICON, NOUNS, WORDS
from rnnviz.lessons.elman.word_tree import IS_NOUN, Branch, classes_found

COLOURS = {"mixed": GREY, "nouns": BLUE, "verbs": ORANGE}


def _kind(branch: Branch) -> str:
    nouns = sum(IS_NOUN[word] for word in branch.words)
    return "nouns" if nouns == len(branch.words) else "mixed" if nouns else "verbs"


def dendrogram(tree: Branch, tallest: float, summary: str) -> Chart:
    strokes: dict[str, list[tuple[float, float]]] = {kind: [] for kind in COLOURS}

    def draw(branch: Branch) -> float:
        """Returns where the branch's stem stands. NaN lifts the pen."""
        if not branch.halves:
            return tree.words.index(branch.words[0])
        stems = [draw(half) for half in branch.halves]
        middle = sum(stems) / 2
        for half, x in zip(branch.halves, stems, strict=True):
            strokes[_kind(half)] += [(x, half.height), (x, branch.height), (middle, branch.height), (np.nan, np.nan)]
        return middle

    draw(tree)
    traces = []
    for kind, corners in strokes.items():
        x, y = np.reshape(corners, (-1, 2)).T.round(3)
        traces.append(line(kind, x, y, COLOURS[kind], mode="lines", meta=None, hoverinfo="y"))
    found, band = classes_found(tree), 0.11 * tallest
    middles = [np.mean([tree.words.index(WORDS.index(word)) for word in LEXICON[kind]]) for kind in found]
    shades = [faded(COLOURS["nouns" if kind in NOUNS else "verbs"], 0.25) for kind in found]
    names = {"text": found, "textposition": "inside", "insidetextanchor": "middle", "textfont": {"color": INK}}
    widths = {"width": [len(LEXICON[kind]) - 0.15 for kind in found], "textangle": 0, "hoverinfo": "skip"}
    traces.append(bars("class with a branch of its own", middles, [-band] * len(found), shades, **names, **widths))
    slanted = {"tickangle": None, "autotickangles": [0, -45, -90], "dtick": 1}  # leftwards, where there is a margin
    across = category_axis("", [WORDS[word] for word in tree.words]) | slanted
    up = axis("distance between clusters", -band, 1.04 * tallest, showgrid=False, minallowed=-band, tick0=0)
    layout = frame(across, up, margin={"l": 64, "r": 8, "t": 8, "b": 30})
    return Chart("tree", "Words, clustered by the hidden state that they leave", summary, traces, layout)
