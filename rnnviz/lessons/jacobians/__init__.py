from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Jacobians",
    "What changes when the weight is a matrix?",
    "Eigenvalues, singular values, and a bound that permits more than it promises.",
    live=("gain",),
)
