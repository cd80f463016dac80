"""The language lesson's boards of the model's two ends: the vectors that go in, and the text that comes out."""

import numpy as np
from scipy.special import softmax

from rnnviz.charts import coloured_text
from rnnviz.charts.board import Board, Chart, Json
from rnnviz.charts.coloured_text import SURPRISE, UNKNOWN, Marks, glyph, named, spans
from rnnviz.charts.equations import equation
from rnnviz.charts.marks import axis, frame, points
from rnnviz.charts.theme import BLUE, GREEN, INK, PURPLE, VERMILION
from rnnviz.charts.veil import veiled_html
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
    return Chart("embedding", "Where each character lies", summary, traces, frame(x, y))


def embedding_board(settings: Settings, embedding: Embedding) -> Board:
    sentence = (
        f"The <b>embedding</b> of a character is a vector of {embedding.vectors.shape[1]} numbers. These two "
        f"directions hold only <b>{percent(embedding.explained)}</b> of the variance of those vectors."
    )
    return Board([embedding_chart(embedding)], '"embedding" 1fr / 1fr', sentence)


def writing_board(settings: Settings, writing: Writing) -> Board:
    prompt, forecast, temperature = settings.passage, writing.forecast, settings.temperature
    start = max(len(prompt) - PROMPT_SHOWN, prompt.rfind("\n", 0, -1) + 1)
    shown, cut, own = prompt[start:] + writing.text, len(prompt) - start, forecast.surprise[len(prompt) :]
    values = np.append(np.full(cut, np.nan), own)
    marks: Marks = {"font-weight:700;": range(cut), UNKNOWN: np.flatnonzero(~forecast.known[start : len(prompt)])}
    body = spans(shown[:cut], values, SURPRISE, marks) + veiled_html(spans(writing.text, own, SURPRISE, {}))
    sentence = (
        f"At <b>temperature</b> {exact(temperature)}, the model's own text has a mean surprise of "
        f"<b>{fixed(mean_bits(own))}</b> bits. <b>{percent((own > np.log2(100)).mean())}</b> of its characters are "
        "unlikely."
    )
    p = forecast.probabilities[:-1]
    top, tempered = int(p.argmax()), softmax(np.log(p) / temperature)
    title, first = "What it writes, coloured by surprise", named(forecast.alphabet.characters[top])
    return Board(
        [coloured_text.panel("written", title, shown, values, SURPRISE, body, (14, 120))],
        '"written" 1fr / 1fr',
        sentence,
        "The model goes on from the words in bold. A character is unlikely if its probability was under 1%."
        + unknown_note(forecast.known),
        equation(
            rf"p = \operatorname{{softmax}}(z / {exact(temperature)})_k",
            f"= {readable(tempered[top])}",
            caption=f"z holds the logits for the first character, and k stands for {first}. At temperature 1, p is "
            f"{readable(p[top] / p.sum())}.",
        ),
    )
