import numpy as np

from tests.lessons.sentences import first


def elman_words(shown):
    wrong = shown.result.misplaced
    return [wrong[0], len(shown.result.words), np.sum(wrong == 0)]


def elman_letters(shown):
    """A text that leaves the language has no circle from there on."""
    surprise, allowed = shown.result.text_surprise[0], shown.curves("letters")["a perfect predictor"][1]
    stream = np.median(shown.result.surprise, axis=0)
    return [surprise.mean(), first(surprise, np.isnan(allowed)), stream[0], stream[1:].max()]


DERIVED = {"letters": elman_letters, "words": elman_words}
