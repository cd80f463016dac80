"""An Elman network, small enough to check by hand, reads a typed sequence. Then its size, its uses and its tensors."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from rnnviz.cells.weights import GATE_NAMES
from rnnviz.core.arrays import Array
from rnnviz.core.plan import Memory, Plan, pooled, single, together
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import CELL_LABELS, BaseSettings, seed_setting, setting
from rnnviz.lessons.recurrence import shapes
from rnnviz.lessons.recurrence.shapes import LETTERS, LONGEST, spelt
from rnnviz.training.runs import updates_setting
from rnnviz.training.trainer import Recipe, Run

EXAMPLE, EMBEDDING_SIZE = "hello", 3
STEPS, BATCH = 7, 5  # of the input to nn.LSTM
SIZES = (1, 2, 4, 8, 10, 16, 32, 64, 100, 128)
SHAPE_LABELS = {
    "many_to_one": "Many to one",
    "one_to_many": "One to many",
    "aligned": "Many to many",
    "unaligned": "Read, then write",
    "language": "Language model",
}


class Settings(BaseSettings):
    sequence: str = setting(EXAMPLE, "Your sequence", "What the network reads, one letter a step.", high=16)
    layers: int = setting(1, "Layers", "Each layer reads the states of the one below.", 1, 8, step=1)
    layer: int = setting(1, "Layer shown", "The layer whose step is worked through, if there are that many.", 1, 8)
    units: int = setting(4, "Units", "How many numbers the hidden state has.", 1, 5, step=1)
    shape: Literal["many_to_one", "one_to_many", "aligned", "unaligned", "language"] = setting(
        "many_to_one", "Kind of task", "Which steps get an input, and which give an answer.", choices=SHAPE_LABELS
    )
    inputs: int = setting(10, "Input size", "For the parameter count and nn.LSTM.", 1, 128, stops=SIZES)
    hidden: int = setting(32, "Hidden size", "For the parameter count and nn.LSTM.", 1, 128, stops=SIZES)
    directions: Literal["one", "two"] = setting("one", "Directions", "Two is PyTorch's bidirectional=True.")
    layout: Literal["time_first", "batch_first"] = setting(
        "time_first",
        "batch_first",
        "Whether the batch comes before time in nn.LSTM's input.",
        choices={"time_first": "False", "batch_first": "True"},
    )
    updates: int = updates_setting(1000)
    seed: int = seed_setting()

    @property
    def text(self) -> str:
        return self.sequence or EXAMPLE

    @property
    def direction_count(self) -> int:
        return 2 if self.directions == "two" else 1


class Layer(NamedTuple):
    w_hh: Array  # [unit, unit]
    w_xh: Array  # [unit, input]
    b: Array  # [unit]


class Step(NamedTuple):
    """One layer at one step, with its working."""

    before: Array
    x: Array
    from_state: Array
    from_input: Array
    total: Array
    h: Array


@dataclass(frozen=True)
class Reading:
    rows: list[int]  # [t]  of the embedding
    embedding: Array  # [letter, EMBEDDING_SIZE]
    layers: list[Layer]
    steps: list[list[Step]]  # [layer][t]

    @property
    def hidden(self) -> Array:
        return np.array([[step.h for step in steps] for steps in self.steps])


@dataclass(frozen=True)
class Answers:
    """A network of one shape, run on a word. Each list has a symbol a step, or "" for none."""

    given: list[str]
    answered: list[str]
    wanted: list[str]  # in an unaligned task, it can be longer or shorter
    accuracy: float  # over the last 20 updates
    updates: int


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    hidden: Array  # [layer, t, unit]  h_1 … h_T
    letters: str  # what was read
    embedded: Array  # [t, 3]  x_1 … x_T
    weights: dict[str, Array]  # "embedding", and "w_hh_1", "w_xh_1", "b_1" and so on for each layer
    parameters: dict[str, int]  # by cell
    answers: list[str]  # [step]  of the network trained for `shape`; "" where nothing is asked
    targets: list[str]
    tensor_shapes: dict[str, tuple[int, ...]]  # around nn.LSTM

    def columns(self) -> dict[str, Array]:
        layer, t, unit = np.indices(self.hidden.shape).reshape(3, -1)
        letter = np.array(list(self.letters))[t]
        return {"layer": layer + 1, "t": t + 1, "letter": letter, "unit": unit + 1, "hidden": self.hidden.ravel()}


def run_layer(layer: Layer, inputs: Array) -> list[Step]:
    """h_t = tanh(W_hh·h_{t−1} + W_xh·x_t + b), from h_0 = 0. The same three weights serve every step."""
    h, steps = np.zeros(len(layer.b)), []
    for x in inputs:
        from_state, from_input = layer.w_hh @ h, layer.w_xh @ x
        total = from_state + from_input + layer.b
        steps.append(Step(h, x, from_state, from_input, total, np.tanh(total)))
        h = steps[-1].h
    return steps


def read(settings: Settings) -> Reading:
    """Untrained weights, drawn to one decimal place so that a step can be checked by hand."""
    rng, units = np.random.default_rng(settings.seed), settings.units
    embedding = rng.uniform(-1, 1, (len(LETTERS), EMBEDDING_SIZE)).round(1)
    rows = [LETTERS.index(letter) for letter in spelt(settings.text)]
    inputs, layers, steps = embedding[rows], [], []  # an embedding is a look-up: a letter picks its row
    for _ in range(settings.layers):
        sizes = (units, units), (units, inputs.shape[1]), (units,)
        layers.append(Layer(*(rng.uniform(-0.7, 0.7, size).round(1) for size in sizes)))
        steps.append(run_layer(layers[-1], inputs))
        inputs = np.array([step.h for step in steps[-1]])  # the next layer reads this one's states
    return Reading(rows, embedding, layers, steps)


def blocks(cell: str) -> int:
    """A gated cell holds one Elman cell's worth of weights for each gate and for its candidate."""
    return max(1, len(GATE_NAMES[cell]))


