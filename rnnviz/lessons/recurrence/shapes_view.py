"""The five shapes, drawn from the same tasks that the networks are trained on."""

from itertools import zip_longest

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import arrow, box, group, patch, sub, svg, text, wire
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import BLUE, GATE_COLOURS, GREY, VERMILION
from rnnviz.charts.veil import given_shapes, stand_in, veiled, veiled_html, veiled_label
from rnnviz.core.notation import percent
from rnnviz.lessons.recurrence import experiment
from rnnviz.lessons.recurrence.experiment import SHAPE_LABELS, Answers, Settings
from rnnviz.lessons.recurrence.pieces import INPUT, STATE, WEIGHT, visible
from rnnviz.lessons.recurrence.shapes import END, LONGEST

OUTPUT = GATE_COLOURS["output"]
TASKS = {
    "many_to_one": "count the vowels",
    "one_to_many": "continue the alphabet",
    "aligned": "count the vowels so far",
    "unaligned": "write out the vowels",
    "language": "predict the next letter",
}
POINTS = {
    "many_to_one": "Only the last hidden state gives an answer.",
    "one_to_many": "After one input, the hidden state alone gives every answer.",
    "aligned": "Every step has an input and an answer.",
    "unaligned": "The network reads everything, and then writes until it chooses to stop.",
    "language": "Each target is the next input.",
}


def outline(shape: str, chosen: bool) -> str:
    given, wanted = (
        symbols[:4] for symbols in experiment.task(shape, "").example("at" if shape == "unaligned" else "loop")
    )
    parts = [box(92, 60, 180, 114, colour=BLUE if chosen else GREY, shade=0.12 * chosen, outline=3 if chosen else 1)]
    for t, (symbol, target) in enumerate(zip(given, wanted, strict=True)):
        x, reads = 35 + 38 * t, symbol and not (shape == "unaligned" and target)
        parts += [
            wire([(x, 96 if reads else 71), (x, 46 if target else 71)], GREY),
            wire([(x - 38, 71), (x, 71)], STATE) if t else "",
            patch(x, 71, 22, 16, STATE, corner=4),
            patch(x, 97, 22, 16, INPUT, corner=4) if reads else "",
            patch(x, 45, 22, 16, OUTPUT, corner=4) if target else "",
            arrow([(x + 28, 90), (x + 9, 54)], GREY, 1) if shape == "language" and t < 3 else "",
        ]
    return "".join(parts) + text(92, 20, SHAPE_LABELS[shape], 22, bold=chosen)


