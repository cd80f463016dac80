"""Structure from prediction alone, after Elman (1990): a simple RNN predicts the next letter, or the next word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy.special import entr, log_softmax

from rnnviz.cells.kernels.unroll import record
from rnnviz.core.arrays import Array
from rnnviz.core.plan import Memory, Plan, together
from rnnviz.core.results import BaseResult, by_run_and_update, stacked
from rnnviz.core.settings import BaseSettings, quoted, seed_setting, seeds_setting, setting
from rnnviz.lessons.elman import word_tree
from rnnviz.lessons.elman.language import LETTERS, WORDS, NextLetter, NextSymbol, NextWord, Source
from rnnviz.training.bptt import Parameters
from rnnviz.training.runs import for_each_seed, lr_setting, updates_setting
from rnnviz.training.tasks import one_hot
from rnnviz.training.trainer import Recipe, Run

WINDOW, SNAPSHOTS = 10, 12
HELD_OUT, SETTLING = 90, 10  # steps of each of 16 streams, and how many more go before them
EXAMPLE = "pilot mend lamp fox gulp soup owl yawn"
PRIMER = "childwaitgoatsnore"  # two sentences, so that the first letter of a text has a past
LONGEST = max(map(len, WORDS))


class Settings(BaseSettings):
    hidden: int = setting(32, "Units", "The size of the hidden state.", 1, 256, stops=(1, 2, 3, 4, 6, 8, 16, 32, 64))
    order: Literal["grammar", "shuffled"] = setting(
        "grammar",
        "Word order",
        "Train on sentences, or on the same words in random order.",
        choices={"grammar": "Sentences", "shuffled": "Shuffled"},
    )
    text: str = setting(EXAMPLE, "Text", "The trained network reads it with the spaces taken out.", high=70)
    lr: float = lr_setting(0.003, "Adam")
    updates: int = updates_setting(1200)
    seed: int = seed_setting()
    seeds: int = seeds_setting(3)

    def check_together(self) -> None:
        self.limit_product(300_000, "updates", "seeds")


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    surprise: Array  # [run, place]  mean −ln P(letter) on a held-out stream, by the letter's place in its word
    best_surprise: Array  # [place]  what a predictor that knows the language expects
    text_surprise: Array  # [run, letter]  on the text, without its spaces
    word_states: Array  # [run, word, unit]  the mean state after each word of a held-out stream
    misplaced: Array  # [run]  words on the wrong side of the dendrogram's first fork
    words: Array  # [word]
    letter_loss: Array  # [run, update]
    word_loss: Array  # [run, update]

    def columns(self) -> dict[str, Array]:
        return by_run_and_update(letter_loss=self.letter_loss, word_loss=self.word_loss)


def states_after(model: Parameters, symbols: Array) -> Array:
    """h[T, B, H] for symbols[T, B]."""
    return record("rnn", model.weights, one_hot(symbols, len(model.head))).h.swapaxes(1, 2)


def surprises(model: Parameters, symbols: Array) -> Array:
    """[T − 1, B]  −ln P(symbol | all before it), for each symbol but the first."""
    log_chances = log_softmax(states_after(model, symbols[:-1]) @ model.head[:, :-1].T + model.head[:, -1], axis=2)
    return -np.take_along_axis(log_chances, symbols[1:, :, None], axis=2)[..., 0]


def mean_by(groups: Array, values: Array, count: int) -> Array:
    """[group, …]  the mean of values[T, B, …] within each of groups[T, B]."""
    members = groups.ravel() == np.arange(count)[:, None]
    return np.asarray(members / members.sum(axis=1, keepdims=True) @ values.reshape(groups.size, *values.shape[2:]))


@dataclass(frozen=True)
class Clustered:
    states: Array | None  # [word, unit]  of the latest snapshot only
    tree: word_tree.Branch


@dataclass(frozen=True)
class MeasuredRun(Run):
    measures: dict[int, Any]  # by the number of updates: surprise[place] for letters, a Clustered for words

    @property
    def latest(self) -> Any:
        return self.measures[max(self.measures)]


@dataclass(frozen=True)
class MeasuredRecipe(Recipe):
    """A run that tries each of its snapshots on a stream that it never trains on."""

    task: NextSymbol
    keeps_snapshots: bool = True  # a page plays those of its first seed; the others need only their last model

    @property
    def cost(self) -> float:
        return super().cost + 5e-4 * self.updates  # drawing the stream, and a wide softmax at every step

    @property
    def snapshot_bytes(self) -> int:
        return super().snapshot_bytes if self.keeps_snapshots else self.model_bytes

    @property
    def memory(self) -> Memory:
        models, measuring = super().snapshot_bytes, 2 * self.tape_bytes(SETTLING + HELD_OUT, self.task.batch)
        measures = 8 * len(WORDS) * self.hidden + 12_000 * (SNAPSHOTS + 1)
        return super().memory + Memory(models + measuring, measures, paused=models)

    def held_out(self) -> tuple[Array, Array]:
        """Symbols [T, B], and each letter's place in its word."""
        source, batch = self.task.source, self.task.batch
        uniform = np.random.default_rng([self.seed, 2]).random((SETTLING + HELD_OUT, batch))
        symbols, states = source.walk(np.zeros(batch, int), uniform)
        return symbols, source.place[states[:-1]]

    def measure(self, model: Parameters, symbols: Array, places: Array) -> Array | Clustered:
        if isinstance(self.task, NextLetter):
            return mean_by(places[-HELD_OUT:], surprises(model, symbols)[-HELD_OUT:], LONGEST)
        states = mean_by(symbols[-HELD_OUT:], states_after(model, symbols)[-HELD_OUT:], len(WORDS))
        return Clustered(states, word_tree.grown(states))

    def compute(self) -> Iterator[tuple[float, MeasuredRun]]:
        stream, measures = self.held_out(), dict[int, Any]()
        for share, run in super().compute():
            new = {
                update: self.measure(model, *stream) for update, model in run.models.items() if update not in measures
            }
            measures, last = measures | new, max(run.models)
            measures |= {
                update: replace(each, states=None)
                for update, each in measures.items()
                if update < last and isinstance(each, Clustered) and each.states is not None
            }
            models = run.models if self.keeps_snapshots else {last: run.models[last]}
            yield share, MeasuredRun(**vars(replace(run, models=models)), measures=measures)


