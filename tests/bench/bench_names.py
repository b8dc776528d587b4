"""--known: how much speech gets its name, and what 100 known people cost.

BINSHIFT_PART=dev measures on the dev speakers, for work on the method.
"""

import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
from harness import BINSHIFT, Row, at_most, command, need_corpus, print_table, race

import binshift
from binshift.formats.audio import read_audio
from binshift.formats.voices import write_voice
from binshift.training.simulation.conversation import ConversationSettings, splice_conversation
from binshift.training.simulation.sounds import Sounds

PART = os.environ.get("BINSHIFT_PART", "test")
RATE = 16_000
KNOWN, SAMPLE_SECONDS = 30, 10
COLLAR = 25  # frames
SPLICING = ConversationSettings(
    count=20,
    seconds=(60,),
    speakers=(4,),
    snr=(10, 25),
    lively=0,
    overlap=0.2,
    silences=0,
    events=0,
    longest_pause=0.4,
)


def session(path):
    return path.stem.split("-")[1]


def take(paths, seconds):
    """Utterances from the front of the list, which loses them."""
    said = []
    while paths and sum(map(len, said)) < seconds * RATE:
        said.append(read_audio(paths.pop(0)))
    return said


def enrol(folder, speakers, files):
    """Write a sample of each. Returns their other files: of its sessions, and of the rest."""
    same, other = {}, {}
    for speaker in speakers:
        rest = list(files[speaker])
        write_voice(
            folder, speaker, np.concatenate(take(rest, SAMPLE_SECONDS))[: SAMPLE_SECONDS * RATE]
        )
        heard = {session(path) for path in files[speaker] if path not in rest}
        same[speaker] = [path for path in rest if session(path) in heard]
        other[speaker] = [path for path in rest if session(path) not in heard]
    return same, other


def naming(conversations, folder):
    """Seconds of the known people's speech, of it under their names, and of wrong names."""
    names, totals = {path.stem for path in folder.iterdir()}, np.zeros(3)
    for samples, truth in conversations:
        found, size = binshift.diarize(samples, RATE, known=folder), len(samples) // 160
        scored = truth.speaking(size) > 0
        for edge in (round(100 * time) for turn in truth for time in turn[:2]):
            scored[max(0, edge - COLLAR) : edge + COLLAR] = False
        for name in names & {*truth.speakers, *found.speakers}:
            true, said = (
                binshift.Turns(t for t in turns if t.speaker == name).speaking(size)[scored] > 0
                for turns in (truth, found)
            )
            totals += true.sum(), (true & said).sum(), (said & ~true).sum()
    return totals / 100


def naming_row(what, totals, has_target=False):
    named, wrong = 100 * totals[1:] / totals[0]
    measured = f"{named:.1f}% of {totals[0]:.0f} s named, {wrong:.1f}% wrong"
    if has_target:
        return Row(what, measured, "90% or more, 3% or less", named >= 90 and wrong <= 3)
    return Row(what, measured)


def spliced_rows(folder, files):
    rng = np.random.default_rng(0)
    order = [str(name) for name in rng.permutation(list(files))]
    several = [name for name in order if len({*map(session, files[name])}) > 1][: KNOWN // 2]
    known = (several + [name for name in order if name not in several])[:KNOWN]
    strangers = {name: files[name] for name in order if name not in known}
    same, other = enrol(folder, known, files)

    def conversations(unsaid, condition):
        """Two known people and two strangers in each. Nobody says what their sample says."""
        talkers = [name for name, paths in unsaid.items() if len(paths) > 3]
        for _ in range(SPLICING.count):
            names = [*rng.choice(talkers, 2, False), *rng.choice(list(strangers), 2, False)]
            voices = {str(name): take(list((unsaid | strangers)[name]), 20) for name in names}
            yield splice_conversation(voices, condition, 60, Sounds({}, {}, {}), SPLICING, rng)

    for what, unsaid, condition in (
        ("the sample's session", same, "studio"),
        ("another session", other, "studio"),
        ("a telephone line", same, "phone"),
        ("a reverberant, noisy room", same, "room"),
    ):
        totals = naming(conversations(unsaid, condition), folder)
        yield naming_row(what, totals, has_target=unsaid is same and condition == "studio")


def corpus_rows(folder, files):
    """The corpus's own conversations, in which a sample's words may be said again."""
    paths = sorted((need_corpus() / "conversations" / PART).glob("*.rttm"))
    truths = {path: binshift.read_rttm(path)[path.stem] for path in paths}
    speakers = sorted({name for truth in truths.values() for name in truth.speakers})
    enrol(folder, np.random.default_rng(0).permutation(speakers)[:KNOWN].tolist(), files)
    totals = {}
    for condition in ("studio", "phone", "room"):
        chosen = [path for path in paths if path.stem.startswith(condition)]
        talks = ((read_audio(path.with_suffix(".opus")), truths[path]) for path in chosen)
        totals[condition] = naming(talks, folder)
        yield naming_row(f"conversations/{PART}: {condition}", totals[condition])
    yield naming_row(f"conversations/{PART}: all", sum(totals.values()), has_target=True)


def timing_rows(folder, files, cache):
    enrol(folder, list(files)[:100], files)
    plain = (*BINSHIFT, "diarize", need_corpus() / "conversations" / PART / "studio01.opus")
    known = command(*plain, "--known", folder)

    def cold():
        shutil.rmtree(cache / "binshift" / "voices", ignore_errors=True)
        known()

    without, first, again = race(command(*plain), cold, known)
    people = min(100, len(files))
    yield at_most(f"{people} people add, the first time", first - without, 1, "s")
    yield at_most("and from then on", again - without, 1, "s")


def main():
    speakers = sorted((need_corpus() / "speech" / PART).iterdir())
    files = {folder.name: sorted(folder.iterdir()) for folder in speakers}
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        os.environ["XDG_CACHE_HOME"] = name
        rows = [*spliced_rows(work / "spliced", files), *corpus_rows(work / "corpus", files)]
        print_table(f"{KNOWN} people known from {SAMPLE_SECONDS} s each, among strangers", rows)
        print_table("The time of --known", timing_rows(work / "many", files, work))
