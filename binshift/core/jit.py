"""Compiles the few loops that numpy can't express, once, and loads them quickly ever after.

With numba's own `cache=True`, loading a kernel imports the whole compiler and scipy. Avoiding that
takes numba's private classes, so pyproject.toml caps numba at the tested release.
"""

import logging
import os
import pickle
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.environment import Environment
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

# Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
_OPTIONS: dict[str, Any] = {
    "fastmath": _FAST_MATH,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of a kernel that allocates nothing. Python can't call it, so it compiles sooner."""
    options: Any = _OPTIONS | {"no_cpython_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(**options)(function))


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use and keep the machine code on disk."""
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    try:
        compiled._cache = _QuickCache(function)
    except RuntimeError:  # Neither the installation nor the user's cache folder is writable.
        with suppress(OSError):
            vars(numba.config)["CACHE_DIR"] = _private_temporary_folder()
            compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


class _LeanEntries(CompileResultCacheImpl):
    """Leaves out the globals of numba's own modules, which a load would import and never read.

    zlib's checksum keeps damaged machine code from being run.
    """

    def reduce(self, compiled: Any) -> bytes:
        def needed(item: Any) -> bool:
            unread = isinstance(item, Environment) and not item.consts
            return not (unread and item.globals["__name__"].startswith("numba."))

        parts = super().reduce(compiled)
        lean = [tuple(filter(needed, part)) if type(part) is tuple else part for part in parts]
        return zlib.compress(dumps(lean), level=0)

    def rebuild(self, context: Any, entry: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(entry)))


class _QuickCache(FunctionCache):
    """Numba's cache, less the time it spends on readying the compiler for a load."""

    _impl_class = _LeanEntries

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            loaded = super().load_overload(signature, _RuntimeOnly(context))
        except Exception:  # Unpickling a damaged file can raise anything.
            loaded = None
            with suppress(OSError):
                self.flush()
        # Processes that save two signatures at once can leave the index pointing at the other.
        if loaded is None or tuple(loaded.signature.args) != tuple(signature):
            _announce_compiling()
            return None
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # A full disk, or a damaged index that can't be replaced, only costs another compilation.
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _RuntimeOnly:
    """Numba's target context, whose `refresh` would import all its implementations, and scipy."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        rtsys.initialize(self._context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


@cache
def _announce_compiling() -> None:
    logging.getLogger("binshift").info("compiling for this machine; later runs start at once")


def _private_temporary_folder() -> str:
    """Code is loaded from it, so it must be ours alone."""
    folder = Path(tempfile.gettempdir(), f"binshift-kernels-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(folder)
    return str(folder)