def task_of(settings: Settings, unit: str) -> NextSymbol:
    """The task to learn. `unit` is "letter" or "word"."""
    return (NextLetter if unit == "letter" else NextWord)(WINDOW, settings.order == "shuffled")


def recipe(settings: Settings, unit: str, seed: int) -> MeasuredRecipe:
    task = task_of(settings, unit)
    return MeasuredRecipe(
        task, "rnn", settings.hidden, "adam", settings.lr, settings.updates, seed,
        snapshots=SNAPSHOTS, keeps_snapshots=seed == settings.seed,
    )  # fmt: skip


def runs(settings: Settings, unit: str) -> Plan[Sequence[MeasuredRun]]:
    return for_each_seed(settings, lambda seed: recipe(settings, unit, seed))


def both(settings: Settings) -> Plan[dict[str, Sequence[MeasuredRun]]]:
    return together({unit: runs(settings, unit) for unit in ("letter", "word")})


def baselines(source: Source) -> tuple[float, float]:
    """The loss from knowing only how frequent each symbol is, and from knowing the whole language."""
    return float(entr(source.frequencies()).sum()), float(source.time_in_state() @ source.entropies())


def best_surprise(source: Source) -> Array:
    """[place]  the surprise that a predictor who knows the language expects."""
    time = source.time_in_state()
    return np.asarray(np.bincount(source.place, time * source.entropies()) / np.bincount(source.place, time))


def words_of(text: str) -> tuple[list[str], str]:
    """The words that a network can read of a text, and a message if something is amiss."""
    kept = "".join(each if each in LETTERS else " " for each in text.lower()).split()
    if not kept:
        return EXAMPLE.split(), "The text has no letters from a to z, so this is the example."
    if strange := "".join(dict.fromkeys(each for each in text.lower() if each not in LETTERS and not each.isspace())):
        return kept, f"Only a to z are read; {quoted(strange)} is left out."
    if unknown := [word for word in dict.fromkeys(kept) if word not in WORDS]:
        return (
            kept,
            f"The network has never met {quoted(', '.join(unknown))}. The words that it knows are listed below.",
        )
    return kept, ""


def numbered(letters: str) -> Array:
    return np.array([LETTERS.index(letter) for letter in letters])


def text_surprise(model: Parameters, letters: str) -> Array:
    return surprises(model, numbered(PRIMER + letters)[:, None])[-len(letters) :, 0]


def plan(settings: Settings) -> Plan[Result]:
    text = "".join(words_of(settings.text)[0])

    def assemble(trained: dict[str, Sequence[MeasuredRun]]) -> Result:
        letters, words = trained["letter"], trained["word"]
        return Result(
            surprise=np.array([run.latest for run in letters]),
            best_surprise=best_surprise(task_of(settings, "letter").source),
            text_surprise=np.array([text_surprise(run.models[max(run.models)], text) for run in letters]),
            word_states=np.array([run.latest.states for run in words]),
            misplaced=np.array([word_tree.misplaced(run.latest.tree) for run in words]),
            words=np.array(WORDS),
            letter_loss=stacked(letters, "loss", settings.updates),
            word_loss=stacked(words, "loss", settings.updates),
        )

    return both(settings).then(assemble)


def summary(settings: Settings, result: Result) -> str:
    def row(name: str, values: Array) -> str:
        return f"{name:<22}" + "".join(f"{value:>6.2f}" for value in values)

    trees = [word_tree.grown(states) for states in result.word_states]
    rows = [
        f"{'letter of the word':<22}" + "".join(f"{place + 1:>6}" for place in range(LONGEST)),
        row("surprise, median seed", np.median(result.surprise, axis=0)),
        row("best possible", result.best_surprise),
        f"Words on the wrong side of the first fork, by seed: {' '.join(map(str, result.misplaced))}",
        f"Classes with a branch of their own: {' '.join(str(len(word_tree.classes_found(tree))) for tree in trees)}",
        *(f"  {' '.join(WORDS[word] for word in half.words)}" for half in trees[0].halves),
        words_of(settings.text)[1],
    ]
    return "\n".join(filter(None, rows))
