"""The arithmetic that a lesson writes out is done again from the printed numbers, at random settings."""

import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from rnnviz.core.notation import value_of
from tests.arithmetic import checked, slack
from tests.every_lesson import board_of


def table(rng, rows, columns, low, high):
    places = rng.integers(0, 4)
    return "; ".join(" ".join(map(str, row)) for row in rng.uniform(low, high, (rows, columns)).round(places))


def letters(rng, alphabet, least, most):
    return "".join(rng.choice(list(alphabet), rng.integers(least, most + 1)))


def scalar(rng):
    w, activation = round(rng.uniform(-3, 3), rng.integers(1, 7)), rng.choice(["linear", "tanh"])
    return {"w": w, "steps": rng.integers(2, 7), "activation": activation, "noise": rng.choice([0, 0.1, 1, 10])}


def attention(rng):
    rows, columns, size = rng.integers(1, 7), rng.integers(1, 5), rng.choice([1, 3, 9, 99])
    matrices = {name: table(rng, rows, columns, -size, size) for name in "qkv"}
    return matrices | {"mask": rng.choice(["off", "causal"]), "position": rng.integers(1, 7)}


def lattice(rng):
    confidence = round(rng.uniform(0.05, 0.99), rng.integers(2, 5))
    return {"frames": letters(rng, "ab-", 5, 9), "target": letters(rng, "ab", 1, 3), "confidence": confidence}


def unrolling(rng):
    sizes = {"steps": rng.integers(2, 8), "cut": rng.integers(1, 9), "seed": rng.integers(99)}
    return sizes | {"gain": round(rng.uniform(0.1, 3), 2), "loss": rng.choice(["last", "all"])}


def recurrence(rng):
    sizes = {name: rng.integers(1, 4) for name in ("layers", "layer", "units", "inputs", "hidden", "seed")}
    return sizes | {"sequence": letters(rng, "abcdefg", 1, 4), "directions": rng.choice(["one", "two"])}


def cost(rng):
    return {"steps": int(2 ** rng.uniform(0, 18)), "hidden": int(2 ** rng.uniform(3, 12))}


def jacobians(rng):
    return {"gain": round(rng.uniform(0.1, 2.5), 2), "steps": rng.integers(1, 99), "hidden": 4}


def scan(rng):
    return {"seed": rng.integers(99)}


def text(rng):
    return {"text": letters(rng, "etaoin ", 4, 12)}


# Random settings, how many to try, and the fewest equations that each has to print.
CASES = {
    ("scalar", "distance"): (scalar, 60, 2),
    ("attention", "example"): (attention, 60, 3),
    ("attention", "scaling"): (lambda rng: {"d_k": rng.integers(1, 99)}, 3, 1),
    ("ctc", "lattice"): (lattice, 25, 7),
    ("ctc", "decoding"): (lambda rng: {"probs": table(rng, 2, rng.integers(2, 5), 1, 9)}, 40, 1),
    ("ctc", "transducer"): (lambda rng: {"seeds": 1, "updates": 20}, 1, 1),
    ("unrolling", "passes"): (unrolling, 15, 2),
    ("unrolling", "detach"): (unrolling, 15, 2),
    ("recurrence", "steps"): (recurrence, 30, 2),
    ("recurrence", "parameters"): (recurrence, 15, 1),
    ("recurrence", "tensors"): (recurrence, 3, 2),
    ("cost", "training"): (cost, 10, 2),
    ("cost", "generating"): (cost, 10, 1),
    ("jacobians", "product"): (jacobians, 15, 1),
    ("scan", "tree"): (scan, 10, 2),
    ("scan", "rwkv"): (scan, 10, 1),
    ("elman", "letters"): (lambda rng: {"updates": 2, "seeds": 1, "seed": rng.integers(99)}, 3, 1),
    **{("language", view): (text, 6, 1) for view in ("units", "gates", "next")},
}


