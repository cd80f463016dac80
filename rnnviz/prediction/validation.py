"""Next-step training with early stopping. With each held-out loss it keeps enough of the predictions to draw them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import torch

from rnnviz.core.arrays import Array
from rnnviz.core.plan import Memory
from rnnviz.prediction.predictor import NextStep, Predictor, held_out_outputs, step_losses
from rnnviz.prediction.streams import Alphabet, Scaling, Stream
from rnnviz.training.torch_loop import TorchRun
from rnnviz.training.torch_tools import one_torch_thread

SHOWN = 400  # held-out steps whose predictions are kept


class Score(NamedTuple):
    """`loss` and `shown` are of the model that is kept so far, and the rest are of the latest one."""

    loss: float  # held out, in the units of `step_losses`
    shown: Array  # [t] from the split on: each output for a series, or each character's surprise in bits
    validation: float = math.nan
    upper_bound: float = math.nan  # on the validation loss. The model with the lowest is kept


@dataclass
class Best:
    """The model that is kept so far, and the untrained model's loss at each validation step."""

    untrained: Array | None = None
    score: Score | None = None
    weights: dict[str, Array] = field(default_factory=dict)


def upper_bound(losses: Array, untrained: Array) -> float:
    """The mean loss, plus one standard error of its gain over the untrained model.

    On a few steps, the lowest of many losses is often luck: without the margin, models of noise would be kept.
    """
    return float(losses.mean() + (untrained - losses).std(ddof=1) / math.sqrt(len(losses)))


def _after_split(model: Predictor, stream: Stream) -> tuple[Array, Array]:
    """The outputs [N, O] and the losses [N] at the steps from the split on."""
    outputs = held_out_outputs(model, stream)
    return outputs.numpy(), step_losses(outputs, torch.tensor(stream.steps[stream.split :])).numpy()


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
        losses = _after_split(model, before_split)[1].astype(float)
        best.untrained = losses if best.untrained is None else best.untrained
        validation, bound = float(losses.mean()), upper_bound(losses, best.untrained)
        if best.score is None or bound < best.score.upper_bound:
            best.score = self._held_out(model)._replace(upper_bound=bound)
            best.weights = {name: values.numpy().copy() for name, values in model.state_dict().items()}
        return best.score._replace(validation=validation, upper_bound=bound)

    def _held_out(self, model: Predictor) -> Score:
        outputs, losses = _after_split(model, self.stream)
        shown = outputs[:, 0] if model.embedding is None else losses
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
