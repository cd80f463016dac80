"""Words clustered by the hidden states that they leave behind. The clustering knows nothing of their classes."""

from dataclasses import dataclass

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.lessons.elman.language import LEXICON, NOUNS, WORDS

IS_NOUN = np.isin(WORDS, [word for words in NOUNS.values() for word in words])


@dataclass(frozen=True)
class Branch:
    words: tuple[int, ...]  # left to right
    height: float = 0.0  # the distance at which its halves join
    halves: tuple["Branch", ...] = ()

    def branches(self) -> list["Branch"]:
        """Itself and all below it."""
        return [self, *(branch for half in self.halves for branch in half.branches())]


def grown(states: Array) -> Branch:
    """Ward's clustering of states[word, unit]. At each fork, the half that is earlier in the lexicon goes left."""
    from scipy.cluster.hierarchy import linkage  # slow to load

    branches = [Branch((word,)) for word in range(len(states))]
    for first, second, height, _ in linkage(states, "ward"):
        left, right = sorted(
            (branches[int(first)], branches[int(second)]), key=lambda half: sum(half.words) / len(half.words)
        )
        branches.append(Branch(left.words + right.words, float(height), (left, right)))
    return branches[-1]


def misplaced(tree: Branch) -> int:
    """How many words would have to change sides for the first fork to part the nouns from the verbs."""
    wrong = int((np.isin(np.arange(len(WORDS)), tree.halves[0].words) != IS_NOUN).sum())
    return min(wrong, len(WORDS) - wrong)


def classes_found(tree: Branch) -> list[str]:
    """The lexicon's classes that have a branch to themselves."""
    groups = [{WORDS[word] for word in branch.words} for branch in tree.branches()]
    return [kind for kind, words in LEXICON.items() if set(words) in groups]
