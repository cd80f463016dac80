"""Models written in the many ways in which people write them. Each is healthy, unless its test names a fault."""

from collections import namedtuple
from dataclasses import dataclass

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import pad_packed_sequence

import rnnviz
from tests.inspection.checking.programs import B, C, D, H, T, V, by_step, classes, packed, sentences, tags, text


@pytest.fixture(autouse=True)
def seeded():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        yield


class Model(nn.Module):
    def __init__(self, forward, **layers):
        super().__init__()
        self.function = forward
        for name, layer in layers.items():
            setattr(self, name, layer)

    def forward(self, *inputs):
        return self.function(self, *inputs)


def gru(forward, inputs=D, outputs=C, **layers):
    return Model(forward, **{"rnn": nn.GRU(inputs, H, batch_first=True), "head": nn.Linear(H, outputs)} | layers)


def words(forward, outputs=C, **layers):
    return gru(forward, D, outputs, **{"embed": nn.Embedding(V, D, padding_idx=0)} | layers)


def last(m, x):
    return m.head(m.rnn(x)[0][:, -1])


def every(m, x):
    return m.head(m.rnn(m.embed(x))[0])


def decode(m, x, y):
    """Teacher forcing half of the time."""
    h, outputs, token = m.rnn(m.embed(x))[1], [], y[:, :1]
    for t in range(1, y.shape[1]):
        out, h = m.decoder(m.embed(token), h)
        outputs.append(m.head(out))
        token = y[:, t : t + 1] if torch.rand(()) < 0.5 else outputs[-1].argmax(2).detach()
    return torch.cat(outputs, 1)


def translate(m, x, lengths, y):
    return m.head(m.decoder(m.embed(y), m.rnn(packed(m.embed(x), lengths))[1])[0])


def forecast(m, x):
    """It feeds each prediction back, detached."""
    h, outputs = m.rnn(x)[1], [x[:, -1:]]
    for _ in range(T + 2):
        out, h = m.rnn(outputs[-1].detach(), h)
        outputs.append(m.head(out))
    return torch.cat(outputs[1:], 1)


def scattered(m, x):
    rows = torch.zeros(*x.shape, V)
    rows.scatter_(2, x[..., None], 1)
    return m.head(m.rnn(rows)[0])


def masked_loop(m, x, mask):
    h = x.new_zeros(len(x), H, dtype=torch.float)
    for t in range(x.shape[1]):
        keep = mask[:, t, None].float()
        h = keep * m.rnn(m.embed(x[:, t]), h) + (1 - keep) * h
    return m.head(h)


def with_mask():
    given = sentences()
    return given | {"inputs": (given["inputs"][0], given["inputs"][0] > 0)}


def without_lengths(given):
    return given | {"inputs": given["inputs"][0]}


def packed_input():
    lengths = sentences()["lengths"]
    return classes() | {"inputs": packed(torch.randn(B, T, D), lengths)}


def transformer(m, x):
    mask = nn.Transformer.generate_square_subsequent_mask(x.shape[1])
    return m.head(m.rnn(m.embed(x), mask))


def frozen(m, x):
    with torch.no_grad():
        x = m.embed(x)
    return last(m, x)


def keeps_state(m, x):
    out, state = m.rnn(x, m.state)
    m.state = state.detach()
    m.seen.append(out.mean().item())
    return m.head(out[:, -1])


def on_tokens():
    return without_lengths(sentences()) | {"lengths": None}


Pair = namedtuple("Pair", "hidden logits")


@dataclass
class Record:
    loss: torch.Tensor
    logits: torch.Tensor


def own_loss(m, x, y):
    logits = last(m, x)
    return Record(F.cross_entropy(logits, y), logits)


def with_labels():
    given = classes()
    return {"inputs": (given["inputs"], given["targets"]), "loss_fn": lambda output, _: output.loss}


