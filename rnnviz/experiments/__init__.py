"""One module a lesson, each with `Settings`, `Result`, `plan(settings)` and `summary(settings, result)`."""

from importlib import import_module
from typing import Any, Protocol, cast

from rnnviz.experiments.plan import Plan
from rnnviz.experiments.settings import BaseSettings, quoted
from rnnviz.lessons import LESSONS


class Experiment(Protocol):
    Settings: type[BaseSettings]

    def plan(self, settings: Any) -> Plan[Any]: ...

    def summary(self, settings: Any, result: Any) -> str: ...


def load(name: str) -> Experiment:
    if not isinstance(name, str) or name not in LESSONS:
        raise ValueError(f"There is no experiment {quoted(name)}. Choose from {', '.join(LESSONS)}.")
    return cast(Experiment, import_module(f"rnnviz.experiments.{name}"))
