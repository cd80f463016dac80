"""What a page says about its lesson."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from rnnviz.core.uploads import Upload, Uploads


@dataclass(frozen=True)
class Slot:
    """A place for one of the visitor's own files."""

    name: str
    label: str
    help: str
    read: Callable[[Upload, Uploads], Upload]  # adds its value or its questions, or raises a ValueError
    settings: Mapping[str, Any]  # those that put it on show
    views: Sequence[str]  # in which it shows; the first opens if the visitor is in none of them
    paste: str = ""  # the label of a box to paste into instead


@dataclass(frozen=True)
class Page:
    controls: Sequence[str]  # the settings on show, the main one first; the others are folded away
    source: Sequence[Any]  # the functions that do the maths; "module:name" for one whose module is slow to load
    view_controls: Mapping[str, Sequence[str]] = field(default_factory=dict)  # for views that need others on show
    slots: Sequence[Sequence[Slot]] = ()  # in columns
    idle: Callable[[Any], Collection[str]] = lambda settings: ()  # settings that have no effect now, and are hidden

    def functions(self) -> list[Any]:
        """The functions of `source`, imported."""
        return [resolve_name(each) if isinstance(each, str) else each for each in self.source]

    def controls_of(self, view: str) -> Sequence[str]:
        return self.view_controls.get(view, self.controls)
