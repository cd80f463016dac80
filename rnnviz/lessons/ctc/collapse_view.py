"""A string of frames collapses to its transcript, in two steps."""

from itertools import accumulate, groupby

from rnnviz.charts.board import Board, Picture, noticed
from rnnviz.charts.drawing import arrow, box, svg, text
from rnnviz.charts.film import filmed
from rnnviz.core.notation import counted
from rnnviz.lessons.ctc.examples import BLANK_SIGN, alignments_of, read_frames, transcript_of
from rnnviz.lessons.ctc.symbols import colours_of, drawn, in_quotes, typed

STAGES = ("the frames", "1. merge repeats", "2. drop blanks")
LEFT, WIDE, HIGH, APART = 134, 760, 56, 112


def board(typed_frames: str) -> Board:
    frames, notice = read_frames(typed_frames)
    runs = [(symbol, len(list(run))) for symbol, run in groupby(frames)]
    merged, word, colours = "".join(symbol for symbol, _ in runs), transcript_of(frames), colours_of(frames)
    pitch = min(76, WIDE / len(frames))

    def tile(at: float, stage: int, symbol: str) -> str:
        x, y = LEFT + pitch * (at + 0.5), 32 + APART * stage
        return box(x, y, 0.88 * pitch, HIGH, drawn(symbol), colours[symbol], shade=0.3, size=min(38, 0.9 * pitch))

    def down(start: float, end: float, stage: int, symbol: str) -> str:
        (x0, x1), y = (LEFT + pitch * (at + 0.5) for at in (start, end)), 32 + APART * stage
        return arrow([(x0, y - APART + HIGH / 2 + 2), (x1, y - HIGH / 2 - 3)], colours[symbol], 3)

    def heading(stage: int) -> list[str]:
        lines = enumerate(STAGES[stage].rsplit(" ", 1))
        return [text(LEFT - 14, 18 + APART * stage + 28 * row, line, 26, "end") for row, line in lines]

    layers = [heading(stage) for stage in range(len(STAGES))]
    for (symbol, length), end in zip(runs, accumulate(length for _, length in runs), strict=True):
        middle = end - (length + 1) / 2
        for t in range(end - length, end):
            layers[0].append(tile(t, 0, symbol))
            layers[1].append(down(t, middle + 0.3 * (t - middle) / length, 1, symbol))
        layers[1].append(tile(middle, 1, symbol))
        if symbol != BLANK_SIGN:
            layers[2] += [down(middle, middle, 2, symbol), tile(middle, 2, symbol)]

    others = alignments_of(word, len(frames)) - 1
    alike = f"So {'do' if others > 1 else 'does'} <b>{counted(others, 'other string')}</b>"
    ending = f"{typed(frames)} collapses to <b>{in_quotes(word)}</b>. "
    ending += f"{alike} of {counted(len(frames), 'frame')}." if others else "No other string of its length does."
    if (wrong_order := transcript_of(frames.replace(BLANK_SIGN, ""))) != word:
        ending += f" Dropping the blanks first would give {in_quotes(wrong_order)}."
    sentences = [
        f"A network names one symbol for each of {counted(len(frames), 'frame')}. The blank means “nothing new”.",
        f"A sound may last several frames, so each run of one symbol counts once: <b>{typed(merged)}</b>.",
        ending,
    ]
    worked = f"<p>{typed(frames)} → {typed(merged)} → <b>{typed(word) if word else 'nothing'}</b></p>"
    boards = []
    for stage, sentence in enumerate(sentences):
        drawing = svg(LEFT + pitch * len(frames) + 8, 290, *(part for layer in layers[: stage + 1] for part in layer))
        picture = Picture("collapse", "From frames to a transcript", sentence, drawing)
        note = "Type any letters, with - for the blank. Only a blank keeps a double letter apart."
        boards.append(Board([picture], '"collapse" 1fr / 1fr', noticed(notice, sentence), note, worked))
    return filmed(boards, STAGES)
