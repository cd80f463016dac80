"""A setting is declared once. Its widget, URL parameter, flag and error message all come from here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from rnnviz.core.typed_numbers import Ambiguous, read_number

CELL_LABELS = {"rnn": "RNN", "gru": "GRU", "lstm": "LSTM"}
# Every whole number at first, then about 10% apart: short lengths matter one by one, long ones by their size.
LENGTHS = (
    *range(1, 21), *range(22, 30, 2), *range(30, 80, 5), *range(80, 160, 10), 175, *range(200, 400, 25),
    *range(400, 600, 50), *range(600, 1001, 100),
)  # fmt: skip


@dataclass(frozen=True)
class Spec:
    """What every interface needs to know about one setting."""

    label: str
    help: str
    low: float = 0
    high: float = 0  # for text, its greatest length
    step: float = 0  # of an evenly spaced slider
    stops: Sequence[float | None] = ()  # of an uneven one
    none: str = ""  # what None means, if it is allowed
    choices: Mapping[str, str] = field(default_factory=dict)  # value: label
    multiline: bool = False  # text that may hold newlines
    kind: Literal["integer", "number", "choice", "text"] = "number"
    default: Any = None

    @property
    def allowed(self) -> str:
        if self.kind == "choice":
            return f"one of {', '.join(self.choices)}"
        if self.kind == "text":
            return f"text of at most {self.high} characters"
        noun = "a whole number" if self.kind == "integer" else "a number"
        return f"{noun} from {self.low:,} to {self.high:,}" + (f", or none ({self.none})" if self.none else "")


def setting(default: Any, label: str, help: str, low: float = 0, high: float = 0, **details: Any) -> Any:
    """A field of a Settings class. `details` are further fields of Spec."""
    spec = {"label": label, "help": help, "low": low, "high": high, **details}
    if isinstance(default, str):
        return Field(default, max_length=int(high) or None, json_schema_extra=spec)
    return Field(default, ge=low, le=high, json_schema_extra=spec)


def seed_setting() -> Any:
    return setting(0, "Seed", "Fixes every random draw.", 0, 4_000_000_000)


def seeds_setting(default: int) -> Any:
    return setting(default, "Seeds", "How many runs, counted up from the seed.", 1, 100)


def quoted(value: object, most: int = 40) -> str:
    """A visitor's value for a message: one short line in backticks, which Markdown leaves as text."""
    try:
        start = str(value)[: most + 1]
    except Exception:  # Python refuses to print an int of 5,000 digits
        return f"that {type(value).__name__}"
    text = "".join(letter if letter.isprintable() and letter != "`" else " " for letter in start)
    return f"`{text[:most]}{'…' * (len(text) > most)}`" if text.strip() else "a blank"


def spelled(value: object) -> str:
    """A value as a URL or a flag spells it, with nothing rounded away."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "none" if value is None else str(value)


class BadSettings(ValueError):
    def __init__(self, message: str, *names: str) -> None:
        super().__init__(message)
        self.names = names


class BaseSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    # By setting, the choices that point into it. They go back to None when it changes.
    LET_GO: ClassVar[Mapping[str, Sequence[str]]] = {}

    @classmethod
    @cache
    def specs(cls) -> dict[str, Spec]:
        specs = {}
        for name, info in cls.model_fields.items():
            declared: Any = info.json_schema_extra
            kinds: dict[Any, Any] = {int: "integer", str: "text"}
            kind: Any = "choice" if get_origin(info.annotation) is Literal else kinds.get(info.annotation, "number")
            labels = declared.get("choices", {})
            choices = {value: labels.get(value, value) for value in get_args(info.annotation) if kind == "choice"}
            specs[name] = Spec(**{**declared, "choices": choices}, kind=kind, default=info.default)
        return specs

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_type_it(cls, value: Any, info: ValidationInfo) -> Any:
        spec = cls.specs()[str(info.field_name)]
        if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
            value = value.item()  # or pydantic would take np.True_ for 1, and drop an imaginary part
        if isinstance(value, bool):
            raise ValueError("True and False are not numbers")
        if not isinstance(value, str) or spec.kind == "text":
            return value
        text = value.strip().lower()
        if spec.none and text in ("none", spec.none):
            return None
        return text if spec.kind == "choice" else read_number(text, whole=spec.kind == "integer")

    def check_together(self) -> None:
        """Raise BadSettings if settings that are each allowed do not go together."""

    def limit_product(self, limit: int, *names: str) -> None:
        product = math.prod(getattr(self, name) for name in names)
        if product > limit:
            message = f"{' × '.join(names)} is {product:,}, and the limit is {limit:,}. Lower one of them."
            raise BadSettings(message, *names)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Settings from values or their spellings. A ValueError names the first bad one and its limit."""
        specs = cls.specs()
        for name in values:
            if name not in specs:
                raise BadSettings(f"There is no setting {quoted(name)}. The settings are {', '.join(specs)}.", name)
        try:
            settings = cls.model_validate(dict(values))
        except ValidationError as error:
            first = error.errors()[0]
            name, cause = str(first["loc"][0]), first.get("ctx", {}).get("error")
            if isinstance(cause, Ambiguous):
                raise BadSettings(f"For {name}, {cause}", name) from None
            raise BadSettings(f"{name} must be {specs[name].allowed}, not {quoted(values[name])}.", name) from None
        settings.check_together()
        return settings

    @classmethod
    def lenient(cls, values: Mapping[str, Any]) -> tuple[Self, list[str]]:
        """Settings from the values that are good, and what was wrong with the others."""
        kept = dict(values)
        problems: list[str] = []
        while True:
            try:
                return cls.checked(kept), problems
            except BadSettings as error:
                problems.append(str(error))
                if kept.keys().isdisjoint(error.names):  # it blames a default, so any of the values may be the cause
                    return cls(), problems
                kept = {name: value for name, value in kept.items() if name not in error.names}

    def but(self, /, **changes: Any) -> Self:
        changed = [name for name in self.LET_GO if changes.get(name, getattr(self, name)) != getattr(self, name)]
        let_go = {choice: None for name in changed for choice in self.LET_GO[name]}
        return self.checked({**dict(self), **let_go, **changes})

    def changed(self) -> dict[str, str]:
        """The settings that are not at their defaults, spelled out."""
        return {name: spelled(value) for name, value in self if value != self.specs()[name].default}

    def differs_only_in(self, *names: str) -> bool:
        """Whether all other settings are at their defaults, which are the course's recipe."""
        return set(self.changed()) <= set(names)
