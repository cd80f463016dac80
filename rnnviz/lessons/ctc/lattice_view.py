"""CTC's lattice as a film: α fills in from the left, β from the right, and their product is the posterior."""

import math
from functools import partial

import numpy as np

from rnnviz.charts.board import Board, Picture, Table, noticed
from rnnviz.charts.drawing import PEN, box, svg, text, wire
from rnnviz.charts.equations import equation
from rnnviz.charts.film import filmed
from rnnviz.charts.theme import BLUE, GREEN, GREY, ORANGE
from rnnviz.charts.veil import veiled, veiled_html
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, digits_for, exact, fixed, percent, readable
from rnnviz.lessons.ctc.examples import BLANK, Aligned
from rnnviz.lessons.ctc.symbols import (
    alignments_equation,
    drawn,
    in_quotes,
    loss_equation,
    probability,
    probability_digits,
    typed,
)
from rnnviz.models import ctc

WIDE, HIGH, LEFT, TOP = 900, 290, 84, 32


def brief(value: float) -> str:
    """Five characters at most, but for 1e−10 and below."""
    if value < 0.001:
        return f"{value:.0e}".replace("-0", "-")
    return fixed(value, 3) if value < 0.01 or 0.995 <= value < 1 - 1e-12 else readable(value, 2)


class Sheet:
    """The lattice's geometry. Each column is drawn once, and a still is some columns side by side."""

    def __init__(self, aligned: Aligned) -> None:
        self.frames, self.rows = aligned.lattice.log_alpha.shape
        self.may_jump = ctc.rows_of(aligned.labels, BLANK)[1]
        across, down = min(190, (WIDE - LEFT) / self.frames), (HIGH - TOP) / self.rows
        self.wide = LEFT + across * self.frames
        self.x = [round(LEFT + across * (t + 0.5)) for t in range(self.frames)]
        self.y = [round(TOP + down * (row + 0.5)) for row in range(self.rows)]
        self.half, self.high = round(min(42, 0.38 * across)), min(42, down - 4)
        self.size = round(min(0.68 * self.half, max(18, 0.58 * self.high)))  # of a node's number
        dots = "".join(f"M{x - 1},{y}h3" for x in self.x for y in self.y)
        self.paper = (
            text(0, 12, "frames", 24, "start")
            + "".join(
                text(x, 12, drawn(symbol), 24, bold=True) for x, symbol in zip(self.x, aligned.frames, strict=True)
            )
            + f'<g transform="rotate(-90)">{text(-(TOP + HIGH) / 2, 17, "target", 24)}</g>'
            + "".join(
                text(LEFT - 24, y - 1, drawn(aligned.classes[label]), 24, bold=True)
                for y, label in zip(self.y, aligned.lattice.rows, strict=True)
            )
            + wire(dots, GREY, 3)
        )

    def nodes(self, t: int, values: Array, colour: str) -> str:
        """Those that are not 0, shaded by their share of the column."""
        x, width, size, total = self.x[t], 2 * self.half, self.size, values[t].sum()
        return "".join(
            box(x, y, width, self.high, brief(value), colour, shade=0.7 * value / total, size=size, outline=1)
            for y, value in zip(self.y, values[t].tolist(), strict=True)
            if value
        )

    def moves(self, t: int, values: Array, colour: str, width: float) -> str:
        """From frame t − 1 to frame t, between nodes that are not 0."""
        if not 0 < t < self.frames:
            return ""
        path = "".join(
            f"M{self.x[t - 1] + self.half},{self.y[source]}L{self.x[t] - self.half},{self.y[row]}"
            for row in np.flatnonzero(values[t]).tolist()
            for source in ctc.sources(row, self.may_jump)
            if values[t - 1, source]
        )
        return wire(path, colour, width) if path else ""

    def columns(self, values: Array, colour: str) -> tuple[list[str], list[str]]:
        """The nodes of each frame, and the moves that come to them."""
        frames = range(self.frames)
        return [self.nodes(t, values, colour) for t in frames], [self.moves(t, values, GREY, 1.2) for t in frames]


def forward_sentence(aligned: Aligned, alpha: Array, t: int, may_jump: Array) -> str:
    row = int(alpha[t].argmax())
    if not alpha[t, row]:
        return f"By frame {t + 1}, every path has met a probability of 0."
    if t == 0:
        return "A path starts on the first blank or the first letter. Its α is the probability of that symbol."
    label, before = aligned.lattice.rows[row], [alpha[t - 1, source] for source in ctc.sources(row, may_jump)]
    p = aligned.probs[t, label]
    digits = digits_for(lambda ways, p: ways.sum() * p, before, p)
    ways = " + ".join(readable(way, digits) for way in before)
    return (
        f"Add up the ways in, and multiply by the symbol's probability. The largest α here, on "
        f"{in_quotes(drawn(aligned.classes[label]))}, is ({ways}) × "
        f"{readable(p, digits)} = <b>{readable(alpha[t, row])}</b>: "
        f"{counted(aligned.counts[t][row], 'path')} in one number."
    )


def why_impossible(aligned: Aligned) -> str:
    opening = f"The probability of {in_quotes(aligned.target)} is 0, and <b>the loss is ∞</b>."
    if aligned.alignments:
        return f"{opening} Each of its alignments needs a symbol that has probability 0. Lower the confidence."
    needed = ctc.frames_needed(aligned.target)
    blanks = " and a blank inside each double letter" * (needed > len(aligned.target))
    return f"{opening} It needs <b>{needed} frames</b>, one for each letter{blanks}, but has {len(aligned.frames)}."


