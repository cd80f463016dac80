"""A command writes a file whole or not at all, and replaces only what it could have written itself."""

import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch

from rnnviz.cli import main as cli
from rnnviz.core import output_files
from tests.servers import ROOT

WRITERS = {
    "table": "run scalar --steps 2 --csv",
    "page": "run scalar --steps 2 --html",
    "report": "inspect lstm.pt series.csv --html",
    "model": "train series.csv --updates 1 --hidden 2 --out",
}
OTHER_WORK = {
    "notes.txt": b"Week 3, what I learned\r\nGradients vanish.\r\n",
    "script.py": b"import os,sys\r\nimport torch\r\n",
    "picture.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "weights.safetensors": safetensors.torch.save({"weight": torch.zeros(2)}),
    "sheet.csv": b"PK\x03\x04\x14\0\x06\0",
}
posix = pytest.mark.skipif(os.name == "nt", reason="needs links, permissions and /dev")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder with a model and a series, and returns its exit status and errors."""
    monkeypatch.chdir(tmp_path)
    Path("series.csv").write_text("".join(f"{step % 7}\n" for step in range(60)))
    torch.save(torch.nn.LSTM(1, 2).state_dict(), "lstm.pt")
    return lambda line: (cli.main(line.split()), capsys.readouterr().err)


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def assert_refused(command, line, reason):
    before = folder()
    status, err = command(line)
    assert status == 2 and reason in err
    assert folder() == before


@pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize("name", OTHER_WORK)
def test_a_file_of_another_kind_is_left_alone(command, writer, name):
    Path(name).write_bytes(OTHER_WORK[name])
    assert_refused(command, f"{writer} {name}", f"would overwrite {name}, which is not")


@pytest.mark.parametrize("first", ["table", "page", "model"])
def test_whatever_its_name_a_result_is_replaced_by_its_own_kind_only(command, first):
    assert command(f"{WRITERS[first]} result")[0] == 0
    for other in {"table", "page", "model"} - {first}:
        assert_refused(command, f"{WRITERS[other]} result", "which is not")
    before = Path("result").read_bytes()
    assert command(f"{WRITERS[first]} result --seed 1")[0] == 0
    assert first == "table" or Path("result").read_bytes() != before


@posix
@pytest.mark.parametrize(("writer", "read"), [("model", "series.csv"), ("report", "series.csv"), ("report", "lstm.pt")])
def test_an_input_is_not_replaced_under_any_name(command, tmp_path, writer, read):
    Path("soft").symlink_to(read)
    Path("hard").hardlink_to(read)
    for name in (read, f"../{tmp_path.name}/{read}", "soft", "hard"):
        assert_refused(command, f"{WRITERS[writer]} {name}", "which is being read")


@pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)
def test_a_write_that_fails_names_the_file_and_leaves_the_old_one_or_none(command, monkeypatch, writer):
    def disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert command(f"{writer} old")[0] == 0
    monkeypatch.setattr(os, "fsync", disk_full)
    assert_refused(command, f"{writer} old --seed 1", "Cannot write old: No space left on device")
    assert_refused(command, f"{writer} new", "Cannot write new: No space left on device")


@posix
def test_a_write_that_the_system_cuts_short_leaves_the_old_file(command):
    import resource

    assert command(f"{WRITERS['table']} out.csv")[0] == 0
    before, limits = folder(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="Cannot write out.csv"):
            output_files.write(Path("out.csv"), b"1,2\r\n" * 10_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert folder() == before


def test_ctrl_c_in_the_middle_of_a_write_leaves_nothing(tmp_path):
    interrupted = "os.fsync = lambda _: signal.raise_signal(signal.SIGINT)"
    program = f"import os, signal, sys; from rnnviz.cli import main as cli; {interrupted}; sys.exit(cli.main())"
    line = [sys.executable, "-c", program, "run", "scalar", "--csv", tmp_path / "out.csv"]
    assert subprocess.run(line, cwd=ROOT).returncode == 130
    assert list(tmp_path.iterdir()) == []


@posix
def test_a_link_and_private_permissions_outlast_a_write(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    output_files.write(link, "é\r\n")
    assert link.is_symlink() and file.read_bytes() == b"\xc3\xa9\r\n" and stat.S_IMODE(file.stat().st_mode) == 0o600


@posix
def test_a_table_can_go_to_an_open_stream_without_emptying_it(command):
    with Path("log").open("ab", buffering=0) as log:
        log.write(b"earlier\n")
        assert command(f"{WRITERS['table']} /dev/fd/{log.fileno()}")[0] == 0
    assert Path("log").read_bytes().startswith(b"earlier\nk,")
