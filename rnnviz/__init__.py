"""Recurrent networks, computed: why gradients vanish and explode, and what is done about it.

`run` is the public Python interface. The subpackages are there to be read, and may change.
"""

from typing import Any

from rnnviz import experiments

__all__ = ["run"]


def run(name: str, /, **settings: Any) -> Any:
    """Run an experiment and return its Result, a frozen set of plain arrays.

    `rnnviz list` shows the names and their settings. A bad name or setting raises ValueError.
    """
    experiment = experiments.load(name)
    return experiment.plan(experiment.Settings.checked(settings)).run()
