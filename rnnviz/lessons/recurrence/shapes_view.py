"""The five shapes, drawn from the same tasks that the networks are trained on."""

from itertools import zip_longest

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import arrow, box, group, patch, sub, svg, text, wire
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import BLUE, GATE_COLOURS, GREY, VERMILION
from rnnviz.core.notation import counted, percent
from rnnviz.lessons.recurrence import experiment
from rnnviz.lessons.recurrence.experiment import SHAPE_LABELS, Answers, Settings
from rnnviz.lessons.recurrence.shapes import END, LONGEST
from rnnviz.lessons.recurrence.steps_view import INPUT, STATE, visible

OUTPUT = GATE_COLOURS["output"]
TASKS = {
    "many_to_one": "count the vowels",
    "one_to_many": "go on with the alphabet",
    "aligned": "count the vowels so far",
    "unaligned": "write out the vowels",
    "language": "name the next letter",
}
POINTS = {
    "many_to_one": "Only the last state gives an answer, as when a review gets a rating.",
    "one_to_many": "One input, then the state alone carries on, as when a picture gets a caption.",
    "aligned": "Each input has its own answer, as when each word gets a tag.",
    "unaligned": "It reads everything, then writes until it chooses to stop, as in translation.",
    "language": "The targets are the inputs shifted by one, so any text labels itself.",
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
    return "".join(parts) + text(92, 20, SHAPE_LABELS[shape], 18, bold=chosen)


def menu(chosen: str) -> Picture:
    cards = [
        group(
            outline(shape, shape == chosen), at=(188 * (index % 2), 122 * (index // 2)), attribute=picks("shape", shape)
        )
        for index, shape in enumerate(SHAPE_LABELS)
    ]
    key = [
        patch(236, y, 22, 16, colour, corner=4) + text(256, y, name, 18, "start")
        for y, name, colour in ((280, "answer", OUTPUT), (306, "state", STATE), (332, "input", INPUT))
    ]
    return Picture("menu", "One loop, five shapes", ", ".join(SHAPE_LABELS.values()), svg(374, 366, *cards, *key))


def joined(symbols: list[str]) -> str:
    return visible("".join(symbols)) if not any(map(str.isdigit, symbols)) else " ".join(filter(None, symbols))


def run_picture(shape: str, answers: Answers) -> Picture:
    steps = list(zip_longest(answers.given, answers.answered, answers.wanted, fillvalue=""))
    pitch = max(66, min(104, 680 // len(steps)))
    parts = [
        text(0, y, name, 20, "start") for y, name in ((24, "target"), (84, "answer"), (190, "state"), (296, "input"))
    ]
    for t, (given, answer, target) in enumerate(steps):
        x, ran = 122 + pitch * t, t < len(answers.given)
        if shape == "unaligned" and t and answers.answered[t - 1 : t] == [given]:
            gap = x - pitch / 2
            parts.append(arrow([(x - pitch + 23, 84), (gap, 84), (gap, 296), (x - 24, 296)], OUTPUT, 1.5, dashed=True))
        if t and ran:
            parts.append(arrow([(x - pitch + 23, 190), (x - 24, 190)], STATE, 3))
        if given:
            parts += [arrow([(x, 274), (x, 215)]), box(x, 296, 46, 46, visible(given), INPUT, shade=0.25, size=27)]
        if answer:
            colour = OUTPUT if answer == target else VERMILION
            parts += [arrow([(x, 168), (x, 109)]), box(x, 84, 46, 46, visible(answer), colour, shade=0.25, size=27)]
            parts.append(text(x, 51, "=" if answer == target else "≠", 22, colour=colour, bold=True))
        parts.append(box(x, 190, 46, 46, sub("h", t + 1), STATE, shade=0.25, size=21) if ran else "")
        parts.append(text(x, 24, visible(target), 27, bold=True) if target else "")
    summary = f"It reads {joined(answers.given)} and answers {joined(answers.answered)}."
    picture = svg(150 + pitch * (len(steps) - 1), 326, *parts)
    return Picture(
        "run", f"{SHAPE_LABELS[shape]}: {TASKS[shape]}", summary, picture, [["input", "answer", "target"], *steps]
    )


def shapes_board(settings: Settings, answers: Answers) -> Board:
    shape, answered, wanted = settings.shape, joined(answers.answered), joined(answers.wanted)
    verdict = "which is right" if answered == wanted else f"where <b>{wanted}</b> is right"
    data = "this one text, which it learns by heart" if shape == "language" else "random strings"
    note = f"An LSTM of 32 units after {counted(answers.updates, 'update')} on {data}."
    note += f" In training it now gets {percent(answers.accuracy)} of its answers right."
    note += f" {END} marks the end." * (END in answers.wanted)
    note += f" It reads the first {LONGEST} letters." * (len(settings.text) > LONGEST)
    asked = [f"y<sub>{t}</sub>" for t, target in enumerate(answers.wanted, 1) if target]
    return Board(
        [menu(shape), run_picture(shape, answers)],
        '"menu run" 1fr / 374fr 820fr',
        f"{POINTS[shape]} It answers <b>{answered}</b>, {verdict}.",
        note,
        "<p>y<sub>t</sub> = softmax(W<sub>hy</sub>·h<sub>t</sub> + b<sub>y</sub>)</p>"
        f"<p>loss = the mean cross-entropy of {', '.join(asked)} <small>no other step is scored</small></p>",
    )
