import xml.etree.ElementTree as ET
from io import BytesIO

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from binshift.scoring.comparison import compare
from binshift.scoring.der import score_recording
from binshift.turns import Turn
from binshift.views.speaking import format_speaking_time
from binshift.views.style import COLOURS
from binshift.views.timeline import compact_timeline, timeline, timeline_picture

TURNS = [Turn(0, 10, "ann"), Turn(10, 40, "bob"), Turn(50, 55, "ann")]


def test_a_timeline_inks_each_speaker_in_proportion():
    picture = timeline_picture("png", r"cost $\bad$ 会議", TURNS, 60)
    pixels = imread(BytesIO(picture))[..., :3]
    ann, bob = (np.isclose(pixels, to_rgb(c), atol=0.01).all(axis=2).sum() for c in COLOURS[:2])
    assert bob / ann == pytest.approx(2, rel=0.05)


def test_a_timeline_of_an_empty_recording():
    picture = timeline_picture("svg", "<empty>", [], 0)
    assert ET.fromstring(picture).tag.endswith("svg")


def test_a_comparison_pairs_colours_and_marks_the_scored_errors():
    system = [Turn(0, 12, "bob"), Turn(12, 40, "ann"), Turn(45, 47, "x")]
    layers = compact_timeline("call", system, 60, compare(TURNS, system, 0.25)).axes[0].collections
    reference, output, errors = layers[0], layers[3], layers[-1]
    assert (output.get_facecolor()[:2] == reference.get_facecolor()[:2]).all()
    marked = [tuple(path.get_extents().intervalx) for path in errors.get_paths()]
    assert marked == [(10.25, 12), (45, 47), (50.25, 54.75)]


def test_a_timeline_puts_each_reference_speaker_under_their_partner():
    reference = [*TURNS, Turn(60, 65, "cy")]
    system = [Turn(0, 12, "one"), Turn(12, 40, "two"), Turn(45, 47, "three")]
    (axes,) = timeline("call", system, 60, compare(reference, system)).axes
    lanes = [
        (label.get_text(), [tuple(path.get_extents().intervalx) for path in bars.get_paths()])
        for label, bars in zip(axes.get_yticklabels(), axes.collections, strict=True)
    ]
    assert lanes == [
        ("one", [(0, 12)]),
        ("reference: ann", [(0, 10), (50, 55)]),
        ("two", [(12, 40)]),
        ("reference: bob", [(10, 40)]),
        ("three", [(45, 47)]),
        ("reference: cy (unpaired)", [(60, 65)]),
        ("miss 20.0%", [(50, 55), (60, 65)]),
        ("false alarm 4.0%", [(45, 47)]),
        ("confusion 4.0%", [(10, 12)]),
    ]
    assert axes.get_title("left") == "call: DER 28.0%, no collar"
    assert axes.get_xlim() == (0, 65)


@pytest.mark.parametrize("seed", range(10))
def test_without_overlap_the_marked_time_is_the_scored_error(seed):
    rng = np.random.default_rng(seed)

    def random_turns():
        cuts = np.sort(rng.uniform(0, 100, 2 * rng.integers(1, 20))).reshape(-1, 2)
        return [Turn(start, end, str(rng.integers(4))) for start, end in cuts]

    reference, system = random_turns(), random_turns()
    errors = score_recording(reference, system, 0.25)
    marked = [np.diff(kind.spans).sum() for kind in compare(reference, system, 0.25).errors]
    assert marked == pytest.approx([errors.missed, errors.false_alarm, errors.confusion])


@pytest.mark.parametrize(
    ("reference", "system", "der"), [([], [], 0), (TURNS, [], 100), ([], TURNS, 100)]
)
def test_a_comparison_with_an_empty_side(reference, system, der):
    assert compare(reference, system).summary == f"DER {der:.1f}%, no collar"


def test_speaking_time():
    title, _, first, second = format_speaking_time("call", TURNS, 60).splitlines()
    assert title == "call: 2 speakers in 00:01:00.0"
    assert first.split() == ["bob", "00:00:30.0", "66.7%", "1", "00:00:30.0"]
    assert second.split() == ["ann", "00:00:15.0", "33.3%", "2", "00:00:10.0"]
    assert format_speaking_time("call", [], 5) == "call: no speech in 00:00:05.0\n"
