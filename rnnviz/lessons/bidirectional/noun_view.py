"""One word of the sentence: what each model has read when it answers, and the answer."""

import numpy as np

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import PEN, arrow, box, patch, svg, text, wire
from rnnviz.charts.theme import GREY
from rnnviz.charts.veil import given_shapes, veiled, veiled_label
from rnnviz.core.arrays import Array
from rnnviz.core.notation import percent
from rnnviz.lessons.bidirectional.experiment import Result, Settings
from rnnviz.lessons.bidirectional.sentences import AMBIGUOUS, TAGS
from rnnviz.lessons.bidirectional.wording import COLOURS, SENSE_COLOURS, TITLES, comparison, focus, with_notices, worked

WIDTH, ANSWER_WIDTH, HEIGHT, APART = 780, 390, 300, 160  # APART is from one model to the next
SIZE, GAP = 24, 34  # of the text, and between two words
SURE = 0.7  # a lower probability counts as a guess
HEADINGS = ("Forward only: reads from left to right", "Bidirectional: also reads from right to left")


def reading_picture(words: tuple[str, ...], at: int) -> Picture:
    """Each model's row of words, with arrows along which the state comes to word `at`."""
    widths = np.array([0.56 * SIZE * len(word) + 20 for word in words])
    scale = min(1, (WIDTH - 6) / (widths.sum() + GAP * (len(words) - 1)))
    rights = 3 + scale * (np.cumsum(widths + GAP) - GAP)
    lefts, parts = rights - scale * widths, []
    for model, heading in enumerate(HEADINGS):
        y = 70 + APART * model
        parts.append(text(0, y - 52, heading, SIZE, "start", bold=True))
        for place, (word, left, right) in enumerate(zip(words, lefts, rights, strict=True)):
            later, x = place > at, (left + right) / 2
            if later and not model:
                parts.append(text(x, y, word, SIZE * scale, colour=GREY))
                continue
            colour, outline, shade = (PEN, 4, 0) if place == at else (COLOURS[later], 2, 0.2)
            parts.append(box(x, y, right - left, 44, word, colour, shade=shade, size=SIZE * scale, outline=outline))
            if place != at:
                ends = (left, rights[place - 1] + 2) if later else (right, lefts[place + 1] - 2)
                parts.append(arrow([(end, y) for end in ends], colour, 4 * scale))
        if at + 1 < len(words):
            left, right = lefts[at + 1], rights[-1]
            parts.append(wire([(left, y + 27), (left, y + 35), (right, y + 35), (right, y + 27)], GREY))
            x = min((left + right) / 2, WIDTH - 110)
            parts.append(text(x, y + 52, "read backwards" if model else "not read yet", SIZE))
    title = f"What each model has read when it tags “{words[at]}”"
    summary = f"{title}. Only the bidirectional model has read the later words."
    return Picture("reading", title, summary, svg(WIDTH, HEIGHT, given_shapes(*parts)))


def answers_picture(word: str, beliefs: Array, summary: str) -> Picture:
    """Each model's two likeliest tags, from beliefs[model, tag]."""
    parts, records = [], list[list[str | float]]([["model", "tag", "probability"]])
    for model, (title, belief) in enumerate(zip(TITLES, beliefs, strict=True)):
        verdict = f"“{TAGS[belief.argmax()]}”" if belief.max() >= SURE else "cannot tell"
        parts.append(text(0, 18 + APART * model, f"{title}: {veiled_label(verdict)}", SIZE, "start", bold=True))
        for row, tag in enumerate((0, 1) if word in AMBIGUOUS else np.argsort(-belief)[:2]):
            y, length = 62 + APART * model + 42 * row, 170 * belief[tag]
            parts += [
                text(100, y, TAGS[tag] if word in AMBIGUOUS else veiled_label(TAGS[tag]), SIZE, "end"),
                patch(195, y, 170, 32, GREY, 0.15),
                veiled(
                    patch(110 + length / 2, y, length, 32, SENSE_COLOURS.get(TAGS[tag], GREY)),
                    text(288, y, percent(belief[tag]).replace("over ", ">").replace("under ", "&lt;"), SIZE, "start"),
                ),
            ]
            records.append([title, TAGS[tag], float(belief[tag])])
    return Picture("answers", f"Its answer for “{word}”", summary, svg(ANSWER_WIDTH, HEIGHT, *parts), records)


def board(settings: Settings, result: Result) -> Board:
    at, sentence = focus(result), comparison(result)
    panels = [reading_picture(result.words, at), answers_picture(result.words[at], result.beliefs[:, at], sentence)]
    return Board(panels, '"reading answers" 1fr / 2fr 1fr', with_notices(result, sentence), "", worked(result))
