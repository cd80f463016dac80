"""The course's tables for the scalar recurrence, as text so that each figure keeps its printed digits."""

from collections.abc import Iterator

from rnnviz.core.checks import Check, same_digits
from rnnviz.lessons.scalar import experiment
from rnnviz.lessons.scalar.experiment import Settings, run

SCALAR_STEPS = (5, 20, 50)
SCALAR_LINEAR = {  # w: ∂h_T/∂h_1
    0.5: ("0.0625", "1.907e-06", "1.776e-15"),
    0.9: ("0.6561", "1.351e-01", "5.726e-03"),
    1.0: ("1.0000", "1.000e+00", "1.000e+00"),
    1.1: ("1.4641", "6.116e+00", "1.067e+02"),
    2.0: ("16.0000", "5.243e+05", "5.629e+14"),
}
SCALAR_NOTES = {(0.5, 5): "0.03125", (1.5, 5): "7.59", (1.5, 20): "3325"}  # (w, T): ∂h_T/∂h_0
SCALAR_TANH = {  # (w, skip): |∂h_T/∂h_0|; the last row is measured
    (0.9, 0): ("0.3031", "1.066e-02", "1.823e-04"),
    (1.1, 50): ("1.3783", "4.979e-02", "1.477e-03"),
    (2.0, 100): ("5.1259", "1.806e-12", "4.013e-36"),
    (1.0, 0): ("0.4277", "9.636e-03", "1.199e-03"),
}


def scalar_checks() -> Iterator[Check]:
    for w, row in SCALAR_LINEAR.items():
        for steps, expected in zip(SCALAR_STEPS, row, strict=True):
            gradient = run(Settings(w=w, steps=steps)).log10_gradient
            yield same_digits(f"scalar linear w={w} T={steps}, from h_1", expected, 10 ** gradient[-2])
    for (w, steps), expected in SCALAR_NOTES.items():
        gradient = run(Settings(w=w, steps=steps)).log10_gradient
        yield same_digits(f"scalar linear w={w} T={steps}, from h_0", expected, 10 ** gradient[-1])
    for (w, skip), row in SCALAR_TANH.items():
        for steps, expected in zip(SCALAR_STEPS, row, strict=True):
            gradient = experiment.run(
                experiment.Settings(w=w, steps=steps, activation="tanh", skip=skip)
            ).log10_gradient
            yield same_digits(f"scalar tanh w={w} T={steps}, from h_0", expected, 10 ** gradient[-1])


CHECKS = {10: scalar_checks}
