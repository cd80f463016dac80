"""Uploads are read in the pool, once each, and one at a time."""

import gc
import threading
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from rnnviz.core.uploads import NO_UPLOADS, Upload
from rnnviz.files import data_files
from rnnviz.files.questions import DataFile
from rnnviz.lessons.workbench import experiment as workbench
from rnnviz.lessons.workbench import own_files
from rnnviz.prediction import datasets, fitting
from rnnviz.serving import readings
from rnnviz.serving.readings import Read, Readings
from tests.serving.parts import PATIENCE, Work, compute
from tests.serving.test_watch import Gate

LEVELS = [step * 7 % 11 for step in range(100)]
TABLE = ("Other,Level\n" + "".join(f"{step % 3}.5,{level}.0\n" for step, level in enumerate(LEVELS))).encode()


def unchanged(upload, others):
    return upload


def started(pool, reader, upload):
    visitor = Readings(pool)
    visitor.add("data", reader, upload)
    return visitor, visitor.advance(NO_UPLOADS)


def read(pool, reader, upload):
    pool.release()
    visitor, outcome = started(pool, reader, upload)
    return outcome or visitor.advance(NO_UPLOADS, PATIENCE)


def held_at(gate):
    return lambda upload, others: gate() or upload


@pytest.mark.parametrize("name", ["levels.csv", "levels.txt"])
def test_a_table_is_decoded_and_parsed_once_in_the_pool_whatever_columns_are_chosen(pool, monkeypatch, name):
    calls = []

    def noted(function):
        return lambda *given: calls.append((function.__name__, threading.current_thread().name)) or function(*given)

    for function in (data_files._decoded, data_files._read_table):
        monkeypatch.setattr(data_files, function.__name__, noted(function))
    asked = read(pool, own_files.read_data, Upload(name, DataFile(TABLE))).upload
    assert asked.asks[0].choices == ["Other", "Level"] and asked.value is None
    for column, values in {"Other": np.arange(100) % 3 + 0.5, "Level": LEVELS}.items():
        upload = read(pool, own_files.read_data, replace(asked, answers={"column": column})).upload
        assert upload.value.name == column
        assert data_files.read_series(upload.content, column).values.tolist() == list(values)
    assert sorted(calls) == [("_decoded", "pool"), ("_read_table", "pool")]


@pytest.mark.parametrize("size", [100, 24_000_000])
def test_uploads_take_turns_and_a_slider_is_answered_meanwhile(new_pool, size):
    pool, gates, content = new_pool(workers=2), [Gate() for _ in range(3)], bytes(size)
    visitors = [started(pool, held_at(gates[0]), Upload("first", content))[0]]
    gates[0].hold(pool)
    visitors += [started(pool, held_at(gate), Upload("later", content))[0] for gate in gates[1:]]
    for move in range(20):
        assert not compute(pool, "lecturer", Work(f"move {move}")).failed
    assert [gate.reached.is_set() for gate in gates] == [True, False, False]
    for gate in gates:
        gate.opened.set()
    assert [visitor.advance(NO_UPLOADS, PATIENCE).upload.name for visitor in visitors] == ["first", "later", "later"]


def test_a_file_that_is_replaced_while_it_is_read_never_shows(pool):
    gate = Gate()
    visitor, _ = started(pool, held_at(gate), Upload("old", b"1"))
    gate.hold(pool)
    visitor.add("data", unchanged, Upload("new", b"2"))
    gate.opened.set()
    assert visitor.advance(NO_UPLOADS, PATIENCE).upload.name == "new"
    assert visitor.advance(NO_UPLOADS) is None and not visitor.stalled


def test_an_upload_waits_while_the_queue_is_full(new_pool):
    pool, gate = new_pool(queue=1), Gate()
    first, _ = started(pool, held_at(gate), Upload("first", b"1"))
    gate.hold(pool)
    second, outcome = started(pool, unchanged, Upload("second", b"2"))
    assert outcome is None and second.stalled
    gate.opened.set()
    assert [each.advance(NO_UPLOADS, PATIENCE).upload.name for each in (first, second)] == ["first", "second"]


def test_a_bad_file_is_refused_by_name_and_the_next_is_read(pool, caplog):
    def broken(upload, others):
        raise KeyError(upload.name)

    name = "private.csv"
    assert read(pool, own_files.read_data, Upload(name, b"")).refusal == f"`{name}`: The file is empty."
    assert "could not be read" in read(pool, broken, Upload(name, b"1")).refusal
    assert "KeyError" in caplog.text and name not in caplog.text
    assert read(pool, unchanged, Upload(name, b"1")).upload


def test_a_file_that_the_memory_limit_has_no_room_for_is_refused(new_pool):
    outcome = read(new_pool(memory_mb=100), unchanged, Upload("large", bytes(24_000_000)))
    assert outcome.upload is None and "no room" in outcome.refusal


def test_all_visitors_large_files_share_a_limit_and_small_ones_always_fit(pool, monkeypatch):
    monkeypatch.setattr(readings, "_held", type(readings._held)())
    monkeypatch.setattr(readings, "MOST_HELD_BYTES", 2_500_000)
    pool.release()
    visitors = [Readings(pool) for _ in range(3)]
    for visitor in visitors[:2]:
        visitor.add("data", unchanged, Upload("large", bytes(1_200_000)))
    with pytest.raises(ValueError, match="no room"):
        visitors[2].add("data", unchanged, Upload("large", bytes(1_200_000)))
    visitors[2].add("data", unchanged, Upload("small", bytes(400_000)))
    visitors[0].drop("data")
    gc.collect()
    visitors[2].add("model", unchanged, Upload("large", bytes(800_000)))


def traced_peak(part):
    tracemalloc.start()
    try:
        return [value for _, value in part.compute()][-1], tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_reading_short_cells_and_counting_random_n_grams_stay_within_their_estimates():
    """These two take the most memory for their size."""
    table = Upload("a.csv", DataFile(b"12,34,56,78,90,11,22,33,44,55\n" * 5000))
    data_files.read_series(b"1\n2\n3")  # loads pandas, which a server does once
    reading = Read(own_files.read_data, table, NO_UPLOADS)
    asked, peak = traced_peak(reading)
    assert asked.waiting and peak + 3 * asked.size < reading.memory.working  # tracemalloc misses Arrow's copies
    assert asked.size - len(table.content) < reading.memory.kept

    text = np.random.default_rng(0).integers(32, 127, 200_000, np.uint8).tobytes()
    parts = workbench.training(workbench.Repeated(), datasets.read("a.txt", text)).parts
    counting = next(part for part in parts if getattr(part, "function", None) is fitting.baseline)
    assert counting.memory.working / 2 < traced_peak(counting)[1] < counting.memory.working
