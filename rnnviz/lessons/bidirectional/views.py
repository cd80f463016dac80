"""The boards of the bidirectional lesson."""

from dataclasses import replace
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Chart, Picture, Text, View, drawn_from, noticed
from rnnviz.charts.curves import median_and_range, over_seeds
from rnnviz.charts.drawing import arrow, box, group, patch, svg, text
from rnnviz.charts.film import filmed
from rnnviz.charts.heatmap import category_axis, heatmap
from rnnviz.charts.marks import Rule, axis, count_axis, frame, label, line, spread
from rnnviz.charts.theme import CELL_COLOURS, GREEN, GREY, INK, ORANGE, PURPLE
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, fixed, percent
from rnnviz.core.plan import Plan
from rnnviz.lessons.bidirectional import experiment, sentences
from rnnviz.lessons.bidirectional.experiment import MODELS, Result, Settings, unfamiliar
from rnnviz.lessons.bidirectional.sentences import AMBIGUOUS, CUES, TAGS, WORD_SENSES, WORDS, difference

NAMES = ("forward", "both")  # of each model's panel
COLOURS = (CELL_COLOURS["lstm"], PURPLE)  # by model
SENSE_COLOURS = dict(zip(WORD_SENSES, (GREEN, ORANGE), strict=True))
WIDTH, HEIGHT, BAR_LEFT, BAR_WIDTH = 420, 340, 168, 248
SLANTED = {"tickangle": -45}  # words side by side would overlap on a phone
ADVICE = f"Use 1 to {sentences.MOST_WORDS} words from the list under Beliefs."
REVISION = 0.1  # a belief that moves by more counts as revised


def focus(result: Result) -> int:
    """The word that the two models differ on most: one with two senses, if there is any."""
    return int(np.argmax(difference(*result.beliefs) + 2 * np.isin(result.words, AMBIGUOUS)))


def with_notices(result: Result, sentence: str) -> str:
    return noticed(result.notice, noticed(unfamiliar(result.words), sentence), ADVICE)


def likeliest(belief: Array) -> str:
    return f"{percent(belief.max())} {TAGS[belief.argmax()]}"


def belief_bar(belief: Array, y: float, height: float, size: float) -> str:
    """The two senses in their colours, and all other tags together in grey."""
    others = belief[len(WORD_SENSES) :]
    shares = [(tag, share, share) for tag, share in zip(WORD_SENSES, belief, strict=False)]
    shares.append((TAGS[len(WORD_SENSES) + others.argmax()], others.max(), others.sum()))
    left, parts = float(BAR_LEFT), []
    for tag, share, whole in shares:
        width, sense = BAR_WIDTH * whole, tag in WORD_SENSES
        if width > 0.5:
            parts.append(
                patch(left + width / 2, y, width, height, SENSE_COLOURS.get(tag, GREY), 0.6 if sense else 0.15)
            )
        caption = f"{tag} {percent(share)}" if sense or share < 0.995 else tag
        fitting = min(size, width / (0.56 * len(caption)))
        if fitting >= 12:
            parts.append(text(left + width / 2, y, caption, round(fitting, 1), bold=sense))
        left += width
    return "".join(parts)


def tagged_picture(result: Result, model: int, last: int, outline_revised: bool = False) -> Picture:
    """A row for each word: the word, its state in each direction, and the belief. Words after `last` are to come."""
    words, beliefs = result.words, result.streamed[model, last]
    pitch = min(50, HEIGHT / len(words))
    y, size, radius = pitch * (np.arange(len(words)) + 0.5), min(23, round(0.75 * pitch)), pitch / 6
    parts = []
    for row, word in enumerate(words):
        parts.append(
            group(text(104, y[row], word, size, "end", bold=word in AMBIGUOUS), opacity=1 if row <= last else 0.25)
        )
    for row in range(last + 1):
        for direction, x in enumerate((124, 150) if model else (137,)):
            parts.append(box(x, y[row], 2 * radius, 2 * radius, colour=COLOURS[model], shade=0.6, corner=radius))
            if row:
                link = [(x, y[row - 1] + radius), (x, y[row] - radius)]
                parts.append(arrow(link[::-1] if direction else link, COLOURS[model]))
        if outline_revised and row in revised(result, model, last):
            parts.append(box(BAR_LEFT + BAR_WIDTH / 2, y[row], BAR_WIDTH + 4, 0.8 * pitch + 4, outline=4, corner=2))
        parts.append(belief_bar(beliefs[row], y[row], 0.8 * pitch, size))
    told = [f"{word}: {likeliest(belief)}" for word, belief in zip(words[: last + 1], beliefs, strict=False)]
    title = MODELS[model].capitalize()
    return Picture(NAMES[model], title, f"{title}. {', '.join(told)}.", svg(WIDTH, HEIGHT, *parts))


