"""Reads a lecture from Markdown. Each `##` heading starts a step; docs/guides.md describes the format."""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from markdown_it.tree import SyntaxTreeNode

from rnnviz.core.lecture import Choice, Lecture, Step
from rnnviz.core.settings import quoted
from rnnviz.lectures.markdown import MARKDOWN
from rnnviz.lessons import LESSONS

CHECKBOX = re.compile(r"<p>\s*\[([ xX]?)\]\s*|\[([ xX]?)\]\s*")


@dataclass
class _Section:
    """A heading and the blocks under it, with the notes and the mistakes that are found as they are rendered."""

    heading: SyntaxTreeNode | None
    blocks: list[SyntaxTreeNode] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def complain(self, block: SyntaxTreeNode, problem: str) -> None:
        self.problems.append(f"Line {_line_of(block)}: {problem}")

    def html(self, blocks: list[SyntaxTreeNode]) -> str:
        rendered = ""
        for block in blocks:
            found: dict[str, list[str]] = {"notes": self.notes, "problems": []}
            rendered += MARKDOWN.renderer.render(block.to_tokens(), MARKDOWN.options, found)
            for problem in found["problems"]:
                self.complain(block, problem)
        return rendered.strip()

    def title(self) -> str:
        return self.html(self.heading.children) if self.heading else ""


def _line_of(block: SyntaxTreeNode | None) -> int:
    return block.map[0] + 1 if block and block.map else 1


def _is_task_list(block: SyntaxTreeNode) -> bool:
    firsts = [next((node.content for node in item.walk() if node.type == "inline"), "") for item in block.children]
    return block.type.endswith("_list") and all(map(CHECKBOX.match, firsts))


def _choice(section: _Section, item: SyntaxTreeNode) -> Choice:
    html = section.html(item.children[0].children)
    box = CHECKBOX.match(html)
    return Choice(html[box.end() :], "x" in box[0].lower()) if box else Choice(html, False)


def _step(section: _Section) -> Step:
    links = [node for block in section.blocks for node in block.walk() if node.type == "experiment"]
    for extra in links[1:]:
        section.complain(extra, "A step has one link. Put a `##` heading before this one.")
    link = links[0].meta if links else {"lesson": "", "query": "", "focus": ""}
    lesson = link["lesson"].lower()
    if links and lesson not in LESSONS:
        section.complain(links[0], f"There is no lesson {quoted(lesson)}. Choose from {', '.join(LESSONS)}.")
    rule = next((at for at, block in enumerate(section.blocks) if block.type == "hr"), len(section.blocks))
    before, after = section.blocks[:rule], section.blocks[rule + 1 :]
    return Step(
        section.title(),
        _line_of(section.heading),
        section.html([block for block in before if not _is_task_list(block)]),
        section.html(after),
        [_choice(section, item) for block in filter(_is_task_list, before) for item in block.children],
        section.notes,
        lesson if lesson in LESSONS else "",
        dict(parse_qsl(link["query"], keep_blank_values=True)),
        re.findall(r"[\w-]+", link["focus"]),
        section.problems,
    )


def read_lecture(text: str) -> Lecture:
    """The lecture in a Markdown text. A mistake is noted in its step's `problems`, and spoils no other step."""
    sections = [opening := _Section(None)]
    for block in SyntaxTreeNode(MARKDOWN.parse(text)).children:
        if block.tag == "h2":
            sections.append(_Section(block))
        elif block.tag == "h1" and len(sections) == 1 and not opening.heading:
            opening.heading = block
        else:
            sections[-1].blocks.append(block)
    return Lecture(opening.title(), opening.html(opening.blocks), [*map(_step, sections[1:])], opening.problems)
