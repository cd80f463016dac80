import math

import numpy as np

from rnnviz.lessons.recurrence import experiment as recurrence
from tests.every_lesson import assembled
from tests.lessons.sentences import gap


def recurrence_chain(shown):
    states, letters = shown.result.hidden[0], shown.result.letters
    earlier = letters.rfind(letters[-1], 0, -1)
    return [earlier + 1, len(letters), gap(states[-1], states[earlier])]


def recurrence_parameters(shown):
    *cells, (steps, dense) = shown.curves("length").values()
    rnn, gru, lstm = (y[0] for _, y in cells)
    return [gru / rnn, lstm / rnn, math.floor(np.interp(lstm, dense, steps) + 1e-9) + 1]


def recurrence_shapes(shown):
    return [int(each) for each in shown.result.answers + shown.result.targets if each.isdigit()]


def recurrence_tensors(shown):
    return assembled(recurrence.tensors(shown.settings)).gaps


DERIVED = {
    "chain": recurrence_chain,
    "parameters": recurrence_parameters,
    "shapes": recurrence_shapes,
    "tensors": recurrence_tensors,
}
