"""Known people, saved samples and embeddings, on real speech with the bundled model."""

import json
import shutil
import unicodedata

import numpy as np
import pytest
import soundfile

import binshift
from binshift.api import enrolment, speakers
from binshift.cli.main import main
from binshift.errors import BinshiftError
from binshift.formats.archive import write_ark
from binshift.formats.audio import read_audio, write_wav
from binshift.formats.voices import list_voices, read_excerpts, write_voice
from binshift.loading import load_recording
from binshift.model import BUNDLED
from binshift.training.simulation.channels import telephone
from binshift.turns import Turn, Turns

RATE = 16_000


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def model():
    return binshift.open_model()


@pytest.fixture(scope="module")
def said(shared):
    """Four people, and for each four excerpts of eight seconds."""
    folders = sorted((shared / "corpus/speech/dev").glob("ls*"))[:4]
    whole = [np.concatenate([*map(read_audio, sorted(f.iterdir())[:9])]) for f in folders]
    return [samples[: 32 * RATE].reshape(4, -1) for samples in whole]


def talk(*parts, labels="abcdef"):
    turns = Turns(Turn(8 * n, 8 * n + 8, labels[n]) for n in range(len(parts)))
    return np.concatenate(parts), turns


def speakers_at(turns, count):
    """Who says most of each excerpt."""
    return [
        max(turns, key=lambda t: min(t.end, start + 8) - max(t.start, start)).speaker
        for start in range(0, 8 * count, 8)
    ]


def diarize(samples, model, folder):
    return binshift.diarize(samples, RATE, model=model, known=folder)


@pytest.fixture
def voices(tmp_path, said):
    write_wav(tmp_path / "voices" / unicodedata.normalize("NFD", "Zoé  M. Ray.WAV"), said[0][0])
    write_wav(tmp_path / "voices/Bo/one.wav", said[1][0])
    write_wav(tmp_path / "voices/Bo/silent.wav", np.zeros(RATE, np.float32))
    write_wav(tmp_path / "voices/speaker7.wav", said[2][0])
    (tmp_path / "voices/notes.txt").write_text("not a voice")
    return tmp_path / "voices"


@pytest.mark.parametrize("line", [False, True])
def test_known_people_are_named_and_a_stranger_is_numbered_after_them(voices, said, model, line):
    samples, _ = talk(said[3][1], said[0][1], said[1][1], said[0][2])
    samples = telephone(samples, np.random.default_rng(0)) if line else samples
    found = speakers_at(diarize(samples, model, voices), 4)
    assert found == ["speaker8", "Zoé M. Ray", "Bo", "Zoé M. Ray"]


def test_a_sample_by_telephone_names_wide_band_speech(tmp_path, said, model):
    write_wav(tmp_path / "voices/Ann.wav", telephone(said[0][0], np.random.default_rng(0)))
    samples, _ = talk(said[1][1], said[0][1], said[1][2], said[0][2])
    assert speakers_at(diarize(samples, model, "voices"), 2) == ["speaker1", "Ann"]


def test_a_model_without_a_calibration_names_people_too(tmp_path, voices, said):
    shutil.copytree(BUNDLED, tmp_path / "old", ignore=shutil.ignore_patterns("calibration.ark"))
    samples, _ = talk(said[3][1], said[1][1])
    found = diarize(samples, binshift.open_model("old"), voices)
    assert speakers_at(found, 2) == ["speaker8", "Bo"]


def test_given_turns_keep_their_labels_unless_those_belong_to_another(voices, said, model):
    samples, turns = talk(said[3][1], said[0][1], said[2][1], labels=["speaker7", "A", "Bo"])
    known = speakers.open_known(model, voices)
    named = speakers.name_turns(load_recording(samples, model), turns, model, known)
    assert named.speakers == ["speaker8", "Zoé M. Ray", "Bo"]


