"""The computed sentences say what happened, also where it is not the usual story."""

import numpy as np
import pytest

from tests.lessons.reading import (
    each_seed,
    figures,
    opening,
    result_of,
    said,
)


@each_seed
def test_the_opening_conclusion_holds_from_other_seeds(seed):
    sentence, finals = opening("truncation", seed), result_of("truncation", seed=seed).accuracy[:, -100:].mean(axis=1)
    linked, accuracy = figures(r"#% of the targets. Accuracy ends at #, so the task is partly learned\.$", sentence)
    assert linked == 100 * np.mean([target // 8 == (target - 4) // 8 for target in range(8, 16)])
    assert accuracy == pytest.approx(np.median(finals), abs=0.005001)
    assert finals.min() > 0.5 and finals.max() < 0.95  # well above chance, and short of solved


def test_truncation_says_when_a_path_is_not_enough():
    assert "not learned. A path for the gradient is not enough" in said("truncation", window=16, lag=8)
    assert said("truncation", window=16).endswith("the task is learned.")
    assert "for 0% of the targets" in said("truncation", window=4, seeds=1)


def test_the_courses_results_are_given_only_at_its_settings():
    assert "0.775 at window 8" in said("truncation", "worked", seeds=1)
    assert "handout" not in said("truncation", "worked", seeds=1, lag=3)
