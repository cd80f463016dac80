"""PyTorch's recurrent modules, built without drawing a random number, for weights that come from elsewhere."""

from typing import Any

from torch import nn


class _Undrawn:
    def reset_parameters(self) -> None:
        pass


class RNN(_Undrawn, nn.RNN): ...


class GRU(_Undrawn, nn.GRU): ...


class LSTM(_Undrawn, nn.LSTM): ...


def cell_of(module: object) -> str:
    for cell, kind in {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}.items():
        if isinstance(module, kind):
            return cell
    raise ValueError(
        f"Expected an nn.RNN, nn.GRU or nn.LSTM, not {type(module).__name__}. "
        "Pass the recurrent module itself, such as model.lstm, and the input that it takes."
    )


def blank(cell: str, inputs: int, hidden: int, nonlinearity: str = "tanh", proj_size: int = 0, **options: Any) -> Any:
    """A module whose weights are still to be filled in."""
    if cell == "rnn":
        return RNN(inputs, hidden, nonlinearity=nonlinearity, **options)
    return LSTM(inputs, hidden, proj_size=proj_size, **options) if cell == "lstm" else GRU(inputs, hidden, **options)


def tensor_names(module: nn.RNNBase) -> list[str]:
    """What each layer and direction holds."""
    return ["weight_ih", "weight_hh"] + ["bias_ih", "bias_hh"] * module.bias + ["weight_hr"] * bool(module.proj_size)


def suffixes(module: nn.RNNBase, layer: int) -> list[str]:
    return [f"_l{layer}", f"_l{layer}_reverse"][: 1 + module.bidirectional]
