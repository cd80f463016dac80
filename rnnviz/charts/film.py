"""A board that is played step by step. Every step is computed here; `static/film.js` only swaps them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from rnnviz.charts.board import Board, encode


@dataclass(frozen=True)
class Still:
    label: str
    sentence: str
    panels: Sequence[Any]  # only those that move


@dataclass(frozen=True)
class Film:
    stills: Sequence[Still]
    start: int
    name: str = "film"
    kind: str = "film"


def filmed(boards: Sequence[Board], labels: Sequence[str], start: int = -1) -> Board:
    """boards[start] under a bar that plays them all. They have the same panels, in the same order."""
    opening = boards[start]
    moving = [
        index
        for index, panel in enumerate(map(encode, opening.panels))
        if any(encode(board.panels[index]) != panel for board in boards)
    ]
    stills = [
        Still(label, board.sentence, [board.panels[index] for index in moving])
        for label, board in zip(labels, boards, strict=True)
    ]
    columns = len(opening.grid.split('"')[1].split())
    grid = f'"{" ".join(["film"] * columns)}" auto {opening.grid}'
    worked = opening.worked
    if any(board.worked != worked for board in boards):  # film.js shows the one that goes with its still
        worked = "".join(
            f'<div data-still="{at}"{" hidden" * (board is not opening)}>{board.worked}</div>'
            for at, board in enumerate(boards)
        )
    return replace(opening, panels=[Film(stills, start % len(boards)), *opening.panels], grid=grid, worked=worked)


def with_opening(board: Board, words: str) -> Board:
    """The board with these words before its sentence, and before that of each still of its film."""

    def opened(each: Any) -> Any:
        return replace(each, sentence=words + each.sentence) if each.sentence else each

    panels = [
        replace(each, stills=[*map(opened, each.stills)]) if each.kind == "film" else each for each in board.panels
    ]
    return replace(board, panels=panels, sentence=opened(board).sentence)
