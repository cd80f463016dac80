import math

import numpy as np


def dilemma_cobweb(shown):
    """Each slope is a central difference of the unit's equation, at its highest fixed point."""
    w, f = shown.settings.w, 1 / (1 + math.exp(-shown.settings.forget_bias))
    h, c = (each[-1] + np.array([-1e-6, 1e-6]) for each in (shown.result.fixed_points, shown.result.lstm_fixed_points))
    return [1, *(np.diff(after) / 2e-6 for after in (np.tanh(w * h), f * c + (1 - f) * np.tanh(w * np.tanh(c))))]


def dilemma_noise(shown):
    result = shown.result
    return [
        result.held[-1],
        result.lstm_held[-1],
        *(np.abs(each[:, -1]).max() for each in (result.state, result.lstm_state)),
    ]


def dilemma_tradeoff(shown):
    values = [0.99]
    for unit in "tanh unit", "LSTM unit":
        (w, held), (_, log10_gradient) = shown.curves("held")[unit], shown.curves("gradient")[unit]
        gradient = np.where(held >= 0.99, 10 ** np.nan_to_num(log10_gradient, nan=-np.inf), -1)
        values += [gradient.max(), w[gradient.argmax()]]
    return values


DERIVED = {"cobweb": dilemma_cobweb, "tanh": dilemma_noise, "noise": dilemma_noise, "tradeoff": dilemma_tradeoff}
