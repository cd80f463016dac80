from functools import cache
from itertools import product

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.lessons.bidirectional import experiment as bidirectional
from rnnviz.lessons.bidirectional.experiment import EXAMPLE, Settings, recipe
from rnnviz.lessons.bidirectional.sentences import (
    ADJECTIVES,
    TAGS,
    VERBS,
    WORD_SENSES,
    WORDS,
    corpus,
    grammatical_length,
)
from rnnviz.training.shipped import load
from tests.every_lesson import board_of, charts_of, step_scenes
from tests.seeds import assert_usually

BRIEF = {"updates": 1, "seeds": 1, "hidden": 2}
FORWARD, BOTH = 0, 1
ANIMAL, THING = map(TAGS.index, WORD_SENSES)
BAT, VERB = 1, 6  # in the example
BREAKS, FLIES = (EXAMPLE.replace("splinters", verb) for verb in ("breaks", "flies"))
SHOWN = {FLIES, "a bat flies but a bat splinters", *(scene.settings.text for scene in step_scenes("bidirectional"))}
NUMBERS = [WORDS.index(word) for word in EXAMPLE.split()]


@cache
def result(seed, text=EXAMPLE):
    return rnnviz.run("bidirectional", text=text, seed=seed, seeds=1)


@cache
def trained(model):
    each = recipe(Settings(), bool(model), 0)
    return each.model(load(each).weights)


def wording(sentences):
    return {" ".join(token.word for token in sentence) for sentence in sentences}


def test_neither_the_held_out_sentences_nor_those_of_the_guide_are_trained_on():
    training, held_out = map(wording, corpus())
    assert len(held_out) == 500 and not training & (held_out | SHOWN)


def test_a_cue_stands_where_its_noun_says():
    for sentence in corpus()[1]:
        words = [token.word for token in sentence] + ["but"]
        for at, (_, sense, cue) in enumerate(sentence):
            if cue:
                assert (words[at - 1] in ADJECTIVES[sense]) == (cue == "before")
                assert cue == "before" or words[words.index("but", at) - 1] in VERBS[sense]


def test_both_ways_is_two_lstms_of_which_one_reads_the_sentence_reversed():
    tagger, states = trained(BOTH), []
    x = tagger.embedding(torch.tensor(NUMBERS))
    for suffix, flip in ("", []), ("_reverse", [0]):
        lstm = torch.nn.LSTM(8, 8, device="meta")
        lstm.load_state_dict({name: getattr(tagger.lstm, name + suffix) for name in lstm.state_dict()}, assign=True)
        states.append(lstm(x.flip(flip))[0].flip(flip))
    expected = tagger.head(torch.cat(states, dim=1)).softmax(dim=1).detach()
    np.testing.assert_allclose(result(0).beliefs[BOTH], expected, atol=1e-5)


@pytest.mark.parametrize("model", [FORWARD, BOTH])
def test_influence_is_the_mean_change_over_one_replacement_after_another(model):
    tagger = trained(model)
    for s in 0, 3, VERB:
        edits = [NUMBERS[:s] + [word] + NUMBERS[s + 1 :] for word in range(len(WORDS)) if word != NUMBERS[s]]
        gained = [np.maximum(tagger.beliefs(edit) - tagger.beliefs(NUMBERS), 0).sum(axis=1) for edit in edits]
        np.testing.assert_allclose(result(0).influence[model, :, s], np.mean(gained, axis=0), atol=1e-5)


def test_forward_only_no_later_word_has_influence_and_nothing_is_revised():
    assert np.triu(result(0).influence[FORWARD], 1).max() < 1e-5
    assert np.nanmax(np.abs(result(0).streamed[FORWARD] - result(0).beliefs[FORWARD])) < 1e-5


def test_a_word_revealed_is_the_end_of_a_shorter_sentence():
    np.testing.assert_array_equal(result(0).streamed[:, 3, :4], result(0, "the bat near the").beliefs)
    assert np.isnan(result(0).streamed[:, 3, 4:]).all()


def test_on_held_out_sentences_a_later_cue_needs_both_ways_and_an_earlier_one_does_not():
    def claim(seed):
        forward, both = result(seed).accuracy["after"][:, 0]
        return abs(forward - 0.5) < 0.07 and both > 0.97 and result(seed).accuracy["before"].min() > 0.97

    assert_usually(claim)


