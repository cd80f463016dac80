"""The boards that follow one unit: the one whose memory best follows what the task must remember."""

import math
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from itertools import groupby, pairwise

import numpy as np

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.theme import GATE_COLOURS
from rnnviz.charts.veil import veiled_html
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, exact, fixed, percent
from rnnviz.lessons.gates import unit_drawing
from rnnviz.lessons.gates.experiment import PAUSE, TASKS, Result, Settings
from rnnviz.lessons.gates.unit_drawing import WIDE_STEPS, Caption, Lane, Reading
from rnnviz.lessons.gates.wording import (
    KEEP,
    MEMORY,
    STATE,
    best_unit,
    of_best_unit,
    score_sentence,
    spelled_answers,
    with_skipped,
    worked,
)

CLOSED = 0.35  # a gate below this is said to erase
FOLLOWS = 0.8  # the R² from which a unit is said to hold a letter
APART = 0.2  # the least gap between two letters' values, as a share of the largest value


def fresh_starts(settings: Settings, result: Result) -> list[int]:
    return [t for t, symbol in enumerate(result.symbols) if symbol in TASKS[settings.task].fresh_starts]


def waits(settings: Settings, result: Result) -> list[range]:
    """The steps from each letter to the next, without the letters."""
    ends = [*fresh_starts(settings, result), len(result.symbols)]
    return [range(start + 1, end) for start, end in pairwise(ends) if end > start + 1]


def runs(symbols: str) -> list[range]:
    """The runs of one symbol other than the pause, longest first."""
    steps = (list(run) for symbol, run in groupby(range(len(symbols)), symbols.__getitem__) if symbol != PAUSE)
    return sorted((range(run[0], run[-1] + 1) for run in steps), key=len, reverse=True)


def middle(steps: range) -> float:
    return (steps[0] + steps[-1]) / 2


def signed_ticks(*curves: Array) -> dict[float, str]:
    """The whole numbers that enclose the curves and 0. Zero has a tick too, where that has room."""
    values = np.concatenate([[0], *curves])
    low, high = math.floor(values.min()), math.ceil(values.max())
    high += low == high
    zero = [0] * (min(-low, high) >= 0.3 * (high - low))
    return {at: exact(at) for at in (low, *zero, high)}


def keep_lane(settings: Settings, result: Result) -> Lane:
    name = KEEP[settings.cell]
    gate = of_best_unit(result)[name]
    closes = (t for t in fresh_starts(settings, result) if t and gate[t] < CLOSED < gate.max() - 0.15)
    captions = [Caption(t, "erases", True) for t in closes]
    for steps in waits(settings, result) if settings.task == "hold" else runs(result.symbols):
        captions.append(Caption(middle(steps), f"keeps {percent(gate[steps].mean())}"))
    return Lane(
        "gate", f"{name} gate", "the share kept", GATE_COLOURS[name], gate, {0: "closed 0", 1: "open 1"}, captions
    )


def letter_captions(settings: Settings, result: Result, memory: Array) -> list[Caption]:
    """A unit is said to hold a letter only if it follows the task, and gives the other letters on show other values."""
    follows, captions = result.roles["explained"].max() >= FOLLOWS and is_flawless(result), []
    levels = [(each, result.symbols[each[0] - 1], memory[each].mean()) for each in waits(settings, result)]
    for steps, letter, level in levels:
        apart = all(abs(level - value) > APART * np.abs(memory).max() for _, other, value in levels if other != letter)
        captions.append(Caption(middle(steps), f"{'holds' if follows and apart else 'after'} {letter}", True))
    return captions


def memory_lane(settings: Settings, result: Result) -> Lane:
    name, symbols = MEMORY[settings.cell], result.symbols
    memory = of_best_unit(result)[name]
    if settings.task == "hold":
        captions = letter_captions(settings, result, memory)
    else:
        changes = np.diff(memory, prepend=0)
        captions = [
            Caption(middle(steps), f"{signed(changes[steps].mean())} per “{symbols[steps[0]]}”", True)
            for steps in runs(symbols)
        ]
    return Lane(
        "memory", STATE[settings.cell], "the memory", GATE_COLOURS[name], memory, signed_ticks(memory), captions
    )


def is_flawless(result: Result) -> bool:
    return bool(np.all((result.answer[-1] == result.right_answer) | np.isnan(result.right_answer)))


def signed(value: float) -> str:
    return f"+{fixed(value)}" if value > 0 else fixed(value)


