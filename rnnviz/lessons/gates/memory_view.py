"""The board of every unit's memory, as one heatmap over the typed symbols."""

from html import escape

import numpy as np

from rnnviz.charts.board import Board
from rnnviz.charts.heatmap import category_axis, heatmap
from rnnviz.charts.theme import ORANGE
from rnnviz.core.notation import counted, fixed
from rnnviz.lessons.gates.experiment import TASKS, Result, Settings
from rnnviz.lessons.gates.unit_views import fresh_starts
from rnnviz.lessons.gates.wording import MEMORY, STATE, score_sentence, with_skipped, worked


def memory_board(settings: Settings, result: Result) -> Board:
    state, memory = STATE[settings.cell], result.activations[MEMORY[settings.cell]][-1]  # [t, unit]
    changes = np.abs(np.diff(memory, axis=0, prepend=0)).mean(axis=1)
    at_letter = np.isin(np.arange(len(memory)), fresh_starts(settings, result))
    sentence = score_sentence(result)
    if at_letter.any() and not at_letter.all():
        sentence = (
            f"On average, a unit's <b>{state}</b> changes by <b>{fixed(changes[at_letter].mean())}</b> at a letter, "
            f"and by <b>{fixed(changes[~at_letter].mean())}</b> at the other steps."
        )
    units = [str(unit + 1) for unit in range(settings.hidden)]
    chart = heatmap(
        "memory",
        f"The {state} of each unit, as the network reads from left to right",
        f"A heatmap of the {state} of {counted(settings.hidden, 'unit')} over {counted(len(memory), 'step')}.",
        memory.T,
        category_axis("input", result.symbols),
        category_axis("unit", units, flipped=True),
        state,
        ORANGE,
    )
    note = f"Task: {escape(TASKS[settings.task].rule)}"
    return Board(
        [chart], '"memory" 1fr / 1fr', with_skipped(settings, result, sentence), note, worked(settings, result, [0])
    )
