"""Results as boards: plotly figures with a computed sentence. One module a lesson, with `Settings` and `VIEWS`."""

from collections.abc import Mapping
from importlib import import_module
from typing import Protocol, cast

from rnnviz.experiments.settings import BaseSettings
from rnnviz.figures.board import View


class Figures(Protocol):
    Settings: type[BaseSettings]
    VIEWS: Mapping[str, View]


def load(name: str) -> Figures:
    return cast(Figures, import_module(f"rnnviz.figures.{name}"))
