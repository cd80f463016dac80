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
    held_out: Array  # [run, measurement]
    measured_at: Array  # [measurement]  the number of updates behind it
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
    changes = np.delete(np.diff(data.stream.steps[data.stream.split - 1 :].astype(float)), list(data.unscored))
    return Baseline("last value", float(in_own_units(data, np.mean(changes**2))))


def recipe(settings: Training, data: Dataset, seed: int) -> "Scored":
    from rnnviz.prediction.validation import Scored

    given: dict[str, Any] = settings.model_dump(include=set(Training.specs())) | {"seed": seed}
    given["forget_bias"] = settings.forget_bias if settings.cell == "lstm" else None
    read, held_out = settings.updates * settings.window * settings.batch, len(data.stream.steps) - data.stream.split
    snapshots = min(max(FEWEST_SNAPSHOTS, read // held_out), MOST_SNAPSHOTS)  # measure about as much as is read
    return Scored(stream=data.stream, unscored=data.unscored, private=data.private, snapshots=snapshots, **given)


def result_of(settings: Training, data: Dataset, runs: Sequence["TorchRun"], baseline: Baseline) -> Result:
    measured_at = sorted({update for run in runs for update in run.measures})
    held_out = np.array(
        [[run.measures[at].loss if at in run.measures else np.nan for at in measured_at] for run in runs]
    )
    return Result(
        in_own_units(data, stacked(runs, "loss", settings.updates)),
        in_own_units(data, held_out),
        np.array(measured_at),
        baseline.loss,
        baseline.name,
        "bits per character" if data.is_text else "root mean squared error",
    )


def latest(result: Result) -> Array:
    """[run]  the last held-out loss that is a number, or ∞ if none is."""
    return np.array([next((loss for loss in row[::-1] if np.isfinite(loss)), np.inf) for row in result.held_out])


def advice(result: Result) -> str:
    """What the held-out curve of a finished training suggests, if anything."""
    curve = median(result.held_out)
    curve = curve[np.isfinite(curve)]
    if np.isnan(result.loss[:, -1]).any():
        return "Training diverged: clip the gradient, or lower the learning rate."
    if len(curve) > 2 and curve[1] > 1.05 * curve[0] and curve[-1] >= result.baseline:
        return "It got worse at once: try a lower learning rate."
    if len(curve) > 2 and 0 < curve.argmin() < len(curve) - 1 and curve[-1] > 1.05 * curve.min():
        return f"It was lowest at update {result.measured_at[curve.argmin()]:,}: try fewer updates or units."
    if len(curve) > 1 and curve[-1] >= result.baseline:
        stuck = curve[-1] > 0.95 * curve[0]
        return "It has hardly moved: see the diagnosis." if stuck else "More updates or units may close the gap."
    return ""


def summary(data: Dataset, result: Result) -> str:
    final, split = latest(result), data.stream.split
    lines = [
        f"Trained on the first {split:,} {data.noun}s, with the last {len(data.stream.steps) - split:,} held out",
        f"Held out, {result.unit}: {np.median(final):.4g} ({result.baseline_name}: {result.baseline:.4g})",
        f"By seed: {' '.join(f'{loss:.4g}' for loss in final)}" * (len(final) > 1),
        advice(result),
    ]
    return "\n".join(filter(None, lines))
