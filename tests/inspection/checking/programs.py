"""Small programs with a bug that people report. With `bug` off, each is its own healthy twin.

The line to blame ends in `# here`.
"""

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

B, T, D, H, V, C = 8, 10, 3, 12, 9, 4  # sequences, steps, inputs, hidden units, tokens, classes


def series():
    x = torch.randn(B, T, D)
    return {"inputs": x, "targets": x[:, -3:, 0].sum(1), "loss_fn": nn.MSELoss()}


def classes():
    x = torch.randn(B, T, D)
    return {"inputs": x, "targets": (x[:, -1, 0] > 0) + 2 * (x[:, -2, 1] > 0), "loss_fn": nn.CrossEntropyLoss()}


def sentences():
    lengths = torch.randint(2, T, (B,))
    lengths[3] = T
    x = torch.randint(1, V, (B, T)) * (torch.arange(T) < lengths[:, None])
    return {"inputs": (x, lengths), "targets": x[:, 0] % C, "loss_fn": nn.CrossEntropyLoss(), "lengths": lengths}


def by_step(logits, targets):
    return F.cross_entropy(logits.flatten(0, -2), targets.flatten())


def tags():
    given = sentences()
    x = given["inputs"][0]
    return given | {"targets": torch.where(x > 0, x % C, -100), "loss_fn": by_step}


def text():
    tokens = (torch.randint(V, (B, 1)) + torch.randint(1, 3, (B, T + 1)).cumsum(1)) % V
    return {"inputs": tokens[:, :-1], "targets": tokens[:, 1:], "loss_fn": by_step, "causal": True}


def packed(x, lengths):
    return pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)


PROGRAMS = []


class Program(nn.Module):
    def __init_subclass__(cls, finding, data):
        cls.finding, cls.data = finding, staticmethod(data)
        PROGRAMS.append(cls)

    def __init__(self, bug):
        super().__init__()
        self.bug = bug
        for name, layer in self.layers().items():
            setattr(self, name, layer)

    def arguments(self):
        return self.data()


class ForgottenBatchFirst(Program, finding="batch_mixing", data=classes):
    def layers(self):
        return {"lstm": nn.LSTM(D, H, 2, dropout=0.3, batch_first=not self.bug), "head": nn.Linear(H, C)}

    def forward(self, x):
        out, _ = self.lstm(x)  # here
        return self.head(out[:, -1])


class ViewForTranspose(Program, finding="batch_mixing", data=series):
    def layers(self):
        return {"rnn": nn.RNN(D, H), "head": nn.Linear(H, 1)}

    def forward(self, x):
        x = x.view(x.shape[1], len(x), D) if self.bug else x.transpose(0, 1)  # here
        return self.head(self.rnn(x)[0][-1])[:, 0]


class ViewOfTwoDirections(Program, finding="batch_mixing", data=sentences):
    def layers(self):
        return {"embed": nn.Embedding(V, D), "gru": nn.GRU(D, H, bidirectional=True), "head": nn.Linear(2 * H, C)}

    def forward(self, x, lengths):
        _, h = self.gru(packed(self.embed(x), lengths))
        return self.head(h.view(len(x), -1) if self.bug else torch.cat([h[0], h[1]], 1))  # here


class SoftmaxOverTheBatch(Program, finding="batch_mixing", data=classes):
    def layers(self):
        return {"gru": nn.GRU(D, H, batch_first=True), "score": nn.Linear(H, 1), "head": nn.Linear(H, C)}

    def forward(self, x):
        out, _ = self.gru(x)
        weights = self.score(out).softmax(0 if self.bug else 1)  # here
        return {"attention": weights, "logits": self.head((weights * out).sum(1))}

    def arguments(self):
        return classes() | {"loss_fn": lambda output, targets: F.cross_entropy(output["logits"], targets)}


class NeverUnsorted(Program, finding="batch_mixing", data=sentences):
    def layers(self):
        return {"embed": nn.Embedding(V, D), "lstm": nn.LSTM(D, H), "head": nn.Linear(H, C)}

    def forward(self, x, lengths):
        lengths, order = lengths.sort(descending=True)  # here
        _, (h, _) = self.lstm(pack_padded_sequence(self.embed(x[order]), lengths, batch_first=True))
        return self.head(h[0] if self.bug else h[0][order.argsort()])


class LastStepIsPadding(Program, finding="padding", data=sentences):
    def layers(self):
        lstm, head = nn.LSTM(D, H, batch_first=True), nn.Sequential(nn.BatchNorm1d(H), nn.Dropout(), nn.Linear(H, C))
        return {"embed": nn.Embedding(V, D, padding_idx=0), "lstm": lstm, "head": head}

    def forward(self, x, lengths):
        out, _ = self.lstm(self.embed(x))
        return self.head(out[:, -1] if self.bug else out[torch.arange(len(x)), lengths - 1])  # here