def menu(chosen: str) -> Picture:
    cards = [
        group(
            outline(shape, shape == chosen), at=(188 * (index % 2), 122 * (index // 2)), attribute=picks("shape", shape)
        )
        for index, shape in enumerate(SHAPE_LABELS)
    ]
    key = [
        patch(236, y, 22, 16, colour, corner=4) + text(256, y, name, 22, "start")
        for y, name, colour in ((274, "answer", OUTPUT), (306, "state", STATE), (338, "input", INPUT))
    ]
    return Picture(
        "menu", "Five kinds of task", ", ".join(SHAPE_LABELS.values()), svg(374, 366, given_shapes(*cards, *key))
    )


def joined(symbols: list[str]) -> str:
    return visible("".join(symbols)) if not any(map(str.isdigit, symbols)) else " ".join(filter(None, symbols))


def input_label(given: str, is_fed_back: bool) -> str:
    return veiled_label(visible(given)) if is_fed_back else visible(given)


def narrow_run(steps: list[tuple[str, str, str]], ran: int, fed_back: list[bool]) -> str:
    """A row for each step's input, answer and target. The network made `ran` steps."""
    parts = [text(x, 12, name, 16) for x, name in ((40, "input"), (130, "state"), (220, "answer"), (310, "target"))]
    for t, (given, answer, target) in enumerate(steps):
        y, colour = 48 + 56 * t, OUTPUT if answer == target else VERMILION
        if t < ran:
            parts.append(arrow([(130, y - 39), (130, y - 18)], STATE) * (t > 0))
            parts.append(box(130, y, 42, 34, sub("h", t + 1), STATE, shade=0.25, size=18))
        if given:
            parts += [
                arrow([(57, y), (107, y)]),
                box(40, y, 34, 34, input_label(given, fed_back[t]), INPUT, shade=0.25, size=20),
            ]
        if answer:
            answered = box(220, y, 34, 34, visible(answer), colour, shade=0.25, size=20)
            sign = text(268, y, "=" if answer == target else "≠", 20, colour=colour, bold=True)
            parts += [arrow([(152, y), (201, y)]), veiled(answered, sign), stand_in(box(220, y, 34, 34, "?", GREY))]
        parts.append(text(310, y, visible(target), 20, bold=True) if target else "")
    return svg(360, 14 + 56 * len(steps), *parts)


def run_picture(shape: str, answers: Answers) -> Picture:
    steps = list(zip_longest(answers.given, answers.answered, answers.wanted, fillvalue=""))
    fed_back = [shape == "unaligned" and answers.answered[t - 1 : t] == [step[0]] for t, step in enumerate(steps)]
    pitch = max(66, min(104, 680 // len(steps)))
    parts = [
        text(0, y, name, 22, "start") for y, name in ((24, "target"), (84, "answer"), (190, "state"), (296, "input"))
    ]
    for t, (given, answer, target) in enumerate(steps):
        x, ran = 122 + pitch * t, t < len(answers.given)
        if fed_back[t]:
            gap = x - pitch / 2
            parts.append(arrow([(x - pitch + 23, 84), (gap, 84), (gap, 296), (x - 24, 296)], OUTPUT, 1.5, dashed=True))
        if t and ran:
            parts.append(arrow([(x - pitch + 23, 190), (x - 24, 190)], STATE, 3))
        if given:
            parts += [
                arrow([(x, 274), (x, 215)]),
                box(x, 296, 46, 46, input_label(given, fed_back[t]), INPUT, shade=0.25, size=27),
            ]
        if answer:
            colour = OUTPUT if answer == target else VERMILION
            answered = box(x, 84, 46, 46, visible(answer), colour, shade=0.25, size=27)
            sign = text(x, 51, "=" if answer == target else "≠", 22, colour=colour, bold=True)
            parts += [arrow([(x, 168), (x, 109)]), veiled(answered, sign), stand_in(box(x, 84, 46, 46, "?", GREY))]
        parts.append(box(x, 190, 46, 46, sub("h", t + 1), STATE, shade=0.25, size=21) if ran else "")
        parts.append(text(x, 24, visible(target), 27, bold=True) if target else "")
    summary = f"It reads {joined(answers.given)} and answers {joined(answers.answered)}."
    picture = svg(150 + pitch * (len(steps) - 1), 326, *parts)
    title, records = f"{SHAPE_LABELS[shape]}: {TASKS[shape]}", [["input", "answer", "target"], *map(list, steps)]
    return Picture("run", title, summary, picture, records, narrow=narrow_run(steps, len(answers.given), fed_back))


def shapes_board(settings: Settings, answers: Answers) -> Board:
    shape, answered, wanted = settings.shape, joined(answers.answered), joined(answers.wanted)
    verdict = "which is right" if answered == wanted else f"where <b>{wanted}</b> is right"
    data = "this one text" if shape == "language" else "random strings"
    note = f"This is an LSTM, a kind of RNN, trained on {data}."
    note += veiled_html(f" In training, {percent(answers.accuracy)} of its answers are now right.")
    note += f" {END} marks the end." * (END in answers.wanted)
    note += f" It reads the first {LONGEST} letters." * (len(settings.text) > LONGEST)
    asked = [t for t, target in enumerate(answers.wanted, 1) if target]
    scored = f"step {asked[0]}" if len(asked) == 1 else f"steps {asked[0]} to {asked[-1]}"
    y, w, h, b = coloured("y_t", OUTPUT), coloured("W_{hy}", WEIGHT), coloured("h_t", STATE), coloured("b_y", WEIGHT)
    return Board(
        [run_picture(shape, answers), menu(shape)],
        '"run menu" 1fr / 820fr 374fr',
        f"{POINTS[shape]} The network answers <b>{answered}</b>, {verdict}.",
        note,
        equation(
            rf"{y} = \operatorname{{softmax}}({w} \cdot {h} + {b})",
            caption=f"The answer is the most likely symbol. The loss is the mean cross-entropy at {scored}.",
        ),
    )
