"""The boards of the seq2seq lesson."""

import math
from dataclasses import replace

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, Picture, View, drawn_from, noticed
from rnnviz.charts.curves import in_blocks, over_seeds
from rnnviz.charts.drawing import PEN, arrow, box, group, part, svg, text, wire
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.heatmap import category_axis, heatmap
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, label, points, spread
from rnnviz.charts.theme import CELL_COLOURS, DESIGN_COLOURS, GREY, GRID, VERMILION
from rnnviz.charts.veil import given, stand_in, veiled, veiled_label
from rnnviz.core.arrays import Array, padded
from rnnviz.core.notation import counted, fixed, percent
from rnnviz.core.plan import Plan
from rnnviz.lessons.seq2seq import experiment
from rnnviz.lessons.seq2seq.experiment import MODELS, MOST_LETTERS, Result, Settings, by_size

COLOURS = (CELL_COLOURS["lstm"], DESIGN_COLOURS["attention"])  # by model
ADVICE = f"Type 1 to {MOST_LETTERS} letters, a to z."
CHANCE = math.log(27)  # 26 letters and the end mark
RANDOM_WORDS = "Two models learn to reverse random words, one without attention and one with."


def rightness(result: Result, model: int) -> list[bool]:
    """For each letter written, whether it is the one that belongs there."""
    answer = result.letters[::-1]
    return [answer[place : place + 1] == letter for place, letter in enumerate(result.outputs[model])]


def verdict(result: Result, model: int) -> str:
    right, wanted = sum(rightness(result, model)), len(result.letters)
    overruns = right == wanted < len(result.outputs[model])
    return f"<b>{right} of {wanted}</b> letters right" + " (but does not stop)" * overruns


def lane(result: Result, model: int, left: float, width: float, size: float) -> str:
    """One model: what it reads above what it writes, and the way from one to the other. `size` is that of a label."""
    letters, output, colour = result.letters, result.outputs[model], COLOURS[model]
    columns = max(len(letters), *map(len, result.outputs), 10)
    cell, read, written = (width - left) / columns, size, 5.6 * size
    x, side = left + cell * (np.arange(columns) + 0.5), min(1.75 * size, cell - 2)
    letter_size, parts = max(13, round(0.72 * side)), []
    if model:
        for (to, source), weight in np.ndenumerate(result.attention):
            if weight > 0.03:
                route = [(float(x[source]), read + side / 2), (float(x[to]), written - side / 2)]
                link = wire(route, colour, size / 4 * weight)
                parts.append(group(link, opacity=round(0.3 + 0.7 * float(weight), 2)))
        parts = [veiled(*parts)]
    else:
        last, middle = x[len(letters) - 1], (read + written) / 2
        parts.append(
            arrow([(last, read), (last, middle), (x[0], middle), (x[0], written - side / 2)], colour, size / 5)
        )
        at = max((x[0] + last) / 2, x[0] + 3.5 * size)
        parts.append(
            box(at, middle, 5.6 * size, 1.5 * size, "one state", colour, shade=0.2, size=size, corner=size / 2)
        )
    parts.append(wire([(x[0], read), (x[len(letters) - 1], read)], GREY))
    parts += [box(at, read, side, side, each, GREY, size=letter_size) for at, each in zip(x, letters, strict=False)]
    answer = [wire([(x[0], written), (x[max(len(output), 1) - 1], written)], GREY)]
    for at, each, right in zip(x, output, rightness(result, model), strict=False):
        answer.append(
            box(at, written, side, side, each, PEN if right else VERMILION, size=letter_size, shade=0.35 * (not right))
        )
        answer.append("" if right else text(at, written + side / 2 + size / 2, "×", size, colour=VERMILION, bold=True))
    return "".join(parts) + veiled(*answer) + stand_in(box(x[0], written, side, side, "?", GREY, size=letter_size))


def models_picture(result: Result) -> Picture:
    wide, narrow = [], []
    for model, name in enumerate(("plain", "attentive")):
        title = MODELS[model].capitalize()
        score = veiled_label(f"{sum(rightness(result, model))} of {len(result.letters)} right")
        labels = [
            text(0, 54, title, 25, "start", COLOURS[model], bold=True),
            text(0, 86, score, 25, "start", bold=True),
            text(322, 21, "encoder reads", 21, "end"),
            text(322, 118, "decoder writes", 21, "end"),
        ]
        wide.append(group(part(name, *labels, lane(result, model, 330, 1200, 21)), at=(0, 180 * model)))
        heading = text(0, -12, f"{title}: {score}", 16, "start", bold=True)
        narrow.append(group(part(name, heading, lane(result, model, 0, 360, 15)), at=(0, 22 + 150 * model)))
    written = zip(MODELS, result.outputs, strict=True)
    summary = " ".join(f"The model {name} writes {output or 'nothing'}." for name, output in written)
    title = f"Input “{result.letters}”, target “{result.letters[::-1]}”"
    return Picture(
        "models",
        title,
        summary,
        svg(1200, 330, *wide, wire([(0, 165), (1200, 165)], GRID)),
        narrow=svg(360, 286, *narrow),
    )


