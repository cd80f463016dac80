"""The boards of the elman lesson."""

import math
from collections.abc import Sequence
from dataclasses import replace
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Chart, View, drawn_from
from rnnviz.charts.curves import CHAOS, median_and_range, over_seeds, trailing
from rnnviz.charts.film import filmed
from rnnviz.charts.marks import Rule, axis, bars, count_axis, extent, frame, line, points, rung, spread
from rnnviz.charts.theme import CELL_COLOURS, GREY, INK, faded
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, digits_for, fixed, readable
from rnnviz.core.results import stacked
from rnnviz.lessons.elman import experiment, word_tree
from rnnviz.lessons.elman.dendrogram import dendrogram
from rnnviz.lessons.elman.experiment import LONGEST, MeasuredRun, Settings
from rnnviz.lessons.elman.language import LEXICON, NOUNS, VERBS, WORDS

COLOUR = CELL_COLOURS["rnn"]
LATEST = 50  # updates that a loss is the mean of
Runs = Sequence[MeasuredRun]
LANGUAGE = "".join(
    f"<p><b>{title}</b> " + " · ".join(f"{kind}: <i>{', '.join(words)}</i>" for kind, words in kinds.items()) + "</p>"
    for title, kinds in (("Nouns", NOUNS), ("Verbs", VERBS))
) + (
    "<p><b>Sentences</b> people and animals rest, meet one another or eat food; people also handle things; "
    "food and things have mishaps</p>"
)


def played(runs: Runs, boards: Sequence[Board]) -> Board:
    return filmed(boards, [f"after {counted(update, 'update')}" for update in runs[0].measures])


def text_chart(words: Sequence[str], surprise: Array, best: Array, top: float, summary: str) -> Chart:
    letters = "".join(words)
    x, starts = np.arange(len(letters)), np.array([not place for word in words for place in range(len(word))])
    marker = {"symbol": "circle-open", "size": 8, "color": INK, "line": {"width": 2}}
    traces = [
        bars("first letter", x, np.where(starts, surprise, np.nan).round(3), COLOUR, showlegend=True),
        bars("later letter", x, np.where(starts, np.nan, surprise).round(3), faded(GREY, 0.7), showlegend=True),
        points("knowing the language", x, best.round(3)) | {"marker": marker},
    ]
    ticks = [f"<b>{letter}</b>" if start else letter for letter, start in zip(letters, starts, strict=True)]
    across = axis("the stream, as the network gets it", -0.6, len(x) - 0.4, showgrid=False, tickvals=x, ticktext=ticks)
    layout = frame(across, axis("surprise, −ln P(letter)", -0.03 * top, top), barmode="overlay")
    return Chart("letters", "Error at each letter", summary, traces, layout)


def letters_sentence(surprise: Array) -> str:
    """From surprise[run, place] on a long stream of the language."""
    typical = np.median(surprise, axis=0)
    later = typical[1:]
    sentence = (
        f"Over a long stream, mean surprise is <b>{fixed(typical[0])}</b> at a word's first letter, "
        f"then {fixed(later.max())} or less."
    )
    if typical[0] > 2 * later.max():
        return f"{sentence} The peaks mark the words, with no spaces shown."
    return f"{sentence} Word starts hardly stand out."


def outside_sentence(letters: str, surprise: Array, forbidden: int) -> str:
    """For a text that leaves the language at letter `forbidden`, where the long stream's means do not apply."""
    return (
        f"<b>This text is outside the language that the network learned.</b> Its mean surprise is "
        f"<b>{fixed(surprise.mean())}</b>. The forbidden <b>{letters[forbidden]}</b> costs "
        f"<b>{fixed(surprise[forbidden])}</b>."
    )


