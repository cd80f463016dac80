import re
from html import unescape

import numpy as np
import pytest
import torch
from scipy.stats import entropy as scipy_entropy
from torch.nn.functional import scaled_dot_product_attention

import rnnviz
from rnnviz.core.typed_matrix import matrix
from rnnviz.lessons.attention import experiment as attention
from rnnviz.lessons.attention.example import raised
from rnnviz.lessons.attention.experiment import DIMENSIONS, HIDDEN, Settings, sharpness
from rnnviz.models import untrained
from rnnviz.models.attention import attend, entropy, softmax, softmax_gradient
from rnnviz.models.transformer import TransformerBlock
from rnnviz.training.torch_tools import seeded
from tests.every_lesson import board_of
from tests.seeds import assert_usually

BRIEF = {"target": 12, "seeds": 2}


@pytest.mark.parametrize("causal", [False, True])
def test_attention_equals_pytorchs_for_any_shapes_and_sizes(causal):
    rng = np.random.default_rng(0)
    for _ in range(50):
        queries, keys, d_k, d_v = rng.integers(1, 7, 4)
        shapes = (queries, d_k), (keys, d_k), (keys, d_v)
        q, k, v = (rng.uniform(-1, 1, shape) * rng.choice([1, 99]) for shape in shapes)
        expected = scaled_dot_product_attention(*(torch.tensor(each)[None] for each in (q, k, v)), is_causal=causal)
        np.testing.assert_allclose(attend(q, k, v, causal).output, expected[0], atol=1e-9)


def test_typed_matrices_are_the_ones_used():
    result = rnnviz.run("attention", q="1,0; −0.5 2;", k="1 0;0 1", v="4; 8", mask="causal", **BRIEF)
    second = 1 / (1 + np.exp(-2.5 / 2**0.5))
    np.testing.assert_allclose(result.output, [[4], [4 + 4 * second]])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"q": " ; "}, "Q is empty"),
        ({"k": "1 <b>"}, "K has `<b>` where a number"),
        ({"k": "1 1e999"}, "K has `1e999` where a number"),
        ({"v": "1 2; 3"}, "rows of V differ"),
        ({"q": "1 1;" * 7}, "Keep to 6 rows"),
        ({"q": "1 2 3"}, "query has length 3 and a key 2"),
        ({"v": "1"}, "Give each key one value"),
    ],
)
def test_a_bad_matrix_is_refused_and_the_page_still_works(given, message):
    with pytest.raises(ValueError, match=message):
        rnnviz.run("attention", **given)
    board = board_of("attention", **given)
    assert message in unescape(board["sentence"]) and board["sentence"].count("<b>") == 1
    assert board["panels"] == board_of("attention")["panels"]


def test_a_click_raises_one_number_and_always_gives_a_text_that_fits():
    clicks = re.findall('data-pick="k=(.*?)"', board_of("attention", k="3 0; 0 2; 1 1; 1 1")["panels"][0]["svg"])
    assert clicks[:2] == ["-3 0; 0 2; 1 1; 1 1", "3 1; 0 2; 1 1; 1 1"]
    longest = raised(np.full((6, 4), -1.23456789e-10), 0, 0)
    assert matrix("keys", Settings(k=longest).k).shape == (6, 4)


def test_the_sentence_follows_the_example():
    assert "<b>88%</b> of its weight to key 2" in board_of("attention")["sentence"]
    assert "to each of key 2 and key 3" in board_of("attention", position=3)["sentence"]
    assert "weighs 4 keys alike" in board_of("attention", q="0 0")["sentence"]
    assert "key 1 alone, and the values average to <b>(3, 0)</b>" in board_of("attention", mask="causal")["sentence"]


def test_entropy_and_the_gradient_match_scipy_and_autograd():
    for logits in np.random.default_rng(0).standard_normal((4, 9)) * [[0], [1], [4], [10]]:
        jacobian = torch.autograd.functional.jacobian(lambda z: z.softmax(0), torch.tensor(logits))
        assert softmax_gradient(softmax(logits)) == pytest.approx(jacobian.norm().item())
        assert entropy(softmax(logits)) == pytest.approx(scipy_entropy(softmax(logits), base=2))
    assert softmax_gradient(softmax(np.array([0.0, 100]))) == pytest.approx(2 * np.exp(-100), abs=0)


@pytest.mark.parametrize("seed", range(10))
def test_the_variance_is_d_k_and_scaling_keeps_the_softmax_soft(seed):
    for d_k in (*DIMENSIONS, 3, 33):
        raw, scaled = sharpness(d_k, seed).values()
        assert (raw.variance, scaled.variance) == pytest.approx((d_k, 1), rel=0.1)
        assert scaled.entropy[1] > 3.3 and scaled.gradient[1] > 0.2
        assert d_k < 64 or (raw.entropy[1] < 0.7 and raw.typical.max() > 0.8 and raw.gradient[1] < scaled.gradient[1])
        assert d_k < 1024 or raw.gradient[1] < scaled.gradient[1] / 100


def test_the_gradients_match_autograd_and_finite_differences():
    gradients = rnnviz.run("attention", source=9, target=2, seeds=1).log10_gradient
    tensors, x = untrained.draw("lstm", HIDDEN, 9, 0)
    lstm, x = torch.nn.LSTM(HIDDEN, HIDDEN).double(), torch.tensor(x).double().requires_grad_()
    lstm.load_state_dict({f"{name}_l0": torch.tensor(values) for name, values in tensors.items()})
    lstm(x)[0][-1].sum().backward()
    np.testing.assert_allclose(10 ** gradients["lstm"][0], x.grad.norm(dim=1).flip(0))

    with seeded(0):
        block = TransformerBlock(HIDDEN, HIDDEN).double().requires_grad_(False)
    x = torch.tensor(np.random.default_rng(0).standard_normal((9, 1, HIDDEN)))
    nudged = x.repeat(1, HIDDEN, 1)
    nudged[1] += 1e-6 * torch.eye(HIDDEN)
    slopes = (block(nudged)[-1].sum(1) - block(x)[-1].sum()) / 1e-6
    assert 10 ** gradients["transformer"][0, 7] == pytest.approx(slopes.norm().item(), rel=1e-4)


def test_attention_ignores_distance_and_pays_for_length():
    def claim(seed):
        reach = {name: runs[0] for name, runs in attention.reach(Settings(seed=seed, seeds=1)).run().items()}
        near, far = reach["transformer"][1:50].mean(), reach["transformer"][-50:].mean()
        shorter = attention.transformer_gradient(30, seed)[:-1].mean()
        ranked = reach["rnn"][297] < reach["lstm"][297] < -40 and reach["transformer"][297] > -3.5
        return ranked and abs(near - far) < 0.3 and 0.7 < shorter - far < 1.3

    assert_usually(claim)


def test_an_open_forget_gate_can_pass_more_than_attention():
    def claim(seed):
        result = rnnviz.run("attention", forget_bias=5, seed=seed, seeds=1)
        return result.log10_gradient["biased"][0, result.hops] > result.log10_gradient["transformer"][0, result.hops]

    assert_usually(claim)


def test_tokens_3_and_300_are_297_hops_apart():
    assert "297 hops. Attention takes one" in board_of("attention", view="path", seeds=1)["panels"][0]["summary"]