class UnpackedTagger(Program, finding="padding", data=tags):
    def layers(self):
        lstm = nn.LSTM(D, H, bidirectional=True, batch_first=True)
        return {"embed": nn.Embedding(V, D, padding_idx=0), "lstm": lstm, "head": nn.Linear(2 * H, C)}

    def forward(self, x, lengths):
        x = F.dropout(self.embed(x), 0.2, self.training)
        out, _ = self.lstm(x if self.bug else packed(x, lengths))  # here
        return self.head(out if self.bug else pad_packed_sequence(out, batch_first=True)[0])


class MeanOverPadding(Program, finding="padding", data=sentences):
    def layers(self):
        return {"embed": nn.Embedding(V, D), "gru": nn.GRU(D, H), "head": nn.Linear(H, C)}

    def forward(self, x, lengths):
        out, _ = pad_packed_sequence(self.gru(packed(self.embed(x), lengths))[0], batch_first=True)
        return self.head(out.mean(1) if self.bug else out.sum(1) / lengths[:, None])  # here


class UnmaskedAttention(Program, finding="padding", data=sentences):
    """The twin knows its padding by the token id, and not by the lengths."""

    def layers(self):
        gru = nn.GRU(D, H, batch_first=True)
        return {"embed": nn.Embedding(V, D), "gru": gru, "score": nn.Linear(H, 1), "head": nn.Linear(H, C)}

    def forward(self, x, _):
        out, _ = self.gru(self.embed(x))
        scores = self.score(out) if self.bug else self.score(out).masked_fill(x[..., None] == 0, -torch.inf)
        return self.head((scores.softmax(1) * out).sum(1))  # here


class LossOverPadding(Program, finding="padding", data=tags):
    def layers(self):
        return {"embed": nn.Embedding(V, D), "rnn": nn.RNN(D, H, batch_first=True), "head": nn.Linear(H, C)}

    def forward(self, x, _):
        return self.head(self.rnn(self.embed(x))[0]).flatten(0, 1)

    def arguments(self):
        given = tags()
        targets = given["targets"].clamp(min=0) if self.bug else given["targets"]
        return given | {"targets": targets.flatten(), "loss_fn": nn.CrossEntropyLoss()}


class BidirectionalLanguageModel(Program, finding="future_leak", data=text):
    def layers(self):
        lstm = nn.LSTM(D, H, bidirectional=self.bug, batch_first=True)
        return {"embed": nn.Embedding(V, D), "lstm": lstm, "head": nn.Linear(H * (1 + self.bug), V)}

    def forward(self, x):
        out, state = self.lstm(self.embed(x))  # here
        return self.head(out), state

    def arguments(self):
        return text() | {"loss_fn": lambda output, targets: by_step(output[0], targets)}


class CentredConvolution(Program, finding="future_leak", data=text):
    def layers(self):
        convolution, norm = nn.Conv1d(V, D, 3, padding=int(self.bug)), nn.BatchNorm1d(D)
        return {"convolution": convolution, "norm": norm, "gru": nn.GRU(D, H), "head": nn.Linear(H, V)}

    def forward(self, x):
        x = F.one_hot(x, V).float().transpose(1, 2)
        x = self.convolution(x if self.bug else F.pad(x, (2, 0)))  # here
        return self.head(self.gru(self.norm(x).permute(2, 0, 1))[0]).transpose(0, 1)


class UnshiftedTargets(Program, finding="future_leak", data=text):
    """Time first, and it keeps its state from one batch to the next."""

    def layers(self):
        return {"embed": nn.Embedding(V, D), "gru": nn.GRU(D, H), "head": nn.Linear(H, V), "state": None}

    def forward(self, x):
        out, self.state = self.gru(self.embed(x), None if self.state is None else self.state.detach())
        return self.head(out).view(-1, V)

    def arguments(self):
        given = text()
        x, y = given["inputs"].T, given["targets"].T
        return given | {"inputs": x, "targets": x if self.bug else y, "batch_first": False}


class DetachedAtEveryStep(Program, finding="cut_gradient", data=series):
    def layers(self):
        return {"gates": nn.Linear(D + H, 2 * H), "candidate": nn.Linear(D + H, H), "head": nn.Linear(H, 1)}

    def forward(self, x):
        h = x.new_zeros(len(x), H)
        for step in x.unbind(1):
            h = h.detach() if self.bug else h  # here
            reset, update = self.gates(torch.cat([step, h], 1)).sigmoid().chunk(2, 1)
            h = update * h + (1 - update) * self.candidate(torch.cat([step, reset * h], 1)).tanh()
        return self.head(h).squeeze(1)


class DataOfTheState(Program, finding="cut_gradient", data=text):
    def layers(self):
        return {"embed": nn.Embedding(V, D), "cell": nn.LSTMCell(D, H), "head": nn.Linear(H, V)}

    def forward(self, x):
        state, outputs = None, []
        for t in range(x.shape[1]):
            h, c = self.cell(self.embed(x[:, t]), state)
            state = (h.data, c.data) if self.bug else (h, c)  # here
            outputs.append(self.head(h))
        return torch.stack(outputs, 1)


