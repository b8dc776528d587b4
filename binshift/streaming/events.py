"""What a stream gives out. Times are in seconds from its start."""

from typing import NamedTuple

from binshift.turns import Turn


class Change(NamedTuple):
    """One speaker gives way to another."""

    time: float
    decided: float  # how much audio it took to know


class Speaker(NamedTuple):
    """Who speaks from `start` on. Provisional: a later `Speaker` or the `Turn` may correct it."""

    start: float
    speaker: str
    decided: float


Event = Change | Speaker | Turn
