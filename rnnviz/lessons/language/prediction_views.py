"""The language lesson's two boards about a prediction: what it rests on, and what a clamp does to it."""

import math
from collections.abc import Mapping

import numpy as np

from rnnviz.charts import coloured_text
from rnnviz.charts.board import Board, Picture, Text
from rnnviz.charts.coloured_text import BOXED, SURPRISE, UNKNOWN, Marks, Scale, glyph, named, spans
from rnnviz.charts.drawing import patch, svg, text, wire
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import BLUE, GREEN, GREY, VERMILION, swatch
from rnnviz.charts.veil import veiled, veiled_html
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, digits_for, fixed, percent, readable
from rnnviz.lessons.language.experiment import Settings
from rnnviz.lessons.language.probes import CONTROLS, HELD, Explanation, Forecast, Intervention, mean_bits
from rnnviz.lessons.language.unit_views import CELL_UPDATE, OUTPUT, problem, sought, unknown_note
from rnnviz.lessons.language.units import UNITS

LISTED = 6  # characters with a bar
NEAR = 4  # the characters that a 5-gram sees
COLOURS = {"intact": BLUE, "clamped": VERMILION}
LEGEND = {"intact": "before", "clamped": "after"}


def chance(probability: float) -> str:
    """To about two digits."""
    return percent(probability, 0 if probability >= 0.1 else 1 if probability >= 0.01 else 2)


def _likeliest(series: Mapping[str, Array]) -> Array:
    return np.argsort(-np.max(list(series.values()), axis=0)[:-1], kind="stable")


def odds_bars(forecast: Forecast, series: Mapping[str, Array], count: int, bottom: float) -> list[str]:
    """A bar for each of the likeliest characters, and always one for the target: 400 wide, with an axis at `bottom`."""
    characters, listed = forecast.alphabet.characters, _likeliest(series)[:count].tolist()
    listed[-1] = listed[-1] if forecast.target in listed else forecast.target
    left, width, parts = 50, 255, []
    pitch = bottom / len(listed)
    thickness = (pitch - 12) / len(series)
    for index, each in enumerate(listed):
        y, chosen = pitch * (index + 0.5), each == forecast.target
        parts += [patch(200, y, 400, pitch - 2, GREY, 0.2, 6)] * chosen
        parts.append(text(left / 2, y, glyph(characters[each]), 28, bold=chosen))
        for lane, (name, shares) in enumerate(series.items()):
            level, length = y + thickness * (lane - (len(series) - 1) / 2), width * shares[each]
            parts.append(patch(left + length / 2, level, length, thickness, COLOURS[name]))
            parts.append(text(left + length + 7, level, percent(shares[each], 1), 21, "start", bold=chosen))
    parts = [veiled(*parts), wire([(left, 0), (left, bottom), (left + width, bottom)], GREY)]
    parts += [text(left + width * tick, bottom + 15, percent(tick)) for tick in (0, 0.5, 1)]
    return [*parts, text(left + width / 2, bottom + 37, "probability")]


def odds_picture(title: str, forecast: Forecast, series: Mapping[str, Array]) -> Picture:
    characters, likeliest = forecast.alphabet.characters, _likeliest(series)
    records: list[list[str | float]] = [["code point", *series]]
    records += [[ord(characters[each]), *(shares[each] for shares in series.values())] for each in likeliest]
    highest = named(characters[likeliest[0]])
    summary = f"The probabilities at position {forecast.position}. The highest is for {highest}."
    drawn = odds_bars(forecast, series, LISTED - 2 * (len(series) - 1), 240)
    return Picture("odds", title, summary, svg(400, 292, *drawn), records)


def prediction_equations(forecast: Forecast) -> str:
    p, target = forecast.probabilities[forecast.target], named(forecast.alphabet.characters[forecast.target])
    shown = readable(p, digits_for(lambda p: -np.log2(p), p))
    return equation(
        r"\textcolor{blue}{p} = \operatorname{softmax}(W h + b)_k",
        f"= {shown}",
        caption=f"h is the last hidden state, and k stands for {target}.",
    ) + equation(
        r"\text{surprise} = -\log_2 \textcolor{blue}{p}",
        rf"= -\log_2 {shown}",
        f"= {readable(abs(math.log2(p)))}",
        caption="This is the loss in bits, if that character really comes.",
    )


def clickable(
    name: str, title: str, passage: str, forecast: Forecast, values: Array, scale: Scale, rows: float
) -> Text:
    """The text and a blank for what follows it, with a box round the character in question."""
    at_end = forecast.position == len(passage)
    marks: Marks = {UNKNOWN: np.flatnonzero(~forecast.known), BOXED: [forecast.position] * (not at_end)}
    blank = f'<span style="{BOXED * at_end}" {picks("position", "none" if name != "change" else len(passage))}>…</span>'
    body = spans(passage, values, scale, marks, "position") + blank
    return coloured_text.panel(name, title, passage, values, scale, body, (rows, 80))


