import numpy as np


def seq2seq_string(shown):
    answer = shown.result.letters[::-1]
    return [1, 18, len(answer), [sum(map(str.__eq__, answer, output)) for output in shown.result.outputs]]


def seq2seq_bottleneck(shown):
    return [y[x == shown.settings.steps] for x, y in shown.curves("length").values()]


def seq2seq_alignment(shown):
    length = len(shown.result.letters)
    return [1, 18, length, sum(row.argmax() + place == length - 1 for place, row in enumerate(shown.result.attention))]


def seq2seq_size(shown):
    return [np.median(shown.result.reach, axis=1)]


DERIVED = {"alignment": seq2seq_alignment, "size": seq2seq_size}
DERIVED |= {"bottleneck": seq2seq_bottleneck, "string": seq2seq_string}
