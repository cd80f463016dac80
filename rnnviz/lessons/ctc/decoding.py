"""From a CTC network's probabilities to a transcript."""

import heapq
from collections import defaultdict

from rnnviz.core.arrays import Array
from rnnviz.models.ctc import collapse

Labels = tuple[int, ...]


def greedy(probs: Array, blank: int) -> Labels:
    """The transcript of the likeliest alignment, which need not be the likeliest transcript."""
    return tuple(collapse(probs.argmax(axis=1).tolist(), blank))


def beam_search(probs: Array, blank: int, width: int) -> list[list[tuple[Labels, float]]]:
    """After each frame, the `width` likeliest prefixes, best first, each summed over the alignments that were kept.

    Alignments that end in a blank are summed apart from the rest: only after a blank does a label count twice.
    """
    beam: dict[Labels, list[float]] = {(): [1.0, 0.0]}
    history = []
    for frame in probs.tolist():
        grown: dict[Labels, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for prefix, (in_blank, in_label) in beam.items():
            for label, p in enumerate(frame):
                if label == blank:
                    grown[prefix][0] += p * (in_blank + in_label)
                elif prefix[-1:] == (label,):
                    grown[prefix][1] += p * in_label
                    grown[*prefix, label][1] += p * in_blank
                else:
                    grown[*prefix, label][1] += p * (in_blank + in_label)
        possible = [each for each in grown.items() if sum(each[1])]
        beam = dict(heapq.nlargest(width, possible, key=lambda each: sum(each[1])))
        history.append([(prefix, sum(parts)) for prefix, parts in beam.items()])
    return history
