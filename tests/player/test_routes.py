"""What the player's routes give, and to whom."""

import os
import time

import pytest
import requests
from starlette.requests import Request

from rnnviz.player.followed import FollowedFile
from rnnviz.player.routes import is_from_this_computer
from tests.every_lesson import board_of

LECTURE = "# Week\n\n## One\n/scalar?w=0.5\n\n<!-- secret -->\n"


@pytest.fixture(scope="module")
def ask(server):
    with requests.Session() as session:
        session.trust_env = False
        yield lambda route, method="GET", **options: session.request(method, f"{server.url}/_rnnviz/{route}", **options)


@pytest.mark.parametrize(
    ("client", "own", "headers", "expected"),
    [
        ("127.0.0.1", "127.0.0.1", {"host": "localhost:8501"}, True),
        ("::1", "::1", {"host": "[::1]:8501"}, True),
        ("192.168.1.5", "192.168.1.5", {"host": "192.168.1.5:8501"}, True),  # the lecturer, at the phones' address
        ("192.168.1.9", "192.168.1.5", {"host": "192.168.1.5:8501"}, False),
        ("192.168.1.9", "192.168.1.5", {"host": "localhost"}, False),
        ("127.0.0.1", "127.0.0.1", {"host": "localhost", "x-forwarded-proto": "http"}, False),  # nginx
        ("127.0.0.1", "127.0.0.1", {"host": "course.example"}, False),  # a tunnel
        ("127.0.0.1", "127.0.0.1", {"host": "127.0.0.1", "referer": "https://course.example/lecture"}, False),
    ],
)
def test_only_the_servers_own_computer_counts_as_the_presenter(client, own, headers, expected):
    headers = {"referer": f"http://{headers['host']}/lecture"} | headers
    given = [(name.encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "http", "path": "/", "client": (client, 5), "server": (own, 8501), "headers": given}
    assert is_from_this_computer(Request(scope)) is expected


def test_a_followed_file_tells_students_neither_its_notes_nor_its_path(tmp_path):
    file = tmp_path / "week.md"
    file.write_text(LECTURE)
    followed = FollowedFile(file)
    assert followed.manifest(notes=True)["steps"][0]["notes"] == ["secret"]
    students = followed.manifest(notes=False)
    assert "secret" not in str(students)
    file.unlink()
    assert followed.manifest(notes=False) == students
    assert str(file) in followed.manifest(notes=True)["outdated"]


@pytest.mark.parametrize("age", [0, 100])
def test_an_edit_of_the_same_size_gives_a_new_edition(tmp_path, age):
    file, editions = tmp_path / "week.md", []
    followed, now = FollowedFile(file), time.time()
    for w, earlier in (("0.5", age), ("0.5", age), ("0.7", age // 2)):
        file.write_text(LECTURE.replace("0.5", w))
        os.utime(file, (now - earlier, now - earlier))
        editions.append(followed.manifest(notes=True)["edition"])
    assert editions[0] == editions[1] != editions[2]


def test_a_board_is_the_lessons_own_with_the_viewers_changes(ask):
    answer = ask("board/flow", params={"view": "verdict", "steps": 9, "set.forget_bias": 3}).json()
    assert answer["complete"]
    assert answer["board"]["sentence"] == board_of("flow", view="verdict", steps=9, forget_bias=3)["sentence"]


@pytest.mark.parametrize(
    ("route", "named"),
    [
        ("board/nothing", "lesson"),
        ("board/scalar?set.w=many", "w must be"),
        ("board/scalar?set.colour=1", "colour"),
        ("board/scalar?set.self=1", "self"),
        ("board/truncation?set.seeds=100&set.updates=20000&set.window=128", "limit"),
        ("lecture?name=../../README", "no lecture"),
    ],
)
def test_a_bad_request_gets_its_cause(ask, route, named):
    assert named in ask(route).json()["error"]


def test_a_visitors_file_is_answered_and_not_kept(ask):
    assert ask("lecture", "POST", data=LECTURE).json()["steps"][0]["notes"] == ["secret"]
    assert ask("lecture").json() is None
