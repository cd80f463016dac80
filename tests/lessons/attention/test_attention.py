import re
from html import unescape

import numpy as np
import pytest
import torch
from scipy.stats import entropy as scipy_entropy
from torch.nn.functional import scaled_dot_product_attention

import rnnviz
from rnnviz.core.typed_matrix import matrix
from rnnviz.lessons import page_of
from rnnviz.lessons.attention import experiment as attention
from rnnviz.lessons.attention.example import SENTENCE, look_up, raised
from rnnviz.lessons.attention.experiment import DIMENSIONS, HIDDEN, Settings, random_scores, sharpness
from rnnviz.models import untrained
from rnnviz.models.attention import attend, entropy, softmax, softmax_gradient
from rnnviz.models.transformer import TransformerBlock
from rnnviz.training.torch_tools import seeded
from tests.every_lesson import board_of, charts_of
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
    problem, *pictures = board_of("attention", **given)["panels"]  # on a phone, the first panel is next to the boxes
    assert message in unescape(problem["html"]) and problem["html"].count("<b>") == 1
    assert pictures == board_of("attention")["panels"]


def test_every_matrix_that_an_error_can_ask_for_is_on_show():
    assert set("qkv") <= set(page_of("attention").controls_of("example"))


def test_a_click_adds_one_to_a_number_and_changes_no_other():
    drawing = board_of("attention", k="5 0; 99 2; 1 1; 1 0.123456789")["panels"][0]["svg"]
    clicks = re.findall('data-pick="k=(.*?)"', drawing)
    assert clicks[:2] == ["6 0; 99 2; 1 1; 1 0.123456789", "5 1; 99 2; 1 1; 1 0.123456789"]
    assert len(clicks) == 7 and all(matrix("K", Settings(k=each).k).shape == (4, 2) for each in clicks)
    assert raised(np.array([[-0.9]]), 0, 0) == "0.1" and raised(np.full((6, 4), -1.23456789e-10), 0, 0) == ""


@pytest.mark.parametrize(("pronoun", "meant"), [("She", "Anna"), ("them", "apples")])
def test_a_pronoun_finds_its_word_and_a_better_match_gets_more_weight(pronoun, meant):
    scores, weights = look_up(pronoun)
    assert weights[list(SENTENCE).index(meant)] == pytest.approx(np.e**4 / (np.e**4 + np.e**2 + 4))
    assert (np.sign(np.subtract.outer(scores, scores)) == np.sign(np.subtract.outer(weights, weights))).all()
    assert f"“{meant}” <b>82.7%" in board_of("attention", view="lookup", word=pronoun)["sentence"]


def test_the_sentence_follows_the_example():
    assert "<b>88%</b> of its weight to key 2" in board_of("attention")["sentence"]
    assert "to each of key 2 and key 3" in board_of("attention", position=3)["sentence"]
    assert "weighs 4 keys alike" in board_of("attention", q="0 0")["sentence"]
    assert re.search(r"key 1 alone.*<b>\(3, 0\)</b>", board_of("attention", mask="causal")["sentence"])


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


def largest_weight(**query):
    return max(charts_of(board_of("attention", view="softmax", **query))["weights"]["data"][0]["y"])


def test_only_the_square_root_neither_saturates_the_softmax_nor_flattens_it():
    def claim(seed):
        for d_k in 256, 400:
            none, root, full = (largest_weight(d_k=d_k, seed=seed, divisor=each) for each in ("none", "root", "full"))
            if not (none * (1 - none) < 0.02 and root * (1 - root) > 0.1 and full < 0.08):
                return False
        return all(largest_weight(d_k=d_k, seed=seed, divisor="root") < 0.6 for d_k in (1, 4, 32, 1024))

    assert_usually(claim)


def test_the_slope_on_the_page_is_autograds():
    board = board_of("attention", view="softmax", d_k=64, seed=3)
    scores = random_scores(64, 3)
    scores = torch.tensor(scores[attention.typical_query(scores)], requires_grad=True)
    scores.softmax(0).max().backward()
    assert f"<b>{scores.grad.max():.2g}</b>" in board["sentence"]
    curve, dot = charts_of(board)["slope"]["data"]
    assert np.interp(dot["x"], curve["x"], curve["y"]) == pytest.approx(dot["y"], abs=0.005)


@pytest.mark.parametrize(("divisor", "variance"), [("none", 256), ("root", 1)])
def test_the_histogram_has_the_variance_that_the_guide_derives(divisor, variance):
    drawn = charts_of(board_of("attention", view="variance", d_k=256, divisor=divisor))["scores"]["data"][0]
    assert np.square(drawn["x"]) @ drawn["y"] == pytest.approx(variance, rel=0.08)


def test_over_eight_tokens_the_rnns_gradient_shrinks_and_attentions_does_not():
    def claim(seed):
        reach = attention.reach(Settings(source=1, target=8, seed=seed, seeds=1)).run()
        rnn, direct = reach["rnn"][0], reach["transformer"][0]
        return rnn[7] < rnn[1] - 1 and np.ptp(direct[1:]) < 0.6 and rnn[7] < direct[7]

    assert_usually(claim)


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


def test_tokens_3_and_300_are_297_steps_apart():
    drawing = board_of("attention", view="steps", seeds=1)["panels"][0]["svg"]
    assert "RNN: 297 steps" in drawing and "Attention: 1 step<" in drawing
