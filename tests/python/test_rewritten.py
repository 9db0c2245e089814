"""A trace whose file is rewritten while it is open gives its old answers or an error, and never a crash."""

import os
import threading

import numpy as np
import pytest

import gputrace

SMALL = 1000
LARGE = 17 << 20  # as f32, more than the 64 MiB that are copied


def save(path, value, count):
    np.save(path, np.full(count, value, np.float32))


def test_a_small_file_keeps_the_answers_that_it_had(tmp_path):
    path = tmp_path / "a.npy"
    save(path, 1, SMALL)
    trace = gputrace.open(path)
    save(path, 2, SMALL)
    os.truncate(path, 0)
    assert trace.entries()["value"].sum() == SMALL


@pytest.mark.parametrize("count", [0, LARGE, LARGE + 1])
def test_a_large_file_gives_an_error(tmp_path, count):
    path = tmp_path / "a.npy"
    save(path, 1, LARGE)
    trace = gputrace.open(path)
    save(path, 2, count)
    with pytest.raises(gputrace.Error, match="a.npy was rewritten while it was open"):
        trace.summary()


def test_a_large_file_that_is_cut_in_the_middle_of_a_call_gives_an_error_at_the_next(tmp_path):
    path = tmp_path / "a.npy"
    save(path, 1, LARGE)
    trace = gputrace.open(path)
    cutter = threading.Timer(0.01, os.truncate, [path, 0])
    cutter.start()
    with pytest.raises(gputrace.Error, match="rewritten"):
        while True:
            trace.summary()
    cutter.join()


def test_a_large_file_that_is_replaced_by_a_rename_stays_open(tmp_path):
    path = tmp_path / "a.npy"
    save(path, np.nan, LARGE)
    trace = gputrace.open(path)
    save(tmp_path / "b.npy", 2, SMALL)
    os.replace(tmp_path / "b.npy", path)
    assert len(trace.entries("x < 5")["value"]) == 5
