from collections import Counter

import numpy as np
import pytest

from rnnviz.prediction import ngram
from rnnviz.prediction.streams import text_stream


def brute_force(training, gram, size, highest=True):
    order = len(gram)
    if not order:
        return 1 / size
    if highest:
        counts = Counter(training[t : t + order] for t in range(len(training) - order + 1))
    else:
        counts = Counter(longer[1:] for longer in {training[t : t + order + 1] for t in range(len(training) - order)})
    n = Counter(counts.values())
    taken = [0.75] * 3
    if all(n[k] for k in (1, 2, 3, 4)):
        y = n[1] / (n[1] + 2 * n[2])
        estimate = [1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
        taken = estimate if min(estimate) > 0 else taken
    lower = brute_force(training, gram[1:], size, highest=False)
    after = {other: count for other, count in counts.items() if other[:-1] == gram[:-1]}
    if not after:
        return lower
    kept = {other: count - taken[min(count, 3) - 1] for other, count in after.items()}
    total = sum(after.values())
    return (kept.get(gram, 0) + (total - sum(kept.values())) * lower) / total


@pytest.mark.parametrize(("size", "split"), [(3, 18), (4, 300), (9, 300), (256, 100)])
def test_every_order_matches_counting_one_by_one(size, split):
    ids = np.minimum(np.random.default_rng(size).geometric(2 / size, split + 12) - 1, size - 1)
    plain = tuple(ids.tolist())
    expected = [
        [brute_force(plain[:split], plain[t - order + 1 : t + 1], size) for t in range(split, len(ids))]
        for order in range(1, 6)
    ]
    np.testing.assert_allclose(ngram.probabilities(ids, split, size), expected, rtol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_the_next_characters_probabilities_sum_to_one_and_none_is_zero(seed):
    training = np.random.default_rng(seed).integers(5, size=400)
    each = np.hstack([ngram.probabilities(np.append(training, last), 400, 6) for last in range(6)])
    np.testing.assert_allclose(each.sum(axis=1), 1)
    assert each.min() > 0


def test_an_order_helps_once_it_sees_enough_to_tell_what_follows():
    bits = ngram.held_out_bits(text_stream("aaab" * 200))
    assert [bits[1], bits[2], bits[3]] == pytest.approx([0.811, 0.689, 0.5], abs=0.01)
    assert bits[4] < 0.01
