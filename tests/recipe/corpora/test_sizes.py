from dataclasses import replace

import pytest

from binshift.change.settings import SweepSettings
from binshift.features.mfcc import MfccSettings
from binshift.formats.config import read_config, read_options
from binshift.formats.datadir import DataDir, Segment, write_datadir
from binshift.recipe import script
from binshift.recipe.changes import ExperimentSettings
from binshift.recipe.corpora.prepare import CorpusSettings
from binshift.recipe.corpora.sizes import SIZES, SizeSettings, fit_sizes
from binshift.recipe.settings import conf_options
from binshift.training.simulation.records import RecordSettings
from binshift.training.simulation.segments import SegmentSettings


@pytest.mark.parametrize(("share", "scale"), [(0.5, 0.5), (10, 1)])
def test_sizes_follow_the_hours_of_speech(root, tmp_path, monkeypatch, share, scale):
    monkeypatch.chdir(root)
    monkeypatch.setenv("BINSHIFT_CONF", f"conf:{tmp_path / SIZES}")
    settings = script.settings("sizes", SizeSettings)
    segments = {"a": Segment("r", 0, 3600 * share * settings.full_hours)}
    write_datadir(tmp_path / "train", DataDir({"r": "r.wav"}, {"a": "a"}, segments))
    assert f"sizes are {scale:.0%} of those in conf/" in fit_sizes(tmp_path, settings)
    full = read_config(RecordSettings, "conf/records.conf")
    expected = replace(full, num_records=round(scale * full.num_records))
    assert script.settings("records", RecordSettings) == expected


def test_every_synthetic_size_overrides_an_option_of_conf(root, monkeypatch):
    monkeypatch.chdir(root)
    monkeypatch.setenv("BINSHIFT_CONF", "conf:conf/synthetic")
    for path in (root / "conf/synthetic").glob("*.conf"):
        assert conf_options(path.stem).keys() == read_options([f"conf/{path.name}"]).keys()


def test_the_defaults_that_tests_use_are_those_of_conf(root):
    assert read_config(CorpusSettings, root / "conf/corpus.conf") == CorpusSettings()
    assert read_config(RecordSettings, root / "conf/records.conf") == RecordSettings()
    assert read_config(SegmentSettings, root / "conf/segments.conf") == SegmentSettings()
    assert read_config(MfccSettings, root / "conf/mfcc.conf") == MfccSettings()
    assert read_config(ExperimentSettings, root / "conf/changes.conf").sweep == SweepSettings()
