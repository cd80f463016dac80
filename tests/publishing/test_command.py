"""`rnnviz publish`: what it writes, what it reuses, and what it leaves alone."""

import os
import shutil
import signal
import subprocess

import psutil
import pytest

from rnnviz.cli.main import main
from rnnviz.core import output_files
from rnnviz.publishing import boards, folder, workers
from rnnviz.publishing.packing import unpack
from tests.every_lesson import board_of
from tests.publishing.sites import boards_of, lectures_of, snapshot
from tests.servers import RNNVIZ, ROOT

LECTURE = """# Week 13

## Costs
/cost?view=cache&steps=64

<!-- Ask Alex first. -->

## A mistake
/unrolling?view=update&w=heavy

## Only words
The end.
"""
WORDS = "## Only words\nOther words."


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    place = tmp_path_factory.mktemp("original")
    (place / "lecture.md").write_text(LECTURE)
    assert main(["publish", str(place / "lecture.md"), "--out", str(place / "site")]) == 0
    return place / "site"


@pytest.fixture
def site(original, tmp_path):
    return shutil.copytree(original, tmp_path / "site")


@pytest.fixture
def publish(tmp_path):
    def run(text, out, *more):
        (tmp_path / "lecture.md").write_text(text)
        return main(["publish", str(tmp_path / "lecture.md"), "--out", str(out), *more])

    return run


@pytest.fixture
def computed(monkeypatch):
    """The bundles that were computed, here in this process."""
    made = []

    def make(bundles, scratch):
        made.extend(bundles)
        for bundle in bundles:
            boards.save_bundle(bundle, {}, scratch / bundle.name)

    monkeypatch.setattr(workers, "make", make)
    return made


def test_every_published_board_is_the_apps_board(original):
    steps = lectures_of(original)[""]["steps"]
    assert [step["title"] for step in steps] == ["Costs", "A mistake", "Only words"]
    for step in steps[:2]:
        published = list(boards_of(original, step))
        assert len(published) > 30
        for changes, board in published:
            assert board == board_of(step["lesson"], **step["query"] | changes)


def test_a_mistake_is_reported_by_its_line_and_nothing_unchanged_is_computed(site, publish, computed, capsys):
    before = snapshot(site)
    assert publish(LECTURE, site) == 0
    assert "lecture.md: Line 9: w must be" in capsys.readouterr().err
    assert computed == [] and snapshot(site) == before


def test_only_a_changed_step_is_computed_and_its_old_files_go(site, publish, computed):
    old = lectures_of(site)[""]["steps"][1]["files"]
    assert publish(LECTURE.replace("w=heavy", "w=1.2").replace("The end", "Goodbye"), site) == 0
    assert {bundle.lesson for bundle in computed} == {"unrolling"}
    assert not any((site / file).exists() for file in old)
    assert "Goodbye" in lectures_of(site)[""]["steps"][2]["text"]


def test_a_damaged_file_is_computed_again(site, publish, computed):
    before, file = snapshot(site), site / next(iter(lectures_of(site)[""]["steps"][0]["files"]))
    file.write_bytes(file.read_bytes()[:-40] + b'";')
    assert publish(LECTURE, site) == 0
    assert len(computed) == 1 and snapshot(site) == before


def test_a_change_to_code_or_weights_changes_the_names(tmp_path, monkeypatch):
    monkeypatch.setattr(boards, "PACKAGE", tmp_path)
    monkeypatch.setattr(boards, "code_digest", boards.code_digest.__wrapped__)
    names = []
    for file in ("views.py", "seed0.safetensors", "guide.md"):
        (tmp_path / file).write_text("new")
        names.append(boards.Bundle("scalar", {}, [{}]).name)
    assert names[0] != names[1] == names[2]


