"""From a folder of voices to known speakers. The audio is the only store; a cache saves time."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

import binshift
from binshift.core.threads import map_threads
from binshift.errors import BinshiftError, as_binshift_error
from binshift.formats.atomic import atomic_path
from binshift.formats.ownership import file_digest
from binshift.formats.voices import list_voices
from binshift.loading import load_recording
from binshift.model import BUNDLED, Model
from binshift.speakers.calibration import CALIBRATION, read_calibration
from binshift.speakers.embeddings import BandEmbeddings, concatenate
from binshift.speakers.known import KnownSpeakers
from binshift.speakers.profiles import embed_voice
from binshift.speakers.verification import Verifier

Folder = str | os.PathLike[str]
Clips = dict[str, BandEmbeddings]  # by the digest of the file; without a row if it has no speech


def open_known(
    model: Model,
    known: Folder | KnownSpeakers | None = None,
    save_voices: Folder | None = None,
    jobs: int | None = None,
) -> KnownSpeakers:
    """The people with samples in either folder. The one to save in may be new or empty."""
    if isinstance(known, KnownSpeakers):
        return known
    people: dict[str, Clips] = {}
    for folder, clips in _list_folders(known, save_voices).items():
        with as_binshift_error():
            digests = [file_digest(path) for _, path in clips]
        paths = {digest: path for digest, (_, path) in zip(digests, clips, strict=True)}
        embedded = _embed_clips(paths, model, _cache_path(folder, model), jobs)
        for digest, (name, _) in zip(digests, clips, strict=True):
            people.setdefault(name, {})[digest] = embedded[digest]
        for name, path in clips:
            if not any(len(clip.seconds) for clip in people[name].values()):
                raise BinshiftError(f"{path}: has no speech to know {name} by")
    rows = [concatenate(list(clips.values())) for clips in people.values()]
    embeddings = concatenate([own.mean() for own in rows])
    contents = repr([(name, *clips) for name, clips in people.items()])
    fingerprint = hashlib.sha256(contents.encode()).hexdigest()
    return KnownSpeakers(list(people), embeddings, _open_verifier(model), fingerprint)


def _open_verifier(model: Model) -> Verifier:
    """Embeddings that no calibration was fitted for get the bundled one's weights without WCCN.

    Those weigh plain cosines, which have one scale in every model.
    """
    wide, narrow = (model.speaker_model(band).backend for band in (False, True))
    if model.needs_samples or not (model.folder / CALIBRATION).exists():
        return Verifier(wide, narrow, read_calibration(BUNDLED).plain_weights)
    return read_calibration(model.folder).verifier(wide, narrow)


def _list_folders(known: Folder | None, saved: Folder | None) -> dict[Path, list[tuple[str, Path]]]:
    listed: dict[Path, list[tuple[str, Path]]] = {}
    for given, may_be_new in (saved, True), (known, False):
        if given is None:
            continue
        if not isinstance(given, str | os.PathLike):
            raise BinshiftError(f"voices are in a folder: give its path, not {given!r}")
        if (folder := Path(given)).resolve() in listed:
            continue
        if not folder.is_dir() and (folder.exists() or not may_be_new):
            raise BinshiftError(f"{folder}: not a folder; expected one with a clip of each person")
        there = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if may_be_new and not (there.is_dir() and os.access(there, os.W_OK)):
            raise BinshiftError(f"{folder}: samples can't be written there")
        clips = listed[folder.resolve()] = list_voices(folder) if folder.is_dir() else []
        if not clips and not may_be_new:
            raise BinshiftError(f"{folder}: no audio files in this folder")
    return {folder: clips for folder, clips in listed.items() if clips}


def _embed_clips(
    paths: Mapping[str, Path], model: Model, cache: Path, threads: int | None
) -> Clips:
    def embed(digest: str) -> BandEmbeddings:
        recording = load_recording(paths[digest], model)
        return embed_voice(recording, model.detector.speech(recording.mfcc), model.speaker_model)

    stored = _read_cache(cache)
    clips = {digest: stored[digest] for digest in paths if digest in stored}
    new = [digest for digest in paths if digest not in stored]
    clips.update(zip(new, map_threads(embed, new, threads), strict=True))
    spoken = {digest: clip for digest, clip in clips.items() if len(clip.seconds)}
    if spoken.keys() != stored.keys():  # so a sample that is deleted leaves the cache too
        with suppress(OSError), atomic_path(cache) as temporary, temporary.open("wb") as file:
            temporary.chmod(0o600)
            np.savez(file, list(spoken), *concatenate(list(spoken.values())))
    return clips


def _read_cache(path: Path) -> Clips:
    try:
        with path.open("rb") as file:
            digests, *columns = np.load(file).values()
    except OSError, ValueError, EOFError, BadZipFile:
        return {}
    rows = BandEmbeddings._make(columns)
    return {str(digest): rows.part(np.array([row])) for row, digest in enumerate(digests)}


def _cache_path(folder: Path, model: Model) -> Path:
    """One file for each folder and model. A PLDA's mean tells its model from any other."""
    key = hashlib.sha256(binshift.__version__.encode() + os.fsencode(folder))
    for narrow in (False, True):
        key.update(model.speaker_model(narrow).backend.plda.mean.tobytes())
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(home, "binshift", "voices", f"{key.hexdigest()[:32]}.npz")
