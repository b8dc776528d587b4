"""The formats that a recording's turns can be saved in."""

import csv
import html
import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from binshift.formats.rttm import format_rttm
from binshift.turns import Turn, Turns


@dataclass(frozen=True)
class Format:
    suffix: str
    body: Callable[[str, Sequence[Turn], float], str]
    header: str = ""
    joins: bool = False  # whether several recordings' bodies can follow one header

    def render(self, recording: str, turns: Sequence[Turn], duration: float) -> str:
        """A whole file, for a recording that lasts `duration` seconds."""
        return self.header + self.body(recording, turns, duration)


def clock(seconds: float) -> str:
    """01:02:03.450"""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{milliseconds / 1000:06.3f}"


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet won't run as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def _rttm(recording: str, turns: Sequence[Turn], _duration: float) -> str:
    return format_rttm(recording, turns)


def _json(recording: str, turns: Sequence[Turn], duration: float) -> str:
    """One line, so that several recordings make JSON Lines."""
    confidence = turns.confidence if isinstance(turns, Turns) else {}
    content = {
        "recording": recording,
        "duration": round(duration, 3),
        "speakers": list(dict.fromkeys(turn.speaker for turn in turns)),
        "turns": [
            {"start": round(turn.start, 3), "end": round(turn.end, 3), "speaker": turn.speaker}
            | ({"confidence": round(confidence[turn], 3)} if turn in confidence else {})
            for turn in turns
        ],
    }
    return json.dumps(content, ensure_ascii=False) + "\n"


def _csv(recording: str, turns: Sequence[Turn], _duration: float) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        (spreadsheet_text(recording), f"{start:.3f}", f"{end:.3f}", spreadsheet_text(speaker))
        for start, end, speaker in turns
    )
    return text.getvalue()


def _audacity(_recording: str, turns: Sequence[Turn], _duration: float) -> str:
    return "".join(f"{start:.6f}\t{end:.6f}\t{_one_line(who)}\n" for start, end, who in turns)


def _vtt(_recording: str, turns: Sequence[Turn], _duration: float) -> str:
    cues = []
    for start, end, speaker in sorted(turns):
        name = html.escape(_one_line(speaker), quote=False)
        cues.append(f"\n{clock(start)} --> {clock(end)}\n<v {name}>{name}\n")
    return "".join(cues)


def _one_line(name: str) -> str:
    """A tab or a line break would start another field, label or cue."""
    return " ".join(name.split())


def _textgrid(_recording: str, turns: Sequence[Turn], duration: float) -> str:
    """Praat's long text format, with a tier for each speaker, since speakers may overlap."""
    end = max(round(time, 3) for time in [0.001, duration, *(turn.end for turn in turns)])
    tiers: dict[str, list[Turn]] = {}
    for turn in sorted(turns):
        tiers.setdefault(turn.speaker, []).append(turn)
    tiers = tiers or {"speech": []}  # Praat can't show a TextGrid without tiers
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += ["xmin = 0", f"xmax = {end}", "tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (speaker, own_turns) in enumerate(tiers.items(), 1):
        intervals = _tile(own_turns, end)
        tier = ['class = "IntervalTier"', f"name = {_quoted(speaker)}", "xmin = 0", f"xmax = {end}"]
        tier.append(f"intervals: size = {len(intervals)}")
        for index, (start, stop, label) in enumerate(intervals, 1):
            tier += [f"intervals [{index}]:", f"    xmin = {start}", f"    xmax = {stop}"]
            tier.append(f"    text = {_quoted(label)}")
        lines += [f"    item [{number}]:", *(f"        {line}" for line in tier)]
    return "\n".join(lines) + "\n"


def _tile(turns: Sequence[Turn], end: float) -> list[Turn]:
    """The turns and unnamed pauses, covering 0 to `end` exactly once, as a tier must."""
    edges = [edge for t in turns for edge in ((t.start, ""), (t.end, t.speaker))]
    intervals, time = [], 0.0
    for edge, label in [*edges, (end, "")]:
        if (edge := round(edge, 3)) > time:
            intervals.append(Turn(time, edge, label))
            time = edge
    return intervals


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


FORMATS = {
    "rttm": Format(".rttm", _rttm, joins=True),
    "json": Format(".json", _json, joins=True),
    "csv": Format(".csv", _csv, header="recording,start,end,speaker\n", joins=True),
    "textgrid": Format(".TextGrid", _textgrid),
    "audacity": Format(".txt", _audacity),
    "vtt": Format(".vtt", _vtt, header="WEBVTT\n"),
}
SUFFIXES = {name: format.suffix for name, format in FORMATS.items()} | {"html": ".html"}
PICTURES = ("png", "svg", "pdf")
TRANSCRIPT_FORMATS = {"text": ".txt", "srt": ".srt", "vtt": ".vtt", "json": ".json"}
