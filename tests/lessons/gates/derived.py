import numpy as np


def gates_inside(shown):
    result = shown.result
    unit, asked = result.roles["explained"].argmax(), ~np.isnan(result.right_answer)
    right = result.answer[-1] == result.right_answer
    return [unit + 1, asked.sum(), right.sum(), *(role[unit] for role in result.roles.values())]


def gates_training(shown):
    return [0.99, np.sum(shown.result.accuracy[:, -20:].mean(axis=1) >= 0.99)]


DERIVED = {"inside": gates_inside, "training": gates_training}
