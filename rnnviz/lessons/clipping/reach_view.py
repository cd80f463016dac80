"""How much the trained network's answer depends on each of its inputs."""

import numpy as np

from rnnviz.charts import marks
from rnnviz.charts.board import Board, Chart
from rnnviz.charts.curves import over_seeds
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.marks import Rule, count_axis, extent, frame, power_axis, spread
from rnnviz.charts.theme import GREY
from rnnviz.charts.veil import given, veiled_name
from rnnviz.core.arrays import Array, median
from rnnviz.core.notation import from_log10
from rnnviz.core.settings import CELL_LABELS
from rnnviz.lessons.clipping.experiment import Result, Settings
from rnnviz.lessons.clipping.symbols import COLOURS, treatment

FAINT = -1  # log10 of an effect that is a tenth of what the sum needs


def reach_sentence(settings: Settings, result: Result, trained: Array) -> str:
    cell, how = CELL_LABELS[settings.cell], treatment(settings.clip)
    if not len(trained):
        if np.isnan(result.died_at).any():
            return "The grey line is the network before training. The trained one appears when its run ends."
        cure = "Turn clipping on, or lower" if settings.clip is None else "Lower the threshold or"
        return f"{how}, <b>every run becomes NaN</b>, so there is nothing to measure. {cure} the learning rate."
    curve, runs = median(trained), len(result.died_at)
    dead = f"{how}, {runs - len(trained)} of {runs} runs became NaN. " * (len(trained) < runs)
    if not np.isfinite(curve).any():
        return (
            f"{dead}The trained {cell} <b>ignores its inputs</b>: the effect of each is exactly 0"
            f"{', in at least half of the runs' * (len(trained) > 1)}, so there is no curve to draw."
        )
    opening = (
        f"{dead}In the trained {cell}, the last input has an effect of <b>{from_log10(curve[0], 2)}</b>, "
        f"and the first input has <b>{from_log10(curve[-1], 2)}</b>."
    )
    if curve[-1] < FAINT < curve[0] and settings.clip is not None:
        return f"{opening} A correct sum needs 1 for both: clipping does not give it a <b>long memory</b>."
    return opening


def reach_board(settings: Settings, result: Result) -> Board:
    back, colour = np.arange(settings.steps), COLOURS["unclipped" if settings.clip is None else "clipped"]
    untrained = result.log10_untrained_input_gradient[:, ::-1]
    trained = result.log10_input_gradient[~np.isnan(result.log10_input_gradient[:, 0]), ::-1]
    traces = [*map(given, spread("before training", back, untrained, GREY, meta=None))]
    drawn = bool(len(trained) and np.isfinite(median(trained)).any())
    if drawn:
        *band, middle = spread(f"after training, {over_seeds(len(trained))}", back, trained, colour, width=4.5)
        traces += [*band, veiled_name(middle, "after training")]
    least, greatest = extent([[0], trained if drawn else untrained])
    low = -marks.rung(-least, (3, 6, 12, 24, 48))
    y = power_axis("effect (log axis)", low, max(greatest, 0) - low / 6)
    x = count_axis("steps from the input to the answer", 0, settings.steps - 1)
    sentence = reach_sentence(settings, result, trained)
    title = f"{treatment(settings.clip)}: the effect of each input on the answer"
    chart = Chart("reach", title, sentence, traces, frame(x, y, [Rule(0, "a correct sum needs 1")]))
    effect = r"\left| \frac{\partial\, \text{answer}}{\partial x_1} \right|"
    measured = [("before", untrained, GREY)] + [("after", trained, colour)] * drawn
    worked = "".join(
        equation(
            rf"\text{{effect of the first input}} = {coloured(effect, ink)}",
            f"= {from_log10(median(curves)[-1], 2)}",
            caption=f"{when.capitalize()} training. It is the root mean square over 16 new sequences.",
        )
        for when, curves, ink in measured
    )
    return Board([chart], '"reach" 1fr / 1fr', sentence, worked=worked)
