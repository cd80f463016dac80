import itertools
import math
from collections import defaultdict

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.lessons.ctc import transducer
from rnnviz.lessons.ctc.decoding import beam_search, greedy
from rnnviz.lessons.ctc.recognisers import transducer_loss
from rnnviz.models import ctc


def spelled_by(path, blank):
    return tuple(label for t, label in enumerate(path) if label != blank and (t == 0 or label != path[t - 1]))


def every_path(probs, blank):
    """By transcript, each path with its probability."""
    paths = defaultdict(list)
    for path in itertools.product(range(probs.shape[1]), repeat=len(probs)):
        paths[spelled_by(path, blank)].append((math.prod(probs[t, label] for t, label in enumerate(path)), path))
    return paths


def small_table(seed):
    """With zeros in it on odd seeds. Returns the blank too."""
    rng = np.random.default_rng(seed)
    frames, classes = rng.integers(1, 6), rng.integers(2, 5)
    weights = rng.random((frames, classes))
    weights[(weights < 0.35 * (seed % 2)) & (weights < weights.max(axis=1, keepdims=True))] = 0
    return weights / weights.sum(axis=1, keepdims=True), int(rng.integers(classes))


@pytest.mark.parametrize(
    ("frames", "classes", "length", "blank"),
    [(1, 2, 0, 0), (1, 2, 1, 1), (9, 4, 0, 3), (9, 2, 5, 0), (2000, 6, 100, 2), (2000, 3, 0, 1)]
    + [(20, 4, 8, blank) for blank in range(4)],
)
def test_the_loss_and_its_gradient_are_pytorchs(frames, classes, length, blank):
    rng = np.random.default_rng([frames, length, blank])
    logits = torch.tensor(3 * rng.normal(size=(frames, classes)), requires_grad=True)
    target = rng.choice(np.delete(np.arange(classes), blank), length)
    assert length < 2 or (target[1:] == target[:-1]).any()
    expected = torch.nn.functional.ctc_loss(
        logits.log_softmax(1), torch.tensor(target), [frames], [length], blank, "sum"
    )
    expected.backward()
    probs = logits.detach().softmax(1).numpy()
    assert rnnviz.ctc_loss(probs, target.tolist(), blank) == pytest.approx(expected.item(), rel=0, abs=1e-9)
    gradient = ctc.logit_gradient(probs, ctc.forward_backward(np.log(probs), target.tolist(), blank))
    np.testing.assert_allclose(gradient, logits.grad, rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(16))
def test_the_lattice_is_the_sum_over_every_path(seed):
    probs, blank = small_table(seed)
    (frames, classes), paths = probs.shape, every_path(probs, blank)
    labels = [label for label in range(classes) if label != blank]
    for target in itertools.chain.from_iterable(itertools.product(labels, repeat=length) for length in range(4)):
        total, lattice = sum(p for p, _ in paths[target]), ctc.forward_backward(ctc.log(probs), target, blank)
        assert rnnviz.ctc_loss(probs, target, blank) == pytest.approx(
            -math.log(total) if total else math.inf, abs=1e-12
        )
        assert ctc.count_alignments(frames, target, blank) == len(paths[target])
        assert (ctc.frames_needed(target) <= frames) == bool(paths[target])
        best = sorted([(p, list(path)) for p, path in paths[target] if p], reverse=True)[:3]
        assert ctc.likeliest_alignments(probs, target, blank, 3) == best
        if total:
            said = sum(p / total * np.eye(classes)[list(path)] for p, path in paths[target])
            np.testing.assert_allclose(ctc.logit_gradient(probs, lattice), probs - said, rtol=0, atol=1e-12)
        else:
            assert np.isnan(ctc.logit_gradient(probs, lattice)).all() and not lattice.posterior.any()


@pytest.mark.parametrize("seed", range(16))
def test_a_full_beam_is_exact_and_a_narrow_one_counts_nothing_twice(seed):
    probs, blank = small_table(seed)
    paths = every_path(probs, blank)
    totals = {target: total for target, each in paths.items() if (total := sum(p for p, _ in each))}
    assert dict(beam_search(probs, blank, len(paths))[-1]) == pytest.approx(totals)
    narrow = beam_search(probs, blank, 2)[-1]
    assert len(narrow) == min(2, len(totals)) and narrow[0][1] >= narrow[-1][1]
    assert all(p <= totals[target] + 1e-12 for target, p in narrow)
    assert greedy(probs, blank) == max(paths, key=lambda target: max(paths[target]))


