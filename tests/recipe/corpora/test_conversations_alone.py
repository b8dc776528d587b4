import shutil

import numpy as np
import pytest

from binshift.formats.archive import write_ark
from binshift.formats.audio import read_audio, write_wav
from binshift.formats.datadir import DataDir, read_datadir, write_datadir
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.recipe import sets
from binshift.recipe.conversations import labelled
from binshift.recipe.corpora.prepare import CorpusSettings, check_data, prepare_data
from binshift.recipe.corpora.single_speakers import CuttingSettings, single_speaker_spans
from binshift.turns import Turn, Turns


def corpus_of(folder, labels):
    """Two speakers a recording, who overlap from 2 to 2.5 s."""
    for number, (first, second) in enumerate(labels):
        name = f"talk{number}"
        samples = np.random.default_rng([number, *folder.name.encode()]).normal(0, 0.1, 80_000)
        write_wav(folder / f"{name}.wav", samples)
        turns = [Turn(0, 2.5, first), Turn(2, 4 + len(folder.name) / 100, second)]
        write_rttm(folder / f"{name}.rttm", {name: turns})
    return folder


def prepared(corpus, data):
    prepare_data(data, str(corpus), CorpusSettings())
    return {name: read_datadir(data / name) for name in ("train", "dev", "test")}


def test_local_labels_name_other_people_in_each_recording(tmp_path):
    lists = prepared(corpus_of(tmp_path / "c", [("A", "B")] * 8), tmp_path / "data")
    assert [len(own.spk2utt) for own in lists.values()] == [8, 4, 4]
    assert check_data(tmp_path / "data") == []
    assert [folder.name for folder in sets.training_sets(tmp_path / "data")] == ["conv_train"]
    speaker, (utterance,) = next(iter(lists["train"].spk2utt.items()))
    whole = read_audio(tmp_path / "c" / f"{speaker.split('_')[1]}.wav")
    assert np.array_equal(read_audio(lists["train"].wav[utterance]), whole[:32_000])


def test_global_labels_keep_a_speakers_recordings_in_one_set(tmp_path):
    labels = [(f"ann{n // 2}", f"bo{n}") for n in range(8)]
    lists = prepared(corpus_of(tmp_path / "c", labels), tmp_path / "data")
    assert [len(own.spk2utt) for own in lists.values()] == [6, 3, 3]
    assert check_data(tmp_path / "data") == []


def test_a_given_test_set_stays_whole_and_dev_gives_the_training_set(tmp_path):
    for name, count in ("dev", 5), ("test", 2):
        corpus_of(tmp_path / "c" / name, [("spk00", "spk01")] * count)
    prepared(tmp_path / "c", data := tmp_path / "data")
    sizes = [len(read_rttm(data / f"conv_{name}/rttm")) for name in ("train", "dev", "test")]
    assert sizes == [3, 2, 2]
    assert check_data(data) == []

    tuned_on = next(iter(read_datadir(data / "conv_dev").wav.values()))
    copy = shutil.copy(tuned_on, tmp_path / "copy.wav")
    write_datadir(data / "conv_mine", DataDir({"renamed": str(copy)}, {"renamed": "renamed"}))
    (problem,) = check_data(data)
    assert problem.level == "error" and "a tuning set, and" in problem.message


def test_the_uem_is_listed_and_limits_the_speech(tmp_path):
    corpus = corpus_of(tmp_path / "c", [("A", "B")] * 8)
    (corpus / "all.uem").write_text("".join(f"talk{n} 1 0.5 5\n" for n in range(8)))
    lists = prepared(corpus, tmp_path / "data")
    assert (tmp_path / "data/conv_dev/uem").read_text().count(" 1 0.500 5.000\n") == 2
    assert len(read_audio(min(lists["train"].wav.values()))) == 24_000


def test_spans_leave_out_overlap_and_bridge_short_pauses():
    turns = Turns([Turn(0, 2, "a"), Turn(2.2, 20, "a"), Turn(19, 20.5, "b"), Turn(22, 24, "b")])
    spans = single_speaker_spans(turns, np.ones(2300, bool), CuttingSettings())
    assert list(spans) == [("a", 0, 950), ("a", 950, 1900), ("b", 2200, 2300)]


def test_training_hears_only_what_the_uem_names(tmp_path):
    write_datadir(tmp_path, DataDir({"a": "a.wav"}, {"a": "a"}))
    frames = np.arange(1000, dtype=np.float32)[:, None]
    write_ark(tmp_path / "feats.ark", {"a": frames}, tmp_path / "feats.scp")
    write_rttm(tmp_path / "rttm", {"a": [Turn(0, 2, "x"), Turn(4, 5, "y"), Turn(7, 9, "z")]})
    (tmp_path / "uem").write_text("a 1 1 3\na 1 6 8\n")
    ((_, mfcc, turns),) = labelled(tmp_path)
    assert mfcc[:, 0].tolist() == [*range(100, 300), *range(600, 800)]
    assert turns.speakers == ["x", "z"]
    assert np.ravel([turn[:2] for turn in turns]) == pytest.approx([0, 1, 3, 4])
