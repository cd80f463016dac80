"""The boards of the elman lesson."""

import math
from collections.abc import Sequence
from dataclasses import replace
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Chart, View, drawn_from
from rnnviz.charts.curves import median_and_range, over_seeds, trailing
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.film import filmed
from rnnviz.charts.marks import Rule, axis, bars, count_axis, extent, frame, label, line, points, rung, spread
from rnnviz.charts.theme import CELL_COLOURS, GREY, INK, faded
from rnnviz.charts.veil import given
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, digits_for, fixed, readable
from rnnviz.core.plan import Plan
from rnnviz.core.results import stacked
from rnnviz.lessons.elman import experiment, word_tree
from rnnviz.lessons.elman.dendrogram import dendrogram
from rnnviz.lessons.elman.experiment import LONGEST, MeasuredRun, Settings
from rnnviz.lessons.elman.language import NOUNS, VERBS, WORDS

COLOUR = CELL_COLOURS["rnn"]
MOST_NAMED = 36  # letters, above which the chart has no room to name the words
LATEST = 50  # updates that a loss is the mean of
SURPRISE = coloured(r"\text{surprise}", COLOUR) + r" = -\ln P(\text{letter} \mid \text{earlier letters})"
Runs = Sequence[MeasuredRun]
LANGUAGE = "".join(
    f"<p><b>{title}</b> " + " · ".join(f"{kind}: <i>{', '.join(words)}</i>" for kind, words in kinds.items()) + "</p>"
    for title, kinds in (("Nouns", NOUNS), ("Verbs", VERBS))
) + (
    "<p><b>Sentences</b> People and animals rest, meet one another or eat food. People also handle things. "
    "Food and things have mishaps.</p>"
)


def played(runs: Runs, boards: Sequence[Board]) -> Board:
    return filmed(boards, [f"after {counted(update, 'training update')}" for update in runs[0].measures])


def text_chart(words: Sequence[str], surprise: Array, best: Array, top: float, summary: str) -> Chart:
    letters = "".join(words)
    x, starts = np.arange(len(letters)), np.array([not place for word in words for place in range(len(word))])
    marker = {"symbol": "circle-open", "size": 8, "color": INK, "line": {"width": 2}}
    traces = [
        bars("first letter of a word", x, np.where(starts, surprise, np.nan).round(3), COLOUR, showlegend=True),
        bars("later letter", x, np.where(starts, np.nan, surprise).round(3), faded(GREY, 0.7), showlegend=True),
        points("a perfect predictor", x, best.round(3)) | {"marker": marker},
    ]
    ticks = [f"<b>{letter}</b>" if start else letter for letter, start in zip(letters, starts, strict=True)]
    across = axis(
        "the text, with no spaces",
        -0.6,
        len(x) - 0.4,
        showgrid=False,
        tickvals=x,
        ticktext=ticks,
    )
    names = [
        given(label(word, x=start + (len(word) - 1) / 2, y=1, yref="paper", yanchor="top", font={"size": 16}))
        for word, start in zip(words, np.flatnonzero(starts).tolist(), strict=True)
    ]
    up = axis("surprise (error)", -0.03 * top, 1.1 * top)
    layout = frame(across, up, notes=names * (len(letters) <= MOST_NAMED), barmode="overlay")
    return Chart("letters", "How hard each letter was to predict", summary, traces, layout)


def letters_sentence(surprise: Array) -> str:
    """From surprise[run, place] on a long stream of the language."""
    typical = np.median(surprise, axis=0)
    later = typical[1:]
    sentence = (
        f"On average, the surprise is <b>{fixed(typical[0])}</b> at the first letter of a word, "
        f"and {fixed(later.max())} or less at later letters."
    )
    if typical[0] > 2 * later.max():
        return f"{sentence} The peaks mark the <b>word boundaries</b>."
    return f"{sentence} The word boundaries are not clear."


def outside_sentence(letters: str, surprise: Array, forbidden: int) -> str:
    """For a text that leaves the language at letter `forbidden`, where the long stream's means do not apply."""
    return (
        f"<b>This text is outside the language that the network learned.</b> Its mean surprise is "
        f"<b>{fixed(surprise.mean())}</b>. The unexpected <b>{letters[forbidden]}</b> has "
        f"<b>{fixed(surprise[forbidden])}</b>."
    )


def letters_board(settings: Settings, runs: Runs) -> Board:
    (words, message), source = experiment.words_of(settings.text), experiment.task_of(settings, "letter").source
    letters = "".join(words)
    on_text = {update: experiment.text_surprise(model, letters) for update, model in runs[0].models.items()}
    best = source.surprises(experiment.numbered(letters))
    forbidden = np.flatnonzero(np.isnan(best))  # from the first letter that the language does not allow
    top = rung(extent([on_text[0], on_text[max(on_text)], best])[1], (4, 5, 7, 10, 15))
    notice = escape(message).replace("`", "“", 1).replace("`", "”")
    note = notice or "Surprise is −ln of the probability given to the right letter. The averages are from a long text."

    def still(update: int) -> Board:
        surprise = np.array([run.measures.get(update, run.latest) for run in runs])
        on_stream = letters_sentence(surprise)
        sentence = outside_sentence(letters, on_text[update], forbidden[0]) if len(forbidden) else on_stream
        chart = text_chart(words, on_text[update], best, top, sentence)
        return Board([chart], '"letters" 1fr / 1fr', sentence, note)

    board = played(runs, [still(update) for update in runs[0].measures])
    peak = int(on_text[max(on_text)].argmax())
    nats = on_text[max(on_text)][peak]
    chance = readable(math.exp(-nats), digits_for(lambda p: -np.log(p), math.exp(-nats), result=fixed, least=2))
    before = (experiment.PRIMER + letters[:peak])[-8:]
    worked = equation(
        SURPRISE,
        rf"= -\ln({chance})",
        f"= {fixed(nats)}",
        caption=f"the highest bar: <b>{letters[peak]}</b> after “…{before}”",
    )
    return replace(board, worked=worked + LANGUAGE)


