"""The one glossary. In glossary.md, each heading lists a term's spellings, and the text under it defines the term."""

import json
from importlib.resources import files

from rnnviz.core.lecture import Lecture
from rnnviz.lectures.reading import read_lecture


def glossary() -> Lecture:
    return read_lecture((files(__package__) / "glossary.md").read_text("utf-8"))


def as_module() -> bytes:
    """The JavaScript module that `static/terms.js` imports: a list of [spellings, definition]."""
    entries = [[entry.title.split(", "), entry.text] for entry in glossary().steps]
    return f"export default {json.dumps(entries)};".encode()
