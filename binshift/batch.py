"""Do one piece of work for many inputs, in several processes, past the inputs that fail."""

from __future__ import annotations

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from binshift.core.threads import available_threads, limit_threads
from binshift.errors import BinshiftError, describe

if TYPE_CHECKING:
    from multiprocessing.context import BaseContext
    from multiprocessing.process import BaseProcess


_work: Callable[[Any], Any]  # in a worker process


def map_inputs[Input, Result](
    work: Callable[[Input], Result], inputs: Sequence[Input], jobs: int = 1
) -> Generator[Result | BinshiftError]:
    """Each input's result or error, in order. Workers are forked, so they share the model."""
    jobs = min(jobs, len(inputs))
    if jobs < 2 or any(isinstance(item, str) and item == "-" for item in inputs):
        yield from (_attempt(work, item) for item in inputs)  # Workers have no standard input.
        return

    # Imported here to keep a single file's start-up short.
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    from numba.core.compiler_lock import global_compiler_lock

    workers: list[BaseProcess] = []
    size = min(1 + len(inputs) // (100 * jobs), 32)  # short clips go in groups
    threads = max(1, available_threads() // jobs)
    pool = ProcessPoolExecutor(jobs, _fork_context(workers), _start_worker, (work, threads))
    try:
        # A worker forked while another thread loads a kernel would wait for that thread for ever.
        # The lock also keeps one batch's workers from inheriting the half-made pipes of another's.
        with global_compiler_lock:
            waiting = deque([pool.submit(_run, inputs[:size])])  # forks all the workers
        # Not pool.map: the futures that it cancels on an early exit trip the pool when workers end.
        waiting += (
            pool.submit(_run, inputs[at : at + size]) for at in range(size, len(inputs), size)
        )
        while waiting:
            yield from waiting.popleft().result()
    except BrokenProcessPool:
        raise BinshiftError("a job was killed, perhaps for memory; try fewer jobs") from None
    finally:
        for worker in workers:
            if worker.pid is not None:
                worker.kill()
        pool.shutdown()


def map_or_raise[Input, Result](
    work: Callable[[Input], Result], inputs: Sequence[Input], jobs: int = 1
) -> Iterator[Result]:
    """Like `map_inputs`, but the first error is raised."""
    with closing(map_inputs(work, inputs, jobs)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, BinshiftError):
                raise outcome
            yield outcome


def _fork_context(workers: list[BaseProcess]) -> BaseContext:
    """Lists the processes that it makes in `workers`, so that no others are ever signalled."""
    from multiprocessing.context import ForkContext, ForkProcess

    class Worker(ForkProcess):
        def start(self) -> None:
            workers.append(self)
            super().start()

    class Context(ForkContext):
        Process = Worker

    return Context()


def _attempt[Input, Result](work: Callable[[Input], Result], item: Input) -> Result | BinshiftError:
    try:
        return work(item)
    except (BinshiftError, OSError) as error:
        return BinshiftError(describe(error))
    except MemoryError:
        return BinshiftError(f"{item}: out of memory")


def _start_worker(work: Callable[[Any], Any], threads: int) -> None:
    import multiprocessing
    import threading

    from numba.core.compiler_lock import global_compiler_lock

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    global _work
    _work = work
    limit_threads(threads)
    global_compiler_lock.release()  # held since the fork
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _run(items: Sequence[Any]) -> list[Any]:
    return [_attempt(_work, item) for item in items]
