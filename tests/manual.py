"""What the READMEs and the pages under docs/ tell a reader to type or to open."""

import re
from typing import NamedTuple

from tests.servers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")), *sorted((ROOT / "rnnviz").rglob("README.md"))]
PIECE = re.compile(r"^```(?P<language>\w*)\n(?P<block>.*?)^```|`(?P<inline>[^`]+)`", re.DOTALL | re.MULTILINE)
PROGRAM = re.compile(r"(?:[A-Z_]+=\S+ )*(rnnviz|(?:rnnviz|python|pip|pip-compile|pytest|streamlit|docker|kubectl) .*)")


class Example(NamedTuple):
    language: str  # "python" or "shell"
    text: str


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    """In reading order, since a command may use a file that an earlier example wrote.

    A command that ends in … is completed by each of the flags that follow it, as in a table's header and rows.
    """
    stem = ""
    for piece in PIECE.finditer(page.read_text("utf-8")):
        if piece["language"] == "python":
            yield Example("python", piece["block"])
            continue
        text = piece["inline"].replace("\n", " ") if piece["inline"] else piece["block"].replace("\\\n", " ")
        for line in text.splitlines():
            if command := PROGRAM.fullmatch(re.sub(r"\s+#.*", "", line)):
                stem = command[1].removesuffix("…") if command[1].endswith("…") else ""
                yield Example("shell", stem or command[1])
            elif stem and line.startswith("--"):
                yield Example("shell", stem + line)


def app_links(page):
    """Addresses on a local server, without the host."""
    text = page.read_text("utf-8")
    return re.findall(r"\(http://localhost:8501/([^)]*)\)", text) + re.findall(r"`/(\w+\?[^`#]*)(?:#[^`]*)?`", text)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", PIECE.sub(lambda piece: piece["inline"] or "", page.read_text("utf-8")))
    return {re.sub(r"\]\(.*?\)|[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
