"""Recurrent networks, computed: why gradients vanish and explode, and what is done about it.

The names in `__all__` are the public Python interface. The rest is there to be read, and may change.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, overload

from rnnviz import figures
from rnnviz.lessons import experiment_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from torch import nn

    from rnnviz.inspection.checking.report import Report
    from rnnviz.inspection.model_trace import ModelTrace
    from rnnviz.inspection.results import GradientFlow, Trace

__all__ = ["check", "ctc_loss", "figures", "gradient_flow", "run", "trace"]


def run(name: str, /, **settings: Any) -> Any:
    """Run an experiment and return its Result, a frozen set of plain arrays.

    `rnnviz list` shows the names and their settings. A bad name or setting raises ValueError.
    """
    experiment = experiment_of(name)
    return experiment.plan(experiment.Settings.checked(settings)).run()


def check(
    model: "nn.Module",
    inputs: Any,
    targets: Any = None,
    loss_fn: Callable[..., Any] | None = None,
    *,
    lengths: Any = None,
    batch_first: bool = True,
    causal: bool = False,
    needs: int | None = None,
) -> "Report":
    """Find the bugs of any PyTorch sequence model, by experiments on one batch. Print the report, or `.save` it.

    `inputs` is a tensor, or a tuple for `model(*inputs)` whose first item is the batch of sequences. `batch_first`
    describes that tensor, and `lengths` are the true lengths if it is padded. The loss is
    `loss_fn(model(*inputs), targets)`. `causal` says that no output may see a later input, and `needs` is how many
    steps back the task depends on.

    `.findings` has the faults first, and `.not_run` says which tests could not be run, and why. The model, its
    gradients, its mode and the random state are left as they were. Bad arguments raise ValueError.
    """
    from rnnviz.inspection.checking import check

    return check(model, inputs, targets, loss_fn, lengths=lengths, batch_first=batch_first, causal=causal, needs=needs)


@overload
def trace(module: "nn.RNNBase", x: Any, state: Any = None) -> "Trace": ...
@overload
def trace(module: "nn.Module", x: Any, state: Any = None) -> "ModelTrace": ...
def trace(module: "nn.Module", x: Any, state: Any = None) -> "Trace | ModelTrace":
    """Every gate and state of an nn.RNN, nn.GRU or nn.LSTM, given the input and initial state that it takes.

    `.output` equals `module(x)[0]`. `.layers[k]`, in the order of `h_n`, has `.hidden`, `.cell` and `.gates[name]`:
    NumPy arrays of time × batch × unit, in input order for both directions. Unbatched input gains a batch axis there.
    Packed input comes back padded with zeros, in its original order, with `.lengths`.

    Dropout between layers is left out, as after `module.eval()`. The module, its gradients and the random state
    are untouched.

    A whole model is called with `x`, or with a tuple of arguments. The result then has such a trace for each recurrent
    module or cell that it ran, by name: `rnnviz.trace(model, x)["lstm"]`.
    """
    from torch import nn  # here, because torch takes seconds to load

    from rnnviz.inspection.model_trace import trace_model
    from rnnviz.inspection.trace import trace

    if isinstance(module, nn.Module) and not isinstance(module, nn.RNNBase):
        return trace_model(module, x, state)
    return trace(module, x, state)


def gradient_flow(module: "nn.RNNBase", x: Any, state: Any = None) -> "GradientFlow":
    """How much gradient reaches each input, when the loss is the sum of the output at the last step.

    `.log10_gradient[k]` is log10 of its norm at the input k steps before the last, as a root mean square over the
    batch. It stays a number far below what a float can hold. The arguments are those of `trace`.
    """
    from rnnviz.inspection import gradients, passes

    return gradients.flow_of(passes.unrolled(module, x, state))


def ctc_loss(probs: "ArrayLike", target: "ArrayLike", blank: int = 0) -> float:
    """−ln P(target), summed over every alignment. It is inf if the target is impossible.

    `probs` is frames × classes, as a softmax gives them: not logits or logarithms. A frame may sum to less than 1, as
    when unused classes are left out. `target` is a list of class numbers, without `blank`. Bad input raises ValueError.
    """
    from rnnviz.models import ctc, ctc_input

    return ctc.loss(*ctc_input.checked(probs, target, blank))