def alignment_chart(result: Result) -> Chart:
    written = result.outputs[1].removesuffix("…")
    weights = result.attention if written else np.zeros((1, len(result.letters)))
    looked_at = "".join(result.letters[place] for place in result.attention.argmax(axis=1))
    summary = f"While it writes {written or 'nothing'}, attention rests most on {looked_at or 'no letter'}."
    across, down = category_axis("letter read", result.letters), category_axis("letter written", written or " ", True)
    chart = heatmap(
        "alignment",
        "Where the decoder looks while it writes each letter",
        summary,
        weights,
        across,
        down,
        "weight",
        COLOURS[1],
        (0, 1),
    )
    return replace(chart, veiled_axes={"yaxis": {"showticklabels": False}})


def training_note(settings: Settings, result: Result) -> str:
    lengths = f"1 to {settings.steps} random letters" if settings.steps > 1 else "single letters"
    return f"Trained for {counted(result.trained_for, 'update')} on {lengths}."


def worked(settings: Settings, result: Result) -> str:
    length, weight = len(result.letters), coloured("a_{ut}", "attention")
    lines = [
        equation(
            f"s_0 = {coloured(f'(h_{{{length}}}, c_{{{length}}})', 'lstm')}",
            caption=f"Without attention, the decoder gets {2 * settings.hidden} numbers at any length: the encoder's "
            "last hidden state and cell state.",
        ),
        equation(
            rf"{weight} = \operatorname{{softmax}}_t(W s_u \cdot h_t),",
            rf"\quad \text{{context}}_u = \sum_t {weight}\,h_t",
            caption=f"With attention, it also reads from {length} × {settings.hidden} = {length * settings.hidden} "
            "numbers. s is the decoder's state, and h is the encoder's.",
        ),
    ]
    if len(result.attention):
        row = len(result.attention) // 2
        weights = result.attention[row]
        terms = [rf"{coloured(fixed(weights[t]), 'attention')}\,h_{{{t + 1}}}" for t in np.argsort(-weights)[:3]]
        total = " + ".join(terms + [r"\dots"] * (length > 3))
        lines.append(
            equation(
                rf"\text{{context}}_{{{row + 1}}}", f"= {total}", caption=f"as it writes “{result.outputs[1][row]}”"
            )
        )
    return "".join(lines)


def string_board(settings: Settings, result: Result) -> Board:
    sentence = (
        f"Through <b>one state</b> alone, the decoder gets {verdict(result, 0)}. "
        f"With attention, it gets {verdict(result, 1)}."
    )
    if len(result.letters) > settings.steps:
        sentence += f" Training went up to {counted(settings.steps, 'letter')}."
    note = "A cross marks a wrong letter. An orange line shows which letter the decoder looks at."
    sentence = noticed(result.notice, sentence, ADVICE)
    return Board([models_picture(result)], '"models" 1fr / 1fr', sentence, note, worked(settings, result))


def alignment_board(settings: Settings, result: Result) -> Board:
    length = len(result.letters)
    mirrored = sum(row.argmax() == length - 1 - place for place, row in enumerate(result.attention))
    sentence = (
        f"For <b>{mirrored} of {counted(length, 'letter')}</b>, the decoder looks most at the input letter that it "
        "has to write. This pattern of weights is called the <b>alignment</b>."
    )
    sentence, note = noticed(result.notice, sentence, ADVICE), "A stronger colour means a larger attention weight."
    return Board([alignment_chart(result)], '"alignment" 1fr / 1fr', sentence, note, worked(settings, result))


def both_spreads(x: Array, values: Array) -> list[Json]:
    """Each model's median and range, from values[model, run, x]."""
    each = zip(MODELS, values, COLOURS, strict=True)
    return [trace for name, runs, colour in each for trace in spread(name, x, runs, colour)]


def length_chart(settings: Settings, result: Result, summary: str) -> Chart:
    rules = [Rule(0.5, "half", 0.01), Rule(settings.steps, "", upright=True)]
    longest = label("longest in training", x=settings.steps, y=1.11, xanchor="right" if settings.steps > 1 else "left")
    x, y = (
        count_axis("letters in the word", 1, int(result.lengths[-1])),
        axis("words fully right", -0.02, 1.18, tickformat=".0%"),
    )
    traces = both_spreads(result.lengths, result.exact)
    return Chart(
        "length", "How many words are reversed correctly", summary, traces, frame(x, y, rules, [given(longest)])
    )


