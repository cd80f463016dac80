"""Whose work a free worker takes next."""

from collections.abc import Collection

from rnnviz.serving.jobs import Job, Lane, Ticket

OPEN_TURN = 10  # sliders go first on all turns but each tenth, so that a busy class cannot starve a long run


class Turns:
    """Sliders go ahead. The other lanes take turns, and so do the visitors within a lane."""

    def __init__(self) -> None:
        self._turn = 0
        self._last_turn = dict.fromkeys(Lane, 0)

    def choose(self, tickets: Collection[Ticket]) -> Job | None:
        """`tickets` are in the order of their arrival."""
        turn = self._turn + 1

        def place(ticket: Ticket) -> tuple[bool, int, int]:
            ahead = ticket.lane is Lane.SLIDER and turn % OPEN_TURN != 0
            return not ahead, self._last_turn[ticket.lane], ticket.last_turn

        held_back = _held_back(tickets)
        for ticket in sorted(tickets, key=place):
            if ticket not in held_back and (job := ticket.next_job()):
                self._turn = self._last_turn[ticket.lane] = ticket.last_turn = turn
                return job
        return None


def _held_back(tickets: Collection[Ticket]) -> set[Ticket]:
    """A preview is mostly Python, so a second at the same time would only take the GIL from the pages."""
    previews = {ticket for ticket in tickets if ticket.lane is Lane.PREVIEW}
    return previews if any(job.running for ticket in previews for job in ticket.jobs) else set()
