"""Each call of rnnviz.check that the explanation prints names its bug, and no fault in the model without it."""

import re
from importlib.resources import files

import pytest
import torch
from torch import nn

import rnnviz
from rnnviz.training.torch_tools import seeded
from tests.seeds import assert_usually

TEXT = (files("rnnviz.lessons.pitfalls") / "explanation.md").read_text("utf-8")
ROWS = re.findall(r"\| `(rnnviz\.check.*?)` \| `(\w+)`(?:: (.*?))? \|", TEXT)


class Model(nn.Module):
    """A model with the bug that gives this finding, or with none."""

    def __init__(self, finding, broken):
        super().__init__()
        self.finding, self.bug = finding, finding * broken
        both_ways = self.bug == "future_leak"
        self.lstm = nn.LSTM(3, 16, batch_first=self.bug != "batch_mixing", bidirectional=both_ways)
        self.head = nn.Linear(16 * (1 + both_ways), 1 if finding in ("loss_shape", "overflow") else 4)
        self.spare = nn.Linear(2, 2) if self.bug == "unused" else None
        self.lstm.bias_hh_l0.data[16:32] = 3 * (self.bug != "reach")
        self.head.weight.data *= torch.nan if self.bug == "weights" else 1

    def forward(self, x):
        out, _ = self.lstm(x)
        if self.finding == "future_leak":
            return self.head(out)
        h = out[:, -1] if self.bug == "padding" else out[torch.arange(len(x)), x.any(2).sum(1) - 1]
        if self.bug == "cut_gradient":
            state = None
            for step in x.split(1, 1):
                out, state = self.lstm(step, state)
                h, state = out[:, 0], tuple(each.detach() for each in state)
        if self.bug == "in_place":
            h = h.tanh()
            h += 1
        z = self.head(h)
        return z.softmax(1) if self.bug == "double_softmax" else z if self.bug == "loss_shape" else z.squeeze(1)


def flagged(call, finding, broken, seed):
    with seeded(seed):
        model, x, lengths = Model(finding, broken), torch.randn(6, 30, 3), torch.tensor([30, 22, 15, 8, 30, 9])
        y = torch.randn(6) if "MSE" in call else torch.randint(4, (6,))
    if "lengths" in call:
        x[torch.arange(30) >= lengths[:, None]] = 0
    if model.bug == "overflow":
        y[0] = torch.nan
    x *= 500 if model.bug == "input" else 1
    return eval(call, {"rnnviz": rnnviz, "nn": nn, "model": model, "x": x, "y": y, "lengths": lengths}).flagged


def test_every_call_in_the_tables_is_tried():
    assert len(ROWS) == TEXT.count("| `rnnviz.check") > 0


@pytest.mark.filterwarnings("ignore:Using a target size")
@pytest.mark.parametrize(("call", "finding", "title"), ROWS, ids=[row[1] for row in ROWS])
def test_a_call_names_its_bug_first(call, finding, title):
    def claim(seed):
        first, *_ = flagged(call, finding, True, seed)
        return first.name == finding and title in ("", first.title) and not flagged(call, finding, False, seed)

    assert_usually(claim, seeds=3)


def test_the_example_points_at_its_last_step(tmp_path):
    (path := tmp_path / "example.py").write_text(re.search(r"(?s)```python\n(.*?)```", TEXT)[1], "utf-8")
    with seeded(0):
        exec(compile(path.read_text("utf-8"), str(path), "exec"), names := {"__name__": "example"})
    (fault,) = names["report"].flagged
    assert f"**{fault.title}**" in TEXT and "out[:, -1]" in fault.line
