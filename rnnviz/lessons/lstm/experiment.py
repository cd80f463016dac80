"""One LSTM unit with its gates set by hand, its gradient highway, and the whole gradient of an untrained LSTM."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from rnnviz.cells import Parameters, gru, lstm, rnn
from rnnviz.cells.bptt import unroll
from rnnviz.core.arrays import Array, log10
from rnnviz.core.notation import scientific
from rnnviz.core.plan import Plan, pooled
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import BaseSettings, seed_setting, setting

UNITS = 16  # of the untrained LSTM, and the size of its input
ZERO, ONE = np.zeros(1), np.ones(1)


class Settings(BaseSettings):
    forget_gate: float = setting(0.95, "Forget gate f", "The share of the cell state that is kept.", 0, 1, step=0.01)
    input_gate: float = setting(0.5, "Input gate i", "The share of the candidate that is stored.", 0, 1, step=0.05)
    output_gate: float = setting(0.8, "Output gate o", "The share of tanh(c) that is read out.", 0, 1, step=0.05)
    candidate: float = setting(0.6, "Candidate g", "The new value that the cell may store.", -1, 1, step=0.05)
    c_prev: float = setting(2.0, "Old cell state", "The LSTM's memory before the step.", -3, 3, step=0.1)
    steps: int = setting(6, "Steps T", "How many steps the gradient goes back.", 1, 100, step=1)
    w: float = setting(0.9, "RNN weight w", "The recurrent weight of the plain RNN.", 0, 3, step=0.05)
    forget_bias: float = setting(
        0.0, "Forget-gate bias", "A larger bias opens the untrained LSTM's forget gates.", -2, 6, step=0.2
    )
    update_gate: float = setting(0.9, "Update gate u", "The share of its state that the GRU keeps.", 0, 1, step=0.01)
    h_prev: float = setting(0.8, "Old GRU state", "The GRU's memory before the step.", -1, 1, step=0.05)
    seed: int = seed_setting()


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    cell_state: float  # c_t of the hand-set LSTM unit
    hidden_state: float  # its h_t
    gru_state: float  # h_t of the hand-set GRU unit
    lstm_factors: Array  # [T]  ∂c_t/∂c_{t−1} of the hand-set unit, for t = 1 … T
    rnn_factors: Array  # [T]  ∂h_t/∂h_{t−1} of a plain RNN unit
    log10_lstm_path: Array  # [T + 1]  log10 ∂c_T/∂c_t, for t = 0 … T
    log10_rnn_path: Array  # [T + 1]  log10 ∂h_T/∂h_t
    log10_forget_product: Array  # [T + 1]  as in Gradients
    log10_whole_gradient: Array  # [T + 1]

    def columns(self) -> dict[str, Array]:
        curves = {name: values for name, values in vars(self).items() if name.startswith("log10")}
        return {"t": np.arange(len(self.log10_lstm_path))} | curves


class Gradients(NamedTuple):
    """What reaches c_t from Σc_T in an untrained LSTM, for t = 0 … T, as a root mean square over the units."""

    log10_forget_product: Array  # along the cell state alone
    log10_whole_gradient: Array  # along every path


def _bias_for(candidate: float) -> float:
    with np.errstate(divide="ignore"):  # ±1 takes an infinite bias
        return float(np.arctanh(candidate))


def hand_set_lstm(s: Settings) -> Parameters:
    """One unit whose weights are 0, so that its biases alone set its gates."""
    biases = {"f": logit(s.forget_gate), "i": logit(s.input_gate), "o": logit(s.output_gate)}
    biases["g"] = _bias_for(s.candidate)
    return {f"W_{name}": np.zeros((1, 2)) for name in biases} | {f"b_{name}": ONE * b for name, b in biases.items()}


def lstm_step(s: Settings) -> tuple[float, float]:
    """h_t and c_t of the hand-set unit."""
    h, c = lstm.forward(hand_set_lstm(s), ZERO, (ZERO, ONE * s.c_prev))
    return h.item(), c.item()


def gru_step(s: Settings) -> float:
    """h_t of a GRU unit that is set by hand in the same way."""
    p = {f"W_{name}": np.zeros((1, columns)) for name, columns in {"r": 2, "u": 2, "m": 1, "g": 1}.items()}
    p |= {"b_r": ZERO, "b_m": ZERO, "b_u": ONE * logit(s.update_gate), "b_g": ONE * _bias_for(s.candidate)}
    return float(gru.forward(p, ZERO, (ONE * s.h_prev,))[0].item())


def lstm_factors(s: Settings) -> Array:
    """∂c_t/∂c_{t−1} for t = 1 … T. Gates that are set by hand do not depend on h, so every step has the same."""
    (_, d_c_prev), _ = lstm.backward(hand_set_lstm(s), ZERO, (ZERO, ONE * s.c_prev), (ZERO, ONE))
    return np.repeat(d_c_prev, s.steps)


def rnn_factors(s: Settings) -> Array:
    """∂h_t/∂h_{t−1} for t = 1 … T, where h_t = tanh(w·h_{t−1} + x_t) and the inputs are standard normal."""
    p = {"W_hh": np.full((1, 1), s.w), "W_xh": np.ones((1, 1)), "b": ZERO}
    xs = np.random.default_rng(s.seed).normal(size=(s.steps, 1))
    states = unroll(rnn, p, xs, (ZERO,))
    return np.concatenate([rnn.backward(p, x, state, (ONE,))[0][0] for x, state in zip(xs, states[:-1], strict=True)])


def log10_left(factors: Array) -> Array:
    """From factors [T], log10 of the product of those after step t, for t = 0 … T."""
    return np.append(np.cumsum(log10(factors[::-1]))[::-1], 0)


def untrained_lstm(forget_bias: float, steps: int, seed: int) -> tuple[Parameters, Array]:
    """Parameters that are uniform in ±1/√H, and standard normal inputs x_0 … x_T."""
    dice, bound = np.random.default_rng(seed), UNITS**-0.5
    p = {f"W_{gate}": dice.uniform(-bound, bound, (UNITS, 2 * UNITS)) for gate in "figo"}
    p |= {f"b_{gate}": dice.uniform(-bound, bound, UNITS) for gate in "igo"} | {"b_f": np.full(UNITS, forget_bias)}
    return p, dice.normal(size=(steps + 1, UNITS))


def whole_gradient(forget_bias: float, steps: int, seed: int) -> Gradients:
    """The gradient of Σc_T at each c_t of an untrained LSTM, beside the product of the forget gates after step t."""
    p, xs = untrained_lstm(forget_bias, steps, seed)
    states = unroll(lstm, p, xs, (np.zeros(UNITS), np.zeros(UNITS)))
    d_h, d_c, product = np.zeros(UNITS), np.ones(UNITS), np.ones(UNITS)
    products, wholes = [], []
    for t in reversed(range(steps + 1)):
        (h_prev, _), (_, c) = states[t], states[t + 1]
        f, _, _, o = lstm.gates(p, np.concatenate([h_prev, xs[t]]))
        products.append(product)
        wholes.append(d_c + d_h * o * (1 - np.tanh(c) ** 2))  # from c_{t+1}, and through h_t from the next gates
        (d_h, d_c), _ = lstm.backward(p, xs[t], states[t], (d_h, d_c))
        product = product * f
    return Gradients(*(log10(np.square(rows[::-1]).mean(axis=1)) / 2 for rows in (products, wholes)))


def gradients(s: Settings) -> Plan[Gradients]:
    return pooled(whole_gradient, s.forget_bias, s.steps, s.seed, cost=3e-4 + 1.5e-4 * s.steps)


def plan(settings: Settings) -> Plan[Result]:
    def assemble(untrained: Gradients) -> Result:
        (h, c), factors = lstm_step(settings), (lstm_factors(settings), rnn_factors(settings))
        paths = log10_left(factors[0]), log10_left(factors[1])
        return Result(c, h, gru_step(settings), *factors, *paths, *untrained)

    return gradients(settings).then(assemble)


def summary(settings: Settings, result: Result) -> str:
    facts = {
        "hand-set LSTM, cell state": f"{result.cell_state:z.4f}",
        "hand-set LSTM, hidden state": f"{result.hidden_state:z.4f}",
        "hand-set GRU, hidden state": f"{result.gru_state:z.4f}",
        "hand-set LSTM, gradient at step 0": scientific(result.log10_lstm_path[0], 3),
        "plain RNN, gradient at step 0": scientific(result.log10_rnn_path[0], 3),
        "untrained LSTM, product of forget gates": scientific(result.log10_forget_product[0], 3),
        "untrained LSTM, whole gradient": scientific(result.log10_whole_gradient[0], 3),
    }
    return "\n".join(f"{name:<42}{value}" for name, value in facts.items())
