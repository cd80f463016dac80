"""A lesson's link in a lecture: whole as Share gives it, from any host and sub-path, or from the slash."""

import re
from difflib import get_close_matches
from typing import NamedTuple
from urllib.parse import parse_qsl

from rnnviz.core.settings import quoted
from rnnviz.lessons import LESSONS

ADDRESS = re.compile(r"(?P<path>[^\s?&#]++)(?:[?&](?P<query>[^\s#]*+))?(?:#(?P<focus>\S*+))?")
MARKDOWN_LINK = re.compile(r"\[[^\]]*+\]\(<?(\S+?)>?\)\.?")
BULLET = re.compile(r"\s*+(?:(?:[-*+•–]|\d+[.)])\s++|>\s*+)")
AROUND = {"`": "`", "<": ">", "*": "*", '"': '"', "“": "”", "(": ")"}
NOT_THE_PICTURE = re.compile(r"present|embed|embed_options|utm_\w+", re.I)


class Link(NamedTuple):
    lesson: str  # which may be misspelt
    pairs: list[tuple[str, str]]
    focus: list[str]

    def problems(self) -> list[str]:
        if self.lesson not in LESSONS:
            near = _near(self.lesson)
            fix = f"Did you mean `{near[0]}`?" if near else f"Choose from {', '.join(LESSONS)}."
            return [f"There is no lesson {quoted(self.lesson)}. {fix}"]
        last = dict(self.pairs)
        return [f"The link sets {quoted(name)} twice. Keep one." for name, value in self.pairs if value != last[name]]


def _near(name: str) -> list[str]:
    return get_close_matches(name[:40], LESSONS, 1, 0.75)


def _link(word: str, misspelt_too: bool) -> Link | None:
    """None for another site's address, even if it ends as a lesson's does: https://en.wikipedia.org/wiki/LSTM."""
    while word[:1] in AROUND and word[1:].rstrip(".,").endswith(AROUND[word[0]]):
        word = word[1:].rstrip(".,")[:-1]
    if not (found := ADDRESS.fullmatch(re.sub(r"\\(?=[\W_]|$)", "", word))):
        return None
    before, slash, lesson = found["path"].lower().rstrip("/.").rpartition("/")
    query = re.sub(r"&(?:amp;)++", "&", found["query"] or "")
    is_ours = slash and (not before or re.match(r"(https?://)?(localhost|127\.0\.0\.1):8501$", before))
    if lesson in LESSONS:
        fits = bool(is_ours or "=" in query or re.fullmatch(r"https?://[^/]*", before))
    else:
        fits = bool(misspelt_too and re.fullmatch(r"[\w-]+", lesson) and (is_ours or ("=" in query and _near(lesson))))
    if not fits:
        return None
    pairs = [pair for pair in parse_qsl(query, keep_blank_values=True) if not NOT_THE_PICTURE.fullmatch(pair[0])]
    return Link(lesson, pairs, re.findall(r"[\w-]+", (found["focus"] or "").replace("%2C", ",")))


def _unlisted(line: str) -> str:
    return line[bullet.end() if (bullet := BULLET.match(line)) else 0 :].strip()


def link_alone(line: str) -> Link | None:
    """The link of a line that holds nothing else, but for a bullet, backticks or brackets."""
    word = _unlisted(line)
    return None if word.startswith("[") else _link(word, misspelt_too=True)


def markdown_link_alone(line: str) -> Link | None:
    """The same for [words](link), if the link has settings."""
    found = MARKDOWN_LINK.fullmatch(_unlisted(line))
    return _link(found[1], misspelt_too=False) if found and "=" in found[1] else None


def link_among_words(line: str) -> Link | None:
    """A link that starts the line or has settings, and is not a Markdown link."""
    words = [word for at, word in enumerate(line.split()) if "/" in word and (at == 0 or "=" in word)]
    return next(filter(None, (_link(word, misspelt_too=False) for word in words if "](" not in word)), None)
