import csv
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time

import pytest

from rnnviz.cli import main as cli
from rnnviz.core import output_files
from rnnviz.core.checks import in_band, same_digits
from rnnviz.core.plan import Plan
from rnnviz.lessons import LESSONS
from tests.every_lesson import board_of, brief
from tests.servers import ROOT


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder, and returns its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "BAR_DELAY", 1000)
    return lambda line: (cli.main(line.split()), *capsys.readouterr())


def flags(settings):
    return " ".join(f"{cli.flag(name)} {value}" for name, value in settings.items())


def test_list_shows_each_experiment_with_its_flags(command):
    status, out, _ = command("list")
    assert status == 0 and re.findall(r"(?m)^(\w+): ", out) == list(LESSONS)
    assert re.search(r"--forget-bias +none +a number from -3 to 6, or none", out)


def test_list_as_json_has_the_courses_defaults(command):
    listed = json.loads(command("list --json")[1])
    assert list(listed) == list(LESSONS)
    for name, defaults in {
        "scalar": {"w": 0.9, "steps": 50, "activation": "linear", "noise": 0.1, "seed": 0, "skip": 0},
        "flow": {"cell": "lstm", "steps": 80, "hidden": 32, "forget_bias": None, "loss": "last", "seed": 0},
        "clipping": {"cell": "rnn", "clip": 1, "steps": 60, "updates": 400, "lr": 0.1, "seed": 0, "seeds": 5},
        "truncation": {"cell": "lstm", "window": 8, "lag": 4, "updates": 1200, "lr": 0.01, "seed": 0, "seeds": 5},
    }.items():
        assert {setting: listed[name][setting]["default"] for setting in defaults} == defaults


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("scalar --w 0.5 --steps 5", "|dh_T/dh_0| = 3.125e-02"),
        ("scalar --w=0.5 --steps=5", "|dh_T/dh_1| = 6.250e-02"),
        ("scalar --w -1e-1 --steps 1000", "|dh_T/dh_0| = 1.000e-1000"),
        ("scalar --w 0 --steps 1", "|dh_T/dh_0| = 0 "),
        ("flow --forget-bias -1", "9.79e-34"),
        ("flow --forget-bias none --cell rnn --steps 1000", "log10 -366.06"),
        ("flow --steps 1 --seeds 2", "first input, over seeds"),
        ("clipping --clip none --lr 10 --seeds 1", "died at update"),
        ("truncation --window 16 --updates 1", "linked to their source: 75%"),
        ("gates --sequence -aé..? --seeds 1", "Read a..? (skipped, as not in the alphabet abc.?: '-\\xe9')"),
    ],
)
def test_run_prints_a_summary(command, line, expected):
    status, out, _ = command(f"run {line}")
    assert status == 0 and expected in out and out.isascii()


def test_json_is_strict_and_alone_on_the_output(command):
    out = command("run clipping --clip none --lr 10 --seeds 1 --json")[1]
    result = json.loads(out, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))
    assert result["loss"][0].index(None) + 1 == result["died_at"][0]


def test_csv_writes_the_table(command, tmp_path):
    assert command("run scalar --w 0.1 --steps 2 --csv out.csv")[0] == 0
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert [(int(row["k"]), float(row["log10_gradient"])) for row in rows] == [(0, 0), (1, -1), (2, -2)]


@pytest.mark.parametrize("lesson", LESSONS)
def test_html_holds_the_board_that_the_page_shows(command, tmp_path, lesson):
    settings = {"seed": 3, **brief(lesson)} | ({"forget_bias": 1} if lesson == "flow" else {})
    assert command(f"run {lesson} {flags(settings)} --html out.html --csv numbers")[0] == 0
    output_files.check({"--csv": (tmp_path / "numbers", output_files.TABLE)})  # a second run may replace it
    board = re.search('id="board">(.*?)</script>', (tmp_path / "out.html").read_text("utf-8"))[1]
    assert json.loads(board) == board_of(lesson, **settings)


@pytest.mark.parametrize("lesson", LESSONS)
def test_help_gives_each_settings_limits(capsys, lesson):
    with pytest.raises(SystemExit, match="0"):
        cli.main(["run", lesson, "--help"])
    assert "Takes a whole number from 0 to 4,000,000,000. Default: 0." in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("run scalar --w many", "w must be a number from -3 to 3, not `many`."),
        ("run scalar --w nan", "w must be a number from -3 to 3"),
        ("run scalar --w", "w must be a number from -3 to 3, not a blank."),
        ("run scalar --steps -1", "steps must be a whole number from 1 to 10,000"),
        ("run flow --steps 1000000000", "steps must be a whole number from 1 to 20,000"),
        ("run flow --cell gru --forget-bias 2", "forget_bias needs cell lstm"),
        ("run clipping --steps 1000 --updates 100000", "the limit is 10,000,000"),
        ("run scalar --step 5", "--step 5. See `rnnviz run scalar --help`."),
        ("run scalar --csv missing/out.csv", "Cannot write"),
        ("run scalar --html .", "Cannot write"),
        ("run scalar --csv x --html ./x", "--html would overwrite x, which --csv writes too"),
        ("run nope", "There is no experiment `nope`"),
        ("run", "required: name."),
        ("nope", "invalid choice"),
        ("--port many", "--port"),
        ("--port 70000", "Cannot listen on 127.0.0.1 port 70000"),
    ],
)
def test_an_error_is_one_line_and_comes_before_any_work(command, monkeypatch, line, expected):
    monkeypatch.setattr(Plan, "run", lambda *_: pytest.fail("The work began."))
    status, out, err = command(line)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert err.startswith("rnnviz: ") and expected in err


