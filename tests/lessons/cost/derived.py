def against_lstm(by_design):
    return by_design["attention"][-1] / by_design["lstm"][-1]


def cost_timed(shown):
    """The chart holds logarithms. The figures are for the longest length that it shows."""
    if shown.settings.timings != "measure":
        return []
    curves = shown.curves("operations")
    steps, width = 2 ** curves["LSTM"][0][-1], min(shown.settings.hidden, 256)
    times = {name.lower(): 10**y for name, (_, y) in curves.items()}
    return [steps, width, against_lstm(times), (4 * width + 2 * steps) / (8 * width)]


def cost_training(shown):
    return [against_lstm(shown.result.operations)]


def cost_jobs(shown):
    return [4 * 2 * shown.settings.hidden * frames for frames in (1, 24 * 3600 * 100)]


def cost_operations(shown):
    return [*cost_training(shown), 2 * shown.settings.hidden]


DERIVED = {"operations": cost_operations}
DERIVED |= {"training": cost_training, "timed": cost_timed, "jobs": cost_jobs}
