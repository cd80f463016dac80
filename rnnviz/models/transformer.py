"""One transformer block that stands where a recurrent layer would: x[T, B, I] in, a state for each position out."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention


def positions(steps: int, width: int) -> Tensor:
    """[T, width]  sin and cos of t / 10000^(2i/width), side by side. Attention alone knows nothing of order."""
    column = torch.arange(width, dtype=torch.float64)
    angle = torch.arange(steps)[:, None] / 10_000 ** ((column - column % 2) / width)
    return torch.where(column % 2 == 0, angle.sin(), angle.cos())


class TransformerBlock(nn.Module):
    """An input layer with positions added, then self-attention and a small MLP, each normalised before it is used."""

    def __init__(self, inputs: int, hidden: int, heads: int = 2, causal: bool = True) -> None:
        super().__init__()
        if hidden % heads:
            raise ValueError(f"{heads} heads cannot share {hidden} units equally. Use a multiple of {heads}.")
        self.heads, self.causal = heads, causal
        self.embed = nn.Linear(inputs, hidden)
        self.norm = nn.LayerNorm(hidden)
        self.query, self.key_value = nn.Linear(hidden, hidden), nn.Linear(hidden, 2 * hidden)
        self.mix = nn.Linear(hidden, hidden)
        self.mlp = nn.Sequential(
            nn.LayerNorm(hidden), nn.Linear(hidden, 2 * hidden), nn.ReLU(), nn.Linear(2 * hidden, hidden)
        )

    def forward(self, x: Tensor, last: int | None = None) -> Tensor:
        """[T, B, H], or only the `last` few positions, which costs last·T pairs instead of T²."""
        steps = len(x)
        first = 0 if last is None else steps - last
        h = self.embed(x) + positions(steps, self.embed.out_features).to(x.dtype)[:, None]
        normed = self.norm(h)
        query = self._by_head(self.query(normed[first:]))
        key, value = map(self._by_head, self.key_value(normed).chunk(2, dim=-1))
        visible = torch.arange(steps) <= torch.arange(first, steps)[:, None] if self.causal else None
        # softmax(QKᵀ/√d_k)·V
        read = scaled_dot_product_attention(query, key, value, visible)
        h = h[first:] + self.mix(read.permute(2, 0, 1, 3).flatten(2))
        out: Tensor = h + self.mlp(h)
        return out

    def _by_head(self, values: Tensor) -> Tensor:
        """[T, B, H] as [B, head, T, d_k]."""
        return torch.unflatten(values, 2, (self.heads, -1)).permute(1, 2, 0, 3)