def gate_sentence(settings: Settings, result: Result) -> str:
    """From the sequence on show. The first step is left out, since there is nothing to keep yet."""
    gate, name = of_best_unit(result)[KEEP[settings.cell]][1:], f"The <b>{KEEP[settings.cell]} gate</b>"
    fresh = np.isin(np.arange(1, len(result.symbols)), fresh_starts(settings, result))
    if not len(gate):
        return "One symbol leaves nothing to keep."
    if fresh.all() or not fresh.any():
        return f"{name} keeps on average <b>{percent(gate.mean())}</b> of the memory at each step."
    between, at_letter = gate[~fresh].mean(), gate[fresh].mean()
    keeps = f"{name} keeps <b>{percent(between)}</b> of the memory per step between letters"
    if at_letter < CLOSED < between - 0.15:
        return f"{keeps}, but only <b>{percent(at_letter)}</b> at a new letter."
    return f"{keeps}, and <b>{percent(at_letter)}</b> at a new letter."


def counter_sentence(settings: Settings, result: Result) -> str:
    """Empty unless the task is to count, and the sequence has both the symbol that counts up and its opposite."""
    up, down = tuple(TASKS[settings.task].alphabet[:2])
    if settings.task == "hold" or not {up, down} <= set(result.symbols):
        return ""
    changes, symbols = np.diff(of_best_unit(result)[MEMORY[settings.cell]], prepend=0), np.array(list(result.symbols))
    rise, fall = (signed(changes[symbols == symbol].mean()) for symbol in (up, down))
    state = STATE[settings.cell]
    return f"On average, “{up}” changes the <b>{state}</b> by <b>{rise}</b>, and “{down}” by <b>{fall}</b>."


def lanes_board(settings: Settings, result: Result, lanes: Sequence[Lane], sentence: str, step: int) -> Board:
    """`step` and the one after it are worked out below the picture."""
    task, symbols = TASKS[settings.task], result.symbols
    answers, targets = (spelled_answers(settings, result, each) for each in (result.answer[-1], result.right_answer))
    reading = Reading(symbols, answers, targets, fresh_starts(settings, result))
    columns = {"step": range(1, len(symbols) + 1), "input": symbols, "answer": answers, "target": targets}
    records = [
        [*columns, *(lane.name for lane in lanes)],
        *zip(*columns.values(), *(lane.values.tolist() for lane in lanes), strict=True),
    ]
    sentence = f"{sentence} {score_sentence(result)}"
    drawings = unit_drawing.wide(reading, lanes), unit_drawing.narrow(reading, lanes)
    picture = Picture("unit", f"Task: {escape(task.rule)}", sentence, drawings[0], records, narrow=drawings[1])
    note = (
        f"The lines show unit {best_unit(result) + 1} of {settings.hidden}, the one that follows {task.remembered} "
        f"best. The {settings.cell.upper()} was trained for {counted(int(result.trained_for[-1]), 'update')}."
    )
    note += veiled_html(" An orange answer is wrong.") * (not is_flawless(result))
    note += " Crowded symbols are left out." * (len(symbols.replace(PAUSE, "")) > WIDE_STEPS)
    equations = worked(settings, result, [step, step + 1])
    return Board([picture], '"unit" 1fr / 1fr', with_skipped(settings, result, sentence), note, equations)


def unit_board(settings: Settings, result: Result) -> Board:
    lanes = [keep_lane(settings, result), memory_lane(settings, result)]
    step = next((t for t in fresh_starts(settings, result) if t), min(1, len(result.symbols) - 1))
    sentence = counter_sentence(settings, result) or gate_sentence(settings, result)
    return lanes_board(settings, result, lanes, sentence, step)


def leak_board(settings: Settings, result: Result) -> Board:
    """The memory, beside what would be left of it if nothing were added after each letter."""
    unit, starts = of_best_unit(result), [0, *fresh_starts(settings, result)]
    memory, gate = unit[MEMORY[settings.cell]], unit[KEEP[settings.cell]]
    added, kept = memory - gate * np.append(0, memory[:-1]), memory.copy()
    for t in range(1, len(kept)):
        kept[t] = memory[t] if t in starts else gate[t] * kept[t - 1]
    name, colour = ("input gate", "input") if settings.cell == "lstm" else ("(1 − u)", "candidate")
    centre = (len(memory) - 1) / 2
    formula = [Caption(centre, f"{name} × candidate")]
    key = [Caption(centre, "dashed: if nothing were added")]
    lanes = [
        Lane("added", "added", "at each step", GATE_COLOURS[colour], added, signed_ticks(added), formula),
        replace(memory_lane(settings, result), ticks=signed_ticks(memory, kept), captions=key, dashed=kept),
    ]
    sentence = (
        f"If nothing were added after step {starts[-1] + 1}, the <b>{STATE[settings.cell]}</b> would end at "
        f"<b>{fixed(kept[-1])}</b>. In fact it ends at <b>{fixed(memory[-1])}</b>."
    )
    return lanes_board(settings, result, lanes, sentence, len(memory) // 2)
