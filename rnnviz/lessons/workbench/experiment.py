"""The workbench: train a network on a text or a series, and examine it or a visitor's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from rnnviz.core.notation import counted
from rnnviz.core.plan import Call, Memory, Plan, pooled, single, together
from rnnviz.core.settings import quoted, seeds_setting, setting
from rnnviz.core.uploads import Upload, Uploads
from rnnviz.inspection.results import Report
from rnnviz.lessons.workbench import own_files
from rnnviz.prediction import datasets, fitting
from rnnviz.prediction.datasets import Dataset
from rnnviz.prediction.fitting import Result, Training
from rnnviz.training.runs import for_each_seed

if TYPE_CHECKING:
    from rnnviz.prediction.validation import Scored
    from rnnviz.training.torch_loop import TorchRun


EXAMPLES = {"series": "Series", "text": "Text", "student": "Unscaled series"}
EXAMINED, WRITTEN = 200, 160  # steps that a trained network is examined on, and characters that it writes


class Repeated(Training):
    seeds: int = seeds_setting(3)

    def check_size(self) -> None:
        super().check_size()
        self.limit_product(1_000_000, "updates", "seeds")
        self.limit_product(5000, "seeds", "hidden", "layers")  # every run keeps its weights


class Settings(Repeated):
    source: Literal["series", "text", "student"] = setting(
        "series", "Source", "The example to train on. For a file of your own, see rnnviz train.", choices=EXAMPLES
    )


@dataclass(frozen=True)
class Examined:
    """The first seed's run, and a look inside its network: soon after the start, and again at the end."""

    recipe: "Scored"
    run: "TorchRun"
    report: Report
    written: str  # by a model of text

    @property
    def finished(self) -> bool:
        return self.run.finished

    def saved(self) -> bytes:
        from rnnviz.prediction import saved

        return saved.to_bytes(self.recipe.model(self.run.weights))


def examine(recipe: "Scored", run: "TorchRun") -> tuple[Report, str]:
    """Diagnoses a run by way of its model's file, so that a download gets the same diagnosis when it is opened."""
    import torch

    from rnnviz.inspection.diagnosis import diagnose
    from rnnviz.inspection.inputs import Input
    from rnnviz.inspection.model_files import read_model
    from rnnviz.prediction import saved, validation

    model, steps = recipe.model(run.weights).requires_grad_(False), recipe.stream.steps[-EXAMINED:]
    noun = "step" if model.embedding is None else "character"
    given = Input(model.inputs(torch.tensor(steps)).numpy(), f"the last {counted(len(steps), noun)} of the data")
    report = diagnose(read_model(saved.to_bytes(model)).network(), given)
    writes = run.finished and model.embedding is not None
    return report, validation.written(model, steps, WRITTEN, np.random.default_rng(recipe.seed)) if writes else ""


def train_and_examine(recipe: "Scored") -> Iterator[tuple[float, Examined]]:
    seen = None
    for share, run in recipe.compute():
        seen = examine(recipe, run) if seen is None or run.finished else seen
        yield share, Examined(recipe, run, *seen)


def _diagnosis_memory(steps: int, units: int, weights: float, largest: int) -> Memory:
    """`largest` is the size of the largest recurrent matrix. The report keeps every gate at every step."""
    return Memory(working=40 * steps * units + 12 * weights + 33 * largest, kept=32 * steps * units)


def _first_run(settings: Training, data: Dataset) -> Call:
    """Every view has this part, so a change of view trains nothing again."""
    recipe = fitting.recipe(settings, data, settings.seed)
    inside = _diagnosis_memory(EXAMINED, settings.hidden * settings.layers, recipe.sizes[0], 4 * settings.hidden**2)
    return Call(train_and_examine, (recipe,), recipe.cost + 0.1, recipe.memory + inside)


def examined(settings: Training, data: Dataset) -> Plan[Examined]:
    return single(_first_run(settings, data))


def training(settings: Repeated, data: Dataset) -> Plan[tuple[Result, Examined]]:
    first = _first_run(settings, data)
    runs = for_each_seed(
        settings, lambda seed: first if seed == settings.seed else fitting.recipe(settings, data, seed)
    )
    steps = len(data.stream.steps)
    baseline = pooled(fitting.baseline, data, cost=1e-6 * steps, memory=Memory((170 if data.is_text else 16) * steps))

    def assemble(runs: Sequence["Examined | TorchRun"], baseline: fitting.Baseline) -> tuple[Result, Examined]:
        assert isinstance(runs[0], Examined)
        plain = [run.run if isinstance(run, Examined) else run for run in runs]
        return fitting.result_of(settings, data, plain, baseline), runs[0]

    both: dict[str, Plan[Any]] = {"baseline": baseline, "runs": runs}
    return together(both).then(lambda made: assemble(**made))


def diagnose_own(model: Upload, given: Upload | None, data: Upload | None, seed: int) -> Report:
    from rnnviz.inspection.diagnosis import diagnose

    report = diagnose(model.value, own_files.input_for(model.value, given, data, seed))
    return replace(report, notes=(f"The model is {quoted(model.name)}.", *report.notes))


def own_report(uploads: Uploads, seed: int) -> Plan[Report]:
    from rnnviz.inspection import inputs

    model, given, data = (uploads.held.get(slot) for slot in ("model", "input", "data"))
    network = uploads.held["model"].value
    weights = sum(tensor.numel() for tensor in network.tensors.values())
    sizes = [each.numel() for module in network.modules for each in module.parameters()]
    file = given or (data if network.coding else None)
    read = len(file.content) if file else 0  # its table is ready, but its numbers are taken out again
    steps = min(own_files.MOST_STEPS if file else inputs.NOISE_STEPS, inputs.most_steps(network))
    memory = _diagnosis_memory(steps, network.units, sum(sizes), max(sizes)) + Memory(40e6 + min(8 * read, 40e6))
    cost = 0.1 + 1e-6 * weights + 0.25e-6 * read
    return pooled(diagnose_own, model, given, data, seed, cost=cost, memory=memory)


def plan(settings: Settings) -> Plan[Result]:
    return training(settings, datasets.example(settings.source)).then(lambda made: made[0])


def summary(settings: Settings, result: Result) -> str:
    return fitting.summary(datasets.example(settings.source), result, settings.lr)
