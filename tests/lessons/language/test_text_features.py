import io
import re
import tokenize

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnviz.lessons.language import text_features
from rnnviz.lessons.language.units import probe_text


def digits(values):
    return "".join(str(int(value)) for value in values)


def test_position_in_the_line():
    assert digits(text_features.line_position("ab\n\ncde")) == "1200123"


def test_an_apostrophe_opens_nothing_and_a_quote_ends_with_its_line():
    assert digits(text_features.inside_quotes("it's 'a\nb")) == "000001100"


def test_quotes_and_brackets_are_where_pythons_tokenizer_finds_them():
    source = probe_text("python") + 'x = [r"(\\"", 1]  # it\'s "(\n'
    starts = np.cumsum([0, *map(len, source.splitlines(keepends=True))])
    quotes, opened = np.zeros((2, len(source)))
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        start = starts[token.start[0] - 1] + token.start[1]
        if token.type == tokenize.STRING:
            quotes[start + token.string.startswith("r") : start + len(token.string) - 1] = 1
        elif token.type == tokenize.OP:
            opened[start] = (token.string in "([{") - (token.string in ")]}")
    np.testing.assert_array_equal(text_features.inside_quotes(source), quotes)
    np.testing.assert_array_equal(text_features.inside_brackets(source), opened.cumsum() > 0)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.text("ab #\n", max_size=12), st.sampled_from(["#.*", "a|bb", "^ +", r"\ba\w*", r"a\n", "[^a]"]))
def test_a_pattern_marks_what_pythons_engine_would(text, pattern):
    so_far = [text[text.rfind("\n", 0, end) + 1 : end + 1] for end in range(len(text))]
    expected = [bool(re.search(rf"(?:{pattern})\Z", line)) for line in so_far]
    assert text_features.ends_a_match(text, pattern).tolist() == expected


@pytest.mark.parametrize("pattern", ["(a*)*b", "(a|aa)+b", "(.*a)*.*.*.*.*b"])
def test_a_pattern_that_would_backtrack_for_ever_is_answered(pattern):
    assert digits(text_features.ends_a_match("a" * 999 + "b", pattern)) == "0" * 999 + "1"


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("(a", "unclosed group"), ("a)(b", "unopened group"), (r"(a)\1", "backreferences"), ("(a{99}){99}", "counts")],
)
def test_a_bad_pattern_is_refused_with_its_cause(pattern, cause):
    with pytest.raises(ValueError, match=cause):
        text_features.ends_a_match("a", pattern)


def test_correlations_are_pearsons_and_zero_for_a_constant():
    values = np.random.default_rng(0).normal(size=(30, 4)) * [1, 1, 5, 0] + 3
    found = text_features.correlations(values[:, 1:], values[:, 0])
    np.testing.assert_allclose(found, [*np.corrcoef(values[:, :3].T)[0, 1:], 0], atol=1e-12)