def test_a_slider_with_large_boards_keeps_stops_from_end_to_end(tmp_path, publish, computed, monkeypatch):
    monkeypatch.setattr(boards, "MOST_UNZIPPED_BYTES", 30_000)
    assert publish("## Step\n/unrolling?view=update", tmp_path / "site") == 0
    step = lectures_of(tmp_path / "site")[""]["steps"][0]
    stops, asked = step["controls"][0]["stops"], [float(each["w"]) for each in computed[1].changes]
    assert 3 < len(stops) < len(asked) and [float(stops[0]), float(stops[-1])] == [min(asked), max(asked)]
    assert len(list(boards_of(tmp_path / "site", step))) == len(stops)


def test_notes_are_published_only_on_request(site, publish, capsys):
    def has_notes():
        packed = [content for path in site.rglob("*.js") if (content := path.read_bytes()).startswith(b"document.c")]
        return b"Alex" in b"".join([(site / "index.html").read_bytes(), *(unpack(each)[0] for each in packed)])

    assert publish(LECTURE, site, "--notes") == 0
    assert has_notes() and "--notes" not in capsys.readouterr().out
    assert publish(LECTURE, site) == 0
    assert not has_notes() and "--notes" in capsys.readouterr().out


def test_a_users_own_files_in_the_site_stay(site, monkeypatch):
    own = {"CNAME": "x", ".git/HEAD": "x", "files/handout.js": "x", "week.md": WORDS}
    for name, text in own.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(text)
    monkeypatch.chdir(site)
    assert main(["publish", "week.md", "--out", "."]) == 0
    assert {name: (site / name).read_text() for name in own} == own
    assert len(lectures_of(site)[""]["steps"]) == 1


def test_a_fresh_checkout_behind_a_link_is_published_into(tmp_path, publish):
    (tmp_path / "pages" / ".git").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "pages")
    assert publish(WORDS, tmp_path / "link") == 0
    assert (tmp_path / "link").is_symlink() and (tmp_path / "pages" / ".nojekyll").exists()


@pytest.mark.parametrize(
    ("name", "text", "out"),
    [
        ("index.html", "mine", "."),
        ("thesis.tex", "mine", "."),
        ("thesis.tex", "mine", "thesis.tex"),
        ("thesis.tex", "mine", "thesis.tex/site"),
        (folder.MARKER, '{"format": 2}', "."),
        (folder.MARKER, "[]", "."),
    ],
)
def test_what_is_not_its_own_is_refused_before_any_work(name, text, out, tmp_path, publish, computed, capsys):
    (mine := tmp_path / "mine").mkdir()
    (mine / name).write_text(text)
    before = snapshot(mine)
    assert publish(LECTURE, mine / out) == 2
    assert "mine" in capsys.readouterr().err.splitlines()[-1]
    assert snapshot(mine) == before and computed == []


@pytest.mark.parametrize("out", ["site", "new/site"])
def test_a_full_disk_changes_nothing(out, site, tmp_path, publish, monkeypatch):
    def fail_at_the_page(path, content, write=output_files.write):
        if path.name == folder.PAGE:
            raise OSError("No space left on device")
        write(path, content)

    (tmp_path / "lecture.md").write_text(WORDS)
    before = snapshot(tmp_path)
    monkeypatch.setattr(output_files, "write", fail_at_the_page)
    assert publish(WORDS, tmp_path / out) == 2
    assert snapshot(tmp_path) == before


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_stops_the_workers_and_changes_nothing(site, tmp_path):
    (tmp_path / "lecture.md").write_text("## Slow\n/truncation?view=windows")
    (scratch := tmp_path / "scratch").mkdir()
    before, command = snapshot(site), [*RNNVIZ, "publish", tmp_path / "lecture.md", "--out", site]
    options = {"cwd": ROOT, "env": os.environ | {"TMPDIR": str(scratch)}, "start_new_session": True}
    with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as process:
        started = []
        while len(started) < 2 and not psutil.wait_procs([psutil.Process(process.pid)], 0.1)[0]:
            started = psutil.Process(process.pid).children()  # a resource tracker, and the workers
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        errors = process.communicate()[1]  # which ends when no worker holds the pipe
    assert (process.returncode, b"Traceback" in errors) == (130, False), errors
    assert snapshot(site) == before and not any(scratch.glob("rnnviz-*"))
