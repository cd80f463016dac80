from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from torch.nn.functional import cross_entropy, one_hot

import rnnviz
from rnnviz.cells.weights import unpack
from rnnviz.core.plan import single
from rnnviz.lessons.elman import experiment as elman
from rnnviz.lessons.elman import views as figures
from rnnviz.lessons.elman import word_tree
from rnnviz.lessons.elman.dendrogram import strokes
from rnnviz.lessons.elman.experiment import Settings
from rnnviz.lessons.elman.language import LEXICON, NOUNS, WORDS, letter_source
from rnnviz.lessons.elman.word_tree import IS_NOUN
from tests.every_lesson import board_of, charts_of
from tests.lessons.sentences import exactly, figures_in
from tests.reference import cell_with, unroll
from tests.seeds import assert_usually

BRIEF = {"updates": 2, "seeds": 1, "hidden": 4}
UPDATES = Settings().updates
quick = settings(max_examples=25, derandomize=True, deadline=None, database=None)


@cache
def trained(unit, seed, **changes):
    return single(elman.recipe(Settings(**changes), unit, seed)).run()


def in_pytorch(model, symbols):
    """States [T, B, H], and the surprise at each symbol but the first."""
    symbols, head = torch.tensor(symbols), torch.tensor(model.head).double()
    with torch.no_grad():
        h, _ = unroll(cell_with("rnn", unpack("rnn", model.weights)), one_hot(symbols, len(head)).double())
    logits = h[:-1] @ head[:, :-1].T + head[:, -1]
    return h.numpy(), cross_entropy(logits.mT, symbols[1:], reduction="none").numpy()


def peak(surprise):
    return surprise[0] / surprise[1:].max()


def test_surprise_by_place_is_pytorchs_cross_entropy_grouped_by_reading_the_stream():
    run, (symbols, _) = trained("letter", 0), elman.recipe(Settings(), "letter", 0).held_out()
    _, losses = in_pytorch(run.models[UPDATES], symbols)
    places = np.zeros_like(symbols)
    for column, stream in enumerate(symbols.T):
        word = ""
        for t, symbol in enumerate(stream):
            places[t, column], word = len(word), word + chr(97 + symbol)
            word = "" if word in WORDS else word
    np.testing.assert_allclose(run.latest, [losses[9:][places[10:] == place].mean() for place in range(6)], rtol=1e-9)


def test_a_words_vector_is_the_mean_of_pytorchs_states_after_it():
    run, (symbols, _) = trained("word", 0), elman.recipe(Settings(), "word", 0).held_out()
    h, _ = in_pytorch(run.models[UPDATES], symbols)
    np.testing.assert_allclose(
        run.latest.states, [h[10:][symbols[10:] == k].mean(axis=0) for k in range(24)], atol=1e-9
    )


def test_the_best_surprise_is_that_of_the_true_chances_on_a_long_stream():
    source = letter_source(False)
    symbols, states = source.walk(np.zeros(200, int), np.random.default_rng(0).random((400, 200)))
    seen, places = -np.log(source.chance[states[:-1], symbols]), source.place[states[:-1]]
    np.testing.assert_allclose(elman.best_surprise(source), [seen[places == k].mean() for k in range(6)], atol=0.02)


@quick
@given(st.integers(0, 10**6))
def test_the_tree_forks_where_scipy_cuts_it_and_is_drawn_at_its_heights(seed):
    states = np.random.default_rng(seed).normal(size=(24, 3)) + np.outer(IS_NOUN, [seed % 7, 0, 0])
    tree, merges = word_tree.grown(states), linkage(states, "ward")
    side = fcluster(merges, 2, "maxclust") == 1
    assert sorted(tree.words) == list(range(24))
    assert word_tree.misplaced(tree) == min((side != IS_NOUN).sum(), (side == IS_NOUN).sum())
    heights = {height for lines in strokes(tree).values() for line in lines for _, height in line}
    assert heights == {0, *merges[:, 2]}


def test_a_class_is_found_only_if_its_branch_holds_all_of_it_and_nothing_else():
    states = np.repeat(np.eye(len(LEXICON)), [len(words) for words in LEXICON.values()], axis=0)
    assert word_tree.classes_found(word_tree.grown(states)) == list(LEXICON)
    states[WORDS.index("baker")] = 0.9 * states[WORDS.index("fox")]
    assert "people" not in word_tree.classes_found(word_tree.grown(states))


