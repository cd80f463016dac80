import json
import re
from dataclasses import asdict
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnviz.lectures.glossary import glossary
from rnnviz.lectures.reading import read_lecture

WEEK = """# Week 13: recurrent networks
Welcome.

## How much arrives after five steps?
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
LINK = "/scalar?w=0.5&steps=5#chain,w"
NO_LINES = {"line": 0, "link_line": 0}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def shown_to_the_class(lecture):
    return json.dumps([lecture.title, lecture.introduction, *(asdict(step) | {"notes": []} for step in lecture.steps)])


def test_every_part_of_a_step_is_read():
    lecture = read_lecture(WEEK)
    first, second = lecture.steps
    assert (lecture.title, lecture.introduction) == ("Week 13: recurrent networks", "<p>Welcome.</p>")
    assert (first.title, first.line) == ("How much arrives after five steps?", 4)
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
        ("- [", "["),
        ("- [", "•\t["),
        ("- [x]", r"1. \[ x \]"),
        ("\n", "\r"),
        ("\n", " \n    "),
        (" ", "\u00a0"),
        ("# Week", "\ufeff# Week"),
        ("steps?", "steps? ##"),
        ("\n---", "\n* * *"),
        ("\n---", "\n—"),
        ("<!-- Ask the back row. -->", "<!— Ask the back row. —>"),
        ("<!-- Ask the back row. -->", r"\<\!-- Ask the back row. \--\>"),
        ("<!-- Ask the back row. -->", "<-- Ask the back row. -->"),
        ("&steps", "&amp;steps"),
        ("&steps", r"\&steps"),
        ("&steps", "&present=1&embed=true&steps"),
        ("/scalar?", "/scalar&"),
        ("/scalar", "localhost:8501/scalar"),
        ("/scalar", "/course/rnn/scalar"),
        ("/scalar", "scalar"),
        (LINK, f"- {LINK}"),
        (LINK, f"`{LINK}`"),
        (LINK, f"> **{LINK}**"),
        (LINK, f"[Open it](https://example.edu{LINK})"),
    ],
)
def test_other_spellings_read_the_same(old, new):
    assert read_lecture(WEEK.replace(old, new)) == read_lecture(WEEK)


def test_blank_lines_are_not_needed():
    loose, tight = (read_lecture(text).steps[0] for text in (WEEK, WEEK.replace("\n\n", "\n")))
    assert vars(loose) | NO_LINES == vars(tight) | NO_LINES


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
        "[a](//example.org/a)",
        "[a]\n\n[a]: javascript:alert(1)",
        "![a](https://example.org/a.png)",
    ],
)
def test_typed_html_stays_text_and_swallows_no_step(typed):
    first, second = read_lecture(f"## {typed.splitlines()[0]}\n{typed}\n## Next\n").steps
    assert not re.search(r'<(script|div|img)|href="(?!https://)', first.title + first.text)
    assert second.title == "Next"


@pytest.mark.parametrize(
    ("mistake", "line", "named"),
    [
        ("/scaler?w=2", 3, "`scalar`"),
        ("https://example.edu/course/scaler?w=2", 3, "`scalar`"),
        ("http://localhost:8501/nothing", 3, "Choose from recurrence"),
        ("/scalar?w=2&w=3", 3, "twice"),
        ("/scalar?" + "&".join(f"a{at}=1" for at in range(61)), 3, "Share"),
        ("/flow\n/scalar", 4, "one link"),
        ("Open /scalar?w=2 now.", 3, "line of its own"),
        ("/scalar and drag", 3, "line of its own"),
        ("/recurrence?sequence=two words", 3, "`+`"),
        ("```\n/scalar?w=2\n```", 4, "code block"),
        ("Some\nwords $\\frac{1$", 4, "equation"),
        ("$$\n\\nothing\n$$", 3, "nothing"),
        ("$$\nx = 1", 3, "each end"),
        ("Some\n$w is small", 4, "each end"),
        ("$ w $", 3, "no space"),
        (r"\(w\)", 3, "`$x$`"),
        (r"$\def\a{\a\a}\a$", 3, "Write it out"),
        ("$" + "x" * 1001 + "$", 3, "1,000"),
        ("Words <!-- open", 3, "-->"),
        ("<!-- h1 -->\nh2 -->", 3, "several"),
        ("```python\nx = 1", 3, "not closed"),
        ("~~~\nx = 1\n```\nx\n```", 3, "not closed"),
        ("- [ ] a\n- [ ] b", 3, "`[x]`"),
        ("- [ ] a\n- [✓] b", 4, "`[x]`"),
        ("- a\n- [x] b", 3, "`- [ ]`"),
        ("- [x] a\n- b", 4, "`- [ ]`"),
        ("---\n- [x] a\n- [ ] b", 4, "above"),
        ("| a |\n|---|\n| ![b](b.png) |", 5, "images"),
        ("![b](data:image/png;base64,AAAA)", 3, "images"),
        ("- " * 30 + "a", 3, "fewer levels"),
        ("word " * 3000, 1, "12,000"),
        ("a\n" * 300, 1, "300 lines"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_names_its_line_and_spoils_no_other_step(mistake, line, named):
    rest = "## Two\n/flow\n\n$$\nx\n$$\n\n```\ncode\n```\n<!-- secret -->\n"
    lecture = read_lecture(f"## One\n\n{mistake}\n{rest}")
    first, second = lecture.steps
    (problem,) = first.problems
    assert problem.startswith(f"Line {line}:") and named in problem
    assert vars(second) | NO_LINES == vars(read_lecture(rest).steps[0]) | NO_LINES
    assert "secret" not in shown_to_the_class(lecture)


@pytest.mark.parametrize(("heading", "named"), [("##Two", "space"), ("# Two", "`##`")])
def test_a_heading_with_a_mistake_still_starts_its_step(heading, named):
    first, second = read_lecture(f"## One\n/scalar\n{heading}\n/flow").steps
    assert (second.title, second.lesson, first.problems) == ("Two", "flow", [])
    assert second.problems[0].startswith("Line 3:") and named in second.problems[0]


def test_a_link_among_words_still_plays_and_one_before_the_steps_is_named():
    lecture = read_lecture("# Week\n/flow\n## See /scalar?w=2\n")
    assert lecture.problems[0].startswith("Line 2:") and lecture.steps[0].query == {"w": "2"}


@pytest.mark.parametrize(
    "text",
    [
        "https://en.wikipedia.org/wiki/LSTM",
        "https://www.youtube.com/watch?v=abc",
        "See [this](/flow?steps=9), and/or that.",
        "- [Flow](/flow?steps=9)\n- [Gates](/gates?task=count)",
        r"It costs $5, or 6$, or \$x.",
        "Write `<!-- note -->`, and h1 --> h2.",
        "[1] Hochreiter and Schmidhuber\n\n- [a](https://example.org)",
        "```python\n## a comment\n# another\n---\n- [x] a\n```",
        "```markdown\n## A step\nWords\n```",
    ],
)
def test_what_only_looks_like_a_part_of_a_step_is_text(text):
    (step,) = read_lecture(f"## One\n{text}\n").steps
    assert step.text and not (step.lesson or step.problems or step.notes or step.choices or step.afterwards)


def test_a_list_stays_apart_from_the_choices_and_a_choice_may_wrap():
    (step,) = read_lecture("## One\n- a fact\n\n- [x] one\n  more\n<!-- a note -->\n- [ ] two\n\nSo?").steps
    assert step.choices == [("one\nmore", True), ("two", False)] and not step.problems
    assert "a fact" in step.text and "So?" in step.text


def test_front_matter_and_a_fence_around_the_file_are_passed_over():
    for text in (f"---\ntitle: Week\n---\n{WEEK}", f"```markdown\n{WEEK}```\n"):
        lecture = read_lecture(text)
        assert lecture.introduction == "<p>Welcome.</p>" and text.split("\n")[lecture.steps[0].link_line - 1] == LINK


def test_a_link_may_be_defined_in_another_step():
    assert 'href="https://example.org"' in read_lecture("## a\n[b]\n## c\n[b]: https://example.org").steps[0].text


def test_the_dots_and_the_ampersands_of_a_link_are_its_own():
    (step,) = read_lecture("## a\n/gates?sequence=a.%3F+..&noise=1&not=...").steps
    assert step.query == {"sequence": "a.? ..", "noise": "1", "not": "..."}


@pytest.mark.parametrize(
    "text",
    [
        "<!-- secret",
        "Words <!-- secret\n\nsecret --> more",
        "<!-- secret\n\n- [x] secret\n---\nsecret",
        "<!-- secret ->",
        "<!- secret ->",
        "<!-- secret\n<!-- secret -->",
        "<!-- h1 --> secret -->",
        "<!-- h1 --> secret --> Words",
        "<!-- h1 -->\nsecret -->",
        "<!--\n## secret\n/flow\n-->",
        "- [x] a <!-- secret -->",
        "| a |\n|---|\n| b | <!-- secret | secret --> |",
        "![<!-- secret -->](a.png)",
        "$x <!-- secret $ -->",
        "it`s <!-- `secret` -->",
        "`a`<!-- secret `b` -->",
        "```\ncode\n<!-- secret -->",
        "        <!-- secret -->",
    ],
)
def test_a_note_never_reaches_the_class(text):
    lecture = read_lecture(f"## One <!-- secret -->\n{text}\n## Two\nWords <!-- secret -->")
    assert "secret" not in shown_to_the_class(lecture)
    assert [step.title for step in lecture.steps] == ["One", "Two"] and lecture.steps[1].text == "<p>Words</p>"


def test_an_arrow_in_the_words_after_a_note_hides_nothing():
    (step,) = read_lecture("## One\n<!-- a note -->\nFrom h1 --> h2").steps
    assert "From h1" in step.text and step.notes == ["a note"] and not step.problems


def test_a_mistake_in_a_hidden_answer_does_not_give_it_away():
    (step,) = read_lecture("## One\n- [x] a\n\n---\nIt is $0.03125 \\foo$.").steps
    assert step.problems[0].startswith("Line 5") and "0.03125" not in step.problems[0]


class Markup(HTMLParser):
    """Fails at an element or an attribute that could run or fetch anything."""

    ELEMENTS = r"m\w+|math|p|a|em|strong|code|pre|span|[ou]l|li|blockquote|h[1-6r]|br|t(able|head|body|[rhd])"

    def handle_starttag(self, tag, attributes):
        assert re.fullmatch(self.ELEMENTS, tag) and tag not in ("meta", "marquee", "map")
        for name, value in attributes:
            assert not re.match("on|src", name) and "url(" not in (value if name == "style" else "")
            assert name != "href" or urlsplit(urljoin("https://example.org/", value)).scheme in ("http", "https")


@pytest.mark.parametrize("address", ["/javascript:alert(1)", "/data:text/html,a", "/%6Aavascript:a", "./a:b"])
def test_a_relative_link_stays_relative(address):
    html = read_lecture(f"## a\n[b]({address})").steps[0].text
    assert "href" in html
    Markup().feed(html)


PIECES = [
    *"\n\n\n $$`*_[]()<>|\\#!&{}\"'x/-",
    *("$$", "```", "~~~", "---", "- ", "- [x] ", "- [ ] ", "> ", "|-|\n", "<!--", "-->", "![a](", "[a](", "[a]: "),
    *("/scalar?w=2", "javascript:a", "/javascript:a", "<script>", "<img src=x onerror=a>", "&lt;", "\u2028", "\0"),
    *(r"$\text{", r"$\color{", r"$\operatorname{", r"$\href{", r"$\textcolor{", "}$", "}{x}$", '" onclick="a'),
]
jumble = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@seeded
@given(jumble, jumble, jumble)
def test_any_text_gives_safe_html_and_problems_with_real_lines(title, introduction, body):
    text = f"# {title}\n{introduction}\n## {title}\n{body}"
    lecture = read_lecture(text)
    problems, parts = [*lecture.problems], [lecture.title, lecture.introduction]
    for step in lecture.steps:
        problems += step.problems
        parts += [step.title, step.text, step.afterwards, *(choice.html for choice in step.choices)]
    for part in parts:
        Markup().feed(part)
    assert all(1 <= int(re.match(r"Line (\d+): ", each)[1]) <= text.count("\n") + 1 for each in problems)


@seeded
@given(jumble, jumble)
def test_whatever_a_step_holds_its_note_stays_hidden_and_its_neighbours_whole(before, after):
    lecture = read_lecture(f"{WEEK}## Middle\n{before} <!-- secret --> {after}\n{WEEK[WEEK.index('##') :]}")
    expected = [vars(step) | NO_LINES for step in read_lecture(WEEK).steps]
    assert [vars(step) | NO_LINES for step in (*lecture.steps[:2], *lecture.steps[-2:])] == 2 * expected
    assert "secret" not in shown_to_the_class(lecture) or "`<!--" in before


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("## a\n/scalar?w=2\n" * 10_000, "10,000 steps"),
        ("## a\n" * 301, "301 steps"),
        ("## a" + "\na" * 8001, "lines"),
        ("## a\n" + "$a$ " * 10_001, "signs"),
        ("## a\n" + "```\n" * 601, "fences"),
        ("## a\n" + "|a" * 200 + "\n" + "|-" * 200 + "\n|a" * 200, "cells"),
        ("## a\n[a]: /" + "b" * 1900 + "\n\n" + "[a] " * 2000, "typeset"),
    ],
    ids=lambda value: value[:12],
)
def test_past_a_limit_the_whole_is_refused(text, named):
    with pytest.raises(ValueError, match=f"{named}.*limit"):
        read_lecture(text)


def test_the_glossary_defines_each_spelling_once():
    entries = glossary().steps
    spellings = [spelling.lower() for entry in entries for spelling in entry.title.split(", ")]
    assert len(set(spellings)) == len(spellings)
    assert all(re.fullmatch(r"[a-z0-9 -]+", spelling) for spelling in spellings)  # they go into a pattern
    assert all(entry.text and not entry.problems for entry in entries)
