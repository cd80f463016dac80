"""One word of a sentence finds the word that it stands for: a query, keys, scores and weights."""

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import arrow, box, part, patch, svg, text
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.theme import GREY
from rnnviz.charts.veil import stand_in, veiled
from rnnviz.core.arrays import Array
from rnnviz.core.notation import exact, fixed, percent
from rnnviz.lessons.attention.example import PRONOUNS, SENTENCE, look_up
from rnnviz.lessons.attention.symbols import KEY, QUERY, VALUE, WEIGHT, K, Q, vector


def wide(word: str, scores: Array, weights: Array, verdict: str) -> str:
    """A column for each word."""
    (wanted, query), best = PRONOUNS[word], weights.argmax()
    x = {each: 420 + 142 * place for place, each in enumerate(SENTENCE)}
    asks = f"Query of “{word}”: it looks for {wanted}, {vector(query)}"
    parts = [
        veiled(patch(list(x.values())[best], 166, 132, 232, WEIGHT, 0.13, 8)),
        text(0, 74, "The sentence", 21, "start", bold=True),
        text(0, 120, "Key: how much (person, food)", 21, "start", KEY, bold=True),
        text(0, 160, "Score: the match, query · key", 21, "start", bold=True),
        text(0, 234, "Weight: softmax of the scores", 21, "start", bold=True),
        text(0, 260, "The weights add up to 100%.", 20, "start"),
        text(0, 304, "Output", 21, "start", VALUE, bold=True),
        veiled(text(354, 304, verdict, 21, "start", bold=True)),
        box(min(x[word], 956), 19, 480, 34, asks, QUERY, shade=0.15, size=21),
        arrow([(x[word], 36), (x[word], 55)], QUERY, 3),
    ]
    for (each, key), score, weight in zip(SENTENCE.items(), scores, weights, strict=True):
        height, stop = 92 * weight, "." * (each in ("apples", "them"))
        parts += [
            box(
                x[each], 74, 116, 38, each + stop, QUERY if each == word else GREY, size=25, shade=0.15 * (each == word)
            ),
            text(x[each], 120, vector(key), 22, colour=KEY, bold=True),
            veiled(
                text(x[each], 160, f"{query[0]}×{key[0]} + {query[1]}×{key[1]} = {exact(score)}", 19),
                patch(x[each], 280 - height / 2, 70, height, WEIGHT),
                text(x[each], 266 - height, percent(weight, 1), 21, bold=weight == weights.max()),
            ),
        ]
    blanks = stand_in(*(text(at, y, "?", 22, bold=True) for at in x.values() for y in (160, 240)))
    return svg(1200, 320, part("lookup", *parts, blanks))


def narrow(word: str, scores: Array, weights: Array, verdict: str) -> str:
    """A row for each word."""
    wanted, query = PRONOUNS[word]
    parts = [
        box(180, 16, 352, 28, f"Query of “{word}”: it looks for {wanted}, {vector(query)}", QUERY, shade=0.15, size=15),
        text(112, 46, "Key", 15, colour=KEY, bold=True),
        text(112, 63, "(person, food)", 14, colour=KEY),
        text(196, 46, "Score", 15, bold=True),
        text(196, 63, "query · key", 14),
        text(296, 46, "Weight", 15, bold=True),
        text(296, 63, "softmax", 14),
    ]
    for place, ((each, key), score, weight) in enumerate(zip(SENTENCE.items(), scores, weights, strict=True)):
        y, length = 88 + 27 * place, 84 * weight
        parts += [
            box(36, y, 64, 23, each, QUERY if each == word else GREY, size=15, outline=1.5),
            text(112, y, vector(key), 15, colour=KEY, bold=True),
            veiled(
                text(196, y, exact(score), 15),
                patch(236 + length / 2, y, length, 18, WEIGHT),
                text(240 + length, y, percent(weight, 1), 15, "start"),
            ),
        ]
    return svg(360, 266, part("lookup", *parts, veiled(text(180, 253, verdict, 15, bold=True))))


def worked(word: str, scores: Array, weights: Array) -> str:
    best = list(SENTENCE)[weights.argmax()]
    products = " + ".join(rf"{q} \cdot {k}" for q, k in zip(PRONOUNS[word][1], SENTENCE[best], strict=True))
    terms = [
        f"{'{}+' if place else '='} {coloured(fixed(weight, 3), WEIGHT)}\\,"
        + coloured(rf"v_{{\text{{{each}}}}}", VALUE)
        for place, (each, weight) in enumerate(zip(SENTENCE, weights, strict=True))
    ]
    shares = vector(weights, lambda weight: fixed(weight, 3))
    return (
        equation(rf"{Q} \cdot {K}", f"= {products}", f"= {exact(scores.max())}", caption=f"the score of “{best}”")
        + equation(rf"\operatorname{{softmax}}{vector(scores)}", f"= {coloured(shares, WEIGHT)}", caption="the weights")
        + equation(r"\text{output}", *terms, caption="a value v is the vector that a word passes on")
    )


def board(pronoun: str) -> Board:
    word = next(each for each in PRONOUNS if each.lower() == pronoun)
    scores, weights = look_up(word)
    best, share = list(SENTENCE)[weights.argmax()], percent(weights.max(), 1)
    sentence = (
        f"The key of “{best}” matches the query of “{word}” best. So <b>attention</b> gives “{best}” "
        f"<b>{share}</b> of the weight, however far away it is."
    )
    records: list[list[str | float]] = [["word", "score", "weight"]]
    records += [[each, float(scores[place]), float(weights[place])] for place, each in enumerate(SENTENCE)]
    picture = Picture(
        "lookup",
        f"Which word does “{word}” stand for?",
        sentence,
        wide(word, scores, weights, f"“{word}” gets information from each word by its weight: mostly from “{best}”."),
        records,
        narrow=narrow(word, scores, weights, f"“{word}” gets its information mostly from “{best}”."),
    )
    note = "The queries and keys are set by hand here. A real network learns them."
    return Board([picture], '"lookup" 1fr / 1fr', sentence, note, worked(word, scores, weights))
