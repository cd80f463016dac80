"""Figures that students have on paper, and figures measured independently of this code.

They are drawn beside computed values and checked by `rnnviz reproduce`. No result is taken from here.
Exact figures are text, so that each keeps the digits that it was printed with.
"""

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

TRUNCATION = {2: 0.315, 4: 0.320, 8: 0.775, 16: 0.999}  # window: accuracy of the course's one seed
TRUNCATION_BANDS = {  # window: 10th and 90th percentile of 100 seeds
    2: (0.23, 0.31),
    4: (0.26, 0.34),
    5: (0.36, 0.50),
    6: (0.49, 0.65),
    8: (0.67, 0.84),
    12: (0.93, 0.98),
    16: (0.97, 1.00),
}

CLIPPED_LOSS_BY_HUNDREDS = (45.3, 35.3, 32.8, 34.6)  # medians, of the course's one seed
CLIPPED_LARGEST_NORM = 7806
CLIPPED_LOSS_BAND = (32.5, 40.2)  # the median of the last hundred updates: its range over 40 seeds
CLIPPED_LARGEST_NORM_BAND = (1_600, 380_000)
LSTM_LOSS_BANDS = {1.0: (17, 19), None: (51, 64)}  # clip: the loss of the last hundred updates, over 6 seeds