def test_the_loss_takes_lists_tensors_and_no_frames_at_all():
    probs = [[0.5, 0.5], [0.75, 0.25]]
    tensors = torch.tensor(probs, requires_grad=True), torch.tensor(probs, dtype=torch.bfloat16)
    for table in (probs, np.float32(probs), *tensors):
        loss = rnnviz.ctc_loss(table, torch.tensor([1]), blank=np.int64(0))
        assert type(loss) is float and loss == pytest.approx(-math.log(1 - 0.5 * 0.75))
    assert [rnnviz.ctc_loss(np.empty((0, 2)), target) for target in ([], [1])] == [0, math.inf]


@pytest.mark.parametrize(
    ("probs", "target", "blank", "message"),
    [
        ([0.5, 0.5], [1], 0, r"frames × classes. It has shape \(2,\)"),
        ([[0.5, 0.5], [1]], [1], 0, "frames × classes"),
        ([["a", "b"]], [1], 0, "table of numbers"),
        ([[-0.7, -0.7]], [1], 0, r"probs\[0, 0\] is -0.7.* exp to log-probabilities"),
        ([[0.5, math.nan]], [1], 0, r"probs\[0, 1\] is nan"),
        ([[0.5, 0.5], [0.9, 0.9]], [1], 0, r"probs\[1\] sums to 1.8"),
        ([[0.5, 0.5]], [1], 2, "blank must be a class number from 0 to 1, not 2"),
        ([[0.5, 0.5]], [0], -1, "not -1"),
        ([[0.5, 0.5]], [0], 0, "without the blank, 0. It holds 0"),
        ([[0.5, 0.5]], [-1], 0, "It holds -1"),
        ([[0.5, 0.5]], [2], 0, "It holds 2"),
        ([[0.5, 0.5]], [1.5], 0, "type float64"),
        ([[0.5, 0.5]], "a", 0, "target must be a list"),
    ],
)
def test_bad_input_is_refused_with_its_cause(probs, target, blank, message):
    with pytest.raises(ValueError, match=message):
        rnnviz.ctc_loss(probs, target, blank)


def transducer_paths(blank, label, length):
    """The probability of each order of T − 1 blanks and `length` labels, followed by a blank."""
    moves = len(blank) - 1 + length
    for places in itertools.combinations(range(moves), length):
        t, u, p = 0, 0, 1.0
        for move in range(moves + 1):
            t, u, p = (t, u + 1, p * label[t, u]) if move in places else (t + 1, u, p * blank[t, u])
        yield p


@pytest.mark.parametrize("seed", range(16))
def test_the_transducers_loss_is_the_sum_over_every_path(seed):
    rng = np.random.default_rng(seed)
    frames, length = int(rng.integers(1, 6)), seed % 4
    probs = rng.dirichlet(np.ones(3), (frames, length + 1))
    probs[probs < 0.1 * (seed >= 8)] = 0
    blank, label = probs[..., 0], probs[:, :-1, 1]
    total = sum(transducer_paths(blank, label, length))
    loss = transducer.forward_backward(ctc.log(blank), ctc.log(label), length).loss
    assert loss == pytest.approx(-math.log(total) if total else math.inf, abs=1e-12)


def test_a_padded_batch_has_the_loss_and_gradient_that_autograd_finds_over_every_path():
    lengths = [3, 0, 1, 2]
    logits = torch.tensor(np.random.default_rng(0).normal(size=(4, 4, len(lengths), 3)), requires_grad=True)
    blank, label = logits.log_softmax(3)[..., 0], logits.log_softmax(3)[:, :-1, :, 1]
    totals = [sum(transducer_paths(blank[..., n].exp(), label[..., n].exp(), u)) for n, u in enumerate(lengths)]
    losses = transducer_loss(blank, label, torch.tensor(lengths)), -torch.stack(totals).log().mean()
    assert losses[0].item() == pytest.approx(losses[1].item(), abs=1e-12)
    gradients = [torch.autograd.grad(loss, logits, retain_graph=True)[0] for loss in losses]
    np.testing.assert_allclose(*gradients, rtol=0, atol=1e-12)
