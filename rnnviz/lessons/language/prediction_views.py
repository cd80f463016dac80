"""The language lesson's two boards about a prediction: what it rests on, and what a clamp does to it."""

import math
from collections.abc import Mapping

import numpy as np

from rnnviz.charts import coloured_text
from rnnviz.charts.board import Board, Picture, Text
from rnnviz.charts.coloured_text import BOXED, SURPRISE, UNKNOWN, Marks, Scale, glyph, named, spans
from rnnviz.charts.drawing import patch, svg, text, wire
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import BLUE, GREEN, GREY, VERMILION, swatch
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, digits_for, fixed, percent, readable
from rnnviz.lessons.language.experiment import Settings
from rnnviz.lessons.language.probes import CONTROLS, HELD, Explanation, Forecast, Intervention, mean_bits
from rnnviz.lessons.language.unit_views import problem, sought, unknown_note
from rnnviz.lessons.language.units import UNITS

LISTED = 7  # characters with a bar
NEAR = 4  # the characters that a 5-gram sees
COLOURS = {"intact": BLUE, "clamped": VERMILION}


def chance(probability: float) -> str:
    """To about two digits."""
    return percent(probability, 0 if probability >= 0.1 else 1 if probability >= 0.01 else 2)


def odds_picture(title: str, forecast: Forecast, series: Mapping[str, Array]) -> Picture:
    """A bar for each of the likeliest characters, and always one for the target."""
    characters = forecast.alphabet.characters
    likeliest = np.argsort(-np.max(list(series.values()), axis=0)[:-1], kind="stable")
    listed = likeliest[: LISTED - 2 * (len(series) - 1)].tolist()
    listed[-1] = listed[-1] if forecast.target in listed else forecast.target
    left, width, bottom, parts = 50, 265, 294, []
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
    parts.append(wire([(left, 0), (left, bottom), (left + width, bottom)], GREY))
    parts += [text(left + width * tick, bottom + 15, percent(tick), 18) for tick in (0, 0.5, 1)]
    parts.append(text(left + width / 2, bottom + 38, "probability", 19))
    records: list[list[str | float]] = [["code point", *series]]
    records += [[ord(characters[each]), *(shares[each] for shares in series.values())] for each in likeliest]
    summary = f"The probabilities at position {forecast.position}. The highest is for {named(characters[listed[0]])}."
    return Picture("odds", title, summary, svg(400, bottom + 52, *parts), records)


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
    sentence = (
        f"The model gave {target} <b>{chance(p)}</b>, a surprise of <b>{fixed(-math.log2(p), 1)} bits</b>."
        if stands
        else f"The model expects {target} {'next' if at == len(passage) else 'here'}, with <b>{chance(p)}</b>."
    )
    if at > NEAR and dependence.sum() > 0:
        far = dependence[:-NEAR].sum() / dependence.sum()
        sentence += (
            f" Of the gradient, <b>{percent(far)}</b> lies further back than the {NEAR} characters that a 5-gram sees."
        )
    scale = Scale("‖∂logit/∂x‖", GREEN, float(dependence.max(initial=0)) or 1)
    gradient = np.append(dependence, np.full(len(passage) - at, np.nan))
    average = f"The text takes {fixed(mean_bits(forecast.surprise))} bits a character. " * bool(forecast.known.any())
    shown = readable(p, digits_for(lambda p: -np.log2(p), p))
    return Board(
        [
            clickable("surprise", "Surprise", passage, forecast, forecast.surprise, SURPRISE, 7.4),
            clickable("dependence", f"What {target} depends on", passage, forecast, gradient, scale, 7.4),
            odds_picture("The boxed character", forecast, {"intact": forecast.probabilities}),
        ],
        '"surprise odds" 1fr "dependence odds" 1fr / 2fr 1fr',
        sentence,
        f"{average}Click any character to see its prediction.{unknown_note(forecast.known)}",
        f"<p>p = softmax(W·h + b), and p({target}) = <b>{shown}</b></p>"
        f"<p>surprise = −log₂ {shown} = <b>{readable(abs(math.log2(p)))}</b> bits</p>"
        f"<p>dependence on character t = ‖∂z/∂x<sub>t</sub>‖ <small>z is the logit of {target}, and x<sub>t</sub> is "
        "the embedding of character t</small></p>",
    )


def clamp_board(settings: Settings, done: Intervention) -> Board:
    passage, intact, clamped, (gate, value) = settings.passage, done.intact, done.clamped, HELD[settings.clamp]
    units = f"unit {done.units[0]}" if len(done.units) == 1 else f"{len(done.units)} units"
    action = f"Silencing {units}" if settings.clamp == "silence" else f"Holding the {gate} gate of {units} at {value}"
    target, change = named(intact.alphabet.characters[intact.target]), clamped.surprise - intact.surprise
    before, after = (chance(each.probabilities[intact.target]) for each in (intact, clamped))
    sentence = f"{problem(done.ranking)}{action} takes {target} from <b>{before}</b> to <b>{after}</b>."
    bits, some = [mean_bits(each.surprise) for each in (intact, clamped)], len(done.units) < UNITS
    if intact.known.any():
        low, high = fixed(done.controls.min()), fixed(done.controls.max())
        random = f"; with {counted(len(done.units), 'random unit')}, to {low}{f'–{high}' * (low != high)}" * some
        sentence += f" The text goes from <b>{fixed(bits[0])}</b> to <b>{fixed(bits[1])}</b> bits a character{random}."
    scale = Scale("bits", VERMILION, max(2, math.ceil(np.abs(np.nan_to_num(change)).max() / 2)), GREEN)
    legend = " &nbsp;".join(swatch(colour) + name for name, colour in COLOURS.items())
    best = f"The best {'unit' if len(done.units) == 1 else 'units'} for {sought(done.ranking)}"
    first = f"Unit {settings.unit}" + f", and then the best for {sought(done.ranking)}" * (len(done.units) > 1)
    which = f"{best if settings.unit is None else first}. Random units are drawn {CONTROLS} times. " * some
    boxed = "The box is where the probability changes most: click" if settings.position is None else "Click"
    places = digits_for(np.subtract, bits[1], bits[0], result=lambda change: fixed(change, 3), operand=fixed)
    return Board(
        [
            clickable("change", "Change in surprise", passage, intact, change, scale, 14),
            odds_picture(legend, intact, {"intact": intact.probabilities, "clamped": clamped.probabilities}),
        ],
        '"change odds" 1fr / 2fr 1fr',
        sentence,
        f"{which}{boxed} any character.{unknown_note(intact.known)}",
        f"<p>c ← f·c + i·g, and h = o·tanh(c), with <b>{gate[0]} = {value}</b> at every step in {units}</p>"
        f"<p>change = {fixed(bits[1], places)} − {fixed(bits[0], places)} = "
        f"<b>{fixed(bits[1] - bits[0], 3)}</b> bits a character</p>",
    )
