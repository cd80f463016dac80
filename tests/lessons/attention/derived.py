import numpy as np

from rnnviz.lessons.attention import experiment as attention


def attention_example(shown):
    try:
        attention.worked(shown.settings)
    except ValueError:
        return [-99, 99]
    row = min(shown.settings.position, len(shown.result.weights)) - 1
    weights = shown.result.weights[row]
    keys = np.flatnonzero(np.isclose(weights, weights.max())) + 1
    return [row + 1, weights.max(), keys, shown.result.output[row], np.sum(weights == 0), np.sum(weights > 0)]


def attention_scaling(shown):
    gradient = shown.result.softmax_gradient
    divisor = np.sqrt(shown.settings.d_k)
    return [divisor, *shown.result.logit_variance.values(), gradient["scaled"] / gradient["unscaled"]]


DERIVED = {"example": attention_example, "scaling": attention_scaling}
