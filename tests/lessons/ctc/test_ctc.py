import math
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.lessons.ctc import experiment as ctc
from rnnviz.lessons.ctc.examples import align, alignments_of, decode, favouring, read_probs
from rnnviz.lessons.ctc.experiment import Settings
from rnnviz.lessons.ctc.utterances import BLANK, TONES, example, held_out
from tests.every_lesson import board_of
from tests.seeds import assert_usually

BRIEF = {"updates": 1, "seeds": 1, "hidden": 4}
NOISE = Settings().noise


def sentence(view, **settings):
    return board_of("ctc", view=view, **settings)["sentence"]


@cache
def shipped(model, seed):
    """The run, and its network."""
    run = ctc.trained(Settings(seed=seed, seeds=1), model).run()[0][0]
    return run, ctc.RECIPES[model](Settings(), seed).model(run.weights)


@pytest.mark.parametrize(
    ("frames", "said"),
    [
        ("bb-oo-o-k-", "<b>“book”</b>. It is one of <b>1,287 alignments</b>"),
        ("bb-oooo-k-", "<b>“bok”</b>"),
        ("---", "<b>nothing</b>. It is the only"),
        ("B o", "<b>“bo”</b>. It is the only"),
    ],
)
def test_repeats_go_before_blanks(frames, said):
    assert said in sentence("collapse", frames=frames)


@pytest.mark.parametrize(("word", "doubles"), [("a", 0), ("cat", 0), ("abab", 0), ("book", 1), ("aaabb", 3)])
def test_the_formula_on_the_page_counts_the_alignments(word, doubles):
    for frames in range(1, 15):
        assert alignments_of(word, frames) == math.comb(frames + len(word) - doubles, 2 * len(word))


def test_the_example_by_hand():
    """hhi, hii, -hi and hi- each differ from h-i in one or two frames."""
    result = rnnviz.run("ctc", frames="h-i", target="hi", **BRIEF)
    right, wrong = 0.7, 0.15
    total = right**3 + 2 * right**2 * wrong + 2 * right * wrong**2
    assert (result.alignments, result.transcript, result.classes) == (5, "hi", "-hi")
    assert result.target_loss == pytest.approx(-math.log(total))
    assert result.posterior[1, 2] == pytest.approx(right**3 / total)
    assert result.logit_gradient[1, 0] == pytest.approx(right - right**3 / total)
    likeliest = board_of("ctc", view="lattice", frames="h-i", target="hi")["panels"][-1]["records"][1]
    assert likeliest == ["h-i", pytest.approx(right**3 / total)]


def test_the_shortest_alignment_of_hello_has_six_frames():
    assert [alignments_of("hello", frames) for frames in (5, 6)] == [0, 1]
    assert "“hello”" in sentence("collapse", frames="hel-lo")


def test_the_film_fills_in_a_column_at_a_time_and_ends_on_the_posterior():
    def nodes(still):
        texts = ElementTree.fromstring(still["panels"][0]["svg"]).iterfind(".//{*}text")
        return {(int(each.get("x")), int(each.get("y"))): float(each.text) for each in texts if each.text[0].isdigit()}

    stills = [nodes(still) for still in board_of("ctc", view="lattice")["panels"][0]["stills"]]
    assert [len({x for x, _ in still}) for still in stills] == [*range(1, 11), *range(1, 11), 10]
    posterior = align("bb-oo-o-k-", "book", 0.7).lattice.posterior
    np.testing.assert_allclose([p for _, p in sorted(stills[-1].items())], posterior[posterior > 0], atol=0.005)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        (
            {"frames": "book"},
            "needs <b>5 frames</b>, one for each letter and a blank inside each double letter, but has 4",
        ),
        ({"frames": "c", "target": "cat"}, "needs <b>3 frames</b>, one for each letter, but has 1"),
        ({"frames": "bb-oooo-k-", "confidence": 1}, "needs a symbol that has probability 0"),
    ],
)
def test_an_impossible_target_has_an_infinite_loss_and_a_reason(settings, reason):
    said = sentence("lattice", **settings)
    assert "the loss is ∞" in said and reason in said


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({}, "gives <b>“b”</b> (probability 0.224). <b>Beam search</b> finds <b>“ab”</b>"),
        ({"beam": 1}, "agree on <b>“b”</b> (probability 0.224). The beam is too narrow"),
        ({"probs": "0.6 0.4; 0.6 0.4"}, "0.36). <b>Beam search</b> finds <b>“a”</b> (probability 0.64)"),
        ({"probs": "9 1"}, "agree on <b>the empty word</b>"),
        ({"probs": "0 9; 9 0; 0 9"}, "agree on <b>“aa”</b> (probability 1). No word is more likely"),
    ],
)
def test_the_verdict_on_the_decoders(settings, said):
    assert said in sentence("decoding", **settings)


def test_a_click_raises_a_probability_and_gives_a_setting_that_fits():
    probs = read_probs("; ".join(["11 13 17 19"] * 6))
    clicked = decode(Settings(probs=favouring(probs, 5, 2)).probs, 5).probs
    assert np.argwhere(clicked - probs > 0.05).tolist() == [[5, 2]]


