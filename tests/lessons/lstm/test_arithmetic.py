import pytest

from tests.lessons.worked import check_equations


def settings(rng):
    gates = {f"{name}_gate": rng.integers(101) / 100 for name in ("forget", "input", "output", "update")}
    values = {name: rng.integers(-20, 21) / 20 for name in ("candidate", "c_prev", "h_prev")}
    return gates | values | {"steps": rng.integers(2, 8), "w": rng.integers(1, 61) / 20, "seed": rng.integers(99)}


@pytest.mark.parametrize(("view", "fewest"), [("cell", 2), ("highway", 2), ("gru", 1)])
def test_the_printed_sums_work_out(view, fewest):
    check_equations("lstm", view, settings, 25, fewest)
