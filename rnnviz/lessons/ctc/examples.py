"""The typed examples of the CTC lesson: a string of frames, the lattice of a target over it, and a table to decode."""

import math
from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.typed_matrix import matrix
from rnnviz.core.typed_text import letters_of, readable_part
from rnnviz.lessons.ctc.decoding import Labels, beam_search, greedy
from rnnviz.models import ctc

BLANK, BLANK_SIGN = 0, "-"  # in each alphabet here, the blank comes first
ALPHABET = BLANK_SIGN + ascii_lowercase
FRAMES, TARGET = "bb-oo-o-k-", "book"
MOST_FRAMES, MOST_LATTICE_FRAMES, MOST_LABELS = 30, 14, 5
LISTED = 4  # of the likeliest alignments, and of the likeliest transcripts
LISTED_BY_LATTICE = 5  # all that two letters have over three frames


def read_frames(typed: str, most: int = MOST_FRAMES) -> tuple[str, str]:
    """The frames, and a notice of how they differ from what was typed."""
    kept, notice = readable_part(letters_of(typed), ALPHABET, most, FRAMES, "frame")
    return "".join(kept), notice and f"{notice} Type a to z, or {BLANK_SIGN} for the blank."


def read_target(typed: str) -> tuple[str, str]:
    kept, notice = readable_part(letters_of(typed), ascii_lowercase, MOST_LABELS, TARGET, "letter")
    return "".join(kept), notice and f"{notice} A target is 1 to {MOST_LABELS} letters, a to z."


def transcript_of(frames: str) -> str:
    return "".join(ctc.collapse(frames, BLANK_SIGN))


def alignments_of(word: str, frames: int) -> int:
    return ctc.count_alignments(frames, [ALPHABET.index(letter) for letter in word], BLANK)


@dataclass(frozen=True)
class Aligned:
    frames: str
    target: str
    notice: str
    classes: str  # the blank, and each letter of the frames or the target
    probs: Array  # [t, class]
    lattice: ctc.Lattice
    counts: list[list[int]]  # [t][row]  the paths that come to each node
    likeliest: list[tuple[str, float]]  # alignments, each with its share of P(target)

    @property
    def alignments(self) -> int:
        return sum(self.counts[-1][-2:])

    @property
    def labels(self) -> list[int]:
        return [self.classes.index(letter) for letter in self.target]


def align(typed_frames: str, typed_target: str, confidence: float) -> Aligned:
    """Stands in for a network: each frame gives `confidence` to its typed symbol, and the rest evenly to the others."""
    frames, frames_notice = read_frames(typed_frames, MOST_LATTICE_FRAMES)
    target, target_notice = read_target(typed_target)
    classes = "".join(dict.fromkeys([BLANK_SIGN, *target, *frames]))
    probs = np.where(np.equal.outer(list(frames), list(classes)), confidence, (1 - confidence) / (len(classes) - 1))
    labels = [classes.index(letter) for letter in target]
    lattice = ctc.forward_backward(ctc.log(probs), labels, BLANK)
    likeliest = [
        ("".join(classes[label] for label in path), math.exp(math.log(p) + lattice.loss))
        for p, path in ctc.likeliest_alignments(probs, labels, BLANK, LISTED_BY_LATTICE)
    ]
    notice = f"{frames_notice} {target_notice}".strip()
    counts = ctc.path_counts(len(frames), labels, BLANK)
    return Aligned(frames, target, notice, classes, probs, lattice, counts, likeliest)


class Transcript(NamedTuple):
    text: str
    probability: float  # over all its alignments
    likeliest: list[tuple[str, float]]  # alignments, each with its probability


@dataclass(frozen=True)
class Decoded:
    probs: Array  # [t, class]
    beams: list[list[tuple[str, float]]]  # [t]  the prefixes that were kept, best first
    greedy: Transcript
    beam: Transcript
    ranked: list[Transcript]  # the likeliest of all, by a search that drops nothing


def read_probs(typed: str, name: str = "probs") -> Array:
    weights = matrix(name, typed)
    if weights.min() < 0 or not weights.sum(axis=1).all():
        raise ValueError(f"A row of {name} has a negative number, or only zeros. Type rows such as 0.6 0.4; 0.7 0.3.")
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def favouring(probs: Array, frame: int, label: int) -> str:
    """The table as text, with a fifth of one frame's probability moved to one class."""
    changed = probs.copy()
    changed[frame] = 0.8 * probs[frame] + 0.2 * np.eye(probs.shape[1])[label]
    return "; ".join(" ".join(f"{p:g}" for p in row) for row in changed.round(2))


def decode(typed: str, width: int, name: str = "probs") -> Decoded:
    """Decodes a typed table. A ValueError says what is wrong with the table, and calls it `name`."""
    probs = read_probs(typed, name)

    def spelled(labels: Labels | list[int]) -> str:
        return "".join(ALPHABET[label] for label in labels)

    def transcript(labels: Labels) -> Transcript:
        likeliest = [(spelled(path), p) for p, path in ctc.likeliest_alignments(probs, labels, BLANK, LISTED)]
        return Transcript(spelled(labels), math.exp(-ctc.loss(probs, labels, BLANK)), likeliest)

    beams, everything = beam_search(probs, BLANK, width), beam_search(probs, BLANK, probs.shape[1] ** len(probs))[-1]
    return Decoded(
        probs,
        [[(spelled(prefix), p) for prefix, p in beam] for beam in beams],
        transcript(greedy(probs, BLANK)),
        transcript(beams[-1][0][0]),
        [transcript(labels) for labels, _ in everything[:LISTED]],
    )
