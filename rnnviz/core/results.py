"""What all Results share, and the statistics of a set of training runs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rnnviz.core.arrays import Array, padded


@dataclass(frozen=True, eq=False)
class BaseResult(ABC):
    def __post_init__(self) -> None:
        for value in vars(self).values():
            for array in value.values() if isinstance(value, dict) else [value]:
                if isinstance(array, np.ndarray):
                    array.flags.writeable = False

    @abstractmethod
    def columns(self) -> dict[str, Array]:
        """The numbers as one table, by column."""


def stacked(runs: Sequence[object], curve: str, updates: int) -> Array:
    """One curve of each run as [run, update], NaN past the run's last update."""
    return padded([getattr(run, curve) for run in runs], updates)


def by_run_and_update(**curves: Array) -> dict[str, Array]:
    run, update = np.indices(next(iter(curves.values())).shape)
    return {"run": run.ravel(), "update": update.ravel() + 1} | {name: rows.ravel() for name, rows in curves.items()}


def tail(curves: Array, length: int = 100) -> Array:
    """The last `length` updates of curves[run, update], or of as much as any run has made."""
    end = max(1, int((~np.isnan(curves)).sum(axis=1).max()))
    return curves[:, max(0, end - length) : end]
