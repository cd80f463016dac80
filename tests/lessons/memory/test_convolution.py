import pytest
import torch
from torch.nn.functional import conv1d, pad

from rnnviz.lessons.memory.baselines import CausalConvolution
from rnnviz.training.torch_tools import seeded


def network_and_input(layers, steps):
    with seeded(layers):
        return CausalConvolution(3, 16, layers).double(), torch.randn(steps, 2, 3).double()


@pytest.mark.parametrize("layers", [1, 3])
@pytest.mark.parametrize(("steps", "last"), [(2, 1), (2, None), (11, 1), (11, 4), (11, None)])
def test_it_equals_pytorchs_dilated_convolutions(layers, steps, last):
    network, x = network_and_input(layers, steps)
    h = pad(x.permute(1, 2, 0), (2**layers - 1, 0))
    for k, layer in enumerate(network.layers):
        h = conv1d(h, layer.weight.unflatten(1, (2, -1)).mT, layer.bias, dilation=2**k).relu()
    torch.testing.assert_close(network(x, last), h.permute(2, 0, 1)[-(last or steps) :], rtol=0, atol=1e-12)


@pytest.mark.parametrize("layers", [1, 2, 4])
def test_a_position_sees_exactly_its_receptive_field(layers):
    network, x = network_and_input(layers, 30)
    (gradient,) = torch.autograd.grad(network(x.requires_grad_())[20].sum(), x)
    assert gradient.abs().sum(dim=(1, 2)).nonzero().ravel().tolist() == list(range(21 - 2**layers, 21))
