import argparse
import collections
import io
import json
import pathlib
import types
import zipfile

import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn
from torch.nn.utils import prune

from rnnviz.files import tensor_files
from rnnviz.inspection import inputs
from rnnviz.inspection.diagnosis import diagnose
from rnnviz.inspection.model_files import Question, read_model
from rnnviz.prediction.predictor import Predictor
from rnnviz.prediction.saved import to_bytes
from rnnviz.prediction.streams import Alphabet, Scaling
from tests.inspection.cases import cases
from tests.inspection.saving import made, opened, saved, state

LSTM = made(nn.LSTM, 3, 5, 2)
WHOLE = state(embed=made(nn.Embedding, 11, 3), lstm=LSTM, fc=made(nn.Linear, 5, 7))
X = np.random.default_rng(0).standard_normal((6, 3)).astype(np.float32)


def rezipped(content, change=lambda name, data: data):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return file.getvalue()


def from_a_gpu(name, data):
    assert b"\x03\0\0\0cpu" in data or not name.endswith("data.pkl")
    return data.replace(b"\x03\0\0\0cpu", b"\x06\0\0\0cuda:0")


def checkpoint(**more):
    moments = {index: {"step": torch.tensor(9.0), "exp_avg": tensor * 0} for index, tensor in enumerate(WHOLE.values())}
    optimiser = {"state": moments, "param_groups": [{"lr": 0.1, "betas": (0.9, 0.99), "params": list(moments)}]}
    return {"epoch": 3, "optimizer": optimiser, "model": {f"module.{name}": t for name, t in WHOLE.items()}, **more}


def output(network, given):
    return diagnose(network, given).trace.output


FORMS = {
    "bare": lambda: saved(WHOLE),
    "safetensors": lambda: safetensors.torch.save(WHOLE),
    "before PyTorch 1.6": lambda: saved(WHOLE, _use_new_zipfile_serialization=False),
    "checkpoint": lambda: saved(checkpoint()),
    "with other objects": lambda: saved(
        checkpoint(
            best=np.float64(0.5), mean=np.zeros(3), seen={1, 2}, loss=nn.MSELoss(), version=torch.__version__,
            arguments=argparse.Namespace(data=pathlib.Path("data")), epochs=range(3),
            history=collections.defaultdict(list, loss=[0.5]), vocabulary=collections.defaultdict(int, a=1, b=2),
        )
    ),
    "with dtypes, deques and namespaces": lambda: saved(
        checkpoint(
            dtypes=[torch.uint8, torch.bool, torch.complex64], config=types.SimpleNamespace(lr=0.1, size=(2, 3)),
            recent=collections.deque([0.5, 0.4], maxlen=9), last=collections.deque([1]), stop=frozenset("ab"),
        )
    ),
    "in a list": lambda: saved([3, WHOLE]),
    "parameters": lambda: saved({name: nn.Parameter(tensor) for name, tensor in WHOLE.items()}),
    "from a GPU": lambda: rezipped(saved(WHOLE), from_a_gpu),
    "float16": lambda: saved({name: tensor.half() for name, tensor in WHOLE.items()}),
    "bfloat16": lambda: safetensors.torch.save({name: tensor.bfloat16() for name, tensor in WHOLE.items()}),
}  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_file_opens(form):
    allowed = torch.serialization.get_safe_globals()
    network = read_model(FORMS[form]()).network()
    assert network.description == "11 tokens of 3 numbers → LSTM with 2 layers of 5 units → 7 outputs"
    expected = LSTM(WHOLE["embed.weight"][[4, 0, 10]])[0]
    assert_allclose(
        output(network, inputs.from_file(network, b"4\n0\n10\n")), expected, atol=1e-2 if "16" in form else 1e-7
    )
    assert set(torch.serialization.get_safe_globals()) == set(allowed)


@pytest.mark.filterwarnings("ignore:LSTM with projections")
@settings(max_examples=25, deadline=None, derandomize=True)
@given(cases())
def test_the_architecture_follows_from_names_and_shapes(case):
    (module,) = opened(case.module.state_dict(), nonlinearity=getattr(case.module, "nonlinearity", "")).modules
    x = case.padded[:, 0]
    assert_allclose(module(x)[0], case.module(x)[0].detach(), atol=1e-6, strict=True)


