import json
import pickle
import signal
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
import soxr
from speakers import generated_talk, join, real_turns

from binshift import BinshiftError, Stream, Turn
from binshift.change.online import Decision
from binshift.scoring.changes import link_changes, score_changes
from binshift.streaming.labels import MAX_SPEAKERS, Change, Labeller
from binshift.streaming.tracker import Spoken

COMMAND = [sys.executable, "-m", "binshift", "stream"]


@pytest.fixture(scope="module")
def pcm():
    return (generated_talk()[:384_000] * 20_000).astype("<i2")


def follow(samples, rate=16_000, chunk=None):
    stream, chunk = Stream(rate), chunk or len(samples) + 1
    pushes = (stream.push(samples[n : n + chunk]) for n in range(0, len(samples), chunk))
    return [event for events in pushes for event in events] + stream.finish()


def spoken(start, direction, length=300):
    """Turns score 10 if they have the same direction, and else 0."""
    voice = np.eye(MAX_SPEAKERS + 1)[direction]
    return Spoken(start, start + length, start + length + 100, length, 10 * voice, voice)


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
def test_chunk_size_does_not_alter_the_events(pcm, rate):
    samples = soxr.resample(pcm, 16_000, rate)
    whole = follow(samples, rate)
    assert any(isinstance(event, Turn) for event in whole)
    for chunk in (37, 4096, 50_001):
        assert follow(samples, rate, chunk) == whole
    assert follow(samples[:, None] / 32_768, rate) == whole


def test_a_reused_buffer_is_copied(pcm):
    stream, buffer, events = Stream(16_000), np.empty(160, np.float32), []
    for chunk in pcm.reshape(-1, 160):
        buffer[:] = chunk / 32_768
        events += stream.push(buffer)
    assert events + stream.finish() == follow(pcm)


@pytest.mark.parametrize("pause", [0, 4])
def test_real_speakers_are_followed_promptly_and_keep_their_labels(shared, pause):
    order = [0, 3, 6, 0, 6, 3, 0]
    parts = real_turns(shared, order)
    samples, truth = join(parts, pause)
    events = follow(samples)
    changes = np.array([event for event in events if isinstance(event, Change)])
    turns = [event for event in events if isinstance(event, Turn)]
    assert score_changes(truth, changes[:, 0]).f > 75
    true, found = link_changes(truth, changes[:, 0])
    assert np.mean(changes[found, 1] - truth[true]) < 3 + pause / 2
    assert all(a.start < a.end <= b.start for a, b in pairwise(turns))
    edges = [0, *truth, len(samples) / 16_000]
    labels = [
        max(turns, key=lambda turn: min(turn.end, end) - max(turn.start, start)).speaker
        for start, end in pairwise(edges)
    ]
    assert len(set(labels)) == len(set(zip(order, labels, strict=True))) == 3


def test_a_turn_comes_out_when_its_speaker_falls_silent(pcm):
    stream = Stream(16_000)
    events = stream.push(pcm[:64_000]) + stream.push(np.zeros(48_000, np.int16))
    assert events[-1].end == pytest.approx(4, abs=0.5)
    assert stream.finish() == []


@pytest.mark.parametrize("level", [0, 1])
def test_the_state_does_not_grow_through_silence_or_one_speaker(pcm, level):
    stream, sizes = Stream(16_000), []
    for _ in range(3):
        stream.push(np.tile(level * pcm[:64_000], 12))
        arrays = {k: v for k, v in vars(stream._tracker).items() if k in ("_mfcc", "_speech")}
        sizes.append(len(pickle.dumps(arrays)))
    assert sizes[2] <= 1.05 * sizes[1] < 1e6


def test_labels_return_and_a_late_change_is_announced():
    found = [spoken(0, 0), Decision(310, 500), spoken(320, 1), spoken(800, 0), spoken(1300, 2, 50)]
    assert Labeller(5).push(found)[:5] == [
        Turn(0, 3, "speaker1"),
        Change(3.1, 5),
        Turn(3.2, 6.2, "speaker2"),
        Change(7.1, 12),
        Turn(8, 11, "speaker1"),
    ]
    assert Labeller(5).push(found)[-1].speaker != "speaker3"  # too short to be someone new


def test_a_forgotten_speakers_label_is_never_given_to_another():
    labeller = Labeller(5)
    labeller.push([spoken(400 * n, n) for n in range(MAX_SPEAKERS + 1)])
    assert len(labeller._speakers) == MAX_SPEAKERS
    assert labeller.push([spoken(10**6, 0)])[-1].speaker == f"speaker{MAX_SPEAKERS + 2}"


@pytest.mark.parametrize("length", [0, 1, 399, 8000, 16_240])
def test_short_silence_gives_nothing(length):
    assert follow(np.zeros(length)) == []


def test_bad_samples_are_refused_and_the_stream_goes_on(pcm):
    stream = Stream(16_000)
    for bad in (np.zeros((9, 2)), [np.nan], b"ab", np.zeros(4, np.uint8)):
        with pytest.raises(BinshiftError):
            stream.push(bad)
    assert stream.push(pcm) + stream.finish() == follow(pcm)
    with pytest.raises(BinshiftError, match="finished"):
        stream.push(pcm)
    with pytest.raises(BinshiftError, match="sample rate"):
        Stream(10)


def test_the_command_prints_the_same_events_as_json(pcm):
    result = subprocess.run(COMMAND, input=pcm.tobytes() + b"\0", capture_output=True, check=True)
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    kinds = {"turn": Turn, "change": Change}
    assert [kinds[line.pop("type")](**line) for line in lines] == follow(pcm)


def test_events_come_before_the_input_ends_and_ctrl_c_ends_it_quietly(pcm):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(COMMAND, **pipes) as process:
        process.stdin.write(pcm[:64_000].tobytes() + bytes(96_000) + pcm[:64_000].tobytes())
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["type"] == "turn"
        process.send_signal(signal.SIGINT)
        rest, err = process.stdout.read(), process.stderr.read()
    assert (process.returncode, err) == (-signal.SIGINT, b"")
    assert json.loads(rest.splitlines()[-1])["end"] > 7


def test_a_wav_file_is_not_taken_for_samples():
    result = subprocess.run(COMMAND, input=b"RIFF" + bytes(99), capture_output=True, check=False)
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"not raw samples" in result.stderr
