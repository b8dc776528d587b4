#!/usr/bin/env python
"""Mark the speech frames of this job's share of DIR/feats.scp, in OUT/vad.JOB.ark."""

import numpy as np

from binshift.activity.detectors import SpeechSettings, Vad
from binshift.formats.archive import ArchiveWriter, ScpTable
from binshift.neural.storage import read_layers
from binshift.recipe import script


def main() -> None:
    args = script.parser(__doc__, "detector", "dir", "out", jobs=True).parse_args()
    detector = Vad(read_layers(args.detector), script.settings("speech", SpeechSettings))
    features, stem = ScpTable(args.dir / "feats.scp"), args.out / f"vad.{args.job}"
    with ArchiveWriter(f"{stem}.ark", f"{stem}.scp") as writer:
        for utterance in script.progress(script.share(list(features), args), "utterances"):
            writer.write(utterance, detector.speech(features[utterance]).astype(np.float32))


if __name__ == "__main__":
    script.run(main)