def test_numbered_cells_are_run_as_layers_and_can_be_chosen_alone():
    low, high = made(nn.LSTMCell, 3, 5), made(nn.LSTMCell, 5, 4)
    cells, below, above, expected = state(cell9=low, cell10=high), None, None, []
    for x in torch.tensor(X):
        below = low(x, below)
        above = high(below[0], above)
        expected.append(above[0])
    assert_allclose(output(opened(cells), inputs.Input(X, "")), torch.stack(expected), atol=1e-6)
    assert "`cell9`, `cell10` are run as layers" in opened(cells).notes[0]
    assert opened(cells, module="cell10").description == "5 inputs → LSTMCell with 1 layer of 4 units"


def question(value, **answers):
    with pytest.raises(Question) as asked:
        opened(value, **answers)
    return asked.value.setting, asked.value.choices


def test_what_a_file_cannot_tell_is_asked():
    both = {"model": state(encoder=made(nn.GRU, 3, 4), decoder=made(nn.RNN, 3, 4))}
    assert question(both) == question(both, module="coder") == ("module", ("model.encoder", "model.decoder"))
    assert question(both, module="decoder") == ("nonlinearity", ("tanh", "relu"))
    assert opened(both, module="decoder", nonlinearity="relu").modules[0].nonlinearity == "relu"
    assert question(state(gru1=made(nn.GRU, 3, 4), gru2=made(nn.GRU, 4, 4)))[1] == ("gru1+gru2", "gru1", "gru2")
    two = state(source_embedding=made(nn.Embedding, 9, 3), target_embedding=made(nn.Embedding, 8, 3), lstm=LSTM)
    assert question(two) == ("embedding", ("source_embedding", "target_embedding", "none"))
    assert len(opened(two, embedding="target_embedding").embedding) == 8
    assert opened(two, embedding="none").embedding is None


def test_an_embedding_is_told_from_a_head_and_from_another_modules():
    gru = made(nn.GRU, 4, 4)
    assert opened(state(gru=gru, fc=made(nn.Linear, 4, 9, bias=False))).embedding is None
    assert opened(state(gru=gru, last=made(nn.Linear, 4, 9))).embedding is None
    halves = {
        name: nn.ModuleDict({"table": made(nn.Embedding, rows, 4), "gru": gru}) for name, rows in (("a", 8), ("b", 9))
    }
    assert len(opened(state(**halves), module="b.gru").embedding) == 9


def test_a_model_that_rnnviz_saved_brings_its_alphabet_or_scaling():
    model = made(Predictor, Alphabet("ab\n"), "rnn", 4)
    network = read_model(to_bytes(model)).network()
    given = inputs.from_file(network, "ba\n🙂a".encode())
    assert (given.characters, given.notes) == ("ba\n�a", ("The model's alphabet lacks 1 of the characters.",))
    assert_allclose(output(network, given), model.rnn(model.inputs(torch.tensor([1, 0, 2, 3, 0])))[0], atol=1e-6)
    network = read_model(to_bytes(made(Predictor, Scaling(10, 2), "gru", 4))).network()
    assert inputs.from_file(network, b"a,b\n3,12\n1,6\n7,9\n", column="b").x.tolist() == [[1], [-2], [-0.5]]


class Calls:
    def __init__(self, *call):
        self.call = call

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize(
    "holder", [lambda x: x, lambda x: collections.deque([x]), lambda x: types.SimpleNamespace(a=x)]
)
def test_nothing_in_a_file_is_run(tmp_path, holder):
    with pytest.raises(ValueError, match="could run any code"):
        read_model(saved({**WHOLE, "note": holder(Calls(open, (str(tmp_path / "ran"), "w")))}))
    assert not list(tmp_path.iterdir())


def stride_0(rows, columns):
    return {"weight_ih_l0": torch.zeros(1).expand(rows, 1), "weight_hh_l0": torch.zeros(1).expand(rows, columns)}


def declaring_too_much():
    index = json.dumps({"weight_hh_l0": {"dtype": "F32", "shape": [10**6, 10**6], "data_offsets": [0, 4 * 10**12]}})
    return len(index).to_bytes(8, "little") + index.encode()


def keras_archive():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in ("metadata.json", "config.json", "model.weights.h5"):
            archive.writestr(name, "{}")
    return file.getvalue()


