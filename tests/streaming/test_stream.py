import io
import json
import pickle
import signal
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
import soundfile
import soxr
from speakers import generated_talk, join, real_turns

from binshift import BinshiftError, Stream, Turn, read_rttm
from binshift.clustering.labels import renumber
from binshift.diarization.speaker_clustering import SpeakerCount
from binshift.formats.live_audio import read_live
from binshift.model import load_model
from binshift.recipe.streaming import changes_of, final_turns, label_delays
from binshift.scoring.changes import link_changes, score_changes
from binshift.streaming import summary
from binshift.streaming.clustering import OnlineClusterer
from binshift.streaming.events import Change, Speaker
from binshift.streaming.subsegmenter import Subsegment

COMMAND = [sys.executable, "-m", "binshift", "stream"]


@pytest.fixture(scope="module")
def pcm():
    return (generated_talk()[:384_000] * 20_000).astype("<i2")


def follow(samples, rate=16_000, chunk=None, **options):
    stream, chunk = Stream(rate, **{"speaker_events": True} | options), chunk or len(samples) + 1
    pushes = (stream.push(samples[n : n + chunk]) for n in range(0, len(samples), chunk))
    return [event for events in pushes for event in events] + stream.finish()


def labels_of(parts, pause=0, **options):
    """The label that most of each part has in the final turns."""
    samples, changes = join(parts, pause)
    turns = final_turns(follow(samples, **options))

    def label(start, end):
        shared = [max(min(turn.end, end) - max(turn.start, start), 0) for turn in turns]
        names, numbers = np.unique([turn.speaker for turn in turns], return_inverse=True)
        return str(names[np.bincount(numbers, shared).argmax()])

    return [label(*span) for span in pairwise([0, *changes, np.inf])]


def same_groups(a, b):
    return len(set(a)) == len(set(b)) == len(set(zip(a, b, strict=True)))


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
def test_chunk_size_does_not_alter_the_events(pcm, rate):
    samples = soxr.resample(pcm, 16_000, rate)
    whole = follow(samples, rate)
    assert any(isinstance(event, Turn) for event in whole)
    for chunk in (37, 4096, 50_001):
        assert follow(samples, rate, chunk) == whole
    assert follow(samples[:, None] / 32_768, rate) == whole


def test_a_reused_buffer_is_copied(pcm):
    stream, buffer, events = Stream(16_000, speaker_events=True), np.empty(160, np.float32), []
    for chunk in pcm.reshape(-1, 160):
        buffer[:] = chunk / 32_768
        events += stream.push(buffer)
    assert events + stream.finish() == follow(pcm)


def test_speaker_events_come_only_on_request(pcm):
    asked, plain = follow(pcm), Stream(16_000).push(pcm)
    assert {type(event) for event in plain} == {Turn, Change}
    assert [event for event in asked if not isinstance(event, Speaker)][: len(plain)] == plain


@pytest.mark.parametrize("latency", [0.5, 1.5, 3])
def test_a_label_comes_after_about_the_latency(pcm, latency):
    delays = label_delays(follow(pcm, latency=latency))
    assert latency - 0.7 < np.median(delays) < latency + 0.8


@pytest.mark.parametrize("pause", [0, 4])
def test_real_speakers_are_followed_promptly_and_keep_their_labels(shared, pause):
    order = [0, 3, 6, 0, 6, 3, 0]
    parts = real_turns(shared, order)
    samples, truth = join(parts, pause)
    changes = changes_of(follow(samples))
    assert score_changes(truth, changes[:, 0]).f > 75
    true, found = link_changes(truth, changes[:, 0])
    assert np.mean(changes[found, 1] - truth[true]) < 3 + pause / 2
    assert same_groups(labels_of(parts, pause), order)


@pytest.mark.parametrize("order", [[0, 3, 0, 6, 0, 3, 6], [3, 0, 6, 0, 3, 6, 0]])
def test_guests_on_a_telephone_line_are_told_apart_whoever_spoke_first(shared, order):
    parts = real_turns(shared, order, seconds=8)
    for n in np.flatnonzero(order):
        parts[n] = soxr.resample(soxr.resample(parts[n], 16_000, 8000), 8000, 16_000)
    assert same_groups(labels_of(parts), order)


@pytest.mark.parametrize("option", ["num_speakers", "max_speakers"])
@pytest.mark.parametrize("most", [1, 2])
def test_no_more_labels_are_given_than_allowed(shared, option, most):
    events = follow(join(real_turns(shared, [0, 3, 6, 1, 0]))[0], **{option: most})
    assert len({event.speaker for event in events if not isinstance(event, Change)}) == most


def test_a_wavering_clusterer_cannot_exceed_the_count():
    rng, model = np.random.default_rng(0), load_model()
    clusterer, heard = OnlineClusterer(model, SpeakerCount(1, 9)), []
    clusterer._cluster = lambda sample, absent: renumber(rng.integers(9 - absent, size=len(sample)))
    for n in range(200):
        vectors = {False: rng.normal(size=16)}
        heard.append(Subsegment(n, n, n + 1, vectors, {}, 1, [], False, True))
        clusterer.push(heard[-8:], 1000, urgent=True, last=False)
        assert all(0 <= one.speaker < 9 for one in heard)
    assert len(clusterer.summary.speakers) > 6


