#!/usr/bin/env python
"""Mark the speech frames of this job's share of each DIR/feats.scp, in OUT/NAME/vad.JOB.ark."""

from pathlib import Path

import numpy as np

from binshift.activity.detectors import SpeechSettings, Vad
from binshift.formats.archive import ArchiveWriter, ScpTable
from binshift.neural.storage import read_layers
from binshift.recipe import script


def main() -> None:
    parser = script.parser(__doc__, "detector", "out", jobs=True)
    parser.add_argument("dirs", type=Path, nargs="+")
    args = parser.parse_args()
    vad = Vad(read_layers(args.detector), script.settings("speech", SpeechSettings))
    for folder in args.dirs:
        features, stem = ScpTable(folder / "feats.scp"), args.out / folder.name / f"vad.{args.job}"
        utterances = script.share(list(features), args)
        with ArchiveWriter(f"{stem}.ark", f"{stem}.scp") as writer:
            for utterance in script.progress(utterances, f"utterances of {folder.name}"):
                writer.write(utterance, vad.speech(features[utterance]).astype(np.float32))


if __name__ == "__main__":
    script.run(main)
