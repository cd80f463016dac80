"""The language lesson's board of the model's two ends: the vectors that go in, and the text that comes out."""

import numpy as np
from scipy.special import softmax

from rnnviz.charts import coloured_text
from rnnviz.charts.board import Board, Chart, Json
from rnnviz.charts.coloured_text import SURPRISE, UNKNOWN, Marks, glyph, named, spans
from rnnviz.charts.marks import axis, frame, points
from rnnviz.charts.theme import BLUE, GREEN, INK, PURPLE, VERMILION
from rnnviz.core.notation import exact, fixed, percent, readable
from rnnviz.lessons.language.experiment import Settings
from rnnviz.lessons.language.probes import Embedding, Writing, mean_bits
from rnnviz.lessons.language.unit_views import unknown_note

KINDS = {"vowel": VERMILION, "consonant": BLUE, "capital": GREEN, "digit": PURPLE, "other": INK}
PROMPT_SHOWN = 40  # characters


def kind_of(character: str) -> str:
    if character.islower():
        return "vowel" if character in "aeiou" else "consonant"
    return "capital" if character.isupper() else "digit" if character.isdigit() else "other"


def embedding_chart(embedding: Embedding) -> Chart:
    traces = []
    for kind, colour in KINDS.items():
        chosen = [index for index, each in enumerate(embedding.drawn) if kind_of(each) == kind]
        labels = [f"<b>{glyph(embedding.drawn[index])}</b>" for index in chosen]
        style: Json = {"marker": {"color": colour, "opacity": 0}, "textfont": {"color": colour, "size": 18}}
        traces.append(points(kind, *embedding.plane[chosen].T.round(3), text=labels, mode="markers+text", **style))
    low, high = embedding.plane.min(axis=0) - 0.5, embedding.plane.max(axis=0) + 0.5
    x, y = (axis(f"principal component {n + 1}", low[n], high[n], showgrid=False) for n in range(2))
    summary = "Each character's learned vector, on the two directions in which the vectors differ most."
    return Chart("embedding", "The embedding", summary, traces, frame(x, y))


def writing_board(settings: Settings, writing: Writing, embedding: Embedding) -> Board:
    prompt, forecast, temperature = settings.passage, writing.forecast, settings.temperature
    start = max(len(prompt) - PROMPT_SHOWN, prompt.rfind("\n", 0, -1) + 1)
    shown, cut, own = prompt[start:] + writing.text, len(prompt) - start, forecast.surprise[len(prompt) :]
    values = np.append(np.full(cut, np.nan), own)
    marks: Marks = {"font-weight:700;": range(cut), UNKNOWN: np.flatnonzero(~forecast.known[start:])}
    body = spans(shown, values, SURPRISE, marks)
    sentence = (
        f"At temperature {exact(temperature)} the model's own text surprises it by <b>{fixed(mean_bits(own))}</b> bits "
        f"a character, and <b>{percent((own > np.log2(100)).mean())}</b> of the characters had less than a 1% chance."
    )
    p = forecast.probabilities[:-1]
    top, tempered = int(p.argmax()), softmax(np.log(p) / temperature)
    return Board(
        [
            coloured_text.panel("written", "What it writes", shown, values, SURPRISE, body, (15.5, 66)),
            embedding_chart(embedding),
        ],
        '"written embedding" 1fr / 6fr 5fr',
        sentence,
        f"It goes on from the text, whose end is in bold. The plane holds {percent(embedding.explained)} of the "
        f"variance of the {embedding.vectors.shape[1]} numbers that stand for a character."
        f"{unknown_note(forecast.known)}",
        f"<p>p = softmax(z / {exact(temperature)}) <small>each character is drawn from p, and then read</small></p>"
        f"<p>for the first, p({named(forecast.alphabet.characters[top])}) = <b>{readable(tempered[top])}</b> "
        f"<small>and {readable(p[top] / p.sum())} at temperature 1</small></p>",
    )
