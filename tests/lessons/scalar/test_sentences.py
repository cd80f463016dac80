"""The computed sentences say what happened, also where it is not the usual story."""

import pytest

import rnnviz
from tests.lessons.reading import (
    each_seed,
    figures,
    opening,
    said,
    to_three_digits,
)


@each_seed
def test_the_opening_conclusion_holds_from_other_seeds(seed):
    sentence, result = opening("scalar", seed), rnnviz.run("scalar", seed=seed)
    w, steps, gradient = figures(r"gradient by #, so after # steps it shrinks to #", sentence)
    assert gradient == to_three_digits(w**steps) and gradient == to_three_digits(10 ** result.log10_gradient[-1])
    assert gradient < 1


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"w": 0.5, "steps": 5}, "shrinks to 0.03125"),
        ({"w": 1}, "stays at 1."),
        ({"w": -1}, "flips sign"),
        ({"w": 1.5, "steps": 5}, "grows to 7.594"),
        ({"w": 1.5, "steps": 20}, "explodes to 3,325"),
        ({"w": 0}, "exactly 0"),
        ({"w": 0.5, "steps": 1}, "after 1 step it"),
        ({"w": 2, "activation": "tanh", "skip": 100}, "vanishes to 4.013×10⁻³⁶"),
        ({"w": 2, "activation": "tanh", "noise": 0}, "explodes to 1.126×10¹⁵"),
    ],
)
def test_the_sentence_names_what_happens(query, words):
    assert words in said("scalar", **query)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"w": 0.5}, "In float16 it would be 0."),
        ({"w": 0.4, "steps": 1000}, "In float64 it would be 0."),
        ({"w": 2, "steps": 128}, "In float32 it would be infinite."),
        ({"w": 2, "steps": 127}, "In float16 it would be infinite."),
    ],
)
def test_the_equations_name_a_format_that_fails(query, words):
    assert words in said("scalar", "worked", **query)


def test_the_note_counts_from_h1_too():
    assert "∂h5/∂h1 = 0.0625." in said("scalar", "note", w=0.5, steps=5)
