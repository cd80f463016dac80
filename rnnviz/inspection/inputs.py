"""What a network is run on: a data file, a text or noise, as the vectors that its first layer reads."""

from dataclasses import dataclass

import numpy as np
import torch

from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted
from rnnviz.files import data_files
from rnnviz.inspection.model_files import Network
from rnnviz.prediction.streams import Alphabet, Scaling

MOST_STEPS = 20_000
MOST_STATES = 2_000_000  # steps × units in all layers, and steps × inputs
NOISE_STEPS = 200


@dataclass(frozen=True, eq=False)
class Input:
    x: Array  # [step, input]
    description: str
    notes: tuple[str, ...] = ()  # sentences, with the file's own words in backticks
    characters: str = ""  # one for each step, if the model reads text; � for one that it does not know

    @property
    def nbytes(self) -> int:
        return self.x.nbytes


def most_steps(network: Network) -> int:
    return min(MOST_STEPS, MOST_STATES // max(network.units, network.inputs))


def _length(network: Network, available: int, steps: int | None) -> tuple[int, tuple[str, ...]]:
    """How many steps to run, and a note if that leaves some out."""
    most = most_steps(network)
    length = min(most if steps is None else steps, available)
    if length < 1:
        raise ValueError("The input needs at least one step.")
    if length > most:
        raise ValueError(f"The input has {length:,} steps, and the limit for this model is {most:,}. Set steps lower.")
    return length, (f"Ran the first {length:,} of {available:,} steps.",) * (length < available)


def _embedded(network: Network, ids: Array) -> Array:
    assert network.embedding is not None
    return network.embedding[torch.tensor(ids)].double().numpy()


def _spelled(network: Network, ids: Array) -> str:
    if not isinstance(network.coding, Alphabet):
        return ""
    characters = network.coding.characters + "�"
    return "".join(characters[each] for each in ids)


def noise(network: Network, steps: int | None = None, seed: int = 0) -> Input:
    """Standard normal numbers, or equally likely tokens."""
    wanted = min(NOISE_STEPS, most_steps(network)) if steps is None else steps
    (length, _), rng = _length(network, wanted, wanted), np.random.default_rng(seed)
    if network.embedding is None:
        return Input(rng.standard_normal((length, network.inputs)), f"{counted(length, 'step')} of normal noise")
    ids = rng.integers(len(network.embedding), size=length)
    return Input(_embedded(network, ids), counted(length, "random token"), (), _spelled(network, ids))


def from_text(network: Network, text: str, steps: int | None = None) -> Input:
    if not isinstance(network.coding, Alphabet):
        raise ValueError("This model has no alphabet, so it cannot read text. Give it numbers, a row for each step.")
    length, notes = _length(network, len(text), steps)
    ids = network.coding.encode(text[:length])
    if unknown := int((ids == network.coding.unknown).sum()):
        notes += (f"The model's alphabet lacks {unknown:,} of the characters.",)
    return Input(_embedded(network, ids), counted(length, "character"), notes, _spelled(network, ids))


def _tokens_or_vectors(content: bytes, vocabulary: int, width: int) -> data_files.Steps:
    """Reads token ids or, failing that, rows as wide as the embedding's, which go straight to the recurrent layer."""
    try:
        return data_files.read_tokens(content, vocabulary)
    except ValueError as error:
        try:
            vectors = data_files.read_steps(content, width)
        except ValueError:
            vectors = None
        if vectors is None or width == 1:
            raise ValueError(f"This model has an embedding, so it reads a column of token ids. {error}") from None
        return vectors


def _series(content: bytes, column: str, trained_on: str) -> data_files.Steps:
    if not column and trained_on and trained_on in data_files.series_columns(content):
        column = trained_on
    return data_files.read_series(content, column)


def from_file(network: Network, content: bytes, steps: int | None = None, column: str = "") -> Input:
    """Text for a model with an alphabet, token ids for one with an embedding, and otherwise a row for each step.

    `steps` takes only so many from the start, and by default as many as the limit allows. `column` picks one for a
    model with a single input, and by default the one that rnnviz trained it on.
    """
    if column and (network.inputs > 1 or network.embedding is not None):
        raise ValueError("A column can be chosen only for a model that reads one number a step. Leave it out.")
    if isinstance(network.coding, Alphabet) and not content.startswith(data_files.NPY):
        return from_text(network, data_files.read_text(content), steps)
    if network.embedding is not None:
        read = _tokens_or_vectors(content, *network.embedding.shape)
    elif isinstance(network.coding, Scaling):
        read = _series(content, column, network.coding.column)
    elif column:
        read = data_files.read_series(content, column)
    else:
        read = data_files.read_steps(content, network.inputs)
    length, cut = _length(network, len(read.values), steps)
    values, notes = read.values[:length], read.notes + cut
    if network.embedding is not None and values.ndim == 1:
        return Input(_embedded(network, values), counted(length, "token"), notes, _spelled(network, values))
    if network.embedding is not None:
        notes += ("The rows are taken as already embedded.",)
    if isinstance(network.coding, Scaling):
        what = "changes from step to step" if network.coding.changes else "values"
        values, notes = network.coding.encode(values), (*notes, f"The {what} are scaled as they were in training.")
    return Input(values.reshape(length, -1), f"{counted(length, 'step')} of data", notes)
