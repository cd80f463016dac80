def seq2seq_string(shown):
    answer = shown.result.letters[::-1]
    return [1, 18, len(answer), [sum(map(str.__eq__, answer, output)) for output in shown.result.outputs]]


def seq2seq_bottleneck(shown):
    return [y[x == shown.settings.steps] for x, y in shown.curves("length").values()]


DERIVED = {"bottleneck": seq2seq_bottleneck, "string": seq2seq_string}
