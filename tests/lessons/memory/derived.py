import numpy as np

from rnnviz.lessons.memory import experiment as memory


def memory_gradient(shown):
    far = memory.distance(shown.settings)
    return [far, *(10 ** y[x == far] for x, y in shown.curves("distance").values())]


def memory_learning(shown):
    """When the median run of the fastest network solved the task. Sorting puts the runs that never did last."""
    times = np.sort(shown.result.solved_at, axis=1)
    return [np.sort(times[:, times.shape[1] // 2])[0]]


DERIVED = {"gradient": memory_gradient, "learning": memory_learning}
