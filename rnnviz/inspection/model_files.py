"""From the bytes of a saved model to a network that can be run, asking for what the file cannot tell."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from rnnviz.core.notation import counted
from rnnviz.core.settings import quoted
from rnnviz.files.tensor_files import SAVE, is_safetensors, read_tensors
from rnnviz.inspection import other_tensors
from rnnviz.inspection.architectures import FLOATS, RECURRENT, Architecture, described, recurrent_modules
from rnnviz.inspection.results import CHECK
from rnnviz.prediction import saved
from rnnviz.prediction.streams import Alphabet, Coding

MOST_HIDDEN, MOST_LAYERS, MOST_WEIGHTS = 2048, 16, 25_000_000
MOST_MODULES = 1000  # in a file, to choose from
NONLINEARITIES = ("tanh", "relu")
IGNORE, LAYER_PART = "ignore", re.compile(r"\.(weight|bias|running_mean|running_var)$")
EMBEDDING_NAME, HEAD_NAME = re.compile("emb|wte|lookup"), re.compile("head|fc|out|decoder|linear|proj|class|dense")


class Question(ValueError):
    """Something that the file cannot tell. Call again with `setting` as one of the `choices`."""

    def __init__(self, question: str, setting: str, choices: Sequence[str]) -> None:
        self.question, self.setting, self.choices = question, setting, tuple(choices)
        super().__init__(self.worded(setting))

    def worded(self, setting: str) -> str:
        return f"{self.question} Set {setting} to {'one of ' * (len(self.choices) > 1)}{_listed(self.choices)}."


def _listed(names: Sequence[str]) -> str:
    return ", ".join(quoted(name, 120) for name in names[:12]) + ", …" * (len(names) > 12)


def _chosen(answer: str, choices: Sequence[str], setting: str, question: str) -> str:
    """The choice that an answer names. The end of a name will do: `lstm` for `state_dict.module.lstm`."""
    fitting = [name for name in choices if not answer or (name.endswith(f".{answer}") and "+" not in name)]
    if answer in choices or len(fitting) == 1:
        return answer if answer in choices else fitting[0]
    raise Question(f"{quoted(answer)} is not one of the choices." if answer else question, setting, choices)


@dataclass(frozen=True, eq=False)
class Network:
    name: str
    modules: list[nn.RNNBase]  # each feeds the next; most often there is one
    embedding: Tensor | None  # [token, input]
    coding: Coding | None  # of a model that rnnviz saved
    tensors: dict[str, Tensor]  # the modules', the embedding's and the head's, as the file names them
    description: str  # plain text with none of the file's own words
    notes: tuple[str, ...]  # sentences, with the file's own words in backticks
    state: Tensor | tuple[Tensor, Tensor] | None = None  # a learned initial state, of the first module

    @property
    def inputs(self) -> int:
        return self.modules[0].input_size

    @property
    def units(self) -> int:
        return sum(each.hidden_size * each.num_layers * (1 + each.bidirectional) for each in self.modules)

    @property
    def nbytes(self) -> int:
        """Bytes of its modules' weights and the file's tensors. A tensor holds all of the storage that it views."""
        tensors = [*self.tensors.values(), *(each for module in self.modules for each in module.parameters())]
        storages = (tensor.untyped_storage() for tensor in tensors)
        return sum({storage.data_ptr(): storage.nbytes() for storage in storages}.values())


def _check_size(stack: list[Architecture]) -> None:
    for size, limit, noun in [
        (max(each.hidden for each in stack), MOST_HIDDEN, "units in a layer"),
        (sum(each.layers for each in stack), MOST_LAYERS, "layers"),
        (sum(math.prod(shape) for each in stack for shape in each.shapes().values()), MOST_WEIGHTS, "weights"),
    ]:
        if size > limit:
            raise ValueError(f"The module has {size:,} {noun}, and the limit is {limit:,}. Use rnnviz.trace in Python.")


def _nearest(prefixes: list[str], to: str) -> list[str]:
    """The prefixes that share most of their path with `to`: an encoder's embedding is beside the encoder."""
    shared = {prefix: os.path.commonprefix([prefix, to]).count(".") for prefix in prefixes}
    most = max(shared.values(), default=0)
    return [prefix for prefix in prefixes if shared[prefix] == most]


