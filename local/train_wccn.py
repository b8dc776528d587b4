#!/usr/bin/env python
"""Fit the matrix that each band's x-vectors pass through in diarization, into EXP/model_parts.

It partly whitens the training speakers, whose largest directions part only women from men. Where
there is DATA/moods, WCCN then shrinks the directions in which one person's tone varies.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from binshift.clustering.labels import mean_by_label
from binshift.core.arrays import Floats
from binshift.embedding.equalisation import WCCN_FILE
from binshift.features.mfcc import mfcc
from binshift.formats.archive import read_scp, write_ark
from binshift.formats.datadir import read_datadir, read_utterance
from binshift.model import Model, load_model
from binshift.recipe import script
from binshift.recipe.counting import CountRecipe
from binshift.recipe.sets import MOODS
from binshift.recipe.training import BANDS
from binshift.recording import Recording
from binshift.training.wccn import equalised, fit_wccn


def mood_residuals(folder: Path, model: Model, narrow: bool, whitening: Floats) -> Floats:
    """Each clip's vector less its speaker's mean. The clips are equalised as one recording."""
    lists = read_datadir(folder)
    clips = [mfcc(read_utterance(lists, name), model.settings.mfcc) for name in lists.utt2spk]
    recording, ends = Recording(np.concatenate(clips)), np.cumsum([0, *map(len, clips)])
    spans, speech = np.column_stack([ends[:-1], ends[1:]]), model.detector.speech(recording.mfcc)
    vectors = replace(equalised(model, narrow), wccn=whitening).embed(recording, spans, speech)
    speakers = np.unique(list(lists.utt2spk.values()), return_inverse=True)[1]
    return vectors - mean_by_label(vectors, speakers)[speakers]


def main() -> None:
    args = script.parser(__doc__, "data", "exp").parse_args()
    recipe, model = script.settings("count", CountRecipe), load_model(args.exp / "model_parts")
    for band in BANDS:
        (model.folder / band / WCCN_FILE).unlink(missing_ok=True)  # an earlier network's
        table = read_scp(args.exp / "ivectors" / band / "train_short" / "xvector.scp")
        vectors = np.array([vector for _, vector in table])
        matrix = fit_wccn([vectors - vectors.mean(axis=0)], recipe.whitening)
        if matrix is None:
            matrix = np.eye(vectors.shape[1], dtype=np.float32)
        if (args.data / MOODS).is_dir():
            residuals = mood_residuals(args.data / MOODS, model, band == "narrow", matrix)
            if (wccn := fit_wccn([residuals], recipe.wccn)) is not None:
                matrix = matrix @ wccn
        write_ark(model.folder / band / WCCN_FILE, {"wccn": matrix})


if __name__ == "__main__":
    script.run(main)
