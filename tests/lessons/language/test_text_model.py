"""Against an LSTM written out step by step, in float64."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from rnnviz.lessons.language import text_model
from rnnviz.prediction.predictor import Predictor
from rnnviz.prediction.streams import Alphabet
from rnnviz.training.torch_tools import seeded

TEXT, GATES = "ab?ca", ("input", "forget", "candidate", "output")
with seeded(0):
    MODEL = Predictor(Alphabet("\nabc"), "lstm", 5, embedding=3).requires_grad_(False)
MODEL.head.weight *= 6  # so that the characters differ in probability
WEIGHTS = {name: values.double().numpy() for name, values in MODEL.state_dict().items()}


def by_hand(text, nudge=0.0, held=None):
    """The logits and the cell state after a newline, and after each character."""
    h, c, logits, cells = np.zeros(5), np.zeros(5), [], []
    for x in WEIGHTS["embedding.weight"][MODEL.coding.encode("\n" + text)] + nudge:
        z = WEIGHTS["rnn.weight_ih_l0"] @ x + WEIGHTS["rnn.weight_hh_l0"] @ h
        z = (z + WEIGHTS["rnn.bias_ih_l0"] + WEIGHTS["rnn.bias_hh_l0"]).reshape(4, 5)
        gates = dict(zip(GATES, expit(z), strict=True)) | {"candidate": np.tanh(z[2])}
        if held:
            gates[held[0]][held[2]] = held[1]
        c = gates["forget"] * c + gates["input"] * gates["candidate"]
        h = gates["output"] * np.tanh(c)
        logits.append(WEIGHTS["head.weight"] @ h + WEIGHTS["head.bias"])
        cells.append(c)
    return np.array(logits), np.array(cells)


def test_logits_come_before_their_character_and_states_after_it():
    logits, cells = by_hand(TEXT)
    np.testing.assert_allclose(text_model.logits(MODEL, TEXT), logits, atol=1e-5)
    np.testing.assert_allclose(text_model.traced(MODEL, TEXT).layers[0].cell[:, 0], cells[1:], atol=1e-5)


def test_dependence_is_the_finite_difference_of_the_logit():
    nudges = 1e-6 * np.eye(6 * 3).reshape(6, 3, 6, 3)[1:]
    slopes = [[(by_hand(TEXT, n)[0] - by_hand(TEXT, -n)[0])[-1, 2] / 2e-6 for n in step] for step in nudges]
    np.testing.assert_allclose(text_model.dependence(MODEL, TEXT, 2), np.linalg.norm(slopes, axis=1), rtol=1e-4)


@pytest.mark.parametrize("value", [0, 1])
@pytest.mark.parametrize("gate", ["forget", "input", "output"])
def test_a_clamp_holds_the_gate_and_leaves_the_model_be(gate, value):
    clamped = text_model.clamped(MODEL, gate, value, np.array([1, 3]))
    np.testing.assert_allclose(text_model.logits(clamped, TEXT), by_hand(TEXT, 0, (gate, value, [1, 3]))[0], atol=1e-5)
    np.testing.assert_allclose(text_model.logits(MODEL, TEXT), by_hand(TEXT)[0], atol=1e-5)


@pytest.mark.parametrize("temperature", [0.4, 2])
def test_each_character_is_drawn_from_the_tempered_softmax(temperature):
    written = text_model.sample(MODEL, TEXT, 200, temperature, np.random.default_rng(0))
    edges = softmax(by_hand(TEXT + written)[0][len(TEXT) : -1, :-1] / temperature, axis=1).cumsum(axis=1)
    expected = (edges < np.random.default_rng(0).random((200, 1))).sum(axis=1)
    assert MODEL.coding.encode(written).tolist() == expected.tolist() and len(set(written)) > 2
