"""The boards of the seq2seq lesson."""

import math

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, Picture, View, drawn_from, noticed
from rnnviz.charts.curves import in_blocks, over_seeds
from rnnviz.charts.drawing import PEN, arrow, box, group, svg, text, wire
from rnnviz.charts.heatmap import category_axis, heatmap
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, label, points, spread
from rnnviz.charts.theme import CELL_COLOURS, DESIGN_COLOURS, GREY, VERMILION
from rnnviz.core.arrays import Array, padded
from rnnviz.core.notation import counted, fixed, percent
from rnnviz.lessons.seq2seq import experiment
from rnnviz.lessons.seq2seq.experiment import MODELS, MOST_LETTERS, Result, Settings, by_size

COLOURS = (CELL_COLOURS["lstm"], DESIGN_COLOURS["attention"])  # by model
ADVICE = f"Type 1 to {MOST_LETTERS} letters, a to z."
CHANCE = math.log(27)  # 26 letters and the end mark
CELL, LEFT, READ, WRITTEN = 44, 70, 20, 130  # a letter's width, the room for labels, and the heights of the two rows


def rightness(result: Result, model: int) -> list[bool]:
    """For each letter written, whether it is the one that belongs there."""
    answer = result.letters[::-1]
    return [answer[place : place + 1] == letter for place, letter in enumerate(result.outputs[model])]


def verdict(result: Result, model: int) -> str:
    right, wanted = sum(rightness(result, model)), len(result.letters)
    overruns = right == wanted < len(result.outputs[model])
    return f"<b>{right} of {wanted}</b> in place" + ", but then it writes on" * overruns


def model_picture(settings: Settings, result: Result, model: int) -> Picture:
    """What is read above what is written, and the way from one to the other."""
    letters, output, colour = result.letters, result.outputs[model], COLOURS[model]
    columns = max(len(letters), *map(len, result.outputs), 10)
    x = LEFT + CELL * (np.arange(columns) + 0.5)
    parts = [text(0, READ, "reads", 19, "start"), text(0, WRITTEN, "writes", 19, "start")]
    if model:
        for (written, read), weight in np.ndenumerate(result.attention):
            if weight > 0.03:
                link = wire([(x[read], READ + 18), (x[written], WRITTEN - 18)], colour, 5 * weight)
                parts.append(group(link, opacity=round(0.3 + 0.7 * float(weight), 2)))
    else:
        last, middle = x[len(letters) - 1], (READ + WRITTEN) / 2
        route = [(last, READ), (last, middle), (x[0], middle), (x[0], WRITTEN - 19)]
        state = f"h and c: {2 * settings.hidden} numbers"
        parts.append(arrow(route, colour, 4))
        parts.append(box(max((x[0] + last) / 2, x[0] + 128), middle, 212, 34, state, colour, shade=0.2, corner=17))
    for y, count in (READ, len(letters)), (WRITTEN, len(output)):
        parts.append(wire([(x[0], y), (x[max(count, 1) - 1], y)], GREY))
    parts += [box(at, READ, 36, 36, letter, GREY, size=26) for at, letter in zip(x, letters, strict=False)]
    for at, letter, right in zip(x, output, rightness(result, model), strict=False):
        parts.append(box(at, WRITTEN, 36, 36, letter, PEN if right else VERMILION, size=26, shade=0.35 * (not right)))
        parts.append("" if right else text(at, WRITTEN + 28, "×", 22, colour=VERMILION, bold=True))
    title = MODELS[model].capitalize()
    summary = f"{title}, it reads {letters} and writes {output or 'nothing'}."
    return Picture(("plain", "attentive")[model], title, summary, svg(LEFT + CELL * columns, WRITTEN + 38, *parts))


def alignment_chart(result: Result) -> Chart:
    written = result.outputs[1].removesuffix("…")
    weights = result.attention if written else np.zeros((1, len(result.letters)))
    looked_at = "".join(result.letters[place] for place in result.attention.argmax(axis=1))
    summary = f"While it writes {written or 'nothing'}, attention rests most on {looked_at or 'no letter'}."
    across, down = category_axis("letter read", result.letters), category_axis("letter written", written or " ", True)
    return heatmap("alignment", "The learned alignment", summary, weights, across, down, "weight", COLOURS[1], (0, 1))


def training_note(settings: Settings, result: Result) -> str:
    lengths = f"1 to {settings.steps} random letters" if settings.steps > 1 else "single letters"
    return f"Trained for {counted(result.trained_for, 'update')} on {lengths}."


def worked(settings: Settings, result: Result) -> str:
    length, numbers = len(result.letters), 2 * settings.hidden
    lines = [
        f"without attention: s<sub>0</sub> = (h<sub>{length}</sub>, c<sub>{length}</sub>) <small>{numbers} numbers at "
        f"any length; these letters take {length}·log₂ 26 = {fixed(length * math.log2(26), 0)} bits</small>",
        "with attention: a<sub>ut</sub> = softmax<sub>t</sub>(W·s<sub>u</sub> · h<sub>t</sub>), and "
        f"context<sub>u</sub> = Σ<sub>t</sub> a<sub>ut</sub>·h<sub>t</sub> <small>it reads from {length} × "
        f"{settings.hidden} = {length * settings.hidden} numbers</small>",
    ]
    if len(result.attention):
        row = len(result.attention) // 2
        weights = result.attention[row]
        terms = [f"{fixed(weights[t])}·h<sub>{t + 1}</sub>" for t in np.argsort(-weights)[:3]] + ["…"] * (length > 3)
        lines.append(
            f"context<sub>{row + 1}</sub> = <b>{' + '.join(terms)}</b> "
            f"<small>as it writes {result.outputs[1][row]}</small>"
        )
    return "".join(f"<p>{line}</p>" for line in lines)


