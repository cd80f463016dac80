"""Chooses the settings at which a step is published. It goes by estimated cost, so every machine chooses the same."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import prod
from typing import TypeVar

from rnnviz.charts.board import Json
from rnnviz.core.plan import Part
from rnnviz.lessons import page_of
from rnnviz.serving.scene import Scene

Changes = dict[str, str]  # the controls that are moved from the step's own values, spelled as in a link
Item = TypeVar("Item")

# Estimated seconds of one core for all the values of one control, beyond the step's own board.
INVITED_SECONDS, OTHER_SECONDS = 20.0, 4.0
FEWEST_STOPS = 3  # beside the step's own. One stop may take this share of the seconds, so that several fit
MOST_COMBINATIONS = 400


def coarse_to_fine(items: Sequence[Item]) -> Iterator[Item]:
    """The two ends, the middle, the quarters, and so on. However many are taken, they are evenly spread."""
    yield from items[:1]
    yield from items[1:][-1:]
    gaps = [(0, len(items) - 1)]
    for low, high in gaps:
        if high - low > 1:
            yield items[middle := (low + high) // 2]
            gaps += [(low, middle), (middle, high)]


def values_of(control: Json) -> list[str]:
    return list(control.get("stops") or [value for value, _ in control.get("choices", [])])


def _parts(scene: Scene, changes: Changes) -> set[Part] | None:
    """None if these settings do not go together, or ask for a visitor's own file."""
    if any(changes.items() & slot.settings.items() for column in page_of(scene.lesson).slots for slot in column):
        return None
    with suppress(ValueError):
        return set(scene.but(**changes).plan().parts)
    return None


def _cost(parts: Collection[Part]) -> float:
    return round(sum(part.cost for part in parts), 6)  # whatever the order of the set


def _affordable(scene: Scene, control: Json, seconds: float) -> list[Changes]:
    """The other values of a control that fit into `seconds`, from coarse to fine."""
    paid, kept, left = set(scene.plan().parts), [], seconds
    is_slider = control["kind"] == "slider"
    for value in coarse_to_fine(values_of(control)):
        changes = {control["name"]: value}
        if value != control["value"] and (parts := _parts(scene, changes)) is not None:
            cost = _cost(parts - paid)
            if cost <= min(left, seconds / FEWEST_STOPS if is_slider else seconds):
                kept.append(changes)
                paid, left = paid | parts, left - cost
    return kept


def _combinations(scene: Scene, rows: Collection[list[Changes]]) -> list[Changes]:
    """Every way to move two or more of these controls at once, or none if those are too many or too dear."""
    if prod(len(row) + 1 for row in rows) > MOST_COMBINATIONS:
        return []
    paid: set[Part] = set()
    more: set[Part] = set()
    combined = []
    for moves in product(*([{}, *row] for row in rows)):
        changes = {name: value for move in moves for name, value in move.items()}
        if (parts := _parts(scene, changes)) is None:
            continue
        if len(changes) < 2:
            paid |= parts
        else:
            more |= parts
            combined.append(changes)
    return combined if _cost(more - paid) <= OTHER_SECONDS else []


def selection(scene: Scene, controls: Sequence[Json], focus: Collection[str]) -> list[list[Changes]]:
    """The changes to publish, in groups that are fetched together: one for each control, and one of combinations.

    A step invites the viewer to move its first slider, and the controls in its link's fragment.
    """
    sliders = [control["name"] for control in controls if control["kind"] == "slider"]
    invited = {*sliders[:1], *focus}
    rows = {}
    for control in controls:
        name = control["name"]
        seconds = max(INVITED_SECONDS, (FEWEST_STOPS + 1) * scene.plan().cost) if name in invited else OTHER_SECONDS
        row = _affordable(scene, control, seconds)
        if name in sliders[:1] and len(row) < 2:  # the main slider moves, even where every stop is dear
            row = _affordable(scene, control, FEWEST_STOPS * seconds)[:2]
        too_few = name in sliders and name not in invited and len(row) < FEWEST_STOPS
        if row and not too_few:
            rows[name] = row
    of_invited = [row for name, row in rows.items() if name in invited]
    combined = _combinations(scene, rows.values()) or _combinations(scene, of_invited)
    return [group for group in [*rows.values(), combined] if group]
