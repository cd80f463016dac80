"""Two LSTM taggers, one reading forward only and one both ways, on sentences where a later word can decide a sense."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.plan import Plan
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import BaseSettings, seed_setting, seeds_setting, setting
from rnnviz.core.typed_text import readable_part
from rnnviz.lessons.bidirectional.sentences import CUES, MOST_WORDS, TAGS, WORDS, grammatical_length
from rnnviz.training.comparison import Runs, compare, latest, measured, trained_for
from rnnviz.training.runs import lr_setting, retrain_setting, updates_setting

if TYPE_CHECKING:
    from rnnviz.lessons.bidirectional.tagger import Tagger, Tagging

MODELS = ("forward only", "both ways")
EXAMPLE = "the bat near the old barn splinters"


class Settings(BaseSettings):
    text: str = setting(EXAMPLE, "Your sentence", f"Up to {MOST_WORDS} of these words: {', '.join(WORDS)}.", high=150)
    hidden: int = setting(
        8, "Units each way", "Reading forward only, the tagger gets twice as many.", 1, 64, stops=(1, 2, 4, 8, 16, 32)
    )
    lr: float = lr_setting(0.05, "Adam, at the start")
    updates: int = updates_setting(500)
    seed: int = seed_setting()
    seeds: int = seeds_setting(5)
    retrain: Literal["no", "yes"] = retrain_setting()

    def check_together(self) -> None:
        self.limit_product(300_000, "updates", "seeds")


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    """Model 0 reads forward only, and model 1 both ways."""

    # Each by where the deciding word stands, "before" or "after", and over held-out nouns with two senses.
    accuracy: dict[str, Array]  # [model, run]
    progress: dict[str, Array]  # [model, run, snapshot]
    snapshots: Array  # the updates behind each
    # The rest are of run 0.
    trained_for: int  # updates
    words: tuple[str, ...]  # what was read
    notice: str  # how that differs from what was typed
    tags: tuple[str, ...]
    beliefs: Array  # [model, word, tag]
    streamed: Array  # [model, last word revealed, word, tag]  NaN for a word still to come
    influence: Array  # [model, word tagged, word replaced]  the mean share of belief that moves

    def columns(self) -> dict[str, Array]:
        model, word, tag = np.indices(self.beliefs.shape).reshape(3, -1)
        place = {"model": np.array(MODELS)[model], "position": word + 1, "word": np.array(self.words)[word]}
        return place | {"tag": np.array(self.tags)[tag], "belief": self.beliefs.ravel()}


def recipe(settings: Settings, both_ways: bool, seed: int) -> "Tagging":
    from rnnviz.lessons.bidirectional.tagger import Tagging  # here, because torch takes seconds to load

    return Tagging(
        hidden=settings.hidden, both_ways=both_ways, updates=settings.updates, lr=settings.lr, seed=seed,
        clip=1.0, anneal=True, snapshots=min(math.ceil(settings.updates / 25), 40),
    )  # fmt: skip


def shipped_recipes() -> list["Tagging"]:
    return [recipe(Settings(), both_ways, seed) for seed in range(10) for both_ways in (False, True)]


def word_by_word(tagger: "Tagger", words: list[int]) -> Array:
    """[last word revealed, word, tag]  the tagger starts afresh on each longer part of the sentence."""
    beliefs = np.full((len(words), len(words), len(TAGS)), np.nan)
    for count in range(1, len(words) + 1):
        beliefs[count - 1, :count] = tagger.beliefs(words[:count])
    return beliefs


def unfamiliar(words: Sequence[str]) -> str:
    """A warning if no training sentence could begin with these words, and otherwise nothing."""
    length = grammatical_length(words)
    if length == len(words):
        return ""
    cause = f"has “{words[length]}” after “{' '.join(words[:length])}”" if length else "starts without “the” or “a”"
    return f"This is outside what the models learned, so they may guess wildly: no training sentence {cause}."


def plan(settings: Settings) -> Plan[Result]:
    typed = re.findall(r"[^\s.,;:!?]+", settings.text.lower())
    words, notice = readable_part(typed, WORDS, MOST_WORDS, EXAMPLE.split(), "word")
    numbers = [WORDS.index(word) for word in words]
    makers = [partial(recipe, settings, both_ways) for both_ways in (False, True)]

    def assemble(runs: Runs) -> Result:
        taggers = [make(settings.seed).model(some[0].weights) for make, some in zip(makers, runs, strict=True)]
        streamed = np.array([word_by_word(tagger, numbers) for tagger in taggers])
        return Result(
            accuracy={cue: latest(runs, cue) for cue in CUES},
            progress={cue: measured(runs, cue)[1] for cue in CUES},
            snapshots=measured(runs, CUES[0])[0],
            trained_for=trained_for(runs),
            words=tuple(words),
            notice=notice,
            tags=TAGS,
            beliefs=streamed[:, -1],
            streamed=streamed,
            influence=np.array([tagger.influence(numbers) for tagger in taggers]),
        )

    return compare(settings, makers).then(assemble)


def summary(settings: Settings, result: Result) -> str:
    lines = [*filter(None, [result.notice, unfamiliar(result.words)]), f"{'':<12}{MODELS[0]:<18}{MODELS[1]}"]
    for word, both in zip(result.words, result.beliefs.swapaxes(0, 1), strict=True):
        lines.append(f"{word:<12}" + "".join(f"{TAGS[each.argmax()]:<10}{each.max():<8.2f}" for each in both).rstrip())
    lines.append("Held-out nouns given the right sense, by seed:")
    for cue in CUES:
        for name, runs in zip(MODELS, result.accuracy[cue], strict=True):
            lines.append(f"{f'decided {cue}, {name}':<30}" + "".join(f"{share:>6.2f}" for share in runs))
    return "\n".join(lines)
