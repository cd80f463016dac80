"""What check promises whatever the model: nothing changed, clear errors, right numbers, and its report."""

import copy
import random

import numpy as np
import pytest
import torch
from torch import nn

import rnnviz
from rnnviz.inspection.checking import EXPERIMENTS
from tests.inspection.checking import programs
from tests.inspection.checking.programs import B, C, D, H, T, V


class Restless(nn.Module):
    """It changes all that a forward can change, and fails from call `fails_at` on."""

    calls = 0

    def __init__(self, fails_at=None, error=RuntimeError):
        super().__init__()
        self.embed, self.norm = nn.Embedding(V, D, max_norm=0.5), nn.BatchNorm1d(D)
        self.gru, self.head = nn.GRU(D, H, 2, dropout=0.5, batch_first=True), nn.Linear(H, V)
        self.register_buffer("count", torch.zeros(()))
        self.state, self.total, self.log, self.fails_at, self.error = None, torch.zeros(()), [], fails_at, error

    def forward(self, x):
        Restless.calls += 1
        self.count += 1
        self.total += 1
        self.log.append(random.random() + np.random.rand() + torch.rand(1))
        out, self.state = self.gru(self.norm(self.embed(x).mT).mT, None if self.state is None else self.state.detach())
        self.newest = out
        if self.fails_at and Restless.calls >= self.fails_at:
            raise self.error("on purpose")
        return self.head(out)


def everything(model):
    tensors = [*model.state_dict().values(), model.total, *(p.grad for p in model.parameters() if p.grad is not None)]
    attributes = [
        {name: (id(value), len(value) if isinstance(value, dict | list) else 0) for name, value in vars(module).items()}
        for module in model.modules()
    ]
    randomness = torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[1].tolist()
    return [tensor.tolist() for tensor in tensors], attributes, randomness, np.random.get_state()[2]


@pytest.mark.parametrize("call", [rnnviz.check, lambda model, inputs, **_: rnnviz.trace(model, inputs)])
@pytest.mark.parametrize(
    ("fails_at", "error"), [(None, None), (1, RuntimeError), (4, RuntimeError), (4, KeyboardInterrupt)]
)
def test_nothing_is_left_changed(call, fails_at, error):
    model, given = Restless(error=error), programs.text()
    model.gru.register_forward_hook(lambda *_: None)
    programs.by_step(model(given["inputs"]), given["targets"]).backward()
    model.head.eval()
    model.embed.weight.data *= 10
    model.fails_at, Restless.calls = fails_at, 0
    before, inputs = everything(model), given["inputs"].clone()
    try:
        call(model, **given)
    except (ValueError, RuntimeError, KeyboardInterrupt):
        assert fails_at
    assert Restless.calls and everything(model) == before and inputs.equal(given["inputs"])


def test_it_can_stand_between_a_loss_and_its_backward_pass():
    model = programs.LastStepIsPadding(False)
    twin, given = copy.deepcopy(model), model.arguments()
    for each in (model, twin):
        with torch.random.fork_rng():
            loss = given["loss_fn"](each(*given["inputs"]), given["targets"])
        if each is model:
            rnnviz.check(model, **given)
        loss.backward()
    assert all(a.grad.equal(b.grad) for a, b in zip(model.parameters(), twin.parameters(), strict=True))


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_it_works_where_gradients_are_off(mode):
    model = programs.DataOfTheState(True)
    with mode():
        assert rnnviz.check(model, **model.arguments()).findings[0].name == "cut_gradient"
        assert not torch.is_grad_enabled()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("bug", [False, True])
def test_it_runs_on_the_models_device(bug):
    model, given = programs.UnpackedTagger(bug).cuda().eval(), programs.tags()
    given |= {"inputs": (given["inputs"][0].cuda(), given["lengths"]), "targets": given["targets"].cuda()}
    report = rnnviz.check(model, **given)
    assert [each.name for each in report.flagged] == ["padding"] * bug and list(report.not_run) == ["future_leak"]


