"""What the boards of the cost lesson are made of: five lines against T, and the table that is their legend."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from rnnviz.charts.board import Chart, Json, Text
from rnnviz.charts.marks import Rule, count_axis, extent, frame, line, power_axis
from rnnviz.charts.theme import CELL_COLOURS, DESIGN_COLOURS, swatch
from rnnviz.charts.veil import veiled_html, veiled_name
from rnnviz.core.arrays import Array, log10
from rnnviz.core.notation import readable
from rnnviz.lessons.cost.experiment import DESIGNS, FORMULAS, POWERS, Settings, price

COLOURS = CELL_COLOURS | DESIGN_COLOURS
# Lines often coincide, so one of each such pair is dashed, and drawn over the other.
DASHES = {"lstm": "solid", "attention": "solid", "rnn": "dash", "cnn": "dash", "scan": "dot"}
BYTES = 4  # of a float32
MEMORIES = ("activations", "state", "footprint")  # counted in numbers, and shown in bytes


def prefixed(amount: float | Array) -> tuple[str, str]:
    """Three digits and their SI prefix. `amount` is at least 1."""
    rounded = float(f"{amount:.3g}")
    thousands = int(math.log10(rounded)) // 3
    return f"{rounded / 1000**thousands:g}", ("", *"kMGTP")[thousands]


def short(count: float | Array) -> str:
    """A count in few characters, such as 2,048 or 67.1M."""
    if count >= 999.5e9:  # the prefix T would read as the length
        return readable(float(count))
    return f"{count:,.0f}" if count < 10_000 else "".join(prefixed(count))


def size(numbers: float | Array) -> str:
    """So many numbers as bytes, such as 2.1 MB."""
    digits, prefix = prefixed(BYTES * numbers)
    return f"{digits} {prefix}B"


def lines(lengths: Mapping[str, Array], values: Mapping[str, Array], mode: str = "lines") -> list[Json]:
    """A line for each design in `values`. Both axes hold logarithms: base 2 across, base 10 up."""
    return [
        line(DESIGNS[key], np.log2(lengths[key]), log10(values[key]), COLOURS[key], 4, dash)
        | {"showlegend": False, "mode": mode}
        for key, dash in DASHES.items()
        if key in values
    ]


def chart(name: str, title: str, unit: str, traces: list[Json], ticks: Sequence[int], rules: Sequence[Rule]) -> Chart:
    x = count_axis("number of tokens T", int(math.log2(ticks[0])), int(math.log2(ticks[-1])))
    x |= {"tickvals": np.log2(ticks), "ticktext": [short(tick) for tick in ticks]}
    low, high = extent(trace["y"] for trace in traces)
    low, high = math.floor(low) - 0.3, math.ceil(high) + 0.3
    y = power_axis(unit, low, high) | {"dtick": math.ceil((high - low) / 5)}
    layout = frame(x, y, rules)
    for note in layout["annotations"]:
        if note["x"] > np.mean(x["range"]):  # on the right it would meet attention's line
            note |= {"xanchor": "right", "align": "right", "xshift": -4}
    return Chart(name, title, f"{title} against the number of tokens, for each design.", traces, layout)


def formula_chart(
    measure: str, title: str, unit: str, settings: Settings, *rules: Rule, growth: Mapping[str, str] | None = None
) -> Chart:
    """With `growth`, only the designs in it are drawn, and a legend says in its words how each grows."""

    def drawn(lengths: Array) -> dict[str, Array]:
        scale = BYTES if measure in MEMORIES else 1
        return {
            key: scale * values
            for key, values in price(measure, lengths, settings.hidden).items()
            if key in (growth or DESIGNS)
        }

    lengths, steps = np.array(POWERS), np.array([settings.steps])
    traces = lines(dict.fromkeys(DESIGNS, lengths), drawn(lengths))
    if growth:
        names = {DESIGNS[key]: f"{DESIGNS[key]}: {words}" for key, words in growth.items()}
        traces = [
            veiled_name(trace, trace["name"]) | {"name": names[trace["name"]], "showlegend": True} for trace in traces
        ]
    here = [
        {"type": "scatter", "mode": "markers", "name": f"{DESIGNS[key]}, at T", "showlegend": False}
        | {"x": np.log2(steps), "y": log10(value), "marker": {"size": 13, "color": COLOURS[key]}}
        for key, value in drawn(steps).items()
    ]
    return chart(measure, title, unit, traces + here, POWERS[::6], rules)


def table(*columns: Mapping[str, str], header: Sequence[str] = ()) -> str:
    """A row for each design."""
    head = "".join(f'<th scope="col">{cell}</th>' for cell in ("design", *header))
    rows = (
        f'<tr><th scope="row">{swatch(COLOURS[key])}{label}</th>'
        f"{''.join(f'<td>{veiled_html(column[key])}</td>' for column in columns)}</tr>"
        for key, label in DESIGNS.items()
    )
    return f"<table>{f'<thead><tr>{head}</tr></thead>' * bool(header)}<tbody>{''.join(rows)}</tbody></table>"


def counts(measure: str, steps: int, width: int) -> dict[str, str]:
    written = size if measure in MEMORIES else short
    return {key: written(value) for key, value in price(measure, steps, width).items()}


def formula_table(name: str, measure: str, steps: int, width: int, *more: Mapping[str, str]) -> Text:
    formulas = {key: formula.text for key, formula in FORMULAS[measure].items()}
    numbers = {key: f"<b>{count}</b>" for key, count in counts(measure, steps, width).items()}
    return Text(name, "", table(formulas, *(more or [numbers])))
