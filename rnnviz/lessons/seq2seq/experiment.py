"""An LSTM encoder and decoder reverse strings: through one fixed state, and with attention over every input."""

import math
from dataclasses import dataclass
from functools import partial
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.plan import Plan, together
from rnnviz.core.results import BaseResult, stacked
from rnnviz.core.settings import BaseSettings, seed_setting, seeds_setting, setting
from rnnviz.core.typed_text import letters_of, readable_part
from rnnviz.training.comparison import Runs, compare, latest, trained_for
from rnnviz.training.runs import lr_setting, retrain_setting, updates_setting

if TYPE_CHECKING:
    from rnnviz.lessons.seq2seq.encoder_decoder import Reversal

MODELS = ("without attention", "with attention")
SIZES = (8, 16, 32, 64)
LONGER: dict[str, Any] = {"hidden": 16, "updates": 3600}
EXAMPLE = "bottleneck"
MOST_LETTERS = 18


class Settings(BaseSettings):
    text: str = setting(EXAMPLE, "Word to reverse", f"Up to {MOST_LETTERS} letters, a to z, to be reversed.", high=60)
    hidden: int = setting(32, "State size", "Units in the encoder, and in the decoder.", 1, 128, stops=SIZES)
    steps: int = setting(12, "Longest in training", "Training strings have from 1 to this many letters.", 1, 24, step=1)
    lr: float = lr_setting(0.02, "Adam, at the start")
    updates: int = updates_setting(1200)
    seed: int = seed_setting()
    seeds: int = seeds_setting(3)
    retrain: Literal["no", "yes"] = retrain_setting()

    def check_together(self) -> None:
        self.limit_product(300_000, "updates", "seeds")


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    """Model 0 is without attention, and model 1 with."""

    exact: Array  # [model, run, length]  the share of fresh strings that come out wholly right
    lengths: Array
    reach: Array  # [model, run]  the length at which half come out right
    loss: Array  # [model, run, update]
    # The rest are of run 0.
    trained_for: int  # updates
    letters: str  # what was read
    notice: str  # how that differs from what was typed
    outputs: tuple[str, ...]  # [model]  ending in … if the model had not stopped
    attention: Array  # [letter written, letter read]

    def columns(self) -> dict[str, Array]:
        model, run, length = np.indices(self.exact.shape).reshape(3, -1)
        place = {"model": np.array(MODELS)[model], "run": run, "length": self.lengths[length]}
        return place | {"exact": self.exact.ravel()}


def tested_lengths(steps: int) -> tuple[int, ...]:
    """To a third beyond the longest in training."""
    return tuple(sorted({1, steps, *range(2, steps * 4 // 3 + 2, 2)}))


def recipe(settings: Settings, attention: bool, seed: int) -> "Reversal":
    from rnnviz.lessons.seq2seq.encoder_decoder import Reversal  # here, because torch takes seconds to load

    return Reversal(
        hidden=settings.hidden, attention=attention, steps=settings.steps, lengths=tested_lengths(settings.steps),
        updates=settings.updates, lr=settings.lr, seed=seed, clip=1.0, anneal=True,
        snapshots=math.ceil(settings.updates / 100),
    )  # fmt: skip


def shipped_recipes() -> list["Reversal"]:
    """Each state size, and one of them trained for longer."""
    shipped = [Settings(hidden=size) for size in SIZES] + [Settings(seed=3, seeds=2), Settings(**LONGER)]
    return [
        recipe(settings, attention, seed)
        for settings in shipped
        for seed in range(settings.seed, settings.seed + settings.seeds)
        for attention in (False, True)
    ]


def both_models(settings: Settings) -> Plan[Runs]:
    return compare(settings, [partial(recipe, settings, attention) for attention in (False, True)])


def write(settings: Settings, attention: bool, weights: dict[str, Array], letters: str) -> tuple[str, Array]:
    """A model's output, and where it looked while it wrote each letter."""
    model = recipe(settings, attention, settings.seed).model(weights)
    written, looks = model.write([ascii_lowercase.index(letter) for letter in letters], len(letters) + 3)
    output = "".join(ascii_lowercase[number : number + 1] for number in written)  # the end mark is no letter
    return output + "…" * (len(output) == len(written)), looks[: len(output)]


def plan(settings: Settings) -> Plan[Result]:
    kept, notice = readable_part(letters_of(settings.text), ascii_lowercase, MOST_LETTERS, EXAMPLE, "letter")
    letters = "".join(kept)

    def assemble(runs: Runs) -> Result:
        (plain, _), (attentive, attention) = (
            write(settings, bool(model), some[0].weights, letters) for model, some in enumerate(runs)
        )
        exact, lengths = latest(runs, "exact"), np.array(tested_lengths(settings.steps))
        return Result(
            exact=exact,
            lengths=lengths,
            reach=reach(lengths, exact),
            loss=np.stack([stacked(some, "loss", settings.updates) for some in runs]),
            trained_for=trained_for(runs),
            letters=letters,
            notice=notice,
            outputs=(plain, attentive),
            attention=attention,
        )

    return both_models(settings).then(assemble)


def by_size() -> Plan[dict[int, Array]]:
    """`reach` for each state size under the default recipe, whose runs are shipped."""
    lengths = np.array(tested_lengths(Settings().steps))
    plans = together({size: both_models(Settings(hidden=size)) for size in SIZES})
    return plans.then(lambda sizes: {size: reach(lengths, latest(runs, "exact")) for size, runs in sizes.items()})


def reach(lengths: Array, exact: Array) -> Array:
    """[model, run]  the length at which `exact` first falls to a half, by a straight line between tests.

    It is 0 if even one letter is too much, and the longest length tested if it never falls so far.
    """

    def crossing(shares: Array) -> float:
        below = int(np.argmax(shares < 0.5))
        if below == 0:
            return 0.0 if shares[0] < 0.5 else float(lengths[-1])
        return float(np.interp(0.5, shares[[below, below - 1]], lengths[[below, below - 1]]))

    return np.apply_along_axis(crossing, -1, exact)


def summary(settings: Settings, result: Result) -> str:
    lines = [f"Read {result.letters}. {result.notice}".strip()]
    lines += [f"{name:<18} wrote {output}" for name, output in zip(MODELS, result.outputs, strict=True)]
    lines += ["Share of fresh strings wholly right, by length:", " " * 26 + "".join(f"{n:>6}" for n in result.lengths)]
    for name, runs in zip(MODELS, result.exact, strict=True):
        for seed, exact in enumerate(runs, settings.seed):
            lines.append(f"{f'{name}, seed {seed}':<26}" + "".join(f"{share:>6.2f}" for share in exact))
    return "\n".join(lines)
