#!/usr/bin/env python
"""List DATA/train_network and DATA/train_network_phone: short segments for a network's backend.

A network is slow and its backend small, so these are a sample of DATA/train_aug.
"""

from dataclasses import dataclass
from pathlib import Path

from binshift.core.seeding import generator
from binshift.formats.datadir import (
    DataDir,
    Segment,
    read_datadir,
    utterance_seconds,
)
from binshift.recipe import script
from binshift.recipe.lists import read_effects, write_derived
from binshift.training.simulation.effects import Effects
from binshift.training.simulation.segments import SegmentSettings, cut_segments


@dataclass(frozen=True)
class SampleSettings:
    speakers: int
    segments: SegmentSettings = SegmentSettings()


def write_sample(
    folder: Path, copies: DataDir, effects: dict[str, Effects], settings: SampleSettings
) -> None:
    channels: dict[str, dict[int, list[str]]] = {}
    for utterance, effect in effects.items():
        speaker = channels.setdefault(copies.utt2spk[utterance], {})
        speaker.setdefault(effect.channel, []).append(utterance)
    wav, utt2spk, segments, utt2effects = {}, {}, {}, {}
    speakers = generator("network", folder.name).permutation(sorted(channels)).tolist()
    # Speakers with one utterance come last: they show too little of how a voice varies.
    speakers.sort(key=lambda speaker: max(map(len, channels[speaker].values())) < 2)
    for speaker in speakers[: settings.speakers]:
        rng = generator("network", folder.name, speaker)
        utterances = channels[speaker][int(rng.choice(sorted(channels[speaker])))]
        some = rng.permutation(utterances)[: 2 * settings.segments.per_speaker].tolist()
        seconds = {utterance: utterance_seconds(copies, utterance) for utterance in some}
        for utterance, start, end in cut_segments(seconds, settings.segments, rng):
            source = copies.segments[utterance] if copies.segments else Segment(utterance, 0, 0)
            name = f"{utterance}-{round(start * 100):06d}"
            wav[source.recording] = copies.wav[source.recording]
            segments[name] = Segment(source.recording, source.start + start, source.start + end)
            utt2spk[name], utt2effects[name] = speaker, effects[utterance]
    write_derived(folder, DataDir(wav, utt2spk, segments), utt2effects)


def main() -> None:
    data = script.parser(__doc__, "data").parse_args().data
    settings = script.settings("network_sample", SampleSettings)
    copies, effects = read_datadir(data / "train_aug"), read_effects(data / "train_aug")
    for name, telephone in (("train_network", 0), ("train_network_phone", 1)):
        chosen = {u: e for u, e in effects.items() if e.speed == 1 and e.telephone == telephone}
        write_sample(data / name, copies, chosen, settings)


if __name__ == "__main__":
    script.run(main)
