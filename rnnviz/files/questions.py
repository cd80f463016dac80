"""What a data file cannot tell, and the answers that came with it."""

import re
import sys
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

from rnnviz.core.settings import quoted
from rnnviz.core.uploads import Ask

Value = TypeVar("Value")


def folded(name: str) -> str:
    """What two spellings of one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(map(quoted, names[:most])) + ", …" * (len(names) > most)


def lines_named(lines: Sequence[int]) -> str:
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:3]))}{', …' * (len(lines) > 3)}"


class Question(ValueError):
    """The file can be read in more than one way."""

    def __init__(self, ask: Ask) -> None:
        self.ask = ask
        super().__init__(self.worded(ask.name))

    def worded(self, setting: str) -> str:
        return f"{self.ask.question} Set {setting} to one of {listed(self.ask.choices, 12)}."


class DataFile(bytes):
    """A file's bytes, with the answers on how to read them. It keeps what is parsed, for every later reader."""

    def __init__(self, content: bytes) -> None:
        self.answers: dict[str, str] = {}
        self.asked: dict[str, Ask] = {}
        self.parsed: dict[str, tuple[Any, list[tuple[Ask, str]]]] = {}

    def __sizeof__(self) -> int:
        return len(self) + sum(sys.getsizeof(value) for value, _ in list(self.parsed.values()))

    def choose(self, name: str, question: str, choices: Sequence[str], default: str = "") -> str:
        """The choice that the answer names, in full or by a word. With no answer and no default, raises a Question."""
        ask = self.asked[name] = Ask(name, question, choices)
        answer = self.answers.get(name) or default
        wanted = folded(answer)
        named = [each for each in choices if each == answer]
        named = named or [each for each in choices if wanted in (folded(each), folded(each).removeprefix("by "))]
        named = named or [each for each in choices if wanted in re.findall(r"[\w-]+", folded(each))]
        if len(named) != 1:
            self.answers.pop(name, None)
            raise Question(ask)
        self.answers[name] = named[0]
        return named[0]

    def once(self, key: str, parse: Callable[[], Value]) -> Value:
        """What `parse` gives. It runs again only if the answer to one of its questions has changed."""
        value, given = self.parsed.get(key, (None, []))
        if value is None or any(self.choose(*ask) != answer for ask, answer in given):
            before, self.asked = self.asked, {}
            try:
                value = parse()
                self.parsed[key] = value, [(ask, self.answers[name]) for name, ask in self.asked.items()]
            finally:
                self.asked = before | self.asked
        return cast(Value, value)


def answered(content: bytes, answers: Mapping[str, str]) -> DataFile:
    """The same file with these answers. The two share what is parsed."""
    file = DataFile(content)
    file.answers = dict(answers)
    if isinstance(content, DataFile):
        file.parsed = content.parsed
    return file
