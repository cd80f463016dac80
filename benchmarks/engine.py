"""The compiled engine beside plain PyTorch, on one core.

    python benchmarks/engine.py

Each pair is timed in turns, so that both sides meet the same machine. Exits with 1 if a ratio misses its target.
"""

import argparse
import platform
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import torch
from torch import nn

import rnnviz
from rnnviz.core.plan import single
from rnnviz.lessons.memory import experiment as memory

WINDOWS = (2, 4, 8, 16)
Work = Callable[[], object]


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


def race(cell: str, steps: int) -> list[tuple[Work, Work]]:
    """All 600 updates on both sides. The engine's side also measures its gradient against distance."""
    settings = memory.Settings(steps=steps, when_solved="continue")
    return [(partial(plain_race, cell, settings), single(memory.entry(settings, cell, 0)).run)]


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


def main() -> int:
    parser = argparse.ArgumentParser(description="Time the compiled engine beside plain PyTorch.")
    parser.add_argument("--rounds", type=int, default=3, help="timings of each pair; the median is reported")
    rounds = parser.parse_args().rounds
    torch.set_num_threads(1)  # rnnviz.run holds its own BLAS to one thread
    torch.manual_seed(0)
    plain_truncation(2, True, updates=5), plain_clipping(updates=5), plain_flow(5)  # PyTorch's first calls load modules
    plain_race("lstm", memory.Settings(updates=5))

    def truncation(each_step: bool) -> list[tuple[Work, Work]]:
        engine = partial(rnnviz.run, "truncation", seeds=1)
        return [(partial(plain_truncation, window, each_step), partial(engine, window=window)) for window in WINDOWS]

    def flow(steps: int) -> Work:
        return lambda: rnnviz.run("flow", cell="lstm", steps=steps)

    clipping = plain_clipping, lambda: rnnviz.run("clipping", seeds=1)
    rows = [  # what, what it is set against, the pairs, the target
        ("truncation, windows 2, 4, 8, 16", "LSTMCell loop", truncation(each_step=True), ">=", 50),
        ("truncation, windows 2, 4, 8, 16", "with batched head", truncation(each_step=False), ">=", 50),
        ("clipping, one run", "nn.RNN", [clipping], ">=", 10),
        *(
            (f"race, {cell.upper()}, T = {steps}", f"nn.{cell.upper()}", race(cell, steps), ">=", 1)
            for cell in ("lstm", "gru")
            for steps in (20, 50)
        ),
        ("flow, LSTM, T = 1,000", "autograd loop", [(lambda: plain_flow(1000), flow(1000))], ">=", 10),
        ("flow, LSTM, T = 1,000", "flow, T = 10,000", [(flow(10_000), flow(1000))], "<=", 15),
    ]
    print(f"{platform.machine()}, Python {platform.python_version()}, PyTorch {torch.__version__}")
    print(f"{'':<32}{'rnnviz':>10}  {'against':<17}{'':>11}{'ratio':>8}  target")
    missed = 0
    for what, against, pairs, relation, target in rows:
        long, short = interleaved(pairs, rounds)
        met = long / short >= target if relation == ">=" else long / short <= target
        missed += not met
        timings = f"{1000 * short:>7.1f} ms  {against:<17}{1000 * long:>8.1f} ms{long / short:>7.1f}x"
        print(f"{what:<32}{timings}  {relation} {target}{'' if met else '  MISS'}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
