"""What the boards of the gates lesson share: notices, answers as text, and the equations."""

from collections.abc import Sequence

import numpy as np

from rnnviz.charts.board import noticed
from rnnviz.charts.equations import coloured, equation
from rnnviz.core.arrays import Array
from rnnviz.core.notation import digits_for, fixed
from rnnviz.lessons.gates import experiment
from rnnviz.lessons.gates.experiment import TASKS, Result, Settings

MEMORY = {"lstm": "cell", "gru": "hidden"}  # the keys of `activations`
KEEP = {"lstm": "forget", "gru": "update"}
STATE = {"lstm": "cell state", "gru": "hidden state"}


def best_unit(result: Result) -> int:
    """The unit whose memory follows the task's best."""
    return int(result.roles["explained"].argmax())


def of_best_unit(result: Result) -> dict[str, Array]:
    """Each gate and state [t] of the trained network."""
    return {name: values[-1, :, best_unit(result)] for name, values in result.activations.items()}


def spelled_answers(settings: Settings, result: Result, answers: Array) -> list[str]:
    """Empty where nothing is asked."""
    names, asked = TASKS[settings.task].answer_names, np.isfinite(result.right_answer)
    return [names[int(answer)] if is_asked else "" for answer, is_asked in zip(answers, asked, strict=True)]


def score_sentence(result: Result) -> str:
    right, asked = experiment.score(result)
    return f"The network gets <b>{right} of {asked}</b> right." if asked else "This sequence asks nothing."


def with_skipped(settings: Settings, result: Result, sentence: str) -> str:
    """The sentence, after what became of any typed symbols that the task does not have."""
    task, more = TASKS[settings.task], " …" * (len(result.skipped) > 20)
    notice = result.skipped and f"Skipped as unknown: {' '.join(result.skipped[:20])}{more}."
    instead = ", so the network reads the task's example" * (result.symbols == task.example)
    return noticed(notice, sentence, f"This task has only “{' '.join(task.alphabet)}”{instead}.")


def gate_equations(cell: str) -> str:
    def gate(name: str, letter: str, squash: str = r"\sigma", recurrent: str = "") -> tuple[str, str]:
        recurrent = recurrent or f"W_{{h{letter}}} h_{{t-1}}"
        return coloured(f"{letter}_t", name), f"= {squash}({recurrent} + W_{{x{letter}}} x_t + b_{letter})"

    if cell == "gru":
        reset = rf"{coloured('r_t', 'reset')} \odot (W_{{hg}} h_{{t-1}} + b')"
        return equation(*gate("update", "u"), caption="The reset gate r has the same form.") + equation(
            *gate("candidate", "g", r"\tanh", reset), caption="This is the candidate."
        )
    return equation(*gate("forget", "f"), caption="The gates i and o have the same form.") + equation(
        *gate("candidate", "g", r"\tanh"), caption="This is the candidate, also written c̃."
    )


def worked(settings: Settings, result: Result, steps: Sequence[int]) -> str:
    """The update of the best unit's memory: in symbols, and then with its numbers at each of the steps."""
    cell, unit = settings.cell, of_best_unit(result)
    state, letter, memory = MEMORY[cell], MEMORY[cell][0], np.append(0, unit[MEMORY[cell]])
    write = unit["input"] if cell == "lstm" else 1 - unit["update"]
    colours = (KEEP[cell], state, "input" if cell == "lstm" else "update", "candidate")

    def added_up(*terms: str) -> str:
        return r"= {} \cdot {} + {} \cdot {}".format(*map(coloured, terms, colours))

    symbols = ("f_t", "c_{t-1}", "i_t", "g_t") if cell == "lstm" else ("u_t", "h_{t-1}", "(1 - u_t)", "g_t")
    caption = "The new memory is what is kept, plus what is added."
    lines = [equation(coloured(f"{letter}_t", state), added_up(*symbols), caption=caption)]
    for t in dict.fromkeys(step for step in steps if step < len(result.symbols)):
        values = unit[KEEP[cell]][t], memory[t], write[t], unit["candidate"][t]
        places = digits_for(lambda f, c, i, g: f * c + i * g, *values, result=fixed, operand=fixed, least=2)
        numbers = [f"({each})" if each[0] == "−" else each for each in (fixed(value, places) for value in values)]
        name, total = coloured(f"{letter}_{{{t + 1}}}", state), f"= {coloured(fixed(memory[t + 1]), state)}"
        caption = f"Unit {best_unit(result) + 1} reads “{result.symbols[t]}”."
        lines.append(equation(name, added_up(*numbers), total, caption=caption))
    return "".join(lines) + gate_equations(cell)
