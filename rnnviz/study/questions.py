"""Every lesson's self-check questions, by topic. A kind of question draws its numbers and computes its answer."""

from collections.abc import Callable
from random import Random

from rnnviz.core.study import Question
from rnnviz.lessons import entries

TOPICS: dict[str, list[Callable[[Random], Question]]] = {}
for _topic, _kinds in entries("study", "QUESTIONS"):
    TOPICS.setdefault(_topic, []).extend(_kinds)


def drawn(kind: Callable[[Random], Question], dice: Random) -> Question:
    while not (question := kind(dice)).fair:
        pass
    return question


def nth_question(topic: str | None, seed: int, index: int) -> Question:
    """Goes through the topic's kinds of question in turn, or through all kinds."""
    kinds = TOPICS[topic] if topic else [kind for each in TOPICS.values() for kind in each]
    return drawn(kinds[index % len(kinds)], Random(f"{seed} {index}"))
