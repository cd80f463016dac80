"""The two shipped language models, and a search among their units for one that follows a feature of the text."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.lessons.language import text_features

if TYPE_CHECKING:
    from rnnviz.prediction.predictor import Predictor

WEIGHTS = files(__package__) / "weights"
UNITS = 256
FEATURES = {
    "line": ("position in the line", text_features.line_position),
    "quotes": ("being inside quotes", text_features.inside_quotes),
    "brackets": ("being inside brackets", text_features.inside_brackets),
}
FEWEST = 10  # characters with the feature, and without it, in each half of the probe text


@cache
def shipped(model: str) -> "Predictor":
    from rnnviz.prediction import saved  # torch takes seconds to load

    return saved.from_bytes((WEIGHTS / f"{model}.safetensors").read_bytes())


@cache
def probe_text(model: str) -> str:
    """Text of the model's kind, which it did not train on."""
    return (WEIGHTS / f"{model}-probe.txt").read_text("utf-8")


@lru_cache(6)
def probe_cells(model: str, untrained_seed: int | None) -> Array:
    """The cell states [t, unit] over the probe text: the model's own, or those of an untrained one of its size."""
    from rnnviz.lessons.language import text_model

    network = shipped(model) if untrained_seed is None else text_model.untrained(shipped(model), untrained_seed)
    return np.asarray(text_model.traced(network, probe_text(model)).layers[0].cell)[:, 0]


@dataclass(frozen=True)
class Search:
    model: str
    feature: str
    pattern: str = ""  # if there is one, it takes the feature's place

    @property
    def name(self) -> str:
        return f"the pattern {self.pattern}" if self.pattern else FEATURES[self.feature][0]

    def values(self, text: str) -> Array:
        return text_features.ends_a_match(text, self.pattern) if self.pattern else FEATURES[self.feature][1](text)

    def halves(self) -> list[Array]:
        """Its values over each half of the probe text. A ValueError says why they would rank nothing."""
        halves = np.array_split(self.values(probe_text(self.model)), 2)
        if min(np.count_nonzero(half) for half in halves) < FEWEST:
            raise ValueError(f"This model's probe text has too few cases of {self.name} to rank the units.")
        if min(np.count_nonzero(half == 0) for half in halves) < FEWEST:
            raise ValueError("The pattern matches nearly everywhere, so it cannot rank the units.")
        return halves


@dataclass(frozen=True, eq=False)
class Ranking:
    search: Search  # the one that was made, which is not the one asked for if that would rank nothing
    order: Array  # the units, by |r| on the first half of the probe text
    correlation: Array  # [unit]  r on the second half: the best of 256 owes something to luck on the first
    problem: str = ""  # with the pattern

    def leading(self, unit: int | None, count: int = 1) -> Array:
        """`count` units: the given one, if any, and then the best."""
        return (self.order if unit is None else np.append(unit, self.order[self.order != unit]))[:count]


@lru_cache(64)
def ranking(search: Search, untrained_seed: int | None = None) -> Ranking:
    try:
        halves = search.halves()
    except ValueError as error:
        if not search.pattern:  # verse has no quotes or brackets, but every text has lines
            return ranking(replace(search, feature="line"), untrained_seed)
        instead = ranking(replace(search, pattern=""), untrained_seed)
        return replace(instead, problem=f"{error} This is {instead.search.name} instead.")
    cells = np.array_split(probe_cells(search.model, untrained_seed), 2)
    first, second = map(text_features.correlations, cells, halves)
    return Ranking(search, np.argsort(-np.abs(first), kind="stable"), second)
