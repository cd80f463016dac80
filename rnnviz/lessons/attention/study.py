"""The attention lesson's self-check questions."""

import math
from random import Random

from rnnviz.core.study import Link, Question


def path_length(dice: Random) -> Question:
    early, late = dice.randint(2, 40), dice.randint(100, 400)
    return Question(
        f"How many recurrent steps does a gradient cross on its way from token {late} back to token {early}?",
        late - early,
        f"{late} − {early}, where attention needs one",
        {late - early + 1: "That counts the tokens, not the steps between them.", 1: "That is attention's path."},
        Link("attention", {"view": "path", "source": early, "target": late}),
    )


def logit_spread(dice: Random) -> Question:
    size = dice.randint(3, 16) ** 2
    return Question(
        f"A query and a key have d<sub>k</sub> = {size} independent elements, each of mean 0 and variance 1. "
        "By what should q·k be divided to give it variance 1?",
        math.sqrt(size),
        f"q·k has variance {size}, so divide by its square root",
        {size: "That is its variance. Dividing by a number divides the variance by that number squared."},
        Link("attention", {"view": "scaling", "d_k": size}),
    )


QUESTIONS = {"Why attention": [path_length], "Scaling": [logit_spread]}
