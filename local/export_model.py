#!/usr/bin/env python
"""Write EXP/model_parts/model.conf from conf/. With --tuned, make the finished EXP/model."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import get_type_hints

from binshift.activity.detectors import SpeechSettings
from binshift.change.settings import StreamSettings
from binshift.diarization.segmentation import SubsegmentSettings
from binshift.diarization.settings import DiarizationSettings
from binshift.features.mfcc import MfccSettings
from binshift.formats.config import read_config, write_config
from binshift.model import BUNDLED, COUNT_FILE, FORMAT_VERSION, ModelSettings, load_model
from binshift.recipe import outputs, script
from binshift.recipe.corpora.ownership import spare_real_model
from binshift.recipe.training import BANDS, front_end


def untuned_settings(data: Path) -> ModelSettings:
    wide, narrow = (front_end(band).band for band in BANDS)
    shipped = load_model().settings  # stands in for two that nothing reads before they are tuned
    return ModelSettings(
        FORMAT_VERSION,
        wide,
        narrow,
        mfcc=script.settings("mfcc", MfccSettings),
        speech=script.settings("speech", SpeechSettings),
        subsegments=script.settings("subsegments", SubsegmentSettings),
        diarization=script.settings("diarization", DiarizationSettings),
        change=shipped.change,
        refine=shipped.refine,
        stream=script.settings("stream", StreamSettings),
        synthetic=(data / "synthetic").exists(),
    )


def export(exp: Path, settings: ModelSettings) -> None:
    model = exp / "model"
    for name, kind in get_type_hints(ModelSettings).items():
        if (path := exp / "tuned" / f"{name}.conf").exists():
            settings = replace(settings, **{name: read_config(kind, path)})
    # Without model.conf a folder is no model, so that goes first and comes back last. Nothing of
    # the earlier model stays: its accurate/ and its calibrations were fitted to other embeddings.
    (model / "model.conf").unlink(missing_ok=True)
    shutil.rmtree(model / "accurate", ignore_errors=True)
    for path in list(outputs.files_under(model)):
        path.unlink()
    ignore = shutil.ignore_patterns("model.conf")
    shutil.copytree(exp / "model_parts", model, ignore=ignore, dirs_exist_ok=True)
    for path in (exp / "tuned").glob("*.ark"):
        shutil.copy(path, model)
    write_config(model / "model.conf", settings)


def main() -> None:
    parser = script.parser(__doc__, "data", "exp")
    parser.add_argument("--tuned", action="store_true")
    args = parser.parse_args()
    settings, parts = untuned_settings(args.data), args.exp / "model_parts"
    if settings.synthetic:
        spare_real_model(args.exp / "model")
    if args.tuned:
        with outputs.writing(args.exp / "model"):
            export(args.exp, settings)
        return
    with outputs.writing(parts / COUNT_FILE, parts / "model.conf"):
        shutil.copy(BUNDLED / COUNT_FILE, parts)  # so that it loads, to train its own
        write_config(parts / "model.conf", settings)


if __name__ == "__main__":
    script.run(main)
