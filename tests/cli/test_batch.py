import multiprocessing
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from binshift.batch import map_inputs
from binshift.errors import BinshiftError


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_keep_their_order_and_failures_their_place(jobs):
    def work(number):
        if number == 3:
            raise FileNotFoundError(2, "No such file", "3.wav")
        return number**2

    outcomes = list(map_inputs(work, range(500), jobs))
    assert str(outcomes.pop(3)) == "3.wav: No such file"
    assert outcomes == [number**2 for number in range(500) if number != 3]


def test_jobs_are_other_processes():
    assert os.getpid() not in map_inputs(lambda _: os.getpid(), range(4), 2)


def test_a_killed_job_is_an_error_not_a_hang():
    with pytest.raises(BinshiftError, match="a job was killed"):
        list(map_inputs(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(2), 2))


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_stopping_early_ends_the_jobs_quietly():
    outcomes = map_inputs(time.sleep, [0] + [600] * 20, 2)
    next(outcomes)
    outcomes.close()
    assert not multiprocessing.active_children()


def test_a_process_started_meanwhile_is_left_alone():
    outcomes = map_inputs(abs, range(4), 2)
    next(outcomes)
    other = multiprocessing.get_context("fork").Process(target=time.sleep, args=(60,))
    other.start()
    try:
        assert list(outcomes) == [1, 2, 3]
        other.join(0.2)
        assert other.is_alive()
    finally:
        other.kill()
        other.join()


def test_batches_in_two_threads():
    def batch(pause):
        return list(map_inputs(lambda number: time.sleep(pause) or number, range(4), 2))

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(batch, [0.3, 0, 0.02, 0, 0.1])) == [[0, 1, 2, 3]] * 5
