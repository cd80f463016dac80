import re
from functools import cache
from string import ascii_lowercase

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.lessons.seq2seq import experiment as seq2seq
from rnnviz.lessons.seq2seq.encoder_decoder import END, HELD_OUT, reversal
from rnnviz.lessons.seq2seq.experiment import EXAMPLE, LONGER, SIZES, Settings, reach, recipe
from rnnviz.training.shipped import shipped_or_live
from tests.every_lesson import board_of, charts_of
from tests.seeds import assert_usually

BRIEF = {"updates": 1, "seeds": 1, "hidden": 8, "steps": 2}
WITHOUT, WITH = 0, 1


@cache
def result():
    return rnnviz.run("seq2seq", seeds=1)


@cache
def run_of(each):
    """Seeds that are not shipped are trained, so claims share their runs."""
    *_, (_, run) = shipped_or_live(each).compute()
    return run


@cache
def trained(model, seed=0):
    each = recipe(Settings(), bool(model), seed)
    return each.model(run_of(each).weights)


def exact(model, seed, **settings):
    """By length."""
    each = recipe(Settings(**settings), bool(model), seed)
    return dict(zip(each.lengths, run_of(each).measures[each.updates]["exact"], strict=True))


def reach_of(model, seed, **settings):
    return reach(*map(np.array, zip(*exact(model, seed, **settings).items(), strict=True)))


def reverses(model, seed, letters):
    return trained(model, seed).write(numbers(letters), 20)[0] == [*numbers(letters[::-1]), END]


def numbers(letters):
    return [ascii_lowercase.index(letter) for letter in letters]


def test_the_decoder_attends_as_scaled_dot_product_attention_does():
    model, (x, targets) = trained(WITH), reversal(np.random.default_rng(0), 7, 3)
    memory, state = model.encoder(model.embedding(x))
    s, _ = model.decoder(model.embedding(torch.cat([targets[-1:], targets[:-1]])), state)
    queries, keys = model.query(s).transpose(0, 1), memory.transpose(0, 1)
    context = torch.nn.functional.scaled_dot_product_attention(queries, keys, keys, scale=1.0).transpose(0, 1)
    torch.testing.assert_close(model(x, targets), model.head(torch.cat([s, context], dim=2)), atol=1e-4, rtol=1e-4)


def test_without_attention_only_the_last_state_is_read():
    model = trained(WITHOUT)
    memory, state = model.encoder(model.embedding(torch.tensor(numbers("abc"))[:, None]))
    assert model.decode(torch.tensor([[END]]), state, memory * np.nan)[0].argmax() == numbers("c")[0]


@pytest.mark.parametrize(("model", "length"), [(WITHOUT, 8), (WITH, 14)])
def test_the_share_reported_is_that_of_writing_letter_by_letter(model, length):
    strings = reversal(np.random.default_rng([length, 2]), length, HELD_OUT)[0].T.tolist()
    right = np.mean([trained(model).write(each, length + 1)[0] == [*each[::-1], END] for each in strings])
    assert 0.2 < right < 0.8
    assert result().exact[model, 0, result().lengths == length] == pytest.approx(right, abs=0.011)


def test_reach_is_where_the_share_first_falls_to_a_half():
    shares = np.array([[[1, 0.75, 0.25, 0.9], [0.4, 1, 1, 1], [1, 1, 1, 0.6]]])
    assert reach(np.array([1, 2, 4, 6]), shares).tolist() == [[3, 0, 6]]


def test_one_state_fails_at_lengths_that_attention_manages():
    def claim(seed):
        without, with_ = exact(WITHOUT, seed), exact(WITH, seed)
        return without[10] < 0.25 and min(without[4], with_[4], with_[10]) > 0.9

    assert_usually(claim, seeds=5)


def test_a_larger_state_reaches_further_but_not_in_proportion():
    def claim(seed):
        reaches = np.array([reach_of(WITHOUT, seed, hidden=size) for size in SIZES])
        return all(1 < gain < 2 for gain in reaches[1:] / reaches[:-1])

    assert_usually(claim, seeds=3)


