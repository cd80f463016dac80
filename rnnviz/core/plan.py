"""An experiment as separate parts and a way to put them together.

`rnnviz.run` computes the parts in turn. The app hands the same parts to its pool, which shares them
between visitors, and assembles whatever is in so far.
"""

from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any, Generic, Protocol, TypeVar

from rnnviz.core.threads import one_blas_thread

Value = TypeVar("Value")
Other = TypeVar("Other")
Key = TypeVar("Key", bound=Hashable)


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
    """The memory of a run's loss, accuracy and gradient norm, which a board stacks, smooths and sorts."""
    return Memory(kept=5_000 + 3 * 8 * updates, assembling=6 * 8 * updates)


class Part(Protocol):
    """A frozen description of one piece of work. Equal parts give equal values."""

    @property
    def cost(self) -> float:
        """Rough seconds on one core."""

    @property
    def memory(self) -> Memory: ...

    def compute(self) -> Iterator[tuple[float, Any]]:
        """Yield the share done and the value so far, often. The last share is 1."""


@dataclass(frozen=True)
class Plan(Generic[Value]):
    rounds: Sequence[Sequence[Part]]  # the first is enough for a first result; later ones add to it
    assemble: Callable[[Mapping[Part, Any]], Value]  # given a value for, at least, each part of the first round

    @cached_property
    def parts(self) -> list[Part]:
        return list(dict.fromkeys(part for parts in self.rounds for part in parts))

    @property
    def cost(self) -> float:
        return sum(part.cost for part in self.parts)

    @cached_property
    def memories(self) -> list[Memory]:
        return [part.memory for part in self.parts]

    @property
    def assembling_bytes(self) -> float:
        return sum(memory.assembling for memory in self.memories)

    def peak_bytes(self, workers: int) -> float:
        """The most memory needed if `workers` parts run at a time. Those of the first round alternate, so all pause."""
        paused = sum(part.memory.paused for part in set(self.rounds[0])) if self.rounds else 0
        working = sum(sorted(memory.working for memory in self.memories)[-workers:])
        return paused + working + sum(memory.kept + memory.assembling for memory in self.memories)

    def then(self, change: Callable[[Value], Other]) -> "Plan[Other]":
        return Plan(self.rounds, lambda values: change(self.assemble(values)))

    def run(self, report: Callable[[float], object] = lambda share: None) -> Value:
        """Compute everything on this thread, reporting the share done."""
        parts, values = self.parts, {}
        with one_blas_thread() if parts else nullcontext():
            for done, part in enumerate(parts):
                for share, values[part] in part.compute():  # noqa: B020
                    report((done + share) / len(parts))
            return self.assemble(values)


def at_once(compute: Callable[[], Value]) -> Plan[Value]:
    """A plan for work that is too light for the pool."""
    return Plan((), lambda values: compute())


@dataclass(frozen=True)
class Call:
    """A part that is one call of a module's function. A generator function yields (share done, value so far)."""

    function: Callable[..., Any]
    arguments: tuple[Hashable, ...]
    cost: float
    memory: Memory = SMALL

    @property
    def private(self) -> bool:
        """Whether it is made from an upload."""
        return any(getattr(argument, "private", False) for argument in self.arguments)

    def compute(self) -> Iterator[tuple[float, Any]]:
        value = self.function(*self.arguments)
        yield from value if isinstance(value, Generator) else [(1.0, value)]


def single(part: Part) -> Plan[Any]:
    return Plan([[part]], lambda values: values[part])


def pooled(function: Callable[..., Any], *arguments: Hashable, cost: float, memory: Memory = SMALL) -> Plan[Any]:
    """A plan that calls a function in the pool. It is cached by its arguments, so pass only those that matter."""
    return single(Call(function, arguments, cost, memory))


def by_seed(parts: Sequence[Part]) -> Plan[list[Any]]:
    """A plan with one part a round. It assembles to the values that are in, up to the first that is missing."""

    def assemble(values: Mapping[Part, Any]) -> list[Any]:
        ready = next((index for index, part in enumerate(parts) if part not in values), len(parts))
        return [values[part] for part in parts[:ready]]

    return Plan([[part] for part in parts], assemble)


def together(plans: Mapping[Key, Plan[Value]]) -> Plan[dict[Key, Value]]:
    """Several plans, advancing round by round side by side."""
    side_by_side = zip_longest(*(plan.rounds for plan in plans.values()), fillvalue=())
    rounds = [[part for parts in group for part in parts] for group in side_by_side]
    return Plan(rounds, lambda values: {key: plan.assemble(values) for key, plan in plans.items()})


def sweep(plans: Mapping[Key, Plan[Value]]) -> Plan[dict[Key, Value]]:
    """Like `together`, but the first plan alone makes a first result, and the rest appear as they come in."""

    def assemble(values: Mapping[Part, Any]) -> dict[Key, Value]:
        return {key: plan.assemble(values) for key, plan in plans.items() if set(plan.rounds[0]) <= values.keys()}

    return Plan([next(iter(plans.values())).rounds[0], *together(plans).rounds], assemble)
