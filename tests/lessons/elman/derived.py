import numpy as np

from rnnviz.lessons.elman import word_tree
from tests.lessons.sentences import first


def elman_words(shown):
    wrong, tree = shown.result.misplaced, word_tree.grown(shown.result.word_states[0])
    return [wrong[0], len(shown.result.words), np.sum(wrong == 0), len(word_tree.classes_found(tree)), 9]


def elman_letters(shown):
    """A text that leaves the language has no circle from there on."""
    surprise, allowed = shown.result.text_surprise[0], shown.curves("letters")["knowing the language"][1]
    stream = np.median(shown.result.surprise, axis=0)
    return [surprise.mean(), first(surprise, np.isnan(allowed)), stream[0], stream[1:].max()]


DERIVED = {"letters": elman_letters, "words": elman_words}
