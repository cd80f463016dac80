"""The scan's tree, played level by level: a row of numbers for each, and an arrow for each merge."""

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import arrow, box, group, svg, text, wire
from rnnviz.charts.film import filmed
from rnnviz.charts.theme import GREY
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, digits_for, fixed, readable
from rnnviz.lessons.scan.curves import COLOUR, against_steps, dots, drawn, factor, fitted_axis, loop_line, thinning_note
from rnnviz.lessons.scan.experiment import Tree, gap
from rnnviz.models.scans import depth, merges

MOST_DRAWN, FEWEST_ROWS = 16, 4
WIDE, HIGH, LEFT, TOP, HALF = 56, 72, 76, 46, 15  # a cell's size, the room for labels, and half a box's height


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


def row(values: Array, level: int, computed: bool) -> str:
    parts = [text(0, place(level, 0)[1], f"level {level}" if level else "inputs b", 18, "start", bold=computed)]
    for t, value in enumerate(values.tolist()):
        finished = computed and t < 2**level
        shown = fixed(value, 1 if abs(value) < 9.95 else 0) * computed
        parts.append(
            box(*place(level, t), WIDE - 6, 2 * HALF, shown, COLOUR if finished else GREY, shade=0.4 * finished)
        )
    return "".join(parts)


def tree_picture(b: Array, reached: int) -> Picture:
    """b[level, t]. The tree of the first few steps is a corner of the whole tree, so that is what is drawn."""
    steps = min(b.shape[1], MOST_DRAWN)
    levels = range(depth(steps) + 1)
    parts = [text(0, 12, "step t", 18, "start"), *(text(place(0, t)[0], 12, str(t + 1), 18) for t in range(steps))]
    parts += [group(wires(steps, level), opacity=1 if level <= reached else 0.2) for level in levels[1:]]
    parts += [row(b[level, :steps], level, level <= reached) for level in levels]
    title = "The tree" + f", for the first {steps} of {b.shape[1]:,} steps" * (steps < b.shape[1])
    summary = f"A tree over {counted(steps, 'step')}. Each level doubles the number of finished states."
    records: list[list[str | float]] = [["level", "t", "b"]]
    records += [[level, t + 1, b.item(level, t)] for level in levels[: reached + 1] for t in range(steps)]
    height = TOP + HIGH * (max(len(levels), FEWEST_ROWS) - 1) + HALF + 2
    return Picture("tree", title, summary, svg(LEFT + WIDE * steps, height, *parts), records)


def tree_sentence(tree: Tree, level: int) -> str:
    steps, finished = len(tree.stepwise), 2**level
    if finished >= steps:
        return (
            f"The loop needs <b>{counted(steps, 'step')}</b>, one after another, and the tree "
            f"<b>{counted(level, 'level')}</b>. Their states differ by at most "
            f"<b>{readable(gap(tree.b[level], tree.stepwise), 1)}</b>."
        )
    if level == 0:
        return "Every step's a and b are made at once, from its input alone. Only h₁ = b₁ is finished."
    return f"Level {level} makes all its merges at once, and doubles the finished states to <b>{finished:,}</b>."


def tree_worked(tree: Tree) -> str:
    rule = (
        "<p>h<sub>t</sub> = a<sub>t</sub>·h<sub>t−1</sub> + b<sub>t</sub> "
        "<small>a is a forget gate, and h₀ = 0</small></p>"
        "<p>a₂·(a₁·h + b₁) + b₂ = (a₂·a₁)·h + (a₂·b₁ + b₂) <small>two steps make one of the same kind</small></p>"
    )
    if len(tree.stepwise) < 2:
        return rule
    operands = [*tree.a[0, :2], *tree.b[0, :2]]
    digits = digits_for(lambda a1, a2, b1, b2: [a2 * a1, a2 * b1 + b2], *operands)
    a1, a2, b1, b2 = (factor(operand, digits) for operand in operands)
    return (
        f"{rule}<p>the first merge: a = {a2}·{a1} = <b>{readable(tree.a[1, 1])}</b>, and "
        f"b = {a2}·{b1} + {b2} = <b>{readable(tree.b[1, 1])}</b></p>"
    )


def board(tree: Tree) -> Board:
    steps = len(tree.stepwise)
    t, y = drawn(steps), fitted_axis("state h", tree.b)
    note = "An arrow merges an earlier run of steps into a later one. A filled box holds a finished state."
    note, worked = note + thinning_note(steps), tree_worked(tree)

    def still(level: int) -> Board:
        sentence, finished = tree_sentence(tree, level), t < 2**level
        traces = [
            loop_line("loop", tree.stepwise),
            dots("tree", t[finished], tree.b[level], COLOUR),
            dots("unfinished", t[~finished], tree.b[level], GREY, "circle-open"),
        ]
        panels = [tree_picture(tree.b, level), against_steps("states", "Loop and tree", sentence, traces, steps, y)]
        return Board(panels, '"tree states" 1fr / 3fr 2fr', sentence, note, worked)

    levels = range(len(tree.b))
    return filmed([still(level) for level in levels], [f"level {level} of {levels[-1]}" for level in levels])
