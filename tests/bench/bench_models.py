"""MFCC, UBM, total variability and i-vectors beside Kaldi, on the same data and model sizes.

Both sides read their features from an archive, and use every frame.
"""

import tempfile
from pathlib import Path

import numpy as np
import python_speech_features
from harness import command, need_corpus, need_program, print_table, race, speedup

from binshift.embedding.frames import Band, FrontEnd
from binshift.embedding.ivector import collect_statistics
from binshift.features.mfcc import MfccSettings, MfccStream, mfcc
from binshift.formats.archive import read_ark, write_ark
from binshift.formats.audio import read_audio, read_blocks, write_wav
from binshift.training import ivector, ubm

COMPONENTS, RANK, SUBSEGMENT, MINUTES = 128, 100, 250, 30


def kaldi(program, *words):
    return command(need_program(program), *words)


def mfcc_rows(samples, work):
    write_wav(work / "a.wav", samples)
    (work / "wav.scp").write_text(f"a {work}/a.wav\n")
    minutes = np.split(samples, MINUTES)

    def ours(settings):
        stream = MfccStream(settings)
        return [stream.push(block) for block in read_blocks(work / "a.wav")]

    def theirs(*options):
        return kaldi("compute-mfcc-feats", "--dither=0", *options, f"scp:{work}/wav.scp", "ark:-")

    small, large, kaldi_small, kaldi_large, psf = race(
        lambda: ours(MfccSettings(23, 13)),
        lambda: ours(MfccSettings()),
        theirs(),
        theirs("--num-mel-bins=56", "--num-ceps=56"),
        lambda: [python_speech_features.mfcc(minute) for minute in minutes],
    )
    return [
        speedup("MFCC, 13 of 23 filters", small, "Kaldi", kaldi_small, 2),
        speedup("MFCC, 56 of 56 filters", large, "Kaldi", kaldi_large, 2),
        speedup("MFCC, 13", small, "python_speech_features", psf),
    ]


def kaldi_models(work, features):
    """A UBM and an extractor that Kaldi has trained, so that its pruning works as usual."""
    size = f"--num-gauss={COMPONENTS}", "--num-iters=8", "--num-frames=100000", "--num-threads=1"
    kaldi("gmm-global-init-from-feats", *size, features, work / "dubm")()
    kaldi("gmm-global-to-fgmm", work / "dubm", work / "fubm")()
    options = f"--ivector-dim={RANK}", "--use-weights=false"
    kaldi("ivector-extractor-init", *options, work / "fubm", work / "ie")()


def model_rows(samples, work):
    cepstra = mfcc(samples)
    front = FrontEnd(MfccSettings(), Band(60, 7600, 26, 20, stride=1))
    frames = front.frames(cepstra, np.arange(len(cepstra) // SUBSEGMENT * SUBSEGMENT))
    subsegments = np.split(frames, len(frames) // SUBSEGMENT)
    write_ark(
        work / "feats.ark", {f"p{n:06d}": subsegment for n, subsegment in enumerate(subsegments)}
    )
    features, posteriors = f"ark:{work}/feats.ark", f"ark:{work}/post"
    kaldi_models(work, features)
    rng = np.random.default_rng(0)
    background = ubm.initial_ubm(frames, COMPONENTS, rng)
    for _ in range(8):
        background = ubm.update(background, ubm.accumulate(background, frames[::2]))

    def read():
        return [subsegment for _, subsegment in read_ark(work / "feats.ark")]

    def statistics():
        return collect_statistics(background, read())

    def variability_iteration():
        sums = ivector.accumulate(ivector.TotalVariability(matrix), statistics())
        return ivector.update(model, {name: x.astype(float) for name, x in sums.items()})

    model = ivector.initial_matrix(statistics(), RANK, rng)
    matrix, one = model.matrix, "--num-threads=1"
    align = kaldi(
        "gmm-global-get-post", "--n=5", "--min-post=0.025", work / "dubm", features, posteriors
    )
    inputs = work / "ie", features, posteriors
    times = race(
        lambda: ubm.update(background, ubm.accumulate(background, np.concatenate(read()))),
        kaldi("gmm-global-acc-stats", work / "dubm", features, work / "acc"),
        kaldi("gmm-global-est", work / "dubm", work / "acc", work / "dubm2"),
        variability_iteration,
        align,
        kaldi("ivector-extractor-acc-stats", one, *inputs, work / "ie.acc"),
        kaldi("ivector-extractor-est", one, work / "ie", work / "ie.acc", work / "ie2"),
        lambda: ivector.TotalVariability(matrix).ivectors(statistics()),
        kaldi("ivector-extract", one, *inputs, "ark:-"),
        repeats=2,
    )
    return [
        speedup("a UBM iteration", times[0], "Kaldi", times[1] + times[2], 5),
        speedup("a total-variability iteration", times[3], "Kaldi", sum(times[4:7]), 5),
        speedup("posteriors and i-vectors", times[7], "Kaldi", times[4] + times[8], 5),
    ]


def main():
    need_program("compute-mfcc-feats")
    paths = sorted((need_corpus() / "conversations/dev").glob("*.opus"))
    samples = np.resize(np.concatenate([read_audio(path) for path in paths]), MINUTES * 960_000)
    with tempfile.TemporaryDirectory() as folder:
        rows = mfcc_rows(samples, Path(folder)) + model_rows(samples, Path(folder))
    print_table(
        f"Features and models, {MINUTES} minutes, {COMPONENTS} Gaussians, rank {RANK}", rows
    )
