"""What PyTorch does when a state is carried from one window to the next, with and without `detach`."""

import torch
from torch import Tensor, nn

from rnnviz.training.torch_tools import one_torch_thread, seeded

STEPS, UNITS, LR = 8, 16, 0.01


def graph_size(loss: Tensor) -> int:
    """The number of nodes that `loss.backward()` has to visit."""
    seen, waiting = set(), [loss.grad_fn]
    while waiting:
        if (node := waiting.pop()) is not None and node not in seen:
            seen.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
    return len(seen)


def carry_state(
    cell: str, windows: int, seed: int, detach: bool = False, retain_graph: bool = False, through_data: bool = False
) -> tuple[list[int], str]:
    """The size of the graph at each window that was reached, and the error that stopped it, if any did."""
    with seeded(seed):
        rnn, stream = getattr(nn, cell.upper())(1, UNITS), torch.randn(windows, STEPS, 1, 1)
    state, sizes = None, []
    with one_torch_thread(), torch.enable_grad():
        for x in stream:
            out, state = rnn(x, state)
            loss = (out - x).square().mean()
            sizes.append(graph_size(loss))
            rnn.zero_grad()
            try:
                loss.backward(retain_graph=retain_graph)
            except RuntimeError as error:
                return sizes, f"{type(error).__name__}: {error}"
            with torch.no_grad():  # what optimiser.step() does; a change to `.data` is hidden from autograd
                for weights in rnn.parameters():
                    (weights.data if through_data else weights).sub_(LR * weights.grad)
            if detach:
                state = tuple(each.detach() for each in state) if cell == "lstm" else state.detach()
    return sizes, ""
