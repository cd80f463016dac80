"""A string of frames collapses to its transcript, in two steps."""

from itertools import accumulate, groupby

from rnnviz.charts.board import Board, Picture, noticed
from rnnviz.charts.drawing import arrow, box, svg, text
from rnnviz.charts.veil import veiled, veiled_label
from rnnviz.core.notation import counted
from rnnviz.lessons.ctc.examples import BLANK_SIGN, alignments_of, read_frames, transcript_of
from rnnviz.lessons.ctc.symbols import alignments_equation, colours_of, drawn, in_quotes

STAGES = ("Network output", "1. Merge repeats", "2. Remove blanks")
TOP, HIGH, APART = 54, 46, 84  # the first row of tiles, a tile's height, and from one row to the next


def drawing(frames: str, left: float, pitch: float, size: float, two_lines: bool = False) -> str:
    """A row of tiles for each stage, `pitch` apart. The labels take the room to the left of them."""
    colours, word, bottom = colours_of(frames), transcript_of(frames), TOP + 2 * APART + 62

    def x(at: float) -> float:
        return left + pitch * (at + 0.5)

    def tile(at: float, stage: int, symbol: str) -> str:
        y, large = TOP + APART * stage, min(34, 0.8 * pitch)
        return box(x(at), y, 0.88 * pitch, HIGH, drawn(symbol), colours[symbol], shade=0.3, size=large)

    def down(start: float, end: float, stage: int, symbol: str) -> str:
        y = TOP + APART * stage
        return arrow([(x(start), y - APART + HIGH / 2 + 2), (x(end), y - HIGH / 2 - 3)], colours[symbol], 3)

    parts = [text(0, 14, "Frame", size, "start"), text(0, bottom, "The word", size, "start", bold=True)]
    parts += [text(x(t), 14, str(t + 1), size) for t in range(0, len(frames), 1 if pitch > 1.4 * size else 2)]
    parts.append(text(left + 4, bottom, veiled_label(in_quotes(word)), 1.4 * size, "start", bold=True))
    for stage, heading in enumerate(STAGES):
        lines = heading.rsplit(" ", 1) if two_lines else [heading]
        for row, line in enumerate(lines):
            parts.append(text(0, TOP + APART * stage + 1.2 * size * (row - (len(lines) - 1) / 2), line, size, "start"))
    runs = [(symbol, len(list(run))) for symbol, run in groupby(frames)]
    collapsed = []
    for (symbol, length), end in zip(runs, accumulate(length for _, length in runs), strict=True):
        middle = end - (length + 1) / 2
        for t in range(end - length, end):
            parts.append(tile(t, 0, symbol))
            collapsed.append(down(t, middle + 0.3 * (t - middle) / length, 1, symbol))
        collapsed.append(tile(middle, 1, symbol))
        if symbol != BLANK_SIGN:
            collapsed += [down(middle, middle, 2, symbol), tile(middle, 2, symbol)]
    return svg(left + max(pitch * len(frames), 6 * size) + 4, bottom + 22, *parts, veiled(*collapsed))


def board(typed_frames: str) -> Board:
    frames, notice = read_frames(typed_frames)
    word = transcript_of(frames)
    count, length = alignments_of(word, len(frames)), counted(len(frames), "frame")
    sentence = f"This string spells <b>{in_quotes(word)}</b>. " + (
        f"It is one of <b>{count:,} alignments</b>: the strings of {length} that all spell {in_quotes(word)}."
        if count > 1
        else f"It is the only <b>alignment</b>: no other string of {length} does."
    )
    wide, narrow = drawing(frames, 220, min(84, 960 / len(frames)), 24), drawing(frames, 76, 27, 14, two_lines=True)
    picture = Picture("collapse", "How CTC turns the network's output into a word", sentence, wide, narrow=narrow)
    worked = alignments_equation(len(frames), word)
    return Board([picture], '"collapse" 1fr / 1fr', noticed(notice, sentence), "", worked)
