"""Work on several cores, with the results that one would give.

Threads live only as long as the call that needs them, so a process may fork between calls.
"""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")

_limit: int | None = None
_this_thread = threading.local()


def available_threads() -> int:
    """The cores that this process may use, within OMP_NUM_THREADS and `limit_threads`.

    It is 1 inside work that `map_threads` runs, so that nested calls don't multiply threads.
    """
    if getattr(_this_thread, "is_worker", False):
        return 1
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    limits = [os.process_cpu_count() or 1, _limit, int(asked) if asked.isdecimal() else None]
    threads = min(limit for limit in limits if limit)
    return min(threads, _cgroup_cores() or threads) if threads > 1 else 1


def limit_threads(threads: int | None) -> None:
    """Cap `available_threads` for the whole process, as a batch's workers do; None lifts it."""
    global _limit
    _limit = threads


def map_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Generator[Result]:
    """Like `map`, on up to `threads` of the available threads.

    The caller's thread draws the items, at most two a thread ahead of the results. Only work that
    releases the GIL gains: numba kernels, most of numpy, and decoders.
    """
    threads = min(available_threads(), threads) if threads else available_threads()
    items = iter(items)
    first = list(islice(items, 2)) if threads > 1 else []
    items, is_short = chain(iter(first), items), len(first) < 2
    del first
    if is_short:
        yield from map(function, items)
        return

    from concurrent.futures import Future, ThreadPoolExecutor  # only here, for start-up's sake

    pool = ThreadPoolExecutor(threads, "binshift", setattr, (_this_thread, "is_worker", True))
    waiting: deque[Future[Result]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _cgroup_cores() -> int | None:
    """A container's CPU quota, rounded up, from cgroup v2 or v1."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # No quota is "max" or -1.
            quota, period = map(int, " ".join((CGROUPS / n).read_text() for n in names).split())
            return math.ceil(quota / period) if quota > 0 else None
    return None