def size_chart(settings: Settings, result: Result, sizes: dict[int, Array]) -> Chart:
    """Reach against state size. The axis is linear in log₂ of the size."""
    seeds = max(reach.shape[1] for reach in sizes.values())
    reaches = np.array([padded([reach[model] for reach in sizes.values()], seeds).T for model in range(2)])
    rings = points("your settings", [math.log2(settings.hidden)] * 2, np.median(result.reach, 1), symbol="circle-open")
    rings |= {"marker": rings["marker"] | {"size": 21}}
    smallest, largest = extent([np.log2([*sizes, settings.hidden])])
    x = axis("units in the state", smallest - 0.3, largest + 0.3, showgrid=False)
    x |= {"tickvals": np.log2(list(sizes)), "ticktext": list(map(str, sizes))}
    y = axis("letters in the word", 0, 1.05 * max(16, result.reach.max()))
    traces = [*both_spreads(np.log2(list(sizes)), reaches), rings]
    summary = "The length at which half the words come out right, against the size of the state, for both models."
    rules = [Rule(settings.steps, "longest in training", 0.01)]
    return Chart("size", "The length at which half the words are right", summary, traces, frame(x, y, rules))


def loss_chart(settings: Settings, result: Result) -> Chart:
    ends, smooth = zip(*(in_blocks(runs, 30) for runs in result.loss), strict=True)
    y = axis("loss per letter", 0, 1.12 * extent([*smooth, [CHANCE]])[1])
    layout = frame(count_axis("update", 0, settings.updates), y, [Rule(CHANCE, "baseline: guessing")])
    summary = f"The loss of both models during training, against {fixed(CHANCE)} for a guess."
    return Chart("loss", "The loss during training", summary, both_spreads(ends[0], np.array(smooth)), layout)


def reach_in_words(result: Result, model: int) -> str:
    reach = float(np.median(result.reach[model]))
    if reach == 0:
        return "at <b>no</b> length"
    return f"up to {'at least ' * bool(reach == result.lengths[-1])}<b>{fixed(reach, 1)}</b> letters"


def tested_note(settings: Settings, result: Result) -> str:
    return f"{training_note(settings, result)} Tested on new words: {over_seeds(result.exact.shape[1])}."


def bottleneck_board(settings: Settings, result: Result) -> Board:
    at_longest = np.median(result.exact[:, :, result.lengths.tolist().index(settings.steps)], axis=1)
    sentence = (
        f"At {counted(settings.steps, 'letter')}, the model without attention gets <b>{percent(at_longest[0])}</b> of "
        f"the words right. With <b>attention</b>, it gets <b>{percent(at_longest[1])}</b>."
    )
    chart = length_chart(settings, result, sentence)
    return Board([chart], '"length" 1fr / 1fr', sentence, tested_note(settings, result), worked(settings, result))


def size_board(settings: Settings, result: Result, sizes: dict[int, Array]) -> Board:
    sentence = (
        f"At this state size, the model without attention gets half the words right {reach_in_words(result, 0)}. "
        f"With <b>attention</b>, it does so {reach_in_words(result, 1)}."
    )
    note = "The lines are medians over seeds with the default training, and the bands show the range."
    return Board([size_chart(settings, result, sizes)], '"size" 1fr / 1fr', sentence, note, worked(settings, result))


def training_board(settings: Settings, result: Result) -> Board:
    sentence = f"The <b>loss</b> is the cross-entropy of each letter. Guessing would give {fixed(CHANCE)}."
    note = f"{training_note(settings, result)} Shown: {over_seeds(result.exact.shape[1])}."
    return Board([loss_chart(settings, result)], '"loss" 1fr / 1fr', sentence, note, worked(settings, result))


def one_seed(settings: Settings) -> Plan[Result]:
    return experiment.plan(settings.but(seeds=1))


VIEWS = {
    "string": View("Your word", drawn_from(string_board, one_seed), pinnable=False),
    "alignment": View("Alignment", drawn_from(alignment_board, one_seed), pinnable=False),
    "bottleneck": View("Word length", drawn_from(bottleneck_board, experiment.plan), task=RANDOM_WORDS),
    "size": View("State size", drawn_from(size_board, experiment.plan, lambda _: by_size()), task=RANDOM_WORDS),
    "training": View("Training", drawn_from(training_board, experiment.plan), task=RANDOM_WORDS),
}
