"""The unrolling lesson's self-check questions."""

from random import Random

from rnnviz.core.study import OFF_BY_ONE, Link, Question, random_weight


def bptt(dice: Random) -> Question:
    w, steps = random_weight(dice), dice.randint(3, 5)
    term = w ** (steps - 1)
    return Question(
        f"h<sub>t</sub> = w·h<sub>t−1</sub>, with h<sub>0</sub> = 1 and w = {w:g}. What is ∂h<sub>{steps}</sub>/∂w?",
        steps * term,
        f"each of the {steps} uses of w adds w<sup>{steps - 1}</sup>, so {steps} × {w:g}<sup>{steps - 1}</sup>",
        {term: "That is one step's share. Every step uses w, and the shares add.", steps * term * w: OFF_BY_ONE},
        Link("unrolling", {"view": "sum", "steps": steps, "gain": w}),
    )


def detach(dice: Random) -> Question:
    w, steps = random_weight(dice), dice.randint(4, 6)
    cut = dice.randint(1, steps - 2)
    term, kept = w ** (steps - 1), steps - cut
    return Question(
        f"h<sub>t</sub> = w·h<sub>t−1</sub>, with h<sub>0</sub> = 1 and w = {w:g}. The code detaches "
        f"h<sub>{cut}</sub> and goes on. What does autograd give for ∂h<sub>{steps}</sub>/∂w?",
        kept * term,
        f"the state crosses, but only the last {kept} uses of w count: {kept} × {w:g}<sup>{steps - 1}</sup>",
        {
            steps * term: "That is the gradient with no detach.",
            kept * w ** (kept - 1): "Detaching cuts the gradient. It does not reset the state.",
            kept * term * w: OFF_BY_ONE,
        },
        Link("unrolling", {"steps": steps, "cut": cut, "gain": w}),
    )


QUESTIONS = {"BPTT": [bptt, detach]}
