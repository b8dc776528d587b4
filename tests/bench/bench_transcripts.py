"""The share of words that get the wrong speaker, with Whisper tiny on spliced conversations.

Each speaker's own track is transcribed too. A word of the conversation is scored if it aligns with
a word of a track, whose speaker is then the truth. WHISPER_PYTHON names a Python that can run
whisper_words.py. That takes minutes, so its results are kept in TRANSCRIPT_CACHE.
"""

import csv
import json
import os
import re
import subprocess
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from harness import MissingPeerError, Row, need_corpus, print_table

import binshift
from binshift.core.arrays import SAMPLE_RATE
from binshift.formats.attribution import main_speakers, word_speakers
from binshift.formats.audio import read_audio, write_wav
from binshift.formats.transcript import read_transcript
from binshift.formats.transcript_words import line_words
from binshift.scoring.alignment import align
from binshift.scoring.der import map_speakers
from binshift.training.simulation.activity import spoken_spans
from binshift.training.simulation.channels import at_level
from binshift.turns import Turn

CACHE = Path(os.environ.get("TRANSCRIPT_CACHE", Path.home() / ".cache" / "binshift-transcripts"))
CONVERSATIONS, SECONDS = 8, 85


def phrases(folder):
    """A speaker's speech, cut at its pauses."""
    for path in sorted(folder.iterdir()):
        samples = at_level(read_audio(path), -28)
        for start, end in spoken_spans(samples, 0.25):
            if end - start > SAMPLE_RATE // 4:
                yield samples[max(start - 800, 0) : end + 800]


def splice(speakers, folder, rng):
    """Writes the conversation, each speaker's turns end to end, and where those turns stand."""
    unsaid = {speaker.name: phrases(speaker) for speaker in speakers}
    mix = rng.normal(0, 1e-3, (SECONDS + 30) * SAMPLE_RATE)
    tracks, turns, end, last = {}, [], 0.5, None
    while end < SECONDS and (others := [name for name in unsaid if name != last]):
        last, wanted, said = str(rng.choice(others)), rng.exponential(3) * SAMPLE_RATE, []
        while sum(map(len, said)) <= min(wanted, 12 * SAMPLE_RATE) and last in unsaid:
            said += [next(unsaid[last], np.zeros(0)), np.zeros(SAMPLE_RATE // 5)]
            if not len(said[-2]):
                del unsaid[last]
        speech, track = np.concatenate(said[:-1]), tracks.setdefault(last, [])
        start = end + (-rng.uniform(0, 0.5) if rng.random() < 0.25 else rng.exponential(0.3))
        end = start + len(speech) / SAMPLE_RATE
        mix[round(start * SAMPLE_RATE) :][: len(speech)] += speech
        turns.append((start, end, last, sum(map(len, track)) / SAMPLE_RATE))
        track += [speech, np.zeros(SAMPLE_RATE // 2)]
    folder.mkdir(parents=True, exist_ok=True)
    write_wav(folder / "mix.wav", mix[: round((end + 0.5) * SAMPLE_RATE)])
    for name, track in tracks.items():
        write_wav(folder / f"{name}.wav", np.concatenate(track))
    (folder / "turns").write_text(json.dumps(turns))


def prepare(part):
    """Folders of transcribed conversations between two to four adults who read English."""
    corpus = need_corpus()
    with (corpus / "speakers.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["part"] == part]
    adults = [row["speaker"] for row in rows if not row["child"]]
    folders = [CACHE / f"{part}{number}" for number in range(CONVERSATIONS)]
    for number, folder in enumerate(folders):
        if not (folder / "turns").exists():
            rng = np.random.default_rng(number)
            source = "so" if number % 4 == 3 else "ls"  # learners of English, or native readers
            pool = [corpus / "speech" / part / name for name in adults if name.startswith(source)]
            splice(rng.choice(pool, 2 + number % 3, replace=False), folder, rng)
    audio = [path for folder in folders for path in sorted(folder.glob("*.wav"))]
    if missing := [path for path in audio if not path.with_suffix(".json").exists()]:
        if not (python := os.environ.get("WHISPER_PYTHON")):
            raise MissingPeerError("set WHISPER_PYTHON to a Python with torch and transformers")
        subprocess.run([python, Path(__file__).with_name("whisper_words.py"), *missing], check=True)
    return folders


def words_of(content):
    return [word for segment in content["segments"] for word in segment["words"]]


def spelling(word):
    return re.sub(r"\W", "", word["word"].lower())


def true_speakers(folder, words):
    """{index of a word: its speaker}, and the true turns."""
    turns, said = json.loads((folder / "turns").read_text()), []
    for name in {turn[2] for turn in turns}:
        own = [turn for turn in turns if turn[2] == name]
        for index, word in enumerate(words_of(json.loads((folder / f"{name}.json").read_text()))):
            turn = [turn for turn in own if turn[3] <= max(word["end"] - 0.1, 0)][-1]
            said.append((turn[0], index, spelling(word), name))
    said.sort()
    matcher = SequenceMatcher(None, list(map(spelling, words)), [s[2] for s in said], False)
    blocks = matcher.get_matching_blocks()
    truth = {a + step: said[b + step][3] for a, b, size in blocks for step in range(size)}
    return truth, [Turn(*turn[:3]) for turn in turns]


def renamed(turns, reference):
    alignment = align(reference, turns)
    true, found = alignment.reference.names, alignment.system.names
    names = {found[column]: true[row] for row, column in map_speakers(alignment)}
    return [Turn(start, end, names.get(speaker, speaker)) for start, end, speaker in turns]


def labellings(path, turns):
    """Each method's speaker for every word."""
    content = json.loads(path.read_text())
    lines = [((line["start"], line["end"]), line) for line in content["segments"]]
    timed = read_transcript(path).source.words()
    untimed = [
        word
        for times, line in lines
        for word in line_words(times, line["text"], [(w["word"], None) for w in line["words"]])
    ]
    return {
        "whole lines": main_speakers([t for t, line in lines for _ in line["words"]], turns),
        "word by word": main_speakers([word[:2] for word in timed], turns),
        "cuts moved": word_speakers(timed, turns),
        "without word times: word by word": main_speakers([word[:2] for word in untimed], turns),
        "without word times: cuts moved": word_speakers(untimed, turns),
    }


def main():
    for part in ("dev", "test"):
        wrong, scored, total = {}, 0, 0
        for folder in prepare(part):
            words = words_of(json.loads((folder / "mix.json").read_text()))
            truth, reference = true_speakers(folder, words)
            scored, total = scored + len(truth), total + len(words)
            found = renamed(binshift.diarize(folder / "mix.wav"), reference)
            for column, turns in enumerate((found, reference)):
                for method, speakers in labellings(folder / "mix.json", turns).items():
                    errors = sum(speakers[index] != name for index, name in truth.items())
                    wrong.setdefault(method, [0, 0])[column] += errors
        rows = [
            Row(method, f"{ours / scored:.1%} ({ours}); given the true turns {true / scored:.1%}")
            for method, (ours, true) in wrong.items()
        ]
        print_table(f"Words with the wrong speaker: {part}, {scored} of {total} scored", rows)
