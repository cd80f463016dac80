"""The boards of the workbench. Each view takes the visitor's uploads besides the settings."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from html import escape
from typing import Literal

from rnnviz.charts.board import Board, Text, View
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import BLUE, faded
from rnnviz.core.plan import Plan, at_once
from rnnviz.core.settings import quoted, setting
from rnnviz.core.uploads import NO_UPLOADS, Upload, Uploads
from rnnviz.inspection.measures import layer_name
from rnnviz.inspection.panels import signals
from rnnviz.inspection.report import findings_board, gates_board, gradient_board, marked
from rnnviz.inspection.results import Report
from rnnviz.lessons import LABELS
from rnnviz.lessons.workbench import experiment
from rnnviz.lessons.workbench.experiment import EXAMPLES, Examined
from rnnviz.lessons.workbench.training_view import model_file, predictions_board, training_board
from rnnviz.prediction import datasets
from rnnviz.prediction.datasets import Dataset
from rnnviz.prediction.fitting import Result
from rnnviz.prediction.streams import Alphabet

OWN = {"data": "Your data", "model": "Your model"}  # each is also the name of an upload's slot
FORMATS = {
    "data": "a text, or a series as CSV or .npy. You can also paste either",
    "model": "a PyTorch <code>state_dict</code> or checkpoint, as .pt, .pth or .safetensors",
}


class Settings(experiment.Repeated):
    source: Literal["series", "text", "student", "data", "model"] = setting(
        "series", "Source", "Three examples, and what you open under “Your files”.", choices=EXAMPLES | OWN
    )
    signal: Literal["forget", "input", "candidate", "output", "update", "reset", "cell", "hidden", "all"] = setting(
        "forget", "Signal", "The gate or state that the Gates view shows."
    )
    layer: int = setting(0, "Layer shown", "Counted from 0, with each direction as a layer.", 0, 31, step=1)

    def check_together(self) -> None:
        """A forget bias waits, unused, while another cell is tried."""
        self.check_size()

    def idle(self) -> set[str]:
        """A model that is opened is not trained, and its seed is that of the noise."""
        if self.source == "model":
            return set(experiment.Repeated.specs()) - {"seed"}
        return set() if self.cell == "lstm" else {"forget_bias"}


def _notice(title: str, paragraphs: list[str], sentence: str) -> Board:
    html = "".join(f'<p data-task style="font-size:1.25em;max-width:42em">{each}</p>' for each in paragraphs)
    return Board([Text("notice", title, html)], '"notice" 1fr / 1fr', sentence)


def _lacking(source: str, uploads: Uploads) -> Board | None:
    """What to show in place of an upload that is not there, or not ready."""
    upload = uploads.held.get(source)
    if source not in OWN or (upload and upload.value is not None):
        return None
    if upload:
        asked = [f"{marked(quoted(upload.name))}: {marked(upload.asks[-1].question)}"]
        return _notice("One more thing", asked, "Answer under <b>Your files</b>.")
    if not uploads.allowed:
        why = "This server takes no files. For your own, run rnnviz on your computer."
        return _notice("Uploads are off", [why], "The three examples under <b>Source</b> work here.")
    paragraphs = [
        f"Under <b>Your files</b>, open {FORMATS[source]}.",
        "If you had one open, the file did not come along. A file is kept only for the tab that opened it. A link, a "
        "reload, a restart of the server or a long time without a connection loses it.",
    ]
    return _notice(f"No {source} of yours is open", paragraphs, "Your settings are kept, and apply once it is open.")


def _data(source: str, uploads: Uploads) -> Dataset:
    data: Dataset = uploads.held[source].value if source in OWN else datasets.example(source)
    return data


def _weights_board(model: Upload) -> Board:
    shapes = {name: " × ".join(map(str, tensor.shape)) for name, tensor in model.value.tensors.items()}
    rows = "".join(f"<tr><th><code>{escape(name)}</code></th><td>{shape}</td></tr>" for name, shape in shapes.items())
    table = (
        f'<table data-task style="max-width:44em"><thead><tr><th>tensor</th><th>shape</th></tr></thead>{rows}</table>'
    )
    panel = Text(
        "weights", f"What is used from {marked(quoted(model.name))}", table, [("tensor", "shape"), *shapes.items()]
    )
    sentence = f"<b>{escape(model.value.description)}</b>. Its training is over: the other views look inside it."
    return Board([panel], '"weights" 1fr / 1fr', sentence, marked(" ".join(model.value.notes)))


def _trained(draw: Callable[[Dataset, Result, Examined], Board]) -> Callable[..., Plan[Board]]:
    """A view of the training. A visitor's own model has none, so its weights are listed."""

    def plan(settings: Settings, uploads: Uploads = NO_UPLOADS) -> Plan[Board]:
        if notice := _lacking(settings.source, uploads):
            return at_once(lambda: notice)
        if settings.source == "model":
            return at_once(lambda: _weights_board(uploads.held["model"]))
        data = _data(settings.source, uploads)
        return experiment.training(settings, data).then(lambda made: draw(data, *made))

    return plan


