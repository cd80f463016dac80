"""How many bytes a piece of work needs, worked out from its sizes before it starts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Memory:
    """Upper estimates in bytes. A few megabytes of `working` and of `assembling` may be left out."""

    working: float = 0  # at the peak while it is computed, beside its value
    kept: float = 0  # by its value
    assembling: float = 0  # more, while a Result or a board is made from its value
    paused: float = 0  # the part of `working` that it holds between chunks

    def __add__(self, other: "Memory") -> "Memory":
        return Memory(**{name: size + getattr(other, name) for name, size in vars(self).items()})


SMALL = Memory(kept=10_000)


def of_curves(updates: int) -> Memory:
    """A run's loss, accuracy and gradient norm, which a board stacks, smooths and sorts."""
    return Memory(kept=5_000 + 3 * 8 * updates, assembling=6 * 8 * updates)
