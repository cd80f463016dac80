"""The largest settings of each view, and the bytes that work really takes. For tests and benchmarks."""

import bisect
import ctypes
import gc
import random
import re
import sys
from pathlib import Path
from types import FunctionType, ModuleType

import numpy as np

from rnnviz.lessons import views_of
from rnnviz.serving.scene import Scene

NOT_SIZES = ("seed", "layer")
NEEDING_A_FILE = ("data", "model")  # choices on the workbench
LONGEST_TEXTS = {
    "recurrence": {"sequence": "abcdefghijklmnop"},
    "elman": {"text": "owlyawn" * 10},
    "gates": {"sequence": "a." * 100, "task": "hold"},
    "language": {"text": ('f("y") + [<&>]\n' * 70)[:1000]},
    "bidirectional": {"text": "the bat near the old barn " * 2 + "suddenly splinters"},
    "ctc": {"frames": "abcde-" * 10, "target": "abcde"},
    "seq2seq": {"text": "abcdefghijklmnopqr"},
    "attention": dict.fromkeys("qkv", "; ".join(["1.25 -2.5 3.75 -4.5"] * 6)),
    "scan": {"sequence": "abcd" + "." * 196},
}


def sizes_of(lesson):
    specs = views_of(lesson).Settings.specs()
    return [name for name, spec in specs.items() if spec.kind == "integer" and name not in NOT_SIZES]


def corner(lesson, view, first, fits, seed=0):
    """A scene whose sizes each grow in turn for as long as `fits(plan)`: those in `first`, then the rest.

    The seed orders the rest, and draws the settings that are choices.
    """
    dice, specs = random.Random(f"{lesson} {seed}"), views_of(lesson).Settings.specs()
    sizes = sizes_of(lesson)
    scene = Scene.read(lesson, {"view": view})[0]

    def changed(**changes):
        try:
            candidate = scene.but(**changes)
            return candidate if fits(candidate.plan()) else None
        except ValueError:
            return None

    def largest(name, values):
        """To within about 5%, since a plan of thousands of parts is slow to build."""
        rungs = np.unique(np.geomspace(1, len(values), 255).astype(int)).tolist()
        count = bisect.bisect(rungs, False, key=lambda rung: not changed(**{name: values[rung - 1]}))
        return scene.but(**{name: values[rungs[max(count - 1, 0)] - 1]})

    scene = scene.but(**{name: specs[name].low for name in sizes})
    for name, spec in specs.items():
        if spec.kind == "choice":
            scene = (
                changed(**{name: dice.choice([each for each in spec.choices if each not in NEEDING_A_FILE])}) or scene
            )
    scene = changed(**LONGEST_TEXTS.get(lesson, {})) or scene
    for name in dict.fromkeys([*first, *dice.sample(sizes, len(sizes))]):
        if name in sizes:
            values = range(int(specs[name].low), int(specs[name].high) + 1)
            scene = changed(**{name: values[-1]}) or largest(name, values)
    return scene


def widest(lesson, view, fits, seed=0):
    """The corner with its updates grown last, since they cost time rather than memory."""
    return corner(lesson, view, [size for size in sizes_of(lesson) if size != "updates"], fits, seed)


def longest(lesson, view, fits):
    return corner(lesson, view, ["seeds", "updates", "steps"], fits, seed=1)


def resident(field, process="self"):
    """Bytes in memory: "VmRSS" now, or "VmHWM" at the peak."""
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1])


def reset_peak(process="self"):
    Path(f"/proc/{process}/clear_refs").write_text("5")


def with_peak(work):
    """The value of `work()`, and the most that it added to the resident memory. Unlike tracemalloc, this sees torch."""
    ctypes.CDLL(None).malloc_trim(0)
    reset_peak()
    before = resident("VmRSS")
    value = work()
    return value, resident("VmHWM") - before


def bytes_held(value):
    """By a value and all that it refers to. A view of an array holds the whole array."""
    seen, waiting = {}, [value]
    while waiting:
        each = waiting.pop()
        if id(each) not in seen and not isinstance(each, type | ModuleType | FunctionType):
            seen[id(each)] = each
            waiting += [each.base] if isinstance(each, np.ndarray) else gc.get_referents(each)
    return sum(map(sys.getsizeof, seen.values()))
