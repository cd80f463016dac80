"""The computed sentences say what happened, also where it is not the usual story."""

import re

import pytest

from tests.lessons import board_of


def said(lesson, part="sentence", **query):
    return re.sub("</?[a-z]+>", "", board_of(lesson, **query)[part])


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"w": 0.5, "steps": 5}, "shrinks to 0.03125"),
        ({"w": 1}, "stays at 1:"),
        ({"w": -1}, "stays at 1:"),
        ({"w": 1.5, "steps": 5}, "grows to 7.594"),
        ({"w": 1.5, "steps": 20}, "explodes to 3,325"),
        ({"w": 0}, "exactly 0"),
        ({"w": 0.5, "steps": 1}, "over 1 step the"),
        ({"w": 0.5}, "In float16 it would be 0."),
        ({"w": 0.4, "steps": 1000}, "In float64 it would be 0."),
        ({"w": 2, "steps": 128}, "In float32 it would be infinite."),
        ({"w": 2, "steps": 127}, "In float16 it would be infinite."),
        ({"w": 2, "activation": "tanh", "skip": 100}, "vanishes to 4.013×10⁻³⁶, although |w| &gt; 1"),
        ({"w": 2, "activation": "tanh", "noise": 0}, "explodes to 1.126×10¹⁵"),
    ],
)
def test_scalar(query, words):
    assert words in said("scalar", **query)


def test_scalar_writes_out_both_of_the_courses_conventions():
    worked = said("scalar", "worked", w=0.5, steps=5)
    assert "|w|T = 0.5 × 0.5 × 0.5 × 0.5 × 0.5 = 0.03125" in worked
    assert "|w|T−1 = 0.5 × 0.5 × 0.5 × 0.5 = 0.0625" in worked


@pytest.mark.parametrize("view", ["reach", "length"])
def test_flow_quotes_the_courses_row(view):
    assert "RNN 5.47×10⁻²⁹; LSTM 5.27×10⁻¹⁸; LSTM, bias 2 0.00312" in said("flow", view=view)


@pytest.mark.parametrize("seed", [0, 10, 20])
def test_clipping_tells_death_from_survival(seed):
    unclipped, clipped = said("clipping", seed=seed, seeds=3).split("Clipped at 1,")
    assert "die" in unclipped and "all 3 live" in clipped and "better than answering 0" in clipped
    assert "die" not in said("clipping", seed=seed, seeds=1, lr=0.001, updates=50)


def test_truncation_says_when_a_path_is_not_enough():
    assert "A path alone is not enough" in said("truncation", window=16, lag=8)
    assert "A path alone" not in said("truncation", window=16)
    assert said("truncation", window=4, seeds=1).startswith("0% of the targets")


@pytest.mark.parametrize(("lesson", "change"), [("clipping", {"lr": 0.05}), ("truncation", {"lag": 3})])
def test_the_courses_results_are_marked_only_at_its_settings(lesson, change):
    def marked(**query):
        board = board_of(lesson, seeds=1, **query)
        names = [trace["name"] for panel in board["panels"] for trace in panel["data"]]
        return "course" in names, "digits vary" in board["note"]

    assert marked() == (True, True)
    assert marked(**change) == (False, False)


def test_a_visitors_text_is_escaped():
    note = board_of("gates", sequence="a<&>?", updates=1)["note"]
    assert "&lt;&amp;&gt;" in note
    pinned = board_of("gates", view="training", updates=1, seeds=1, **{"pin.sequence": "<b>", "pin.seeds": 1})
    assert "&lt;b&gt;" in pinned["panels"][0]["data"][0]["name"]


@pytest.mark.parametrize("seed", range(0, 50, 5))
def test_an_untrained_network_is_never_said_to_beat_the_baseline(seed):
    assert board_of("clipping", updates=1, seed=seed)["sentence"].count("about the same as answering 0") == 2