@pytest.mark.parametrize(("lesson", "view"), CASES)
def test_printed_operands_give_the_printed_result(lesson, view):
    draw, tries, fewest = CASES[lesson, view]
    for seed in range(tries):
        board = board_of(lesson, view=view, **draw(np.random.default_rng(seed)))
        stills = board["panels"][0].get("stills", [board])
        assert sum(map(checked, [board["worked"], *(still["sentence"] for still in stills)])) >= fewest, board["worked"]


@pytest.mark.parametrize(
    "wrong",
    ["1.002<sup>999</sup> = 7.78", "softmax(16, 16) = (0.33, 0.67)", "So: 0.11 + 0.11 = <b>0.23</b>, and so on"],
)
def test_arithmetic_that_does_not_work_out_is_caught(wrong):
    with pytest.raises(AssertionError):
        checked(wrong)


def test_the_printed_probability_gives_the_printed_loss():
    boards = [board_of("ctc", view="lattice", **lattice(np.random.default_rng(seed))) for seed in range(25)]
    boards.append(board_of("ctc", view="lattice", frames="ab", target="ab", confidence=0.9999))
    for board in [*boards, board_of("ctc", view="transducer", seeds=1, updates=20)]:
        pairs = re.findall("<b>([^<]*)</b>(?:, and the loss is −ln P =|: a loss of) <b>(.*?)</b>", str(board))
        assert pairs
        for probability, loss in (map(value_of, pair) for pair in pairs):
            assert -math.log(probability) == pytest.approx(loss, abs=slack(str(loss)))


def labels(picture):
    return [each.text for each in ElementTree.fromstring(picture["svg"]).iterfind(".//{*}text")]


def test_attention_draws_what_was_typed_and_logits_that_differ():
    board = board_of("attention", q="5 4; 2 0; -2 1; 12.5 0.125", k="2 3; 3 2; -1 0; 1 -1")
    assert "softmax(15.56, 16.26, " in board["worked"]
    assert {"12.5", "0.125"} <= set(labels(board["panels"][0])) and {"15.56", "16.26"} <= set(
        labels(board["panels"][1])
    )
    assert "<b>99.9%</b>" in board_of("attention", q="7", k="1; 0", v="1; 0")["sentence"]


def test_each_logit_follows_from_the_product_under_it():
    for seed in range(20):
        drawn = labels(board_of("attention", **attention(np.random.default_rng(seed)))["panels"][1])
        pairs = [(label, drawn[at - 1]) for at, label in enumerate(drawn) if "√" in label]
        assert sum(checked(f"{product} = {logit}") for product, logit in pairs) == len(pairs) > 0


@pytest.mark.parametrize(
    ("w", "steps", "gradient", "from_first"),
    [(-1.5, 5, "−7.594", "5.063"), (-1.5, 4, "5.063", "−3.375"), (-1, 5, "−1", "1"), (-1, 50, "1", "−1")],
)
def test_a_negative_weight_gives_the_gradient_its_sign(w, steps, gradient, from_first):
    board = board_of("scalar", w=w, steps=steps)
    assert f" {gradient}</b>" in board["sentence"] and "flips sign" in board["sentence"]
    assert "stays" not in board["sentence"] and board["note"].endswith(f" {from_first}.")
    assert re.findall("<b>(.*?)</b>", board["worked"]) == [gradient, from_first]


def test_a_gradient_that_changes_is_not_printed_as_1():
    assert "grows to 1.0001</b>" in board_of("scalar", w=1.00001, steps=5)["sentence"]


def test_each_step_of_the_recurrence_has_its_own_worked_line():
    lines = re.findall(r'<div data-still="(\d+)"( hidden)?><p>h<sub>(\d+)</sub>', board_of("recurrence")["worked"])
    assert lines == [(str(t - 1), " hidden" * (t < 5), str(t)) for t in range(1, 6)]
