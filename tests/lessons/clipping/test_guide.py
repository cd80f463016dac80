"""The example, the spike and the vector against PyTorch, and what the guide says about them."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

from rnnviz.cells.weights import unpack
from rnnviz.core.notation import value_of
from rnnviz.lectures.guides import explanation_of, guide_of
from rnnviz.lessons.clipping import experiment, spike
from tests.every_lesson import board_of
from tests.seeds import assert_usually


def clipped_by_pytorch(gradient, threshold):
    parameter = torch.zeros(2, dtype=torch.float64, requires_grad=True)
    parameter.grad = torch.tensor(gradient, dtype=torch.float64)
    torch.nn.utils.clip_grad_norm_(parameter, threshold)
    return parameter.grad.tolist()


@cache
def spike_of(seed):
    return spike.plan(experiment.Settings(seed=seed)).run()


def test_the_first_step_names_the_sum_the_explosion_and_nan():
    step = guide_of("clipping").steps[0]
    assert all(word in step.text + step.afterwards for word in ("sum", "exploding", "NaN"))


@pytest.mark.parametrize("steps", [1, 2, 60])
def test_the_example_adds_up(steps):
    drawn = board_of("clipping", view="task", steps=steps, seed=steps, seeds=1, updates=1)["panels"][0]["svg"]
    *inputs, total = map(value_of, re.findall(r"(−?\d+\.\d)</text>", drawn))
    assert len(inputs) == min(3, steps) and total == pytest.approx(sum(inputs))


def test_the_spike_is_that_of_the_first_training_run():
    np.testing.assert_array_equal(
        spike_of(0).grad_norm, experiment.plan(experiment.Settings(seeds=1)).run().grad_norm[0]
    )


@pytest.mark.parametrize("cell", ["rnn", "lstm"])
def test_the_losses_around_the_spike_are_those_of_one_update_in_pytorch(cell):
    settings = experiment.Settings(cell=cell, steps=8, updates=30, clip=0.5, seed=1)
    found, recipe = spike.plan(settings).run(), experiment.recipe(settings, 1)
    update = int(found.grad_norm.argmax())
    assert update > 0
    *_, (_, run) = replace(recipe, updates=update).compute()
    model, (x, targets) = run.models[update], next(recipe.data(update + 1))

    for name, threshold in (("before", 0), ("unclipped", np.inf), ("clipped", 0.5)):
        network = {"rnn": torch.nn.RNN, "lstm": torch.nn.LSTM}[cell](1, 32)
        network.load_state_dict({f"{key}_l0": torch.tensor(each) for key, each in unpack(cell, model.weights).items()})
        head = torch.tensor(model.head[0], requires_grad=True)

        def loss(x, targets, network=network, head=head):
            answer = network(torch.tensor(x).transpose(1, 2))[0][-1] @ head[:-1] + head[-1]
            return ((answer - torch.tensor(targets[-1])) ** 2).mean()

        loss(x[-1], targets[-1]).backward()
        torch.nn.utils.clip_grad_norm_([*network.parameters(), head], threshold)
        torch.optim.SGD([*network.parameters(), head], lr=0.1).step()
        expected = np.mean([loss(*batch).item() for batch in zip(*spike.new_data(recipe), strict=True)])
        assert found.losses[name] == pytest.approx(expected, rel=1e-3)


def test_the_gradient_has_spikes_and_is_almost_always_clipped():
    def claim(seed):
        norms = spike_of(seed).grad_norm
        return norms.max() > 15 * np.median(norms) and np.mean(norms > 1) > 0.95

    assert_usually(claim)


def test_one_unclipped_update_at_the_spike_destroys_what_was_learned():
    def claim(seed):
        before, unclipped, clipped = spike_of(seed).losses.values()
        return unclipped > max(0.85 * 60, before, clipped)  # about what an untrained network scores, or more

    assert_usually(claim)


@pytest.mark.parametrize("direction", ["4:3", "5:12"])
@pytest.mark.parametrize(("norm", "clip"), [(5, 2), (2, 2), (1e-6, 0.5), (1300, 5)])
def test_the_vector_is_clipped_as_pytorch_clips_it(direction, norm, clip):
    (picture,) = board_of("clipping", view="vector", norm=norm, clip=clip, direction=direction)["panels"]
    _, (_, *gradient, length, _), (_, *clipped, _, update) = picture["records"]
    right, up = map(int, direction.split(":"))
    assert length == pytest.approx(norm) and gradient[0] * up == pytest.approx(gradient[1] * right)
    assert clipped == pytest.approx(clipped_by_pytorch(gradient, clip), rel=1e-5)
    assert update == pytest.approx(0.1 * min(norm, clip))


def test_the_closing_questions_answer_is_pytorchs():
    (right,) = (choice.html for choice in explanation_of("clipping").steps[0].choices if choice.right)
    assert list(map(float, re.findall(r"[\d.]+", right))) == pytest.approx(clipped_by_pytorch([30, 40], 5))
