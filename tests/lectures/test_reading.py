import re

import pytest

from rnnviz.lectures.glossary import glossary
from rnnviz.lectures.reading import read_lecture

WEEK = """# Week 13: recurrent networks
Welcome.

## What is left after five steps?
/scalar?w=0.5&steps=5#chain,w

Each step back multiplies the gradient by $w$.

- [ ] About half
- [x] About *3%*

---
It is $0.5^5$.

<!-- Ask the back row. -->

## A slide of text
See https://example.org/flow-chart
"""


def test_every_part_of_a_step_is_read():
    lecture = read_lecture(WEEK)
    first, second = lecture.steps
    assert (lecture.title, lecture.introduction) == ("Week 13: recurrent networks", "<p>Welcome.</p>")
    assert (first.title, first.line) == ("What is left after five steps?", 4)
    assert (first.lesson, first.query, first.focus) == ("scalar", {"w": "0.5", "steps": "5"}, ["chain", "w"])
    assert first.text == "<p>Each step back multiplies the gradient by <math><mi>w</mi></math>.</p>"
    assert first.choices == [("About half", False), ("About <em>3%</em>", True)]
    assert "<msup>" in first.afterwards and "back row" not in first.afterwards
    assert first.notes == ["Ask the back row."]
    assert second.lesson == "" and "flow-chart" in second.text
    assert not first.problems and not second.problems


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("/scalar", "https://rnnviz.example.edu:8501/course/scalar"),
        ("/scalar?w=0.5&steps=5#chain,w", "  <http://localhost/Scalar/?w=0.5&steps=5#chain,w>  "),
        ("[x]", "[X]"),
        ("- [", "* ["),
    ],
)
def test_other_spellings_read_the_same(old, new):
    assert read_lecture(WEEK.replace(old, new)) == read_lecture(WEEK)


def test_blank_lines_are_not_needed():
    loose, tight = (read_lecture(text).steps[0] for text in (WEEK, WEEK.replace("\n\n", "\n")))
    assert vars(loose) | {"line": 0} == vars(tight) | {"line": 0}


@pytest.mark.parametrize(
    "typed",
    [
        "<script>alert(1)</script>",
        "<div\nonclick='x'>",
        "a <img src=x onerror=alert(1)> b",
        "<!-- a --><img src=x>",
        "<!-- never closed <img src=x>",
        r"$\text{<img src=x>}$",
        "[a](javascript:alert(1))",
        "[a](JaVa&#x09;Script:alert(1))",
        "[a](data:text/html,x)",
        "<javascript:alert(1)>",
        "![a](https://example.org/a.png)",
    ],
)
def test_typed_html_stays_text_and_swallows_no_step(typed):
    first, second = read_lecture(f"## {typed.splitlines()[0]}\n{typed}\n## Next\n").steps
    assert not re.search(r'<(script|div|img)|href="(?!https://)', first.title + first.text)
    assert second.title == "Next"


@pytest.mark.parametrize(
    ("mistake", "named"), [("/scaler?w=2", "scaler"), (r"$\frac{1$", "frac"), ("/flow\n/scalar", "one link")]
)
def test_a_mistake_names_its_line_and_spoils_no_other_step(mistake, named):
    first, second = read_lecture(f"## One\n\n{mistake}\n\n## Two\n/flow\n").steps
    (problem,) = first.problems
    assert problem.startswith(f"Line {3 + mistake.count(chr(10))}:") and named in problem
    assert second.lesson == "flow" and not second.problems


def test_the_glossary_defines_each_spelling_once():
    entries = glossary().steps
    spellings = [spelling.lower() for entry in entries for spelling in entry.title.split(", ")]
    assert len(set(spellings)) == len(spellings)
    assert all(re.fullmatch(r"[a-z0-9 -]+", spelling) for spelling in spellings)  # they go into a pattern
    assert all(entry.text and not entry.problems for entry in entries)
