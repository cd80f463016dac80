"""Backpropagation through time by hand, with the gradient of W_hh kept as its separate parts."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.notation import percent
from rnnviz.core.plan import Plan, pooled
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import BaseSettings, seed_setting, setting

MOST_STEPS, INPUTS = 16, 3


class Settings(BaseSettings):
    steps: int = setting(10, "Steps T", "The length of the sequence, and so the depth.", 2, MOST_STEPS, step=1)
    cut: int | None = setting(
        None,
        "Detach after step",
        "The state crosses this boundary, and the gradient does not.",
        1,
        MOST_STEPS - 1,
        stops=(*range(1, MOST_STEPS), None),
        none="never",
    )
    loss: Literal["last", "all"] = setting(
        "last", "Loss on", "The states that have a target.", choices={"last": "last state", "all": "all states"}
    )
    gain: float = setting(
        1.0, "Size of W_hh", "It scales the matrix W_hh. It is the size of the largest eigenvalue.", 0.1, 3, step=0.1
    )
    hidden: int = setting(6, "Units", "How many numbers the hidden state has.", 2, 12, step=1)
    seed: int = seed_setting()

    @property
    def boundary(self) -> int:
        """0 if nothing is detached, as when the cut lies past the end."""
        return self.cut if self.cut is not None and self.cut < self.steps else 0


class Problem(NamedTuple):
    """h_t = tanh(W_hh·h_{t−1} + drive_t), and the loss is Σ ½‖h_t − target_t‖² over the steps that have a target."""

    w_hh: Array
    drive: Array  # [t, unit]  W_xh·x_t + b
    start: Array  # h_0
    targets: dict[int, Array]  # by step, counted from 1


@dataclass(frozen=True, eq=False)
class Passes:
    """What the forward and backward passes give. Index t is step t + 1."""

    states: Array  # [t, unit]  h_1 … h_T
    losses: dict[int, float]  # by step, counted from 1
    state_gradient: Array  # [t, unit]  ∂loss/∂h
    passed_back: Array  # [t, unit]  what each step sends on to the state before it
    parts: Array  # [s, t, unit, unit]  what the loss at s adds to ∂loss/∂W_hh through the use of W_hh at t

    @property
    def total(self) -> Array:
        return np.asarray(self.parts.sum(axis=(0, 1)))

    @property
    def by_step(self) -> Array:
        return np.asarray(self.parts.sum(axis=0))

    @property
    def by_distance_and_step(self) -> Array:
        """[k, t, unit, unit]  the part at t that came back k steps, from the loss at t + k."""
        steps = len(self.parts)
        distance, t = np.indices((steps, steps))
        return np.asarray(np.concatenate([self.parts, np.zeros_like(self.parts)])[t + distance, t])

    @property
    def by_distance(self) -> Array:
        return np.asarray(self.by_distance_and_step.sum(axis=1))


@dataclass(frozen=True)
class Autograd:
    """For each place of the cut. Index 0 is no cut."""

    gradient: Array  # [cut, unit, unit]
    memory_detached: Array  # [cut]  the most bytes held at once
    memory: Array  # [cut]  the same, if a stretch with no loss also runs under no_grad

    @property
    def memory_saved(self) -> Array:
        return np.asarray(1 - self.memory_detached / self.memory_detached[0])

    @property
    def gradient_lost(self) -> Array:
        return np.asarray(size(self.gradient[0] - self.gradient) / size(self.gradient[0]))


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    by_step: Array  # [t, unit, unit]  what each use of W_hh adds to its gradient, first step first
    by_distance: Array  # [k, unit, unit]  the same total, by how many steps each part came back
    autograd: Array  # [unit, unit]  PyTorch's gradient, which both add up to
    states: Array  # [t, unit]  h_1 … h_T
    state_gradient: Array  # [t, unit]  ∂loss/∂h_t
    memory: Array  # [cut]  bytes that autograd holds at once, with no_grad where there is no loss; index 0 is no cut
    gradient_lost: Array  # [cut]  ‖uncut − cut‖ / ‖uncut‖
    memory_detached: Array  # [cut]  as `memory`, by detaching alone

    def columns(self) -> dict[str, Array]:
        t, row, column = np.indices(self.by_step.shape).reshape(3, -1)
        return {"t": t + 1, "row": row + 1, "column": column + 1, "contribution": self.by_step.ravel()}


def size(matrices: Array) -> Array:
    """The root of the sum of squares over the last two axes."""
    return np.asarray(np.linalg.norm(matrices, axis=(-2, -1)))


def draw(steps: int, loss: str, gain: float, hidden: int, seed: int) -> Problem:
    """A random problem. Earlier inputs stay put as `steps` grows. h_0 is not 0, or step 1 would add nothing."""
    rng = np.random.default_rng(seed)
    w_hh, w_xh = rng.standard_normal((hidden, hidden)), rng.normal(0, 0.25, (hidden, INPUTS))
    b, start = rng.normal(0, 0.1, hidden), rng.uniform(-0.6, 0.6, hidden)
    x, targets = rng.standard_normal((MOST_STEPS, INPUTS)), rng.uniform(-1, 1, (MOST_STEPS, hidden))
    with_loss = range(1, steps + 1) if loss == "all" else [steps]
    w_hh *= gain / np.abs(np.linalg.eigvals(w_hh)).max()
    return Problem(w_hh, x[:steps] @ w_xh.T + b, start, {t: targets[t - 1] for t in with_loss})


def forward_and_backward(problem: Problem, cut: int) -> Passes:
    """BPTT with each loss sent back on its own, to keep the parts apart. Autograd adds them, and needs one pass."""
    w_hh, drive, start, targets = problem
    h = [start]
    for each in drive:
        h.append(np.tanh(w_hh @ h[-1] + each))  # the cut changes nothing on the way forward
    state_gradient, passed_back = np.zeros((2, *drive.shape))
    parts = np.zeros((len(drive), len(drive), *w_hh.shape))
    for s, target in targets.items():
        d_h = h[s] - target
        for t in range(s, cut if s > cut else 0, -1):
            state_gradient[t - 1] += d_h
            d_a = d_h * (1 - h[t] ** 2)  # back through tanh
            parts[s - 1, t - 1] = np.outer(d_a, h[t - 1])  # this use of W_hh
            d_h = w_hh.T @ d_a  # and on to the step before
            passed_back[t - 1] += d_h
    losses = {s: float(np.sum((h[s] - target) ** 2) / 2) for s, target in targets.items()}
    return Passes(np.array(h[1:]), losses, state_gradient, passed_back, parts)


def _drawn_by(settings: Settings) -> tuple[int, str, float, int, int]:
    return settings.steps, settings.loss, settings.gain, settings.hidden, settings.seed


def passes(settings: Settings) -> Passes:
    return forward_and_backward(draw(*_drawn_by(settings)), settings.boundary)


def _autograd(steps: int, loss: str, gain: float, hidden: int, seed: int) -> Autograd:
    from rnnviz.lessons.unrolling.detaching import gradient_and_memory  # here, because torch takes seconds to load

    problem = draw(steps, loss, gain, hidden, seed)
    gradients, memory = zip(*(gradient_and_memory(*problem, cut) for cut in range(steps)), strict=True)
    held = np.array(memory)  # [cut, stretch]
    return Autograd(np.array(gradients), held.max(axis=1), held.max(axis=1) if loss == "all" else held[:, 1])


def autograd(settings: Settings) -> Plan[Autograd]:
    return pooled(_autograd, *_drawn_by(settings), cost=2e-4 * settings.steps**2)


def reach(by_distance: Array, within: float = 0.1) -> int:
    """The least distance from which on the parts so far stay within that share of the total."""
    missing = size(by_distance.sum(axis=0) - by_distance.cumsum(axis=0)) / size(by_distance.sum(axis=0))
    return int(np.flatnonzero(missing > within).max(initial=-1)) + 1


def plan(settings: Settings) -> Plan[Result]:
    def assemble(checked: Autograd) -> Result:
        made = passes(settings)
        return Result(
            by_step=made.by_step,
            by_distance=made.by_distance,
            autograd=checked.gradient[settings.boundary],
            states=made.states,
            state_gradient=made.state_gradient,
            memory=checked.memory,
            gradient_lost=checked.gradient_lost,
            memory_detached=checked.memory_detached,
        )

    return autograd(settings).then(assemble)


def summary(settings: Settings, result: Result) -> str:
    cut, difference = settings.boundary, np.abs(result.by_step.sum(axis=0) - result.autograd).max()
    lines = [
        "Size of each step's part: " + " ".join(f"{value:.2g}" for value in size(result.by_step)),
        "Size by steps travelled:  " + " ".join(f"{value:.2g}" for value in size(result.by_distance)),
        f"Largest difference between their sum and autograd: {difference:.1e}",
    ]
    if cut:
        lines.append(
            f"Detached after step {cut}: {result.memory_detached[cut]:,} bytes held, not {result.memory[0]:,}; "
            f"{percent(result.gradient_lost[cut], 1)} of the gradient lost"
        )
        if result.memory[cut] < result.memory_detached[cut]:
            lines.append(f"With the steps before it under no_grad: {result.memory[cut]:,} bytes held")
    return "\n".join(lines)
