"""Why the scores are divided by √d_k: their variance, the softmax that they give, and both at every key size."""

import math

import numpy as np

from rnnviz.charts.board import Board, Chart, Json
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.marks import Rule, axis, bars, count_axis, frame, label, line, points, power_axis, spread
from rnnviz.charts.theme import GREY, INK
from rnnviz.charts.veil import given, veiled_html, veiled_name
from rnnviz.core.arrays import Array, log10
from rnnviz.core.notation import digits_for, fixed, percent, readable
from rnnviz.lessons.attention.experiment import KEYS, QUERIES, Sharpness, typical_query
from rnnviz.lessons.attention.symbols import D_K, WEIGHT, K, Q
from rnnviz.models.attention import softmax

POWERS = {"none": 0, "root": 0.5, "full": 1}  # of d_k, by which each choice divides
DIVIDED = {"none": "not divided", "root": f"divided by √{D_K}", "full": f"divided by {D_K}"}
SCALINGS = {"unscaled": GREY, "scaled": WEIGHT}
COMPARED = 16  # the key size whose scores are drawn for comparison
SATURATED, ALIKE = 0.9, 1.5 / KEYS  # the largest weight is above the one, or below the other
KEY_AXIS = axis("key", 0.4, KEYS + 0.6, showgrid=False)
Sweep = dict[int, dict[str, Sharpness]]


def verdict(words: str) -> Json:
    """A line of text across the top of a chart."""
    return label(f"<b>{words}</b>", x=0.5, y=1, xref="paper", yref="paper", xanchor="center", yanchor="top") | {
        "font": {"size": 16}
    }


def derivation(d_k: int) -> str:
    """From the variance of one product to the divisor √d_k."""
    q, k = (f"{{{symbol}}}_i" for symbol in (Q, K))
    variance = r"\operatorname{Var}"
    return (
        equation(
            rf"{variance}({q} {k})",
            rf"= \mathbb{{E}}[{q}^2]\,\mathbb{{E}}[{k}^2]",
            "= 1",
            caption="independent entries, with mean 0 and variance 1",
        )
        + equation(rf"{variance}({Q} \cdot {K})", rf"= \sum_{{i=1}}^{{d_k}} {variance}({q} {k})", f"= d_k = {d_k}")
        + equation(
            rf"{variance}\left(\frac{{{Q} \cdot {K}}}{{c}}\right) = \frac{{d_k}}{{c^2}}",
            caption="this is 1 for the divisor below",
        )
        + equation(r"c = \sqrt{d_k}", rf"= \sqrt{{{d_k}}} = {readable(math.sqrt(d_k))}")
    )


def variance_board(d_k: int, divisor: str, drawn: dict[int, Array]) -> Board:
    """`drawn` holds the scores at d_k and at COMPARED."""
    scores = {size: each / size ** POWERS[divisor] for size, each in drawn.items()}
    reach, bins = (100, 81) if divisor == "none" else (4, 41)
    edges = np.linspace(-reach, reach, bins + 1)
    x = ((edges[1:] + edges[:-1]) / 2).round(3)
    shares = {size: (np.histogram(each, edges)[0] / each.size).round(5) for size, each in scores.items()}
    variance = {size: readable(float(each.var())) for size, each in scores.items()}
    chosen, other = f"dₖ = {d_k:,}", f"to compare, dₖ = {COMPARED}"
    compared = veiled_name(line(f"{other}: variance {variance[COMPARED]}", x, shares[COMPARED], GREY, 3), other)
    traces = [
        veiled_name(bars(f"{chosen}: variance {variance[d_k]}", x, shares[d_k], WEIGHT, showlegend=True), chosen),
        compared if d_k == COMPARED else given(compared),
    ]
    rule, in_short = {
        "none": (f"which is about {D_K}", f"Larger {D_K}, wider scores"),
        "root": (f"which is about 1, as at every {D_K}", f"The same width at every {D_K}"),
        "full": (f"which is about 1/{D_K}", f"Larger {D_K}, narrower scores"),
    }[divisor]
    sentence = (
        f"At {D_K} = {d_k:,}, the scores {DIVIDED[divisor] + ' ' if POWERS[divisor] else ''}have a <b>variance</b> of "
        f"<b>{variance[d_k]}</b>, {rule}. Their standard deviation is {readable(float(scores[d_k].std()))}."
    )
    y = axis("share of the scores", 0, 1.25 * max(each.max() for each in shares.values()), tickformat=".0%")
    layout = frame(
        axis(f"score q · k, {DIVIDED[divisor]}", -1.06 * reach, 1.06 * reach, showgrid=False),
        y,
        [],
        [verdict(in_short)],
    )
    chart = Chart("scores", "The scores of random queries and keys", sentence, traces, layout)
    note = f"The variance is measured on {drawn[d_k].size:,} random scores, so it differs a little from the formula."
    return Board([chart], '"scores" 1fr / 1fr', sentence, note, derivation(d_k))


def slope_chart(scores: Array, slope: float, saturated: bool) -> Chart:
    """The best key's weight as its own score changes. The other scores stay, so this is a sigmoid."""
    best = int(scores.argmax())
    rivals = np.logaddexp.reduce(np.delete(scores, best))
    reach = max(8, 1.4 * abs(scores[best] - rivals))
    x = rivals + np.linspace(-reach, reach, 81)
    now = points("this query", [scores[best]], [softmax(scores)[best]], symbol="circle-open")
    traces = [given(line("softmax", x.round(3), (1 / (1 + np.exp(rivals - x))).round(4), WEIGHT)), now]
    words = f"Slope {readable(slope, 2)}: " + ("flat, so little gradient" if saturated else "the gradient passes")
    y = axis(f"weight p of key {best + 1}", -0.03, 1.25, tickvals=[0, 0.5, 1], tickformat=".0%")
    layout = frame(axis(f"score of key {best + 1}", x[0], x[-1], showgrid=False), y, [], [verdict(words)])
    return Chart("slope", "The slope of the largest weight", words, traces, layout)


