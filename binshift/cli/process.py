"""Settings of the whole process, which a command may change and a library may not."""

import ctypes
import gc
import io
import os
import sys

THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def tune_process() -> None:
    """Call it before numpy is imported."""
    for variable in THREAD_VARIABLES:
        os.environ.setdefault(variable, "1")
    gc.set_threshold(200_000)  # Imports make many objects, and none of them is garbage.
    # glibc hands a block's arrays back to the system, and faults them in again for the next block.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_MMAP_THRESHOLD, 8 << 20)  # larger arrays would fragment the heap
        mallopt(M_TRIM_THRESHOLD, 64 << 20)


def open_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller, as services do
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), "r+"))
    if isinstance(sys.stdout, io.TextIOWrapper):  # Results are UTF-8 in any locale, like the files.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
