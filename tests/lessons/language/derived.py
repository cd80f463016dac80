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
    return [result.unit, 0, 1, chances]


def language_next(shown):
    result = shown.result
    known = result.alphabet.find(result.text[result.position : result.position + 1] or "\0")
    p = result.probabilities[known] if known >= 0 else result.probabilities[:-1].max()
    return [p, 4, result.dependence[:-4].sum() / (result.dependence.sum() or 1)]


def language_write(shown):
    bits = floats(shown.column("written", 2))[-len(shown.result.written) :]
    return [bits.mean(), np.mean(2**-bits < 0.01)]


def language_embedding(shown):
    result = shown.result
    drawn = [k for k, each in enumerate(result.alphabet) if " " <= each <= "~" or each == "\n"]
    variances = np.linalg.eigvalsh(np.cov(result.embedding[drawn].T))
    return [result.embedding.shape[1], variances[-2:].sum() / variances.sum()]


def language_gates(shown):
    return [shown.result.unit]


DERIVED = {
    "units": language_units,
    "gates": language_gates,
    "clamp": language_clamp,
    "next": language_next,
    "write": language_write,
    "embedding": language_embedding,
}
