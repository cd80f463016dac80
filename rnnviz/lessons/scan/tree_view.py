"""The scan's tree, played level by level: a row of numbers for each, and an arrow for each merge."""

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import arrow, box, group, svg, text, wire
from rnnviz.charts.equations import equation
from rnnviz.charts.film import filmed
from rnnviz.charts.theme import GREY
from rnnviz.charts.veil import given_shapes, veiled_label
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, digits_for, fixed, readable
from rnnviz.lessons.scan.curves import (
    COLOUR,
    MERGING,
    against_steps,
    dots,
    drawn,
    factor,
    fitted_axis,
    loop_line,
    thinning_note,
)
from rnnviz.lessons.scan.experiment import Tree, gap
from rnnviz.models.scans import depth, merges

MOST_DRAWN, FEWEST_ROWS = 16, 4
WIDE, HIGH, LEFT, TOP, HALF = 60, 76, 92, 20, 16  # a cell's size, the room for labels, and half a box's height
SIZE = 22  # of the text


def place(level: int, position: int) -> tuple[float, float]:
    return LEFT + WIDE * (position + 0.5), TOP + HIGH * level


def wires(steps: int, level: int) -> str:
    """Each position keeps its own pair, and half of them take in an earlier one."""
    parts = [wire([place(level - 1, t), place(level, t)], GREY, 1.5) for t in range(steps)]
    for early, late in zip(*merges(steps, level), strict=True):
        (start, above), (end, below) = place(level - 1, early), place(level, late)
        route = [(start, above + HALF), (start + 12, above + HALF + 12), (end - 22, above + HALF + 12)]
        parts.append(arrow([*route, (end - 5, below - HALF)], COLOUR, 2.5))
    return "".join(parts)


def row(values: Array, level: int, computed: bool, places: int, colour: str = COLOUR) -> str:
    parts = [text(0, place(level, 0)[1], f"round {level}" if level else "inputs", SIZE, "start")]
    for t, value in enumerate(values.tolist()):
        finished = computed and t < 2**level
        shown, outline = fixed(value, places if abs(value) < 9.95 else 0) * computed, colour if finished else GREY
        shown = veiled_label(shown) if level and shown else shown
        parts.append(box(*place(level, t), WIDE - 6, 2 * HALF, shown, outline, shade=0.4 * finished, size=SIZE))
    return "".join(parts)


def drawing_of(b: Array, reached: int, places: int) -> tuple[str, str, str]:
    """The arrows, the first row of b[level, t] and the later rows. Levels after `reached` are left empty."""
    levels, steps = range(len(b)), b.shape[1]
    parts = [group(wires(steps, level), opacity=1 if level <= reached else 0.2) for level in levels[1:]]
    inputs, *rounds = (row(b[level], level, level <= reached, places) for level in levels)
    return "".join(parts), inputs, "".join(rounds)


def tree_picture(b: Array, reached: int) -> Picture:
    """b[level, t]. The tree of the first few steps is a corner of the whole tree, so that is what is drawn."""
    steps = min(b.shape[1], MOST_DRAWN)
    levels = range(depth(steps) + 1)
    title = "The rounds of the scan" + f", for the first {steps} of {b.shape[1]:,} steps" * (steps < b.shape[1])
    summary = f"A scan over {counted(steps, 'step')}. Each round doubles the number of finished states."
    records: list[list[str | float]] = [["level", "t", "b"]]
    records += [[level, t + 1, b.item(level, t)] for level in levels[: reached + 1] for t in range(steps)]
    size = LEFT + WIDE * steps, TOP + HIGH * (max(len(levels), FEWEST_ROWS) - 1) + HALF + 2
    arrows, inputs, rounds = drawing_of(b[: len(levels), :steps], reached, 1)
    return Picture("tree", title, summary, svg(*size, arrows, given_shapes(inputs), rounds), records)


def tree_sentence(tree: Tree, level: int) -> str:
    steps, finished = len(tree.stepwise), 2**level
    if finished >= steps:
        difference = gap(tree.b[level], tree.stepwise)
        return (
            f"The <b>scan</b> needs <b>{counted(level, 'round')}</b>, and the loop needs {steps - 1:,}. Their states "
            + (
                f"differ only by rounding, at most {readable(difference, 1)}."
                if difference
                else "are exactly the same."
            )
        )
    if level == 0:
        return "The gate a and the input b of every step are computed at once. Only the first state is finished."
    return f"Round {level} makes all its merges at the same time. Now <b>{finished:,}</b> states are finished."


def rounds_equation(steps: int) -> str:
    rounds = r"\textcolor{scan}{\text{rounds}} = \lceil \log_2 T \rceil"
    caption = f"The brackets mean “round up”. The loop needs T − 1 = {steps - 1:,}."
    return equation(rounds, rf"= \lceil \log_2 {steps} \rceil = {depth(steps)}", caption=caption)


def tree_worked(tree: Tree) -> str:
    rule = equation("h_t = a_t h_{t-1} + b_t", caption="The state starts at 0.") + MERGING
    if len(tree.stepwise) < 2:
        return rule
    operands = [*tree.a[0, :2], *tree.b[0, :2]]
    digits = digits_for(lambda a1, a2, b1, b2: [a2 * a1, a2 * b1 + b2], *operands)
    a1, a2, b1, b2 = (factor(operand, digits) for operand in operands)
    a, b = readable(tree.a[1, 1]), readable(tree.b[1, 1])
    rule += equation(r"\textcolor{scan}{a}", rf"= {a2} \cdot {a1} = {a}", caption="This is the first merge.")
    rule += equation(r"\textcolor{scan}{b}", rf"= {a2} \cdot {b1} + {b2} = {b}")
    return rule + rounds_equation(len(tree.stepwise))


def board(tree: Tree) -> Board:
    steps = len(tree.stepwise)
    t, y = drawn(steps), fitted_axis("state h", tree.b)
    note = "An arrow merges earlier steps into later ones. A coloured box is a finished state."
    note, worked = note + thinning_note(steps), tree_worked(tree)

    def still(level: int) -> Board:
        sentence, finished = tree_sentence(tree, level), t < 2**level
        traces = [
            loop_line("loop", tree.stepwise),
            dots("scan", t[finished], tree.b[level], COLOUR),
            dots("unfinished", t[~finished], tree.b[level], GREY, "circle-open"),
        ]
        panels = [tree_picture(tree.b, level), against_steps("states", "The states", sentence, traces, steps, y)]
        return Board(panels, '"tree states" 1fr / 3fr 2fr', sentence, note, worked)

    levels = range(len(tree.b))
    return filmed([still(level) for level in levels], [f"round {level} of {levels[-1]}" for level in levels])
