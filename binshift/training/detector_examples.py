"""What the detectors learn from: conversations, with new sounds mixed into every batch.

A corpus has few kinds of noise, and a detector that has learnt them takes any other for speech.
So each sound is perturbed in speed and pitch before use. That is cheap on spectra. Voices
unlike the corpus's are missed likewise, so the speech may be warped in frequency too.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from python_speech_features import hz2mel, mel2hz

from binshift.activity.inputs import STEP_FRAMES, detector_inputs, fine_spectra, half_steps
from binshift.core.arrays import Floats, Ints, Mask, close_gaps, span_mask
from binshift.features.bandwidth import DECIBEL
from binshift.features.mfcc import MfccSettings
from binshift.training.detector import Batch
from binshift.training.simulation.spectra import add_echo, interpolation, perturb, random_colours
from binshift.turns import Turns

_SOUND_EVERY = 80  # steps
_IN_PAUSES = 0.8  # the share of sounds that are aimed at a pause
_QUIETEST = 30 * DECIBEL  # under the speech
_ECHOING = 0.4
_WARPED = 0.6  # the share of conversations in a batch
_WARPS = 200
_CHANGE_REACH = 10  # frames to each side
_OWN_PAUSE = 40  # frames; a speaker who goes on after this long has not left
_CHANGE_PAUSE = 60  # frames; the detector can't compare voices across a longer one


@dataclass(frozen=True, eq=False)
class Examples:
    """Conversations end to end."""

    spectra: Floats  # (steps, 2, filters), with each conversation's speech at level 0
    targets: Floats  # (steps, 3), from `frame_targets`
    owners: Ints  # each step's conversation
    channels: Floats  # each conversation's gain in each filter, so that a sound shares its line

    def noisy(
        self,
        steps: Ints,
        sounds: Sequence[Floats],
        rng: np.random.Generator,
        colour: float = 0,
        warps: Sequence[Floats] = (),
    ) -> Batch:
        """These steps under `frequency_warps`, plus `augmented_sounds`, at new microphones."""
        clean = np.concatenate(self.spectra[steps], dtype=np.float32)
        for own in np.split(clean, 2 + 2 * np.flatnonzero(np.diff(self.owners[steps]))):
            if warps and rng.random() < _WARPED:
                own[:] = own @ warps[int(rng.integers(len(warps)))]
        powers = np.exp(clean)
        pauses = np.flatnonzero(self.targets[steps, 0] == 0)
        for number in rng.integers(len(sounds), size=len(steps) // _SOUND_EVERY):
            aimed = len(pauses) and rng.random() < _IN_PAUSES
            middle = rng.choice(pauses if aimed else len(steps))
            gains = self.channels[self.owners[steps[middle]]] - rng.uniform(0, _QUIETEST)
            place = powers[max(0, 2 * middle - len(sounds[number]) // 2) :][: len(sounds[number])]
            place += sounds[number][: len(place)] * np.exp(gains)
        spectra = np.log(powers + np.float32(1e-30))
        if colour:
            heard, owners = np.unique(self.owners[steps], return_inverse=True)
            spectra += random_colours(len(heard), spectra.shape[1], colour, rng)[owners.repeat(2)]
        return Batch(detector_inputs(spectra), self.targets[steps], fine_spectra(spectra))


def frame_targets(turns: Turns, num_frames: int) -> Mask:
    """(frames, 3): someone speaks, two do, and who speaks changes here."""
    voices = np.zeros((num_frames, len(turns.speakers)), bool)
    for column, speaker in enumerate(turns.speakers):
        voices[:, column] = close_gaps(turns.speaking(num_frames, speaker) > 0, _OWN_PAUSE)
    spoken = np.flatnonzero(voices.any(axis=1))
    changed = np.diff(voices[spoken], axis=0).any(axis=1) & (np.diff(spoken) < _CHANGE_PAUSE)
    changes = np.column_stack([spoken[:-1] - _CHANGE_REACH, spoken[1:] + _CHANGE_REACH])[changed]
    speaking = turns.speaking(num_frames)
    return np.column_stack([speaking >= 1, speaking >= 2, span_mask(changes, num_frames)])


def collect_examples(conversations: Iterable[tuple[Floats, Mask]]) -> Examples:
    """From each one's MFCC and its `frame_targets`."""
    spectra, targets, channels = [], [], []
    for mfcc, wanted in conversations:
        own = half_steps(mfcc)
        own -= np.percentile(np.logaddexp.reduce(own, axis=1), 90 if wanted[:, 0].any() else 99)
        spectra.append(own.reshape(-1, 2, own.shape[1]).astype(np.float16))
        whole = np.pad(wanted, ((0, -len(wanted) % STEP_FRAMES), (0, 0)))
        targets.append(whole.reshape(len(own) // 2, STEP_FRAMES, -1).mean(axis=1, dtype=np.float32))
        loud = np.percentile(own, 95, axis=0)
        channels.append(loud - np.median(loud))
    owners = np.repeat(np.arange(len(spectra)), [len(own) for own in spectra])
    gains = (channels - np.median(channels, axis=0)).astype(np.float32)
    return Examples(np.concatenate(spectra), np.concatenate(targets), owners, gains)


def frequency_warps(mfcc: MfccSettings, octaves: float, rng: np.random.Generator) -> list[Floats]:
    """Vocal tract length perturbation (Jaitly and Hinton, 2013), as matrices on log spectra.

    Each reads filter centre f from αf, where log₂ α has the deviation `octaves`.
    """
    edges = np.linspace(hz2mel(mfcc.low_freq), hz2mel(mfcc.high_freq), mfcc.num_filters + 2)
    filters, centres = np.arange(mfcc.num_filters), mel2hz(edges[1:-1])
    scales = 2 ** rng.normal(0, octaves, _WARPS if octaves else 0)
    moved = (np.interp(scale * centres, centres, filters) for scale in scales)
    return [interpolation(own).astype(np.float32) for own in moved]


def augmented_sounds(
    sources: Sequence[Floats], count: int, rng: np.random.Generator
) -> list[Floats]:
    """Power spectra of 0.2 to 3 s at level 1, made from the `half_steps` of sounds."""
    sounds = []
    for number in rng.integers(len(sources), size=count):
        spectra = perturb(sources[number], int(2 ** rng.uniform(3.3, 7.2)), rng)
        spectra += random_colours(1, spectra.shape[1], 0.5, rng)
        powers = np.pad(np.exp(spectra - spectra.max()), ((0, 12), (0, 0)))  # room for an echo
        if rng.random() < _ECHOING:
            powers = add_echo(powers[None], rng)[0]
        sounds.append(powers / np.percentile(powers.sum(axis=1), 90))
    return sounds
