import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn

from rnnviz.prediction import saved
from rnnviz.prediction.predictor import Predictor
from rnnviz.prediction.streams import Alphabet, Scaling

MODELS = Path(__file__).parent / "models"  # as format 1 wrote them: never make these again
TEXT = (MODELS / "text-1.safetensors").read_bytes()


def redescribed(**changes):
    entry = json.dumps(saved.description(TEXT).model_dump() | changes)
    return safetensors.torch.save(safetensors.torch.load(TEXT), {"rnnviz": entry})


def test_format_1_opens_whole():
    text, series = saved.from_bytes(TEXT), saved.from_bytes((MODELS / "series-1.safetensors").read_bytes())
    assert (text.coding, text.cell, text.rnn.hidden_size, text.rnn.num_layers) == (Alphabet("\nabé🙂"), "lstm", 3, 2)
    assert (series.coding, series.cell, series.rnn.hidden_size) == (Scaling(50.5, 2.25), "gru", 2)
    assert text(torch.tensor([[1], [4], [5]]))[0][-1, 0, :2].tolist() == pytest.approx([0.279059, -0.101884], abs=1e-5)
    assert series(torch.tensor([[1.0], [-2.0]]))[0][-1].item() == pytest.approx(0.089554, abs=1e-5)


def test_a_series_model_of_format_1_reads_and_predicts_values_and_not_changes():
    model, values = saved.from_bytes((MODELS / "series-1.safetensors").read_bytes()), np.array([52.75, 46.0])
    steps = model.coding.encode(values)
    assert steps.tolist() == [1, -2]
    predicted = model.coding.decode(model(torch.tensor(steps)[:, None])[0].ravel().numpy(), values)
    assert predicted[-1] == pytest.approx(50.5 + 2.25 * 0.089554, abs=1e-4)


def test_plain_pytorch_loads_the_file():
    plain = nn.ModuleDict({"embedding": nn.Embedding(6, 2), "rnn": nn.LSTM(2, 3, 2), "head": nn.Linear(3, 6)})
    plain.load_state_dict(safetensors.torch.load_file(MODELS / "text-1.safetensors"))
    ids = torch.tensor([[1], [4], [5]])
    torch.testing.assert_close(plain.head(plain.rnn(plain.embedding(ids))[0]), saved.from_bytes(TEXT)(ids)[0])


@pytest.mark.parametrize("half", [False, True])
@pytest.mark.parametrize("coding", [Alphabet('"\\\x00𝄞'), Scaling(-1e-9, 1 / 3), Scaling(0, 2, True, '"Kurs" €')])
def test_what_is_saved_opens_again_without_a_random_draw(coding, half):
    model = Predictor(coding, "rnn", 4, 2)
    before = torch.get_rng_state()
    again = saved.from_bytes(saved.to_bytes(model, half))
    assert saved.description(saved.to_bytes(model)).version == 2
    assert again.coding == coding and torch.equal(torch.get_rng_state(), before)
    torch.testing.assert_close(again.state_dict(), model.state_dict(), rtol=1e-3 * half, atol=1e-7 * half)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (redescribed(version=3, cell="mamba"), "format 3.*Upgrade"),
        (redescribed(cell="mamba"), "damaged"),
        (redescribed(hidden=100_000), "do not fit"),
        (redescribed(cell="gru"), "do not fit"),
        (TEXT[:-5], "cut short"),
        (b"", "not a whole"),
        (safetensors.torch.save({"weight": torch.zeros(1)}), "not saved by rnnviz"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_opened_is_refused_with_the_cause(data, cause):
    with pytest.raises(ValueError, match=cause):
        saved.from_bytes(data)
