import pickle
import unicodedata
from pathlib import Path

import pytest

from binshift.errors import BinshiftError
from binshift.formats.audio_names import recording_ids
from binshift.formats.transcript import read_transcript
from binshift.formats.transcript_files import find_transcripts

CTM = "one 1 0 1 hello\ntwo 1 0 1 goodbye\n"


@pytest.fixture
def find(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def find_among(files, *audio, given="words"):
        for name in files:
            Path("words", name).parent.mkdir(parents=True, exist_ok=True)
            Path("words", name).write_text(CTM if name.endswith("ctm") else "")
        return list(
            find_transcripts(given, dict(zip(recording_ids(audio), audio, strict=True))).values()
        )

    return find_among


@pytest.mark.parametrize(
    ("audio", "files"),
    [
        ("ep1.mp3", ["ep1.json", "ep1.srt", "ep1.vtt", "ep1.txt", "ep10.json"]),
        ("ep1.mp3", ["ep1.srt", "ep1.speakers.json", "ep1.fr.srt", "old/ep1.srt"]),
        ("ep1.mp3", ["ep1.mp3.json"]),
        ("ep1.mp3", ["EP1.en-GB.VTT"]),
        ("Zoë at home.mp3", [unicodedata.normalize("NFD", "Zoë at home.srt")]),
    ],
)
def test_a_recordings_transcript_is_found_by_name(find, audio, files):
    assert [file.path for file in find(files, audio)] == [Path("words", files[0])]


def test_namesakes_go_by_their_folders(find):
    found = find(["b/talk.srt", "a/talk.srt"], "audio/a/talk.wav", "audio/b/talk.wav")
    assert [file.path.parent.name for file in found] == ["a", "b"]


def test_turns_in_json_are_no_transcript(find):
    find(["one.srt"], "one.wav")
    Path("words/one.json").write_text('{"recording": "one", "duration": 1, "speakers": []}')
    assert find([], "one.wav")[0].path.suffix == ".srt"


@pytest.mark.parametrize("given", ["words", "words/all.ctm"])
def test_a_ctm_of_many_recordings(find, given):
    found = pickle.loads(pickle.dumps(find(["all.ctm"], "two.wav", "one.wav", given=given)))
    assert [file.read().labelled([], "text") for file in found] == ["goodbye\n", "hello\n"]
    assert read_transcript("words/all.ctm", "two").labelled([], "text") == "goodbye\n"
    with pytest.raises(BinshiftError, match="holds 2 recordings"):
        read_transcript("words/all.ctm")


@pytest.mark.parametrize(
    ("files", "given", "cause"),
    [
        (["one.srt"], "words", "no transcript of two"),
        (["one.srt"], "words/one.srt", "single recording"),
        (["one.en.srt", "one.fr.srt", "two.srt"], "words", "both fit"),
    ],
)
def test_a_missing_or_ambiguous_transcript_is_refused(find, files, given, cause):
    with pytest.raises(BinshiftError, match=cause):
        find(files, "one.wav", "two.wav", given=given)


def test_namesakes_never_share_a_transcript(find):
    with pytest.raises(BinshiftError, match="may be of"):
        find(["talk.srt"], "a/talk.wav", "b/talk.wav")
