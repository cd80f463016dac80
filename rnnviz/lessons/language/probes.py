"""What each view of the language lesson measures. These run in the pool, and load torch only when they do."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from rnnviz.core.arrays import Array
from rnnviz.inspection.measures import shares_at_the_ends
from rnnviz.lessons.language.units import UNITS, Ranking, Search, ranking, shipped
from rnnviz.prediction.streams import Alphabet

HELD = {  # the gate that each clamp holds, and at what
    "silence": ("output", 0),
    "f0": ("forget", 0),
    "f1": ("forget", 1),
    "i0": ("input", 0),
    "i1": ("input", 1),
    "o1": ("output", 1),
}
CONTROLS = 3  # sets of units drawn at random, to compare a clamp with


@dataclass(frozen=True, eq=False)
class Reading:
    """One unit over a text."""

    unit: int
    ranking: Ranking
    signals: dict[str, Array]  # [t] for each gate and state
    shares: dict[str, Array]  # [2, unit] for each sigmoid gate: of steps below 0.1, and above 0.9
    feature: Array  # [t]
    known: Array  # [t]  whether the character is in the model's alphabet


def read(search: Search, text: str, unit: int | None) -> Reading:
    from rnnviz.lessons.language import text_model

    model, ranked = shipped(search.model), ranking(search)
    trace, alphabet, chosen = text_model.traced(model, text), text_model.alphabet_of(model), ranked.leading(unit)[0]
    (layer,) = trace.layers
    every = {**layer.gates, "cell": np.asarray(layer.cell), "hidden": layer.hidden}
    signals = {name: values[:, 0, chosen].astype(float) for name, values in every.items()}
    shares = {name: np.array(ends) for name, ends in shares_at_the_ends(trace, layer).items()}
    known = alphabet.encode(text) != alphabet.unknown
    return Reading(int(chosen), ranked, signals, shares, ranked.search.values(text), known)


@dataclass(frozen=True, eq=False)
class Forecast:
    """A model's predictions over a text, and one of them in full."""

    alphabet: Alphabet
    surprise: Array  # [t]  −log₂ p of each character; NaN for one outside the alphabet
    position: int  # of the character in question, which is the text's length for what comes next
    probabilities: Array  # [id]  there
    target: int  # the character that stands there, or failing that the likeliest

    @property
    def known(self) -> Array:
        return np.asarray(~np.isnan(self.surprise))


def mean_bits(surprise: Array) -> float:
    """Over the known characters; 0 if there are none."""
    return float(np.nansum(surprise) / max(1, np.isfinite(surprise).sum()))


def forecast(alphabet: Alphabet, text: str, logits: Array, position: int | None = None) -> Forecast:
    ids, ln_p = alphabet.encode(text), log_softmax(logits, axis=1)
    at = len(text) if position is None else min(position, len(text))
    surprise = np.where(ids == alphabet.unknown, np.nan, -ln_p[np.arange(len(text)), ids] / np.log(2))
    target = ids[at] if at < len(text) and ids[at] != alphabet.unknown else ln_p[at, :-1].argmax()
    return Forecast(alphabet, surprise, at, np.exp(ln_p[at]), int(target))


def predict(model: str, text: str, position: int | None = None) -> Forecast:
    from rnnviz.lessons.language import text_model

    network = shipped(model)
    return forecast(text_model.alphabet_of(network), text, text_model.logits(network, text), position)


class Explanation(NamedTuple):
    forecast: Forecast
    dependence: Array  # [t]  the size of the target logit's gradient at each earlier character


def explain(model: str, text: str, position: int | None) -> Explanation:
    from rnnviz.lessons.language import text_model

    made = predict(model, text, position)
    return Explanation(made, text_model.dependence(shipped(model), text[: made.position], made.target))


class Clamp(NamedTuple):
    search: Search
    kind: str  # a key of HELD
    unit: int | None
    number: int  # of units


@dataclass(frozen=True, eq=False)
class Intervention:
    units: Array
    ranking: Ranking
    intact: Forecast
    clamped: Forecast
    controls: Array  # [draw]  bits per character with as many units clamped at random


def intervene(clamp: Clamp, text: str, position: int | None, seed: int) -> Intervention:
    """Clamps units. With no position, the forecasts are of the character whose probability that changes most."""
    from rnnviz.lessons.language import text_model

    model, ranked, rng = shipped(clamp.search.model), ranking(clamp.search), np.random.default_rng([seed, 2])
    alphabet, units = text_model.alphabet_of(model), ranked.leading(clamp.unit, clamp.number)
    drawn = [rng.choice(UNITS, clamp.number, replace=False) for _ in range(CONTROLS)]
    models = [model, *(text_model.clamped(model, *HELD[clamp.kind], each) for each in (units, *drawn))]
    logits = [text_model.logits(each, text) for each in models]
    before, after, *controls = (forecast(alphabet, text, each).surprise for each in logits)
    if position is None:
        position = int(np.nan_to_num(np.abs(2**-after - 2**-before), nan=-1).argmax())
    intact, clamped = (forecast(alphabet, text, each, position) for each in logits[:2])
    return Intervention(units, ranked, intact, clamped, np.array([mean_bits(control) for control in controls]))


class Writing(NamedTuple):
    text: str
    forecast: Forecast  # over the prompt and then the text, at temperature 1. Its position is the text's start


def write(model: str, prompt: str, length: int, temperature: float, seed: int) -> Writing:
    from rnnviz.lessons.language import text_model

    network = shipped(model)
    text = text_model.sample(network, prompt, length, temperature, np.random.default_rng([seed, 1]))
    logits = text_model.logits(network, prompt + text)
    return Writing(text, forecast(text_model.alphabet_of(network), prompt + text, logits, len(prompt)))


@dataclass(frozen=True, eq=False)
class Embedding:
    vectors: Array  # [character, 32]
    drawn: str  # the printable ASCII characters, which the next two are about
    plane: Array  # [drawn, 2]  on the first two principal components
    explained: float  # their share of the variance


def embed(model: str) -> Embedding:
    from rnnviz.lessons.language import text_model

    network = shipped(model)
    alphabet = text_model.alphabet_of(network)
    vectors = network.state_dict()["embedding.weight"].numpy()[:-1].astype(float)
    drawn = "".join(each for each in alphabet.characters if " " <= each <= "~" or each == "\n")
    chosen = vectors[alphabet.encode(drawn)]
    left, sizes, _ = np.linalg.svd(chosen - chosen.mean(axis=0), full_matrices=False)
    plane = left[:, :2] * sizes[:2]
    plane *= np.sign(plane[drawn.index("e")])  # the sign of a component is arbitrary
    return Embedding(vectors, drawn, plane, float((sizes[:2] ** 2).sum() / (sizes**2).sum()))
