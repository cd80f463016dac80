"""Next-step training with early stopping. With each held-out loss it keeps enough of the predictions to draw them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import torch

from rnnviz.core.arrays import Array
from rnnviz.core.plan import Memory
from rnnviz.prediction.predictor import NextStep, Predictor, held_out_loss, held_out_outputs, step_losses
from rnnviz.prediction.streams import Alphabet, Scaling
from rnnviz.training.torch_loop import TorchRun
from rnnviz.training.torch_tools import one_torch_thread

SHOWN = 400  # held-out steps whose predictions are kept
EVIDENCE = 4.0  # the log-likelihood ratio by which a model must beat the last value in validation: odds of 55 to 1


class Score(NamedTuple):
    """`loss` and `shown` are of the model that is kept so far, and the rest are of the latest one."""

    loss: float  # held out, in the units of `step_losses`
    shown: Array  # [t] from the split on: each output for a series, or each character's surprise in bits
    validation: float = math.nan
    kept: bool = True


@dataclass
class Best:
    """The model that is kept so far, and the validation loss that a later one has to get under."""

    to_beat: float = math.inf
    score: Score | None = None
    weights: dict[str, Array] = field(default_factory=dict)


def beyond_luck(loss: float, steps: int) -> float:
    """The mean squared error that is clearly under `loss`. On a few steps, a small gain is often luck.

    For normal errors, the log-likelihood ratio of two models is (steps / 2) · ln(loss₀ / loss₁).
    """
    return loss * math.exp(-2 * EVIDENCE / steps)


@dataclass(frozen=True, kw_only=True)
class Scored(NextStep):
    """If the stream has validation steps, a run's weights are those that did best on them, and otherwise the latest."""

    unscored: tuple[int, ...] = ()  # held-out steps, counted from the split, to leave out of the loss
    column: str = ""  # the name of a series, for its model to remember
    best: Best = field(default_factory=Best, init=False, compare=False, repr=False)

    @property
    def memory(self) -> Memory:
        best = 4 * self.sizes[0] * bool(self.stream.validation)
        return super().memory + Memory(best, paused=best)

    def build(self) -> Predictor:
        model = super().build()
        if isinstance(model.coding, Scaling):
            model.coding = replace(model.coding, column=self.column)
        return model

    def compute(self) -> Iterator[tuple[float, TorchRun]]:
        fresh = replace(self)  # with a `best` of its own, since a recipe may be run again
        for share, run in NextStep.compute(fresh):
            yield share, replace(run, weights=fresh.best.weights or run.weights)

    def measure(self, model: Predictor) -> Score:  # type: ignore[override]
        stream, best = self.stream, self.best
        if not stream.validation:
            return self._held_out(model)
        before_split = replace(stream, steps=stream.steps[: stream.split], split=stream.split - stream.validation)
        validation = held_out_loss(model, before_split)
        if best.score is not None and not validation < best.to_beat:
            return best.score._replace(validation=validation, kept=False)
        is_baseline = best.score is None and isinstance(stream.coding, Scaling) and stream.coding.changes
        best.to_beat = beyond_luck(validation, stream.validation) if is_baseline else validation
        best.score = self._held_out(model)._replace(validation=validation)
        best.weights = {name: values.numpy().copy() for name, values in model.state_dict().items()}
        return best.score

    def _held_out(self, model: Predictor) -> Score:
        outputs = held_out_outputs(model, self.stream)
        losses = step_losses(outputs, torch.tensor(self.stream.steps[self.stream.split :])).numpy()
        shown = outputs[:, 0].numpy() if model.embedding is None else losses
        return Score(float(np.delete(losses, list(self.unscored)).mean(dtype=float)), shown[:SHOWN].copy())


@torch.no_grad()
@one_torch_thread()
def written(model: Predictor, prompt: Array, length: int, rng: np.random.Generator) -> str:
    """What a model of text writes after the ids in `prompt`, drawing each character with its own probability."""
    assert isinstance(model.coding, Alphabet)
    text, state, steps = "", None, torch.tensor(prompt)[:, None]
    for _ in range(length):
        logits, state = model(steps, state)
        known = logits[-1, 0, :-1].numpy()
        drawn = int((known + rng.gumbel(size=len(known))).argmax())  # the same as a draw from the softmax
        text, steps = text + model.coding.characters[drawn], torch.tensor([[drawn]])
    return text
