def against_lstm(by_design):
    return by_design["attention"][-1] / by_design["lstm"][-1]


def cost_timed(shown):
    curves = {name.lower(): y for name, (_, y) in shown.curves("operations").items() if len(y)}
    steps, width = min(shown.settings.steps, 2048), shown.settings.hidden
    return [against_lstm(curves), (4 * width + 2 * steps) / (8 * width)] if curves else []


def cost_training(shown):
    return [against_lstm(shown.result.operations), against_lstm(shown.result.activations)]


def cost_generating(shown):
    return [2 * shown.settings.hidden]


def cost_jobs(shown):
    return [4 * 2 * shown.settings.hidden * frames for frames in (1, 24 * 3600 * 100)]


DERIVED = {"training": cost_training, "generating": cost_generating, "timed": cost_timed, "jobs": cost_jobs}
