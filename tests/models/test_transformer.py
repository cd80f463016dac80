import math

import pytest
import torch
from torch import nn

from rnnviz.models.transformer import TransformerBlock, positions
from rnnviz.training.torch_tools import seeded


def test_positions_are_the_sinusoids_of_the_paper():
    for t, i in [(0, 0), (7, 0), (7, 2), (299, 3)]:
        angle = t / 10_000 ** (2 * i / 8)
        assert positions(300, 8)[t, 2 * i : 2 * i + 2].tolist() == pytest.approx([math.sin(angle), math.cos(angle)])


@pytest.mark.parametrize("causal", [True, False])
def test_the_block_equals_pytorchs_encoder_layer_whole_and_for_its_last_positions(causal):
    with seeded(0):
        block, x = TransformerBlock(3, 8, 2, causal).double(), torch.randn(7, 4, 3).double()
        layer = nn.TransformerEncoderLayer(8, 2, 16, dropout=0, norm_first=True).double()
    layer.norm1, layer.self_attn.out_proj = block.norm, block.mix
    layer.norm2, layer.linear1, _, layer.linear2 = block.mlp
    layer.self_attn.in_proj_weight.data = torch.cat([block.query.weight, block.key_value.weight])
    layer.self_attn.in_proj_bias.data = torch.cat([block.query.bias, block.key_value.bias])
    hidden = torch.ones(7, 7).triu(1).bool() if causal else None
    expected = layer(block.embed(x) + positions(7, 8)[:, None], hidden)
    torch.testing.assert_close(block(x), expected)
    torch.testing.assert_close(block(x, last=3), expected[-3:])


def test_heads_must_divide_the_units():
    with pytest.raises(ValueError, match="multiple of 2"):
        TransformerBlock(3, 7)
