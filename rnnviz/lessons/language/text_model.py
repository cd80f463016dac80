"""Questions put to a one-layer character LSTM. It reads a newline first, so the first character is predicted too."""

from copy import deepcopy

import numpy as np
import torch
from scipy.special import expit

from rnnviz.cells.weights import GATE_NAMES
from rnnviz.core.arrays import Array
from rnnviz.inspection.results import Trace
from rnnviz.inspection.trace import trace
from rnnviz.prediction.predictor import Predictor
from rnnviz.prediction.streams import Alphabet
from rnnviz.training.torch_tools import one_torch_thread, seeded

SHUT = 1e3  # a preactivation at which σ is exactly 0 or 1


def alphabet_of(model: Predictor) -> Alphabet:
    assert isinstance(model.coding, Alphabet)
    return model.coding


def untrained(model: Predictor, seed: int) -> Predictor:
    with seeded(seed):
        return Predictor(model.coding, model.cell, model.rnn.hidden_size)


def _inputs(model: Predictor, text: str) -> torch.Tensor:
    return model.inputs(torch.from_numpy(alphabet_of(model).encode("\n" + text))[:, None]).detach()


@one_torch_thread()
def traced(model: Predictor, text: str) -> Trace:
    """Every gate and state. Step t is once character t is read."""
    x = _inputs(model, text)
    with torch.no_grad():
        _, after_newline = model.rnn(x[:1])
    return trace(model.rnn, x[1:], after_newline)


@one_torch_thread()
def logits(model: Predictor, text: str) -> Array:
    """[t, id]: the prediction of character t from those before it. The last row is for what follows the text."""
    return np.asarray(model.head(model.rnn(_inputs(model, text))[0])[:, 0], float)


@torch.enable_grad()
@one_torch_thread()
def dependence(model: Predictor, before: str, target: int) -> Array:
    """‖∂z / ∂x_t‖₂ for each character of `before`: z is the logit of `target` after it, and x_t the embedding."""
    x = _inputs(model, before).requires_grad_()
    logit = model.head(model.rnn(x)[0][-1, 0])[target]
    (gradient,) = torch.autograd.grad(logit, x)
    return np.asarray(gradient[1:, 0].double().norm(dim=1))


@torch.no_grad()
def clamped(model: Predictor, gate: str, value: int, units: Array) -> Predictor:
    """A copy in which one gate of some units is always 0 or always 1: its weights are zero and its bias is huge.

    An output gate at 0 silences its unit, since h = o ⊙ tanh(c).
    """
    copy = deepcopy(model)
    rows = GATE_NAMES["lstm"].index(gate) * model.rnn.hidden_size + torch.tensor(units)
    for name, weights in copy.rnn.named_parameters():
        weights[rows] = (SHUT if value else -SHUT) if name.startswith("bias") else 0
    return copy


@torch.no_grad()
@one_torch_thread()
def sample(model: Predictor, prompt: str, length: int, temperature: float, rng: np.random.Generator) -> str:
    """Draw a character from softmax(z / temperature), read it, and go on. The unknown character is never drawn."""
    characters, written, rnn = alphabet_of(model).characters, "", model.rnn
    h, c = (state.numpy().ravel() for state in rnn(_inputs(model, prompt))[1])
    # In NumPy, since PyTorch's overhead is most of a single step, and the page samples anew for each key.
    w_x, w_h, b_x, b_h = (weights.detach().numpy() for weights in rnn.parameters())
    w_z, b_z = (weights.detach().numpy()[:-1] for weights in model.head.parameters())
    from_input = model.inputs(torch.arange(len(characters))).numpy() @ w_x.T + b_x + b_h  # [id, 4n]
    for _ in range(length):
        z = (w_z @ h + b_z).astype(float) / temperature
        edges = np.exp(z - z.max()).cumsum()
        drawn = int(edges[:-1].searchsorted(edges[-1] * rng.random(), side="right"))
        written += characters[drawn]
        a = (from_input[drawn] + w_h @ h).reshape(4, -1)
        i, f, _, o = expit(a)
        c = f * c + i * np.tanh(a[2])
        h = o * np.tanh(c)
    return written
