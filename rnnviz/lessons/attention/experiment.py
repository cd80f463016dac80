"""Attention: one example worked through, why the logits are divided by √d_k, and how far a gradient reaches."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from rnnviz.core.arrays import Array, log10, median
from rnnviz.core.notation import scientific
from rnnviz.core.plan import Call, Plan, by_seed, pooled, together
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import LENGTHS, BaseSettings, seed_setting, seeds_setting, setting
from rnnviz.core.typed_matrix import MOST_ROWS
from rnnviz.lessons.attention.example import LONGEST_TEXT, Example, example
from rnnviz.models.attention import Stages, attend, entropy, softmax, softmax_gradient
from rnnviz.models.untrained import Network

QUERIES, KEYS = 320, 16  # of the scaling experiment: the softmaxes that are measured, and the length of each
HIDDEN = 32  # of each network whose gradient is followed
DIMENSIONS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)


def _matrix_setting(default: str, label: str, meaning: str) -> Any:
    return setting(default, label, f"{meaning} One row a position, with a semicolon between rows.", high=LONGEST_TEXT)


class Settings(BaseSettings):
    q: str = _matrix_setting("0 2; 2 0; -2 1; 2 2", "Queries Q", "What each position looks for.")
    k: str = _matrix_setting("2 0; 0 2; -1 0; 1 -1", "Keys K", "What each position is found by.")
    v: str = _matrix_setting("3 0; 0 3; -2 1; 1 -2", "Values V", "What each position hands over.")
    mask: Literal["off", "causal"] = setting("off", "Mask", "A causal mask hides every later position.")
    position: int = setting(1, "Query shown", "The query that is worked out in full.", 1, MOST_ROWS, step=1)
    d_k: int = setting(64, "Key size dₖ", "How many numbers each query and key holds.", 1, 1024, stops=DIMENSIONS)
    source: int = setting(3, "From token", "One end of the path.", 1, 1000, stops=LENGTHS)
    target: int = setting(300, "To token", "The other end. The loss is at the later one.", 1, 1000, stops=LENGTHS)
    forget_bias: float = setting(
        2.0, "Forget-gate bias", "It opens the forget gate of one of the two LSTMs.", -3, 6, step=0.1
    )
    seed: int = seed_setting()
    seeds: int = seeds_setting(5)

    @property
    def ends(self) -> tuple[int, int]:
        return min(self.source, self.target), max(self.source, self.target)


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    output: Array  # [query, d_v]  softmax(QKᵀ/√d_k)·V
    weights: Array  # [query, key]
    logit_variance: dict[str, float]  # these three by "scaled" and "unscaled", for random vectors of length d_k
    entropy: dict[str, float]  # bits, of the median query's weights
    softmax_gradient: dict[str, float]  # ‖∂weights/∂logits‖, of the median query
    hops: int  # from state to state, between source and target; attention takes one
    log10_gradient: dict[str, Array]  # [run, distance]  by network: log10 ‖∂loss/∂x‖₂, that far before the loss

    def columns(self) -> dict[str, Array]:
        run, distance = np.indices(self.log10_gradient["rnn"].shape)
        gradients = {f"log10_gradient_{name}": runs.ravel() for name, runs in self.log10_gradient.items()}
        return {"run": run.ravel(), "distance": distance.ravel()} | gradients


def worked(settings: Settings) -> tuple[Example, Stages]:
    """A ValueError says what is wrong with a matrix."""
    typed = example(settings.q, settings.k, settings.v)
    return typed, attend(*typed, causal=settings.mask == "causal")


class Sharpness(NamedTuple):
    variance: float  # of the logits
    entropy: Array  # [3]  the quartiles over queries
    gradient: Array  # [3]  the same
    typical: Array  # [key]  the weights of one query


def random_scores(d_k: int, seed: int) -> Array:
    """[query, key]  q·k for vectors of independent N(0, 1) numbers. A sum of d_k products has variance d_k."""
    sequences = max(QUERIES // KEYS, 1024 // d_k)  # the variance of short vectors takes more draws to measure
    queries, keys = np.random.default_rng([seed, d_k]).standard_normal((2, sequences, KEYS, d_k))
    return np.asarray(queries @ keys.swapaxes(1, 2)).reshape(-1, KEYS)


def typical_query(scores: Array) -> int:
    """The query whose weights have the median entropy."""
    return int(entropy(softmax(scores[:QUERIES])).argsort()[QUERIES // 2])


def draws(dimensions: tuple[int, ...], seed: int) -> Plan[dict[int, Array]]:
    return together({d_k: pooled(random_scores, d_k, seed, cost=0.01 + 2e-5 * d_k) for d_k in dimensions})


def sharpness(d_k: int, seed: int) -> dict[str, Sharpness]:
    """How sharp the softmax of random scores is, with and without the division by √d_k."""
    scores = random_scores(d_k, seed)
    typical = typical_query(scores)

    def measured(logits: Array) -> Sharpness:
        weights = softmax(logits[:QUERIES])
        quartiles = np.quantile([entropy(weights), softmax_gradient(weights)], [0.25, 0.5, 0.75], axis=1)
        return Sharpness(float(logits.var()), quartiles[:, 0], quartiles[:, 1], weights[typical].copy())

    return {"unscaled": measured(scores), "scaled": measured(scores / np.sqrt(d_k))}


def scaling(dimensions: tuple[int, ...], seed: int) -> Plan[dict[int, dict[str, Sharpness]]]:
    return together({d_k: pooled(sharpness, d_k, seed, cost=0.01 + 2e-5 * d_k) for d_k in dimensions})


def transformer_gradient(steps: int, seed: int) -> Array:
    """[t]  log10 ‖∂loss/∂x_t‖₂ in an untrained block. As for the cells, the loss is the sum of the last output."""
    import torch

    from rnnviz.models.transformer import TransformerBlock
    from rnnviz.training.torch_tools import one_torch_thread, seeded

    with seeded(seed):
        block = TransformerBlock(HIDDEN, HIDDEN).double()
    x = torch.tensor(np.random.default_rng(seed).standard_normal((steps, 1, HIDDEN)), requires_grad=True)
    with one_torch_thread(), torch.enable_grad():
        (gradient,) = torch.autograd.grad(block(x, last=1).sum(), x)
    return log10(np.linalg.norm(gradient.numpy()[:, 0], axis=1))


def reach(settings: Settings) -> Plan[dict[str, Array]]:
    """[run, distance] for each network."""
    steps, seeds = settings.ends[1], range(settings.seed, settings.seed + settings.seeds)

    def cell(name: str, bias: float | None) -> Plan[list[Array]]:
        networks = by_seed([Network(name, bias, HIDDEN, steps, False, seed) for seed in seeds])
        return networks.then(lambda runs: [run.log10_input_gradient for run in runs])

    plans = {
        "rnn": cell("rnn", None),
        "lstm": cell("lstm", None),
        "biased": cell("lstm", settings.forget_bias),
        "transformer": by_seed([Call(transformer_gradient, (steps, seed), 0.01) for seed in seeds]),
    }
    return together(plans).then(lambda runs: {name: np.stack(each)[:, ::-1] for name, each in runs.items()})


def plan(settings: Settings) -> Plan[Result]:
    _, stages = worked(settings)
    first, last = settings.ends

    def assemble(parts: dict[str, Any]) -> Result:
        both: dict[str, Sharpness] = parts["scaling"][settings.d_k]
        return Result(
            stages.output,
            stages.weights,
            {name: each.variance for name, each in both.items()},
            {name: float(each.entropy[1]) for name, each in both.items()},
            {name: float(each.gradient[1]) for name, each in both.items()},
            last - first,
            parts["reach"],
        )

    plans: dict[str, Plan[Any]] = {"scaling": scaling((settings.d_k,), settings.seed), "reach": reach(settings)}
    return together(plans).then(assemble)


def summary(settings: Settings, result: Result) -> str:
    lines = ["Weights, and the output that they give:"]
    for weights, output in zip(result.weights, result.output, strict=True):
        lines.append(f"  {' '.join(f'{w:.3f}' for w in weights)}  ->  {' '.join(f'{o:6.3f}' for o in output)}")
    lines.append(f"Random queries and keys, d_k = {settings.d_k}:")
    for name, variance in result.logit_variance.items():
        measures = f"entropy {result.entropy[name]:.3g} bits, gradient {result.softmax_gradient[name]:.3g}"
        lines.append(f"  {name:<12} logit variance {variance:.4g}, {measures}")
    lines.append(f"Median gradient at a distance of {result.hops}:")
    for name, runs in result.log10_gradient.items():
        lines.append(f"  {name:<12} {scientific(median(runs)[result.hops], 3)}")
    return "\n".join(lines)
