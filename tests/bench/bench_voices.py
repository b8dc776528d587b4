"""Diarization of voices from sources that the corpus lacks, spliced into six kinds of recording.

    apt install fillets-ng-data-{cs,nl} asterisk-core-sounds-{en,fr,it,ru}-g722 \
        tuxpaint-stamps-default

BINSHIFT_MODEL names a model other than the bundled one.
"""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from harness import MissingPeerError, Row, print_table

import binshift
from binshift.core.arrays import SAMPLE_RATE
from binshift.core.seeding import generator
from binshift.formats.audio import read_audio
from binshift.recipe.streaming import early_turns, final_turns
from binshift.training.simulation.activity import spoken_spans
from binshift.training.simulation.conversation import ConversationSettings, splice_conversation
from binshift.training.simulation.sounds import Sounds
from binshift.training.tuning import outcome

# A pattern under /usr/share for each voice: actors in a game, telephone prompts, names of pictures.
SOURCES = {
    "Fish Fillets and Asterisk": [
        *(f"games/fillets-ng/sound/*/{x}/*-{fish}-*.ogg" for x in ("cs", "nl") for fish in "mv"),
        *(f"asterisk/sounds/{x}_*/[a-v]*-*.g722" for x in ("en", "fr", "it", "ru")),
    ],
    "Tux Paint": [
        f"tuxpaint/stamps/**/*_desc_{x}.ogg"
        for x in ("be", "bg", "ca", "da", "el", "es", "fr", "ro", "ru")
    ],
}
PLAIN = ConversationSettings(20, (40, 120), (2,), (15, 30), 0, 0.1, 0.02, 0.3, 0.4)
FLUENT = replace(PLAIN, overlap=0, silences=0, fluent=1)
KINDS = {
    "panel": replace(FLUENT, seconds=(30, 70), speakers=(2, 3, 4, 5, 6, 8), one_microphone=1),
    "monologue": replace(PLAIN, seconds=(20, 120), speakers=(1,)),
    "call": replace(PLAIN, seconds=(30, 70), lively=1),
    "guests": replace(FLUENT, seconds=(80, 120), speakers=(3, 4), hosted=1, callers=1),
    "lecture": replace(PLAIN, seconds=(130, 150), speakers=(6,), hosted=1),
    "talk": replace(PLAIN, seconds=(100, 200), speakers=(2, 3, 4, 5), lively=1, asides=4),
}
QUESTION_SECONDS = 6


@cache
def files_of(pattern):
    if files := sorted(Path("/usr/share").glob(pattern)):
        return files
    raise MissingPeerError(f"nothing is at /usr/share/{pattern}; see the top of this benchmark")


def speech(files, seconds, rng):
    """Files that follow each other, without the silence at their ends."""
    said, first = [], rng.integers(len(files))
    for path in files[first:] + files[:first]:
        if len(spans := spoken_spans(samples := read_audio(path), 0.4)):
            left = int(seconds * SAMPLE_RATE) - sum(map(len, said))
            if left < SAMPLE_RATE // 2:
                break
            said.append(samples[spans[0, 0] : spans[-1, 1]][:left])
    return said


def recordings(voices, kind):
    """Samples and reference of each; `voices` holds a list of files for each person."""
    settings = KINDS[kind]
    for number in range(settings.count):
        rng = generator("left out", kind, str(number))
        count, seconds = rng.choice(settings.speakers), rng.uniform(*settings.seconds)
        shares = [1.5 * seconds / count] * count
        if kind == "lecture":
            shares = [seconds] + [QUESTION_SECONDS] * (count - 1)
        chosen = zip(rng.choice(len(voices), count, replace=False), shares, strict=True)
        said = {str(who): speech(voices[who], share, rng) for who, share in chosen}
        condition = "phone" if kind == "call" else ("studio", "room")[number % 2]
        yield splice_conversation(said, condition, seconds, Sounds({}, {}, {}), settings, rng)


def measured(kind, spliced, model):
    rows = []
    for samples, reference in spliced:
        stream = binshift.Stream(SAMPLE_RATE, speaker_events=True, model=model)
        events = stream.push(samples) + stream.finish()
        live = map(binshift.Turns, (final_turns(events), early_turns(events)))
        found = binshift.diarize(samples, SAMPLE_RATE, model=model)
        rows.append([(reference, turns) for turns in (found, *live)])
    whole, final, early = map(outcome, zip(*rows, strict=True))
    text = f"DER {whole.errors.der:.1f}, {whole.right_count} of {len(rows)} counts right"
    return Row(kind, f"{text}; stream {final.errors.der:.1f}, early labels {early.errors.der:.1f}")


def main():
    model = binshift.open_model(os.environ.get("BINSHIFT_MODEL"))
    for source, patterns in SOURCES.items():
        voices = list(map(files_of, patterns))
        print_table(source, (measured(kind, recordings(voices, kind), model) for kind in KINDS))