HEALTHY = {
    "a bare LSTM": lambda: (
        nn.LSTM(D, H, 2, batch_first=True, dropout=0.5),
        {"inputs": torch.randn(B, T, D), "causal": True},
    ),
    "a bare GRU, time first": lambda: (nn.GRU(D, H), {"inputs": torch.randn(T, B, D), "batch_first": False}),
    "a bare BiLSTM, packed": lambda: (nn.LSTM(D, H, bidirectional=True), {"inputs": packed_input()["inputs"]}),
    "no recurrence": lambda: (nn.Sequential(nn.Flatten(), nn.Linear(T * D, C)), classes()),
    "every size equal": lambda: (words(every, V), {"inputs": torch.randint(V, (V, V)), "causal": True}),
    "as many classes as steps": lambda: (
        words(lambda m, x, n: m.head(m.rnn(packed(m.embed(x), n))[1][0]), T),
        sentences(),
    ),
    "one sequence": lambda: (gru(last), {"inputs": torch.randn(1, T, D), "needs": 3}),
    "all ones": lambda: (gru(last), {"inputs": torch.ones(B, T, D)}),
    "one number a step": lambda: (gru(lambda m, x: last(m, x[..., None]), 1), {"inputs": torch.randn(B, T)}),
    "bits": lambda: (gru(lambda m, x: last(m, x.float()[..., None]), 1), {"inputs": torch.randint(2, (B, T))}),
    "pixels": lambda: (gru(lambda m, x: last(m, x.squeeze(2) / 255)), {"inputs": torch.randint(255, (B, T, 1, D))}),
    "ids as floats": lambda: (words(lambda m, x: every(m, x.long()), V), text() | {"inputs": text()["inputs"].float()}),
    "rows of an identity": lambda: (gru(lambda m, x: m.head(m.rnn(torch.eye(V)[x])[0]), V, V), text()),
    "a table of its own": lambda: (
        gru(lambda m, x: last(m, m.table[x]), table=nn.Parameter(torch.randn(V, D))),
        on_tokens(),
    ),
    "sparse, with a largest norm": lambda: (words(every, V, embed=nn.Embedding(V, D, max_norm=1, sparse=True)), text()),
    "frozen embedding": lambda: (words(every, V, embed=nn.Embedding.from_pretrained(torch.randn(V, D))), text()),
    "random initial state": lambda: (
        words(lambda m, x, n: m.head(m.rnn(packed(m.embed(x), n), torch.randn(1, B, H))[1][0])),
        sentences(),
    ),
    "the tutorial's initial state": lambda: (
        gru(lambda m, x: m.head(m.rnn(x, torch.zeros(1, len(x), H).requires_grad_().detach())[0][:, -1])),
        classes(),
    ),
    "learned initial state": lambda: (
        gru(lambda m, x: m.head(m.rnn(x, m.h.repeat(1, len(x), 1))[1][0]), h=nn.Parameter(torch.zeros(1, 1, H))),
        classes(),
    ),
    "kept state": lambda: (gru(keeps_state, state=torch.randn(1, B, H), seen=[]), classes()),
    "lengths from the ids": lambda: (
        words(lambda m, x: m.head(m.rnn(packed(m.embed(x), (x != 0).sum(1)))[1][0])),
        without_lengths(sentences()),
    ),
    "lengths from the ids, none given": lambda: (
        words(lambda m, x: m.head(m.rnn(packed(m.embed(x), x.count_nonzero(1)))[1][0])),
        on_tokens() | {"needs": 3},
    ),
    "lengths as a list": lambda: (
        words(lambda m, x, n: m.head(m.rnn(packed(m.embed(x), n))[1][0])),
        (given := sentences()) | {"inputs": (given["inputs"][0], given["lengths"].tolist())},
    ),
    "a mask": lambda: (words(masked_loop, rnn=nn.GRUCell(D, H)), with_mask()),
    "a sum of zero padding": lambda: (
        Model(lambda m, x, n: m.head(m.embed(x).sum(1)), embed=nn.Embedding(V, H, 0), head=nn.Linear(H, C)),
        sentences(),
    ),
    "a fixed total length": lambda: (
        words(lambda m, x, n: m.head(pad_packed_sequence(m.rnn(packed(m.embed(x), n))[0], True, 0, T)[0])),
        tags(),
    ),
    "only the real steps": lambda: (
        words(lambda m, x, n: m.head(m.rnn(packed(m.embed(x), n))[0].data)),
        sentences() | {"targets": None, "loss_fn": None, "causal": True},
    ),
    "packed input": lambda: (gru(lambda m, x: m.head(m.rnn(x)[1][0])), packed_input()),
    "a maximum over time": lambda: (gru(lambda m, x: m.head(m.rnn(x)[0].max(1).values)), classes()),
    "a maximum of one filter": lambda: (
        Model(lambda m, x: m.filter(x.mT).relu().amax(2), filter=nn.Conv1d(D, 1, 2)),
        {"inputs": torch.randn(32, T, D)},
    ),
    "two ReLU units": lambda: (
        gru(last, rnn=nn.RNN(D, 2, nonlinearity="relu", batch_first=True), head=nn.Linear(2, C)),
        {"inputs": torch.randn(32, T, D)},
    ),
    "the last three steps": lambda: (gru(lambda m, x: last(m, x[:, -3:])), classes()),
    "a detached mean": lambda: (gru(lambda m, x: last(m, x - x.mean(1, keepdim=True).detach())), classes()),
    "a transformer": lambda: (
        words(transformer, V, embed=nn.Embedding(V, H), rnn=nn.TransformerEncoderLayer(H, 2, H, batch_first=True)),
        text(),
    ),
    "an encoder and a decoder": lambda: (
        words(decode, V, decoder=nn.GRU(D, H, batch_first=True)),
        {"inputs": (text()["inputs"], y := torch.randint(V, (B, 6))), "targets": y[:, 1:], "loss_fn": by_step},
    ),
    "a loss that shifts": lambda: (
        words(every, V),
        (given := text()) | {"targets": given["inputs"], "loss_fn": lambda out, x: by_step(out[:, :-1], x[:, 1:])},
    ),
    "a list of steps": lambda: (words(lambda m, x: list(every(m, x).unbind(1))), {"inputs": text()["inputs"]}),
    "a named tuple": lambda: (gru(lambda m, x: Pair(h := m.rnn(x)[1], m.head(h[0]))), {"inputs": torch.randn(B, T, D)}),
    "its own loss": lambda: (gru(own_loss), with_labels()),
    "a distribution": lambda: (
        gru(lambda m, x: torch.distributions.Normal(*last(m, x).exp().unbind(1)), outputs=2),
        {"inputs": torch.randn(B, T, D), "targets": torch.randn(B), "loss_fn": lambda out, y: -out.log_prob(y)},
    ),
    "quantiles": lambda: (
        gru(last),
        classes() | {"targets": torch.randn(B, 1), "loss_fn": lambda out, y: (out - y).abs().mean()},
    ),
    "a head that starts at zero": lambda: (
        gru(lambda m, x: m.rnn(x)[1][0] @ m.head, head=nn.Parameter(torch.zeros(H, C))),
        classes(),
    ),
    "a head for training only": lambda: (
        gru(lambda m, x: m.extra(last(m, x)) if m.training else last(m, x), extra=nn.Linear(C, C)).eval(),
        classes(),
    ),
    "weight norm": lambda: (
        gru(last, rnn=nn.utils.parametrizations.weight_norm(nn.GRU(D, H, batch_first=True), "weight_hh_l0")),
        classes(),
    ),
    "NumPy on the way": lambda: (gru(lambda m, x: last(m, torch.from_numpy(x.numpy() * 2))), classes()),
    "double": lambda: (gru(last).double(), classes() | {"inputs": torch.randn(B, T, D).double()}),
    "bfloat16": lambda: (gru(last).bfloat16(), classes() | {"inputs": torch.randn(B, T, D).bfloat16()}),
    "checkpointing": lambda: (
        gru(lambda m, x: torch.utils.checkpoint.checkpoint(last, m, x, use_reentrant=False)),
        classes(),
    ),
    "a frozen embedding under no_grad": lambda: (
        words(frozen, embed=nn.Embedding(V, D).requires_grad_(False)),
        on_tokens(),
    ),
    "a translation as long as its source": lambda: (
        words(translate, V, decoder=nn.GRU(D, H, batch_first=True)),
        (given := sentences())
        | {"inputs": (*given["inputs"], (y := text())["inputs"]), "targets": y["targets"], "loss_fn": by_step},
    ),
    "a second input at each step": lambda: (
        words(lambda m, x, n, more: m.head(m.rnn(packed(m.embed(x) + more, n))[1][0])),
        (given := sentences()) | {"inputs": (*given["inputs"], torch.randn(B, T, D))},
    ),
    "padded on the left": lambda: (
        words(lambda m, x: last(m, m.embed(x))),
        (given := sentences()) | {"inputs": given["inputs"][0].flip(1)},
    ),
    "fewer steps out than in": lambda: (
        words(lambda m, x, _: every(m, x)[:, ::2]),
        sentences() | {"targets": None, "loss_fn": None},
    ),
    "CTC": lambda: (
        words(lambda m, x, _: every(m, x).log_softmax(2).transpose(0, 1)),
        (given := sentences())
        | {"loss_fn": lambda out, _: F.ctc_loss(out, torch.ones(B, 1).long(), given["lengths"], torch.ones(B).long())},
    ),
    "a learned variance": lambda: (
        gru(lambda m, x: (last(m, x), m.spread), spread=nn.Parameter(torch.ones(C))),
        classes() | {"targets": torch.randn(B, C), "loss_fn": lambda out, y: ((out[0] - y) / out[1]).square().mean()},
    ),
    "values and indices": lambda: (gru(lambda m, x: m.rnn(x)[0].max(1), head=None), {"inputs": torch.randn(B, T, D)}),
    "characters within words": lambda: (
        words(
            lambda m, x: m.head(m.rnn(m.letters(m.embed(x.view(-1, 4)))[1].view(len(x), -1, D))[0]),
            letters=nn.GRU(D, D, batch_first=True),
        ),
        {"inputs": torch.randint(V, (B, T, 4)), "causal": True},
    ),
    "batch norm at each step": lambda: (
        words(
            lambda m, x: torch.stack([m.norm(each) for each in every(m, x).unbind(1)], 1),
            V,
            norm=nn.BatchNorm1d(V, affine=False),
        ),
        text(),
    ),
    "raw values, normalized, in eval mode": lambda: (
        gru(lambda m, x: last(m, m.norm(x.mT).mT), norm=nn.BatchNorm1d(D)).eval(),
        {"inputs": 15 * torch.randn(B, T, D)},
    ),
    "predictions fed back": lambda: (gru(forecast, outputs=D), {"inputs": torch.randn(B, T, D)}),
    "one-hot rows by scatter": lambda: (gru(scattered, V, V), text()),
    "a deep model that hardly responds": lambda: (
        gru(lambda m, x, n: m.head(m.rnn(packed(x, n))[1][0][-1]).sigmoid(), rnn=nn.LSTM(1, H, 4)),
        {"inputs": (torch.rand(B, T, 1) / 5, n := sentences()["lengths"]), "lengths": n},
    ),
    "data parallel": lambda: (nn.DataParallel(gru(last)), classes()),
    "inputs changed in place": lambda: (gru(lambda m, x: last(m, x.mul_(2))), classes()),
}
# Beyond those that lack their argument.
NOT_RUN = {
    "one sequence": {"batch_mixing"},
    "a head that starts at zero": {"batch_mixing", "cut_gradient", "reach"},
    "padded on the left": {"padding"},
    "fewer steps out than in": {"padding"},
    "NumPy on the way": {"cut_gradient", "reach"},
}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_model_is_tested_and_passes(name):
    model, given = HEALTHY[name]()
    report = rnnviz.check(model, **given)
    needed = {"padding": "lengths", "future_leak": "causal", "loss_shape": "loss_fn", "double_softmax": "loss_fn"}
    lacking = {test for test, argument in needed.items() if given.get(argument) is None}
    assert not report.flagged and set(report.not_run) - lacking == NOT_RUN.get(name, set()), report


