"""The named tensors in a .pt, .pth or .safetensors file. The content decides which it is, and no code in it runs."""

import io
import pickletools
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import IO, Any

import safetensors.torch
import torch
from torch import Tensor

from rnnviz.core.settings import quoted

MOST_BYTES = 200_000_000  # of a file, and of what an archive unpacks to
MOST_NUMBERS = 50_000_000  # in one tensor
MOST_INDEX_BYTES = 2_000_000  # of everything but the tensors' numbers
MOST_DEPTH = 8

SAVE = 'torch.save(model.state_dict(), "model.pt")'
DAMAGED = "The model file is truncated or damaged. Copy or save it again."
ZIP, OLD_FORMAT = b"PK", b"\x80\x02\x8a\x0a"  # how torch.save begins a file, and how it did before PyTorch 1.6
HDF5 = b"\x89HDF"
KERAS = (
    "This looks like a Keras model, and rnnviz reads only PyTorch's. Copy the layer's get_weights() into an nn.LSTM, "
    "as docs/inspecting.md describes, and save its state_dict."
)

# Fewer than weights_only=True allows, since some of those, such as bytearray, allocate whatever they are asked to.
NEEDED = re.compile(
    r"collections\.(OrderedDict|Counter)|_codecs\.encode|(__builtin__|builtins)\.(set|complex)|torch\._utils\."
    r"_rebuild_(tensor(_v\d)?|parameter)|torch\.(\w+Storage|storage\.UntypedStorage|Size|device|"
    r"bool|(b?float|u?int|complex)\d+)"
)
# What else people keep in a checkpoint, such as the best loss or the command line. Each is read as an `Ignored`.
BYSTANDERS = re.compile(
    r"numpy\.[\w.]+|pathlib\.[\w.]+|datetime\.\w+|argparse\.Namespace|torch\.torch_version\.TorchVersion|"
    r"torch\.nn\.modules\.loss\.\w+|(__builtin__|builtins)\.(bytes|list|dict|float|long|xrange|frozenset)|"
    r"collections\.(defaultdict|deque)|types\.SimpleNamespace|decimal\.Decimal|fractions\.Fraction"
)
RENAMED = {"__builtin__": "builtins", "long": "int", "xrange": "range"}  # torch.save writes Python 2's names
_safe_globals = Lock()  # PyTorch keeps one list of them for the whole process


class Refused(ValueError):
    pass


class Ignored:
    def __new__(cls, *arguments: object) -> "Ignored":
        return super().__new__(cls)

    def __setstate__(self, state: object) -> None:
        pass


def _stand_in(name: str) -> tuple[Any, str]:
    """A harmless entry for PyTorch's safe globals. A defaultdict or a deque is filled once it is made."""
    makers: dict[str, Any] = {"collections.defaultdict": lambda *_: {}, "collections.deque": lambda *_: []}
    return makers.get(name, Ignored), ".".join(RENAMED.get(word, word) for word in name.split("."))


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except Exception as error:  # the parsers raise a dozen kinds
        raise ValueError(DAMAGED) from error


def _check_size(size: int, what: str = "The model file has") -> None:
    if size > MOST_BYTES:
        limit = f"the limit is {MOST_BYTES / 1e6:g}. Leave out the optimiser: {SAVE}"
        raise Refused(f"{what} {size / 1e6:,.1f} MB, and {limit}")


def read_bytes(path: Path) -> bytes:
    try:
        _check_size(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)  # a pipe has no size to check
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}.") from None


def _check_index(size: int) -> None:
    if size > MOST_INDEX_BYTES:
        raise Refused(f"The file holds over {MOST_INDEX_BYTES / 1e6:g} MB that is not tensors. Save just these: {SAVE}")


