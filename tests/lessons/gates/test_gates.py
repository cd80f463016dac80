from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import rnnviz
from rnnviz.lessons.gates import experiment as gates
from tests.reference import cell_with, unroll

quick = settings(max_examples=8, derandomize=True, deadline=None, database=None)
ALPHABETS = {"hold": "abc.?", "count": "ab.", "brackets": "()."}


@cache
def ten_seeds(**given):
    return [rnnviz.run("gates", seed=seed, seeds=1, **given) for seed in range(10)]


def accuracies(results):
    return np.array([result.accuracy[0, -20:].mean() for result in results])


def flawless(results):
    return sum(right == asked > 0 for right, asked in map(gates.score, results))


def best_unit(result):
    return result.roles["explained"].argmax()


def role(results, name):
    return np.median([result.roles[name][best_unit(result)] for result in results])


@pytest.mark.parametrize("task", ALPHABETS)
@pytest.mark.parametrize("kind", ["lstm", "gru"])
@quick
@given(data=st.data(), hidden=st.sampled_from([1, 4, 16]), seed=st.integers(0, 1000))
def test_the_plotted_values_are_those_of_pytorchs_cell(kind, task, data, hidden, seed):
    alphabet = ALPHABETS[task]
    text = data.draw(st.text(alphabet, min_size=1, max_size=60))
    result = rnnviz.run("gates", cell=kind, task=task, sequence=text, hidden=hidden, seed=seed, seeds=1, updates=40)
    cell = cell_with(kind, result.weights).requires_grad_(False)
    x = torch.eye(len(alphabet)).double()[[alphabet.index(symbol) for symbol in text]]
    h, c = (states[:, 0] for states in unroll(cell, x[:, None]))
    from_x = (x @ cell.weight_ih.T + cell.bias_ih).split(hidden, dim=1)
    from_h = (torch.cat([0 * h[:1], h[:-1]]) @ cell.weight_hh.T + cell.bias_hh).split(hidden, dim=1)
    a = [incoming + recurrent for incoming, recurrent in zip(from_x, from_h, strict=True)]
    if kind == "lstm":
        expected = {"input": a[0].sigmoid(), "forget": a[1].sigmoid(), "candidate": a[2].tanh()}
        expected |= {"output": a[3].sigmoid(), "cell": c, "hidden": h}
    else:
        candidate = (from_x[2] + a[0].sigmoid() * from_h[2]).tanh()
        expected = {"reset": a[0].sigmoid(), "update": a[1].sigmoid(), "candidate": candidate, "hidden": h}
    assert list(result.activations) == list(expected)
    for name, values in expected.items():
        np.testing.assert_allclose(result.activations[name][-1], values, rtol=0, atol=1e-5, err_msg=name)


@pytest.mark.parametrize("given", [{}, {"task": "count"}, {"cell": "gru"}, {"forget_bias": -3}], ids=str)
def test_the_task_is_solved_on_eight_of_ten_seeds_and_one_unit_holds_the_memory(given):
    results = ten_seeds(**given)
    assert (accuracies(results) >= 0.99).sum() >= 8
    assert flawless(results) >= 8
    assert role(results, "explained") > 0.9


def test_brackets_are_mostly_learnt_and_one_unit_holds_the_depth():
    results = ten_seeds(task="brackets")
    assert np.median(accuracies(results)) > 0.9 and role(results, "explained") > 0.95


@pytest.mark.parametrize("given", [{}, {"cell": "gru"}], ids=str)
def test_a_new_letter_closes_the_gate_that_keeps(given):
    assert role(ten_seeds(**given), "keeps_at_fresh_start") < 0.25 < 0.5 < role(ten_seeds(**given), "keeps")


def test_a_leaky_cell_outlasts_its_training_length_by_topping_itself_up():
    results = ten_seeds(sequence="c" + "." * 58 + "?")
    assert flawless(results) >= 8
    assert 0.6 < role(results, "keeps") < 0.95
    kept, held = [], []
    for result in results:
        forget, cell = (result.activations[name][-1, :59, best_unit(result)] for name in ("forget", "cell"))
        kept.append(forget[1:].prod())
        held.append(abs(cell[-1] / cell[0]))
    assert np.median(kept) < 0.1 and np.median(held) > 0.5


def test_counting_to_twice_the_trained_length_works_on_some_seeds_only():
    assert 0 < flawless(ten_seeds(task="count", sequence="a" * 16 + "b" * 16)) < 10


@pytest.mark.parametrize("bias", [-3, 0, 6])
def test_going_back_over_training_starts_at_the_forget_bias_and_passes_through_shorter_runs(bias):
    result = rnnviz.run("gates", forget_bias=bias, updates=60, seeds=1)
    assert result.trained_for.tolist() == list(range(0, 61, 2))
    forget = result.activations["forget"]
    assert np.log(forget[0] / (1 - forget[0])).mean() == pytest.approx(bias, abs=0.4)
    shorter = rnnviz.run("gates", forget_bias=bias, updates=20, seeds=1)
    np.testing.assert_array_equal(forget[10], shorter.activations["forget"][-1])


@pytest.mark.parametrize(
    ("typed", "read", "skipped"),
    [
        ("", "a......?.b........?", ""),
        ("  ", "a......?.b........?", ""),
        ("xyzzy", "a......?.b........?", "xyz"),
        ("A … ?", "a...?", ""),
        ("<b>é🙂?", "b?", "<>é🙂"),
        ("?", "?", ""),
    ],
)
def test_anything_typed_gives_a_heatmap(typed, read, skipped):
    result = rnnviz.run("gates", sequence=typed, updates=1, seeds=1)
    assert (result.symbols, result.skipped) == (read, skipped)
    assert result.activations["cell"].shape == (2, len(read), 4)
    assert np.isfinite(result.activations["cell"]).all()


def test_explained_share_is_the_r_squared_of_group_means():
    values = np.array([[1, 1, 0, 7], [1, -1, 2, 7], [5, 1, 2, 7], [5, -1, 4, 7]])
    np.testing.assert_allclose(gates.explained_share(values, np.array([0, 0, 1, 1])), [1, 0, 0.5, 0], atol=1e-9)
