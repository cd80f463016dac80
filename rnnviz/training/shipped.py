"""Finished runs that come with the package, so that a page need not wait for them.

A run is one safetensors file, named after its recipe: other settings find no file, and are trained.
Weights and curves are float16. `python -m rnnviz.cli.remake` writes the files.
"""

import hashlib
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from safetensors.numpy import save

from rnnviz.core import output_files
from rnnviz.core.arrays import Array
from rnnviz.core.plan import Memory
from rnnviz.training.torch_loop import TorchRecipe, TorchRun
from rnnviz.training.torch_tools import one_torch_thread

FORMAT = "1"
CURVES = ("loss", "accuracy", "grad_norm")


def path_of(recipe: TorchRecipe[Any]) -> Path:
    digest = hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]
    lesson_folder = Path(inspect.getfile(type(recipe))).parent
    return lesson_folder / "weights" / type(recipe).__name__ / f"seed{recipe.seed}-{digest}.safetensors"


@dataclass(frozen=True)
class Shipped:
    """A part for the pool that reads the run of a recipe instead of making it."""

    recipe: TorchRecipe[Any]
    cost = 0.002

    @property
    def memory(self) -> Memory:
        return replace(self.recipe.memory, working=0, paused=0)

    def compute(self) -> Iterator[tuple[float, TorchRun]]:
        yield 1.0, load(self.recipe)


def shipped_or_live(recipe: TorchRecipe[Any], retrain: bool = False) -> Shipped | TorchRecipe[Any]:
    """A part whose value is the recipe's TorchRun either way."""
    return Shipped(recipe) if not retrain and path_of(recipe).exists() else recipe


def ship(recipe: TorchRecipe[Any]) -> None:
    """Train and write the run. The recipe's `measure` gives None, or a dict of numbers and arrays of fixed shapes."""
    *_, (_, run) = recipe.compute()
    if run.died:
        raise ValueError(f"{recipe} diverged after {len(run.loss)} updates. Lower its learning rate.")
    weights = {name: _halved(values) for name, values in run.weights.items()}
    with one_torch_thread(), torch.no_grad():  # the last measure is of the weights as visitors will get them
        measures = run.measures | {recipe.updates: recipe.measure(recipe.model(weights).eval())}
    tensors = {"measured_at": np.array(list(measures))}
    tensors |= {f"weights/{name}": values for name, values in weights.items()}
    tensors |= {f"curves/{name}": _halved(getattr(run, name)) for name in CURVES}
    tensors |= {f"measures/{name}": np.stack([each[name] for each in measures.values()]) for name in measures[0] or ()}
    path = path_of(recipe)
    path.parent.mkdir(parents=True, exist_ok=True)
    output_files.write(path, save(tensors, {"format": FORMAT, "recipe": repr(recipe)}))


def load(recipe: TorchRecipe[Any]) -> TorchRun:
    path = path_of(recipe)
    with safe_open(path, "numpy") as file:
        if file.metadata() != {"format": FORMAT, "recipe": repr(recipe)}:
            raise ValueError(f"{path.name} is of another version. Run `python -m rnnviz.cli.remake`.")
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118  (it is no dict)

    def under(folder: str) -> dict[str, Array]:
        return {name.removeprefix(folder): values for name, values in tensors.items() if name.startswith(folder)}

    measured = under("measures/")
    measures = {
        update: {name: values[row] for name, values in measured.items()} or None
        for row, update in enumerate(tensors["measured_at"].tolist())
    }
    loss, accuracy, grad_norm = (tensors[f"curves/{name}"].astype(np.float64) for name in CURVES)
    weights = {name: _as_float(values, np.float32) for name, values in under("weights/").items()}
    return TorchRun(loss, accuracy, grad_norm, False, True, measures, weights)


def _as_float(values: Array, dtype: type) -> Array:
    return values.astype(dtype) if values.dtype.kind == "f" else values


def _halved(values: Array) -> Array:
    with np.errstate(over="raise"):
        return _as_float(values, np.float16)
