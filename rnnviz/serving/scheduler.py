"""Whose work a free worker takes next."""

from collections.abc import Collection

from rnnviz.serving.jobs import Job, Lane, Request

OPEN_TURN = 10  # sliders go first on all turns but each tenth, so that a busy class cannot starve a long run


class Scheduler:
    """Round-robin scheduling. Sliders go ahead. The other lanes take turns, and so do the visitors within a lane."""

    def __init__(self) -> None:
        self._turn = 0
        self._last_turn = dict.fromkeys(Lane, 0)

    def choose(self, requests: Collection[Request]) -> Job | None:
        """The job to advance next. `requests` are in the order of their arrival."""
        turn = self._turn + 1

        def place(request: Request) -> tuple[bool, int, int]:
            ahead = request.lane is Lane.SLIDER and turn % OPEN_TURN != 0
            return not ahead, self._last_turn[request.lane], request.last_turn

        # A preview is mostly Python, so a second at the same time would only take the GIL from the pages.
        previewing = any(request.running for request in requests if request.lane is Lane.PREVIEW)
        for request in sorted(requests, key=place):
            if not (previewing and request.lane is Lane.PREVIEW) and (job := request.next_job()):
                self._turn = self._last_turn[request.lane] = request.last_turn = turn
                return job
        return None
