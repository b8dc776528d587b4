"""Who spoke when, on a CPU.

>>> import binshift
>>> binshift.diarize("meeting.mp3").to_dataframe()
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from binshift.api.changes import segment as segment
    from binshift.api.clustering import cluster as cluster
    from binshift.api.diarization import diarize as diarize
    from binshift.api.diarization import link as link
    from binshift.api.models import open_model as open_model
    from binshift.api.outputs import split as split
    from binshift.api.outputs import write as write
    from binshift.api.scoring import score as score
    from binshift.api.speakers import embed as embed
    from binshift.errors import BinshiftError as BinshiftError
    from binshift.formats.rttm import read_rttm as read_rttm
    from binshift.streaming.events import Change as Change
    from binshift.streaming.events import Speaker as Speaker
    from binshift.streaming.stream import Stream as Stream
    from binshift.turns import Turn as Turn
    from binshift.turns import Turns as Turns

__version__ = "0.4.0"

# Each name's module is imported on first use, so that every command pays only for what it runs.
_EXPORTS = {
    "BinshiftError": "errors:BinshiftError",
    "Change": "streaming.events:Change",
    "Speaker": "streaming.events:Speaker",
    "Stream": "streaming.stream:Stream",
    "Turn": "turns:Turn",
    "Turns": "turns:Turns",
    "cluster": "api.clustering:cluster",
    "diarize": "api.diarization:diarize",
    "embed": "api.speakers:embed",
    "link": "api.diarization:link",
    "open_model": "api.models:open_model",
    "read_rttm": "formats.rttm:read_rttm",
    "score": "api.scoring:score",
    "segment": "api.changes:segment",
    "split": "api.outputs:split",
    "write": "api.outputs:write",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'binshift' has no attribute {name!r}")
    module, attribute = _EXPORTS[name].split(":")
    return getattr(import_module(f"binshift.{module}"), attribute)


def __dir__() -> list[str]:
    return [*globals(), *_EXPORTS]
