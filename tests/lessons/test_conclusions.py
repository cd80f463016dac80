"""Each core lesson's opening conclusion is true from other starting seeds, with no miss allowed.

A test reads the figures off the sentence, and works them out again from the Result without the figure code.
TEN_SEEDS=1 tries ten starting seeds. They are five apart, so that no two boards share a run.
"""

import html
import os
import re

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.core.notation import value_of
from rnnviz.lessons import experiment_of
from tests.every_lesson import board_of
from tests.every_lesson import value_of as value_of_part

each_seed = pytest.mark.parametrize("seed", range(5, 55 if os.environ.get("TEN_SEEDS") else 15, 5))
NUMBER = r"(−?\d[\d,]*(?:\.\d+)?(?:×10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?)"


def opening(lesson, seed):
    return html.unescape(re.sub("</?[a-z]+>", "", board_of(lesson, seed=seed)["sentence"]))


def figures(pattern, sentence):
    """The numbers at each # of the pattern. An optional one that is not there is left out."""
    match = re.search(pattern.replace("#", NUMBER), sentence)
    assert match, sentence
    return [value_of(text) for text in match.groups() if text]


def result_of(lesson, **given):
    """What rnnviz.run gives, from the runs that the board has already made."""
    module = experiment_of(lesson)
    plan = module.plan(module.Settings.checked(given))
    return plan.assemble({part: value_of_part(part) for part in plan.parts})


def to_three_digits(values):
    return pytest.approx(values, rel=5.001e-3, abs=0)


@each_seed
def test_scalar(seed):
    sentence, result = opening("scalar", seed), rnnviz.run("scalar", seed=seed)
    w, steps, gradient = figures(r"w = #, over # steps the gradient shrinks to #", sentence)
    assert gradient == to_three_digits(w**steps) and gradient == to_three_digits(10 ** result.log10_gradient[-1])
    assert gradient < 1


@each_seed
def test_flow(seed):
    said = figures(r"first of 80 inputs: RNN #; LSTM #; LSTM, bias 2 #", opening("flow", seed))
    lines = [{"cell": "rnn"}, {"cell": "lstm"}, {"cell": "lstm", "forget_bias": 2}]
    assert said == to_three_digits(
        [10 ** rnnviz.run("flow", seed=seed, **line).log10_input_gradient[0] for line in lines]
    )
    rnn, lstm, biased = said
    assert max(rnn, lstm) < 1e-12 and biased > 1e-4  # both vanish, and only the open gate lets a gradient through


@each_seed
def test_clipping(seed):
    unclipped_words, clipped_words = opening("clipping", seed).split("Clipped at 1, ")
    unclipped, clipped = result_of("clipping", seed=seed, clip=None), result_of("clipping", seed=seed)

    dead = np.isnan(unclipped.loss[:, -1])
    assert dead.sum() >= 3
    if dead.all():
        deaths = np.isnan(unclipped.loss).argmax(axis=1) + 1
        assert figures(r"all 5 runs die, at update # to #", unclipped_words) == [deaths.min(), deaths.max()]
    else:
        count, *losses = figures(r"# of 5 runs die; .* a loss of #(?: to #)?, worse than answering 0", unclipped_words)
        finals = np.median(unclipped.loss[~dead, -100:], axis=1)
        assert count == dead.sum() and losses == to_three_digits(sorted({finals.min(), finals.max()}))
        assert finals.min() > 60

    finals = np.median(clipped.loss[:, -100:], axis=1)
    losses = figures(r"all 5 live, with a loss of # to #, better than answering 0", clipped_words)
    assert np.isfinite(clipped.loss).all() and losses == to_three_digits([finals.min(), finals.max()])
    assert finals.max() < 60


@each_seed
def test_truncation(seed):
    sentence, finals = opening("truncation", seed), result_of("truncation", seed=seed).accuracy[:, -100:].mean(axis=1)
    linked, *accuracy = figures(r"#% of the targets .* reaches # \(# to # over 5 seeds\)\.$", sentence)
    assert linked == 100 * np.mean([target // 8 == (target - 4) // 8 for target in range(8, 16)])
    assert accuracy == pytest.approx([np.median(finals), finals.min(), finals.max()], abs=0.005001)
    assert finals.min() > 0.5 and finals.max() < 0.95  # well above chance, and short of solved


@each_seed
def test_gates(seed):
    sentence, result = opening("gates", seed), result_of("gates", seed=seed, seeds=1)
    right, asked = figures(r"After 300 updates it gets # of # right", sentence)
    truth = ["abc".index(letter) for letter in re.findall(r"([abc])\.*\?", result.symbols)]
    answers = [answer for answer, symbol in zip(result.answer[-1], result.symbols, strict=True) if symbol == "?"]
    assert answers == truth and right == asked == len(truth)

    # The unit's role, measured again with PyTorch's cell on other sequences. So the match is only statistical.
    unit, explained, between, on_new = figures(
        r"Unit #'s .* \(R² = #\).* averages # between letters and # on a", sentence
    )
    symbols = np.random.default_rng(seed).choice(5, (40, 400), p=[0.025, 0.025, 0.025, 0.775, 0.15])
    symbols[0] = np.arange(400) % 3
    cell = torch.nn.LSTMCell(5, 4)
    cell.load_state_dict({name: torch.tensor(values) for name, values in result.weights.items()})
    h, c, latest, rows = torch.zeros(400, 4), torch.zeros(400, 4), symbols[0], []
    with torch.no_grad():
        for step in symbols:
            x, latest = torch.eye(5)[step], np.where(step < 3, step, latest)
            forget = (x @ cell.weight_ih.T + cell.bias_ih + h @ cell.weight_hh.T + cell.bias_hh)[:, 4:8].sigmoid()
            h, c = cell(x, (h, c))
            rows.append((forget.numpy(), c.numpy(), latest))
    forget, state, latest = (np.concatenate(each) for each in zip(*rows[1:], strict=True))
    new, letters = symbols[1:].ravel() < 3, np.eye(3)[latest]
    r_squared = 1 - np.linalg.lstsq(letters, state)[1] / (len(state) * state.var(axis=0))
    index = int(unit) - 1
    assert r_squared[index] > max(0.8, r_squared.max() - 0.03)
    measured = [r_squared[index], forget[~new, index].mean(), forget[new, index].mean()]
    assert [explained, between, on_new] == pytest.approx(measured, abs=0.06)
    assert on_new < between