def test_a_port_in_use_is_an_error(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = command(f"--port {taken.getsockname()[1]}")
    assert status == 2 and "Choose another --host or --port" in err


def test_only_long_work_shows_a_bar_and_not_on_the_output(command, monkeypatch):
    line = "run truncation --seeds 2 --json"
    _, plain, err = command(line)
    assert "%|" not in err
    real = cli.tqdm
    monkeypatch.setattr(cli, "BAR_DELAY", 0)
    monkeypatch.setattr(cli, "tqdm", lambda **options: real(mininterval=0, miniters=1, **options))
    _, out, err = command(line)
    shares = [int(share) for share in re.findall(r"(\d+)%\|", err)]
    assert out == plain and shares == sorted(shares) and {0, 50, 100} < set(shares)


@pytest.mark.skipif(os.name == "nt", reason="Windows sends Ctrl-C only to a whole console")
def test_ctrl_c_during_the_first_compile_ends_quietly(tmp_path):
    line = [sys.executable, "-m", "rnnviz", "run", "clipping"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with subprocess.Popen(line, cwd=ROOT, env=environment, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(tmp_path.rglob("*.nbi")):  # the first kernel of many
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
        assert said.count("Compiling") == 1 and "Traceback" not in said
        assert process.wait() == 130


def test_reproduce_meets_every_figure(command):
    status, out, _ = command("reproduce")
    assert status == 0, [line for line in out.splitlines() if "MISS" in line]
    rows = out.count("  ok\n")
    assert rows >= 90 and out.endswith(f"{rows} of {rows} reproduced\n")
    assert re.search(r"flow rnn T=1000 .* -366.06 +-366.06 +ok", out)


def test_reproduce_exits_with_1_on_a_wrong_digit_or_a_missed_band(command, monkeypatch):
    outside = [in_band("outside", (1, 2), value) for value in (0.99, 2.01, float("nan"))]
    rows = [same_digits("right", "3325", 1.5**20), same_digits("wrong", "3326", 1.5**20), *outside]
    monkeypatch.setattr("rnnviz.cli.main.entries", lambda module, table: [(1, lambda: rows)])
    status, out, _ = command("reproduce")
    assert status == 1 and out.count("MISS") == 4 and re.search("3326 +3325 +MISS", out)


def test_the_real_process_passes_on_its_status_and_survives_a_plain_console():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    line = [sys.executable, "-m", "rnnviz", "run", "flow", "--steps", "20000", "--hidden", "256"]
    done = subprocess.run(line, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1 and "700,000" in done.stderr


def test_a_reader_that_stops_early_is_not_an_error():
    line = [sys.executable, "-m", "rnnviz", "run", "scalar", "--steps", "10000", "--json"]
    with subprocess.Popen(line, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(2) == b'{"'
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.fixture
def served(monkeypatch):
    """The lecture that each start of the server was given."""
    lectures = []
    monkeypatch.setenv("RNNVIZ_LECTURE", "")
    monkeypatch.setattr(cli, "serve", lambda host, port: lectures.append(os.environ["RNNVIZ_LECTURE"]))
    return lectures


def test_a_lecture_with_mistakes_is_served_and_their_lines_are_printed(command, served, tmp_path):
    (tmp_path / "mine.md").write_text("# Mine\n\n## Good\n/scalar?w=0.5\n\n## Bad\n/scalar?w=many\n")
    status, _, err = command("--lecture mine.md")
    assert status == 0 and served == [str(tmp_path / "mine.md")]
    (line,) = err.splitlines()
    assert line.startswith("mine.md: Line 7") and "many" in line


def test_the_variable_names_a_lecture_unless_the_option_does(command, served, monkeypatch):
    monkeypatch.setenv("RNNVIZ_LECTURE", "missing.md")
    status, _, err = command("")
    assert status == 2 and "missing.md" in err
    assert command("--lecture 75-minutes") == (0, "", "") and served == ["75-minutes"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--lecture missing.md", "Cannot read missing.md"),
        ("--lecture .", "Cannot read"),
        ("--lecture words.md", "no steps"),
        ("--lecture 75-minutes publish --out site", "takes no command"),
    ],
)
def test_a_lecture_that_cannot_be_played_starts_no_server(command, served, tmp_path, line, expected):
    (tmp_path / "words.md").write_text("Only words.")
    status, out, err = command(line)
    assert (status, out, len(err.splitlines()), served) == (2, "", 1, []) and expected in err
