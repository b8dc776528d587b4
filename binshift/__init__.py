"""Who spoke when, on a CPU.

>>> import binshift
>>> binshift.diarize("meeting.mp3").to_dataframe()
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from binshift.api import diarize as diarize
    from binshift.api import open_model as open_model
    from binshift.errors import BinshiftError as BinshiftError
    from binshift.turns import Turn as Turn
    from binshift.turns import Turns as Turns

__version__ = "0.1.0"

# Each name's module is imported on first use, so that every command pays only for what it runs.
_EXPORTS = {
    "BinshiftError": "errors",
    "Turn": "turns",
    "Turns": "turns",
    "diarize": "api",
    "open_model": "api",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'binshift' has no attribute {name!r}")
    return getattr(import_module(f"binshift.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_EXPORTS]
