"""The files that a browser fetches. All come from this server, plotly.js included."""

import asyncio
import gzip
import hashlib
from functools import cache
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from rnnviz.lessons import LESSONS
from rnnviz.serving.process import warm_up
from rnnviz.static_files import FILES, MEDIA_TYPES

_DIGEST = hashlib.sha256(b"".join(sorted(FILES.values()))).hexdigest()[:12]
ASSETS = f"_rnnviz/assets/{_DIGEST}"  # relative, to work under a sub-path; versioned, to be cached for good
PAGE_STYLE = f"<style>{FILES['page.css'].decode()}{FILES['prose.css'].decode()}</style>"
PRESENTER_STYLE = f"<style>{FILES['presenter.css'].decode()}</style>"
GZIPPED = {"Content-Encoding": "gzip"}

# Left to guess where its server is, Streamlit's page first tries /LESSON/_stcore/, and logs two errors.
_WHERE = '<script>window.__streamlit = { BACKEND_BASE_URL: new URL(".", location).href };</script>'
_POLYFILLS = f"<script>{FILES['polyfills.js'].decode()}</script>"
_INDEX = (files("streamlit") / "static" / "index.html").read_text("utf-8")
_PAGE = _INDEX.replace("</title>", f"</title>{_WHERE}{_POLYFILLS}")


@cache
def _gzipped(name: str) -> asyncio.Future[bytes]:
    def compress() -> bytes:
        return gzip.compress(FILES["vendor/plotly.js" if name == "plotly.js" else name], compresslevel=6)

    return asyncio.get_running_loop().run_in_executor(None, compress)


def gzipped(name: str) -> asyncio.Future[bytes]:
    """A file's bytes, compressed once, however many ask at the same time, and whoever of them leaves."""
    return asyncio.shield(_gzipped(name))


async def serve_file(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in FILES and name != "plotly.js":
        return PlainTextResponse("No such file", 404)
    headers = {**GZIPPED, "Cache-Control": "public, max-age=31536000, immutable"}
    return Response(await gzipped(name), media_type=MEDIA_TYPES[name[name.rindex(".") :]], headers=headers)


async def serve_page(request: Request) -> Response:
    warm_up().give_way()
    if (lesson := request.url.path.rpartition("/")[2]) in LESSONS:
        warm_up().expect(lesson, request.query_params)
    return HTMLResponse(_PAGE, headers={"Cache-Control": "no-cache"})
