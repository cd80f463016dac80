"""One model on one batch: the runs and measurements that the experiments share."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rnnviz.inspection.checking.batch import Batch
from rnnviz.inspection.checking.calls import Call, Statistics, Watcher
from rnnviz.inspection.checking.layouts import Layout, candidates
from rnnviz.inspection.checking.nested import cloned, mapped, tensors
from rnnviz.inspection.checking.probes import Probes
from rnnviz.inspection.checking.snapshot import Snapshot

ROUNDING = (2e-7, 1e-5)  # a smaller relative change of an output is no evidence. See `Trial.rounding`
RANDOM = ("rand", "randn", "rand_like", "randn_like", "randint", "bernoulli", "normal", "uniform", "multinomial")
PREDICTION_NAMES = ("logit", "pred", "score", "prob")


class NotRun(Exception):
    """An experiment cannot be made. The message says why, and what would allow it."""


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0].rstrip('.')}"


def moved(before: Tensor, after: Tensor, rounding: float) -> Tensor:
    """|after − before|, and 0 wherever that is within rounding of the value or of a typical value."""
    if before.element_size() < 4:
        rounding = max(rounding, 4 * torch.finfo(before.dtype).eps)
    before, after = (each.detach().cpu().float().nan_to_num(0, 1e30, -1e30) for each in (before, after))
    size, change = before.abs(), (after - before).abs()
    sample = size[size > 0]
    typical = sample[:: 1 + len(sample) // 10_000].median() if len(sample) else 0.0
    return change * (change > rounding * (size + typical))


def noise_like(tensor: Tensor) -> Tensor:
    """A direction to take the gradient along. A plain sum would not do: that of a softmax is constant."""
    return torch.randn(tensor.shape, generator=torch.Generator().manual_seed(0)).to(tensor)


def gradients(outputs: list[Tensor], directions: list[Tensor], at: list[Tensor]) -> list[Tensor | None]:
    """None where the graph does not lead. No `.grad` is touched."""
    live = [index for index, output in enumerate(outputs) if output.requires_grad]
    if not live or not at:
        return [None] * len(at)
    ends, along = [outputs[index] for index in live], [directions[index] for index in live]
    return list(torch.autograd.grad(ends, at, along, retain_graph=True, allow_unused=True))


@dataclass(frozen=True)
class Run:
    returned: Any
    outputs: dict[str, Tensor]  # its floating-point tensors, by path
    calls: list[Call]
    probes: Probes | None
    draws: object  # equal for two recorded runs that drew the same random numbers


@dataclass(frozen=True)
class Loss:
    value: Tensor
    calls: list[Call]
    gradients: dict[str, Tensor]  # at each output that it reads


class Trial:
    def __init__(
        self,
        model: nn.Module,
        batch: Batch,
        targets: Any,
        loss_fn: Callable[..., Any] | None,
        causal: bool,
        needs: int | None,
    ) -> None:
        self.model, self.batch, self.targets, self.loss_fn = model, batch, targets, loss_fn
        self.causal, self.needs = causal, needs
        self.snapshot = Snapshot(model, next(model.parameters(), batch.x).device)
        self.statistics: Statistics = {}
        self.names: dict[object, str] = {module: name for name, module in model.named_modules()}
        try:
            self.first = self.run(batch, probed=True)
        except NotRun:  # such as x.numpy(), which an input with a gradient refuses
            try:
                self.first = self.run(batch, record=True)
            except NotRun as failure:
                assert failure.__cause__
                raise ValueError(
                    f"The model fails on this batch ({described(failure.__cause__)}). Make model(inputs) run first. "
                    "If it takes several arguments, pass inputs as a tuple of them."
                ) from failure.__cause__
        if not self.first.outputs:
            raise ValueError(
                f"The model returned {type(self.first.returned).__name__} with no floating-point tensor in it. "
                "Return the logits or the predictions, before any argmax."
            )

    def run(self, batch: Batch, probed: bool = False, record: bool = False, prepare: Callable[[], Any] = bool) -> Run:
        """From the same weights, state and random numbers each time. What `prepare` does to the model is undone."""
        probes = Probes(batch) if probed else None
        watcher = Watcher(self.statistics, probed or record, probes.follow if probes else None)
        x = probes.input if probes else batch.laid_out(batch.x)
        with self.snapshot.borrowed():
            prepare()
            try:
                returned = watcher.called(lambda: self.model(*batch.arguments(x)))
            except Exception as error:
                raise NotRun(f"The model fails on a changed batch ({described(error)}).") from error
            found = tensors(returned, "output").items()
            outputs = {path: each for path, each in found if each.is_floating_point() and each.numel()}
            shapes = [call.result.shape for call in watcher.calls if call.name in RANDOM]  # on any device
            draws = shapes, torch.get_rng_state().numpy().tobytes(), np.random.rand()
            return Run(returned, outputs, watcher.calls, probes, draws)

    def shortened(self, steps: int) -> tuple[Batch, Run]:
        """A decoder's input may be as long by chance, so further arguments are cut only if the model needs it."""
        with suppress(NotRun):
            return (batch := self.batch.cut(steps, only_masks=True)), self.run(batch, record=True)
        return (batch := self.batch.cut(steps, only_masks=False)), self.run(batch, record=True)

    def changes(self, run: Run, paths: list[str]) -> dict[str, Tensor]:
        """How far each element of these outputs lies from the first run's."""
        if any(path not in run.outputs or run.outputs[path].shape != self.first.outputs[path].shape for path in paths):
            raise NotRun("The shape of the output changes with the values of the input.")
        return {path: moved(self.first.outputs[path], run.outputs[path], self.rounding) for path in paths}

    @cached_property
    def rounding(self) -> float:
        """Finer for a model that hardly responds to its input, as a deep one does before training."""
        before, after = self.first.outputs, self.run(self.batch.changed(self.batch.content())).outputs
        pairs = [(before[path], after[path]) for path in self.predictions if path in after]
        lively = any(a.shape != b.shape or moved(a, b, 100 * ROUNDING[1]).any() for a, b in pairs)
        return ROUNDING[lively]

    @cached_property
    def loss(self) -> Loss | Exception | None:
        if self.loss_fn is None:
            return None
        watcher, given = Watcher(self.statistics), {}

        def marked(path: str, output: Tensor) -> Tensor:
            """A copy, whose gradient is the loss's own, and not that of another output made from this one."""
            if path in self.first.outputs:
                given[path] = output.clone() if output.requires_grad else output.clone().requires_grad_().clone()
            return given.get(path, output)

        with self.snapshot.borrowed():
            try:
                value = watcher.called(
                    self.loss_fn, mapped(marked, self.first.returned, "output"), cloned(self.targets)
                )
                if not isinstance(value, Tensor):
                    raise TypeError(f"it returns {type(value).__name__}, which has no gradient, and not a tensor")
                value = value.float().mean()
                found = gradients([value], [torch.ones_like(value)], list(given.values()))
            except Exception as error:
                return error
        return Loss(
            value, watcher.calls, {path: each for path, each in zip(given, found, strict=True) if each is not None}
        )

    @cached_property
    def predictions(self) -> list[str]:
        """The outputs that the loss reads. With no loss, the first or the one named so, and others of its shape."""
        outputs = {path: each for path, each in self.first.outputs.items() if each.ndim} or self.first.outputs
        if isinstance(self.loss, Loss) and (read := [path for path in self.loss.gradients if path in outputs]):
            return read
        main = next((path for path in outputs if any(name in path.lower() for name in PREDICTION_NAMES)), None)
        shape = outputs[main or next(iter(outputs))].shape
        return [path for path, each in outputs.items() if each.shape == shape]

    @cached_property
    def repeatable(self) -> bool:
        return not any(each.any() for each in self.changes(self.run(self.batch), self.predictions).values())

    @cached_property
    def group_changes(self) -> list[tuple[Tensor, dict[str, Tensor]]]:
        """Groups of sequences that tell any two apart, the even and the odd first. With each, what changing it does."""
        batch, index = self.batch, torch.arange(self.batch.size)
        groups = [index % 2 == 0] + [(index >> bit) % 2 == 1 for bit in range((batch.size - 1).bit_length())]
        paths = [
            path for path, each in self.first.outputs.items() if path in self.predictions or batch.size in each.shape
        ]

        def changing(steps: Tensor) -> list[tuple[Tensor, dict[str, Tensor]]]:
            return [(group, self.changes(self.run(batch.changed(steps & group[:, None])), paths)) for group in groups]

        found = changing(content := batch.content())
        if not content.all() and not all(any(each.any() for each in changes.values()) for _, changes in found):
            with suppress(NotRun):  # a faulty model may hear nothing but its padding
                return changing(torch.ones_like(content))
        return found

    @cached_property
    def responding(self) -> list[str]:
        """The predictions that depend on the input, unlike a learned variance that is returned beside them."""
        if not self.repeatable:
            raise NotRun(
                "The output differs between two runs on the same input, with the same random state. "
                "Look for a generator of its own, or a state that is kept outside the model."
            )
        paths = [path for path in self.predictions if any(found[path].any() for _, found in self.group_changes)]
        if not paths:
            raise NotRun(
                "The output does not move with the input. Use real, varied sequences, "
                "and look for units that are flat or weights that are 0."
            )
        return paths

    def fitting(self, path: str) -> list[Layout]:
        """The layouts in which a sequence's output moves only with its own input."""
        return [
            layout
            for layout in candidates(self.first.outputs[path].shape, self.batch)
            if not any(layout.arranged(found[path], self.batch)[~group].any() for group, found in self.group_changes)
        ]

    @cached_property
    def layouts(self) -> dict[str, Layout]:
        """Of each prediction. An axis of steps is told from one of as many classes by a run on fewer steps."""
        shorter, found = self.first.outputs, {}
        with suppress(NotRun):
            shorter = self.shortened(max(1, int(self.batch.lengths.max()) - 1))[1].outputs
        for path in self.responding:
            shape, fitting = self.first.outputs[path].shape, self.fitting(path)
            if not fitting:
                raise NotRun(
                    f"No axis of the output, of shape {tuple(shape)}, keeps the {self.batch.size} sequences apart. "
                    "Return one prediction for each sequence or step, which depends on that sequence alone."
                )
            if shorter is not self.first.outputs and path in shorter and shorter[path].ndim == len(shape):
                same = {axis for axis, size in enumerate(shape) if shorter[path].shape[axis] == size}
                fitting = [layout for layout in fitting if layout.step_axis not in same] or fitting
            found[path] = fitting[0]
        return found

    def last_outputs(self, run: Run) -> Tensor:
        """[B, features] the predictions, at each sequence's last step where they have steps."""
        ends = self.batch.lengths if self.batch.has_lengths else self.ends
        parts = []
        for path, layout in self.layouts.items():
            values = layout.arranged(run.outputs[path], self.batch)
            parts.append(values[torch.arange(self.batch.size), (ends - 1).clamp(max=values.shape[1] - 1)])
        return torch.cat(parts, 1)

    @cached_property
    def may_find_padding(self) -> bool:
        """Whether the model compares values, as in `x != 0`."""
        followed = self.first.probes.positions if self.first.probes else {}
        on_input = any(id(call.input) in followed for call in self.calls("gt", "ge", "lt", "bool", "sign"))
        return on_input or bool(self.calls("ne", "eq", "count_nonzero"))

    @cached_property
    def ends(self) -> Tensor:
        """[B] the lengths, as far as a batch without them tells."""
        content = self.batch.content()
        looks = self.may_find_padding or any(call.packed for call in self.first.calls)
        return self.batch.steps - content.flip(1).int().argmax(1) if looks else self.batch.lengths

    def flow(self, run: Run, scale: float = 1.0) -> Tensor:
        """[B, T] the norm of the gradient of `last_outputs` at each step of the input."""
        if run.probes is None or not run.probes.zeros:
            raise NotRun("The input could not be followed to the point where it becomes vectors with a gradient.")
        last = self.last_outputs(run)
        return run.probes.by_step(gradients([last], [noise_like(last) * scale], run.probes.targets))

    @cached_property
    def first_flow(self) -> Tensor:
        return self.flow(self.first)

    def calls(self, *names: str) -> list[Call]:
        return [call for call in self.first.calls if call.name in names]

    def name_of(self, call: Call) -> str:
        return f"`{self.names.get(call.module) or type(call.module).__name__}`"
