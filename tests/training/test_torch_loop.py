from dataclasses import dataclass

import numpy as np
import pytest
import torch
from torch import nn

from rnnviz.training.torch_loop import TorchRecipe
from rnnviz.training.torch_tools import seeded


class Summer(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.lstm, self.head = nn.Embedding(5, 3), nn.LSTM(3, 8), nn.Linear(8, 1)

    def forward(self, x):
        return self.head(self.lstm(self.embedding(x))[0][-1])[:, 0]


@dataclass(frozen=True, kw_only=True)
class Summing(TorchRecipe):
    cost = 0.1

    sizes = (0, 0)

    def build(self):
        return Summer()

    def losses(self, model, rng):
        while True:
            x = torch.from_numpy(rng.integers(5, size=(6, 4)))
            yield (model(x) - x.sum(0)).square().mean(), 0.5

    def measure(self, model):
        return model.head.bias.item()


def test_seeded_modules_get_the_draws_of_manual_seed_and_leave_the_global_generator():
    def build():
        return nn.ModuleList([Summer(), nn.Conv1d(2, 3, 2), nn.MultiheadAttention(4, 2), nn.GRUCell(2, 2)])

    torch.manual_seed(7)
    expected, before = build().state_dict(), torch.get_rng_state()
    with seeded(7):
        torch.testing.assert_close(build().state_dict(), expected, rtol=0, atol=0)
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize(("optimiser", "clip", "anneal"), [("adam", None, False), ("adam", 1, True), ("sgd", 1, False)])
def test_a_run_matches_pytorchs_own_optimiser_clipping_and_schedule(optimiser, clip, anneal):
    recipe = Summing(updates=12, lr=0.05, seed=3, optimiser=optimiser, clip=clip, anneal=anneal, snapshots=3)
    *_, (share, run) = recipe.compute()
    model = recipe.model()
    plain = {"adam": torch.optim.Adam, "sgd": torch.optim.SGD}[optimiser](model.parameters(), 0.05)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(plain, 12 if anneal else 10**9)
    for update, (loss, _) in zip(range(12), recipe.losses(model, np.random.default_rng([3, 1])), strict=False):
        plain.zero_grad()
        loss.backward()
        norm = nn.utils.clip_grad_norm_(model.parameters(), clip or np.inf)
        assert (run.loss[update], run.grad_norm[update]) == pytest.approx((loss.item(), norm.item()), rel=1e-4)
        plain.step()
        schedule.step()
    assert share == 1 and list(run.measures) == [0, 4, 8, 12]
    assert run.measures[12] == pytest.approx(model.head.bias.item(), rel=1e-4)
    torch.testing.assert_close(recipe.model(run.weights).state_dict(), model.state_dict(), rtol=1e-3, atol=1e-5)


def test_divergence_ends_the_run_at_its_last_finite_update():
    *_, (share, run) = Summing(updates=200, lr=10, seed=0, optimiser="sgd").compute()
    assert share == 1 and run.died and run.finished
    assert 0 < len(run.loss) < 200 and np.isfinite(run.loss).all()
