"""Results as files to take away: JSON, CSV, one offline HTML page, and a plain script."""

import csv
import io
import json
import math
import re
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from string import Template

from rnnviz.charts.board import Board, encode
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import BaseSettings, spelled
from rnnviz.lessons import LESSONS
from rnnviz.static_files import FILES, STATIC, data_url, import_map

LESSON_FOLDERS = files("rnnviz.lessons")


def strict_json(value: object) -> str:
    """In ASCII, so that it survives any console."""
    return re.sub(r"[^\x00-\x7f]+", lambda text: json.dumps(text[0])[1:-1], encode(value).decode())


def as_json(result: BaseResult) -> str:
    return strict_json(vars(result))


def _cell(value: object) -> object:
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return "" if isinstance(value, float) and not math.isfinite(value) else value  # to a spreadsheet, -inf is one too


def as_csv(result: BaseResult) -> str:
    columns, text = result.columns(), io.StringIO()
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    csv.writer(text).writerows([columns, *(map(_cell, row) for row in rows)])
    return text.getvalue()


def as_html(lesson: str, settings: BaseSettings, board: Board) -> str:
    chosen = ", ".join(f"{name} = {spelled(value)}" for name, value in settings if value != "")
    return as_page(escape(LESSONS[lesson].title), escape(f"Saved from rnnviz, with {chosen}."), {"": board})


def _section(index: int, heading: str, board: Board) -> str:
    data = encode(board).decode().replace("<", "\\u003c")  # so that no text can close the script element
    script = f'<script type="application/json" id="board{index or ""}">{data}</script>'
    return f"<h2>{heading}</h2>" * bool(heading) + script + f'<div class="worked">{board.worked}</div>'


def as_page(title: str, opening: str, boards: Mapping[str, Board]) -> str:
    """Boards by heading, with the app's own drawing code and plotly.js, so that it needs no network. Text is HTML."""
    return Template((STATIC / "offline.html").read_text("utf-8")).substitute(
        title=title,
        opening=opening,
        boards="\n".join(_section(index, *headed) for index, headed in enumerate(boards.items())),
        style=FILES["board.css"].decode().replace("math.woff2", data_url("math.woff2")),
        plotly=FILES["vendor/plotly.js"].decode(),
        modules=import_map("board.js"),
    )


def has_script(lesson: str) -> bool:
    return (LESSON_FOLDERS / lesson / "script.py").is_file()


def as_script(lesson: str, settings: BaseSettings) -> str:
    """The lesson's script, with each constant that is named after a setting given that setting's value."""
    script = (LESSON_FOLDERS / lesson / "script.py").read_text("utf-8")
    for name, value in settings:
        literal = json.dumps(value) if isinstance(value, str) else repr(value)
        script = re.sub(rf"(?m)^({name.upper()}(?:: [^=]+)? = )\S+", rf"\g<1>{literal}", script)
    return script
