"""The files that a browser fetches. All come from this server, plotly.js included."""

import hashlib
import re
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from rnnviz.lessons import LESSONS, STUDY_PAGES
from rnnviz.serving.process import warm_up
from rnnviz.static_files import FILES, MEDIA_TYPES, modules_of, preload_links

_DIGEST = hashlib.sha256(b"".join(sorted(FILES.values()))).hexdigest()[:12]
ASSETS = f"_rnnviz/assets/{_DIGEST}"  # relative, to work under a sub-path; versioned, to be cached for good
PAGE_STYLE = f"<style>{FILES['page.css'].decode()}{FILES['prose.css'].decode()}</style>"
PRESENTER_STYLE = f"<style>{FILES['presenter.css'].decode()}</style>"

# Left to guess where its server is, Streamlit's page first tries /LESSON/_stcore/, and logs two errors.
_WHERE = '<script>window.__streamlit = { BACKEND_BASE_URL: new URL(".", location).href };</script>'
_POLYFILLS = f"<script>{FILES['polyfills.js'].decode()}</script>"
_STREAMLIT = Path(st.__file__).parent / "static"
_INDEX = (_STREAMLIT / "index.html").read_text("utf-8").replace("./favicon.png", "data:,")  # app.py sets our own
_PAGE = _INDEX.replace("</title>", f"</title>{_WHERE}{_POLYFILLS}")
# Streamlit fetches the script of each kind of element when it first meets one. Every lesson has these.
ELEMENTS = ("BidiComponent", "Button", "ButtonGroup", "Checkbox", "Html", "PageLink", "Slider", "TextInput")


def _streamlit_scripts() -> list[str]:
    """The scripts of ELEMENTS, and those that they import but the page does not name itself."""
    folder = _STREAMLIT / "static" / "js"
    found = [file.name for element in ELEMENTS for file in folder.glob(f"{element}.*.js")]
    for name in found:
        imported = re.findall(r'(?:from|import)"\./([^"]+)"', (folder / name).read_text("utf-8"))
        found += [each for each in dict.fromkeys(imported) if each not in found and each not in _PAGE]
    return [f"static/js/{name}" for name in found]


def _preloads() -> str:
    """HTML that fetches all that the first chart needs, which the browser would find only level by level.

    It acts once Streamlit's main script is in, so the files come while Streamlit connects and the page is first run.
    """
    modules = [*_streamlit_scripts(), *(f"{ASSETS}/{name}" for name in {*modules_of("app.js"), "prose.js"})]
    return f"""<template id="preloads">
<link rel="preload" as="script" href="{ASSETS}/vendor/plotly.js">
<link rel="preload" as="style" href="{ASSETS}/board.css">
<link rel="preload" as="font" href="{ASSETS}/math.woff2" crossorigin>
{preload_links(sorted(modules))}
</template>
<script type="module">document.head.append(document.getElementById("preloads").content);</script>"""


_PRELOADS = _preloads()


def files(base: str) -> dict[str, Path | bytes]:
    """Streamlit's files and ours, by the paths of their URLs."""
    theirs = (file for file in (_STREAMLIT / "static").rglob("*") if file.suffix in MEDIA_TYPES)
    return {
        **{f"{base}/{file.relative_to(_STREAMLIT).as_posix()}": file for file in theirs},
        **{f"{base}/{ASSETS}/{name}": content for name, content in FILES.items()},
    }


async def serve_file(request: Request) -> Response:
    """Answers what `serving/files.py` does not: a client without gzip, or a tab that was opened before an upgrade."""
    name = request.path_params["name"]
    if name not in FILES:
        return PlainTextResponse("No such file", 404)
    return Response(FILES[name], media_type=MEDIA_TYPES[Path(name).suffix], headers={"Cache-Control": "no-cache"})


async def serve_page(request: Request) -> Response:
    warm_up().give_way()
    page = request.url.path.rpartition("/")[2]
    if page in LESSONS:
        warm_up().expect(page, request.query_params)
    html = _PAGE if page in STUDY_PAGES else _PAGE.replace("</head>", f"{_PRELOADS}</head>")
    return HTMLResponse(html, headers={"Cache-Control": "no-cache"})
