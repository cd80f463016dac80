"""Every figure of `course.py` and `literature.py`, computed afresh and set beside the expected one."""

from collections.abc import Iterator

import numpy as np

from rnnviz.cli import literature
from rnnviz.core import course
from rnnviz.core.checks import Check, in_band, same_digits
from rnnviz.core.settings import spelled
from rnnviz.lessons.clipping import experiment as clipping
from rnnviz.lessons.flow import experiment as flow
from rnnviz.lessons.scalar import experiment as scalar
from rnnviz.lessons.truncation import experiment as truncation

SEEDS = 20


def scalar_checks() -> Iterator[Check]:
    for w, row in course.SCALAR_LINEAR.items():
        for steps, expected in zip(course.SCALAR_STEPS, row, strict=True):
            gradient = scalar.run(scalar.Settings(w=w, steps=steps)).log10_gradient
            yield same_digits(f"scalar linear w={w} T={steps}, from h_1", expected, 10 ** gradient[-2])
    for (w, steps), expected in course.SCALAR_NOTES.items():
        gradient = scalar.run(scalar.Settings(w=w, steps=steps)).log10_gradient
        yield same_digits(f"scalar linear w={w} T={steps}, from h_0", expected, 10 ** gradient[-1])
    for (w, skip), row in course.SCALAR_TANH.items():
        for steps, expected in zip(course.SCALAR_STEPS, row, strict=True):
            gradient = scalar.run(scalar.Settings(w=w, steps=steps, activation="tanh", skip=skip)).log10_gradient
            yield same_digits(f"scalar tanh w={w} T={steps}, from h_0", expected, 10 ** gradient[-1])


def flow_checks() -> Iterator[Check]:
    def check(line: course.FlowLine, steps: int, expected: str, loss: str = "last", as_log10: bool = False) -> Check:
        cell, bias = line
        settings = flow.Settings.checked({"cell": cell, "forget_bias": bias, "steps": steps, "loss": loss})
        log10 = flow.plan(settings).run().log10_input_gradient[0]
        what = f"flow {cell}{f' bias={bias:g}' if bias else ''} T={steps} loss={loss}{', log10' * as_log10}"
        return same_digits(what, expected, log10 if as_log10 else 10**log10)

    printed = {line: dict(zip(course.FLOW_STEPS, row, strict=True)) for line, row in course.FLOW.items()}
    for line, by_steps in (printed | course.FLOW_MEASURED).items():
        for steps, expected in by_steps.items():
            yield check(line, steps, expected)
        yield check(line, 1000, course.FLOW_LOG10_AT_1000[line], as_log10=True)
    for line, expected in course.FLOW_LOSS_ON_ALL_AT_80.items():
        yield check(line, 80, expected, loss="all")


def training_checks() -> Iterator[Check]:
    """Training is chaotic, so a median over seeds is held to a band and no run to its digits."""
    for window, band in course.TRUNCATION_BANDS.items():
        accuracy = truncation.plan(truncation.Settings(window=window, seeds=SEEDS)).run().accuracy
        yield in_band(f"truncation window={window}, accuracy", band, np.median(truncation.final_accuracy(accuracy)))
    result = clipping.plan(clipping.Settings(seeds=SEEDS)).run()
    loss, largest = np.median(clipping.final_loss(result)), np.median(result.grad_norm.max(axis=1))
    yield in_band("clipping rnn clip=1, last 100, median loss", course.CLIPPED_LOSS_BAND, loss)
    yield in_band("clipping rnn clip=1, largest raw norm", course.CLIPPED_LARGEST_NORM_BAND, largest)
    for clip, band in course.LSTM_LOSS_BANDS.items():
        losses = clipping.plan(clipping.Settings(cell="lstm", clip=clip, seeds=SEEDS)).run().loss[:, -100:]
        yield in_band(f"clipping lstm clip={spelled(clip)}, last 100, mean loss", band, np.median(losses.mean(axis=1)))
    died_at = clipping.plan(clipping.Settings(clip=None, seeds=SEEDS)).run().died_at
    yield in_band("clipping rnn clip=none, dies at update", (1, 100), np.median(np.nan_to_num(died_at, nan=np.inf)))


def checks() -> Iterator[Check]:
    yield from scalar_checks()
    yield from flow_checks()
    yield from literature.checks()
    yield from training_checks()
