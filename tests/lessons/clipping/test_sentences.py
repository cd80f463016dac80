"""The computed sentences say what happened, also where it is not the usual story."""

import re

import numpy as np
import pytest

from rnnviz.core.notation import readable
from tests.every_lesson import board_of, charts_of
from tests.lessons.charts import bare_legend_entries, floats
from tests.lessons.reading import (
    each_seed,
    figures,
    opening,
    result_of,
    said,
    to_three_digits,
    trace_of,
)


@each_seed
def test_the_opening_conclusion_holds_from_other_seeds(seed):
    unclipped_words, clipped_words = opening("clipping", seed).split("With clipping at 1, ")
    unclipped, clipped = result_of("clipping", seed=seed, clip=None), result_of("clipping", seed=seed)

    dead = np.isnan(unclipped.loss[:, -1])
    assert dead.sum() >= 3
    if dead.all():
        assert "NaN in all 5 runs" in unclipped_words
    else:
        count, *losses = figures(r"NaN in # of 5 runs, and otherwise ends at #(?: to #)?", unclipped_words)
        finals = np.median(unclipped.loss[~dead, -100:], axis=1)
        assert count == dead.sum() and losses == to_three_digits(sorted({finals.min(), finals.max()}))
        assert finals.min() > 60

    finals = np.median(clipped.loss[:, -100:], axis=1)
    losses = figures(r"the loss ends at # to #, better than the baseline", clipped_words)
    assert np.isfinite(clipped.loss).all() and losses == to_three_digits([finals.min(), finals.max()])
    assert finals.max() < 60

    first_step = said("clipping", view="task", seed=seed)
    assert f"NaN in {'all' if dead.all() else f'{dead.sum()} of'} 5 runs. With" in first_step
    assert first_step.endswith("all 5 runs learn.")


def test_gentle_training_is_not_said_to_explode():
    for view in ("task", "training"):
        assert not re.search("NaN|explode", str(board_of("clipping", view=view, seeds=1, lr=0.001, updates=50)))


@pytest.mark.parametrize("seed", range(0, 50, 5))
def test_an_untrained_network_is_never_said_to_beat_the_baseline(seed):
    assert said("clipping", updates=1, seed=seed).count(", about the same as the baseline") == 2
    assert said("clipping", view="task", updates=1, seed=seed).count("no run learns") == 2


def test_clipping_gives_the_range_of_its_survivors_and_their_curves_end_there():
    survivors = np.flatnonzero(np.isnan(result_of("clipping", clip=None, seeds=100).died_at))
    closest = np.diff(survivors).argmin()  # a range takes two of them
    seeds = {"seed": int(survivors[closest]), "seeds": max(5, int(np.diff(survivors)[closest]) + 1)}
    board, result = board_of("clipping", **seeds), result_of("clipping", clip=None, **seeds)
    finals = np.median(result.loss[np.isnan(result.died_at), -100:], axis=1)
    assert f"{readable(finals.min())} to {readable(finals.max())}" in board["sentence"]
    assert "median of its last 100 updates" in board["note"]
    curve = trace_of(board, "unclipped", f"{len(finals)} of {len(result.loss)} stay finite")
    assert floats(curve["y"])[floats(curve["x"]) == 400] == pytest.approx(finals)


@pytest.mark.parametrize("seed", [0, 5, 10])
def test_the_reach_of_unclipped_runs_has_no_bare_legend_entry_and_no_word_on_what_clipping_does(seed):
    board = board_of("clipping", view="reach", clip="none", seed=seed)
    assert not bare_legend_entries(charts_of(board)["reach"])
    assert board["sentence"].startswith("Without clipping") and not re.search("Clipping|threshold", board["sentence"])


def test_the_courses_results_are_given_only_at_its_settings():
    assert "7,806" in said("clipping", "worked", seeds=1)
    assert "handout" not in said("clipping", "worked", seeds=1, lr=0.05)