def _classes_named(pickle: IO[bytes], file_size: int) -> set[str]:
    """What one pickle would call, found without running it."""
    names, count = set(), 0
    for operation, argument, position in pickletools.genops(pickle):
        _check_index(position or 0)
        if operation.proto > 2:
            raise Refused(f"The file uses a pickle protocol that cannot be read safely. Save it with {SAVE}")
        if operation.name == "GLOBAL":
            names.add(str(argument).replace(" ", "."))
        elif operation.name.startswith(("BININT", "LONG1")):
            count = int(argument or 0)
        elif operation.name == "BINPERSID" and count > file_size:  # a storage, whose length comes last
            raise ValueError(DAMAGED)
    return names


def _look_over(content: bytes) -> set[str]:
    """Checks the sizes that a file from torch.save declares, and returns the classes that it names."""
    file = io.BytesIO(content)
    if content.startswith(OLD_FORMAT):  # five pickles, and then the numbers
        return {name for _ in range(5) for name in _classes_named(file, len(content))}
    with zipfile.ZipFile(file) as archive:
        unpacked = sum(entry.file_size for entry in archive.infolist())
        _check_size(unpacked, "The model file unpacks to")
        if any(name.endswith("/constants.pkl") for name in archive.namelist()):
            raise Refused(f"This is a TorchScript program. Save its weights instead: {SAVE}")
        if "model.weights.h5" in archive.namelist():
            raise Refused(KERAS)
        indexes = [entry for entry in archive.infolist() if entry.filename.lower().endswith("/data.pkl")]
        if len(indexes) != 1:
            raise Refused(f"This archive was not written by torch.save. Save the model with {SAVE}")
        _check_index(indexes[0].file_size)
        with archive.open(indexes[0]) as index:
            return _classes_named(io.BytesIO(index.read(MOST_INDEX_BYTES)), unpacked)


def _unpickled(content: bytes) -> object:
    others = sorted(name for name in _look_over(content) if not NEEDED.fullmatch(name))
    if refused := [name for name in others if not BYSTANDERS.fullmatch(name)]:
        whole = any(name.startswith("torch.nn.modules.") for name in refused)
        what = "a whole pickled model" if whole else f"a pickled {quoted(refused[0])}"
        raise Refused(f"The file holds {what}, and opening that could run any code. Save the weights alone: {SAVE}")
    with _safe_globals, torch.serialization.safe_globals([_stand_in(name) for name in others]):
        return torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)


def _flattened(value: object, path: tuple[str, ...], seen: set[int]) -> Iterator[tuple[str, Tensor]]:
    """Tensors at any depth of dicts and lists, named by their keys with dots between."""
    if isinstance(value, Tensor):
        yield ".".join(path), value.detach()
    elif isinstance(value, dict | list | tuple) and id(value) not in seen and len(path) < MOST_DEPTH:
        seen.add(id(value))
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(key, str | int):
                yield from _flattened(inner, (*path, str(key)[:200]), seen)


def is_safetensors(content: bytes) -> bool:
    return content[8:9] == b"{" and content[4:8] == bytes(4)  # the length of its index, and then the index


def read_tensors(content: bytes) -> dict[str, Tensor]:
    _check_size(len(content))
    if not content:
        raise ValueError("The model file is empty.")
    if content.startswith(HDF5):
        raise ValueError(KERAS)
    if not is_safetensors(content) and not content.startswith((ZIP, OLD_FORMAT)):
        raise ValueError(f"This is not a whole .pt, .pth or .safetensors file. Save the model with {SAVE}")
    with _damage_named():
        if is_safetensors(content):
            _check_index(min(len(content), int.from_bytes(content[:8], "little")))
        loaded = safetensors.torch.load(content) if is_safetensors(content) else _unpickled(content)
        tensors = dict(_flattened(loaded, (), set()))
    for name, tensor in tensors.items():
        if tensor.numel() > MOST_NUMBERS:  # with a stride of 0, a few bytes can stand for any shape
            raise ValueError(f"{quoted(name)} has {tensor.numel():,} numbers, and the limit is {MOST_NUMBERS:,}.")
    return tensors