def _chips(name: str, labels: Mapping[object, str], chosen: object) -> str:
    lit = f' style="background:{faded(BLUE, 0.25)};font-weight:700"'
    return "".join(
        f'<button type="button" {picks(name, value)} aria-pressed="{str(value == chosen).lower()}"'
        f"{lit * (value == chosen)}>{label}</button>"
        for value, label in labels.items()
    )


def _with_chips(board: Board, report: Report, layer: int, more: str = "") -> Board:
    """Which layers and gates there are is known only from the model, so the board offers them."""
    layers: dict[object, str] = {at: layer_name(report.trace, at) for at in range(len(report.trace.layers))}
    groups = [more] * bool(more) + [_chips("layer", layers, layer)] * (len(layers) > 1)
    if not groups:
        return board
    row = "display:flex;flex-wrap:wrap;padding:2px;gap:0.3em"
    html = "".join(f'<div style="{row}">{group}</div>' for group in groups)
    chips = Text("chips", "", f'<div data-task style="{row} 1.5em">{html}</div>')
    columns = len(board.grid.split('"')[1].split())
    return replace(board, panels=[chips, *board.panels], grid=f'"{" ".join(["chips"] * columns)}" auto {board.grid}')


def _gates(settings: Settings, report: Report) -> Board:
    layer = min(settings.layer, len(report.trace.layers) - 1)
    names = list(signals(report.trace.layers[layer]))
    names += ["all"] * (len(names) > 1)
    signal = next(name for name in (settings.signal, "forget", "update", "hidden") if name in names)
    chips = _chips("signal", {name: name for name in names}, signal) * (len(names) > 1)
    return _with_chips(gates_board(report, layer, signal), report, layer, chips)


def _gradient(settings: Settings, report: Report) -> Board:
    layer = min(settings.layer, len(report.trace.layers) - 1)
    return _with_chips(gradient_board(report, layer), report, layer)


def _spelled(first: Examined) -> Report:
    """The report with the characters that it was measured on, which are the last of a text."""
    stream = first.recipe.stream
    if not isinstance(stream.coding, Alphabet):
        return first.report
    letters = stream.coding.characters + "�"
    return replace(first.report, characters="".join(letters[each] for each in stream.steps[-experiment.EXAMINED :]))


def _inside(draw: Callable[[Settings, Report], Board]) -> Callable[..., Plan[Board]]:
    """A view of the visitor's own model, or of the one that the first seed trains."""

    def plan(settings: Settings, uploads: Uploads = NO_UPLOADS) -> Plan[Board]:
        def of_trained(first: Examined) -> Board:
            board = draw(settings, _spelled(first))
            opening = "" if first.finished else "<b>Still training.</b> This is the network near its start. "
            return replace(board, sentence=opening + board.sentence, files=[model_file(first)])

        if notice := _lacking(settings.source, uploads):
            return at_once(lambda: notice)
        if settings.source == "model":
            return experiment.own_report(uploads, settings.seed).then(lambda report: draw(settings, report))
        return experiment.examined(settings, _data(settings.source, uploads)).then(of_trained)

    return plan


VIEWS = {
    "training": View("Training", _trained(training_board)),
    "predictions": View("Predictions", _trained(predictions_board)),
    "diagnosis": View(
        "Diagnosis",
        _inside(lambda settings, report: findings_board(report, LABELS)),
        pinnable=False,
        task="We measure a trained network, and mark any clear fault. Open your own under “Your files”.",
    ),
    "gates": View(
        "Gates",
        _inside(_gates),
        pinnable=False,
        task="A trained network reads a sequence. Each row of the picture follows one of its units over time.",
    ),
    "gradient": View(
        "Gradient and spectrum",
        _inside(_gradient),
        task="A trained network reads a sequence. How far back does the gradient of its last output reach?",
    ),
}
