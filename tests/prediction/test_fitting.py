from dataclasses import replace

import numpy as np
import pytest
import torch

from rnnviz.prediction import fitting
from rnnviz.prediction.datasets import Dataset
from rnnviz.prediction.fitting import Result, Training
from rnnviz.prediction.streams import series_stream
from rnnviz.prediction.validation import EVIDENCE, beyond_luck

T = np.arange(300)
SERIES = {
    "trending": lambda noise: 10 + 0.5 * T + noise,
    "seasonal": lambda noise: np.exp(T / 200) * (100 + 20 * np.sin(T * np.pi / 6) + 3 * noise),
    "random walk": lambda noise: 100 * np.exp(0.02 * noise.cumsum()),
}


def generated(kind, seed):
    return Dataset(kind, series_stream(SERIES[kind](np.random.default_rng(seed).normal(size=len(T)))))


def trained(data, **changes):
    settings = Training(**changes)
    recipe = fitting.recipe(settings, data, settings.seed)
    *_, (_, run) = recipe.compute()
    return fitting.result_of(settings, data, [run], fitting.baseline(data)), recipe, run


@pytest.mark.parametrize(
    ("kind", "least", "most"), [("trending", 0, 0.9), ("seasonal", 0, 0.9), ("random walk", 0.9, 1.1)]
)
def test_the_defaults_beat_the_last_value_or_say_that_there_is_nothing_to_predict(kind, least, most):
    """Each seed draws both the series and the network."""
    results = [trained(generated(kind, seed), seed=seed)[0] for seed in range(5)]
    ratios = [result.held_out[0, -1] / result.baseline for result in results]
    print(kind, np.round(ratios, 3))
    assert least < min(ratios) and max(ratios) < most
    for result in results:
        advice = fitting.advice(result, 0.01)
        assert "nothing to predict" in advice if kind == "random walk" else not advice


def test_the_model_that_is_kept_is_the_one_that_is_scored_and_the_held_out_part_does_not_choose_it():
    values = SERIES["seasonal"](np.random.default_rng(0).normal(size=len(T)))[:100]
    result, recipe, run = trained(Dataset("", series_stream(values)), updates=100, lr=0.03)
    (kept,) = result.kept_at
    assert 0 < kept < 100
    changes = np.r_[0, np.diff(values)] / recipe.stream.coding.deviation
    outputs = recipe.model(run.weights)(torch.tensor(changes[:-1, None]).float())[0].detach().ravel().numpy()
    squares = ((outputs - changes[1:]) * recipe.stream.coding.deviation) ** 2  # of steps 1 to 99
    assert result.held_out[0, -1] == pytest.approx(np.sqrt(squares[79:].mean()), rel=1e-4)
    assert result.validation[0, result.measured_at == kept] == pytest.approx(np.sqrt(squares[63:79].mean()), rel=1e-4)

    other = replace(recipe, stream=series_stream(np.r_[values[:80], -values[80:]]))
    for again in (other, recipe):
        np.testing.assert_equal(list(again.compute())[-1][1].weights, run.weights)


@pytest.mark.parametrize("steps", [3, 100])
def test_the_margin_over_the_baseline_is_a_likelihood_ratio_of_normal_errors(steps):
    def log_likelihood(loss):
        return torch.distributions.Normal(0, loss**0.5).log_prob(torch.full((steps,), loss**0.5)).sum().item()

    assert log_likelihood(beyond_luck(2.0, steps)) - log_likelihood(2.0) == pytest.approx(EVIDENCE, rel=1e-4)


@pytest.mark.parametrize(
    ("changes", "advice"),
    [({"cell": "rnn", "lr": 1, "updates": 8}, "lower learning rate"), ({"updates": 1}, "more updates")],
)
def test_poor_settings_are_not_blamed_on_the_series(changes, advice):
    result, recipe, _ = trained(generated("seasonal", 0), **changes)
    assert advice in fitting.advice(result, recipe.lr)


@pytest.mark.parametrize(
    ("held_out", "advice"),
    [
        ([4.2, 4.6, 2.5, 1.9], "More updates"),
        ([4.2, 4.6, 4.5, 4.4], "worse at once"),
        ([4.2, 1.0, 1.2, 1.5], "lowest at update 1"),
        ([4.2, 4.2, 4.2, 4.1], "hardly moved"),
    ],
)
def test_the_advice_on_a_text_follows_the_whole_curve(held_out, advice):
    curve = np.array([held_out])
    result = Result(curve[:, :3], curve, np.nan * curve, np.arange(4), np.array([3]), 1.7, "3-gram", "bits")
    assert advice in fitting.advice(result, lr=1)
