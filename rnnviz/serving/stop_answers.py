"""What a browser gets when it asks for more of a slider's stops. `static/stops.js` asks until nothing is left.

Each answer holds what is at hand or, if nothing is, a fraction of a second's work. So boards are used as they come,
the work follows the thumb, and it ends when the visitor leaves.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rnnviz.charts.board import encode
from rnnviz.core.plan import Part
from rnnviz.serving import allowance
from rnnviz.serving.stops import (
    AtHand,
    Packed,
    StopBoard,
    Survey,
    Sweep,
    controls_with_stops,
    first_boards,
    spelled_stops,
)

MOST_SENT_BYTES = 5_000_000  # for one view: its own boards, and the stops of all its controls
BATCH_SECONDS, BATCH_STOPS = 0.2, 20
Compute = Callable[[Sequence[Part]], Awaitable[Mapping[Part, Any]]]  # gives the values of those that it finishes


@dataclass(frozen=True)
class Progress:
    """What the browser says of itself."""

    thumb: str = ""
    have: str = ""  # a digit for each stop: 0 for no board, 1 for one that is not complete, 2 for a complete one
    received: int = 0  # bytes


def _nearest_first(values: Sequence[str], thumb: str) -> list[str]:
    def distance(value: str) -> float:
        try:
            return abs(float(value) - float(thumb))
        except ValueError:
            return float("inf")

    at = values.index(thumb if thumb in values else min(values, key=distance))
    return [values[index] for index in sorted(range(len(values)), key=lambda index: abs(index - at))]


def _share_of_view(sweep: Sweep) -> float:
    """A view's controls share its bytes by their numbers of stops."""
    specs = sweep.scene.settings.specs()
    counts = {name: len(spelled_stops(specs[name])) for name in {*controls_with_stops(sweep.scene), sweep.control}}
    return counts[sweep.control] / sum(counts.values())


def _wanted(sweep: Sweep, survey: Survey, progress: Progress, at_hand: AtHand, spare: bool) -> list[StopBoard]:
    """The boards that the browser lacks, in order: one at every stop, and then all seeds in place of the first."""
    have, first = dict(zip(survey.stops, progress.have, strict=False)), first_boards(sweep, survey.stops, at_hand)
    missing, better = [], []
    for value in _nearest_first(list(survey.stops), progress.thumb):
        if have.get(value) == "2":
            continue
        board, whole = first[value], replace(first[value], all_seeds=True)
        whole_is_at_hand = board != whole and (at_hand([whole]) or len(at_hand(whole.runs)) == len(whole.runs))
        if have.get(value, "0") == "0":
            missing.append(board := whole if whole_is_at_hand else board)
        if board != whole and (whole_is_at_hand or (spare and survey.all_seeds_are_affordable)):
            better.append(whole)
    return missing + better


async def _next_batch(wanted: Sequence[StopBoard], at_hand: AtHand, compute: Compute) -> Mapping[Part, Any]:
    boards: list[StopBoard] = []
    runs: dict[Part, None] = {}
    for board in wanted[:BATCH_STOPS]:
        done = at_hand(board.runs)
        more = runs | dict.fromkeys(run for run in board.runs if run not in done)
        if boards and sum(run.cost for run in more) > BATCH_SECONDS:
            break
        boards, runs = [*boards, board], more
    if runs and len(await compute(list(runs))) < len(runs):
        return {}
    return await compute(boards)


def _packed(state: str, values: Sequence[str], boards: Mapping[str, Packed]) -> bytes:
    """A line of JSON, and then the distinct pieces of the boards."""
    pieces = dict.fromkeys(piece for board in boards.values() for piece in board.pieces)
    places = {piece: place for place, piece in enumerate(pieces)}
    listed = [(value, board.complete, [places[piece] for piece in board.pieces]) for value, board in boards.items()]
    head = {"state": state, "values": values, "boards": listed, "sizes": [*map(len, pieces)]}
    return b"".join([encode(head), b"\n", *pieces])


NONE = _packed("none", [], {})  # for a slider that cannot be followed
BUSY = _packed("busy", [], {})  # nothing can be had now


def is_whole(content: bytes) -> bool:
    """Whether nothing is left after this answer, wherever the thumb is."""
    return content == NONE or content.startswith(b'{"state":"done"')


async def answer(sweep: Sweep, progress: Progress, at_hand: AtHand, compute: Compute, spare: bool) -> bytes:
    """More boards for a browser. Further seeds are trained for it only if the server has time to `spare`."""
    survey = (at_hand([sweep.survey]) or await compute([sweep.survey])).get(sweep.survey)
    if not survey or not survey.stops:
        return NONE if survey else BUSY
    wanted = _wanted(sweep, survey, progress, at_hand, spare)
    ready = at_hand(wanted) or (await _next_batch(wanted, at_hand, compute) if wanted else {})
    if wanted and not ready:
        return BUSY
    share, received = _share_of_view(sweep), progress.received
    boards: dict[str, Packed] = {}
    sent: set[bytes] = set()
    for board in filter(ready.__contains__, wanted):
        packed = ready[board]
        received += sum(map(len, set(packed.pieces) - sent))
        if received > share * (MOST_SENT_BYTES - allowance.MOST_BYTES - packed.unpacked_bytes):
            return _packed("enough", list(survey.stops), boards)
        boards[board.value] = packed
        sent.update(packed.pieces)
    return _packed("done" if len(ready) == len(wanted) else "more", list(survey.stops), boards)
