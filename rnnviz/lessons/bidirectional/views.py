"""The boards of the bidirectional lesson."""

from dataclasses import replace

import numpy as np

from rnnviz.charts.board import Board, Chart, Picture, View, drawn_from
from rnnviz.charts.curves import over_seeds
from rnnviz.charts.drawing import arrow, box, group, patch, svg, text, wire
from rnnviz.charts.film import filmed
from rnnviz.charts.heatmap import category_axis, heatmap
from rnnviz.charts.marks import Rule, axis, count_axis, frame, label, spread
from rnnviz.charts.theme import GREY, INK, faded
from rnnviz.charts.veil import given, stand_in, veiled
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, fixed, percent
from rnnviz.core.plan import Plan
from rnnviz.lessons.bidirectional import experiment, noun_view
from rnnviz.lessons.bidirectional.experiment import Result, Settings
from rnnviz.lessons.bidirectional.sentences import AMBIGUOUS, CUES, TAGS, WORD_SENSES, WORDS, difference
from rnnviz.lessons.bidirectional.wording import COLOURS, SENSE_COLOURS, TITLES, comparison, focus, with_notices, worked

NAMES = ("forward", "both")  # of each model's panel
GRID = '"forward both" 1fr / 1fr 1fr'
WIDTH, HEIGHT, BAR_LEFT, BAR_WIDTH = 560, 266, 168, 386
SLANTED = {"tickangle": -45}  # words side by side would overlap on a phone
REVISION = 0.1  # a belief that moves by more counts as revised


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
        if 0.56 * size * len(caption) <= width:
            parts.append(text(left + width / 2, y, caption, size, bold=sense))
        left += width
    return "".join(parts)


def tagged_picture(result: Result, model: int, last: int, outline_revised: bool = False) -> Picture:
    """A row for each word: the word, its state in each direction, and the belief. Words after `last` are to come."""
    words, beliefs = result.words, result.streamed[model, last]
    pitch = min(44, HEIGHT / len(words))
    y, size, radius = pitch * (np.arange(len(words)) + 0.5), min(23, round(0.75 * pitch)), pitch / 6
    parts = []
    for row, word in enumerate(words):
        parts.append(
            group(text(104, y[row], word, size, "end", bold=word in AMBIGUOUS), opacity=1 if row <= last else 0.25)
        )
    for row in range(last + 1):
        for direction, x in enumerate((124, 150) if model else (137,)):
            parts.append(box(x, y[row], 2 * radius, 2 * radius, colour=COLOURS[direction], shade=0.6, corner=radius))
            if row:
                link = [(x, y[row - 1] + radius), (x, y[row] - radius)]
                parts.append(arrow(link[::-1] if direction else link, COLOURS[direction]))
        if outline_revised and row in revised(result, model, last):
            parts.append(
                veiled(box(BAR_LEFT + BAR_WIDTH / 2, y[row], BAR_WIDTH + 4, 0.8 * pitch + 4, outline=4, corner=2))
            )
        parts.append(veiled(belief_bar(beliefs[row], y[row], 0.8 * pitch, size)))
    empty_bars = "".join(f"M{BAR_LEFT},{level:.0f}h{BAR_WIDTH}" for level in y[: last + 1])
    parts.append(stand_in(wire(empty_bars, faded(GREY, 0.15), 0.8 * pitch)))
    told = [
        f"{word}: {percent(belief.max())} {TAGS[belief.argmax()]}"
        for word, belief in zip(words[: last + 1], beliefs, strict=False)
    ]
    title = f"{TITLES[model]}: the tag of each word"
    return Picture(NAMES[model], title, f"{title}. {', '.join(told)}.", svg(WIDTH, HEIGHT, *parts))


def beliefs_board(settings: Settings, result: Result) -> Board:
    panels = [tagged_picture(result, model, len(result.words) - 1) for model in range(2)]
    note = "Each bar shows the probabilities of one word's tags. Arrows show which way the state is passed."
    return Board(panels, GRID, with_notices(result, comparison(result)), note, worked(result))


def influence_chart(result: Result, model: int, summary: str) -> Chart:
    """Each word's influence on each tag. A staircase parts the later words from the rest."""
    words, moved = result.words, 100 * result.influence[model]
    across = category_axis("word replaced", words) | SLANTED
    down = category_axis("word tagged", words, flipped=True)
    title, scale = TITLES[model], "change, in points"
    chart = heatmap(NAMES[model], title, summary, moved, across, down, scale, COLOURS[model], (0, 100), ".0f")
    stairs = "M" + "L".join(f"{row + 0.5},{row + side}" for row in range(len(words)) for side in (-0.5, 0.5))
    shape = {"type": "path", "path": stairs, "line": {"color": INK, "width": 2.5}}
    return replace(chart, layout=chart.layout | {"shapes": [given(shape)]})


