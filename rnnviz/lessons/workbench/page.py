from rnnviz.core.page import Page, Slot
from rnnviz.lessons.workbench import own_files
from rnnviz.lessons.workbench.views import Settings
from rnnviz.prediction import fitting, streams

INSIDE = ("diagnosis", "gates", "gradient")
DATA = Slot(
    "data",
    "Data to train on",
    "A text of up to 2,000,000 characters, or a series as CSV, .xlsx or .npy with up to 200,000 rows.",
    own_files.read_data,
    {"source": "data"},
    ["training", "predictions"],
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
    "CSV, .xlsx or .npy with a row for each step, or token ids for an embedding. The first 1,000 steps are run.",
    own_files.read_input,
    {"source": "model"},
    INSIDE,
)

PAGE = Page(
    controls=["source", "cell", "hidden"],
    view_controls={"gradient": ["source", "forget_bias"]},
    source=[streams.series_stream, fitting.baseline],
    slots=[[DATA], [MODEL, INPUT]],
    idle=Settings.idle,
)
