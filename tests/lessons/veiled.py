"""A board with its result hidden, and with it shown, worked out from the marks as the browser does."""

import re
from html import unescape
from html.parser import HTMLParser

from tests.every_lesson import board_of

MARKED = re.compile(r"<[^>]* data-(result|task|shaded)\b")
ONLY_A_MARK = re.compile(r'<(g|tspan|span) data-(result|task)(="")?>')
VOID = {"br", "hr", "wbr"}


class _Stripper(HTMLParser):
    """Keeps the tags and the words that are not inside a result."""

    def __init__(self):
        super().__init__(convert_charrefs=False)
        self.kept, self.open = [], []

    def keep(self, piece):
        if not any("data-result" in attributes for attributes in self.open):
            self.kept.append(piece)

    def handle_starttag(self, tag, attributes):
        shaded = any("data-shaded" in each for each in self.open)
        self.open.append(dict(attributes))
        self.keep(f"<{tag}>" if shaded else self.get_starttag_text())
        if tag in VOID:
            self.open.pop()

    def handle_endtag(self, tag):
        self.keep(f"</{tag}>")
        self.open.pop()

    def handle_data(self, data):
        self.keep(data)

    def handle_entityref(self, name):
        self.keep(f"&{name};")

    def handle_charref(self, name):
        self.keep(f"&#{name};")


def without_result(markup):
    stripper = _Stripper()
    stripper.feed(markup)
    stripper.close()
    return "".join(stripper.kept)


def as_shown(value):
    """A board, or any part of one, without its stand-ins and without the tags that only carry a mark."""
    if isinstance(value, dict):
        return {name: each if name == "data" else as_shown(each) for name, each in value.items()}
    if isinstance(value, list):
        return [*map(as_shown, value)]
    if not isinstance(value, str) or " data-" not in value:
        return value
    kept, openings = [], []
    for piece in re.split("(<[^>]*>)", value):
        closes = piece.startswith("</")
        if piece.startswith("<") and not closes and not piece.endswith(("/>", "<br>")):
            openings.append(piece)
        is_mark = piece.startswith("<") and ONLY_A_MARK.fullmatch(openings[-1] if closes else piece)
        if not is_mark and not any("data-stand-in" in each for each in openings):
            kept.append(piece)
        if closes:
            openings.pop()
    return "".join(kept)


def shown_board(lesson, **query):
    """For a test that reads the markup of a drawing or a title."""
    return as_shown(board_of(lesson, **query))


def bodies_of(panel):
    """The markup of a drawing, in both its forms, or of a text."""
    return [panel[field] for field in ("svg", "narrow", "html") if panel.get(field)]


def panels_of(board):
    """With those of every still of a film."""
    for panel in board["panels"]:
        if panel["kind"] == "film":
            yield from (each for still in panel["stills"] for each in still["panels"])
        elif panel["kind"] != "player":
            yield panel


def meta_of(trace):
    return trace["meta"] if isinstance(trace.get("meta"), dict) else {}


def given_traces(chart):
    return [trace for trace in chart["data"] if meta_of(trace).get("given")]


def chart_labels(chart):
    """Its legend, its annotations, and the words on its axes."""
    for trace in chart["data"]:
        listed = trace["type"] != "heatmap" and trace.get("showlegend", True)
        yield meta_of(trace).get("veiled_name", trace["name"] * listed)
    yield from (note["text"] for note in chart["layout"]["annotations"] if note.get("name", "").startswith("given"))
    for name in ("xaxis", "yaxis"):
        axis = chart["layout"][name] | (chart["veiled_axes"] or {}).get(name, {})
        yield axis.get("title", {}).get("text", "")
        yield from axis.get("ticktext", []) if axis.get("showticklabels", True) else []


def markup_in_view(board):
    pieces = [board["note"]]
    for panel in panels_of(board):
        pieces += [panel["title"], *filter(MARKED.search, bodies_of(panel))]
        if panel["kind"] == "chart":
            pieces += chart_labels(panel)
        if panel["kind"] == "table":
            cells = (cell for row in panel["rows"] for at, cell in enumerate(row) if not at or "data-task" in cell)
            pieces += [*panel["header"], *cells]
    return [*filter(None, map(without_result, pieces))]


def words_in_view(board):
    parted = re.sub("</(text|p|t[dh]|div)>|<br>|(?=<tspan)", " ", " ".join(markup_in_view(board)))
    return " ".join(unescape(re.sub("<[^>]*>", "", parted)).split())