@pytest.mark.parametrize("order", ["grammar", "shuffled"])
def test_error_peaks_at_word_starts_only_after_training(order):
    def claim(seed):
        run = trained("letter", seed) if order == "grammar" else trained("letter", seed, order=order)
        return peak(run.latest) > 4 and peak(run.measures[0]) < 1.1

    assert_usually(claim, seeds=3)


@pytest.mark.parametrize("text", ["pilot mend lamp fox yawn", "owl gulp soup"])
def test_the_guides_texts_peak_at_their_word_starts(text):
    starts = np.array([not place for word in text.split() for place in range(len(word))])

    def claim(seed):
        surprise = elman.text_surprise(trained("letter", seed).models[UPDATES], text.replace(" ", ""))
        return starts[surprise.argsort()[-starts.sum() :]].mean() > 0.5  # of the tallest bars, one for each word

    assert_usually(claim, seeds=3)


def test_two_units_do_not_find_the_words():
    assert_usually(lambda seed: peak(trained("letter", seed, hidden=2).latest) < 2, seeds=3)


def test_a_wrong_letter_is_the_greatest_surprise():
    def claim(seed):
        return elman.text_surprise(trained("letter", seed).models[UPDATES], "foxgulpplumowlgulpplux").argmax() == 21

    assert_usually(claim, seeds=3)


def test_nouns_part_from_verbs_only_after_training():
    def claim(seed):
        before, after = trained("word", seed).measures[0].tree, trained("word", seed).latest.tree
        return word_tree.misplaced(after) == 0 and word_tree.misplaced(before) > 2

    assert_usually(claim, seeds=3)


def test_each_class_of_nouns_gets_a_branch():
    assert_usually(lambda seed: set(NOUNS) <= set(word_tree.classes_found(trained("word", seed).latest.tree)), seeds=3)


def test_shuffled_words_form_no_classes():
    def claim(seed):
        tree = trained("word", seed, order="shuffled").latest.tree
        return word_tree.misplaced(tree) > 4 and len(word_tree.classes_found(tree)) < 3

    assert_usually(claim, seeds=3)


def test_word_prediction_comes_close_to_the_best_possible():
    blind, best = elman.baselines(elman.task_of(Settings(), "word").source)
    assert_usually(lambda seed: best - 0.03 < trained("word", seed).loss[-50:].mean() < best + 0.05 < blind, seeds=3)


def test_the_sentences_follow_the_result():
    letters, words = trained("letter", 0), trained("word", 0)
    assert "peaks mark" in figures.letters_sentence(letters.latest[None])
    assert "not clear" in figures.letters_sentence(letters.measures[0][None])
    assert "every noun" in figures.words_sentence([words.latest.tree])
    mixed = figures.words_sentence([words.measures[0].tree, words.latest.tree])
    assert "mix nouns" in mixed and "1 of 2" in mixed


def test_the_first_letter_that_breaks_the_language_is_named():
    surprise = rnnviz.run("elman", text="owl gulp plux jug", **BRIEF).text_surprise[0, 10]
    assert board_of("elman", text="owl gulp plux jug", **BRIEF)["sentence"].endswith(
        f"<b>x</b> has <b>{surprise:.2f}</b>."
    )
    assert "unexpected" not in board_of("elman", **BRIEF)["sentence"]


@pytest.mark.parametrize(
    ("text", "read", "message"),
    [
        ("Fox  YAWN", "foxyawn", "Surprise is"),
        ("fox zog", "foxzog", "never met “zog”"),
        ("<i>owl", "iowl", "“&lt;&gt;” is left out"),
        (" 1 ", elman.EXAMPLE.replace(" ", ""), "no letters"),
    ],
)
def test_any_text_gives_a_chart_and_a_message_if_it_needs_one(text, read, message):
    board = board_of("elman", text=text, **BRIEF)
    ticks = charts_of(board)["letters"]["layout"]["xaxis"]["ticktext"]
    assert "".join(ticks).replace("<b>", "").replace("</b>", "") == read and message in board["note"]
    assert rnnviz.run("elman", text=text, **BRIEF).text_surprise.shape == (1, len(read))


@pytest.mark.parametrize("text", ["the cat sat on the mat", "yawn yawn yawn", "q"])
def test_a_text_outside_the_language_gets_its_own_figures_and_not_those_of_the_stream(text):
    surprise = rnnviz.run("elman", text=text, **BRIEF).text_surprise[0]
    sentence = board_of("elman", text=text, **BRIEF)["sentence"]
    mean, forbidden = figures_in(sentence)
    assert "outside" in sentence and "outside" not in board_of("elman", **BRIEF)["sentence"]
    assert mean.is_among(exactly([surprise.mean()])) and forbidden.is_among(exactly(surprise))
