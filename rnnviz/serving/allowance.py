"""The board of a run that is still going: how it is marked, and how often a page is sent it."""

from collections.abc import Callable
from dataclasses import dataclass

from rnnviz.charts.board import Board, encode
from rnnviz.charts.film import with_opening
from rnnviz.serving.jobs import Request

MOST_BYTES = 1_300_000  # for all the boards of one request before its last, which may have 3.7 MB
SO_FAR = "<b>So far:</b> "


def so_far(board: Board) -> Board:
    """The board of an unfinished run, with words that say so before its conclusion."""
    return with_opening(board, SO_FAR)


@dataclass
class Allowance:
    """Spreads a budget of bytes evenly over a run, so that a small board is sent often and a large one seldom."""

    spent: int = 0
    latest: int = 0  # bytes of the last board that was made, sent or not
    first_result_sent: bool = False

    def board(self, make: Callable[[], Board | None], request: Request) -> Board | None:
        """The board so far, if one is due. Neither the very first nor the first result waits for its share."""
        first_in = request.first_in.is_set()
        earned = MOST_BYTES * (1 if not self.spent or (first_in and not self.first_result_sent) else request.share)

        def due() -> bool:
            return self.spent + self.latest <= earned

        if not due() or (board := make()) is None:
            return None
        self.latest = len(encode(board))
        if not due():  # it has grown
            return None
        self.spent, self.first_result_sent = self.spent + self.latest, first_in
        return board
