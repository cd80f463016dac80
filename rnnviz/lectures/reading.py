"""Reads a lecture from Markdown. Each `##` heading starts a step; docs/guides.md describes the format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rnnviz.core.lecture import Choice, Lecture, Step
from rnnviz.lectures.links import BULLET, Link, link_alone, link_among_words, markdown_link_alone
from rnnviz.lectures.markdown import references_in, rendered
from rnnviz.lectures.outline import CHOICE, RULE, Line, Section, sections_of
from rnnviz.lessons import LESSONS

MOST_STEPS, MOST_LINES, MOST_FENCES = 300, 8000, 600
MOST_SIGNS = 20_000  # The parser's time goes with these, and hardly with the words between them.
SIGN = re.compile(r"[\[\]!*_`<>$|&\\]|(?<!\S)(?:[-+]|\d++[.)])(?!\S)")
MOST_HTML = 3_000_000
# In one step. They bound what is quadratic in the parser.
MOST_STEP_LINES, MOST_STEP_CHARACTERS, MOST_SETTINGS = 300, 12_000, 60


@dataclass
class _Reader:
    """Turns one section's lines into HTML, and notes their mistakes in it."""

    section: Section
    references: dict[str, Any]

    def html(self, lines: Sequence[Line], inline: bool = False) -> str:
        html, problems = rendered("\n".join(line.text for line in lines), self.references, inline)
        for at, problem in problems:
            self.section.complain(lines[min(at, len(lines) - 1)].number, problem)
        return html

    def title(self) -> str:
        return self.html([self.section.heading], inline=True)

    def take_link(self) -> tuple[int, Link | None]:
        """The step's link and its line, which is left blank. A link in a sentence stays there."""
        section = self.section
        prose = [line for line in section.lines if not line.code]
        alone = [(line, link) for line in prose if (link := link_alone(line.text))]
        for line, _ in alone[1:]:
            section.complain(line.number, "A step has one link. Put a `##` heading before this one.")
        if not alone:
            dressed = [(at, link) for at, line in enumerate(prose) if (link := markdown_link_alone(line.text))]
            if len(dressed) == 1:  # several are a reading list, and one under a line of text is in its sentence
                alone = [(prose[at], link) for at, link in dressed if not at or not prose[at - 1].text.strip()]
        if alone:
            taken = {line for line, _ in alone}
            section.lines = [Line(line.number, "") if line in taken else line for line in section.lines]
            return alone[0][0].number, alone[0][1]
        for line in [section.heading, *section.lines]:
            if link := link_among_words(line.text):
                fix = "Put the lesson's link on a line of its own, outside any code block. In it, write a space as `+`."
                section.complain(line.number, fix)
                return line.number, link
        return 0, None

    def split_choices(self, lines: list[Line]) -> tuple[list[Line], list[Choice]]:
        """The lines of text, and the choices. A choice goes on to the next blank line or bullet."""
        text: list[Line] = []
        items: list[tuple[str, list[Line]]] = []
        previous, in_choice = "", False
        for line in lines:
            box, bullet = CHOICE.match(line.text), BULLET.match(line.text)
            beside_a_choice = (bullet and not box) if in_choice else (box and BULLET.match(previous))
            if beside_a_choice and not line.code:
                self.section.complain(line.number - bool(box), "Start each choice with `- [ ]`, or with `- [x]`.")
            if box and not line.code:
                items.append((box["mark"].lower(), [Line(line.number, line.text[box.end() :].strip())]))
                text.append(Line(line.number, ""))
                in_choice = True
            elif in_choice := in_choice and bool(line.text.strip()) and not (bullet or line.code):
                items[-1][1].append(line)
            else:
                text.append(line)
            previous = line.text
        odd = [item for mark, item in items if mark not in ("", "x")]
        for item in odd:
            self.section.complain(item[0].number, "Mark a right choice with `[x]`, and a wrong one with `[ ]`.")
        if items and not any(mark for mark, _ in items):
            self.section.complain(items[0][1][0].number, "No choice is marked as right. Mark one with `[x]`.")
        return text, [Choice(self.html(item, inline=True), mark == "x") for mark, item in items]

    def step(self) -> Step:
        section = self.section
        link_line, link = self.take_link()
        for problem in link.problems() if link else []:
            section.complain(link_line, problem)
        if link and len(link.pairs) > MOST_SETTINGS:
            section.complain(link_line, f"The link has over {MOST_SETTINGS} settings. Copy it again from Share.")
        if not link or link.lesson not in LESSONS or len(link.pairs) > MOST_SETTINGS:
            link = Link("", [], [])
        rules = [at for at, line in enumerate(section.lines) if not line.code and RULE.fullmatch(line.text)]
        lines = [Line(line.number, "") if at in rules else line for at, line in enumerate(section.lines)]
        rule = rules[0] if rules else len(lines)
        if late := next((line for line in lines[rule:] if not line.code and CHOICE.match(line.text)), None):
            section.complain(late.number, "Move the choices above the `---`. What is below it comes with the result.")
        text, choices = self.split_choices(lines[:rule])
        return Step(
            self.title(),
            section.heading.number,
            self.html(text),
            self.html(lines[rule:]),
            choices,
            section.notes,
            link.lesson,
            dict(link.pairs),
            link.focus,
            section.problems,
            link_line,
        )

    def introduction(self) -> str:
        for line in self.section.lines:
            if not line.code and link_alone(line.text):
                self.section.complain(line.number, "This link is in no step. Put a `##` heading before it.")
        return self.html(self.section.lines)


