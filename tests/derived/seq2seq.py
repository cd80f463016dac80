def seq2seq_string(shown):
    answer = shown.result.letters[::-1]
    return [1, 18, len(answer), [sum(map(str.__eq__, answer, output)) for output in shown.result.outputs]]


DERIVED = {"string": seq2seq_string}
