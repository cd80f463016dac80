"""`rnnviz inspect`, its boards, the notebook's figures, and the examples in the docs."""

import json
import re
import shlex

import numpy as np
import plotly.graph_objects as go
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn

import rnnviz
from rnnviz.charts.board import encode
from rnnviz.cli.main import main, main_parser
from rnnviz.inspection import inputs
from rnnviz.inspection import report as boards
from rnnviz.inspection.diagnosis import diagnose
from rnnviz.lessons import LABELS
from tests.inspection.saving import made, opened, state
from tests.servers import ROOT


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def strict(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


def report(module, steps=30):
    network = opened(module.state_dict(), nonlinearity=getattr(module, "nonlinearity", ""))
    return diagnose(network, inputs.noise(network, steps))


def test_the_examples_in_the_docs_run(capsys, tmp_path):
    guide, names = (ROOT / "docs" / "inspecting.md").read_text("utf-8"), {}
    with torch.random.fork_rng():
        exec("\n".join(re.findall("(?s)```python\n(.*?)```", guide)), names)
    assert capsys.readouterr().out.startswith("(100, 4, 32) -")
    printed = []
    for line in re.search("(?s)```sh\n(.*?)```", guide)[1].splitlines():
        assert main(shlex.split(line)[1:]) == 0
        printed.append(capsys.readouterr().out)
    assert "LSTM with 2 layers of 32 units" in printed[0] and "FAULT" not in printed[0]
    assert printed[0].splitlines()[-1].strip() in guide  # the call to paste
    read = strict(printed[1])
    for layer, expected in zip(read["layers"], names["trace"].layers, strict=True):
        assert_allclose([layer["hidden"], layer["cell"]], [expected.hidden[:, 0], expected.cell[:, 0]], atol=1e-6)
        assert_allclose(layer["gates"]["forget"], expected.gates["forget"][:, 0], atol=1e-6)
    assert_allclose(read["log10_gradient"], names["flow"].log10_gradient_by_sequence[:, 0], atol=1e-4)
    assert all(f"| `{finding['name']}` |" in guide for finding in read["findings"])
    assert "500 steps of normal noise" in (tmp_path / "report.html").read_text("utf-8")


def test_a_broken_model_gives_strict_json_and_a_report_that_keeps_its_names_as_text(capsys, tmp_path):
    module = made(nn.GRU, 2, 3)
    module.weight_hh_l0[:] = np.nan
    torch.save(state(**{"</script><b>$x": module}), "model.pt")
    assert main(["inspect", "model.pt", "noise", "--json", "--html", "report.html"]) == 0
    (layer,) = strict(capsys.readouterr().out)["layers"]
    assert (layer["hidden"][0], layer["cell"], layer["eigenvalues"]) == ([None] * 3, None, [])
    page = (tmp_path / "report.html").read_text("utf-8")
    findings = strict(re.search('id="board">(.*?)</script>', page)[1])["panels"][0]["html"]
    assert "</script><b>" not in page and "&lt;/script&gt;&lt;b&gt;$x" in findings and "href" not in findings


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("model.pt noise", "Set --module to one of `a`, `b`."),
        ("model.pt noise --module b", "Set --nonlinearity to one of `tanh`, `relu`."),
        ("model.pt noise --module a --steps 0", "at least one step"),
        ("model.pt noise --module a --seed -1", "--seed takes"),
        ("model.pt wide.npy --module a", "takes 2 inputs at each step"),
        ("model.pt absent.csv --module a", "Cannot read absent.csv"),
        ("absent.pt noise", "Cannot read absent.pt"),
        ("model.pt noise --html absent/report.html", "Cannot write"),
        ("model.pt noise --html model.pt", "would overwrite"),
    ],
)
def test_a_problem_is_one_line(capsys, arguments, message):
    torch.save(state(a=made(nn.GRU, 2, 3), b=made(nn.RNN, 2, 3)), "model.pt")
    np.save("wide.npy", np.ones((5, 4)))
    assert main(["inspect", *arguments.split()]) == 2
    out, err = capsys.readouterr()
    assert not out and message in err and err.count("\n") == 1


