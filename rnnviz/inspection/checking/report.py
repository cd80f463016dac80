"""What `check` returns, and how it looks in a terminal, a notebook and a saved page."""

import os
import re
import textwrap
from dataclasses import dataclass
from html import escape
from pathlib import Path

from rnnviz.charts.theme import GREEN, GREY, VERMILION, faded
from rnnviz.core import output_files
from rnnviz.core.notation import counted

WIDTH = 100
PLAIN = str.maketrans({"∞": "inf"} | dict(zip("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-", strict=True)))  # for a Windows console
LESSONS = {
    "weights": "clipping",
    "input": "scalar",
    "overflow": "clipping",
    "future_leak": "bidirectional",
    "cut_gradient": "truncation",
    "reach": "flow",
}


@dataclass(frozen=True)
class Finding:
    name: str
    flagged: bool
    title: str
    text: str  # the evidence, the likely line and the fix, with code in backticks
    lesson: str  # the one that explains it
    value: float  # the measurement
    evidence: str
    line: str = ""  # "model.py, line 12: out = out[:, -1]"
    fix: str = ""


def passed(name: str, title: str, evidence: str, value: float = 0) -> Finding:
    return Finding(name, False, title, evidence, LESSONS.get(name, "pitfalls"), value, evidence)


def fault(name: str, title: str, evidence: str, value: float, line: object, fix: str, lesson: str = "") -> Finding:
    text = evidence + f" Likely line: `{line}`." * bool(line) + f" {fix}"
    return Finding(
        name, True, title, text, lesson or LESSONS.get(name, "pitfalls"), value, evidence, str(line or ""), fix
    )


def _marked(text: str) -> str:
    return re.sub("`([^`]*)`", r"<code>\1</code>", escape(text))


def _card(colour: str, content: str) -> str:
    style = f"margin:0.4em 0;padding:0.4em 0.8em;border-left:5px solid {colour};background:{faded(colour, 0.08)}"
    return f'<div style="{style}">{content}</div>'


@dataclass(frozen=True, repr=False)
class Report:
    about: str  # the model, the batch and the output that was tested
    findings: list[Finding]  # of the tests that ran. The flagged come first, and a cause before its effects
    not_run: dict[str, str]  # the name of each other test, and why

    @property
    def flagged(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.flagged]

    @property
    def summary(self) -> str:
        faults = counted(len(self.flagged), "fault") if self.flagged else "No fault"
        return f"{faults} found in {counted(len(self.findings), 'test')}." + f" {len(self.not_run)} not run." * bool(
            self.not_run
        )

    def __repr__(self) -> str:
        def row(label: str, text: str, indent: int) -> str:
            """Code is never broken across lines."""
            text = re.sub(".+" if label == "Likely line" else "`.*?`", lambda code: code[0].replace(" ", "\0"), text)
            indents = f"  {label}".ljust(indent), " " * indent
            wrapper = textwrap.TextWrapper(WIDTH, *indents, break_long_words=False, break_on_hyphens=False)
            return wrapper.fill(text).replace("\0", " ")

        lines = [self.summary, textwrap.fill(self.about, WIDTH)]
        for each in self.flagged:
            parts = {
                "Evidence": each.evidence,
                "Likely line": each.line,
                "Fix": each.fix,
                "Lesson": f"Open /{each.lesson} in rnnviz.",
            }
            lines += ["", f"FAULT: {each.title} ({each.name})", *(row(*part, 15) for part in parts.items() if part[1])]
        fine = {each.name: each.text for each in self.findings if not each.flagged}
        for heading, rows in {"Passed": fine, "Not run": self.not_run}.items():
            lines += ["", heading, *(row(*each, 18) for each in rows.items())] if rows else []
        return "\n".join(lines).replace("×10", "e").translate(PLAIN)

    def _repr_html_(self) -> str:
        parts = [f"<h3>{self.summary}</h3><p>{_marked(self.about)}</p>"]
        for each in self.flagged:
            line = f'<p><b>Likely line.</b> <code style="white-space:pre-wrap">{escape(each.line)}</code></p>'
            content = (
                f"<p><b>▲ {escape(each.title)}</b> (<code>{each.name}</code>)</p><p>{_marked(each.evidence)}</p>"
                f"{line * bool(each.line)}<p><b>Fix.</b> {_marked(each.fix)}</p>"
                f"<p><b>Lesson.</b> Open <code>/{each.lesson}</code> in rnnviz.</p>"
            )
            parts.append(_card(VERMILION, content))
        fine = (each for each in self.findings if not each.flagged)
        parts += [_card(GREEN, f"<b>✓ {escape(each.title)}.</b> {_marked(each.text)}") for each in fine]
        parts += [
            _card(GREY, f"<b>Not run: <code>{name}</code>.</b> {_marked(why)}") for name, why in self.not_run.items()
        ]
        return f'<div style="max-width:60em;line-height:1.4;overflow-wrap:anywhere">{"".join(parts)}</div>'

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page that opens offline. A file of another kind is never replaced."""
        output_files.check({"The report": (Path(path), output_files.PAGE)})
        head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>rnnviz.check</title>'
        body = f'<body style="font-family:system-ui,sans-serif;margin:1.5em"><main>{self._repr_html_()}</main></body>'
        output_files.write(Path(path), f'<!doctype html>\n<html lang="en"><head>{head}</head>{body}</html>\n')
