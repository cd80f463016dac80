import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnviz.lessons.gates.tasks import Brackets, Count, Hold
from rnnviz.training.tasks import Adding, Copy, Echo, Recall, Sum

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def drawn(task, count, chunks=1):
    windows = task.windows(np.random.default_rng(0), count)
    return [np.concatenate(arrays) for arrays in zip(*(next(windows) for _ in range(chunks)), strict=True)]


TASKS = [Sum(1), Sum(33), Echo(3, 7), Echo(8, 4), Hold(9), Count(9), Brackets(9), Recall(5), Adding(5), Copy(9, 3)]


@pytest.mark.parametrize("task", TASKS, ids=repr)
def test_the_chunk_size_never_alters_the_data(task):
    for count in (1, 3):
        np.testing.assert_equal(drawn(task, count, 6 // count), drawn(task, 6))


def test_sum_asks_once_for_the_sum_of_standard_normal_inputs():
    x, targets = drawn(Sum(60), 400)
    assert np.isnan(targets[:, :-1]).all()
    np.testing.assert_allclose(targets[:, -1], x[:, :, 0].astype(float).sum(axis=1), atol=1e-4)
    assert (targets[:, -1] ** 2).mean() == pytest.approx(60, rel=0.07)  # what answering 0 scores


@quick
@given(window=st.integers(1, 20), lag=st.integers(1, 16))
def test_echo_asks_for_the_symbol_lag_steps_back_across_windows_and_chunks(window, lag):
    x, targets = drawn(Echo(window, lag), 2, chunks=10)
    assert (x.sum(axis=2) == 1).all()
    np.testing.assert_array_equal(targets.ravel()[lag:], x.argmax(axis=2).ravel()[:-lag])


def test_echos_symbols_are_equally_likely():
    np.testing.assert_allclose(drawn(Echo(100, 4), 200)[0].mean(axis=(0, 1, 3)), 0.25, atol=0.015)


def test_recall_asks_once_for_the_first_symbol_which_the_last_does_not_give_away():
    x, targets = drawn(Recall(7), 200)
    symbols = x.argmax(axis=2)
    assert (x.sum(axis=2) == 1).all() and np.isnan(targets[:, :-1]).all()
    np.testing.assert_array_equal(targets[:, -1], symbols[:, 0])
    shares = np.bincount(symbols[:, 0][symbols[:, -1] == 0]) / (symbols[:, -1] == 0).sum()
    assert -(shares * np.log(shares)).sum() == pytest.approx(Recall(7).baseline, abs=0.005)


@quick
@given(steps=st.integers(2, 40))
def test_adding_marks_one_step_in_each_half_and_asks_for_their_sum(steps):
    x, targets = drawn(Adding(steps), 20)
    numbers, marks = x[:, :, 0], x[:, :, 1]
    assert (marks[:, : steps // 2].sum(axis=1) == 1).all() and (marks[:, steps // 2 :].sum(axis=1) == 1).all()
    assert marks.any(axis=(0, 2)).all() and np.isnan(targets[:, :-1]).all()
    np.testing.assert_allclose(targets[:, -1], (numbers * marks).sum(axis=1), rtol=1e-6)


def test_answering_one_scores_the_adding_baseline():
    assert ((drawn(Adding(6), 2000)[1][:, -1] - 1) ** 2).mean() == pytest.approx(Adding(6).baseline, rel=0.02)


@quick
@given(symbols=st.integers(1, 10), delay=st.integers(1, 30))
def test_copy_asks_for_blanks_until_the_cue_and_then_for_the_message(symbols, delay):
    task = Copy(delay + 2 * symbols, symbols)
    x, targets = drawn(task, 1)
    for seen, asked in zip(x[0].argmax(axis=1).T.tolist(), targets[0].T.tolist(), strict=True):
        message = seen[:symbols]
        assert max(message) < 8
        assert seen == message + [8] * (delay - 1) + [9] + [8] * symbols
        assert asked == [8] * (symbols + delay) + message
    assert np.where(targets == 8, 0, np.log(8)).mean() == pytest.approx(task.baseline)


def hold(text):
    letters = re.sub("[.?]", "", text)
    return "abc".index(letters[-1]) if text[-1] == "?" and letters else np.nan


def count(text):
    sentence = text.split(".")[-1]
    return sentence.count("a") == sentence.count("b") if text[-1] == "b" else np.nan


def brackets(text):
    depths = [text[:end].count("(") - text[:end].count(")") for end in range(1, len(text) + 1)]
    return depths[-1] if 0 <= min(depths) <= max(depths) <= 4 else np.nan


RULES = [(Hold(40), hold), (Count(40), count), (Brackets(40), brackets)]


@pytest.mark.parametrize(("task", "rule"), RULES)
@quick
@given(data=st.data())
def test_the_answers_follow_the_rule_on_anything_typed(task, rule, data):
    text = data.draw(st.text(task.alphabet, min_size=1, max_size=30))
    answers = task.answers(np.array([[task.alphabet.index(symbol)] for symbol in text]))
    np.testing.assert_array_equal(answers[:, 0], [rule(text[: end + 1]) for end in range(len(text))])


@pytest.mark.parametrize(("task", "rule"), RULES)
def test_training_targets_follow_the_rule_and_use_every_answer(task, rule):
    x, targets = drawn(task, 2)
    for symbols, row in zip(np.hstack(x.argmax(axis=2)).T, np.hstack(targets).T, strict=True):
        text = "".join(task.alphabet[symbol] for symbol in symbols)
        np.testing.assert_array_equal(row, [rule(text[: end + 1]) for end in range(40)])
        assert np.isfinite(row).any()
    assert set(targets[np.isfinite(targets)]) == set(range(task.outputs))


def test_counting_trains_on_matching_runs_of_one_to_eight():
    lengths = set()
    for symbols in np.hstack(drawn(Count(40), 4)[0].argmax(axis=2)).T:
        for sentence in "".join("ab."[symbol] for symbol in symbols).split(".")[:-1]:
            n = len(sentence) // 2
            assert sentence == "a" * n + "b" * n
            lengths.add(n)
    assert lengths == set(range(1, 9))
