from rnnviz.core.page import Page
from rnnviz.lessons.memory import trials
from rnnviz.training import initialisers, tasks

PAGE = Page(
    controls=["steps", "task", "entrants"],
    view_controls={"lengths": ["task", "entrants", "layers"]},
    source=[tasks.Recall.windows, initialisers.set_chrono, initialisers.set_orthogonal, trials.solved_at],
)
