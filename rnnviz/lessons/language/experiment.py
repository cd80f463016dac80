"""Inside two trained character LSTMs: what their units follow, what they predict, and what a clamp changes."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.notation import percent
from rnnviz.core.plan import Memory, Plan, pooled, together
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import BaseSettings, seed_setting, setting
from rnnviz.lessons.language import probes
from rnnviz.lessons.language.probes import Clamp, Embedding, Explanation, Forecast, Intervention, Reading, Writing
from rnnviz.lessons.language.units import UNITS, Ranking, Search, probe_text, ranking

MOST_CHARACTERS = 1000
SECONDS_A_STEP = 5e-5
EXAMPLES = {
    "python": 'def greet(name, end="!"):\n    if name in ("Ada", "Alan"):\n'
    '        raise KeyError("who?")\n    print(max(len(name), 3)',
    "english": "JULIET:\nCome, gentle friend, and sit with me awhile,\nFor I have much to tell thee of the king.\n\n"
    "ROMEO:\nI will, and thank you, my good lor",
}
MODELS = {"python": "Python", "english": "English"}
FEATURES = {"line": "Line", "quotes": "Quotes", "brackets": "Brackets"}
CLAMPS = {"silence": "Off", "f0": "f = 0", "f1": "f = 1", "i0": "i = 0", "i1": "i = 1", "o1": "o = 1"}


class Settings(BaseSettings):
    LET_GO = {"text": ["position"], "model": ["position", "unit"], "feature": ["unit"], "pattern": ["unit"]}

    text: str = setting(
        "", "Text", "What the model reads. With none, it reads an example.", high=MOST_CHARACTERS, multiline=True
    )
    model: Literal["python", "english"] = setting(
        "python", "Model", "Trained on Python's standard library, or on Shakespeare.", choices=MODELS
    )
    feature: Literal["line", "quotes", "brackets"] = setting(
        "brackets", "Look for", "Position in the line, being inside quotes, or being inside brackets.", choices=FEATURES
    )
    pattern: str = setting(
        "", "Pattern", "Look for this instead: a regular expression, such as `#.*`, that ends the line so far.", high=40
    )
    unit: int | None = setting(
        None, "Unit", "The best is the one that the search finds.", 0, UNITS - 1, stops=range(UNITS), none="best"
    )
    signal: Literal["forget", "input", "candidate", "output", "cell", "hidden"] = setting(
        "forget", "Colour by", "One of the unit's gates, or one of its two states."
    )
    position: int | None = setting(
        None, "Position", "The predicted character, counted from 0.", 0, MOST_CHARACTERS, none="chosen for you"
    )
    clamp: Literal["silence", "f0", "f1", "i0", "i1", "o1"] = setting(
        "silence", "Change", "Switch the unit off, or hold its forget, input or output gate still.", choices=CLAMPS
    )
    count: int = setting(
        1, "Units changed", "The unit, and then the next best.", 1, UNITS, stops=[2**n for n in range(9)]
    )
    temperature: float = setting(0.6, "Temperature", "A higher one makes the choice more random.", 0.05, 2, step=0.05)
    length: int = setting(240, "Length", "How many characters the model writes.", 1, 400, step=1)
    seed: int = seed_setting()

    @property
    def passage(self) -> str:
        return self.text.replace("\r\n", "\n") or EXAMPLES[self.model]

    @property
    def search(self) -> Search:
        return Search(self.model, self.feature, self.pattern)


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    surprise: Array  # [t]  −log₂ p of each character; NaN for one that the model does not know
    text: str
    alphabet: str  # character k has id k, and one more id stands for all others
    position: int  # of the prediction that the next two are about
    probabilities: Array  # [id]
    dependence: Array  # [t]  ‖∂logit/∂x_t‖₂ for each character before `position`
    feature: str  # what the units were ranked by
    correlation: Array  # [unit]  of the cell state with that, on the second half of the probe text
    unit: int
    signals: dict[str, Array]  # [t]  for each of the unit's gates and states
    saturation: dict[str, Array]  # [2, unit]  for each sigmoid gate, the share of steps below 0.1 and above 0.9
    clamped_surprise: Array  # [t]
    embedding: Array  # [character, 32]
    written: str  # what the model writes after the text

    def columns(self) -> dict[str, Array]:
        surprises = {"surprise": self.surprise, "clamped_surprise": self.clamped_surprise}
        return {"t": np.arange(len(self.text)), "character": np.array(list(self.text))} | surprises | self.signals


def _memory(characters: int) -> Memory:
    """The memory of a pass over a text, with every gate kept."""
    return Memory(working=8e6 + 16_000 * characters, kept=10_000 + 80 * characters)


def reading(settings: Settings) -> Plan[Reading]:
    text = settings.passage
    cost = 0.01 + SECONDS_A_STEP * len(text)
    return pooled(probes.read, settings.search, text, settings.unit, cost=cost, memory=_memory(len(text)))


def untrained_ranking(settings: Settings) -> Plan[Ranking]:
    return pooled(ranking, settings.search, settings.seed, cost=0.2, memory=_memory(len(probe_text(settings.model))))


def continuation(settings: Settings) -> Plan[Forecast]:
    text = settings.passage
    cost = 0.01 + SECONDS_A_STEP * len(text)
    return pooled(probes.predict, settings.model, text, cost=cost, memory=_memory(len(text)))


def explanation(settings: Settings) -> Plan[Explanation]:
    text = settings.passage
    cost = 0.01 + 3 * SECONDS_A_STEP * len(text)
    return pooled(probes.explain, settings.model, text, settings.position, cost=cost, memory=_memory(len(text)))


def intervention(settings: Settings) -> Plan[Intervention]:
    text, clamp = settings.passage, Clamp(settings.search, settings.clamp, settings.unit, settings.count)
    cost = 0.02 + 5 * SECONDS_A_STEP * len(text)
    return pooled(probes.intervene, clamp, text, settings.position, settings.seed, cost=cost, memory=_memory(len(text)))


def writing(settings: Settings) -> Plan[Writing]:
    drawing = settings.length, settings.temperature, settings.seed
    memory = _memory(len(settings.passage) + settings.length)
    return pooled(probes.write, settings.model, settings.passage, *drawing, cost=0.05, memory=memory)


def embedding(settings: Settings) -> Plan[Embedding]:
    return pooled(probes.embed, settings.model, cost=0.01)


def plan(settings: Settings) -> Plan[Result]:
    """A pattern that cannot be searched for is a ValueError. The page says the same over another search."""
    if settings.pattern:
        settings.search.halves()

    def assemble(parts: dict[Any, Any]) -> Result:
        read: Reading = parts[reading]
        forecast, dependence = parts[explanation]
        return Result(
            forecast.surprise,
            settings.passage,
            forecast.alphabet.characters,
            forecast.position,
            forecast.probabilities,
            dependence,
            read.ranking.search.name,
            read.ranking.correlation,
            read.unit,
            read.signals,
            read.shares,
            parts[intervention].clamped.surprise,
            parts[embedding].vectors,
            parts[writing].text,
        )

    measures: tuple[Any, ...] = (reading, explanation, intervention, embedding, writing)
    return together({measure: measure(settings) for measure in measures}).then(assemble)


def summary(settings: Settings, result: Result) -> str:
    likeliest = np.argsort(-result.probabilities[:-1])[:5]
    intact, clamped = probes.mean_bits(result.surprise), probes.mean_bits(result.clamped_surprise)
    lines = [
        f"Bits per character: {intact:.2f}, and {clamped:.2f} with the clamp",
        f"Likeliest at position {result.position}: "
        + ", ".join(f"{result.alphabet[k]!r} {percent(result.probabilities[k], 1)}" for k in likeliest),
        f"Unit {result.unit} against {result.feature}: r = {result.correlation[result.unit]:.2f}",
        "Share of steps below 0.1, and above 0.9:",
        *(
            f"  {gate:<7} {percent(ends[0].mean())}, {percent(ends[1].mean())}"
            for gate, ends in result.saturation.items()
        ),
        f"It goes on, at temperature {settings.temperature:g}:",
        result.written,
    ]
    return "\n".join(lines)
