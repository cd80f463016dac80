"""Reading what is uploaded to the workbench: data to train on, a model, and an input for that model."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from rnnviz.core.settings import quoted
from rnnviz.core.uploads import Ask, Upload, Uploads
from rnnviz.files import data_files
from rnnviz.prediction import datasets
from rnnviz.prediction.streams import Alphabet

if TYPE_CHECKING:
    from rnnviz.inspection.inputs import Input
    from rnnviz.inspection.model_files import Network

MOST_CHARACTERS = 2_000_000  # the n-gram of so many keeps a worker from others for about two seconds
MOST_STEPS = 1000  # of an input


def _asking(upload: Upload, ask: Ask) -> Upload:
    return replace(upload, asks=[*upload.asks, ask]) if len(ask.choices) > 1 and ask not in upload.asks else upload


def _with_column_asked(upload: Upload) -> Upload:
    return _asking(upload, Ask("column", "Which column is the series?", data_files.series_columns(upload.content)))


def read_data(upload: Upload, others: Uploads) -> Upload:
    """Reads an upload into a Dataset."""
    series = "column" in upload.answers or datasets.is_series(upload.name, upload.content)
    if not series and datasets.may_be_a_table(upload.content):
        upload = _asking(upload, Ask("kind", "It has both words and numbers. What is it?", ["a table", "a text"]))
        series = upload.answers.get("kind") == "a table"
    if series:
        upload = _with_column_asked(upload)
    if upload.waiting:
        return upload
    column = upload.answers.get("column", "")
    return replace(upload, value=datasets.read(upload.name, upload.content, column, MOST_CHARACTERS, series))


def read_model(upload: Upload, others: Uploads) -> Upload:
    """Reads an upload into a Network. Its questions come one at a time, and each is kept for a change of mind."""
    from rnnviz.inspection import model_files

    file = model_files.read_model(upload.content)
    asks: list[Ask] = []
    answers: dict[str, str] = {}
    while True:
        try:
            return replace(upload, asks=asks, value=file.network(**answers))
        except model_files.Question as asked:
            asks.append(Ask(asked.setting, asked.question, asked.choices))
            if asked.setting in answers or asked.setting not in upload.answers:
                return replace(upload, asks=asks)
            answers[asked.setting] = upload.answers[asked.setting]


def _input(network: "Network", upload: Upload) -> "Input":
    from rnnviz.inspection import inputs

    steps = min(MOST_STEPS, inputs.most_steps(network))
    made = inputs.from_file(network, upload.content, steps, upload.answers.get("column", ""))
    return replace(made, notes=(f"The input is {quoted(upload.name)}.", *made.notes))  # it may be an earlier model's


def read_input(upload: Upload, others: Uploads) -> Upload:
    """Checks an input against the model. It is only tried here, since the model may yet be changed."""
    network = others.held["model"].value if "model" in others.held else None
    if network is None:
        raise ValueError("Open a model first, so that the input can be checked against it.")
    if network.inputs == 1 and network.embedding is None:
        upload = _with_column_asked(upload)
    return upload if upload.waiting else replace(upload, value=_input(network, upload))


def input_for(network: "Network", given: Upload | None, data: Upload | None, seed: int) -> "Input":
    """The input file, if it fits. With none, a model that rnnviz saved reads the visitor's data. Otherwise, noise."""
    from rnnviz.inspection import inputs

    note = "Add an input under “Your files” to see it on real data."
    if given and given.value:
        try:
            return _input(network, given)
        except ValueError as error:
            note = f"{quoted(given.name)} is not used. {error}"
    elif data and data.value and network.coding and data.value.is_text == isinstance(network.coding, Alphabet):
        with suppress(ValueError):
            return _input(network, data)
    return replace(inputs.noise(network, seed=seed), notes=(note,))