@pytest.mark.filterwarnings("ignore:LSTM with projections")
@pytest.mark.parametrize(
    ("kind", "options", "scale", "steps"),
    [
        (nn.LSTM, {"proj_size": 2, "bidirectional": True}, 1, 30),
        (nn.GRU, {"bias": False}, 0, 1),
        (nn.RNN, {"nonlinearity": "relu"}, 1e3, 60),
    ],
)
def test_every_board_is_valid_plotly_and_places_its_panels(kind, options, scale, steps):
    module = made(kind, 2, 4, **options)
    for tensor in module.parameters():
        tensor[:] = tensor.abs() * scale
    made_report = report(module, steps)
    for board in [
        *boards.offline_boards(made_report, LABELS).values(),
        boards.gates_board(made_report, signal="hidden"),
    ]:
        assert " ".join(re.findall('"(.*?)"', board.grid)).split() == [panel.name for panel in board.panels]
        assert not re.search(r"\b(nan|inf)\b", board.sentence)
        for panel in strict(encode(board))["panels"]:
            if panel["kind"] == "chart":
                go.Figure(panel["data"], panel["layout"])


def test_heatmaps_are_bounded_and_say_what_they_leave_out():
    made_report = report(made(nn.LSTM, 2, 64), steps=500)
    board, forget = boards.gates_board(made_report, start=100), made_report.trace.layers[0].gates["forget"]
    assert_allclose(board.panels[1].data[0]["z"], forget[100:300, 0, :48].T, atol=0.0051)
    assert "steps 101 to 300 of the first 48 units" in board.note and len(encode(board)) < 400_000
    with pytest.raises(ValueError, match="Set layer from 0 to 0"):
        boards.gates_board(made_report, layer=1)


def test_other_tensors_are_named_and_can_be_ignored(capsys):
    torch.save(state(norm=nn.BatchNorm1d(2), gru=made(nn.GRU, 2, 3)), "model.pt")
    assert main(["inspect", "model.pt", "noise"]) == 2
    assert re.search("`norm.running_mean`.*Set --others to `ignore`", capsys.readouterr().err)
    assert main(["inspect", "model.pt", "noise", "--others", "ignore"]) == 0
    assert "Not run: `norm`." in capsys.readouterr().out


def test_the_shares_at_each_end_are_counted_and_findings_link_to_lessons():
    module = made(nn.GRU, 2, 4)
    module.bias_ih_l0[4:8] = torch.tensor([-9, 9, 9, 0])
    made_report = report(module)
    board = boards.gates_board(made_report, signal="update")
    assert "shut for <b>25%</b> of units and steps, and open for <b>50%</b>" in board.sentence
    assert "update <b>25%</b> and <b>50%</b>" in boards.gates_board(made_report).sentence
    assert [bars["y"][1] for bars in board.panels[1].data] == [0.25, 0.5]
    links = re.findall('<a href="(.*?)"', boards.findings_panel(made_report, LABELS).html)
    assert links == [finding.lesson for finding in made_report.findings]


def test_a_notebooks_figures_hold_the_numbers():
    module, sequences = made(nn.GRU, 2, 3, 2), [torch.ones(4, 2), torch.arange(14.0).view(7, 2)]
    x = nn.utils.rnn.pack_sequence(sequences, enforce_sorted=False)
    trace, flow = rnnviz.trace(module, x), rnnviz.gradient_flow(module, x)
    figure = rnnviz.figures.trace(trace, layer=1)
    assert isinstance(figure, go.Figure) and len(figure.data) == 4
    assert_allclose(figure.data[1].z, trace.layers[1].gates["update"][:4, 0].T, atol=1e-4)
    assert_allclose(rnnviz.figures.gradient_flow(flow).data[0].y, flow.log10_gradient)
    with pytest.raises(ValueError, match="Set sequence from 0 to 1"):
        rnnviz.figures.trace(trace, sequence=2)


def test_steps_and_seed_are_read_as_people_type_them():
    given = main_parser().parse_args(["inspect", "model.pt", "noise", "--steps", "1,000", "--seed", "1e2"])
    assert (given.steps, given.seed) == (1000, 100)
    with pytest.raises(ValueError, match="--steps: takes a whole number"):
        main_parser().parse_args(["inspect", "model.pt", "noise", "--steps", "2.5"])
