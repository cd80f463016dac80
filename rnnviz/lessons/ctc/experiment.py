"""Learning with no alignment: CTC's lattice and its decoders on typed examples, and two networks on noisy frames."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted
from rnnviz.core.plan import Plan
from rnnviz.core.results import BaseResult, stacked
from rnnviz.core.settings import BaseSettings, seed_setting, seeds_setting, setting
from rnnviz.lessons.ctc import examples
from rnnviz.lessons.ctc.utterances import CLASSES, Utterances, example
from rnnviz.models.ctc import logit_gradient
from rnnviz.training.comparison import Runs, compare, latest
from rnnviz.training.runs import lr_setting, retrain_setting, updates_setting

if TYPE_CHECKING:
    from rnnviz.lessons.ctc.recognisers import CtcTraining, TransducerTraining
    from rnnviz.lessons.ctc.transducer import Transduction
    from rnnviz.training.torch_loop import TorchRecipe, TorchRun

TRANSDUCER_TIMES = 3  # as many updates as the CTC network gets, for it is slower to learn
PROBS = "0.5 0.4 0.1; 0.5 0.4 0.1; 0.2 0.1 0.7; 0.6 0.1 0.3"


class Settings(BaseSettings):
    frames: str = setting(
        examples.FRAMES, "Frames", "The network's output at each frame: a to z, or - for the blank.", high=60
    )
    target: str = setting(examples.TARGET, "Target", f"Up to {examples.MOST_LABELS} letters, a to z.", high=20)
    confidence: float = setting(
        0.7, "Confidence", "The probability of each typed symbol. The other symbols share the rest.", 0.05, 1, step=0.05
    )
    probs: str = setting(
        PROBS,
        "Probability table",
        "For the blank, a, b and c, with ; between frames. Each frame is scaled to sum to 1.",
        high=160,
    )
    beam: int = setting(3, "Beam width", "How many beginnings of words are kept after each frame.", 1, 5, step=1)
    noise: float = setting(0.3, "Noise", "Its standard deviation, where a tone is 1.", 0, 1, step=0.05)
    hidden: int = setting(32, "State size", "Units in each LSTM.", 1, 128, stops=(4, 8, 16, 32, 64))
    lr: float = lr_setting(0.02, "Adam, at the start")
    updates: int = updates_setting(300)
    seed: int = seed_setting()
    seeds: int = seeds_setting(3)
    retrain: Literal["no", "yes"] = retrain_setting()

    def check_together(self) -> None:
        self.limit_product(100_000, "updates", "seeds")


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    # Of `target` over `frames`. The lattice's rows are a blank, the first letter, a blank, …
    posterior: Array  # [t, row]  the share of P(target) that passes through each node
    target_loss: float  # −ln P(target)
    alignments: int
    classes: str
    logit_gradient: Array  # [t, class]  NaN if the target is impossible
    transcript: str  # what `frames` collapses to
    notice: str  # how what was read differs from what was typed
    decoded: dict[str, str]  # from `probs`, by "greedy" and "beam"
    # The rest are by "ctc" and "transducer".
    loss: dict[str, Array]  # [run, update]
    right: dict[str, Array]  # [run]  the share of fresh recordings that come out wholly right

    def columns(self) -> dict[str, Array]:
        frame, row = np.indices(self.posterior.shape)
        return {"frame": frame.ravel() + 1, "row": row.ravel(), "posterior": self.posterior.ravel()}


def _shared(settings: Settings, seed: int) -> dict[str, Any]:
    return settings.model_dump(include={"hidden", "noise", "lr"}) | {"seed": seed, "clip": 1.0, "anneal": True}


def ctc_recipe(settings: Settings, seed: int) -> "CtcTraining":
    from rnnviz.lessons.ctc.recognisers import CtcTraining  # here, because torch takes seconds to load

    snapshots = min(30, math.ceil(settings.updates / 10))
    return CtcTraining(updates=settings.updates, snapshots=snapshots, **_shared(settings, seed))


def transducer_recipe(settings: Settings, seed: int) -> "TransducerTraining":
    from rnnviz.lessons.ctc.recognisers import TransducerTraining

    updates, snapshots = TRANSDUCER_TIMES * settings.updates, min(15, math.ceil(settings.updates / 20))
    return TransducerTraining(updates=updates, snapshots=snapshots, **_shared(settings, seed))


RECIPES: dict[str, Callable[[Settings, int], "TorchRecipe[Any]"]] = {"ctc": ctc_recipe, "transducer": transducer_recipe}


def shipped_recipes() -> list["TorchRecipe[Any]"]:
    return [recipe(Settings(), seed) for recipe in RECIPES.values() for seed in range(10)]


def trained(settings: Settings, *models: str) -> Plan[Runs]:
    return compare(settings, [partial(RECIPES[model], settings) for model in models])


@dataclass(frozen=True)
class Streamed:
    heard: Utterances  # one
    written: list[tuple[int, str]]  # each letter, after the frame at which it was written
    lattice: "Transduction"  # of the word that was said


def stream(settings: Settings, run: "TorchRun") -> Streamed:
    """The first run's transducer, on an utterance that it was not trained on."""
    heard = example(settings.noise, settings.seed)
    written, lattice = transducer_recipe(settings, settings.seed).model(run.weights).follow(heard)
    return Streamed(heard, [(t, CLASSES[label]) for t, label in written], lattice)


def plan(settings: Settings) -> Plan[Result]:
    aligned = examples.align(settings.frames, settings.target, settings.confidence)
    decoded, lattice = examples.decode(settings.probs, settings.beam), aligned.lattice
    updates = settings.updates, TRANSDUCER_TIMES * settings.updates

    def assemble(runs: Runs) -> Result:
        return Result(
            posterior=lattice.posterior,
            target_loss=lattice.loss,
            alignments=aligned.alignments,
            classes=aligned.classes,
            logit_gradient=logit_gradient(aligned.probs, lattice),
            transcript=examples.transcript_of(aligned.frames),
            notice=aligned.notice,
            decoded={"greedy": decoded.greedy.text, "beam": decoded.beam.text},
            loss={model: stacked(runs[index], "loss", updates[index]) for index, model in enumerate(RECIPES)},
            right=dict(zip(RECIPES, latest(runs, "right"), strict=True)),
        )

    return trained(settings, *RECIPES).then(assemble)


def summary(settings: Settings, result: Result) -> str:
    lines = [
        f'The frames collapse to "{result.transcript}". {result.notice}'.strip(),
        f"The target has {counted(result.alignments, 'alignment')}, and a loss of {result.target_loss:.6g}.",
        f'Greedy decoding of probs gives "{result.decoded["greedy"]}", and beam search "{result.decoded["beam"]}".',
        f"Share of fresh recordings wholly right, from seed {settings.seed} on:",
    ]
    lines += [f"  {model:<11}{''.join(f'{share:6.2f}' for share in runs)}" for model, runs in result.right.items()]
    return "\n".join(lines)
