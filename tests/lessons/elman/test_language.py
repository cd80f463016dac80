import math
import re
from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from rnnviz.lessons.elman.language import LETTERS, LEXICON, WORDS, NextLetter, NextWord, letter_source, word_source

ANY = {kind: f"(?:{'|'.join(words)})" for kind, words in LEXICON.items()}
SENTENCE = (
    "(?:{people}|{animals})(?:{resting}|{meeting}(?:{people}|{animals})|{eating}{food})"
    "|{people}{handling}{things}|(?:{food}|{things}){mishaps}"
).format(**ANY)


def drawn(task, count, chunks=1):
    windows = task.windows(np.random.default_rng(0), count)
    return [np.concatenate(arrays) for arrays in zip(*(next(windows) for _ in range(chunks)), strict=True)]


def streams(task, count):
    return drawn(task, count)[0].argmax(axis=2).reshape(-1, task.batch).T


def test_no_word_begins_another():
    assert not any(word.startswith(other) for word, other in permutations(WORDS, 2))


@pytest.mark.parametrize("task", [NextLetter(7), NextWord(7), NextWord(3, shuffled=True)], ids=repr)
def test_targets_are_the_inputs_shifted_whatever_the_chunk_size(task):
    x, targets = drawn(task, 2, chunks=3)
    np.testing.assert_equal([x, targets], drawn(task, 6))
    np.testing.assert_array_equal(x.argmax(axis=2).reshape(-1, 16)[1:], targets.reshape(-1, 16)[:-1])


@pytest.mark.parametrize("task", [NextLetter(10), NextWord(10)], ids=repr)
def test_a_stream_is_one_sentence_after_another(task):
    for stream in streams(task, 30):
        text = "".join(task.symbols[symbol] for symbol in stream)
        assert len(text) - re.match(f"(?:{SENTENCE})*", text).end() < len("bakerfollowchild")


def test_shuffling_keeps_the_words_frequencies_and_loses_their_order():
    for shuffled in (False, True):
        words = streams(NextWord(100, shuffled), 20)
        np.testing.assert_allclose(
            np.bincount(words.ravel()) / words.size, word_source(False).frequencies(), atol=0.005
        )
        verb = words >= WORDS.index("yawn")
        assert (verb[:, 1:] & verb[:, :-1]).mean() == pytest.approx(verb.mean() ** 2 * shuffled, abs=0.01)


def test_a_sentence_has_the_same_chance_spelled_out_as_by_hand():
    words = ["owl", "greet", "nurse"]
    by_hand = (1 / 4 / 3) * (1 / 3 / 2) * (1 / 2 / 4)
    assert word_source(False).surprises([WORDS.index(word) for word in words]).sum() == pytest.approx(
        -math.log(by_hand)
    )
    letters = [LETTERS.index(letter) for letter in "".join(words) + "yaw"]
    surprises = letter_source(False).surprises(letters)
    assert surprises[:-3].sum() == pytest.approx(-math.log(by_hand)) and np.isnan(surprises[-3:]).all()


@pytest.mark.parametrize("shuffled", [False, True])
def test_the_entropy_is_the_mean_surprise_of_a_long_stream(shuffled):
    source, letters = letter_source(shuffled), streams(NextLetter(100, shuffled), 20)
    mean = np.mean([source.surprises(stream) for stream in letters])
    assert mean == pytest.approx(source.time_in_state() @ source.entropies(), rel=0.02)
    counts = Counter(letters.ravel().tolist())
    np.testing.assert_allclose([counts[k] / letters.size for k in range(26)], source.frequencies(), atol=0.005)
