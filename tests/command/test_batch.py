import multiprocessing
import os
import signal
import time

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