REFUSED = {
    "Keras.*nn.LSTM": lambda: b"\x89HDF\r\n\x1a\n" + bytes(200),
    "Keras model": keras_archive,
    r"wrote the cell yourself.*rnnviz\.check\(": lambda: saved(state(a=made(nn.Linear, 4, 6), b=made(nn.Linear, 6, 6))),
    "no weight_hh_l0, only `lstm.weight_hh_l0_orig` and `lstm.weight_hh_l0_mask`.*pruning": lambda: saved(
        state(lstm=prune.identity(made(nn.LSTM, 3, 5), "weight_hh_l0"))
    ),
    r"whole pickled model.*torch\.save\(model\.state_dict\(\), ": lambda: saved(LSTM),
    "whole pickled model": lambda: saved(nn.Sequential(LSTM), _use_new_zipfile_serialization=False),
    "no recurrent weights.* It holds `weight`, `bias`": lambda: saved(made(nn.Linear, 2, 2).state_dict()),
    "no recurrent weights.* no tensors": lambda: saved((lambda loop: loop.append(loop) or loop)([])),
    "empty": bytes,
    "not a whole .pt": lambda: b"1,2,3\n4,5,6\n",
    "not written by torch.save": lambda: (lambda file: np.savez(file, X) or file.getvalue())(io.BytesIO()),
    "pickle protocol": lambda: saved(WHOLE, pickle_protocol=4),
    "`lstm` has no bias_hh_l1": lambda: saved({name: t for name, t in WHOLE.items() if name != "lstm.bias_hh_l1"}),
    r"l1 has shape \(2,\), and should have \(20, 5\)": lambda: saved(WHOLE | {"lstm.weight_ih_l1": torch.ones(2)}),
    "weight_hh is 10 × 5": lambda: saved(stride_0(10, 5)),
    "holds torch.int8": lambda: saved({name: tensor.to(torch.int8) for name, tensor in WHOLE.items()}),
    "4,000,000,000,000 numbers, and the limit": lambda: saved(stride_0(4 * 10**6, 10**6)),
    "3,000 units in a layer, and the limit": lambda: saved(stride_0(12_000, 3000)),
    "17 layers, and the limit": lambda: saved(made(nn.GRU, 1, 1, 17).state_dict()),
    "pickled `__builtin__.bytearray`": lambda: saved({**WHOLE, "note": Calls(bytearray, (10,))}),
    "truncated or damaged": declaring_too_much,
}  # fmt: skip


@pytest.mark.parametrize("message", REFUSED)
def test_a_file_that_cannot_be_used_is_refused_with_the_reason(message):
    with pytest.raises(ValueError, match=message):
        read_model(REFUSED[message]()).network()


@pytest.mark.parametrize("form", ["bare", "safetensors", "before PyTorch 1.6"])
def test_a_truncated_file_says_so(form):
    content = FORMS[form]()
    for length in [*range(9, len(content), 397), len(content) - 1]:
        with pytest.raises(ValueError, match="truncated"):
            read_model(content[:length])


def test_sizes_are_checked_before_anything_is_unpacked(monkeypatch):
    zeros = saved({"zeros": torch.zeros(70_000)})
    old = saved(torch.zeros(70_000), _use_new_zipfile_serialization=False)
    monkeypatch.setattr(tensor_files, "MOST_BYTES", 100_000)
    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("It was loaded."))
    for content, message in [(zeros, "has 0.3 MB"), (rezipped(zeros), "unpacks to 0.3 MB"), (old[:1000], "truncated")]:
        with pytest.raises(ValueError, match=message):
            read_model(content)


def test_rows_are_steps_and_the_wrong_width_is_named():
    network, csv = opened(LSTM.state_dict()), b"a,b,c\n0.5,2,3\n4,0.25,6\n"
    assert inputs.from_file(network, csv).x.tolist() == [[0.5, 2, 3], [4, 0.25, 6]]
    assert inputs.from_file(network, csv, steps=1).notes == ("Ran the first 1 of 2 steps.",)
    assert inputs.from_file(opened(WHOLE), csv).notes == ("The rows are taken as already embedded.",)
    with pytest.raises(ValueError, match="takes 3 inputs at each step, but the file has 2 columns"):
        inputs.from_file(network, b"a,b\n0.5,2\n4,0.25\n")
    with pytest.raises(ValueError, match="has an embedding.* Token 2 is 11"):
        inputs.from_file(opened(WHOLE), b"3\n11\n")
    with pytest.raises(ValueError, match="no alphabet"):
        inputs.from_text(network, "hello")


def test_noise_is_seeded_and_bounded():
    network = opened(WHOLE)
    x = inputs.noise(network, 50, seed=1).x
    assert_array_equal(x, inputs.noise(network, 50, seed=1).x)
    assert (x != inputs.noise(network, 50, seed=2).x).any() and np.isin(x, WHOLE["embed.weight"]).all()
    with pytest.raises(ValueError, match="limit for this model is 20,000"):
        inputs.noise(network, 10**12)
