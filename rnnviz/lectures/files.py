"""Lectures in files: one's own, and those that come with rnnviz."""

import os
from collections.abc import Mapping
from pathlib import Path

from rnnviz.core.lecture import Lecture
from rnnviz.files.data_files import XLS, ZIP, read_text
from rnnviz.files.questions import Question
from rnnviz.lectures.reading import read_lecture

MOST_BYTES = 300_000
SHIPPED: Mapping[str, Path] = {name: Path(__file__).with_name(f"{name}.md") for name in ("50-minutes", "75-minutes")}
DOCUMENTS = (ZIP, XLS, b"%PDF", rb"{\rtf")


def lecture_from_bytes(data: bytes) -> Lecture:
    """The lecture in a file's bytes. Raises a ValueError, in plain text, if no step of it can be played."""
    if len(data) > MOST_BYTES:
        raise ValueError(f"The file has over {MOST_BYTES // 1000} kB, which is the limit. Split it into several files.")
    if data.startswith(DOCUMENTS):
        raise ValueError("This is a document, such as .docx or .pdf. Save the lecture as plain text, named .md.")
    try:
        lecture = read_lecture(read_text(data))
    except Question:
        raise ValueError("The file's letters can be read in several ways. Save it as UTF-8.") from None
    if not lecture.steps:
        fixes = lecture.problems[:3] or ["Start each with a line such as `## Title`, and save the file as UTF-8."]
        raise ValueError(" ".join(["The file has no steps.", *fixes]))
    return lecture


def read_lecture_file(path: Path) -> Lecture:
    """The lecture in a file. If there is no such file, the path may be the name of a shipped lecture."""
    try:
        with (path if os.path.isfile(path) else SHIPPED.get(str(path), path)).open("rb") as file:
            return lecture_from_bytes(file.read(MOST_BYTES + 1))
    except OSError as error:
        fix = f"Give the path of a Markdown file, or one of {', '.join(SHIPPED)}."
        raise ValueError(f"Cannot read {path}: {error.strerror}. {fix}") from None