def test_a_given_count_does_not_split_the_first_speaker(shared):
    events = follow(real_turns(shared, [3], seconds=25)[0], num_speakers=3)
    assert {turn.speaker for turn in final_turns(events)} == {"speaker1"}


def test_known_people_are_named_and_strangers_numbered_after_them(shared, tmp_path):
    *parts, host, other = real_turns(shared, [0, 3, 0, 3, 0, 6], seconds=10)
    soundfile.write(tmp_path / "Zoë Host.wav", host, 16_000)
    soundfile.write(tmp_path / "speaker4.wav", other, 16_000)
    labels = labels_of(parts, known=tmp_path)
    assert labels[0] == labels[2] == "Zoë Host"
    assert int(labels[1].removeprefix("speaker")) > 4


def test_a_turn_comes_out_when_its_speaker_falls_silent(pcm):
    stream = Stream(16_000)
    events = stream.push(pcm[:64_000]) + stream.push(np.zeros(48_000, np.int16))
    assert events[-1].end == pytest.approx(4, abs=0.5)
    assert stream.finish() == []


@pytest.mark.parametrize("level", [0, 1])
def test_the_state_does_not_grow_through_silence_or_one_speaker(pcm, level, monkeypatch):
    monkeypatch.setattr(summary, "CAPACITY", 20)
    stream, sizes = Stream(16_000), []
    tracker = stream._tracker
    for _ in range(3):
        stream.push(np.tile(level * pcm[:64_000], 12))
        state = [v for k, v in vars(tracker._subsegmenter).items() if k != "_model"]
        state += [tracker._clusterer.summary.speakers, stream._turns._pending]
        sizes.append(len(pickle.dumps(state)))
    assert sizes[2] <= 1.1 * sizes[1] < 2e6


def test_the_summary_forgets_the_longest_silent_and_trims_the_most_talkative():
    kept = summary.Summary()
    speakers = [0, *np.tile(np.arange(1, summary.MAX_SPEAKERS), 5).tolist(), 9999]
    heard = [Subsegment(n, n, n + 1, {}, {}, 1, [], False, True) for n in range(len(speakers))]
    kept.file(heard, speakers)
    assert len(kept.speakers) == summary.MAX_SPEAKERS
    assert 0 not in kept.speakers and kept.speakers[9999] == heard[-1:]
    assert sum(map(len, kept.speakers.values())) == summary.CAPACITY


@pytest.mark.parametrize(
    "options",
    [{"latency": 0}, {"latency": np.nan}, {"latency": "2"}, {"num_speakers": 3, "max_speakers": 2}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(BinshiftError):
        Stream(16_000, **options)


@pytest.mark.parametrize("length", [0, 1, 399, 8000, 16_240])
def test_short_silence_gives_nothing(length):
    assert follow(np.zeros(length)) == []


def test_bad_samples_are_refused_and_the_stream_goes_on(pcm):
    stream = Stream(16_000, speaker_events=True)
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
    kinds = {"turn": Turn, "change": Change, "speaker": Speaker}
    assert [kinds[line.pop("type")](**line) for line in lines] == follow(pcm)


def test_events_come_before_the_input_ends_and_ctrl_c_ends_it_quietly(pcm):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(COMMAND, **pipes) as process:
        process.stdin.write(pcm[:64_000].tobytes() + bytes(96_000) + pcm[:64_000].tobytes())
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["type"] == "speaker"
        process.send_signal(signal.SIGINT)
        rest, err = process.stdout.read(), process.stderr.read()
    assert (process.returncode, err) == (-signal.SIGINT, b"")
    assert json.loads(rest.splitlines()[-1])["end"] > 7


def as_wav(samples, rate, subtype="PCM_16"):
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format="WAV")
    return file.getvalue()


def test_a_wav_that_is_cut_short_gives_its_turns_as_rttm_and_then_says_so(pcm, tmp_path):
    data = as_wav(np.tile(pcm, 2), 16_000)[: -pcm.nbytes]
    result = subprocess.run(
        [*COMMAND, "--format=rttm"], input=data, capture_output=True, check=False
    )
    (tmp_path / "out.rttm").write_bytes(result.stdout)
    assert read_rttm(tmp_path / "out.rttm") == {"stdin": final_turns(follow(pcm))}
    assert (result.returncode, result.stderr.count(b"\n")) == (1, 1)


class Trickle(io.BytesIO):
    def read(self, size):
        return super().read(min(size, 7))


@pytest.mark.parametrize("subtype", [None, "PCM_16", "PCM_24", "FLOAT"])
def test_a_pipe_is_read_as_it_trickles_in(pcm, subtype):
    samples = pcm[:8000] / np.float32(32_768)
    data = as_wav(np.c_[samples, samples], 8000, subtype) if subtype else pcm[:8000].tobytes()
    pipe = Trickle(data)
    blocks = read_live(pipe, 44_100 if subtype else 8000)
    first = next(blocks)
    assert pipe.tell() < len(data) / 5
    expected = soxr.resample(samples, 8000, 16_000)
    np.testing.assert_allclose(np.concatenate([first, *blocks]), expected, atol=1e-4)


@pytest.mark.parametrize("head", [b"RIFF", b"fLaC", b"OggS", b"\0\0\0 ftyp"])
def test_another_file_is_not_taken_for_samples(head):
    with pytest.raises(BinshiftError, match="decode it first"):
        read_live(io.BytesIO(head + bytes(99)), 16_000)