def chunks(m, x):
    h = None
    for chunk in x.split(5, dim=1):
        h = m.rnn(chunk, None if h is None else h.detach())[1]
    return m.head(h[0])


def rewrapped(m, x):
    h = torch.zeros(len(x), H)
    for step in x.unbind(1):
        h = m.rnn(step, torch.autograd.Variable(h.data))
    return m.head(h)


def by_hand(start):
    """A hand-written cell under a mean over time. `start` gives each step's state from the one before."""

    def forward(m, x):
        states = [torch.zeros(len(x), H)]
        for step in x.unbind(1):
            states.append(torch.tanh(m.a(step) + m.b(start(states[-1]))))
        return torch.stack(states).mean(0)

    return Model(forward, a=nn.Linear(D, H), b=nn.Linear(H, H))


def overwrites(m, x):
    states = torch.zeros(T + 1, len(x), H)
    for t in range(x.shape[1]):
        states[t + 1] = m.rnn(x[:, t], states[t])
    return m.head(states[-1])


def two_directions(forward):
    return words(forward, rnn=nn.GRU(D, H, bidirectional=True, batch_first=True), head=nn.Linear(2 * H, C))


def zeroed(model):
    for parameter in model.parameters():
        nn.init.zeros_(parameter)
    return model


def padded_to(steps):
    given = sentences()
    return given | {"inputs": (F.pad(given["inputs"][0], (0, steps - T)), given["lengths"])}