class DetachedUnderPooling(Program, finding="cut_gradient", data=classes):
    def layers(self):
        return {"cell": nn.GRUCell(D, H), "head": nn.Linear(H, C)}

    def forward(self, x):
        states = [x.new_zeros(len(x), H)]
        for step in x.unbind(1):
            states.append(self.cell(step, states[-1].detach() if self.bug else states[-1]))  # here
        return self.head(torch.stack(states).amax(0) + torch.stack(states).mean(0))


class LastStepOfReverse(Program, finding="unused", data=classes):
    def layers(self):
        return {"lstm": nn.LSTM(D, H, 2, bidirectional=True, batch_first=True), "head": nn.Linear(2 * H, C)}

    def forward(self, x):
        out, (h, _) = self.lstm(x)
        return self.head(out[:, -1, :] if self.bug else torch.cat([h[-2], h[-1]], 1))  # here


class StateOfTheFirstLayer(Program, finding="unused", data=series):
    def layers(self):
        return {"gru": nn.GRU(D, H, 2, batch_first=True), "head": nn.Linear(H, 1)}

    def forward(self, x):
        _, h = self.gru(x)
        return self.head(h[0 if self.bug else -1]).flatten()  # here


class LayersInAList(Program, finding="unused", data=classes):
    def layers(self):
        stack = [nn.RNN(size, H, nonlinearity="relu", batch_first=True) for size in (D, H)]
        return {"stack": stack if self.bug else nn.ModuleList(stack), "head": nn.Linear(H, C)}

    def forward(self, x):
        for layer in self.stack:
            x, _ = layer(x)  # here
        return self.head(x[:, -1])


class StateNotPassedOn(Program, finding="unused", data=series):
    def layers(self):
        return {"cell": nn.RNNCell(D, H), "head": nn.Linear(H, 1)}

    def forward(self, x):
        h = None
        for step in x.unbind(1):
            h = self.cell(step) if self.bug else self.cell(step, h)  # here
        return self.head(h)[:, 0]


class ColumnAgainstRow(Program, finding="loss_shape", data=series):
    def layers(self):
        return {"lstm": nn.LSTM(D, H, batch_first=True), "head": nn.Linear(H, 1)}

    def forward(self, x):
        prediction = self.head(self.lstm(x)[0][:, -1])
        return prediction if self.bug else prediction.squeeze(-1)


class BroadcastByHand(ColumnAgainstRow, finding="loss_shape", data=series):
    def arguments(self):
        return series() | {"loss_fn": lambda prediction, y: ((y - prediction) ** 2).mean()}  # here


class SoftmaxBeforeCrossEntropy(Program, finding="double_softmax", data=text):
    def layers(self):
        return {"embed": nn.Embedding(V, H), "recurrent": nn.Linear(H, H), "head": nn.Linear(H, V)}

    def forward(self, x):
        states = [torch.zeros(len(x), H)]
        for step in self.embed(x).unbind(1):
            states.append(torch.tanh(step + self.recurrent(states[-1])))
        logits = self.head(torch.stack(states[1:], 1))
        return F.softmax(logits, -1) if self.bug else F.log_softmax(logits, -1)  # here


class SigmoidBeforeLogitLoss(Program, finding="double_softmax", data=classes):
    def layers(self):
        return {"gru": nn.GRU(D, H, batch_first=True), "head": nn.Linear(H, 1)}

    def forward(self, x):
        return torch.sigmoid(self.head(self.gru(x)[1][0])).squeeze(1)  # here

    def arguments(self):
        given = classes()
        loss_fn = nn.BCEWithLogitsLoss() if self.bug else nn.BCELoss()
        return given | {"targets": (given["targets"] % 2).float(), "loss_fn": loss_fn}


class RawPrices(Program, finding="input", data=series):
    """The twin gets the same raw numbers, and normalizes them itself."""

    def layers(self):
        norm = nn.Identity() if self.bug else nn.BatchNorm1d(D)
        return {"norm": norm, "lstm": nn.LSTM(D, H, batch_first=True), "head": nn.Linear(H, 1)}

    def forward(self, x):
        out, _ = self.lstm(self.norm(x.mT).mT)  # here
        return self.head(out[:, -1, :]).view(-1)

    def arguments(self):
        given = series()
        return given | {"inputs": 3000 + 200 * given["inputs"]}


class ShutForgetGate(Program, finding="reach", data=series):
    def layers(self):
        lstm = nn.LSTM(D, H, batch_first=True)
        lstm.bias_hh_l0.data[H : 2 * H] += 0 if self.bug else 4
        return {"lstm": lstm, "head": nn.Linear(H, 1)}

    def forward(self, x):
        return self.head(self.lstm(x)[1][0][0])[:, 0]  # here

    def arguments(self):
        x = torch.randn(B, 60, D)
        return series() | {"inputs": x, "targets": x[:, 9, 0], "needs": 50}


class DivergedWeights(Program, finding="weights", data=series):
    def layers(self):
        rnn = nn.RNN(D, H, batch_first=True)
        rnn.weight_hh_l0.data[0, 0] *= torch.nan if self.bug else 1
        return {"rnn": rnn, "head": nn.Linear(H, 1)}

    def forward(self, x):
        return self.head(self.rnn(x)[1][0])[:, 0]
