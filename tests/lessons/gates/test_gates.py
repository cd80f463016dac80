from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import rnnviz
from rnnviz.lessons.gates import experiment as gates
from tests.lessons.reading import result_of
from tests.reference import cell_with, unroll
from tests.seeds import assert_usually

quick = settings(max_examples=8, derandomize=True, deadline=None, database=None)
LETTERS = "a.....?.b.....?.a.....?"  # as in the guide
ALPHABETS = {"hold": "abc.?", "count": "ab.", "brackets": "()."}


@cache
def ten_seeds(first=0, **given):
    return [result_of("gates", seed=seed, seeds=1, **given) for seed in range(first, first + 10)]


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


def unit_of(result, name):
    return result.activations[name][-1, :, best_unit(result)]


@pytest.mark.parametrize(("first", "fewest"), [(0, 9), (10, 8)])
def test_brackets_are_learnt_on_nearly_every_seed_and_one_unit_holds_the_depth(first, fewest):
    results = ten_seeds(first, task="brackets")
    assert (accuracies(results) >= 0.99).sum() >= fewest and flawless(results) >= fewest
    assert role(results, "explained") > 0.95


@pytest.mark.parametrize(("task", "pair"), [("count", "ab"), ("brackets", "()")])
def test_the_two_symbols_move_a_counter_in_opposite_directions(task, pair):
    def claim(seed):
        result = ten_seeds(task=task)[seed]
        change, symbols = np.diff(unit_of(result, "cell"), prepend=0), np.array(list(result.symbols))
        up, down = (change[symbols == symbol] * np.sign(change[symbols == pair[0]].mean()) for symbol in pair)
        return (up > 0).all() and (down < 0).all()

    assert_usually(claim)


@pytest.mark.parametrize(
    ("cell", "gate", "sequence"), [("lstm", "forget", LETTERS), ("gru", "update", LETTERS.replace("b", "c"))]
)
def test_a_new_letter_closes_the_gate_that_keeps(cell, gate, sequence):
    def claim(seed):
        values = unit_of(ten_seeds(cell=cell, sequence=sequence)[seed], gate)
        at_letters, between = values[[8, 16]].mean(), np.delete(values, [0, 8, 16]).mean()
        return at_letters < min(0.35, between) and (cell == "gru" or between > 0.6)

    assert_usually(claim)


def test_before_training_the_forget_gate_does_not_close():
    assert_usually(lambda seed: unit_of(ten_seeds(updates=1, sequence=LETTERS)[seed], "forget").min() > 0.7)


def test_each_unit_has_gates_of_its_own_that_change_with_the_input():
    def claim(seed):
        forget = ten_seeds(sequence=LETTERS)[seed].activations["forget"][-1]
        return np.ptp(forget, axis=1).max() > 0.2 and np.ptp(forget, axis=0).max() > 0.5

    assert_usually(claim)


def test_a_leaky_cell_outlasts_its_training_length_by_topping_itself_up():
    results = ten_seeds(sequence="a" + "." * 58 + "?")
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


def test_the_units_store_a_letter_as_a_pattern_that_the_same_letter_brings_back():
    def holds(seed):
        first_a, b, second_a = ten_seeds(sequence=LETTERS)[seed].activations["cell"][-1][[6, 14, 22]]  # at each "?"
        return np.linalg.norm(second_a - first_a) < np.linalg.norm(second_a - b) / 2

    assert_usually(holds)
