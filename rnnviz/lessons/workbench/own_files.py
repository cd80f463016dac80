"""Reading what is uploaded to the workbench: data to train on, a model, and an input for that model."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from rnnviz.core.settings import quoted
from rnnviz.core.uploads import Ask, Upload, Uploads
from rnnviz.files import data_files
from rnnviz.files.questions import DataFile, Question, answered
from rnnviz.prediction import datasets
from rnnviz.prediction.streams import Alphabet

if TYPE_CHECKING:
    from rnnviz.inspection.inputs import Input
    from rnnviz.inspection.model_files import Network

MOST_CHARACTERS = 2_000_000  # the n-gram of so many keeps a worker from others for about two seconds
MOST_STEPS = 1000  # of an input


def _standing(upload: Upload) -> dict[str, str]:
    """The answers up to the one that was just given. Later ones are asked again, but a new column keeps the order."""
    names = [ask.name for ask in upload.asks] or [*upload.answers]
    names += ["order"] * (names[-1:] == ["column"])
    return {name: upload.answers[name] for name in names if name in upload.answers}


def _asking(upload: Upload, read: Callable[[DataFile], object]) -> Upload:
    """The upload with its value, or up to its first open question. Each question is kept for a change of mind."""
    file, value = answered(upload.content, _standing(upload)), None
    with suppress(Question):
        value = read(file)
    return replace(upload, answers=file.answers, asks=list(file.asked.values()), value=value)


def _column(file: DataFile) -> str:
    columns = data_files.series_columns(file)
    return file.choose("column", data_files.WHICH_COLUMN, columns) if len(columns) > 1 else ""


def read_data(upload: Upload, others: Uploads) -> Upload:
    """Reads an upload into a Dataset."""

    def read(file: DataFile) -> datasets.Dataset:
        series = "kind" not in file.answers and (data_files.is_table(file) or datasets.is_series(upload.name, file))
        if not series and datasets.may_be_a_table(file):
            series = file.choose(*data_files.KIND) == "a table"
        return datasets.read(upload.name, file, _column(file) if series else "", MOST_CHARACTERS, series)

    return _asking(upload, read)


def read_model(upload: Upload, others: Uploads) -> Upload:
    """Reads an upload into a Network. Its questions come one at a time, and each is kept for a change of mind."""
    from rnnviz.inspection import model_files

    file = model_files.read_model(upload.content)
    asks: list[Ask] = []
    answers: dict[str, str] = {}
    upload = replace(upload, answers=_standing(upload))
    while True:
        try:
            return replace(upload, asks=asks, value=file.network(**answers))
        except model_files.Question as asked:
            asks.append(Ask(asked.setting, asked.question, asked.choices))
            if asked.setting in answers or asked.setting not in upload.answers:
                return replace(upload, asks=asks)
            answers[asked.setting] = upload.answers[asked.setting]


def _input(network: "Network", name: str, file: DataFile) -> "Input":
    from rnnviz.inspection import inputs

    steps = min(MOST_STEPS, inputs.most_steps(network))
    made = inputs.from_file(network, file, steps, file.answers.get("column", ""))
    return replace(made, notes=(f"The input is {quoted(name)}.", *made.notes))  # it may be an earlier model's


def read_input(upload: Upload, others: Uploads) -> Upload:
    """Checks an input against the model. It is only tried here, since the model may yet be changed."""
    network = others.held["model"].value if "model" in others.held else None
    if network is None:
        raise ValueError("Open a model first, so that the input can be checked against it.")

    def read(file: DataFile) -> "Input":
        if network.inputs == 1 and network.embedding is None:
            _column(file)
        return _input(network, upload.name, file)

    return _asking(upload, read)


def input_for(network: "Network", given: Upload | None, data: Upload | None, seed: int) -> "Input":
    """The input file, if it fits. With none, a model that rnnviz saved reads the visitor's data. Otherwise, noise."""
    from rnnviz.inspection import inputs

    note = "Add an input under “Your files” to see it on real data."
    if given and given.value:
        try:
            return _input(network, given.name, answered(given.content, given.answers))
        except ValueError as error:
            note = f"{quoted(given.name)} is not used. {error}"
    elif data and data.value and network.coding and data.value.is_text == isinstance(network.coding, Alphabet):
        with suppress(ValueError):
            return _input(network, data.name, answered(data.content, data.answers))
    return replace(inputs.noise(network, seed=seed), notes=(note,))
