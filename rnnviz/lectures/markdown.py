"""The Markdown of a lecture: CommonMark with tables and $equations$. Raw HTML shows as typed. Comments are notes."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from rnnviz.charts.equations import typeset
from rnnviz.lessons import LESSONS

# A lesson's link, whole as Share gives it or from the slash.
LESSON_LINK = re.compile(
    r"<?(?P<host>https?://[^\s?#]+)?/(?P<lesson>[\w-]+)/?(?:\?(?P<query>[^#]*?))?(?:#(?P<focus>[\w,-]*))?>?", re.I
)
BEFORE_A_PARAGRAPH = {"alt": ["paragraph", "reference", "blockquote"]}


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].strip()


def _experiment(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """The rule for a line that holds only a lesson's link. Another site's address stays text."""
    found = LESSON_LINK.fullmatch(_line(state, line))
    if not found or (found["host"] and found["lesson"].lower() not in LESSONS):
        return False
    if not silent:
        token = state.push("experiment", "", 0)
        token.meta, token.map, state.line = found.groupdict(""), [line, line + 1], line + 1
    return True


def _comment(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """The library's rule for a block of HTML, for a closed comment alone."""
    is_comment = _line(state, line).startswith("<!--") and state.src.find("-->", state.bMarks[line]) >= 0
    return is_comment and html_block(state, line, end, silent)


def _html(_: Any, tokens: Sequence[Token], at: int, _options: Any, env: dict[str, Any]) -> str:
    def note(found: re.Match[str]) -> str:
        env["notes"].append(found[1].strip())
        return ""

    return escape(re.sub(r"(?s)<!--(.*?)-->", note, tokens[at].content).strip())


def _equation(_: Any, tokens: Sequence[Token], at: int, _options: Any, env: dict[str, Any]) -> str:
    token = tokens[at]
    latex, display = token.content.strip(), token.type != "math_inline"
    try:
        mathml = typeset(latex, display)
    except ValueError as error:
        env["problems"].append(f"Correct the equation ${latex[:60]}$. {error}")
        mathml = f"<code>{escape(latex)}</code>"
    return f'<span class="equation">{mathml}</span>' if display else mathml


def _link(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: dict[str, Any]) -> str:
    """Opens in a new tab, so that the reader keeps their place. /flow becomes flow, which works under a sub-path."""
    address = re.sub(r"^/(?!/)", "", str(tokens[at].attrs["href"]))
    tokens[at].attrs |= {"href": address, "target": "_blank", "rel": "noopener noreferrer"}
    return str(renderer.renderToken(tokens, at, options, env))


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Only http, https and relative links are live."""
        return bool(re.match(r"https?://|[^:/?#]*(?:[/?#]|$)", url, re.I))


# Without `lheading`, --- under a line of text is a rule. Without `image`, a page asks nothing of another host.
MARKDOWN = _Markdown("commonmark").enable("table").disable(["lheading", "image"])
MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
MARKDOWN.block.ruler.at("html_block", _comment, BEFORE_A_PARAGRAPH)  # type: ignore[arg-type]
MARKDOWN.block.ruler.before("table", "experiment", _experiment, BEFORE_A_PARAGRAPH)  # type: ignore[arg-type]
for name in ("html_block", "html_inline"):
    MARKDOWN.add_render_rule(name, _html)
for name in ("math_inline", "math_inline_double", "math_block"):
    MARKDOWN.add_render_rule(name, _equation)
MARKDOWN.add_render_rule("link_open", _link)
MARKDOWN.add_render_rule("experiment", lambda *_: "")
