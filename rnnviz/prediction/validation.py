"""Next-step training that keeps, with each held-out loss, enough of the predictions to draw them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from rnnviz.core.arrays import Array
from rnnviz.prediction.predictor import NextStep, Predictor, held_out_outputs, step_losses
from rnnviz.prediction.streams import Alphabet
from rnnviz.training.torch_tools import one_torch_thread

SHOWN = 400  # held-out steps whose predictions are kept


class Score(NamedTuple):
    loss: float  # in the units of `step_losses`
    shown: Array  # [t] from the split on: each predicted value, scaled, or each character's surprise in bits


@dataclass(frozen=True, kw_only=True)
class Scored(NextStep):
    unscored: tuple[int, ...] = ()  # held-out steps, counted from the split, to leave out of the loss

    def measure(self, model: Predictor) -> Score:  # type: ignore[override]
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