def influence_board(settings: Settings, result: Result) -> Board:
    words, at = result.words, focus(result)
    forward, both = 100 * result.influence[:, at, at + 1 :]
    if len(both):
        sentence = (
            f"Replacing “{words[at + 1 + both.argmax()]}” changes the <b>bidirectional</b> answer for “{words[at]}” by "
            f"<b>{fixed(both.max(), 0)}</b> percentage points, and the forward answer by "
            f"<b>{fixed(forward.max(), 0)}</b>."
        )
    else:
        sentence = f"“{words[at]}” is the last word, so both models have read the same. Add a word after it."
    charts = [influence_chart(result, model, sentence) for model in range(2)]
    note = (
        f"Each square is the mean over {len(WORDS) - 1} replacements. Above the staircase, the replaced word "
        "comes later."
    )
    return Board(charts, GRID, with_notices(result, sentence), note, worked(result))


def revised(result: Result, model: int, last: int) -> list[int]:
    """The earlier words whose belief moved when word `last` was revealed, the one that moved most first."""
    now, before = result.streamed[model, last, :last], result.streamed[model, last - 1, :last]
    moved = difference(now, before)
    return [int(word) for word in np.argsort(-moved) if moved[word] > REVISION]


def revision_sentence(result: Result, last: int) -> str:
    """Only the bidirectional model can revise, so the sentence is about it."""
    opening, words = f"When “{result.words[last]}” arrives, the <b>bidirectional</b> RNN", revised(result, 1, last)
    if not words:
        return f"{opening} keeps its earlier answers almost as they were."
    before, now = result.streamed[1, last - 1 : last + 1, words[0]]
    tag, others = now.argmax(), f" It changes {counted(len(words) - 1, 'other answer')} too." * (len(words) > 1)
    change = f"<b>from {percent(before[tag])} to {percent(now[tag])} {TAGS[tag]}</b>"
    return f"{opening} changes its answer for “{result.words[words[0]]}” {change}.{others}"


def stream_board(settings: Settings, result: Result) -> Board:
    note = f"An outline marks an answer that has just changed by more than {100 * REVISION:.0f} percentage points."
    equations, length = worked(result), len(result.words)
    boards = [
        Board(
            [tagged_picture(result, model, last, True) for model in range(2)],
            GRID,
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
        f"When the clue comes later, the <b>bidirectional</b> RNN gets <b>{percent(np.median(both))}</b> of the nouns "
        f"right, and the forward RNN gets <b>{percent(np.median(forward))}</b>."
    )
    layout = frame(
        count_axis("training update", 0, settings.updates),
        axis("accuracy", 0, 1.04, tickformat=".0%"),
        [Rule(1 / len(WORD_SENSES), "")],
        [given(label("guessing", x=settings.updates, y=0.42, xanchor="right"))],  # clear of the curve along the rule
    )
    charts = []
    for cue, title in zip(CUES, ("Clue first: “a wooden bat”", "Clue later: “a bat breaks”"), strict=True):
        models = zip(TITLES, result.progress[cue], COLOURS, (5.5, 3), strict=True)  # the lower line shows at both sides
        traces = [
            trace
            for name, runs, colour, width in models
            for trace in spread(name, result.snapshots, runs, colour, width=width, mode="lines")
        ]
        finals = " and ".join(fixed(np.median(runs)) for runs in result.accuracy[cue])
        charts.append(Chart(cue, title, f"{title}. The two models come to {finals}.", traces, layout))
    note = f"The test uses the nouns with two meanings in 500 new sentences. Curves: {over_seeds(len(forward))}."
    return Board(charts, '"before after" 1fr / 1fr 1fr', sentence, note, worked(result))


def first_seed(settings: Settings) -> Plan[Result]:
    return experiment.plan(settings.but(seeds=1))


VIEWS = {
    "beliefs": View("Every word", drawn_from(beliefs_board, first_seed), pinnable=False),
    "influence": View("Influence", drawn_from(influence_board, first_seed), pinnable=False),
    "stream": View("Word by word", drawn_from(stream_board, first_seed), pinnable=False),
    "training": View("Accuracy", drawn_from(training_board, experiment.plan)),
    "noun": View("One word", drawn_from(noun_view.board, first_seed), pinnable=False),
}
