"""How long each person spoke."""

from collections import defaultdict
from collections.abc import Sequence

from binshift.formats.export import clock
from binshift.turns import Turn
from binshift.views.columns import format_columns


def format_speaking_time(recording: str, turns: Sequence[Turn], duration: float) -> str:
    """A row a speaker, the most talkative first. Shares are of all the speakers' time together."""
    durations = defaultdict(list)
    for turn in turns:
        durations[turn.speaker].append(turn.duration)
    total = sum(turn.duration for turn in turns)
    if not total:
        return f"{recording}: no speech in {_time(duration)}\n"
    rows = [("speaker", "time", "share", "turns", "longest")]
    for speaker, own in sorted(durations.items(), key=lambda item: -sum(item[1])):
        share = f"{sum(own) / total:.1%}"
        rows.append((speaker, _time(sum(own)), share, str(len(own)), _time(max(own))))
    speakers = f"{len(durations)} speaker{'s' * (len(durations) > 1)}"
    return f"{recording}: {speakers} in {_time(duration)}\n{format_columns(rows)}"


def _time(seconds: float) -> str:
    return clock(round(seconds, 1))[:-2]
