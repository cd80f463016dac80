"""The Markdown of a lecture: CommonMark with tables and $equations$. Raw HTML shows as typed."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from rnnviz.charts.equations import typeset

MOST_LATEX = 1000  # characters in one equation
EQUATIONS = ("math_inline", "math_inline_double", "math_block")
MACRO = re.compile(r"\\(?:(?:re)?newcommand|providecommand|[egx]?def|let)(?![A-Za-z])")
LONE_DOLLAR = re.compile(r"(?<!\d)\$(?!\d)|\$[\d.]++[\^_\\]")  # a price is left in peace


def _mathml(latex: str, display: bool) -> str:
    if len(latex) > MOST_LATEX:
        raise ValueError(f"It has over {MOST_LATEX:,} characters, which is the limit. Split it.")
    if MACRO.search(latex):  # it would last for one equation only, and can expand to megabytes
        raise ValueError("An equation cannot define a command. Write it out.")
    return typeset.__wrapped__(latex, display)  # past the cache, which is not to keep a visitor's words


def _equation(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    token = tokens[at]
    latex, display = token.content.strip(), token.type != "math_inline"
    try:
        mathml = _mathml(latex, display)
    except ValueError as error:
        token.meta["problem"] = f"Correct the equation. {str(error)[:200]}"  # not quoted: it may be a hidden answer
        mathml = f"<code>{escape(latex)}</code>"
    return f'<span class="equation">{mathml}</span>' if display else mathml


def _link(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: dict[str, Any]) -> str:
    """Opens in a new tab, so that the reader keeps their place. /flow becomes flow, which works under a sub-path."""
    address = re.sub(r"^/(?=[\w-]+(?:[/?#]|$))", "", str(tokens[at].attrs["href"]))  # but not /javascript:…
    tokens[at].attrs |= {"href": address, "target": "_blank", "rel": "noopener noreferrer"}
    return str(renderer.renderToken(tokens, at, options, env))


def _as_text(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    return escape(tokens[at].content)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Only http, https and relative links are live."""
        return bool(re.match(r"https?://|(?!//)[^:/?#]*+(?:[/?#]|$)", url, re.I))


# Without `code`, an indented line is a line like any other. Without `text_join`, \$ can be told from $.
MARKDOWN = _Markdown("commonmark", {"html": False}).enable("table").disable(["lheading", "code", "text_join"])
MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
for name in EQUATIONS:
    MARKDOWN.add_render_rule(name, _equation)
MARKDOWN.add_render_rule("link_open", _link)
MARKDOWN.add_render_rule("text_special", _as_text)
MARKDOWN.add_render_rule("image", _as_text)  # so that a page asks nothing of another host


def _problem(token: Token) -> str:
    if token.type == "image" or (token.type == "text" and "![" in token.content):
        return "A lecture shows no images. Remove the `!` to make a link, or remove the image."
    if token.type == "text" and LONE_DOLLAR.search(token.content):
        return r"An equation needs a `$` at each end, with no space just inside. For a dollar sign, write `\$`."
    if token.type == "text_special" and token.markup == r"\(":
        return r"Write an equation as `$x$`, in place of `\(x\)`."
    if token.block and token.level >= MARKDOWN.options.maxNesting - 1:
        return "Lists or quotes are nested so deeply that text is left out. Use fewer levels."
    return str(token.meta.get("problem", ""))


def _problems(blocks: Sequence[Token]) -> Iterator[tuple[int, str]]:
    line = 0
    for block in blocks:
        line = block.map[0] if block.map else line
        for token in block.children or [block]:
            if problem := _problem(token):
                yield line, problem
            line += token.type.endswith("break") + token.content.count("\n")


def rendered(text: str, references: dict[str, Any], inline: bool = False) -> tuple[str, list[tuple[int, str]]]:
    """Safe HTML, and each mistake with its line, counted from 0."""
    tokens = (MARKDOWN.parseInline if inline else MARKDOWN.parse)(text, references)
    return MARKDOWN.renderer.render(tokens, MARKDOWN.options, references).strip(), list(_problems(tokens))


def references_in(text: str) -> dict[str, Any]:
    """The definitions such as `[paper]: https://…`, which every step may use."""
    references: dict[str, Any] = {}
    MARKDOWN.parse("\n\n".join(re.findall(r"(?m)^\[[^\[\]\n]++\]: .{,2000}$", text)), references)
    return references
