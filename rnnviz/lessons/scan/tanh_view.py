"""Why tanh in the loop forbids the scan."""

from rnnviz.charts.board import Board, Chart
from rnnviz.charts.marks import axis, frame, line
from rnnviz.charts.theme import GREY, INK
from rnnviz.core.notation import readable
from rnnviz.lessons.scan.curves import COLOUR, against_steps, dots, drawn, fitted_axis, loop_line, thinning_note
from rnnviz.lessons.scan.experiment import Merging, gap


def board(both: dict[str, Merging]) -> Board:
    linear, tanh = both["linear"], both["tanh"]
    steps, bend = len(linear.stepwise), gap(tanh.two_steps, tanh.one_step)
    misses = {name: readable(gap(each.scanned, each.stepwise), 2) for name, each in both.items()}

    def compared(name: str, title: str) -> Chart:
        loop, tree = both[name].stepwise, both[name].scanned
        traces = [loop_line("loop", loop), dots("tree", drawn(steps), tree, COLOUR)]
        summary = f"The loop and the tree differ by at most {misses[name]}."
        return against_steps(name, title, summary, traces, steps, fitted_axis("state h", loop, tree))

    curves = [
        line("linear", linear.start, linear.two_steps, COLOUR),
        line("tanh", tanh.start, tanh.two_steps, INK),
        line("nearest line", tanh.start, tanh.one_step, GREY, 2.5, "dot"),
    ]
    layout = frame(axis("starting state h₀", -3, 3), fitted_axis("a₂·h₁ + b₂", *(each["y"] for each in curves)))
    bending = f"With tanh they bend, up to <b>{readable(bend, 2)}</b> from the nearest line"
    sentence = (
        f"Two linear steps are a straight line in h₀, so one step can stand for both. {bending}, "
        f"and the tree misses the loop by <b>{misses['tanh']}</b>, against <b>{misses['linear']}</b> without."
    )
    if steps == 1:
        sentence = "One step needs no merge, so the tree is right even with tanh. Add a second."
    return Board(
        [
            Chart("merge", "Can two steps be one?", f"Two linear steps are straight. {bending}.", curves, layout),
            compared("linear", "Linear steps"),
            compared("tanh", "With tanh in the loop"),
        ],
        '"merge linear tanh" 1fr / 1fr 1fr 1fr',
        sentence,
        f"On the right the tree merges as if the steps were linear, and applies tanh at the end.{thinning_note(steps)}",
        "<p>a₂·(a₁·h + b₁) + b₂ = a·h + b <small>with a = a₂·a₁ and b = a₂·b₁ + b₂</small></p>"
        f"<p>a₂·tanh(a₁·h + b₁) + b₂ ≠ a·h + b <small>the nearest line misses by {readable(bend, 2)}</small></p>",
    )
