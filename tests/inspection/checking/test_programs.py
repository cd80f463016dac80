"""Every bug is named first and no healthy twin is flagged, on every seed, before training and after it."""

import inspect
import os

import pytest
import torch

import rnnviz
from rnnviz.lessons import LESSONS
from rnnviz.training.torch_tools import one_torch_thread
from tests.inspection.checking.programs import PROGRAMS, Program

SEEDS, UPDATES = (range(10), 60) if os.environ.get("TEN_SEEDS") else (range(2), 20)
every_program = pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.__name__)
pytestmark = pytest.mark.filterwarnings("ignore:Using a target size")


def loss_of(model, inputs, targets, loss_fn, **_):
    return loss_fn(model(*inputs) if isinstance(inputs, tuple) else model(inputs), targets)


def reports(program, bug):
    for seed in SEEDS:
        with torch.random.fork_rng(), one_torch_thread():
            torch.manual_seed(seed)
            model: Program = program(bug)
            given = model.arguments()
            yield rnnviz.check(model, **given)
            optimizer, first = torch.optim.Adam(model.parameters(), 0.01), loss_of(model, **given).item()
            for _ in range(UPDATES):
                optimizer.zero_grad()
                loss_of(model, **given).backward()
                optimizer.step()
            assert bug or loss_of(model.eval(), **given) < first or list(model.buffers()), "the twin does not learn"
            if not (bug and program.finding == "reach"):  # training may open the gate, and then nothing is wrong
                yield rnnviz.check(model.train(seed % 2 == 0), **model.arguments())


@every_program
def test_the_bug_is_named_first_with_its_line(program):
    for report in reports(program, bug=True):
        first = report.findings[0]
        assert (first.name, first.flagged) == (program.finding, True), report
        assert first.line.endswith("# here") or "# here" not in inspect.getsource(program), report
        assert first.fix and all(part in first.text for part in (first.evidence, first.line, first.fix))
        assert all(finding.lesson in LESSONS for finding in report.findings)


@every_program
def test_the_twin_passes_every_test_that_applies(program):
    given = program(False).arguments()
    skipped = {name for name, argument in [("padding", "lengths"), ("future_leak", "causal")] if argument not in given}
    for report in reports(program, bug=False):
        assert not report.flagged and set(report.not_run) == skipped, report
