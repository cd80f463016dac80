from rnnviz.core.page import Page, Preset
from rnnviz.lessons.memory import trials
from rnnviz.training import initialisers, tasks

PROSE = """
Eight networks of the same width learn one task from the same batches. In each task the answer depends on an input a
known distance back, and the loss of the best blind guess can be worked out on paper. A curve on that line has learned
nothing about the past.

The handout prescribes an LSTM for a short memory, but gates alone are not enough. As PyTorch builds an LSTM, its
forget gates start near 0.5, so its gradient fades about as fast as the plain RNN's, and it does not learn to recall
the first of 20 symbols. Nor does the GRU, while the plain RNN does on some seeds. What helps is a start that lets the
gradient through: a high **forget bias**; **chrono** biases, which spread the units' forgetting times up to the length
of the sequence; or an **orthogonal** W_hh.

Adding is another matter. The network must pick out the marked numbers and keep them exactly, which is what gates
are for: at length 20 every gated cell learns it, and neither RNN does.

The **CNN** has no recurrence. It learns quickly what lies in its receptive field, and can never learn what lies
outside. **Attention** reaches every position in one hop. The race counts updates, not seconds or weights.
"""

PAGE = Page(
    controls=["steps", "task", "entrants"],
    view_controls={"lengths": ["task", "entrants", "layers"]},
    presets=[
        Preset("Recall 20", "Who can name the first of 20 symbols?"),
        Preset("Why", "Untrained, whose gradient reaches the start?", view="gradient"),
        Preset("Deeper CNN", "Does a fifth layer rescue the CNN?", {"layers": 5, "entrants": "parallel"}),
        Preset("Recall 50", "Who is left at 50 symbols?", {"steps": 50}),
        Preset("Adding", "Do the same networks win at adding?", {"task": "adding"}),
        Preset("Copy", "Who can repeat a message?", {"task": "copy", "steps": 10, "updates": 1500}),
        Preset("Every length", "How far does each entrant get?", view="lengths"),
    ],
    prose=PROSE,
    source=[tasks.Recall.windows, initialisers.set_chrono, initialisers.set_orthogonal, trials.solved_at],
)
