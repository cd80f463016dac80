"""The course's table of gradients, and figures measured with plain PyTorch. Text keeps their printed digits."""

from collections.abc import Iterator

from rnnviz.core.checks import Check, same_digits
from rnnviz.lessons.flow import experiment

FlowLine = tuple[str, float | None]  # cell, forget bias
FLOW_STEPS = (5, 10, 20, 40, 80)
FLOW: dict[FlowLine, tuple[str, ...]] = {  # ‖∂ sum(h_T)/∂x_1‖₂
    ("rnn", None): ("9.51e-02", "2.06e-03", "2.86e-07", "4.71e-14", "5.47e-29"),
    ("lstm", None): ("1.13e-01", "9.79e-03", "3.54e-05", "1.64e-09", "5.27e-18"),
    ("lstm", 2.0): ("4.62e-01", "2.76e-01", "1.54e-01", "3.48e-02", "3.12e-03"),
}
FLOW_MEASURED: dict[FlowLine, dict[int, str]] = {
    ("gru", None): {5: "1.32e-01", 40: "5.98e-09", 80: "1.37e-17"},
    ("lstm", -1.0): {5: "2.29e-02", 40: "2.51e-17", 80: "9.79e-34"},
    ("lstm", 3.0): {5: "5.95e-01", 40: "2.41e-01", 80: "3.35e-01"},
}
FLOW_LOG10_AT_1000: dict[FlowLine, str] = {
    ("rnn", None): "-366.06",
    ("lstm", None): "-217.85",
    ("lstm", 2.0): "-26.89",
    ("gru", None): "-205.26",
    ("lstm", -1.0): "-413.42",
    ("lstm", 3.0): "-6.28",
}
FLOW_LOSS_ON_ALL_AT_80: dict[FlowLine, str] = {("rnn", None): "4.102", ("lstm", None): "1.449", ("lstm", 2.0): "6.773"}


def flow_checks() -> Iterator[Check]:
    def check(line: FlowLine, steps: int, expected: str, loss: str = "last", as_log10: bool = False) -> Check:
        cell, bias = line
        settings = experiment.Settings.checked({"cell": cell, "forget_bias": bias, "steps": steps, "loss": loss})
        log10 = experiment.plan(settings).run().log10_input_gradient[0]
        what = f"flow {cell}{f' bias={bias:g}' if bias else ''} T={steps} loss={loss}{', log10' * as_log10}"
        return same_digits(what, expected, log10 if as_log10 else 10**log10)

    printed = {line: dict(zip(FLOW_STEPS, row, strict=True)) for line, row in FLOW.items()}
    for line, by_steps in (printed | FLOW_MEASURED).items():
        for steps, expected in by_steps.items():
            yield check(line, steps, expected)
        yield check(line, 1000, FLOW_LOG10_AT_1000[line], as_log10=True)
    for line, expected in FLOW_LOSS_ON_ALL_AT_80.items():
        yield check(line, 80, expected, loss="all")


CHECKS = {20: flow_checks}