def test_attention_with_16_units_reaches_further_than_one_state_of_64():
    assert_usually(lambda seed: reach_of(WITH, seed, hidden=16) > reach_of(WITHOUT, seed, hidden=64), seeds=3)


def test_with_8_units_attention_helps_but_falls_short_of_the_lengths_of_training():
    assert_usually(lambda seed: reach_of(WITHOUT, seed, hidden=8) < reach_of(WITH, seed, hidden=8) < 12, seeds=3)


def test_longer_training_packs_more_into_the_same_state():
    assert_usually(lambda seed: reach_of(WITHOUT, seed, **LONGER) > 1.1 * reach_of(WITHOUT, seed, hidden=16), seeds=3)


def test_attention_fails_soon_past_the_lengths_of_training():
    assert_usually(lambda seed: exact(WITH, seed)[16] < 0.25 and not reverses(WITH, seed, "internationalised"), seeds=5)


def test_the_letters_read_last_survive_best():
    def claim(seed):
        strings = np.random.default_rng(5).integers(26, size=(25, 10)).tolist()
        written = np.array([(trained(WITHOUT, seed).write(each, 10)[0] + [END] * 10)[:10] for each in strings])
        right = written == np.fliplr(strings)
        return right[:, :3].mean() > right[:, -3:].mean() + 0.2

    assert_usually(claim, seeds=5)


def test_one_state_reverses_the_short_word_and_only_attention_the_long_one():
    def claim(seed):
        return reverses(WITHOUT, seed, "neck") and reverses(WITH, seed, EXAMPLE) > reverses(WITHOUT, seed, EXAMPLE)

    assert_usually(claim, seeds=5)


def test_attention_learns_the_reversed_diagonal():
    def claim(seed):
        return np.fliplr(trained(WITH, seed).write(numbers(EXAMPLE), 10)[1]).diagonal().mean() > 0.5

    assert_usually(claim, seeds=5)


def test_the_result_holds_what_the_models_write_and_where_attention_looked():
    for model, output in enumerate(result().outputs):
        written, looks = trained(model).write(numbers(EXAMPLE), 20)
        assert [*numbers(output), END] == written
    np.testing.assert_array_equal(result().attention, looks[:-1])
    assert result().reach.tolist() == [[reach_of(WITHOUT, 0)], [reach_of(WITH, 0)]]


def test_retraining_trains():
    assert all(part.cost > 1 for part in seq2seq.plan(Settings(retrain="yes")).parts)
    assert seq2seq.plan(Settings()).cost + seq2seq.by_size().cost < 0.1
    assert rnnviz.run("seq2seq", steps=2, hidden=16, updates=100, seeds=1).exact[:, 0, 0].min() > 0.8


@pytest.mark.parametrize(
    ("text", "notice", "read"),
    [
        ("", "the example stands in", "bottleneck"),
        ("A <b> 1", "Skipped as unknown: &lt; &gt; 1.", "ab"),
        ("ab" * 20, "Only the first 18 letters", "ab" * 9),
    ],
)
def test_what_cannot_be_read_gets_a_message_over_a_whole_board(text, notice, read):
    board = board_of("seq2seq", text=text, view="alignment")
    assert notice in board["sentence"] and notice in board_of("seq2seq", text=text)["sentence"]
    assert charts_of(board)["alignment"]["layout"]["xaxis"]["ticktext"] == list(read)


def test_the_sentence_gives_each_models_median_reach():
    medians = [np.median([reach_of(model, seed) for seed in range(3)]) for model in (WITHOUT, WITH)]
    printed = re.findall(r"<b>([\d.]+)</b>", board_of("seq2seq", view="size")["sentence"])
    assert list(map(float, printed)) == pytest.approx(medians, abs=0.051)


def test_the_sentence_counts_the_letters_in_place():
    right = sum(map(str.__eq__, result().outputs[WITHOUT], "kcenelttob"))
    assert re.findall(r"<b>(\d+) of 10</b>", board_of("seq2seq")["sentence"]) == [str(right), "10"]
