import numpy as np


def word_named(shown):
    """The positions of the words that the sentence quotes."""
    return [f"“{word}”" in shown.board["sentence"] for word in shown.result.words]


def bidirectional_stream(shown):
    before, now = shown.result.streamed[1, [max(-2, -len(shown.result.words)), -1], :-1]
    words, tags = np.arange(len(now)), now.argmax(axis=1)
    moved = np.abs(now - before).sum(axis=1) / 2
    most = words[moved == moved.max(initial=0)]
    return [1, 14, before[most, tags[most]], now[most, tags[most]], np.sum(moved > 0.1) - 1]


def bidirectional_influence(shown):
    later = np.triu(100 * shown.result.influence, 1)[:, word_named(shown)]
    return [1, 14, later.max(axis=2)]


def bidirectional_beliefs(shown):
    """Each model's probability of the tag that the bidirectional one gives."""
    beliefs = shown.result.beliefs[:, word_named(shown)]
    return [1, 14, beliefs[:, np.arange(beliefs.shape[1]), beliefs[1].argmax(axis=1)]]


DERIVED = {
    "beliefs": bidirectional_beliefs,
    "influence": bidirectional_influence,
    "stream": bidirectional_stream,
    "noun": bidirectional_beliefs,
}
