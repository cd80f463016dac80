"""The compiled engine beside plain PyTorch, on one core.

    python benchmarks/engine.py [truncation] [clipping] [race] [flow]

Each pair is timed in turns, so that both sides meet the same machine. Exits with 1 if a ratio misses its target.

A job's share of the peak is the time that its matrix products would take at the core's peak, over the time that the
whole job takes. The peak is measured, as the fastest of twenty large products in NumPy's BLAS. Activations, the
optimiser and making the data count as no arithmetic at all.
"""

import argparse
import platform
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

import rnnviz
from rnnviz.core.plan import single
from rnnviz.core.threads import one_blas_thread
from rnnviz.lessons.memory import experiment as memory

WINDOWS = (2, 4, 8, 16)
JOBS = ("truncation", "clipping", "race", "flow")
Work = Callable[[], object]


class Row(NamedTuple):
    what: str
    against: str
    pairs: list[tuple[Work, Work]]  # the baseline, and rnnviz
    flops: float
    target: float
    at_most: bool = False
    dtype: str = "float32"


def flops(cell: str, inputs: int, hidden: int, steps: int, training: bool = True) -> float:
    """Of a cell's products over `steps` steps of one sequence. A multiply-add counts as two."""
    rows, columns = {"rnn": 1, "gru": 3, "lstm": 4}[cell] * hidden, hidden + inputs
    # Forward, and back to h. Training also needs the gradient of the weights, and flow that of the input.
    return 2 * steps * rows * (columns + hidden + (columns if training else inputs))


def peak_flops(dtype: str, size: int = 768) -> float:
    """A second, on one core."""
    a, b, out = np.ones((3, size, size), dtype)
    with one_blas_thread():
        return 2 * size**3 / min(seconds(lambda: np.matmul(a, b, out=out)) for _ in range(20))


def plain_truncation(window: int, each_step: bool, lag: int = 4, updates: int = 1200) -> None:
    """The head and the loss are taken at each step, or else once for the whole window, which is faster."""
    cell, head = nn.LSTMCell(4, 64), nn.Linear(64, 4)
    optimiser = torch.optim.Adam([*cell.parameters(), *head.parameters()], lr=0.01)
    stream = torch.randint(4, (lag + updates * window, 1))
    x = nn.functional.one_hot(stream[lag:], 4).float()
    h = c = torch.zeros(1, 64)
    for start in range(0, updates * window, window):
        states = []
        for t in range(start, start + window):
            h, c = cell(x[t], (h, c))
            states.append(h)
        targets = stream[start : start + window]
        if each_step:
            loss = sum(map(nn.functional.cross_entropy, map(head, states), targets))
        else:
            loss = nn.functional.cross_entropy(head(torch.cat(states)), targets[:, 0], reduction="sum")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        h, c = h.detach(), c.detach()


def plain_clipping(steps: int = 60, updates: int = 400) -> None:
    rnn, head = nn.RNN(1, 32), nn.Linear(32, 1)
    parameters = [*rnn.parameters(), *head.parameters()]
    optimiser = torch.optim.SGD(parameters, lr=0.1)
    for _ in range(updates):
        x = torch.randn(steps, 16, 1)
        loss = nn.functional.mse_loss(head(rnn(x)[0][-1]), x.sum(dim=0))
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()


def plain_race(cell: str, settings: memory.Settings) -> None:
    """One fused module for the whole sequence, and fused Adam, on the recall task."""
    task = memory.task_of(settings)
    rnn = {"lstm": nn.LSTM, "gru": nn.GRU}[cell](task.inputs, settings.hidden)
    head, codes = nn.Linear(settings.hidden, task.outputs), torch.eye(task.inputs)
    parameters = [*rnn.parameters(), *head.parameters()]
    optimiser = torch.optim.Adam(parameters, lr=settings.lr, fused=True)
    for _ in range(settings.updates):
        symbols = torch.randint(task.inputs, (task.steps, task.batch))
        loss = nn.functional.cross_entropy(head(rnn(codes[symbols])[0][-1]), symbols[0])
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        optimiser.step()


def race(cell: str, steps: int) -> Row:
    """All 600 updates on both sides. The engine's side also measures its gradient against distance."""
    settings = memory.Settings(steps=steps, when_solved="continue")
    pair = partial(plain_race, cell, settings), single(memory.entry(settings, cell, 0)).run
    task, name = memory.task_of(settings), cell.upper()
    work = flops(cell, task.inputs, settings.hidden, settings.updates * steps * task.batch)
    return Row(f"race, {name}, T = {steps}", f"nn.{name}", [pair], work, 2.5 if (cell, steps) == ("lstm", 50) else 1)


