"""The float32 training loop against PyTorch in float64, on the same weights and data."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from rnnviz.cells.weights import unpack
from rnnviz.lessons.gates.tasks import Hold
from rnnviz.training.tasks import Echo, Sum
from rnnviz.training.trainer import Recipe, Trainer
from tests.reference import CELLS, cell_with, unroll

TASKS = {"regression": Sum(7), "truncated stream": Echo(5, lag=2), "some steps scored": Hold(9)}


def by_name(cell, model):
    return {**unpack(cell, model.weights), "head": model.head[:, :-1], "head_bias": model.head[:, -1]}


def pytorch_updates(recipe, x, targets):
    """For each window: loss, accuracy and raw norm; the gradient as applied; the weights after it."""
    task, first = recipe.task, by_name(recipe.cell, recipe.first_model())
    head = {name: torch.tensor(first.pop(name)).double().requires_grad_() for name in ("head", "head_bias")}
    cell = cell_with(recipe.cell, first)
    parameters = dict(cell.named_parameters()) | head
    optimiser = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}[recipe.optimiser](parameters.values(), lr=recipe.lr)
    state = None
    for window, target in zip(torch.tensor(x).double(), torch.tensor(targets).double(), strict=True):
        h, c = unroll(cell, window.swapaxes(1, 2), state)
        state = (h[-1].detach(), c[-1].detach()) if task.stream else None
        asked = ~target.isnan()
        y, target = nn.functional.linear(h, *head.values())[asked], target[asked]
        if task.classify:
            loss, accuracy = nn.functional.cross_entropy(y, target.long()), (y.argmax(dim=1) == target).double().mean()
        else:
            loss, accuracy = nn.functional.mse_loss(y[:, 0], target), 0
        optimiser.zero_grad()
        (loss * len(target) if task.stream else loss).backward()
        norm = nn.utils.clip_grad_norm_(parameters.values(), recipe.clip or np.inf)
        optimiser.step()
        gradient = {name: tensor.grad.numpy() for name, tensor in parameters.items()}
        weights = {name: tensor.detach().numpy() for name, tensor in parameters.items()}
        yield [loss.item(), float(accuracy), norm.item()], gradient, weights


def assert_follows_pytorch(recipe):
    x, targets = next(recipe.data(recipe.updates))
    trainer = Trainer(recipe)
    for update, (history, gradient, weights) in enumerate(pytorch_updates(recipe, x, targets)):
        assert trainer.train(x[[update]], targets[[update]])
        np.testing.assert_allclose(trainer.history[:, update], history, rtol=1e-4)
        largest = max(np.abs(tensor).max() for tensor in gradient.values())
        for name, tensor in by_name(recipe.cell, trainer.gradient).items():
            np.testing.assert_allclose(tensor, gradient[name], rtol=0, atol=1e-4 * largest, err_msg=name)
        for name, tensor in by_name(recipe.cell, trainer.model).items():
            np.testing.assert_allclose(tensor, weights[name], rtol=0, atol=3e-3 * recipe.lr, err_msg=name)
    return trainer


@pytest.mark.parametrize("clip", [None, 0.01, 1000])
@pytest.mark.parametrize(("optimiser", "lr"), [("sgd", 0.05), ("adam", 0.01)])
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("cell", CELLS)
def test_losses_gradients_and_updates_match_pytorch(cell, task, optimiser, lr, clip):
    trainer = assert_follows_pytorch(Recipe(TASKS[task], cell, 6, optimiser, lr, updates=5, seed=0, clip=clip))
    assert ((trainer.history[2] > 0.01) & (trainer.history[2] < 1000)).all()  # one threshold bites, the other not


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(Sum(60), "", 32, "sgd", 0.1, updates=3, seed=0, clip=1.0),
        Recipe(Echo(16, lag=4), "", 64, "adam", 0.01, updates=3, seed=0),
        Recipe(Echo(1, lag=3), "", 1, "adam", 0.01, updates=3, seed=0),
        Recipe(Sum(1), "", 1, "sgd", 0.1, updates=3, seed=0),
    ],
    ids=["clipping", "truncation", "least stream", "least sum"],
)
def test_the_lessons_sizes_and_the_smallest_match_pytorch(cell, recipe):
    assert_follows_pytorch(replace(recipe, cell=cell))


@pytest.mark.parametrize("optimiser", ["sgd", "adam"])
def test_the_zeros_between_a_grus_halves_stay_zero(optimiser):
    *_, (_, run) = Recipe(Hold(9), "gru", 3, optimiser, 0.05, updates=20, seed=0, snapshots=1).compute()
    weights = run.models[20].weights
    assert not weights[6:9, :4].any() and not weights[9:, 4:].any()
    assert np.count_nonzero(weights) == sum(tensor.size for tensor in unpack("gru", weights).values())