def vocabulary() -> Text:
    groups = [f"<p><b>{k.capitalize()}</b><br>{', '.join(words)}</p>" for k, words in sentences.VOCABULARY.items()]
    return Text("words", "The words they know", "".join(groups))


def worked(result: Result) -> str:
    at, length = focus(result), len(result.words)
    t, forward, both = at + 1, *(likeliest(belief) for belief in result.beliefs[:, at])
    ahead, back = escape(" ".join(result.words[:t])), escape(" ".join(reversed(result.words[at:])))
    return (
        f"<p>forward only: softmax(W·h<sub>{t}</sub><sup>→</sup> + b) = <b>{forward}</b> "
        f"<small>h<sup>→</sup> has read words 1 to {t}: {ahead}</small></p>"
        f"<p>both ways: softmax(W·[h<sub>{t}</sub><sup>→</sup>, h<sub>{t}</sub><sup>←</sup>] + b) = <b>{both}</b> "
        f"<small>h<sup>←</sup> has read words {length} down to {t}: {back}</small></p>"
    )


def beliefs_board(settings: Settings, result: Result) -> Board:
    at, last = focus(result), len(result.words) - 1
    forward, both = result.beliefs[:, at]
    sentence = (
        f"Reading forward only, “{result.words[at]}” is <b>{likeliest(forward)}</b>. "
        f"Reading both ways, it is <b>{likeliest(both)}</b>."
    )
    if not set(result.words) & set(AMBIGUOUS):
        sentence += " No word here has two senses: try “bat”."
    return Board(
        [tagged_picture(result, 0, last), tagged_picture(result, 1, last), vocabulary()],
        '"forward both words" 1fr / 1.6fr 1.6fr 1fr',
        with_notices(result, sentence),
        "Each bar is a model's belief about one word's tag. Arrows show which way the state is passed. "
        f"Trained for {counted(result.trained_for, 'update')}.",
        worked(result),
    )


def influence_chart(result: Result, model: int, summary: str) -> Chart:
    """Each word's influence on each tag. A staircase parts the later words from the rest."""
    words, moved = result.words, 100 * result.influence[model]
    across = category_axis("word replaced", words) | SLANTED
    down = category_axis("word tagged", words, flipped=True)
    title, scale = MODELS[model].capitalize(), "points of belief moved"
    chart = heatmap(NAMES[model], title, summary, moved, across, down, scale, COLOURS[model], (0, 100), ".0f")
    stairs = "M" + "L".join(f"{row + 0.5},{row + side}" for row in range(len(words)) for side in (-0.5, 0.5))
    shape = {"type": "path", "path": stairs, "line": {"color": INK, "width": 2.5}}
    return replace(chart, layout=chart.layout | {"shapes": [shape]})


def influence_board(settings: Settings, result: Result) -> Board:
    words, at = result.words, focus(result)
    forward, both = 100 * result.influence[:, at, at + 1 :]
    if len(both):
        sentence = (
            f"Forward only, later words move the belief about “{words[at]}” "
            f"by <b>{fixed(forward.max(), 0)}</b> points. "
            f"Both ways, replacing “{words[at + 1 + both.argmax()]}” moves it by <b>{fixed(both.max(), 0)}</b>."
        )
    else:
        sentence = f"“{words[at]}” is the last word, so both models have read the same. Add a word after it."
    return Board(
        [influence_chart(result, model, sentence) for model in range(2)],
        '"forward both" 1fr / 1fr 1fr',
        with_notices(result, sentence),
        f"Each word is replaced by each of the {len(WORDS) - 1} others, and a cell is the mean change in belief. "
        "Right of the staircase, the word replaced comes later.",
        worked(result),
    )