@dataclass(frozen=True, eq=False)
class ModelFile:
    tensors: dict[str, Tensor]
    modules: dict[str, list[Architecture]]
    coding: Coding | None

    def _matrices(self, columns: int) -> list[str]:
        """The prefixes of the nn.Linear and nn.Embedding modules that have so many columns."""
        return [
            name.removesuffix(".weight")
            for name, tensor in self.tensors.items()
            if name.endswith(".weight") and tensor.shape[1:] == (columns,) and len(tensor) and tensor.dtype in FLOATS
        ]

    def _module(self, answer: str) -> str:
        first, stack = next(iter(self.modules.items()))
        if not answer and len(stack) + 1 == len(self.modules) and stack[1:] and all(each.single_step for each in stack):
            return first  # the file holds nothing but numbered cells, which is how layers are written by hand
        return _chosen(answer, list(self.modules), "module", "The file holds several recurrent modules.")

    def _embedding(self, answer: str, stack: list[Architecture]) -> str:
        """Finds the embedding: a column for each input, and no bias. Names settle the rest, or else the visitor."""
        fitting = [name for name in self._matrices(stack[0].inputs) if f"{name}.bias" not in self.tensors]
        own = {name: name.rpartition(".")[2].lower() for name in fitting}
        named = [name for name in fitting if EMBEDDING_NAME.search(own[name]) and not own[name].startswith("pos")]
        likely = named or [name for name in fitting if not HEAD_NAME.search(own[name])]
        likely = _nearest(likely, stack[0].names["weight_hh_l0"])
        if not answer and len(likely) < 2:
            return "".join(likely)
        chosen = _chosen(answer, [*fitting, "none"], "embedding", "Several embeddings would fit this module.")
        return chosen if chosen in fitting else ""

    def _others(self, answer: str, stack: list[Architecture], used: list[str]) -> tuple[dict[str, Tensor], list[str]]:
        """A learned initial state by name, and notes on the tensors beside the module. None is left out in silence."""
        recurrent = {name for name in self.tensors if RECURRENT.fullmatch(name)}
        others = other_tensors.beside(self.tensors, used, recurrent)
        state = other_tensors.initial_state(stack, others)
        others = {name: tensor for name, tensor in others.items() if name not in state and name not in recurrent}
        if (blocking := other_tensors.in_the_way(stack, others)) and answer != IGNORE:
            own_cell = any(name.startswith(other_tensors.cell_prefixes(stack)) for name in blocking)
            call = CHECK if own_cell else "rnnviz.trace(model, x)"  # which knows only PyTorch's cells
            question = (
                f"The states may also depend on {_listed(blocking)}, and only your `forward` says how. "
                f"Run the whole model in Python with `{call}`, or ignore these tensors and go on."
            )
            raise Question(question, "others", [IGNORE])
        raw = [name for name in used if name.endswith("_raw")]
        left = list(dict.fromkeys(LAYER_PART.sub("", name) for name in [*blocking, *others]))
        notes = [f"The weights from before weight dropout are used: {_listed(raw)}."] * bool(raw)
        notes += [f"The initial state is taken from {_listed(list(state))}."] * bool(state)
        differ = "If your `forward` uses any of that before or inside the recurrent layer, its states are not these."
        return state, notes + [f"Not run: {_listed(left)}. {differ}"] * bool(left)

    def network(self, module: str = "", nonlinearity: str = "", embedding: str = "", others: str = "") -> Network:
        """Builds the network. Raises a Question, for one argument at a time, until it has been told enough."""
        name = self._module(module)
        stack, tensors = self.modules[name], self.tensors
        _check_size(stack)
        plain = any(each.cell == "rnn" for each in stack)
        if plain and not self.coding:
            question = "A plain RNN's weights do not say whether it used tanh or ReLU."
            nonlinearity = _chosen(nonlinearity.lower(), NONLINEARITIES, "nonlinearity", question)
        else:
            nonlinearity = "tanh"
        embedding = self._embedding(embedding, stack)
        heads = [each for each in self._matrices(stack[-1].outputs) if each != embedding]
        heads = [each for each in heads if not EMBEDDING_NAME.search(each.rpartition(".")[2].lower())]
        cells = tuple(filter(None, other_tensors.cell_prefixes(stack)))
        heads = [each for each in heads if not each.startswith(cells) or HEAD_NAME.search(each.rpartition(".")[2])]
        head = "".join(_nearest(heads, stack[-1].names["weight_hh_l0"])[:1])

        used = [saved for each in stack for saved in each.names.values()]
        dtype = torch.promote_types(tensors[used[0]].dtype, torch.float32)
        used += [f"{part}.{kind}" for part in (embedding, head) if part for kind in ("weight", "bias")]
        state, about_others = self._others(others, stack, used)
        table = tensors[f"{embedding}.weight"] if embedding else None
        if isinstance(self.coding, Alphabet) and (table is None or len(table) != self.coding.size):
            raise ValueError("The model's alphabet needs an embedding with a row for each character.")
        parts = [
            counted(stack[0].inputs, "input")
            if table is None
            else f"{len(table):,} tokens of {table.shape[1]:,} numbers",
            described(stack) + f", {nonlinearity.replace('relu', 'ReLU')}" * plain,
            *([counted(len(tensors[f"{head}.weight"]), "output")] if head else []),
        ]
        notes = [f"{_listed(name.split('+'))} are run as layers, each feeding the next."] * (len(stack) > 1)
        notes += [f"{quoted(embedding)} is taken to be the embedding."] * bool(embedding and not self.coding)
        modules = [each.built(tensors, nonlinearity, dtype) for each in stack]
        own = {name: tensors[name] for name in [*used, *state] if name in tensors and tensors[name].dtype in FLOATS}
        initial = other_tensors.as_argument(stack[0], state)
        return Network(name, modules, table, self.coding, own, " → ".join(parts), (*notes, *about_others), initial)


def read_model(content: bytes) -> ModelFile:
    """Reads a saved model. A file that cannot be used is a ValueError that says why."""
    tensors = read_tensors(content)
    modules = recurrent_modules(tensors)
    if not modules:
        own_cell = (
            "If you wrote the cell yourself, such as from nn.Linear layers, only your `forward` says how they are "
            f"joined. Test the model in Python: `{CHECK}`"
        )
        holds = f"It holds {_listed(list(tensors))}. {own_cell}"
        holds = holds if tensors else f"It holds no tensors. Save it with {SAVE}"
        raise ValueError(f"The file has no recurrent weights, such as weight_hh of an RNN, a GRU or an LSTM. {holds}")
    if len(modules) > MOST_MODULES:
        raise ValueError(f"The file has over {MOST_MODULES:,} recurrent modules, which is the limit. Save just one.")
    own = saved.description(content) if is_safetensors(content) else None
    return ModelFile(tensors, modules, (own.scaling or Alphabet(own.alphabet or "")) if own else None)