def layer_inputs(settings: Settings) -> list[int]:
    return [settings.inputs] + [settings.direction_count * settings.hidden] * (settings.layers - 1)


def parameter_count(cell: str, settings: Settings) -> int:
    """The parameters as PyTorch counts them, with two bias vectors. The length of the sequence is nowhere in it."""
    hidden = settings.hidden
    block = sum(hidden * (hidden + inputs + 2) for inputs in layer_inputs(settings))
    return blocks(cell) * settings.direction_count * block


def dense_parameter_count(settings: Settings, steps: int) -> int:
    """The parameters of one dense layer that takes the whole sequence at once."""
    return settings.hidden * (steps * settings.inputs + 1)


def dense_overtakes(settings: Settings, count: int) -> int:
    """The least length at which that dense layer has more than `count` parameters."""
    return (count // settings.hidden - 1) // settings.inputs + 1


def task(shape: str, word: str) -> shapes.Shape:
    return {
        "many_to_one": shapes.ManyToOne(),
        "one_to_many": shapes.OneToMany(),
        "aligned": shapes.Aligned(),
        "unaligned": shapes.Unaligned(),
        "language": shapes.LanguageModel(corpus=word),
    }[shape]


def answers(settings: Settings) -> Plan[Answers]:
    word = spelt(settings.text)[:LONGEST]
    chosen = task(settings.shape, word)
    recipe = Recipe(chosen, "lstm", 32, "adam", 0.02, settings.updates, settings.seed, clip=1.0, snapshots=10)

    def assemble(run: Run) -> Answers:
        updates = max(run.models)
        given, answered = chosen.run(recipe.cell, run.models[updates], word)
        return Answers(given, answered, chosen.example(word)[1], float(run.accuracy[-20:].mean()), updates)

    return single(recipe).then(assemble)


@dataclass(frozen=True)
class Tensors:
    shapes: dict[str, tuple[int, ...]]
    gaps: list[float]  # [direction]  the largest difference between `out` at the last step and the top of `h_n`


def _tensors(inputs: int, hidden: int, layers: int, directions: int, batch_first: bool, seed: int) -> Tensors:
    from rnnviz.lessons.recurrence.lstm_tensors import run_lstm  # here, because torch takes seconds to load

    made = run_lstm(STEPS, BATCH, inputs, hidden, layers, directions, batch_first, seed)
    halves = np.split(made["out"][:, -1] if batch_first else made["out"][-1], directions, axis=1)
    gaps = np.abs(halves - made["h_n"][-directions:]).max(axis=(1, 2))
    return Tensors({name: tensor.shape for name, tensor in made.items()}, gaps.tolist())


def tensors(settings: Settings) -> Plan[Tensors]:
    sizes = settings.inputs, settings.hidden, settings.layers, settings.direction_count
    count = parameter_count("lstm", settings)
    cost, memory = 0.003 + 2e-8 * count, Memory(16 * count, kept=5_000)
    return pooled(_tensors, *sizes, settings.layout == "batch_first", settings.seed, cost=cost, memory=memory)


def plan(settings: Settings) -> Plan[Result]:
    def assemble(answered: Answers, around_lstm: Tensors) -> Result:
        reading = read(settings)
        weights = {
            f"{name}_{number}": values
            for number, layer in enumerate(reading.layers, 1)
            for name, values in layer._asdict().items()
        }
        return Result(
            hidden=reading.hidden,
            letters=spelt(settings.text),
            embedded=reading.embedding[reading.rows],
            weights={"embedding": reading.embedding, **weights},
            parameters={cell: parameter_count(cell, settings) for cell in CELL_LABELS},
            answers=answered.answered,
            targets=answered.wanted,
            tensor_shapes=around_lstm.shapes,
        )

    parts: dict[str, Plan[Any]] = {"answered": answers(settings), "around_lstm": tensors(settings)}
    return together(parts).then(lambda values: assemble(**values))


def summary(settings: Settings, result: Result) -> str:
    states = [
        f"  {letter}  {' '.join(f'{value:6.2f}' for value in state)}"
        for letter, state in zip(result.letters, result.hidden[-1], strict=True)
    ]
    answered, wanted = (" ".join(filter(None, symbols)) for symbols in (result.answers, result.targets))
    return "\n".join(
        [
            "The top layer's state after each letter:",
            *states,
            "Parameters: " + ", ".join(f"{CELL_LABELS[cell]} {count:,}" for cell, count in result.parameters.items()),
            f"{SHAPE_LABELS[settings.shape]}: answered {answered}, for the target {wanted}",
            "nn.LSTM: " + ", ".join(f"{name} {shape}" for name, shape in result.tensor_shapes.items()),
        ]
    )
