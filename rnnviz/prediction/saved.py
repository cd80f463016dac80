"""A Predictor as a safetensors file. The tensors are its state_dict, so plain PyTorch loads them too.

The metadata entry "rnnviz" is JSON: the format's version, the architecture, and the alphabet or the scaling.
Format 2 added `changes` and `column` to the scaling. Their defaults are what a file of format 1 means.
"""

import json
from dataclasses import asdict
from typing import Literal

import safetensors.torch
import torch
from pydantic import BaseModel, Field, ValidationError
from safetensors import SafetensorError

from rnnviz.prediction.predictor import EMBEDDING, Predictor
from rnnviz.prediction.streams import Alphabet, Coding, Scaling
from rnnviz.training.torch_tools import seeded

VERSION = 2
ENTRY = "rnnviz"
MISFIT = "The tensors in this file do not fit the architecture that it describes."


class Versioned(BaseModel):
    version: int


class Description(Versioned):
    cell: Literal["rnn", "gru", "lstm"]
    hidden: int = Field(ge=1)
    layers: int = Field(ge=1, le=100)
    embedding: int | None = Field(None, ge=1)
    alphabet: str | None = None
    scaling: Scaling | None = None


def to_bytes(model: Predictor, half: bool = False) -> bytes:
    """The model as a safetensors file. `half` stores float16, which halves the file."""
    described = {
        "version": VERSION,
        "cell": model.cell,
        "hidden": model.rnn.hidden_size,
        "layers": model.rnn.num_layers,
    }
    if isinstance(model.coding, Alphabet):
        described |= {"embedding": model.rnn.input_size, "alphabet": model.coding.characters}
    else:
        described |= {"scaling": asdict(model.coding)}
    dtype = torch.float16 if half else torch.float32
    tensors = {name: values.to(dtype, copy=True) for name, values in model.state_dict().items()}
    return safetensors.torch.save(tensors, {ENTRY: json.dumps(described)})


def from_bytes(data: bytes) -> Predictor:
    """The model in float32, ready to run. A file that holds none is a ValueError that says why."""
    try:
        tensors = safetensors.torch.load(data)
    except SafetensorError as error:
        raise ValueError("This is not a whole safetensors file. It may have been cut short: copy it again.") from error
    described = description(data)
    if described is None:
        raise ValueError("This safetensors file was not saved by rnnviz, so it has no alphabet or scaling.")
    coding: Coding = described.scaling or Alphabet(described.alphabet or "")
    hidden, layers, embedding = described.hidden, described.layers, described.embedding or EMBEDDING
    size = coding.size if isinstance(coding, Alphabet) else 0
    fewest_weights = hidden * hidden * layers + size * (hidden + embedding) + bool(size) * hidden * embedding
    if fewest_weights > sum(values.numel() for values in tensors.values()):  # before anything that large is made
        raise ValueError(MISFIT)
    with seeded(0):
        model = Predictor(coding, described.cell, hidden, layers, embedding)
    try:
        model.load_state_dict(tensors)
    except RuntimeError as error:
        raise ValueError(MISFIT) from error
    return model.eval().requires_grad_(False)


def description(data: bytes) -> Description | None:
    """What rnnviz noted in a valid safetensors file; None if another program saved it."""
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])  # the library reads metadata only from paths
    entry = (header.get("__metadata__") or {}).get(ENTRY)
    if entry is None:
        return None
    try:
        version = Versioned.model_validate_json(entry).version
        if version > VERSION:
            raise ValueError(
                f"This model is in format {version}, and this rnnviz reads up to {VERSION}. Upgrade rnnviz."
            )
        return Description.model_validate_json(entry)
    except ValidationError as error:
        raise ValueError("The description of the model in this file is damaged. Save the model again.") from error