def test_a_linked_collection_gives_one_sample_of_each_new_person(voices, said, model):
    shutil.rmtree(voices / "Bo")
    known = speakers.open_known(model, save_voices=voices)
    talks = [
        talk(said[1][1], said[0][1], labels=["speaker8", "Zoé M. Ray"]),
        talk(said[3][1], said[1][2], labels=["speaker8", "speaker9"]),
    ]
    found = [speakers.speaker_embeddings(load_recording(x, model), t, model) for x, t in talks]
    found = [type(one).from_json(json.loads(json.dumps(one.to_json()))) for one in found]
    labels = speakers.link_speakers(found, model, known)
    assert [list(one.values()) for one in labels] == [
        ["speaker8", "Zoé M. Ray"],
        ["speaker9", "speaker8"],
    ]
    tracks = map(speakers.Track, [samples for samples, _ in talks], found, labels, strict=True)
    written = speakers.save_samples(voices, tracks, known, model)
    assert [path.name for path in written] == ["speaker8.flac", "speaker9.flac"]
    assert all(4 < soundfile.info(path).duration <= 8 for path in written)
    samples, _ = talk(said[3][3], said[1][3])
    assert speakers_at(diarize(samples, model, voices), 2) == ["speaker9", "speaker8"]


def test_clips_keep_their_labels_as_the_folder_grows(tmp_path, said, capsys):
    def add(prefix, people, excerpt):
        for person in people:
            for n, clip in enumerate(said[person][excerpt].reshape(2, -1)):
                write_wav(tmp_path / f"clips/{prefix}{person}-{excerpt}{n}.wav", clip)

    def run():
        assert main(["cluster", "clips", "--save-voices", "clips/voices", "-j", "1"]) == 0
        return dict(line.split("\t") for line in capsys.readouterr().out.splitlines())

    add("m", [0, 1], 0)
    add("m", [0, 1], 1)
    first = run()
    sample = (tmp_path / "clips/voices/speaker1.flac").read_bytes()
    (tmp_path / "clips/voices/speaker1.flac").rename(tmp_path / "clips/voices/=Ann.flac")
    add("a", [3], 0)
    add("a", [3, 1], 2)
    second = run()
    assert list(first.values()) == ["speaker1"] * 4 + ["speaker2"] * 4
    assert [second[clip] for clip in first] == ["'=Ann"] * 4 + ["speaker2"] * 4
    assert list(second.values())[:6] == ["speaker2"] * 2 + ["speaker3"] * 4
    assert [name for name, _ in list_voices(tmp_path / "clips/voices")] == [
        "=Ann",
        "speaker2",
        "speaker3",
    ]
    assert (tmp_path / "clips/voices/=Ann.flac").read_bytes() == sample


def test_the_cache_follows_the_audio(voices, said, model, cache, monkeypatch):
    cold = speakers.open_known(model, voices)
    (stored,) = cache.rglob("*.npz")
    stored.write_bytes(stored.read_bytes()[:999])
    assert speakers.open_known(model, voices).fingerprint == cold.fingerprint
    write_wav(voices / "speaker7.wav", said[3][0])
    changed = speakers.open_known(model, voices)
    assert changed.fingerprint != cold.fingerprint
    assert not np.allclose(changed.embeddings.wide[-1], cold.embeddings.wide[-1], atol=0.01)

    (voices / "Bo/silent.wav").unlink()
    (voices / "speaker7.wav").rename(voices / "speaker9.wav")
    monkeypatch.setattr(enrolment, "load_recording", None)
    warm = speakers.open_known(model, voices)
    assert warm.names == ["Bo", "Zoé M. Ray", "speaker9"]
    assert np.array_equal(warm.embeddings.wide, changed.embeddings.wide)