def _refuse_past(most: int, count: int, what: str) -> None:
    if count > most:
        raise ValueError(f"The lecture has {count:,} {what}, and the limit is {most:,}. Split it into several files.")


def _cut_if_too_long(section: Section) -> None:
    characters = sum(len(line.text) for line in [section.heading, *section.lines])
    if len(section.lines) > MOST_STEP_LINES or characters > MOST_STEP_CHARACTERS:
        limits = f"{MOST_STEP_LINES} lines or {MOST_STEP_CHARACTERS:,} characters"
        section.complain(
            max(1, section.heading.number), f"This has over {limits}, and is left out. Split it with `##`."
        )
        section.heading, section.lines = Line(section.heading.number, section.heading.text[:100]), []


def _padding(section: Section) -> int:
    """At most so many cells are added to the short rows of a table."""
    bars = [line.text.count("|") for line in section.lines]
    return max(bars, default=0) * len(bars) - sum(bars)


def read_lecture(text: str) -> Lecture:
    """The lecture in a Markdown text. A mistake is noted in its step's `problems`, and spoils no other step.

    Raises a ValueError only past a limit on the whole.
    """
    if (lines := text.count("\n")) > MOST_LINES:
        _refuse_past(MOST_STEPS, len(re.findall("(?m)^##(?!#)", text)), "steps")
        _refuse_past(MOST_LINES, lines, "lines")
    _refuse_past(MOST_FENCES, len(re.findall("```+|~~~+", text)), "code fences")
    signs = len(SIGN.findall(text))
    _refuse_past(MOST_SIGNS, signs, "signs of Markdown, such as * [ $ and |")
    sections = sections_of(text)
    _refuse_past(MOST_STEPS, len(sections) - 1, "steps")
    for section in sections:
        _cut_if_too_long(section)
    _refuse_past(MOST_SIGNS, sum(map(_padding, sections)), "missing cells in its tables")

    references = references_in("\n".join(line.text for each in sections for line in each.lines if not line.code))
    opening, *readers = (_Reader(section, references) for section in sections)
    title, introduction, steps = opening.title(), opening.introduction(), []
    size = len(title + introduction)
    for reader in readers:
        steps.append(step := reader.step())
        size += sum(map(len, [step.title, step.text, step.afterwards, *(choice.html for choice in step.choices)]))
        _refuse_past(MOST_HTML, size, "characters or more once it is typeset")
    if not steps and (lower := next((line for line in sections[0].lines if line.text.startswith("###")), None)):
        sections[0].complain(lower.number, "A step's heading has two `#` signs. Write `##` here.")
    return Lecture(title, introduction, steps, sections[0].problems)