@pytest.mark.parametrize(("text", "sense"), [(EXAMPLE, THING), (BREAKS, THING), (FLIES, ANIMAL)])
def test_the_verb_decides_both_ways_while_forward_only_says_half_and_half(text, sense):
    def claim(seed):
        forward, both = result(seed, text).beliefs[:, BAT, sense]
        return abs(forward - 0.5) < 0.1 and both > 0.9

    assert_usually(claim)


def test_after_an_earlier_clue_both_models_are_right_and_both_ways_is_no_surer():
    def claim(seed):
        forward, both = result(seed, "the wooden bat near the old barn falls").beliefs[:, 2, THING]
        return forward > 0.9 and 0.5 < both < forward + 0.01

    assert_usually(claim)


def test_two_bats_in_one_sentence_get_two_senses():
    def claim(seed):
        return result(seed, "a bat flies but a bat splinters").beliefs[BOTH, [1, 5], [ANIMAL, THING]].min() > 0.9

    assert_usually(claim)


@pytest.mark.parametrize("text", [EXAMPLE, BREAKS])
def test_of_the_later_words_the_verb_has_most_influence_and_revises_the_noun(text):
    def claim(seed):
        before, after = result(seed, text).streamed[BOTH, -2:, BAT, THING]
        return BAT + 1 + result(seed, text).influence[BOTH, BAT, BAT + 1 :].argmax() == VERB and after > before + 0.1

    assert_usually(claim)


def test_retraining_trains():
    assert all(part.cost > 1 for part in bidirectional.plan(Settings(retrain="yes")).parts)
    assert bidirectional.plan(Settings()).cost < 0.1
    assert rnnviz.run("bidirectional", updates=150, seeds=1).accuracy["before"].min() > 0.9


def test_each_still_names_its_word_and_the_last_gives_the_revision():
    stills = board_of("bidirectional", view="stream")["panels"][0]["stills"]
    for word, still in zip(EXAMPLE.split(), stills, strict=True):
        assert still["sentence"].startswith(f"When “{word}” arrives")
    before, after = result(0).streamed[BOTH, -2:, BAT, THING]
    assert f"“bat” <b>from {before:.0%} to {after:.0%} thing" in stills[-1]["sentence"]


@pytest.mark.parametrize(
    ("text", "notice", "read"),
    [
        (" . ", "the example stands in", EXAMPLE),
        ("A <b> bat, that flies.", "Skipped as unknown: &lt;b&gt;.", "a bat that flies"),
        ("a bat " * 20, "Only the first 14 words", "a bat " * 7),
        ("bat", "is the last word", "bat"),
    ],
)
def test_what_cannot_be_read_gets_a_message_over_a_whole_board(text, notice, read):
    board = board_of("bidirectional", text=text, view="influence")
    assert notice in board["sentence"]
    assert charts_of(board)["both"]["layout"]["xaxis"]["ticktext"] == read.split()


def test_the_grammar_takes_every_sentence_of_the_corpus_and_no_pair_of_words_that_it_lacks():
    sentences = [[token.word for token in sentence] for half in corpus() for sentence in half]
    assert all(grammatical_length(words) == len(words) for words in sentences[::10])
    starts = {tuple(words[:2]) for words in sentences}
    assert {pair for pair in product(WORDS, repeat=2) if grammatical_length(pair) == 2} == starts


@pytest.mark.parametrize(
    ("text", "length"),
    [("bat flies", 0), ("the flies", 1), ("the wooden bat flies", 3), ("a bat flies but a bat flies but", 7)],
)
@pytest.mark.parametrize("view", ["beliefs", "influence", "stream", "noun"])
def test_a_sentence_outside_the_grammar_gets_a_warning(view, text, length):
    warning = bidirectional.unfamiliar(text.split())
    assert grammatical_length(text.split()) == length
    assert warning and warning in board_of("bidirectional", text=text, view=view)["sentence"]
    assert warning in bidirectional.summary(Settings(text=text), result(0, text))


def test_no_sentence_of_the_guide_is_outside_the_grammar():
    assert not any(bidirectional.unfamiliar(text.split()) for text in SHOWN)


def test_the_opening_picture_passes_the_state_to_the_noun_and_draws_each_models_answer():
    reading, answers = board_of("bidirectional", view="noun", text=BREAKS)["panels"]
    assert reading["svg"].count("<polygon") == BAT + VERB  # forward from the earlier words, both ways from all others
    assert [row[2] for row in answers["records"][1:]] == pytest.approx(result(0, BREAKS).beliefs[:, BAT, :2].ravel())
    assert "cannot tell" in answers["svg"] and "“thing”" in answers["svg"]