def test_bad_folders_and_samples_are_named(tmp_path, model):
    (tmp_path / "empty").mkdir()
    write_wav(tmp_path / "quiet/Ann.wav", np.zeros(RATE, np.float32))
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/Bo.mp3").write_text("not audio")
    for folder, message in (
        ("missing", "missing: not a folder"),
        ("quiet/Ann.wav", "not a folder"),
        ("empty", "empty: no audio"),
        ("quiet", "Ann.wav: has no speech"),
        ("broken", "Bo.mp3"),
        (["Ann.wav"], "give its path"),
    ):
        with pytest.raises(binshift.BinshiftError, match=message):
            speakers.open_known(model, folder)
    with pytest.raises(binshift.BinshiftError, match="can't be written"):
        speakers.open_known(model, save_voices="quiet/Ann.wav/voices")
    assert not speakers.open_known(model, "new", "new") and not (tmp_path / "new").exists()


def test_a_sample_stays_in_its_folder_and_replaces_nothing(tmp_path):
    samples = np.zeros(100, np.float32)
    before = write_voice(tmp_path / "voices", "Ann", samples).read_bytes()
    for name in "Ann", "../Ann", ".Ann":
        with pytest.raises(binshift.BinshiftError):
            write_voice(tmp_path / "voices", name, samples + 0.5)
    assert [path.read_bytes() for path in tmp_path.rglob("*.*")] == [before]


@pytest.mark.parametrize("block", [1, 170, 5000])
def test_excerpts_are_the_same_in_any_blocks(block):
    samples = np.arange(2000, dtype=np.float32)
    blocks = (samples[at : at + block] for at in range(0, 2000, block))
    first, second = read_excerpts(blocks, np.array([[1, 2], [2, 4], [9, 20]]))
    assert np.array_equal(first, samples[160:640]) and np.array_equal(second, samples[1440:])


def test_embeddings_are_comparable_across_calls_and_bands(said, model):
    samples, turns = talk(said[0][1], said[1][1])
    found = speakers.embed(samples, RATE, turns=[*turns, Turn(99, 100, "absent")])
    assert list(found) == ["a", "b"]
    for clip in said[0][0], telephone(said[0][0], np.random.default_rng(0)):
        vector = speakers.embed(clip, RATE)
        assert vector @ vector == pytest.approx(1, abs=1e-4)
        assert vector @ found["a"] > vector @ found["b"] + 0.2
    with pytest.raises(binshift.BinshiftError, match="no speech"):
        speakers.embed(np.zeros(RATE), RATE)


def test_two_known_people_in_one_long_cluster_are_parted(voices, said, model, monkeypatch):
    samples, _ = talk(*(said[person][excerpt] for excerpt in (1, 2, 3) for person in (0, 1)))
    monkeypatch.setattr(
        speakers, "label_subsegments", lambda a, *_: 0 * a.segmentation.subsegments[:, 0]
    )
    monkeypatch.setattr(speakers, "_SAMPLED", 14)
    assert speakers_at(diarize(samples, model, voices), 6) == ["Zoé M. Ray", "Bo"] * 3


@pytest.mark.parametrize("count", [1, 2, 5])
def test_cluster_keeps_to_a_given_count(tmp_path, voices, said, count):
    for person, excerpt in np.ndindex(3, 3):
        write_wav(tmp_path / f"clips/{person}{excerpt}.wav", said[person][1 + excerpt])
    vectors = {path.stem: binshift.embed(path) for path in (tmp_path / "clips").iterdir()}
    write_ark(tmp_path / "x.ark", vectors)
    for inputs, known in ("clips", None), ("clips", voices), ("x.ark", None):
        found = binshift.cluster(inputs, num_speakers=count, known=known)
        assert len(set(found.values())) == count


def test_turns_to_embed_may_be_tuples_and_are_checked(said):
    samples, turns = talk(said[0][1], said[1][1])
    assert list(speakers.embed(samples, RATE, turns=[tuple(turn) for turn in turns])) == ["a", "b"]
    with pytest.raises(BinshiftError, match="0 <= start <= end"):
        speakers.embed(samples, RATE, turns=[Turn(-2, 1, "a")])
