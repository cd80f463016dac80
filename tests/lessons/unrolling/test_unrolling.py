import re
from xml.etree import ElementTree

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.lessons.unrolling import experiment as unrolling
from rnnviz.lessons.unrolling.diagram import GRADIENT, MIDDLE, unrolled
from rnnviz.lessons.unrolling.experiment import Settings, size
from rnnviz.lessons.unrolling.one_unit import INPUTS, START, TARGET, example
from tests.every_lesson import board_of, charts_of
from tests.lessons.veiled import shown_board
from tests.seeds import assert_usually

BRIEF = {"steps": 5}


def untied(settings):
    """By autograd, with a copy of W_hh for each step: the losses by step, the copies and the states."""
    w_hh, drive, start, targets = unrolling.draw(
        settings.steps, settings.loss, settings.gain, settings.hidden, settings.seed
    )
    copies, states, h = [torch.tensor(w_hh, requires_grad=True) for _ in drive], [], torch.tensor(start)
    for t, (copy, each) in enumerate(zip(copies, drive, strict=True)):
        h = torch.tanh(copy @ (h.detach() if t == settings.cut else h) + torch.tensor(each))
        states.append(h)
    losses = {s: (states[s - 1] - torch.tensor(target)).square().sum() / 2 for s, target in targets.items()}
    return losses, copies, states


def gradients(loss, tensors):
    return torch.stack(torch.autograd.grad(loss, tensors, retain_graph=True, materialize_grads=True)).numpy()


@pytest.mark.parametrize("seed", range(12))
def test_every_part_is_autograds_and_they_add_up_to_its_total(seed):
    rng = np.random.default_rng(seed)
    given = {
        "steps": rng.integers(2, 17), "cut": rng.integers(1, 10) if seed % 3 else None, "seed": seed,
        "loss": ["last", "all"][seed % 2], "gain": rng.uniform(0.1, 3), "hidden": rng.integers(2, 13),
    }  # fmt: skip
    result = rnnviz.run("unrolling", **given)
    losses, copies, states = untied(Settings.checked(given))
    by_distance = np.zeros_like(result.by_distance)
    for s, loss in losses.items():
        by_distance[:s] += gradients(loss, copies)[:s][::-1]
    total = sum(losses.values())
    pairs = [
        (result.by_step, gradients(total, copies)),
        (result.by_distance, by_distance),
        (result.state_gradient, gradients(total, states)),
        (result.states, torch.stack(states).detach().numpy()),
        (result.by_step.sum(axis=0), result.autograd),
        (result.by_distance.sum(axis=0), result.autograd),
    ]
    print(f"Largest difference: {max(np.abs(ours - theirs).max() for ours, theirs in pairs):.1e}")
    for ours, theirs in pairs:
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)


def test_the_state_crosses_a_cut_and_the_gradient_does_not():
    whole, cut = rnnviz.run("unrolling"), rnnviz.run("unrolling", cut=6)
    np.testing.assert_array_equal(cut.states, whole.states)
    np.testing.assert_array_equal(cut.by_step[6:], whole.by_step[6:])
    assert not cut.by_step[:6].any() and not cut.state_gradient[:6].any() and whole.by_step.all()
    assert cut.gradient_lost[6] == pytest.approx(size(whole.by_step[:6].sum(axis=0)) / size(whole.autograd))


def test_memory_follows_the_longest_stretch_that_has_a_loss():
    """A stretch keeps the state before it, each of its own, and an error for each target: 6 float64 numbers each."""
    cuts = np.arange(10)
    np.testing.assert_array_equal(rnnviz.run("unrolling").memory, 48 * (1 + (10 - cuts) + 1))
    np.testing.assert_array_equal(
        rnnviz.run("unrolling", loss="all").memory, 48 * (1 + 2 * np.maximum(cuts, 10 - cuts))
    )


def test_the_page_gives_what_its_printed_lines_save():
    """Until the detach, the first nine steps hold ten states, of the twelve vectors that the uncut run holds."""
    cuts = np.arange(10)
    np.testing.assert_array_equal(rnnviz.run("unrolling").memory_detached, 48 * np.maximum(1 + cuts, 12 - cuts))
    board = board_of("unrolling", view="detach", cut=9)
    assert "saves <b>17%</b>" in board["sentence"] and "no_grad() that would fall to 144" in board["note"]
    assert charts_of(board)["memory"]["data"][0]["y"][-1] == pytest.approx(1 / 6)
    assert "backward()" not in board["worked"]
    assert "backward()" in board_of("unrolling", view="detach", cut=9, loss="all")["worked"]


def test_a_cut_past_the_end_does_nothing_and_the_page_says_so():
    np.testing.assert_array_equal(*(rnnviz.run("unrolling", steps=4, cut=cut).by_step for cut in (4, None)))
    assert "past the last step" in board_of("unrolling", steps=4, cut=4)["note"]