def alignments_table(aligned: Aligned) -> Table:
    rows = [[typed(frames), percent(share, int(share < 0.1))] for frames, share in aligned.likeliest]
    if (rest := aligned.alignments - len(rows)) or not rows:
        share = 1 - sum(share for _, share in aligned.likeliest) if rows else 0
        rows.append([f"the other {rest:,}" if rows else "none is possible", percent(max(0, round(share, 12)))])
    title, rows = (
        veiled_html(counted(aligned.alignments, "alignment")),
        [[veiled_html(name), share] for name, share in rows],
    )
    return Table("alignments", title, ["frames", "share of P"], rows, [["alignment", "share"], *aligned.likeliest])


def worked(aligned: Aligned, alpha: Array) -> str:
    lattice, a = aligned.lattice, r"\textcolor{orange}{\alpha}"
    of_sum = partial(readable, digits=probability_digits(lattice.loss, 4))
    ends = " + ".join(readable(end, digits_for(np.sum, alpha[-1, -2:], result=of_sum)) for end in alpha[-1, -2:])
    lines = [
        equation(
            f"{a}_t(s) =",
            f"[{a}_{{t-1}}(s) + {a}_{{t-1}}(s-1) + {a}_{{t-1}}(s-2)]",
            r"\cdot p_t(s)",
            caption="Here s is a row. The third term counts only between two different letters.",
        ),
        equation(
            rf"P = {a}_T(\text{{last letter}}) + {a}_T(\text{{last blank}})",
            f"= {ends}",
            f"= {probability(lattice.loss, 4)}",
        ),
        loss_equation(lattice.loss, 4),
        alignments_equation(len(aligned.frames), aligned.target),
    ]
    if math.isfinite(lattice.loss):
        gradient = ctc.logit_gradient(aligned.probs, lattice)
        t, label = np.unravel_index(gradient.argmin(), gradient.shape)
        p, slope = aligned.probs[t, label], gradient[t, label]
        places = digits_for(np.subtract, p, p - slope, result=partial(fixed, places=3), operand=fixed)
        lines.append(
            equation(
                r"\frac{\partial\,\text{loss}}{\partial\,\text{logit}} = p - \textcolor{blue}{\text{share}}",
                f"= {fixed(p, places)} - {fixed(p - slope, places)} = {fixed(slope, 3)}",
                caption=f"Training raises {in_quotes(drawn(aligned.classes[label]))} at frame {t + 1} the most.",
            )
        )
    return "".join(lines)


def board(aligned: Aligned, confidence: float) -> Board:
    sheet, lattice, last = Sheet(aligned), aligned.lattice, len(aligned.frames) - 1
    alpha, beta, posterior = np.exp(lattice.log_alpha), np.exp(lattice.log_beta), lattice.posterior
    stills: list[tuple[str, str, str, list[str]]] = []  # label, title, sentence, drawing
    nodes, moves = sheet.columns(alpha, ORANGE)
    for t in range(last + 1):
        drawing = [*moves[:t], sheet.moves(t, alpha, PEN, 2), *nodes[: t + 1]]
        title, sentence = (
            "Forward pass: α is the probability of getting to each box",
            forward_sentence(aligned, alpha, t, sheet.may_jump),
        )
        stills.append((f"forward, frame {t + 1}", title, sentence, drawing))
    if math.isinf(lattice.loss):
        title = veiled_html("No path reaches the end of the target")
        stills.append(("the sum", title, why_impossible(aligned), [*moves, *nodes]))
    else:
        nodes, moves = sheet.columns(beta, GREEN)
        for t in range(last, -1, -1):
            drawing = [*moves[t + 2 :], sheet.moves(t + 1, beta, PEN, 2), *nodes[t:]]
            sentence = (
                f"β adds up the ways onward from frame {t + 1}, each times the probability of the symbol it goes to."
                if t < last
                else "A path ends on the last letter or the last blank. Nothing is left to explain there, so β is 1."
            )
            stills.append(
                (
                    f"backward, frame {t + 1}",
                    "Backward pass: β is the probability of finishing from each box",
                    sentence,
                    drawing,
                )
            )
        nodes, moves = sheet.columns(posterior, BLUE)
        sentence = (
            f"The sum over <b>{counted(aligned.alignments, 'alignment')}</b> gives {in_quotes(aligned.target)} "
            "the probability "
            f"P = <b>{probability(lattice.loss)}</b>. The <b>CTC loss</b> is <b>{readable(lattice.loss)}</b>."
        )
        stills.append(
            ("the result", "Each path is an alignment. Each box shows its share of P", sentence, [*moves, *nodes])
        )

    table, equations = alignments_table(aligned), worked(aligned, alpha)
    note = (
        f"Each frame gives probability {exact(confidence)} to the symbol above it. Press Play to see how the "
        "sum is built."
    )
    boards = [
        Board(
            [Picture("lattice", title, sentence, svg(sheet.wide, HIGH, sheet.paper, veiled(*drawing))), table],
            '"lattice alignments" 1fr / 3fr 1fr',
            noticed(aligned.notice, sentence),
            note,
            equations,
        )
        for _, title, sentence, drawing in stills
    ]
    return filmed(boards, [label for label, *_ in stills])
