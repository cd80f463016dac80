"""What the boards of the bidirectional lesson share: the word in focus, the sentence about it, and its equations."""

from html import escape

import numpy as np

from rnnviz.charts.board import noticed
from rnnviz.charts.equations import equation, folded
from rnnviz.charts.theme import CELL_COLOURS, GREEN, ORANGE, PURPLE
from rnnviz.core.notation import fixed, percent
from rnnviz.lessons.bidirectional.experiment import Result, unfamiliar
from rnnviz.lessons.bidirectional.sentences import AMBIGUOUS, MOST_WORDS, TAGS, VOCABULARY, WORD_SENSES, difference

TITLES = ("Forward only", "Bidirectional")  # by model
COLOURS = (CELL_COLOURS["lstm"], PURPLE)  # by model, and by direction
SENSE_COLOURS = dict(zip(WORD_SENSES, (GREEN, ORANGE), strict=True))
ADVICE = f"Use 1 to {MOST_WORDS} words from the list below."


def focus(result: Result) -> int:
    """The word that the two models differ on most: one with two senses, if there is any."""
    return int(np.argmax(difference(*result.beliefs) + 2 * np.isin(result.words, AMBIGUOUS)))


def with_notices(result: Result, sentence: str) -> str:
    return noticed(result.notice, noticed(unfamiliar(result.words), sentence), ADVICE)


def comparison(result: Result) -> str:
    at = focus(result)
    forward, both = result.beliefs[:, at]
    tag = both.argmax()
    sentence = (
        f"The <b>bidirectional</b> RNN tags “{result.words[at]}” as “{TAGS[tag]}” with probability "
        f"<b>{percent(both[tag])}</b>. The forward RNN gives that tag <b>{percent(forward[tag])}</b>."
    )
    return sentence + " No word here has two meanings: try “bat”." * set(result.words).isdisjoint(AMBIGUOUS)


def worked(result: Result) -> str:
    at = focus(result)
    t, tag = at + 1, result.beliefs[1, at].argmax()
    forward, backward = (
        rf"\textcolor{{lstm}}{{h_{{{t}}}^\rightarrow}}",
        rf"\textcolor{{purple}}{{h_{{{t}}}^\leftarrow}}",
    )
    ahead, back = escape(" ".join(result.words[:t])), escape(" ".join(reversed(result.words[at:])))
    states = forward, f"[{forward}, {backward}]"
    captions = f"The forward state has read “{ahead}”.", f"The backward state has read “{back}”."
    lines = [
        equation(
            rf"\text{{{title}:}}",
            rf"P(\text{{{TAGS[tag]}}}) = \operatorname{{softmax}}(W\,{state} + b)_\text{{{TAGS[tag]}}}",
            f"= {fixed(belief[tag])}",
            caption=caption,
        )
        for title, state, belief, caption in zip(TITLES, states, result.beliefs[:, at], captions, strict=True)
    ]
    groups = [f"<p><b>{kind.capitalize()}:</b> {', '.join(words)}</p>" for kind, words in VOCABULARY.items()]
    return "".join(lines) + folded("The words that the models know", "".join(groups))
