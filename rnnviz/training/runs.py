"""What the training lessons share: their common settings, and one run for each seed."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from rnnviz.core.plan import Part, Plan, by_seed
from rnnviz.core.settings import CELL_LABELS, setting

LEARNING_RATES = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0)


def cell_setting(default: str) -> Any:
    return setting(default, "Cell", "The recurrent cell.", choices=CELL_LABELS)


def lr_setting(default: float, optimiser: str) -> Any:
    return setting(default, "Learning rate", f"The learning rate of {optimiser}.", 1e-06, 10, stops=LEARNING_RATES)


def updates_setting(default: int) -> Any:
    return setting(default, "Updates", "How many times the weights are updated.", 1, 100_000)


def retrain_setting() -> Any:
    """The setting that turns shipped runs off: a Literal["no", "yes"], for a lesson that uses `shipped_or_live`."""
    help = "Train now, even where a finished run comes with rnnviz. Other settings are always trained now."
    return setting("no", "Retrain", help, choices={"no": "No", "yes": "Yes"})


class Seeded(Protocol):
    @property
    def seed(self) -> int: ...

    @property
    def seeds(self) -> int: ...


def for_each_seed(settings: Seeded, part: Callable[[int], Part]) -> Plan[Sequence[Any]]:
    """A run for each seed. Assembles to the finished runs or, while there is none, to the first as far as it is."""
    parts = [part(seed) for seed in range(settings.seed, settings.seed + settings.seeds)]

    def shown(runs: list[Any]) -> Sequence[Any]:
        finished = next((index for index, run in enumerate(runs) if not run.finished), len(runs))
        return runs[: max(1, finished)]

    return by_seed(parts).then(shown)