def with_loss(loss_fn):
    return classes() | {"loss_fn": loss_fn}


FAULTY = {
    "batch_mixing: batch_first, with as many sequences as steps": lambda: (
        gru(last, rnn=nn.GRU(D, H)),
        {"inputs": torch.randn(T, T, D)},
    ),
    "batch_mixing: batch_first, with the final state": lambda: (
        gru(lambda m, x: m.head(m.rnn(x)[1][-1]), rnn=nn.GRU(D, H)),
        classes(),
    ),
    "batch_mixing: the last sequence for the last step": lambda: (
        gru(lambda m, x: m.head(m.rnn(x)[0][-1])),
        {"inputs": torch.randn(B, T, D)},
    ),
    "batch_mixing: no feature axis": lambda: (gru(lambda m, x: m.head(m.rnn(x)[0]), T), {"inputs": torch.randn(B, T)}),
    "batch_mixing: the output viewed as batch first": lambda: (
        words(lambda m, x: every(m, x.T).view(B, T, V), V, rnn=nn.GRU(D, H)),
        text(),
    ),
    "batch_mixing: scaled by the batch": lambda: (gru(lambda m, x: last(m, x / x.std())), classes()),
    "batch_mixing: batch_first, where the last step is all padding": lambda: (
        words(lambda m, x, _: last(m, m.embed(x)), rnn=nn.GRU(D, H)),
        padded_to(T + 1),
    ),
    "batch_mixing: batch_first, in a deep model that hardly responds": lambda: (
        Model(lambda m, x: last(m, x).sigmoid(), rnn=nn.LSTM(1, 64, 4), head=nn.Linear(64, 1)),
        {"inputs": torch.rand(B, T, 1) / 5},
    ),
    "cut_gradient: by hand, under pooling": lambda: (by_hand(torch.detach), classes()),
    "unused: a state reset at every step": lambda: (by_hand(torch.zeros_like), classes()),
    "unused: the first step": lambda: (gru(lambda m, x: m.head(m.rnn(x)[0][:, 0])), classes()),
    "in_place: states written into one tensor": lambda: (gru(overwrites, rnn=nn.GRUCell(D, H)), classes()),
    "padding: so long that the text is forgotten": lambda: (words(lambda m, x, _: last(m, m.embed(x))), padded_to(200)),
    "padding: the final state": lambda: (words(lambda m, x, _: m.head(m.rnn(m.embed(x))[1][0])), sentences()),
    "padding: the last step, after packing": lambda: (
        words(lambda m, x, n: m.head(pad_packed_sequence(m.rnn(packed(m.embed(x), n))[0], True)[0][:, -1])),
        sentences(),
    ),
    "padding: every step flattened": lambda: (
        words(lambda m, x, _: m.head(m.rnn(m.embed(x))[0].flatten(1)), head=nn.Linear(T * H, C)),
        sentences(),
    ),
    "padding: noise at each step": lambda: (
        words(lambda m, x, _: last(m, m.embed(x) + torch.randn(*x.shape, D))),
        sentences(),
    ),
    "future_leak: the mean of the whole input": lambda: (
        gru(lambda m, x: m.head(m.rnn(x - x.mean(1, keepdim=True))[0])),
        {"inputs": torch.randn(B, T, D), "causal": True},
    ),
    "future_leak: every size equal": lambda: (
        words(lambda m, x: every(m, x.flip(1)).flip(1), V),
        {"inputs": torch.randint(V, (V, V)), "causal": True},
    ),
    "cut_gradient: in chunks": lambda: (gru(chunks), classes()),
    "cut_gradient: in chunks shorter than the task": lambda: (gru(chunks), classes() | {"needs": 7}),
    "cut_gradient: a new Variable": lambda: (gru(rewrapped, rnn=nn.GRUCell(D, H)), classes()),
    "cut_gradient: before the head": lambda: (gru(lambda m, x: m.head(torch.tensor(m.rnn(x)[1][0]))), classes()),
    "unused: a trainable embedding under no_grad": lambda: (words(frozen), on_tokens()),
    "unused: a layer never called": lambda: (gru(last, spare=nn.Linear(2, 2)), classes()),
    "unused: a layer made in forward": lambda: (gru(lambda m, x: nn.Linear(C, C)(last(m, x))), classes()),
    "unused: a scaled Parameter": lambda: (
        gru(lambda m, x: m.rnn(x)[1][0] @ m.head, head=nn.Parameter(torch.randn(H, C)) * 0.1),
        classes(),
    ),
    "unused: the window as one step": lambda: (gru(lambda m, x: last(m, x.view(B, 1, -1)), T * D), classes()),
    "unused: the last step of reverse, packed": lambda: (
        two_directions(
            lambda m, x, n: m.head(pad_packed_sequence(m.rnn(packed(m.embed(x), n))[0])[0][n - 1, torch.arange(B)])
        ),
        sentences(),
    ),
    "unused: only the reverse state": lambda: (
        gru(lambda m, x: m.head(m.rnn(x)[1][-1]), rnn=nn.GRU(D, H, bidirectional=True, batch_first=True)),
        classes(),
    ),
    "unused: argmax in the loss": lambda: (
        gru(last),
        with_loss(lambda out, y: F.mse_loss(out.argmax(1).float(), y.float())),
    ),
    "loss_shape: it fails": lambda: (words(every, V), text() | {"loss_fn": nn.CrossEntropyLoss()}),
    "loss_shape: one class": lambda: (gru(last, outputs=1), classes() | {"targets": torch.zeros(B).long()}),
    "double_softmax: in a Sequential": lambda: (nn.Sequential(gru(last), nn.Softmax(1), nn.Dropout()), classes()),
    "double_softmax: by hand": lambda: (gru(lambda m, x: F.normalize(last(m, x).exp(), 1)), classes()),
    "double_softmax: logits for NLLLoss": lambda: (gru(last), with_loss(nn.NLLLoss())),
    "double_softmax: probabilities for NLLLoss": lambda: (
        nn.Sequential(gru(last), nn.Softmax(1)),
        with_loss(F.nll_loss),
    ),
    "input: a missing value": lambda: (gru(last), {"inputs": torch.randn(B, T, D).log()}),
    "input: raw counts": lambda: (gru(lambda m, x: last(m, x.float())), {"inputs": torch.randint(9000, (B, T, D))}),
    "overflow: a missing target": lambda: (
        gru(last),
        classes() | {"targets": torch.randn(B, C).log(), "loss_fn": F.mse_loss},
    ),
    "overflow: a root at 0": lambda: (gru(lambda m, x: (0 * last(m, x)).sqrt()), classes()),
    "weights: all zero": lambda: (zeroed(gru(last)), classes()),
    "reach: a window shorter than the task": lambda: (gru(last), classes() | {"needs": 3 * T}),
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_named_first(name):
    model, given = FAULTY[name]()
    report = rnnviz.check(model, **given)
    assert [finding.name for finding in report.flagged[:1]] == [name.partition(":")[0]], report


def test_truncation_that_covers_the_task_is_no_fault():
    assert not rnnviz.check(gru(chunks), **classes(), needs=4).flagged


def test_a_chaotic_network_is_not_blamed_for_rounding():
    model = gru(lambda m, x, n: m.head(m.rnn(packed(x, n))[1][0]), rnn=nn.RNN(D, 64), head=nn.Linear(64, C))
    nn.init.normal_(model.rnn.weight_hh_l0, std=0.5)
    lengths = torch.arange(B) * 7 + 51
    assert not rnnviz.check(model, (torch.randn(B, 100, D), lengths), lengths=lengths).flagged


def test_a_saturated_latch_has_no_gradient_but_is_not_cut():
    rnn = nn.RNN(1, 1, bias=False, batch_first=True)
    rnn.weight_ih_l0.data.fill_(1), rnn.weight_hh_l0.data.fill_(1000)
    model = Model(lambda m, x: m.rnn(x, torch.zeros(1, B, 1).requires_grad_().detach())[1][0] + x[:, -1], rnn=rnn)
    report = rnnviz.check(model, torch.randn(B, T, 1), needs=5)
    assert [finding.name for finding in report.flagged] == ["reach"]


def test_randomness_that_cannot_be_repeated_is_not_a_pass_or_a_fault():
    generator = torch.Generator()
    report = rnnviz.check(gru(lambda m, x: last(m, x + torch.randn(x.shape, generator=generator))), **classes())
    assert not report.flagged and "differs between two runs" in report.not_run["batch_mixing"]