def test_a_longer_sequence_starts_the_same():
    short, long = (unrolling.passes(Settings(steps=steps)).states for steps in (4, 9))
    np.testing.assert_allclose(short, long[:4], atol=1e-15)


def test_reach_is_where_the_sum_stays_close():
    parts = np.array([10, 3, -3, 0.5, -0.5]).reshape(-1, 1, 1)  # right after the first, but not after the second
    assert unrolling.reach(parts) == 2


def first_over_last(**given):
    gradient = np.linalg.norm(unrolling.passes(Settings(**given)).state_gradient, axis=1)
    return gradient[0] / gradient[-1]


def far_over_near(seed):
    sizes = size(unrolling.passes(Settings(loss="all", seed=seed)).by_distance)
    return sizes[-1] / sizes[0]


def near_share_of_first_state(seed):
    """The first step's gradient from the losses at most three steps away, against that from all the later ones."""
    parts = unrolling.passes(Settings(loss="all", seed=seed)).parts[:, 0]
    return size(parts[:4].sum(axis=0)) / size(parts[4:].sum(axis=0))


CLAIMS = {
    "an early state hears mostly from nearby losses": lambda seed: near_share_of_first_state(seed) > 1,
    "the gradient fades": lambda seed: first_over_last(seed=seed) < 0.25,
    "half the gain fades faster": lambda seed: first_over_last(seed=seed, gain=0.5) < first_over_last(seed=seed) / 10,
    "a loss at every step hides it": lambda seed: first_over_last(seed=seed, loss="all") > 0.5,
    "but the farthest part is still faint": lambda seed: far_over_near(seed) < 0.1,
}


@pytest.mark.parametrize("claim", CLAIMS)
def test_on_most_seeds(claim):
    assert_usually(CLAIMS[claim])


@pytest.mark.parametrize("w", np.linspace(-1.5, 1.5, 31).round(1))
def test_the_one_unit_example_is_autograds_and_its_update_lowers_the_loss(w):
    copies, h = [torch.tensor(w, requires_grad=True) for _ in INPUTS], [torch.tensor(START).double()]
    for copy, x in zip(copies, INPUTS, strict=True):
        h.append(torch.tanh(copy * h[-1] + x))
    loss, made = (h[-1] - TARGET) ** 2 / 2, example(w)
    assert made.loss == pytest.approx(loss.item())
    assert list(made.parts.values()) == pytest.approx(gradients(loss, copies))
    assert list(made.gradient.values()) == pytest.approx(gradients(loss, h[1:]))
    curve, tangent, now, after = charts_of(board_of("unrolling", view="update", w=w))["descent"]["data"]
    slope = np.interp(w, curve["x"], np.gradient(curve["y"], curve["x"]))
    assert np.diff(tangent["y"]) / np.diff(tangent["x"]) == pytest.approx([slope], abs=0.01)
    assert after["y"] < now["y"]


@pytest.mark.parametrize("drawing", ["svg", "narrow"])
def test_the_guides_example_works_out_from_its_rounded_numbers(drawing):
    added, back = (shown_board("unrolling", view=view)["panels"][0][drawing] for view in ("add", "back"))
    products = [np.prod([*map(float, each)]) for each in re.findall(r">([\d.]+) × ([\d.]+) × ([\d.]+)<", added)]
    parts = [*map(float, re.findall(r"adds ([\d.]+)", added))]
    assert len(parts) == 3 and list(np.round(products, 2)) == parts and f">{sum(parts):.2f}<" in added
    hops = [float(slope) * float(w) for slope, w in re.findall(r">× ([\d.]+) × ([\d.]+)<", back)]
    shown = np.round(list(example(0.8).gradient.values()), 2)
    np.testing.assert_array_equal(np.round(shown[1:] * hops, 2), shown[:-1])


def test_the_film_goes_forward_and_then_back():
    stills = board_of("unrolling", steps=3)["panels"][0]["stills"]
    assert [still["label"] for still in stills] == [
        *(f"Forward, step {t}" for t in (1, 2, 3)),
        *(f"Backward, step {t}" for t in (3, 2, 1)),
    ]
    assert [len(arrows_back(still["panels"][0]["svg"])) for still in stills] == [0, 0, 0, 1, 2, 2]


def arrows_back(svg):
    """The widths of the gradient's arrows between states, from left to right."""
    paths = ElementTree.fromstring(svg).iterfind(f".//{{*}}path[@stroke='{GRADIENT}']")
    return [float(path.get("stroke-width")) for path in paths if re.match(rf"M[\d.]+,{MIDDLE + 12}L", path.get("d"))]


def test_an_arrow_is_as_thick_as_the_gradient_that_it_carries():
    passes = unrolling.passes(Settings())
    widths = arrows_back(unrolled(passes, 0)(10, 10).svg)
    assert np.corrcoef(widths, np.linalg.norm(passes.state_gradient, axis=1)[:-1])[0, 1] > 0.9999
    assert len(arrows_back(unrolled(unrolling.passes(Settings(cut=6)), 6)(10, 10).svg)) == 3