def letters_board(settings: Settings, runs: Runs) -> Board:
    (words, message), source = experiment.words_of(settings.text), experiment.task_of(settings, "letter").source
    letters, places = "".join(words), np.arange(1, LONGEST + 1)
    on_text = {update: experiment.text_surprise(model, letters) for update, model in runs[0].models.items()}
    best = source.surprises(experiment.numbered(letters))
    forbidden = np.flatnonzero(np.isnan(best))  # from the first letter that the language does not allow
    best_line = line("best possible", places, experiment.best_surprise(source), INK, 2, "dot", meta=None)
    top = rung(extent([on_text[0], on_text[max(on_text)], best])[1], (4, 5, 7, 10, 15))
    highest = rung(extent([each for run in runs for each in run.measures.values()])[1], (4, 5, 7, 10))
    by_place = frame(count_axis("letter of the word", 1, LONGEST), axis("mean surprise", -0.03 * highest, highest))
    notice = escape(message).replace("`", "“", 1).replace("`", "”")
    circles = "A circle is the surprise that the language's true chances give."
    note = f"The bars are seed {settings.seed}. The curve is from a long stream of the language, not from this text."
    note = f"{notice} {note}" if notice else f"{note} {circles}"

    def still(update: int) -> Board:
        surprise = np.array([run.measures.get(update, run.latest) for run in runs])
        on_stream = letters_sentence(surprise)
        sentence = outside_sentence(letters, on_text[update], forbidden[0]) if len(forbidden) else on_stream
        traces = [*spread(counted(len(runs), "seed"), places, surprise.round(3), COLOUR), best_line]
        panels = [
            text_chart(words, on_text[update], best, top, sentence),
            Chart("places", "By place in the word", on_stream, traces, by_place),
        ]
        return Board(panels, '"letters places" 1fr / 2.6fr 1fr', sentence, note)

    board = played(runs, [still(update) for update in runs[0].measures])
    peak = int(on_text[max(on_text)].argmax())
    nats = on_text[max(on_text)][peak]
    chance = readable(math.exp(-nats), digits_for(lambda p: -np.log(p), math.exp(-nats), result=fixed, least=2))
    equation = (
        f"<p>−ln P(<b>{letters[peak]}</b> | …{(experiment.PRIMER + letters[:peak])[-8:]}) = −ln {chance} = "
        f"<b>{fixed(nats)}</b> <small>the greatest surprise in the text</small></p>"
    )
    return replace(board, worked=equation + LANGUAGE)


def words_sentence(trees: Sequence[word_tree.Branch]) -> str:
    wrong = [word_tree.misplaced(tree) for tree in trees]
    if wrong[0]:
        sentence = (
            f"The first fork does not part nouns from verbs: <b>{wrong[0]} of {len(WORDS)}</b> words are misplaced."
        )
    else:
        sentence = "The first fork parts <b>every noun from every verb</b>."
    if len(trees) > 1:
        sentence += f" The split is clean on {wrong.count(0)} of {len(trees)} seeds."
    return f"{sentence} Finer classes here: {len(word_tree.classes_found(trees[0]))} of {len(LEXICON)}."


def words_board(settings: Settings, runs: Runs) -> Board:
    tallest = max(each.tree.height for each in runs[0].measures.values()) or 1.0
    note = f"The tree is seed {settings.seed}. Colours and class names are added afterwards: the network sees neither."
    equation = "<p>a word's vector = the mean of h<sub>t</sub> over all t where x<sub>t</sub> is that word</p>"

    def still(update: int) -> Board:
        trees = [run.measures.get(update, run.latest).tree for run in runs]
        sentence = words_sentence(trees)
        return Board([dendrogram(trees[0], tallest, sentence)], '"tree" 1fr / 1fr', sentence, note, equation + LANGUAGE)

    return played(runs, [still(update) for update in runs[0].measures])


def training_board(settings: Settings, trained: dict[str, Runs]) -> Board:
    charts, reached = [], []
    for unit, runs in trained.items():
        blind, best = experiment.baselines(experiment.task_of(settings, unit).source)
        x, smooth = trailing(stacked(runs, "loss", settings.updates), LATEST)
        final = median_and_range(np.array([run.loss[-LATEST:].mean() for run in runs]))
        reached.append(f"Next {unit}: {final}; the limit is {fixed(best)}.")
        rules = [Rule(blind, "knowing only frequencies"), Rule(best, "best possible", below=True)]
        y = axis("cross-entropy", 0, 1.08 * max(1.1 * blind, extent([smooth])[1]))
        layout = frame(count_axis("update", 0, settings.updates), y, rules)
        traces = spread(over_seeds(len(runs)), x, smooth, COLOUR)
        charts.append(Chart(unit, f"Predicting the next {unit}", reached[-1], traces, layout))
    note = (
        f"Each point is the mean loss of up to {LATEST} updates. "
        f"No predictor reaches 0, as the next word is a matter of chance. {CHAOS}"
    )
    equation = "<p>best possible = Σ<sub>state</sub> P(state) · entropy(next symbol | state)</p>"
    return Board(charts, '"letter word" 1fr / 1fr 1fr', " ".join(reached), note, equation + LANGUAGE)


VIEWS = {
    "letters": View("Letters into words", drawn_from(letters_board, lambda s: experiment.runs(s, "letter")), False),
    "words": View("Words into classes", drawn_from(words_board, lambda s: experiment.runs(s, "word")), False),
    "training": View("Training", drawn_from(training_board, experiment.both)),
}
