"""Each answer is worked out again from the question's own words, by PyTorch or by counting."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from random import Random

import pytest
import torch
from torch import nn

from rnnviz.core.settings import spelled
from rnnviz.core.study import OFF_BY_ONE
from rnnviz.lessons.truncation.study import window_and_lag
from rnnviz.serving.scene import Scene
from rnnviz.study.questions import TOPICS, drawn, nth_question
from tests.every_lesson import board_of
from tests.lessons.sentences import figures_in

KINDS = [kind for each in TOPICS.values() for kind in each]


def numbers_in(question):
    text = re.sub(r"<sub>t−1</sub>", "", question.text).replace("×10⁻", "e-").translate(str.maketrans("−³⁴⁵⁶", "-3456"))
    return [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?(?:e-\d)?", text)]


def leaf(value):
    return torch.tensor(value, dtype=torch.float64, requires_grad=True)


def update(w_hh, w_xh, b, h, x):
    weights = leaf([[w_xh]]), leaf([[w_hh]]), leaf([b]), leaf([0.0])
    return torch.rnn_tanh_cell(leaf([[x]]), leaf([[h]]), *weights).item()


def sharing(hidden, steps, inputs):
    return sum(each.numel() for each in nn.RNN(int(inputs), int(hidden)).parameters())


def detach(_, h, w, cut, steps):
    w, h = leaf(w), leaf(h)
    for t in range(1, int(steps) + 1):
        h = (w * h).detach() if t == cut else w * h
    return torch.autograd.grad(h, w)[0].item()


def jacobian_product(w, *rest):
    h = first = leaf(0.0)
    for wanted in rest[3:6]:
        h = torch.tanh(w * h + (torch.atanh(leaf(wanted)) - w * h).detach())  # the input that leads to that state
    return torch.autograd.grad(h, first)[0].item()


def power(w, steps, first):
    h = start = leaf(1.0)
    for _ in range(int(first), int(steps)):
        h = w * h + 1
    return torch.autograd.grad(h, start)[0].item()


def clipped(*numbers):
    *gradient, clip = numbers
    parameter = leaf(gradient)
    parameter.grad = parameter.detach().clone()
    nn.utils.clip_grad_norm_(parameter, clip)
    return parameter.grad[0].item()


def clipped_step(first, second, clip, lr):
    parameter = leaf([0.0, 0.0])
    parameter.grad = leaf([first, second]).detach()
    nn.utils.clip_grad_norm_(parameter, clip)
    return (lr * parameter.grad).norm().item()


def bottleneck(hidden, steps):
    return sum(state.numel() for state in nn.LSTM(1, int(hidden))(torch.zeros(int(steps), 1))[1])


def lstm_step(c, f, i, o, g):
    bias = torch.stack([leaf(i).logit(), leaf(f).logit(), leaf(g).atanh(), leaf(o).logit()])
    zeros = torch.zeros(4, 1, dtype=torch.float64)
    return torch.lstm_cell(leaf([[0.0]]), (leaf([[0.0]]), leaf([[c]])), zeros, zeros, bias, 0 * bias)[0].item()


def logit_spread(size, *_):
    query, key = torch.randn(2, 4000, int(size), generator=torch.Generator().manual_seed(0))
    return pytest.approx((query * key).sum(1).std().item(), rel=0.05)


AGAIN = {
    "update": update,
    "sharing": sharing,
    "bptt": lambda zero, h, w, steps: detach(zero, h, w, 0, steps),
    "detach": detach,
    "jacobian_product": jacobian_product,
    "from_first_state": power,
    "from_initial_state": power,
    "clipped_gradient": clipped_step,
    "clipped_too_small": clipped,
    "lstm_step": lstm_step,
    "window_and_lag": lambda window, lag: sum(t - lag >= 0 for t in range(int(window))) / window,
    "path_length": lambda late, early: len(range(int(early), int(late))),
    "serial_steps": lambda batch, steps: steps,
    "bottleneck": bottleneck,
    "logit_spread": logit_spread,
}


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_the_answer_follows_from_the_questions_words(kind):
    for seed in range(10):
        question = drawn(kind, Random(seed))
        again = AGAIN[kind.__name__](*numbers_in(question))
        assert question.answer == (again if kind.__name__ == "logit_spread" else pytest.approx(again, rel=1e-5))


def test_of_1500_questions_the_answer_is_accepted_and_each_slip_is_named():
    off_by_one = 0
    for index in range(1500):
        question = nth_question(None, 0, index)
        answer = question.answer
        spellings = [str(answer)] + [f"{answer:.2g}", f"{answer:.2e}".replace(".", ",")] * (not question.whole)
        spellings.append(question.written.replace(",", ""))
        if not question.whole:
            spellings += [str(Context(digits, ROUND_HALF_UP).plus(Decimal(f"{answer:.12g}"))) for digits in (2, 3, 4)]
        assert all(question.mark(typed) == (True, "") for typed in spellings), question
        for slip, why in question.slips.items():
            for typed in [str(slip)] + [f"{slip:.2g}", f"{slip:.3g}"] * (not question.whole):
                right, said = question.mark(typed)
                assert not right and said, (question, typed)
            off_by_one += why == OFF_BY_ONE
    assert off_by_one > 750  # eight in each round of the fifteen kinds


def test_an_answer_exactly_half_way_may_be_rounded_to_either_side_and_no_further():
    question = next(each for seed in range(999) if (each := window_and_lag(Random(seed))).answer == 1 / 8)
    marks = {typed: question.mark(typed)[0] for typed in ("0.13", "13%", "0,12", "1/8", "0.131", "0.14", "0.1")}
    assert [typed for typed, right in marks.items() if right] == ["0.13", "13%", "0,12", "1/8"]


# Where each link shows its answer: the part of the board, and the words that lead up to the figure.
SHOWN_AT = {
    "update": ("worked", "(?s).*>=</mo>"),
    "sharing": ("sentence", "an RNN has <b>"),
    "bptt": ("worked", "(?s).*>=</mo>"),
    "detach": ("worked", "(?s).*>=</mo>"),
    "jacobian_product": ("sentence", "<b>[a-z ]+"),
    "from_first_state": ("sentence", "<b>[a-z ]+"),
    "from_initial_state": ("sentence", "<b>[a-z ]+"),
    "clipped_gradient": ("sentence", "the update size is "),
    "clipped_too_small": ("sentence", "After clipping, the norm is still "),
    "lstm_step": ("sentence", "the hidden state <b>"),
    "window_and_lag": ("sentence", "reaches the source for "),
    "path_length": ("sentence", "Across "),
    "serial_steps": ("sentence", "The LSTM takes "),
    "bottleneck": ("worked", "Without attention, the decoder gets "),
    "logit_spread": ("sentence", r"Divided by √\d+ = "),
}
QUICK = {"attention": {"seeds": 1}}


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_the_link_shows_the_answer(kind):
    for seed in range(2 if kind in TOPICS["Why attention"] else 8):
        question = drawn(kind, Random(seed))
        link = question.link
        part, lead = SHOWN_AT[kind.__name__]
        text = board_of(link.lesson, **link.query, **QUICK.get(link.lesson, {}))[part]
        figure = next(figures_in(text[re.search(lead, text).end() :]))
        assert figure.is_among([Decimal(f"{question.answer:.12g}")]), (question, text)


def test_numbers_are_fresh_for_each_sitting_and_each_question():
    assert len({nth_question("LSTM", seed, index).text for seed in range(5) for index in range(5)}) == 25


def test_every_link_opens_with_nothing_ignored():
    for index in range(300):
        link = nth_question(None, 1, index).link
        assert Scene.read(link.lesson, {name: spelled(value) for name, value in link.query.items()})[1] == []
