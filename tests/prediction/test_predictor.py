from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

from rnnviz.prediction.predictor import NextStep, held_out_loss, held_out_outputs
from rnnviz.prediction.streams import Scaling, Stream, series_stream, text_stream

TEXT = text_stream("the cat sat on the mat. " * 30)
WAVE = series_stream(50 + 20 * np.sin(np.arange(200) / 2))


def recipe(stream, **changes):
    return NextStep(
        **{"stream": stream, "hidden": 12, "window": 8, "batch": 4, "updates": 1, "lr": 0.03} | changes, seed=0
    )


def test_the_coding_comes_from_the_training_part_alone():
    text = text_stream("ab" * 45 + "abz" * 3 + "🙂")
    assert (text.split, text.coding.characters, text.steps[-4:].tolist()) == (90, "ab", [0, 1, 2, 2])
    series = series_stream(np.array([1.0, 3.0] * 40 + [1000.0] * 20))
    assert (series.split, series.validation, series.coding) == (80, 16, Scaling(0, 2, changes=True))
    assert series.steps[[0, 1, 2, 80, 81]].tolist() == [0, 1, -1, 498.5, 0]
    assert series.coding.decode(series.steps[1:], series.values[:-1]).tolist() == series.values[1:].tolist()


@pytest.mark.parametrize(
    ("values", "cause"), [([1, 2], "at least"), ([1] * 30, "constant"), ([1, np.nan] * 15, "gaps")]
)
def test_a_series_that_cannot_be_learnt_is_refused_with_the_cause(values, cause):
    with pytest.raises(ValueError, match=cause):
        series_stream(np.array(values))


def test_recipes_are_equal_when_their_data_is():
    same, other = (recipe(text_stream(text * 30)) for text in ("the cat sat on the mat. ", "the mat sat on the cat. "))
    assert len({recipe(TEXT), same}) == 1 and other != same


@pytest.mark.parametrize("window", [1, 7, 500])
def test_passages_cover_the_training_part_and_nothing_that_is_scored(window):
    stream = Stream(np.arange(100.0), 80, Scaling(0, 1), validation=16)
    batches = list(islice(recipe(stream, window=window).passages(np.random.default_rng(0)), 20))
    read = np.hstack(batches)
    assert (np.diff(read, axis=0) == 1).all() and set(read.ravel()) == set(range(64))


@pytest.mark.parametrize("cell", ["rnn", "gru", "lstm"])
def test_the_state_crosses_windows(cell):
    made = recipe(TEXT, cell=cell, layers=2)
    model, passage = made.model(), torch.from_numpy(next(made.passages(np.random.default_rng(0))))
    whole = -model(passage[:-1])[0].softmax(-1).gather(2, passage[1:, :, None]).log2()
    for start, (loss, _) in zip((0, 8, 16), made.losses(model, np.random.default_rng(0)), strict=False):
        loss.backward()  # fails if the graph reaches into the window before
        assert loss.item() == pytest.approx(whole[start : start + 8].mean().item(), rel=1e-5)


@pytest.mark.parametrize("length", [30, 7001])
def test_held_out_predictions_are_those_of_reading_everything_in_one_go(length):
    stream = series_stream(np.random.default_rng(0).normal(size=length))
    model, steps = recipe(stream).model(), torch.from_numpy(stream.steps)
    expected = model(steps[:-1, None])[0][stream.split - 1 :, 0]
    torch.testing.assert_close(held_out_outputs(model, stream), expected)
    assert held_out_loss(model, stream) == pytest.approx(
        (expected[:, 0] - steps[stream.split :]).square().mean().item()
    )


@pytest.mark.parametrize(("stream", "dropout"), [(TEXT, 0.1), (WAVE, 0)])
def test_training_learns_and_leaves_the_global_generator(stream, dropout):
    before = torch.get_rng_state()
    *_, (_, run) = recipe(stream, updates=80, dropout=dropout).compute()
    assert run.measures[80] < run.measures[0] / 8
    assert torch.equal(torch.get_rng_state(), before)


def test_the_forget_bias_is_the_sum_of_both_biases_in_every_layer():
    made = recipe(TEXT, layers=2, forget_bias=3)
    rnn = made.model().rnn
    assert ((rnn.bias_ih_l1 + rnn.bias_hh_l1) == 3).tolist() == [False] * 12 + [True] * 12 + [False] * 24
    with pytest.raises(ValueError, match="Only an LSTM"):
        replace(made, cell="gru")
