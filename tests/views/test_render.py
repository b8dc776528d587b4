import json
import re
import subprocess
import sys

import numpy as np
import pytest

from binshift.turns import Turn
from binshift.views.page import audio_link, render_page


def data_of(html):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', html)[1])


def test_rendering_does_not_import_matplotlib():
    script = (
        "import sys; from binshift.views.page import render_page;"
        "from binshift.scoring.comparison import compare;"
        "render_page('a', None, [], 1, comparison=compare([], []));"
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_audio_link_is_relative_and_quoted(tmp_path):
    assert audio_link(tmp_path / "a #1.wav", tmp_path / "out" / "a.html") == "../a%20%231.wav"
    assert audio_link("javascript:x.wav") == "javascript%3Ax.wav"


def test_a_file_name_that_is_not_utf8_can_be_written():
    html = render_page("caf\udce9", audio_link("caf\udce9.wav"), [], 1).encode().decode()
    assert data_of(html)["audio"] == "caf%E9.wav"


def test_confidences_stay_with_turns_given_out_of_order():
    turns = [Turn(5, 6, "b"), Turn(0, 1, "a")]
    data = data_of(render_page("call", None, turns, 2, np.float32([0.5, 1])))
    assert [(t["start"], t["confidence"]) for t in data["turns"]] == [(0, 1), (5000, 0.5)]
    assert data["duration"] == 6000


@pytest.mark.parametrize("seed", range(5))
def test_a_passage_is_tied_to_the_nearest_turn_of_its_speaker(seed):
    rng = np.random.default_rng(seed)

    def spans(number, longest):
        starts, lengths = np.sort(rng.uniform(0, 100, number)), rng.uniform(0, longest, number)
        return [Turn(s, s + n, str(rng.integers(3))) for s, n in zip(starts, lengths, strict=True)]

    def overlap(a, b):
        return min(a.end, b.end) - max(a.start, b.start)

    turns, said = spans(40, 12), spans(100, 3)
    data = data_of(render_page("call", None, turns, 120, passages=[(*s, "x") for s in said]))
    for span, passage in zip(said, data["passages"], strict=True):
        own = [turn for turn in turns if turn.speaker == span.speaker]
        assert turns[passage["origin"]] in own
        assert overlap(turns[passage["origin"]], span) == max(overlap(t, span) for t in own)