def revised(result: Result, model: int, last: int) -> list[int]:
    """The earlier words whose belief moved when word `last` was revealed, the one that moved most first."""
    now, before = result.streamed[model, last, :last], result.streamed[model, last - 1, :last]
    moved = difference(now, before)
    return [int(word) for word in np.argsort(-moved) if moved[word] > REVISION]


def revision_sentence(result: Result, last: int) -> str:
    def change(model: int) -> str:
        words = revised(result, model, last)
        if not words:
            return "no earlier word is revised"
        before, now = result.streamed[model, last - 1 : last + 1, words[0]]
        tag, others = now.argmax(), f", and {counted(len(words) - 1, 'other word')} too" * (len(words) > 1)
        revision = f"revised from {percent(before[tag])} to {percent(now[tag])} {TAGS[tag]}"
        return f"“{result.words[words[0]]}” is <b>{revision}</b>{others}"

    return f"“{result.words[last]}” arrives. Forward only, {change(0)}. Both ways, {change(1)}."


def wavering_chart(result: Result, last: int) -> Chart:
    """The belief in one word's final tag, as the words arrive."""
    at = focus(result)
    tag, x = result.beliefs[1, at].argmax(), np.arange(len(result.words))
    curves = np.where(x <= last, result.streamed[:, :, at, tag], np.nan)
    traces = [line(name, x, curve, colour) for name, curve, colour in zip(MODELS, curves, COLOURS, strict=True)]
    waiting = [label("not yet revealed", x=0.5, y=0.5, xref="paper", yref="paper")] * (last < at)
    across = category_axis("last word revealed", result.words) | SLANTED
    layout = frame(across, axis(f"belief in {TAGS[tag]}", -0.02, 1.04), notes=waiting)
    summary = f"Each model's belief that “{result.words[at]}” is tagged {TAGS[tag]}, as more words are revealed."
    return Chart("wavering", f"What is “{result.words[at]}”?", summary, traces, layout)


def stream_board(settings: Settings, result: Result) -> Board:
    note = (
        f"An outline marks a belief that has just moved by over {100 * REVISION:.0f} points. Press Play to start over."
    )
    equations, length = worked(result), len(result.words)
    boards = [
        Board(
            [*(tagged_picture(result, model, last, True) for model in range(2)), wavering_chart(result, last)],
            '"forward both wavering" 1fr / 1fr 1fr 1fr',
            with_notices(result, revision_sentence(result, last)),
            note,
            equations,
        )
        for last in range(length)
    ]
    return filmed(boards, [f"word {last + 1} of {length}" for last in range(length)])


def training_board(settings: Settings, result: Result) -> Board:
    forward, both = result.accuracy["after"]
    sentence = (
        f"When a later word decides, reading forward only scores {median_and_range(forward)}, "
        f"and both ways {median_and_range(both)}."
    )
    layout = frame(
        count_axis("update", 0, settings.updates),
        axis("share given the right sense", 0, 1.04),
        [Rule(1 / len(WORD_SENSES), "chance", below=True)],
    )
    charts = []
    for cue, title in zip(CUES, ("Decided before: a wooden bat falls", "Decided after: a bat splinters"), strict=True):
        models = zip(MODELS, result.progress[cue], COLOURS, (5.5, 3), strict=True)  # the lower line shows at both sides
        traces = [
            trace
            for name, runs, colour, width in models
            for trace in spread(name, result.snapshots, runs, colour, width=width, mode="lines")
        ]
        finals = " and ".join(fixed(np.median(runs)) for runs in result.accuracy[cue])
        charts.append(Chart(cue, title, f"{title}. The two models come to {finals}.", traces, layout))
    note = f"Nouns with two senses, in 500 sentences that were not trained on: {over_seeds(len(forward))}."
    return Board(charts, '"before after" 1fr / 1fr 1fr', sentence, note, worked(result))


def first_seed(settings: Settings) -> Plan[Result]:
    return experiment.plan(settings.but(seeds=1))


VIEWS = {
    "beliefs": View("Beliefs", drawn_from(beliefs_board, first_seed), pinnable=False),
    "influence": View("Influence", drawn_from(influence_board, first_seed), pinnable=False),
    "stream": View("Word by word", drawn_from(stream_board, first_seed), pinnable=False),
    "training": View("Accuracy", drawn_from(training_board, experiment.plan)),
}
