from rnnviz.core.page import Page, Preset, Slot
from rnnviz.lessons.workbench import own_files
from rnnviz.lessons.workbench.views import Settings
from rnnviz.prediction import fitting, streams

PROSE = """
**Train on your own data.** Under *Your files*, open a text or a series. The network learns to predict the next
character or value. The end of the data is held out, and scored beside a rival that needs no network: the best
n-gram up to order 5, or "the same as the last value". A network that does not beat its rival has learnt little.

**Open your own model.** Save it with `torch.save(model.state_dict(), "model.pt")`. Its architecture is worked out from
the names and shapes, and no code in the file runs. Give it the input that it had in training, scaled in the same way:
the diagnosis is measured on that input, and says where to look, not what is proven.

The example series is the Mackey–Glass model of a blood cell count, with noise. The student's network is the same one
on the same series, with one line of its preparation left out. The example text is random sentences, whose
closing marks depend on how they began.
"""
INSIDE = ("diagnosis", "gates", "gradient")
DATA = Slot(
    "data",
    "Data to train on",
    "A text of up to 2,000,000 characters, or a series as CSV or .npy with up to 200,000 rows.",
    own_files.read_data,
    {"source": "data"},
    ["training"],
    paste="Or paste a text or a column of numbers",
)
MODEL = Slot(
    "model",
    "A model to diagnose",
    "A state_dict or a checkpoint with an RNN, a GRU or an LSTM in it, as .pt, .pth or .safetensors.",
    own_files.read_model,
    {"source": "model"},
    INSIDE,
)
INPUT = Slot(
    "input",
    "Its input, in place of noise",
    "CSV or .npy with a row for each step, or token ids if there is an embedding. The first 1,000 steps are run.",
    own_files.read_input,
    {"source": "model"},
    INSIDE,
)

PAGE = Page(
    controls=["source", "cell", "hidden"],
    view_controls={"gradient": ["source", "cell", "forget_bias"]},
    presets=[
        Preset("A series", "Can it beat “the same as the last value”?"),
        Preset("A student's", "The same network, the same series. Does it learn?", {"source": "student"}),
        Preset("Its gates", "What are the student's gates doing?", {"source": "student"}, "gates"),
        Preset("Its diagnosis", "What did the student leave out?", {"source": "student"}, "diagnosis"),
        Preset("A text", "Can it beat a 5-gram?", {"source": "text", "hidden": 64, "updates": 300}),
    ],
    prose=PROSE,
    source=[streams.series_stream, fitting.baseline],
    slots=[[DATA], [MODEL, INPUT]],
    idle=Settings.idle,
)