@pytest.mark.parametrize("tokens", [False, True])
@pytest.mark.parametrize(("factor", "steps"), [(0.5, 9), (0.2, 4), (0.9, 29)])
def test_reach_is_that_of_the_closed_form(tokens, factor, steps):
    """The gradient k steps back is factor^k, and reach is the last k at which that is above a thousandth."""
    rnn = nn.RNN(1, 1, nonlinearity="relu", bias=False)
    rnn.weight_ih_l0.data.fill_(1), rnn.weight_hh_l0.data.fill_(factor)
    model = nn.Sequential(nn.Embedding.from_pretrained(torch.rand(V, 1) + 1), rnn) if tokens else rnn
    x = torch.randint(V, (30, B)) if tokens else torch.rand(30, B, 1) + 1
    for needs, flagged in [(None, False), (steps, False), (steps + 1, steps < 29)]:
        (reach,) = (f for f in rnnviz.check(model, x, batch_first=False, needs=needs).findings if f.name == "reach")
        assert (reach.value, reach.flagged) == (steps, flagged)


X, Y = torch.ones(B, T, D), torch.zeros(B).long()


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"model": nn.GRU}, "not the class GRU"),
        ({"model": {"weight": X}}, "nn.Module, not dict"),
        ({"model": nn.LazyLinear(2)}, "Call it once first"),
        ({"model": nn.Identity(), "inputs": X.long()}, "no floating-point tensor"),
        ({"inputs": X.numpy()}, "not ndarray. Use torch.as_tensor"),
        ({"inputs": ()}, "not tuple"),
        ({"inputs": X[0, 0]}, r"shape \(3,\)"),
        ({"inputs": X[:0]}, "neither is empty"),
        ({"inputs": X[:, :, :2]}, "fails on this batch .*Expected 3, got 2"),
        ({"inputs": [X, Y]}, "fails on this batch"),
        ({"targets": Y}, "needs a loss_fn"),
        ({"loss_fn": nn.CrossEntropyLoss()}, "needs targets"),
        ({"targets": Y, "loss_fn": nn.CrossEntropyLoss}, r"with its \(\)"),
        ({"lengths": [T] * T}, "batch_first=False"),
        ({"lengths": [0] * B}, f"from 1 to {T}"),
        ({"lengths": [T + 1] * B}, f"from 1 to {T}"),
        ({"lengths": [1.5] * B}, "whole number"),
        ({"lengths": "all"}, "list or a tensor"),
        ({"needs": -1}, "0 or more"),
        ({"needs": 2.5}, "whole number"),
        ({"causal": "no"}, "True or False"),
    ],
)
def test_a_bad_argument_gets_its_cause_and_its_fix(changed, message):
    with pytest.raises(ValueError, match=message):
        rnnviz.check(**{"model": programs.ForgottenBatchFirst(False), "inputs": X} | changed)


def test_each_test_is_a_finding_or_is_not_run_and_every_form_says_so(tmp_path):
    report = rnnviz.check(programs.ForgottenBatchFirst(True), torch.randn(B, T, D))
    assert sorted([each.name for each in report.findings] + list(report.not_run)) == sorted(EXPERIMENTS)
    assert {"padding", "loss_shape", "reach"} <= set(report.not_run)
    passed, not_run = str(report).partition("\nPassed\n")[2].split("\nNot run\n")
    assert all(f"  {name} " in not_run and f"  {name} " not in passed for name in report.not_run)
    report.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert report._repr_html_() in page and page.count("Not run: ") == len(report.not_run)
    for form in (page, str(report)):
        assert all(part in form for part in ("self.lstm(x)", "batch_first=True", "/pitfalls", f"({B}, {C})"))


def test_the_users_words_stay_text_and_saving_replaces_no_other_file(tmp_path):
    model = programs.ForgottenBatchFirst(False)
    model.add_module("<script>", nn.Linear(1, 1))
    report = rnnviz.check(model, torch.randn(B, T, D))
    assert "&lt;script&gt;" in report._repr_html_() and "<script>" not in report._repr_html_()
    (tmp_path / "model.py").write_text("import torch")
    with pytest.raises(ValueError, match="not an HTML page"):
        report.save(tmp_path / "model.py")


def test_the_printed_report_fits_a_windows_console():
    model = programs.ShutForgetGate(True)
    str(rnnviz.check(model, **model.arguments())).encode("cp1252")
