#!/usr/bin/env python
"""List short segments for clustering, as recorded (DATA/*_short) and by telephone (*_short_phone).

Two more sets fill up the tuning pools that are larger than dev: `held` has training speakers, and
`crowd` has dev's segments at other speeds, each of which counts as another speaker.
"""

from dataclasses import replace
from pathlib import Path

from binshift.core.seeding import generator
from binshift.formats.datadir import DataDir, Segment, read_datadir, utterance_seconds
from binshift.recipe import script
from binshift.recipe.lists import read_sounds, write_derived
from binshift.training.simulation.effects import Effects, speed_prefix
from binshift.training.simulation.segments import (
    SegmentSettings,
    cut_segments,
    hold_back,
    telephone_call,
)


def list_segments(folder: Path, settings: SegmentSettings, held: bool) -> DataDir:
    source = read_datadir(folder)
    seconds = {
        speaker: {utterance: utterance_seconds(source, utterance) for utterance in utterances}
        for speaker, utterances in source.spk2utt.items()
    }
    totals = {speaker: sum(lengths.values()) for speaker, lengths in seconds.items()}
    wav, utt2spk, segments = {}, {}, {}
    for speaker in hold_back(totals, settings.held_speakers) if held else totals:
        cuts = cut_segments(seconds[speaker], settings, generator("segments", speaker))
        for number, (utterance, start, end) in enumerate(cuts):
            recording, offset, _ = (
                source.segments[utterance] if source.segments else (utterance, 0, 0)
            )
            name = f"{speaker}-short{number:03d}"
            wav[recording], utt2spk[name] = source.wav[recording], speaker
            segments[name] = Segment(recording, offset + start, offset + end)
    return DataDir(wav, utt2spk, segments)


def at_speeds(short: DataDir, speeds: tuple[float, ...]) -> tuple[DataDir, dict[str, Effects]]:
    utt2spk, segments, effects = {}, {}, {}
    for speed in speeds:
        prefix = speed_prefix(speed)
        for name, segment in (short.segments or {}).items():
            utt2spk[prefix + name] = prefix + short.utt2spk[name]
            segments[prefix + name], effects[prefix + name] = segment, Effects(speed)
    return DataDir(short.wav, utt2spk, segments), effects


def main() -> None:
    data = script.parser(__doc__, "data").parse_args().data
    settings, sounds = script.settings("segments", SegmentSettings), read_sounds(data)
    for name, source in ("dev", "dev"), ("test", "test"), ("held", "train"), ("crowd", "dev"):
        short = list_segments(data / source, settings, held=name == "held")
        effects = dict.fromkeys(short.utt2spk, Effects())
        if name == "crowd":
            short, effects = at_speeds(short, settings.crowd_speeds)
        calls = {
            key: replace(telephone_call(sounds, settings, generator("call", key)), speed=own.speed)
            for key, own in effects.items()
        }
        write_derived(data / f"{name}_short", short, effects if name == "crowd" else None)
        write_derived(data / f"{name}_short_phone", short, calls)
        print(f"{name}_short: {len(calls)} segments of {len(short.spk2utt)} speakers")


if __name__ == "__main__":
    script.run(main)
