import numpy as np

from tests.lessons.sentences import first


def jacobians_gain(shown):
    *activations, (gains, norm) = shown.curves("gain").values()
    return [gains[0] / norm[0], *(first(x, y > 1 + 1e-9) for x, y in activations)]


def jacobians_product(shown):
    return [
        1,
        np.linalg.norm(shown.result.weights, 2),
        np.isfinite(shown.result.log10_singular_values[:, 0]).sum(),
        shown.result.log10_singular_values[:, 0].argmax(),
    ]


def jacobians_plane(shown):
    return [0]


DERIVED = {"product": jacobians_product, "bound": jacobians_product, "plane": jacobians_plane, "gain": jacobians_gain}
