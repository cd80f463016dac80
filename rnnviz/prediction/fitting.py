"""Training a next-step predictor on a data set, and its held-out loss beside a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from rnnviz.core.arrays import Array, median
from rnnviz.core.results import BaseResult, by_run_and_update, stacked
from rnnviz.core.settings import BadSettings, BaseSettings, seed_setting, setting
from rnnviz.prediction import ngram
from rnnviz.prediction.datasets import Dataset
from rnnviz.prediction.streams import Scaling
from rnnviz.training.runs import cell_setting, lr_setting, updates_setting

if TYPE_CHECKING:
    from rnnviz.prediction.validation import Scored
    from rnnviz.training.torch_loop import TorchRun

POWERS = (1, 2, 4, 8, 16, 32, 64, 128)
FEWEST_SNAPSHOTS, MOST_SNAPSHOTS = 4, 20  # the fewest still make a curve, and leave a stopped run something to save
VALIDATED_EVERY, MOST_VALIDATIONS = 10, 200  # updates, and times; a short series is soon learned by heart
LEVEL = 0.05  # a loss within this share of another is taken to be level with it
BRIEF = 0.5  # Adam moves a weight by about lr × updates / 2 at most, so a smaller product cannot learn much


class Training(BaseSettings):
    """What the page and `rnnviz train` have in common."""

    cell: Literal["rnn", "gru", "lstm"] = cell_setting("lstm")
    hidden: int = setting(32, "Hidden size", "The number of units in each layer.", 1, 512, stops=POWERS)
    layers: int = setting(1, "Layers", "How many recurrent layers are stacked.", 1, 3, step=1)
    window: int = setting(32, "Window", "Steps in one update. No gradient crosses its edge.", 1, 256, stops=POWERS[:7])
    clip: float | None = setting(
        1.0,
        "Clip threshold",
        "A longer gradient is cut to this norm.",
        0.01,
        1000,
        stops=(0.1, 1, 10, None),
        none="off",
    )
    forget_bias: float | None = setting(
        None, "Forget-gate bias", "The forget gate's bias at the start. LSTM only.", -3, 6, step=0.1, none="default"
    )
    lr: float = lr_setting(0.01, "Adam at the start, from where it falls to 0")
    updates: int = updates_setting(200)
    batch: int = setting(16, "Batch", "Passages read side by side in one update.", 1, 128, stops=POWERS[:6])
    dropout: float = setting(0.0, "Dropout", "The share of outputs hidden from the head.", 0, 0.9, step=0.05)
    seed: int = seed_setting()

    def check_size(self) -> None:
        self.limit_product(5_000_000, "hidden", "layers", "window", "batch")  # what one update keeps in memory

    def check_together(self) -> None:
        self.check_size()
        if self.forget_bias is not None and self.cell != "lstm":
            raise BadSettings(f"forget_bias is for an LSTM, and the cell is {self.cell}.", "forget_bias")


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    """The losses of a training: in bits per character, or for a series the root mean squared error in its units."""

    loss: Array  # [run, update]  on that update's batch; NaN after a run dies
    held_out: Array  # [run, measurement]  of the model that is kept by then
    validation: Array  # [run, measurement]  of the latest model; NaN for a text
    measured_at: Array  # [measurement]  the number of updates behind it
    kept_at: Array  # [run]  the number of updates behind the model that is kept
    baseline: float  # on the same held-out steps
    baseline_name: str
    unit: str

    def columns(self) -> dict[str, Array]:
        held_out = np.full_like(self.loss, np.nan)
        held_out[:, self.measured_at[1:] - 1] = self.held_out[:, 1:]
        return by_run_and_update(loss=self.loss, held_out=held_out)


class Baseline(NamedTuple):
    name: str
    loss: float  # as a Result's


def in_own_units(data: Dataset, losses: Array) -> Array:
    """Losses as a reader wants them. Bits stay; a scaled mean squared error becomes its root, in the series' units."""
    coding = data.stream.coding
    return np.asarray(np.sqrt(losses) * coding.deviation) if isinstance(coding, Scaling) else losses


def baseline(data: Dataset) -> Baseline:
    """The loss with no network: the best n-gram's for a text, and that of "the same as the last value" for a series."""
    if data.is_text:
        order, bits = min(ngram.held_out_bits(data.stream).items(), key=lambda item: item[1])
        return Baseline(f"{order}-gram", bits)
    changes = np.delete(np.diff(data.stream.values[data.stream.split - 1 :]), list(data.unscored))
    return Baseline("last value", float(np.sqrt(np.mean(changes**2))))


