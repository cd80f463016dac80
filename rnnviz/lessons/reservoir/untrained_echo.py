"""The truncation lesson's task with no gradient through time: what can a head read from a state that is not taught?"""

from typing import Any

import numpy as np

from rnnviz.cells.kernels.unroll import record
from rnnviz.core.arrays import Array
from rnnviz.core.plan import Call, Memory, Plan, by_seed, sweep, together
from rnnviz.lessons.reservoir import experiment
from rnnviz.lessons.reservoir.experiment import Reservoir, fit_readout
from rnnviz.training.echo import echo_recipe, final_accuracies
from rnnviz.training.runs import lr_setting, updates_setting
from rnnviz.training.tasks import Echo

LAGS = np.arange(1, 13)
SETTLING, FITTED, SCORED = 50, 1500, 500  # steps of one stream


class EchoSettings(experiment.Settings):
    """With what the trained LSTM needs."""

    lr: float = lr_setting(0.001, "Adam, for the LSTM that is trained")
    updates: int = updates_setting(1200)

    def check_together(self) -> None:
        super().check_together()
        self.limit_product(300_000, "updates", "seeds")


def stream(seed: int) -> Array:
    """One-hot symbols, as [t, symbol]."""
    x, _ = next(Echo(SETTLING + FITTED + SCORED, 1).windows(np.random.default_rng([seed, 3]), 1))
    return np.asarray(x[0, :, :, 0], float)


def head_accuracy(h: Array, x: Array) -> Array:
    """[lag]  Fit a linear head from h[t, unit] to the symbol of each lag earlier, and score it on later steps."""
    t = np.arange(SETTLING, len(x))
    features, wanted = np.column_stack([h[t], np.ones(len(t))]), x[t[:, None] - LAGS]  # wanted[t, lag, symbol]
    head = fit_readout(features[:FITTED], wanted[:FITTED].reshape(FITTED, -1))
    answers = (features[FITTED:] @ head).reshape(wanted[FITTED:].shape)
    return np.asarray(np.mean(answers.argmax(axis=2) == wanted[FITTED:].argmax(axis=2), axis=0))


def reservoir_accuracy(network: Reservoir) -> Array:
    x = stream(network.seed)
    return head_accuracy(network.states(x[:, None])[0], x)


def untrained_lstm_accuracy(seed: int) -> Array:
    """Of the very LSTM that the truncation lesson starts from."""
    x, model = stream(seed), echo_recipe(1, 1, "lstm", lr=0.01, updates=1, seed=seed).first_model()
    return head_accuracy(record("lstm", model.weights, x[:, :, None]).h[:, :, 0], x)


def trained_accuracy(settings: EchoSettings, lag: int) -> Plan[Array]:
    """[finished run]  by truncated BPTT with a window equal to the lag, which links no target to its source."""
    return final_accuracies(settings, lambda seed: echo_recipe(lag, lag, "lstm", settings.lr, settings.updates, seed))


def plan(settings: EchoSettings) -> Plan[dict[str | int, Any]]:
    """Under "untrained", accuracy[run][lag] of "reservoir" and "lstm". Under each of LAGS, accuracy[run]."""
    networks = experiment.reservoirs(settings)
    untrained = {
        "reservoir": by_seed(
            [Call(reservoir_accuracy, (each,), 0.03, Memory(8e6 + 8e4 * each.hidden)) for each in networks]
        ),
        "lstm": by_seed([Call(untrained_lstm_accuracy, (each.seed,), 0.04, Memory(12e6)) for each in networks]),
    }
    plans: dict[str | int, Plan[Any]] = {"untrained": together(untrained)}
    return sweep(plans | {lag: trained_accuracy(settings, lag) for lag in LAGS.tolist()})
