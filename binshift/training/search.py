"""Coordinate search over the fields of a frozen settings dataclass."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, product
from operator import attrgetter
from typing import Any

from binshift.errors import BinshiftError

MOST_STEPS = 7  # in one direction of one move


def coordinate_search[Settings](
    start: Settings,
    moves: Sequence[str],
    cost: Callable[[Settings], Any],
    least_gain: float = 0.0,
    passes: int = 1,
    log: Callable[[str], object] = print,
    change: Callable[[Any, Any], float] = lambda before, after: after - before,
    reach: int | None = None,
) -> Settings:
    """Step one setting at a time, up and then down, and keep what gains over `least_gain`.

    A move is `name+step` or `name*factor`, and the name may be dotted. Each pass halves the steps.
    It goes on while it gains, or tries all steps within a `reach`. `change` compares two costs.
    No settings are costed twice, and values that the dataclass refuses (ValueError) are not tried.
    """
    costed, best = cache(cost), start
    for number, move in product(range(passes), moves):
        origin, least = best, 0.0
        for direction in 1, -1:
            for trial in islice(_walk(origin, move, direction / 2**number), reach):
                if (found := change(costed(origin), costed(trial))) < least - least_gain:
                    best, least = trial, found
                elif reach is None:
                    break
            if least and reach is None:
                break
        log(f"{move}: the cost changes by {least:.2f}")
    return best


def with_value[Settings](settings: Settings, name: str, value: object) -> Settings:
    """A copy with one setting changed; the name may be dotted."""
    first, _, rest = name.replace("-", "_").partition(".")
    inner: Any = with_value(getattr(settings, first), rest, value) if rest else value
    return replace(settings, **{first: inner})  # type: ignore[type-var]


def _walk[Settings](start: Settings, move: str, stride: float) -> Iterator[Settings]:
    name, adds, step = move.partition("+") if "+" in move else move.partition("*")
    try:
        value, size = attrgetter(name.replace("-", "_"))(start), float(step)
    except AttributeError, ValueError:
        raise BinshiftError(f"the move {move} is not SETTING+STEP or SETTING*FACTOR") from None
    for count in range(1, MOST_STEPS + 1):
        moved = value + size * stride * count if adds == "+" else value * size ** (stride * count)
        try:
            yield with_value(start, name, round(moved) if type(value) is int else round(moved, 4))
        except ValueError:
            return
