"""Cuts a lecture's text into steps and takes out the notes, before any Markdown is parsed.

So a comment, a code block or a list that is left open cannot swallow the next step, or show a note to the class.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rnnviz.lectures.links import link_alone

MOST_PROBLEMS = 8  # that are named for one step
# A word processor turns -- into a dash, and its Markdown puts a backslash before a sign.
OPENS = r"(?:\\?<|&lt;) ?\\?! ?(?:\\?[-–—]){1,3}|^<--(?=.*-->$)"
CLOSES = re.compile(r"(?:\\?-\\?-|[–—]-?)!?(?:\\?>|&gt;)(?P<ends_line>(?=[ \t]*+$))?", re.M)
COMMENT = re.compile(rf"`<!--[^`\n]*+`|`[^`<\n]*+`|(?P<opens>{OPENS})", re.M)  # in backticks it is code
HEADING = re.compile(r"^[^\S\n]*+(?P<level>##(?!#)|#(?=[^\S\n]))(?P<title>.*)", re.M)
FENCE = re.compile(r"[\s>]*+(?:[-*+] +|\d+[.)] +)?(?P<marks>`{3,}+|~{3,}+)(?P<language>[^`]*)")
RULE = re.compile(r"\s*+\\?(?:(?:[-*_]\s*+){3,}+|-?[–—][-–—\s]*+)")
CHOICE = re.compile(
    r"\s*+(?:(?:[-*+•–]|\d+[.)])\s*+|(?=\\?\[[\sxX]*+\\?\]))"  # with no bullet, only [ ] and [x] count
    r"\\?\[\s*+(?P<mark>[^\d\s\\\]]?)\ufe0f?\s*+\\?\](?![(\[:])\s*+"
)
FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:[ \t].*\n)*+)++---$", re.M)


class Line(NamedTuple):
    number: int
    text: str
    code: bool = False  # in a code block, or one of its fences


@dataclass
class Section:
    """A heading and the lines under it."""

    heading: Line
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    mistakes: dict[tuple[int, str], None] = field(default_factory=dict)

    def complain(self, line: int, problem: str) -> None:
        self.mistakes[line, problem] = None

    @property
    def problems(self) -> list[str]:
        return [f"Line {line}: {problem}" for line, problem in sorted(self.mistakes)[:MOST_PROBLEMS]]


class _Note(NamedTuple):
    line: int
    text: str
    problem: str


def _note_end(text: str, start: int, limit: int) -> tuple[int, int, str]:
    """Where a note's words end, where its comment does, and any mistake. `limit` is the start of the next comment."""
    first = CLOSES.search(text, start, limit)
    step = next(
        (each for each in HEADING.finditer(text, first.end() if first else start, limit) if each[1] == "##"), None
    )
    end = step.start() if step else limit
    if not first:
        return end, end, "This note is not closed, so it hides what follows it. End it with `-->`."
    # An arrow in a note, as in h1 --> h2, does not close it. In doubt, more is hidden.
    arrows = list(CLOSES.finditer(text, first.start(), end))
    ends = [each for each in arrows if each["ends_line"] is not None] or arrows
    doubt = "This note has several `-->`, and hides all up to the last. Write an arrow as `→`." * (len(ends) > 1)
    return *ends[-1].span(), doubt


def _without_notes(text: str) -> tuple[str, list[_Note]]:
    """Every line keeps its number."""
    openings = [found for found in COMMENT.finditer(text) if found["opens"]]
    limits = [found.start() for found in openings] + [len(text)]
    kept, notes = [text[: limits[0]]], []
    line = 1 + kept[0].count("\n")
    for opening, limit in zip(openings, limits[1:], strict=True):
        words_end, end, problem = _note_end(text, opening.end(), limit)
        words = "\n".join(map(str.strip, text[opening.end() : words_end].strip().split("\n")))
        notes.append(_Note(line, words, problem))
        kept += ["\n" * text.count("\n", opening.start(), end), text[end:limit]]
        line += text.count("\n", opening.start(), limit)
    return "".join(kept), notes


def _starts_step(line: str) -> bool:
    return bool((found := HEADING.match(line)) and found["level"] == "##")


def _closing(lines: list[str], fences: dict[int, re.Match[str]], start: int) -> int | None:
    """The fence that closes the one at `start`. None if it is missing, even where that of a later step would fit."""
    later = [at for at, fence in fences.items() if at > start and fence["marks"].startswith(fences[start]["marks"])]
    if not later or fences[later[0]]["language"].strip():
        return None
    inside = lines[start + 1 : later[0]]
    if any(map(_starts_step, inside)):
        is_example = fences[start]["language"].strip() in ("markdown", "md")
        if len(later) % 2 == 0 or (not is_example and any(map(link_alone, inside))):
            return None
    return later[0]


def _lines(text: str, unclosed: list[int]) -> Iterator[Line]:
    """A code block that is left open ends before the next choice, rule or step, and its line goes in `unclosed`."""
    lines = text.split("\n")
    fences = {at: found for at, line in enumerate(lines) if (found := FENCE.fullmatch(line))}
    at = 0
    while at < len(lines):
        if at not in fences:
            yield Line(at + 1, lines[at])
            at += 1
            continue
        closing = _closing(lines, fences, at)
        end = (closing or at) + 1
        while not closing and end < len(lines) and end not in fences:
            if _starts_step(lines[end]) or RULE.fullmatch(lines[end]) or CHOICE.match(lines[end]):
                break
            end += 1
        yield from (Line(each + 1, lines[each], code=True) for each in range(at, end))
        if not closing:
            unclosed.append(at + 1)
            yield Line(end, fences[at]["marks"], code=True)
        at = end


def _unwrapped(text: str) -> str:
    """With plain spaces, and without invisible characters, front matter, or a code fence around the whole of it."""
    text = re.sub(r"\r\n?", "\n", re.sub("[\ufeff\u200b\x1a\0]", "", text)).replace("\xa0", " ").rstrip()
    if whole := re.fullmatch(r"(?s)```(?:markdown|md)?(\n\s*+#.*\n)```", text):
        text = whole[1]
    return FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)


def sections_of(text: str) -> list[Section]:
    """The opening, whose heading is the lecture's title, and then the steps."""
    text, notes = _without_notes(_unwrapped(text))
    sections, unclosed = [Section(Line(0, ""))], list[int]()
    for line in _lines(text, unclosed):
        if line.code or not (found := HEADING.match(line.text)):
            sections[-1].lines.append(line)
            continue
        heading = Line(line.number, re.sub(r"\s#++$", "", found["title"].rstrip()).strip())
        if found["level"] == "#" and len(sections) == 1 and not sections[0].heading.number:
            sections[0].heading = heading
            continue
        sections.append(Section(heading))
        if found["level"] == "#":
            sections[-1].complain(line.number, "Only the lecture's title has one `#`. Start a step with `##`.")
        elif found["title"][:1].strip():
            sections[-1].complain(line.number, "Put a space after `##`.")

    starts = [section.heading.number for section in sections[1:]]
    for number in unclosed:
        problem = "This code block is not closed. Repeat its three marks on a line below the code."
        sections[bisect(starts, number)].complain(number, problem)
    for note in notes:
        section = sections[bisect(starts, note.line)]
        section.notes += [note.text] * bool(note.text)
        if note.problem:
            section.complain(note.line, note.problem)
    return sections