def string_board(settings: Settings, result: Result) -> Board:
    sentence = (
        f"Reversing {counted(len(result.letters), 'letter')} through one state: {verdict(result, 0)}. "
        f"With attention: {verdict(result, 1)}."
    )
    if len(result.letters) > settings.steps:
        sentence += f" Neither was trained on more than {settings.steps}."
    return Board(
        [model_picture(settings, result, 0), model_picture(settings, result, 1), alignment_chart(result)],
        '"plain alignment" 1fr "attentive alignment" 1fr / 3fr 2fr',
        noticed(result.notice, sentence, ADVICE),
        f"{training_note(settings, result)} A cross marks a wrong letter, and a thicker line more attention.",
        worked(settings, result),
    )


def both_spreads(x: Array, values: Array, legend: bool = False) -> list[Json]:
    """Each model's median and range, from values[model, run, x]."""
    each = zip(MODELS, values, COLOURS, strict=True)
    return [trace for name, runs, colour in each for trace in spread(name, x, runs, colour, showlegend=legend)]


def length_chart(settings: Settings, result: Result, summary: str) -> Chart:
    rules = [Rule(0.5, "half", 0.01), Rule(settings.steps, "", upright=True)]
    longest = label("longest in training", x=settings.steps, y=1.07, xanchor="right" if settings.steps > 1 else "left")
    x, y = count_axis("letters in the string", 1, int(result.lengths[-1])), axis("share wholly right", -0.02, 1.11)
    traces = both_spreads(result.lengths, result.exact, legend=True)
    return Chart("length", counted(settings.hidden, "unit"), summary, traces, frame(x, y, rules, [longest]))


def size_chart(settings: Settings, result: Result, sizes: dict[int, Array]) -> Chart:
    """Reach against state size. The axis is linear in log₂ of the size."""
    seeds = max(reach.shape[1] for reach in sizes.values())
    reaches = np.array([padded([reach[model] for reach in sizes.values()], seeds).T for model in range(2)])
    rings = points("these settings", [math.log2(settings.hidden)] * 2, np.median(result.reach, 1), symbol="circle-open")
    rings |= {"marker": rings["marker"] | {"size": 21, "color": list(COLOURS)}, "showlegend": False}
    smallest, largest = extent([np.log2([*sizes, settings.hidden])])
    x = axis("units in the state", smallest - 0.3, largest + 0.3, showgrid=False)
    x |= {"tickvals": np.log2(list(sizes)), "ticktext": list(map(str, sizes))}
    y = axis("length with half right", 0, 1.05 * max(16, result.reach.max()))
    traces = [*both_spreads(np.log2(list(sizes)), reaches), rings]
    summary = "The length at which half the strings come out right, against the size of the state, for both models."
    rules = [Rule(settings.steps, "longest in training", below=True)]
    return Chart("size", "Reach against size", summary, traces, frame(x, y, rules))


def loss_chart(settings: Settings, result: Result) -> Chart:
    ends, smooth = zip(*(in_blocks(runs, 30) for runs in result.loss), strict=True)
    y = axis("cross-entropy per letter", 0, 1.12 * extent([*smooth, [CHANCE]])[1])
    layout = frame(count_axis("update", 0, settings.updates), y, [Rule(CHANCE, "chance")])
    summary = f"The loss of both models during training, against {fixed(CHANCE)} for a guess."
    return Chart("loss", "Training", summary, both_spreads(ends[0], np.array(smooth)), layout)


def reach_in_words(result: Result, model: int) -> str:
    reach = float(np.median(result.reach[model]))
    if reach == 0:
        return "at <b>no</b> length"
    return f"up to {'at least ' * bool(reach == result.lengths[-1])}<b>{fixed(reach, 1)}</b> letters"


def bottleneck_board(settings: Settings, result: Result, sizes: dict[int, Array]) -> Board:
    at_longest = np.median(result.exact[:, :, result.lengths.tolist().index(settings.steps)], axis=1)
    sentence = (
        f"One state of {counted(settings.hidden, 'unit')} gets half the strings right {reach_in_words(result, 0)}; "
        f"with attention, {reach_in_words(result, 1)}. "
        f"At {counted(settings.steps, 'letter')} they get <b>{percent(at_longest[0])}</b> and "
        f"<b>{percent(at_longest[1])}</b>."
    )
    note = (
        f"{training_note(settings, result)} Tested on fresh strings: "
        f"{over_seeds(result.exact.shape[1])}. Against size, rings are these settings, and lines the default training."
    )
    return Board(
        [length_chart(settings, result, sentence), size_chart(settings, result, sizes), loss_chart(settings, result)],
        '"length size loss" 1fr / 1.7fr 1.15fr 1fr',
        sentence,
        note,
        worked(settings, result),
    )


VIEWS = {
    "string": View("Your string", drawn_from(string_board, lambda s: experiment.plan(s.but(seeds=1))), pinnable=False),
    "bottleneck": View("Length and state size", drawn_from(bottleneck_board, experiment.plan, lambda _: by_size())),
}
