"""The language lesson's task in one picture: a text goes in, and probabilities for the next character come out."""

from dataclasses import replace

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.coloured_text import glyph, named
from rnnviz.charts.drawing import PEN, arrow, box, group, svg, text
from rnnviz.charts.theme import BLUE, GREY, VERMILION
from rnnviz.lessons.language.experiment import Settings
from rnnviz.lessons.language.prediction_views import chance, odds_bars, odds_picture, prediction_equations
from rnnviz.lessons.language.probes import Forecast
from rnnviz.lessons.language.unit_views import unknown_note

PITCH = 36  # between characters


def reader(passage: str, forecast: Forecast, right: float, most: int) -> str:
    """The last characters, each feeding one step of the LSTM. The last step is at (right, 0)."""
    shown, parts = min(len(passage), most), []
    for back in range(shown):
        x, known = right - PITCH * back, forecast.known[-1 - back]
        character = "…" if back == most - 1 and len(passage) > most else glyph(passage[-1 - back])
        parts += [
            box(x, -56, PITCH - 4, 40, character, PEN if known else VERMILION, size=24, outline=1 if known else 3),
            arrow([(x, -36), (x, -11)], GREY, 1.5),
            box(x, 0, 20, 20, colour=BLUE, shade=0.4, corner=10),
            arrow([(x + 10, 0), (x + PITCH - 10, 0)], BLUE, 1.5) * bool(back),
        ]
    return "".join(parts)


def task_picture(passage: str, forecast: Forecast) -> Picture:
    series = {"intact": forecast.probabilities}
    wide = svg(
        1200,
        320,
        text(690, 66, "Input: the text so far", 23, "end", bold=True),
        group(reader(passage, forecast, 674, 19), at=(0, 170)),
        text(690, 212, "The LSTM reads one character at each step.", 21, "end", BLUE),
        arrow([(686, 170), (785, 170)], BLUE, 4),
        text(1000, 14, "Output: the likeliest next characters", 23, bold=True),
        group(*odds_bars(forecast, series, 5, 230), at=(800, 36)),
    )
    narrow = svg(
        400,
        296,
        group(reader(passage, forecast, 380, 11), at=(0, 78)),
        arrow([(380, 90), (380, 122)], BLUE, 3),
        text(360, 108, "the next character", 19, "end"),
        group(*odds_bars(forecast, series, 3, 118), at=(0, 126)),
    )
    return replace(odds_picture("From a text to a prediction", forecast, series), name="task", svg=wide, narrow=narrow)


def task_board(settings: Settings, forecast: Forecast) -> Board:
    target, p = named(forecast.alphabet.characters[forecast.target]), forecast.probabilities[forecast.target]
    learned = "Shakespeare's plays" if settings.model == "english" else "Python programs"
    return Board(
        [task_picture(settings.passage, forecast)],
        '"task" 1fr / 1fr',
        f"After this text, the <b>language model</b> expects <b>{target}</b> most, with a probability of "
        f"<b>{chance(p)}</b>.",
        f"This model was trained on {learned}. ␣ is a space, and ↵ is a new line.{unknown_note(forecast.known)}",
        prediction_equations(forecast),
    )
