"""The number of alignments, for `rnnviz reproduce`."""

import math
from collections.abc import Iterator

from rnnviz.core.checks import Check
from rnnviz.models.ctc import count_alignments


def alignment_checks() -> Iterator[Check]:
    """U labels with no repeat have C(T + U, T − U) alignments over T frames (Hannun 2017). The lattice counts them."""
    for frames, labels in ((10, 4), (100, 50)):
        expected, count = math.comb(frames + labels, frames - labels), count_alignments(frames, range(1, labels + 1), 0)
        yield Check(f"ctc T={frames} U={labels}, alignments", f"{expected:.6g}", f"{count:.6g}", count == expected)


CHECKS = {70: alignment_checks}