def prediction_board(settings: Settings, explained: Explanation) -> Board:
    passage, (forecast, dependence) = settings.passage, explained
    at, p = forecast.position, forecast.probabilities[forecast.target]
    target, stands = named(forecast.alphabet.characters[forecast.target]), at < len(passage) and forecast.known[at]
    verb = f"gave {target}" if stands else f"expects {target} {'next' if at == len(passage) else 'here'}, with"
    sentence = f"The model {verb} a probability of <b>{chance(p)}</b>."
    if at > NEAR and dependence.sum() > 0:
        far = dependence[:-NEAR].sum() / dependence.sum()
        sentence += f" Of its gradient, <b>{percent(far)}</b> lies further back than the last {NEAR} characters."
    scale = Scale("gradient", GREEN, float(dependence.max(initial=0)) or 1)
    gradient = np.append(dependence, np.full(len(passage) - at, np.nan))
    average = veiled_html(f"The mean surprise is {fixed(mean_bits(forecast.surprise))} bits.") * bool(
        forecast.known.any()
    )
    depends = f"What {target if stands else veiled_html(target)} depends on"
    return Board(
        [
            clickable("surprise", "Surprise at each character", passage, forecast, forecast.surprise, SURPRISE, 6.2),
            clickable("dependence", depends, passage, forecast, gradient, scale, 6.2),
            odds_picture("Predictions for the box", forecast, {"intact": forecast.probabilities}),
        ],
        '"surprise odds" 1fr "dependence odds" 1fr / 2fr 1fr',
        sentence,
        f"{average}{unknown_note(forecast.known)}".strip(),
        prediction_equations(forecast)
        + equation(
            r"\textcolor{green}{\text{gradient}_t} = \lVert \partial z_k / \partial x_t \rVert",
            caption=f"z<sub>k</sub> is the logit of {target}, and x<sub>t</sub> is the embedding of character t.",
        ),
    )


def clamp_board(settings: Settings, done: Intervention) -> Board:
    passage, intact, clamped, (gate, value) = settings.passage, done.intact, done.clamped, HELD[settings.clamp]
    units = f"unit {done.units[0]}" if len(done.units) == 1 else f"{len(done.units)} units"
    held = f"the {gate} gate of {units} held at {value}"
    action = f"With {units} switched off" if settings.clamp == "silence" else f"With {held}"
    target, change = named(intact.alphabet.characters[intact.target]), clamped.surprise - intact.surprise
    before, after = (chance(each.probabilities[intact.target]) for each in (intact, clamped))
    sentence = (
        f"{problem(done.ranking)}{action}, the probability of {target} in the box goes from <b>{before}</b> to "
        f"<b>{after}</b>."
    )
    bits, note = [mean_bits(each.surprise) for each in (intact, clamped)], ""
    if intact.known.any():
        low, high = fixed(done.controls.min()), fixed(done.controls.max())
        random = f" With {counted(len(done.units), 'random unit')} instead, it is {low}{f' to {high}' * (low != high)}."
        note = f"The mean surprise goes from {fixed(bits[0])} to {fixed(bits[1])} bits."
        note = veiled_html(note + random * (len(done.units) < UNITS))
    note += " The box is where the probability changes most." * (settings.position is None)
    scale = Scale("bits", VERMILION, max(2, math.ceil(np.abs(np.nan_to_num(change)).max() / 2)), GREEN)
    legend = "In the box: &nbsp;" + " &nbsp;".join(swatch(COLOURS[name]) + label for name, label in LEGEND.items())
    chosen = "" if settings.unit is None else f"unit {settings.unit}, and then "
    which = f"Units are taken in this order: {chosen}the best for {sought(done.ranking)}."
    places = digits_for(np.subtract, bits[1], bits[0], result=lambda change: fixed(change, 3), operand=fixed)
    return Board(
        [
            clickable("change", "Added surprise at each character", passage, intact, change, scale, 14),
            odds_picture(legend, intact, {"intact": intact.probabilities, "clamped": clamped.probabilities}),
        ],
        '"change odds" 1fr / 2fr 1fr',
        sentence,
        f"{note}{unknown_note(intact.known)}".strip(),
        equation(
            rf"{CELL_UPDATE},", rf"\quad {OUTPUT}", caption=f"At every step, {gate[0]} = {value} in {units}. {which}"
        )
        + equation(
            r"\text{added surprise}",
            f"= {coloured(fixed(bits[1], places), VERMILION)} - {coloured(fixed(bits[0], places), BLUE)}",
            f"= {fixed(bits[1] - bits[0], 3)}",
            caption=f"This is in bits for each character. Random units are drawn {CONTROLS} times.",
        ),
    )
