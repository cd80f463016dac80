import numpy as np


def gates_inside(shown):
    result = shown.result
    unit, asked = result.roles["explained"].argmax(), ~np.isnan(result.right_answer)
    right = result.answer[-1] == result.right_answer
    return [unit + 1, asked.sum(), right.sum(), *(role[unit] for role in result.roles.values())]


def of_best_unit(shown):
    unit, names = shown.result.roles["explained"].argmax(), {"lstm": ("forget", "cell"), "gru": ("update", "hidden")}
    return [shown.result.activations[name][-1, :, unit] for name in names[shown.settings.cell]]


def gates_unit(shown):
    gate, new = of_best_unit(shown)[0][1:], np.isin(list(shown.result.symbols[1:]), list("abc"))
    means = [part.mean() for part in (gate, gate[new], gate[~new]) if len(part)]
    changes, symbols = np.diff([0, *of_best_unit(shown)[1]]), np.array(list(shown.result.symbols))
    return [*gates_inside(shown), *means, *(changes[symbols == each].mean() for each in set(symbols))]


def gates_leak(shown):
    (gate, memory), symbols = of_best_unit(shown), shown.result.symbols
    start = max(0, *map(symbols.rfind, "abc")) if shown.settings.task == "hold" else 0
    return [*gates_inside(shown), start + 1, memory[start] * gate[start + 1 :].prod(), memory[-1]]


def gates_memory(shown):
    memory = shown.heatmap("memory")[2]
    changes = np.abs(memory - np.pad(memory, ((0, 0), (1, 0)))[:, :-1])
    new = np.isin(list(shown.result.symbols), list("abc"))
    return [*gates_inside(shown), *(changes[:, part].mean() for part in (new, ~new) if part.any())]


def gates_training(shown):
    return [0.99, np.sum(shown.result.accuracy[:, -20:].mean(axis=1) >= 0.99)]


DERIVED = {
    "inside": gates_inside,
    "unit": gates_unit,
    "memory": gates_memory,
    "leak": gates_leak,
    "training": gates_training,
}