def recipe(settings: Training, data: Dataset, seed: int) -> "Scored":
    from rnnviz.prediction.validation import Scored

    given: dict[str, Any] = settings.model_dump(include=set(Training.specs())) | {"seed": seed}
    given["forget_bias"] = settings.forget_bias if settings.cell == "lstm" else None
    given |= {"unscored": data.unscored, "private": data.private, "column": "" if data.is_text else data.name}
    read = settings.updates * settings.window * settings.batch
    validations = min(settings.updates // VALIDATED_EVERY, MOST_VALIDATIONS) if data.stream.validation else 0
    affordable = max(FEWEST_SNAPSHOTS, read // data.stream.measured)  # measure about as much as is read
    return Scored(stream=data.stream, snapshots=min(affordable, max(MOST_SNAPSHOTS, validations)), **given)


def kept_at(run: "TorchRun") -> int:
    """The updates behind a run's weights: those that did best in validation or, with none, the latest measured."""
    return max(at for at, score in run.measures.items() if score.kept)


def result_of(settings: Training, data: Dataset, runs: Sequence["TorchRun"], baseline: Baseline) -> Result:
    measured_at = sorted({update for run in runs for update in run.measures})

    def curves(name: str) -> Array:
        rows = [[getattr(run.measures.get(at), name, np.nan) for at in measured_at] for run in runs]
        return in_own_units(data, np.array(rows))

    return Result(
        in_own_units(data, stacked(runs, "loss", settings.updates)),
        curves("loss"),
        curves("validation"),
        np.array(measured_at),
        np.array([kept_at(run) for run in runs]),
        baseline.loss,
        baseline.name,
        "bits per character" if data.is_text else "root mean squared error",
    )


def latest(result: Result) -> Array:
    """[run]  the last held-out loss that is a number, or ∞ if none is."""
    return np.array([next((loss for loss in row[::-1] if np.isfinite(loss)), np.inf) for row in result.held_out])


def is_validated(result: Result) -> bool:
    return bool(np.isfinite(result.validation).any())


def wins(result: Result) -> int:
    """How many runs beat the baseline. On a series, a narrow win is often luck, and does not count."""
    return int((latest(result) < (1 - LEVEL * is_validated(result)) * result.baseline).sum())


def _rose_at_once(result: Result) -> bool:
    """Whether the first updates made the model worse, even on its training data, which overfitting never does."""
    unseen, training = median(result.validation if is_validated(result) else result.held_out), median(result.loss)
    early = training[1 : result.measured_at[1] + 1]
    return bool(unseen[1] > (1 + LEVEL) * unseen[0] and early.size and early.mean() > training[0])


def advice(result: Result, lr: float) -> str:
    """What the curves of a finished training suggest, if anything."""
    if np.isnan(result.loss[:, -1]).any():
        return "Training diverged: clip the gradient, or lower the learning rate."
    curve, validated = median(result.held_out), is_validated(result)
    won, fell = 2 * wins(result) >= len(result.loss), curve[-1] < (1 - LEVEL) * curve[0]
    if not won and not fell and _rose_at_once(result):
        return "It got worse at once: try a lower learning rate."
    if not validated and 0 < curve.argmin() < len(curve) - 1 and curve[-1] > (1 + LEVEL) * curve.min():
        return f"It was lowest at update {result.measured_at[curve.argmin()]:,}: try fewer updates or units."
    if won:
        return ""
    if lr * result.loss.shape[1] < BRIEF:
        return "It has had little training: try more updates, or a higher learning rate."
    if not validated or curve[0] > (1 + LEVEL) * result.baseline:  # it did not start as the baseline
        return "More updates or units may close the gap." if fell else "It has hardly moved: see the diagnosis."
    if curve[-1] > (1 + LEVEL) * result.baseline:
        return (
            "What it learned does not hold later on. The series may be too short, or there may be nothing to predict."
        )
    return "It found almost nothing to predict: the series may be too short, or as random as a share price."


def parts(data: Dataset) -> str:
    """Which steps are not trained on, and why."""
    steps, validation = len(data.stream.steps), data.stream.validation
    stopping = f" The {validation:,} before them decide when to stop training (validation)." * bool(validation)
    return f"The last {steps - data.stream.split:,} of {steps:,} {data.noun}s are held out.{stopping}"


def summary(data: Dataset, result: Result, lr: float) -> str:
    final = latest(result)
    lines = [
        parts(data),
        f"Held out, {result.unit}: {np.median(final):.4g} ({result.baseline_name}: {result.baseline:.4g})",
        f"By seed: {' '.join(f'{loss:.4g}' for loss in final)}" * (len(final) > 1),
        advice(result, lr),
    ]
    return "\n".join(filter(None, lines))