def plain_flow(steps: int) -> None:
    """In float64, as the engine is. In float32 the gradient turns subnormal, which would slow this side unfairly."""
    cell = nn.LSTMCell(32, 32).double().requires_grad_(False)
    x = [torch.randn(32, dtype=torch.float64, requires_grad=True) for _ in range(steps)]
    h = c = torch.zeros(32, dtype=torch.float64)
    for x_t in x:
        h, c = cell(x_t, (h, c))
    torch.stack(torch.autograd.grad(h.sum(), x)).norm(dim=1)


def seconds(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def interleaved(pairs: list[tuple[Work, Work]], rounds: int) -> tuple[float, float]:
    """For each side, the sum over the pairs of its median time. The second side is short, so it runs five times."""
    first = second = 0.0
    for long, short in pairs:
        short()  # loads the kernels
        times = [(seconds(long), median(seconds(short) for _ in range(5))) for _ in range(rounds)]
        first, second = first + median(a for a, _ in times), second + median(b for _, b in times)
    return first, second


def rows() -> list[Row]:
    def truncation(against: str, each_step: bool) -> Row:
        engine = partial(rnnviz.run, "truncation", seeds=1)
        pairs: list[tuple[Work, Work]] = [
            (partial(plain_truncation, window, each_step), partial(engine, window=window)) for window in WINDOWS
        ]
        return Row("truncation, windows 2, 4, 8, 16", against, pairs, flops("lstm", 4, 64, 1200 * sum(WINDOWS)), 80)

    def flow(against: str, baseline: Work, target: float, at_most: bool = False) -> Row:
        pair = baseline, lambda: rnnviz.run("flow", cell="lstm", steps=1000)
        work = flops("lstm", 32, 32, 1000, training=False)
        return Row("flow, LSTM, T = 1,000", against, [pair], work, target, at_most, "float64")

    clipping = plain_clipping, lambda: rnnviz.run("clipping", seeds=1)
    return [
        truncation("LSTMCell loop", each_step=True),
        truncation("with batched head", each_step=False),
        Row("clipping, one run", "nn.RNN", [clipping], flops("rnn", 1, 32, 400 * 60 * 16), 20),
        *(race(cell, steps) for cell in ("lstm", "gru") for steps in (20, 50)),
        flow("autograd loop", lambda: plain_flow(1000), 10),
        flow("flow, T = 10,000", lambda: rnnviz.run("flow", cell="lstm", steps=10_000), 15, at_most=True),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description="Time the compiled engine beside plain PyTorch.")
    parser.add_argument("jobs", nargs="*", default=JOBS, help=f"any of {', '.join(JOBS)}; all if none is named")
    parser.add_argument("--rounds", type=int, default=3, help="timings of each pair; the median is reported")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"there is no job {unknown.pop()}; choose from {', '.join(JOBS)}")
    torch.set_num_threads(1)  # rnnviz.run holds its own BLAS to one thread
    torch.manual_seed(0)
    plain_truncation(2, True, updates=5), plain_clipping(updates=5), plain_flow(5)  # PyTorch's first calls load modules
    plain_race("lstm", memory.Settings(updates=5))
    peak = {dtype: peak_flops(dtype) for dtype in ("float32", "float64")}
    print(f"{platform.machine()}, Python {platform.python_version()}, PyTorch {torch.__version__}")
    print("The core's peak:", " and ".join(f"{rate / 1e9:.0f} GFLOP/s in {dtype}" for dtype, rate in peak.items()))
    print(f"{'':<32}{'rnnviz':>10}{'of peak':>9}  {'against':<17}{'':>11}{'ratio':>8}  target")
    missed = 0
    for row in (row for row in rows() if row.what.startswith(tuple(options.jobs))):
        long, short = interleaved(row.pairs, options.rounds)
        met = long / short <= row.target if row.at_most else long / short >= row.target
        missed += not met
        ours = f"{1000 * short:>7.1f} ms{row.flops / peak[row.dtype] / short:>9.0%}"
        theirs = f"{row.against:<17}{1000 * long:>8.1f} ms{long / short:>7.1f}x"
        target = f"{'<=' if row.at_most else '>='} {row.target}{'' if met else '  MISS'}"
        print(f"{row.what:<32}{ours}  {theirs}  {target}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
