import os
import threading
import time

import pytest

from binshift.core import threads
from binshift.core.threads import available_threads, map_threads


@pytest.fixture(autouse=True)
def eight_cores(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 8)
    monkeypatch.setattr(threads, "CGROUPS", tmp_path)
    monkeypatch.setattr(threads, "_limit", None)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


def test_the_tightest_limit_holds(monkeypatch, tmp_path):
    for quota, expected in [("max 100000", 8), ("550000 100000", 6)]:
        (tmp_path / "cpu.max").write_text(quota)
        assert available_threads() == expected
    for asked, expected in [("", 6), ("0", 6), ("many", 6), ("64", 6), ("4,2", 4)]:
        monkeypatch.setenv("OMP_NUM_THREADS", asked)
        assert available_threads() == expected
    threads.limit_threads(1)
    assert set(map_threads(lambda _: threading.get_ident(), range(9))) == {threading.get_ident()}


def test_results_keep_their_order_and_workers_do_not_nest():
    def work(number):
        time.sleep(number % 3 / 1000)
        return number, available_threads()

    assert list(map_threads(work, range(50))) == [(number, 1) for number in range(50)]


def test_little_is_drawn_ahead_and_no_thread_is_left():
    before, numbers = threading.active_count(), iter(range(1000))
    results = map_threads(abs, numbers)
    assert next(results) == 0
    results.close()
    assert next(numbers) < 20
    assert threading.active_count() == before


def test_an_error_comes_in_its_place():
    results = map_threads(lambda n: 1 / n, [1, 0, 1])
    assert next(results) == 1
    with pytest.raises(ZeroDivisionError):
        next(results)