def places_board(settings: Settings, runs: Runs) -> Board:
    places, surprise = np.arange(1, LONGEST + 1), np.array([run.latest for run in runs])
    best = experiment.best_surprise(experiment.task_of(settings, "letter").source)
    traces = [
        *spread("the network", places, surprise, COLOUR),
        line("a perfect predictor", places, best, INK, 2, "dot", meta=None),
    ]
    top, sentence = rung(surprise.max(), (4, 5, 7, 10)), letters_sentence(surprise)
    layout = frame(count_axis("place of the letter in its word", 1, LONGEST), axis("mean surprise", -0.03 * top, top))
    chart = Chart("places", "Surprise by place in the word", sentence, traces, layout)
    return Board([chart], '"places" 1fr / 1fr', sentence, of_runs(runs), equation(SURPRISE) + LANGUAGE)


def of_runs(runs: Runs) -> str:
    return f"A curve is the median of {len(runs)} training runs, and its band is their range." * (len(runs) > 1)


def words_sentence(trees: Sequence[word_tree.Branch]) -> str:
    wrong = [word_tree.misplaced(tree) for tree in trees]
    if wrong[0]:
        sentence = (
            f"The two main branches mix nouns and verbs: <b>{wrong[0]} of {len(WORDS)}</b> words are on the wrong side."
        )
    else:
        sentence = "The two main branches separate <b>every noun from every verb</b>."
    if len(trees) > 1:
        sentence += f" The split is perfect in {wrong.count(0)} of {len(trees)} training runs."
    return sentence


def words_board(settings: Settings, runs: Runs) -> Board:
    tallest = max(each.tree.height for each in runs[0].measures.values()) or 1.0
    note = (
        "The tree is from the first run. We added the colours and class names afterwards: the network never sees them."
    )
    mean = equation(
        r"v_{\text{word}} = \frac{1}{n} \sum_{t:\, x_t = \text{word}} " + coloured("h_t", "hidden"),
        caption="The tree compares these means, each over the n steps that read one word.",
    )

    def still(update: int) -> Board:
        trees = [run.measures.get(update, run.latest).tree for run in runs]
        sentence = words_sentence(trees)
        return Board([dendrogram(trees[0], tallest, sentence)], '"tree" 1fr / 1fr', sentence, note, mean + LANGUAGE)

    return played(runs, [still(update) for update in runs[0].measures])


def training_board(settings: Settings, trained: dict[str, Runs]) -> Board:
    charts, reached = [], []
    for unit, runs in trained.items():
        blind, best = experiment.baselines(experiment.task_of(settings, unit).source)
        x, smooth = trailing(stacked(runs, "loss", settings.updates), LATEST)
        final = median_and_range(np.array([run.loss[-LATEST:].mean() for run in runs]))
        reached.append(f"For the next {unit}, the loss ends at {final}, and the best possible is {fixed(best)}.")
        rules = [Rule(blind, "knowing only frequencies"), Rule(best, "best possible", below=True)]
        y = axis("loss (cross-entropy)", 0, 1.08 * max(1.1 * blind, extent([smooth])[1]))
        layout = frame(count_axis("training update", 0, settings.updates), y, rules)
        traces = spread(over_seeds(len(runs)), x, smooth, COLOUR)
        charts.append(Chart(unit, f"Predicting the next {unit}", reached[-1], traces, layout))
    note = f"Each point is the mean loss of up to {LATEST} updates. It cannot reach 0, because the next word is random."
    limit = equation(
        r"\text{best possible} = \sum_s P(s) \cdot \text{entropy}(\text{next symbol} \mid s)",
        caption="s is a state of the grammar",
    )
    return Board(charts, '"letter word" 1fr / 1fr 1fr', " ".join(reached), note, limit + LANGUAGE)


def letter_runs(settings: Settings) -> Plan[Runs]:
    return experiment.runs(settings, "letter")


VIEWS = {
    "letters": View("Letters into words", drawn_from(letters_board, letter_runs), pinnable=False),
    "places": View("By place in the word", drawn_from(places_board, letter_runs)),
    "words": View(
        "Words into classes",
        drawn_from(words_board, lambda s: experiment.runs(s, "word")),
        pinnable=False,
        task="An RNN learns to predict the next word. We group the words by the hidden state that each one leaves.",
    ),
    "training": View(
        "Training",
        drawn_from(training_board, experiment.both),
        task="One RNN learns to predict the next letter, and another the next word. The loss is the mean surprise.",
    ),
}
