"""Running totals, the simplest recurrence: the rounds of a loop beside those of a scan."""

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import arrow, box, svg, text, wire
from rnnviz.charts.equations import equation
from rnnviz.charts.theme import GREY
from rnnviz.charts.veil import veiled, veiled_html
from rnnviz.core.notation import counted, fixed
from rnnviz.lessons.scan.curves import LOOP
from rnnviz.lessons.scan.experiment import Tree
from rnnviz.lessons.scan.tree_view import HALF, LEFT, SIZE, WIDE, drawing_of, place, rounds_equation, row
from rnnviz.models.scans import depth

MOST_DRAWN, DOWN = 8, 37  # DOWN is from one round of the loop to the next
SHEET = LEFT + WIDE * MOST_DRAWN, 300


def staircase(tree: Tree, steps: int) -> list[str]:
    """Each round adds one input to the total before it."""
    corners = [(x, top + DOWN * t) for t in range(steps) for x, top in [place(0, t)]]
    parts = []
    for t, (x, y) in enumerate(corners[1:], 1):
        left, above = corners[t - 1]
        parts += [
            text(0, y, f"round {t}", SIZE, "start"),
            wire([place(0, t), (x, y)], GREY, 1.5),
            arrow([(left, above + HALF), (left, y), (x - WIDE / 2 + 3, y)], LOOP, 2.5),
            box(x, y, WIDE - 6, 2 * HALF, fixed(tree.stepwise[t], 0), LOOP, shade=0.35, size=SIZE),
        ]
    return [veiled(*parts), row(tree.b[0, :steps], 0, True, places=0, colour=LOOP)]


def board(tree: Tree) -> Board:
    steps = len(tree.stepwise)
    shown, loop, scan = min(steps, MOST_DRAWN), counted(steps - 1, "round"), counted(depth(steps), "round")
    sentence = (
        f"For {counted(steps, 'number')}, the loop needs <b>{loop}</b> and the <b>parallel scan</b> needs "
        f"<b>{scan}</b>. Both give the same totals."
    )
    arrows, inputs, rounds = drawing_of(tree.b[: depth(shown) + 1, :shown], depth(shown), places=0)
    merging = veiled(arrows), inputs, veiled(rounds)
    panels = [
        Picture(
            "loop",
            "A loop" + veiled_html(f" needs {loop}"),
            "One addition in each round.",
            svg(*SHEET, *staircase(tree, shown)),
        ),
        Picture(
            "scan", "A scan" + veiled_html(f" needs {scan}"), "Several additions in each round.", svg(*SHEET, *merging)
        ),
    ]
    note = "An arrow adds one box to another. A coloured box is a finished total."
    note += f" Only the first {shown} numbers are drawn." * (shown < steps)
    terms = " + ".join(fixed(value, 0) for value in tree.b[0, :shown])
    worked = equation("h_t = h_{t-1} + b_t", caption="Each total is the total before it, plus one input.")
    worked += equation(f"h_{shown} = {terms}", f"= {fixed(tree.b[-1, shown - 1], 0)}") + rounds_equation(steps)
    return Board(panels, '"loop scan" 1fr / 1fr 1fr', sentence, note, worked)
