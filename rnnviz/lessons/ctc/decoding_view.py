"""Greedy decoding and beam search, on one table of probabilities. A click makes a symbol likelier."""

import math
from dataclasses import replace

from rnnviz.charts.board import Board, Picture, Table, noticed
from rnnviz.charts.drawing import PEN, arrow, box, group, svg, text, wire
from rnnviz.charts.equations import equation
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import BLUE, GREY, ORANGE, swatch
from rnnviz.charts.veil import stand_in, veiled, veiled_html
from rnnviz.core.notation import counted, digits_apart, digits_for, fixed, readable
from rnnviz.lessons.ctc.examples import ALPHABET, Decoded, Transcript, alignments_of, decode, favouring
from rnnviz.lessons.ctc.experiment import PROBS, Settings
from rnnviz.lessons.ctc.symbols import drawn, in_quotes, typed

COLOURS = {"greedy": ORANGE, "beam": BLUE}
LEFT, ACROSS, DOWN, HALF, HIGH = 124, 176, 43, 70, 35  # the pitch of the cells, and half a cell's width


def picture(decoded: Decoded, summary: str) -> Picture:
    frames, classes = decoded.probs.shape
    x = [LEFT + HALF + ACROSS * t for t in range(frames + 1)]
    y = [46 + DOWN * row + 24 * (row >= classes) for row in range(classes + max(map(len, decoded.beams)))]
    parts = [text(0, y[0], "Greedy", 22, "start", bold=True), text(0, y[classes], "Beam", 22, "start", bold=True)]
    parts += [text(LEFT - 18, y[label], drawn(ALPHABET[label]), 24, bold=True) for label in range(classes)]

    def link(t: int, start: int, end: int) -> list[tuple[float, float]]:
        return [(x[t - 1] + HALF, y[start]), (x[t] - HALF, y[end])]

    def cell(t: int, label: int, colour: str, outline: int) -> str:
        p = decoded.probs[t, label]
        return box(x[t], y[label], 2 * HALF, HIGH, readable(p), colour, shade=0.5 * p, size=21, outline=outline)

    best, found = decoded.probs.argmax(axis=1).tolist(), []
    for t, beam in enumerate(decoded.beams):
        parts.append(text(x[t], 12, f"frame {t + 1}", 21))
        for label in range(classes):
            plain = cell(t, label, GREY, 1)
            shown = veiled(cell(t, label, ORANGE, 4)) + stand_in(plain) if label == best[t] else plain
            parts.append(group(shown, attribute=picks("probs", favouring(decoded.probs, t, label))))
        found += [wire(link(t, best[t - 1], best[t]), ORANGE, 4)] if t else []
        for row, (prefix, p) in enumerate(beam, classes):
            for source, (earlier, _) in enumerate(decoded.beams[t - 1] if t else [], classes):
                found += [wire(link(t, source, row), BLUE)] * (earlier in (prefix, prefix[:-1]))
            found += [
                box(x[t], y[row], 2 * HALF, HIGH, "", BLUE, shade=0.7 * p, outline=4 if row == classes else 1),
                text(x[t] - HALF + 8, y[row] - 1, prefix or "“ ”", 21 if len(prefix) < 5 else 17, "start", bold=True),
                text(x[t] + HALF - 6, y[row], fixed(p, 3), 21, "end"),
            ]
    for row, answer in ((best[-1], decoded.greedy), (classes, decoded.beam)):
        found.append(arrow(link(frames, row, row), PEN))
        found.append(text(x[-1] - HALF + 8, y[row] - 1, in_quotes(answer.text), 26, "start", bold=True))
    title = "Greedy keeps the best symbol. The beam keeps the best words"
    return Picture("search", title, summary, svg(x[-1] + HALF + 8, y[-1] + HIGH / 2 + 4, *parts, veiled(*found)))


def verdict(decoded: Decoded) -> str:
    greedy, beam, best = decoded.greedy, decoded.beam, decoded.ranked[0]
    digits = digits_apart(greedy.probability, beam.probability, best.probability, 1)

    def named(transcript: Transcript) -> str:
        name = in_quotes(transcript.text) if transcript.text else "the empty word"
        return f"<b>{name}</b> (probability {readable(transcript.probability, digits)})"

    if greedy.text == beam.text:
        sentence = f"Greedy decoding and beam search agree on {named(beam)}."
    else:
        sentence = f"Greedy decoding gives {named(greedy)}. <b>Beam search</b> finds {named(beam)}."
    if not math.isclose(beam.probability, best.probability):
        return f"{sentence} The beam is too narrow to find the likeliest word, {named(best)}."
    if math.isclose(greedy.probability, best.probability):
        return f"{sentence} No word is more likely."
    return sentence


def transcripts_table(decoded: Decoded) -> Table:
    found = {"greedy": decoded.greedy, "beam": decoded.beam}
    shown = {each.text: each for each in [*decoded.ranked, *found.values()]}.values()
    records: list[list[str | float]] = [["transcript", "best alignment", "all alignments"]]
    rows = []
    for each in shown:
        finders = "<br>".join(
            swatch(COLOURS[name]) + name for name, answer in found.items() if answer.text == each.text
        )
        label = in_quotes(each.text) + (f"<br><small>{finders}</small>" if finders else "")
        rows.append([veiled_html(label), fixed(each.likeliest[0][1], 3), fixed(each.probability, 3)])
        records.append([each.text, each.likeliest[0][1], each.probability])
    return Table("transcripts", "The likeliest words", ["word", "best alignment", "sum of all"], rows, records)


def summed(transcript: Transcript, frames: int) -> str:
    probabilities, count = [p for _, p in transcript.likeliest], alignments_of(transcript.text, frames)
    more = count > len(probabilities)
    numbers = [readable(p, digits_for(sum, probabilities)) for p in probabilities] + [r"\dots"] * more
    listed = ", ".join([typed(alignment) for alignment, _ in transcript.likeliest] + ["…"] * more)
    caption = f"{counted(count, 'alignment')} of {in_quotes(transcript.text)}: {listed}"
    return equation(f"P = {' + '.join(numbers)}", f"= {readable(transcript.probability)}", caption=caption)


def board(probs: str, width: int) -> Board:
    try:
        decoded = decode(probs, width, f"“{Settings.specs()['probs'].label}”")
    except ValueError as problem:
        return replace(board(PROBS, width), sentence=noticed(str(problem), "Until then, this is the opening example."))
    sentence, answers = verdict(decoded), {each.text: each for each in (decoded.greedy, decoded.beam)}
    return Board(
        [picture(decoded, sentence), transcripts_table(decoded)],
        '"search transcripts" 1fr / 5fr 2fr',
        sentence,
        "Click a probability to raise it. The beam adds up only the alignments that it kept. The table adds up all.",
        "".join(summed(each, len(decoded.probs)) for each in answers.values()),
    )