@pytest.mark.parametrize(
    ("view", "settings", "said"),
    [
        ("collapse", {"frames": "a<b>"}, "Skipped as unknown: &lt; &gt;. Type a to z"),
        ("collapse", {"frames": ""}, "the example stands in"),
        ("collapse", {"frames": "a" * 31}, "Only the first 30 frames"),
        ("lattice", {"frames": "a" * 15}, "Only the first 14 frames"),
        ("lattice", {"target": "b-k"}, "Skipped as unknown: -. A target is 1 to 5 letters"),
        ("lattice", {"target": "bookish"}, "Only the first 5 letters"),
        ("decoding", {"probs": "1 <i>"}, "&lt;i&gt;"),
        ("decoding", {"probs": "1 1; 0 0"}, "only zeros"),
        ("decoding", {"probs": "1 -1"}, "a negative number"),
        ("decoding", {"probs": "1 1 1 1 1"}, "too large"),
    ],
)
def test_bad_input_gets_a_message(view, settings, said):
    assert said in sentence(view, **settings)


@pytest.mark.parametrize("probs", ["", "1 x", "1 1; 0 0", "1 1; 1", "1 1 1 1 1", "0,5"])
def test_an_error_names_the_box_on_the_page_and_the_setting_in_a_program(probs):
    said = sentence("decoding", probs=probs)
    assert Settings.specs()["probs"].label in said and "probs" not in said
    with pytest.raises(ValueError, match="probs"):
        rnnviz.run("ctc", probs=probs, **BRIEF)


def test_a_recording_is_its_letters_tones_in_order_at_an_unknown_time():
    clean, noisy = held_out(0), held_out(NOISE)
    for x, labels, timing in zip(clean.x.swapaxes(0, 1), clean.labels, clean.timing.T, strict=True):
        assert not x[timing == 0].any()
        for place, label in enumerate(labels, 1):
            tones = x[timing == place].argmax(axis=1)
            assert 4 <= len(tones) <= 6 and list(dict.fromkeys(tones)) == list(TONES[label])
    assert len(set((clean.timing > 0).argmax(axis=0))) > 5
    assert (noisy.x - clean.x).std() == pytest.approx(NOISE, rel=0.05)


@pytest.mark.parametrize("model", ctc.RECIPES)
def test_each_network_reads_nine_fresh_recordings_in_ten(model):
    def claim(seed):
        first, *_, last = shipped(model, seed)[0].measures.values()
        return first["right"] < 0.05 and last["right"] >= 0.9

    assert_usually(claim)


def test_the_blank_is_learnt_first():
    def claim(seed):
        early = [shipped("ctc", seed)[0].measures[update] for update in (10, 20, 30, 40)]
        return all(each["blank"] > 0.99 and (each["example"].argmax(axis=1) == BLANK).all() for each in early)

    assert_usually(claim)


def test_a_letter_of_five_frames_becomes_a_spike_of_about_two():
    words = held_out(NOISE)

    def claim(seed):
        best = shipped("ctc", seed)[1](torch.from_numpy(words.x)).argmax(dim=2)
        return 1.5 < (best != BLANK).sum() / words.labels.size < 2.5

    assert_usually(claim)


def test_the_transducer_writes_each_letter_before_the_next_one_starts():
    def claim(seed):
        streamed = ctc.stream(Settings(seed=seed), shipped("transducer", seed)[0])
        places = [streamed.heard.timing[: t + 1].max() for t, _ in streamed.written]
        return [letter for _, letter in streamed.written] == list("book") and places == [1, 2, 3, 4]

    assert_usually(claim)


def test_only_the_transducer_owes_nothing_to_later_frames():
    x, streaming, both_ways = torch.from_numpy(example(NOISE, 0).x), shipped("transducer", 0)[1], shipped("ctc", 0)[1]
    (whole,) = streaming.stream(x)
    for heard in range(1, len(x), 3):
        assert streaming.stream(x[:heard]) == [[(t, label) for t, label in whole if t < heard]]
    assert (both_ways(x[:5]).exp() - both_ways(x)[:5].exp()).abs().max() > 0.1


def test_streaming_follows_the_lattice_that_training_scores():
    """Wherever it writes, the lattice has the letter above the blank, and nowhere else on its path."""
    word, model = example(NOISE, 0), shipped("transducer", 0)[1]
    log_blank, log_label = model.moves(torch.from_numpy(word.x), torch.from_numpy(word.labels))
    times = [t for t, _ in model.stream(torch.from_numpy(word.x))[0]]
    for u, (since, until) in enumerate(zip([0, *times[:-1]], times, strict=True)):
        writes = log_label[since : until + 1, u, 0] > log_blank[since : until + 1, u, 0]
        assert writes.tolist() == [False] * (until - since) + [True]


def test_training_now_lowers_both_losses():
    for loss in rnnviz.run("ctc", updates=12, seeds=1, hidden=8).loss.values():
        assert loss[0, -1] < loss[0, 0] / 2
