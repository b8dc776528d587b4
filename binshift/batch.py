"""Do one piece of work for many inputs, in several processes, past the inputs that fail."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from binshift.errors import BinshiftError, describe

Input = TypeVar("Input")
Result = TypeVar("Result")

_work: Callable[[Any], Any]  # in a worker process


def map_inputs(
    work: Callable[[Input], Result], inputs: Sequence[Input], jobs: int = 1
) -> Generator[Result | BinshiftError, None, None]:
    """Each input's result or error, in order. Workers are forked, so they share the model."""
    jobs = min(jobs, len(inputs))
    if jobs < 2 or any(isinstance(item, str) and item == "-" for item in inputs):
        yield from (_attempt(work, item) for item in inputs)  # Workers have no standard input.
        return

    import multiprocessing  # only here, to keep a single file's start-up short
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker, (work,))
    size = min(1 + len(inputs) // (100 * jobs), 32)  # short clips go in groups
    try:
        # Not pool.map: the futures that it cancels on an early exit trip the pool when workers end.
        waiting = deque(
            pool.submit(_run, inputs[at : at + size]) for at in range(0, len(inputs), size)
        )
        while waiting:
            yield from waiting.popleft().result()
    except BrokenProcessPool:
        raise BinshiftError("a job was killed, perhaps for memory; try fewer jobs") from None
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown()


def _attempt(work: Callable[[Input], Result], item: Input) -> Result | BinshiftError:
    try:
        return work(item)
    except (BinshiftError, OSError) as error:
        return BinshiftError(describe(error))
    except MemoryError:
        return BinshiftError(f"{item}: out of memory")


def _start_worker(work: Callable[[Any], Any]) -> None:
    import multiprocessing
    import threading

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _run(items: Sequence[Any]) -> list[Any]:
    return [_attempt(_work, item) for item in items]
