import numpy as np

from rnnviz.lessons.language import experiment as language
from tests.every_lesson import assembled
from tests.lessons.charts import floats


def language_units(shown):
    untrained = assembled(language.untrained_ranking(shown.settings))
    return [shown.result.unit, shown.result.correlation[shown.result.unit], untrained.correlation[untrained.order[0]]]


def language_clamp(shown):
    done, result = assembled(language.intervention(shown.settings)), shown.result
    chances = [each.probabilities[done.intact.target] for each in (done.intact, done.clamped)]
    bits = [np.nanmean(each) for each in (result.surprise, result.clamped_surprise) if np.isfinite(each).any()]
    return [result.unit, 0, 1, chances, bits, done.controls.min(), done.controls.max()]


def language_next(shown):
    result = shown.result
    known = result.alphabet.find(result.text[result.position : result.position + 1] or "\0")
    p = result.probabilities[known] if known >= 0 else result.probabilities[:-1].max()
    return [p, -np.log2(p), 4, result.dependence[:-4].sum() / (result.dependence.sum() or 1)]


def language_write(shown):
    bits = floats(shown.column("written", 2))[-len(shown.result.written) :]
    return [bits.mean(), 0.01, np.mean(2**-bits < 0.01)]


def language_gates(shown):
    return [shown.result.unit, len(shown.result.correlation)]


DERIVED = {
    "units": language_units,
    "gates": language_gates,
    "clamp": language_clamp,
    "next": language_next,
    "write": language_write,
}
