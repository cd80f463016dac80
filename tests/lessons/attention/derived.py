import numpy as np

from rnnviz.lessons.attention import experiment as attention


def attention_example(shown):
    try:
        attention.worked(shown.settings)
    except ValueError:
        return []
    row = min(shown.settings.position, len(shown.result.weights)) - 1
    weights = shown.result.weights[row]
    keys = np.flatnonzero(np.isclose(weights, weights.max())) + 1
    return [row + 1, weights.max(), keys, shown.result.output[row], np.sum(weights == 0), np.sum(weights > 0)]


def attention_scaling(shown):
    gradient = shown.result.softmax_gradient
    divisor = np.sqrt(shown.settings.d_k)
    return [divisor, *shown.result.logit_variance.values(), gradient["scaled"] / gradient["unscaled"]]


def random_scores(shown):
    """Drawn again here, and divided as the settings say."""
    d_k = shown.settings.d_k
    return (
        attention.random_scores(d_k, shown.settings.seed)
        / {"none": 1, "root": d_k**0.5, "full": d_k}[shown.settings.divisor]
    )


def attention_variance(shown):
    return [1, random_scores(shown).var(), random_scores(shown).std()]


def attention_softmax(shown):
    weights = np.sort(shown.curves("weights")["weights"][1])
    return [weights[-1] * weights[:-1].sum()]


def attention_path(shown):
    return [shown.result.hops]


DERIVED = {"variance": attention_variance, "softmax": attention_softmax, "path": attention_path}
DERIVED |= {"example": attention_example, "scaling": attention_scaling}
