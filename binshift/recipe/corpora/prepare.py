"""Stage 0: bring the lists in a data folder up to date with a corpus, sparing the user's own."""

from dataclasses import dataclass
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.atomic import write_text
from binshift.formats.datadir import read_datadir
from binshift.formats.datadir_checks import Problem, check_datadir, check_shared_speakers
from binshift.formats.table import read_rows
from binshift.recipe import sets
from binshift.recipe.corpora import ownership
from binshift.recipe.corpora.layouts import (
    MIN_SPEAKERS,
    SplitSettings,
    corpus_lists,
    librispeech_sets,
    split_lists,
)
from binshift.recipe.corpora.librispeech import LibriSpeechSettings, fetch_librispeech
from binshift.recipe.corpora.lists import Lists
from binshift.recipe.corpora.ownership import (
    GENERATED_AUDIO,
    LIBRISPEECH,
    SPEAKER_SETS,
    SPLICED,
    SYNTHETIC,
)
from binshift.recipe.corpora.single_speakers import Cutter, CuttingSettings
from binshift.recipe.corpora.synthetic import SyntheticSettings, generate_corpus

CUT_AUDIO = ".single_speakers"
DOWNLOADS = "downloads"


@dataclass(frozen=True)
class CorpusSettings:
    split: SplitSettings = SplitSettings()
    synthetic: SyntheticSettings = SyntheticSettings()
    librispeech: LibriSpeechSettings = LibriSpeechSettings()
    conversations: CuttingSettings = CuttingSettings()


def prepare_data(data: Path, corpus: str, settings: CorpusSettings) -> None:
    """With no corpus named, the lists that are there stay; if there are none, it is synthetic."""
    data = data.resolve()
    if corpus:
        _write_corpus(data, ownership.corpus_origin(corpus), settings)
    elif all(_is_ours(data / name, SYNTHETIC) for name in SPEAKER_SETS):
        _write_corpus(data, SYNTHETIC, settings)
    elif not ownership.is_generated(data / "train"):
        _drop_synthetic_lists(data)
    _mark_if_synthetic(data)


def _write_corpus(data: Path, origin: str, settings: CorpusSettings) -> None:
    folders = ownership.source_folders(data)
    kept = [folder for folder in folders if not ownership.is_untouched(folder)]
    previous = ownership.origin(data / "train") or origin
    for folder in kept:
        source = ownership.origin(folder)
        source = previous if source == SPLICED else source
        if source not in (None, origin):
            raise BinshiftError(
                f"{folder}: was prepared from {source} and edited since, so it can't be replaced;"
                f" delete it, use another --data, or delete its {ownership.NOTE} to keep it"
            )
    for folder in set(folders) - set(kept):
        ownership.check_computed(folder)
    lists = _lists_of(origin, data, settings)  # before any change, in case the corpus is unusable
    # The speakers go first and come back last: stopped between, the lists can't pass for whole.
    for folder in folders:
        if folder not in kept:
            ownership.remove_lists(folder)
    for name in sorted(lists, key=lambda name: name in SPEAKER_SETS):
        if data / name not in kept:
            with ownership.writing_lists(data / name, origin):
                lists[name].write(data / name)
    if (data / CUT_AUDIO).exists():
        listed = {row.value for wav in data.glob("*/wav.scp") for row in read_rows(wav)}
        for path in (data / CUT_AUDIO).rglob("*.flac"):
            if str(path) not in listed:
                path.unlink()


def _lists_of(origin: str, data: Path, settings: CorpusSettings) -> dict[str, Lists]:
    if origin == LIBRISPEECH:
        subsets = fetch_librispeech(data / DOWNLOADS, settings.librispeech)
        return split_lists(librispeech_sets(subsets), settings.split, data / DOWNLOADS)
    if origin == SYNTHETIC:
        generate_corpus(data / GENERATED_AUDIO, settings.synthetic)
        return corpus_lists(data / GENERATED_AUDIO, settings.split)
    return corpus_lists(
        Path(origin), settings.split, Cutter(data / CUT_AUDIO, settings.conversations)
    )


def _is_ours(folder: Path, origin: str) -> bool:
    """Absent, or just as the recipe wrote it from this corpus."""
    if ownership.origin(folder) is None:
        return not ownership.checksums(folder)
    return ownership.origin(folder) == origin and ownership.is_untouched(folder)


def _drop_synthetic_lists(data: Path) -> None:
    """Training speech of the user's has replaced the generated voices: the rest go with them."""
    for folder in ownership.source_folders(data):
        if _is_ours(folder, SYNTHETIC) or _is_ours(folder, SPLICED):
            ownership.remove_lists(folder)


def _mark_if_synthetic(data: Path) -> None:
    """The marker makes the recipe use tiny models and label its results, so it must be true."""
    present = [name for name in SPEAKER_SETS if (data / name / "wav.scp").exists()]
    generated = [name for name in present if ownership.is_generated(data / name)]
    if generated and generated != present:
        raise BinshiftError(
            f"{data / generated[0]}: lists generated voices beside your real ones; replace it too"
        )
    if generated:
        write_text(data / SYNTHETIC, "These lists are of generated voices. Quote no results.\n")
    else:
        (data / SYNTHETIC).unlink(missing_ok=True)


def check_data(data: Path) -> list[Problem]:
    """What is wrong with the lists that the recipe starts from."""
    folders = ownership.given_folders(data)
    problems = [problem for folder in folders for problem in check_datadir(folder)]
    for name in SPEAKER_SETS:
        if not (data / name / "utt2spk").exists():
            remedy = "the recipe needs speakers in train, dev and test (see docs/data.md)"
            problems.append(Problem("error", f"{data / name}: has no utt2spk; {remedy}"))
    for folder in sets.conversation_sets(data, "training", "tuning"):
        if not (folder / "rttm").exists():
            remedy = f"its name makes it a {sets.role(folder)} set, so add one, or rename it"
            problems.append(Problem("error", f"{folder}: has no rttm; {remedy}"))
    if any(problem.level == "error" for problem in problems):
        return problems
    for name in SPEAKER_SETS:
        if len(read_datadir(data / name).spk2utt) < MIN_SPEAKERS:
            problems.append(Problem("error", f"{data / name}: needs at least two speakers"))
    problems += check_shared_speakers([data / name for name in SPEAKER_SETS])
    for folder in sets.conversation_sets(data, "tuning", "report"):
        if folder in folders:
            problems += check_shared_speakers([data / "train", folder])
    return problems + [Problem("error", message) for message in sets.shared_recordings(data)]