def softmax_board(d_k: int, divisor: str, drawn: dict[int, Array]) -> Board:
    scores = drawn[d_k][typical_query(drawn[d_k])] / d_k ** POWERS[divisor]
    weights = softmax(scores)
    largest, rest = float(weights.max()), float(np.sort(weights)[:-1].sum())
    slope, saturated = largest * rest, largest > SATURATED
    if saturated:
        state, in_short = "is <b>saturated</b>", "One key takes nearly all"
    elif largest < ALIKE:
        state, in_short = "<b>hardly chooses</b>", "All keys get nearly the same"
    else:
        state, in_short = "is <b>not saturated</b>", "Several keys share the weight"
    sentence = (
        f"At {D_K} = {d_k:,}, with the scores {DIVIDED[divisor]}, the softmax {state}. The best key gets "
        f"<b>{percent(largest, 1)}</b> of the weight, and the slope there is <b>{readable(slope, 2)}</b>."
    )
    y = axis("weight", 0, 1.25, tickvals=[0, 0.5, 1], tickformat=".0%")
    traces = [bars("weights", np.arange(1, KEYS + 1), weights, WEIGHT)]
    title = f"One query's weights for {KEYS} keys"
    chart = Chart("weights", title, sentence, traces, frame(KEY_AXIS, y, [], [verdict(in_short)]))
    digits, p = digits_for(np.multiply, largest, rest, result=lambda value: readable(value, 2)), coloured("p", WEIGHT)
    worked = equation(
        rf"\frac{{\partial {p}}}{{\partial s}} = {p}\,(1 - {p})",
        rf"= {readable(largest, digits)} \cdot {readable(rest, digits)}",
        f"= {readable(slope, 2)}",
        caption="p is the best key's weight, and s is its score",
    )
    panels = [chart, slope_chart(scores, slope, saturated)]
    note = f"This is a typical random query: the median of {QUERIES}."
    return Board(panels, '"weights slope" 1fr / 1fr 1fr', sentence, note, worked + derivation(d_k))


def against_d_k(name: str, title: str, y: Json, traces: list[Json], d_k: int, rules: list[Rule]) -> Chart:
    """The axis is linear in log₂ d_k."""
    x = count_axis(f"key size {D_K}", 0, 10) | {"tickvals": [0, 3, 6, 9], "ticktext": ["1", "8", "64", "512"]}
    traces = [trace | {"showlegend": False} for trace in traces]
    summary = f"{title}, against the key size, with and without scaling."
    return Chart(name, title, summary, traces, frame(x, y, [Rule(math.log2(d_k), "", upright=True), *rules]))


def sweep_board(d_k: int, sweep: Sweep) -> Board:
    x, here = np.log2(list(sweep)), sweep[d_k]

    def measured(field: str, name: str) -> Array:
        return np.array([getattr(both[name], field) for both in sweep.values()]).T

    variance = [line(name, x, log10(measured("variance", name)), colour) for name, colour in SCALINGS.items()]
    entropy, gradient = [], []
    for name, colour in SCALINGS.items():
        entropy += spread(name, x, measured("entropy", name), colour)
        gradient += spread(name, x, log10(measured("gradient", name)), colour)
    variance.append(line("theory", x, x * math.log10(2), INK, 2, "dot", meta=None))
    uniform = Rule(math.log2(KEYS), "all keys alike")
    keys = np.arange(1, KEYS + 1)
    weights = [bars(name, keys, here[name].typical, colour, showlegend=True) for name, colour in SCALINGS.items()]
    raw, scaled = here["unscaled"], here["scaled"]
    sentence = (
        f"At {D_K} = {d_k} the scores have a <b>variance</b> of {readable(raw.variance)}. Divided by √{d_k} = "
        f"{readable(math.sqrt(d_k))}, they have a variance of <b>{fixed(scaled.variance)}</b>."
    )
    if (ratio := scaled.gradient[1] / raw.gradient[1]) >= 1.5:
        sentence += f" The softmax then passes <b>{readable(ratio, 2)}</b> times as much gradient."

    def both(formula: str, field: str, meaning: str) -> str:
        unscaled, divided = (readable(getattr(each, field)[1]) for each in (raw, scaled))
        return equation(formula, f"= {coloured(divided, WEIGHT)}", caption=f"{meaning}; unscaled, it is {unscaled}")

    return Board(
        [
            Chart("weights", "One query", sentence, weights, frame(KEY_AXIS, axis("weight", 0, 1.02))),
            against_d_k("variance", "Scores", power_axis("variance", -0.3, 3.3) | {"dtick": 1}, variance, d_k, []),
            against_d_k("entropy", "Spread of the weights", axis("entropy, bits", -0.1, 4.5), entropy, d_k, [uniform]),
            against_d_k("gradient", "Softmax's gradient", power_axis("size of gradient", -10, 0.2), gradient, d_k, []),
        ],
        '"weights variance entropy gradient" 1fr / 1.2fr 1fr 1fr 1fr',
        sentence,
        "Lines are medians, and bands hold the middle half of the queries. "
        + veiled_html(f"The dotted line is variance = {D_K}."),
        derivation(d_k)
        + both(r"-\sum_j p_j \log_2 p_j", "entropy", "the entropy of the weights p, in bits")
        + both(r"\lVert \operatorname{diag}(p) - p\,p^\top \rVert", "gradient", "the size of the softmax's Jacobian"),
    )
