"""The HTML of a site: its one page, the home page within that, and the end of a lesson's page."""

import inspect
import re
from collections.abc import Callable, Iterable
from html import escape, unescape

from rnnviz.charts.board import Json, encode
from rnnviz.charts.equations import folded
from rnnviz.core.lesson import Lesson
from rnnviz.lessons import CHAPTERS, GOALS, LESSONS, page_of
from rnnviz.player.page import FONT, STYLES, page
from rnnviz.static_files import FILES, STATIC, import_map

ENTRY = "lecture/site.js"
HEADLINE = "How recurrent networks learn, and why they forget"
SOURCE_SANS = """Source Sans

© 2023 Adobe (http://www.adobe.com/), with Reserved Font Name 'Source'.
This font is licensed under the SIL Open Font License, Version 1.1, whose text is below.
"""


def index(title: str, contents: Json, add: Callable[[bytes, str], str]) -> str:
    """index.html. `site.js` reads `contents`. `add` takes a file's bytes and suffix, and gives its address."""
    licences = [SOURCE_SANS, *(path.read_text("utf-8") for path in sorted(STATIC.rglob("*-licence.txt")))]
    licence_url = add("\n\n".join(licences).encode("utf-8-sig"), ".txt")
    style = b"".join(FILES[name] for name in (*STYLES, "lecture/site.css")).decode()
    data = encode(contents).decode().replace("<", "\\u003c")  # so that no text can close the script element
    head = f"""<link rel="license" href="{licence_url}">
<style>{style.replace("math.woff2", add(FILES["math.woff2"], ".woff2"))}</style>
<script>{FILES["polyfills.js"].decode()}
window.plotlyLoaded = new Promise((onload, onerror) => document.head.append(
  Object.assign(document.createElement("script"), {{ src: "{add(FILES["vendor/plotly.js"], ".js")}", onload, onerror }})
));</script>
<script type="application/json" id="contents">{data}</script>
<script type="importmap">{import_map(ENTRY)}</script>
<script type="module">import "rnnviz/{ENTRY}";</script>"""
    return page(title, head, add(FONT.read_bytes(), ".woff2"))


def plain_text(html: str) -> str:
    return unescape(re.sub(r"<[^>]*>", "", html))


def _entry(lesson: Lesson, label: str, text: str) -> str:
    return f'<li><a href="#lecture={lesson.name}">{escape(label)}</a><p>{text}</p></li>'


def _section(heading: str, kind: str, items: Iterable[str]) -> str:
    listed = "".join(items)
    return f'<h2>{heading}</h2><ul class="{kind}">{listed}</ul>' * bool(listed)


def home(lessons: list[Lesson], invitation: str) -> str:
    """As the app's home page, of these lessons. `site.js` puts the live picture after the invitation."""
    core = [lesson for chapter in GOALS for lesson in CHAPTERS[chapter] if lesson in lessons]

    def entry(lesson: Lesson) -> str:
        number = f"{core.index(lesson) + 1}. " if lesson in core else ""
        return _entry(lesson, number + lesson.label, escape(lesson.question))

    goals = (
        f"<li><h3>{escape(goal)}</h3><ul>{entries}</ul></li>"
        for chapter, goal in GOALS.items()
        if (entries := "".join(entry(lesson) for lesson in CHAPTERS[chapter] if lesson in core))
    )
    dated = sorted(((lesson.paper, lesson) for lesson in lessons if lesson.paper), key=lambda pair: pair[0].year)
    papers = (
        _entry(lesson, f"{year} {idea}", f'{escape(authors)}, <a href="{escape(url)}">{escape(title)}</a>')
        for (year, idea, authors, title, url), lesson in dated
    )
    start = f'<a class="button primary" href="#lecture={lessons[0].name}">Start the first lesson</a>'
    return (
        f'<header class="actions"><h1>{HEADLINE}</h1>{start}</header>'
        + f'<p class="prose invitation">{invitation}</p>' * bool(invitation)
        + _section("The core path", "route", goals)
        + _section("Further reading", "shelf", (entry(lesson) for lesson in lessons if lesson not in core))
        + _section("The papers behind the lessons", "shelf papers", papers)
    )


def ending(lesson: str, following: str | None) -> str:
    """What follows a lesson's explanation: its code, and the way to the next lesson."""
    sources = (inspect.getsource(inspect.unwrap(function)) for function in page_of(lesson).functions())
    html = folded("The code", "".join(f'<pre tabindex="0"><code>{escape(each)}</code></pre>' for each in sources))
    if following:
        html += f'<p><a href="#lecture={following}"><b>Next lesson:</b> {escape(LESSONS[following].title)}</a></p>'
    return html
