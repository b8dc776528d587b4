"""The files that a data directory may hold, and what the key of each one names."""

from typing import Literal

Keyed = Literal["recording", "utterance", "speaker"]

# A line a key.
TABLES: dict[str, Keyed] = {
    "wav.scp": "recording",
    "reco2num_spk": "recording",
    "reco2group": "recording",
    "reco2dur": "recording",
    "reco2file_and_channel": "recording",
    "segments": "utterance",
    "utt2spk": "utterance",
    "utt2effects": "utterance",
    "utt2dur": "utterance",
    "utt2lang": "utterance",
    "utt2uniq": "utterance",
    "utt2num_frames": "utterance",
    "text": "utterance",
    "feats.scp": "utterance",
    "vad.scp": "utterance",
    "spk2gender": "speaker",
    "cmvn.scp": "speaker",
}

# Many lines a recording, whose name is in this field.
TIMED_FILES = {"rttm": 1, "uem": 0}

# What the recipe computes from the lists, and so must not outlive them.
COMPUTED_FILES = ("feats.scp", "vad.scp", "utt2num_frames")

ALL_FILES = (*TABLES, *TIMED_FILES, "spk2utt")
LIST_FILES = tuple(name for name in ALL_FILES if name not in COMPUTED_FILES)
