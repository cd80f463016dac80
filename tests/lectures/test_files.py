from pathlib import Path

import pytest

from rnnviz.lectures.files import MOST_BYTES, SHIPPED, lecture_from_bytes, read_lecture_file
from rnnviz.lectures.reading import MOST_STEPS, read_lecture

STEP = "\n/scalar?w=0.5&steps=5\n\n- [ ] half\n- [x] less\n\n---\nIt is $w^5$.\n<!-- Ask the back row. -->\n"
TITLES = ["What’s left – after “five” steps?", "Über fünf Schritte: Größe", "¿Qué queda después?"]


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(title, encoding):
    text = f"# Week 13\n\n## {title}{STEP}"
    assert lecture_from_bytes(text.replace("\n", "\r\n").encode(encoding)) == read_lecture(text)


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"", "empty"),
        (b"Only words.", "no steps"),
        (b"# Week\n\n### One\n/scalar\n", "Line 3: .*`##`"),
        (b"PK\x03\x04word/document.xml", "plain text"),
        (b"%PDF-1.7\n## a", "plain text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe", "not text"),
        (("## Почему градиент исчезает\nКаждый шаг назад умножает его на вес.\n" * 3).encode("cp1251"), "UTF-8"),
        (b"## a\n" + b"a" * MOST_BYTES, "300 kB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_played_is_refused_with_its_cause(data, named):
    with pytest.raises(ValueError, match=named):
        lecture_from_bytes(data)


def test_a_name_reads_a_shipped_lecture_unless_a_file_has_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_lecture_file(Path("75-minutes")) == read_lecture_file(SHIPPED["75-minutes"])
    Path("75-minutes").write_text("## Mine")
    assert read_lecture_file(Path("75-minutes")).steps[0].title == "Mine"
    for path in (Path("missing.md"), tmp_path, Path("a" * 5000)):
        with pytest.raises(ValueError, match="Cannot read .*50-minutes"):
            read_lecture_file(path)


def test_the_limits_hold_five_lectures_of_75_minutes_and_300_steps():
    text = SHIPPED["75-minutes"].read_text("utf-8")
    assert len(lecture_from_bytes((text * 5).encode("utf-16")).steps) >= 5 * len(read_lecture(text).steps)
    assert len(lecture_from_bytes(f"## A step{STEP}".encode() * MOST_STEPS).steps) == 300
