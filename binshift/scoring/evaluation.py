"""Every measure of a diarization, for one recording or pooled over many."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields

import numpy as np

from binshift.core.arrays import Floats
from binshift.scoring.alignment import Regions, align
from binshift.scoring.changes import ChangeScore, score_changes, speaker_changes
from binshift.scoring.der import Errors, count_errors, map_speakers
from binshift.scoring.jer import jaccard_errors
from binshift.turns import Turn


@dataclass(frozen=True)
class Score:
    """Sums over recordings, so that scores pool by adding."""

    errors: Errors = Errors()
    changes: ChangeScore = ChangeScore()
    jaccard_errors: float = 0.0
    reference_speakers: int = 0
    system_speakers: int = 0
    miscounted_speakers: int = 0
    right_count: int = 0  # recordings with the right number of speakers
    recordings: int = 0

    @property
    def jer(self) -> float:
        """In percent. With no speaker in the reference, any in the system's output make it 100."""
        if not self.reference_speakers:
            return 100.0 * (self.system_speakers > 0)
        return 100 * self.jaccard_errors / self.reference_speakers

    @property
    def count_error(self) -> float:
        """By how many speakers the count is off, on average."""
        return self.miscounted_speakers / max(self.recordings, 1)

    def as_dict(self) -> dict[str, float]:
        return {
            "der": self.errors.der,
            "jer": self.jer,
            **asdict(self.errors),
            "reference_speakers": self.reference_speakers,
            "system_speakers": self.system_speakers,
            "count_error": self.count_error,
            "right_count": self.right_count,
            "change_recall": self.changes.recall,
            "change_precision": self.changes.precision,
            "change_f": self.changes.f,
        }

    def __add__(self, other: Score) -> Score:
        return Score(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


def pool(scores: Iterable[Score]) -> Score:
    return sum(scores, Score())


def evaluate(
    reference: Sequence[Turn],
    system: Sequence[Turn],
    collar: float = 0.0,
    skip_overlap: bool = False,
    uem: Regions | None = None,
) -> Score:
    """The collar and skipped overlap bear on DER alone; the UEM bears on every measure."""
    alignment = align(reference, system, collar, skip_overlap, uem)
    jaccard = jaccard_errors(alignment)
    true, found = len(jaccard), int(np.count_nonzero(alignment.system.totals(alignment.evaluated)))
    return Score(
        errors=count_errors(alignment, map_speakers(alignment)),
        changes=score_changes(_changes(reference, uem), _changes(system, uem)),
        jaccard_errors=float(jaccard.sum()),
        reference_speakers=true,
        system_speakers=found,
        miscounted_speakers=abs(found - true),
        right_count=int(found == true),
        recordings=1,
    )


def evaluate_all(
    references: Mapping[str, Sequence[Turn]],
    systems: Mapping[str, Sequence[Turn]],
    collar: float = 0.0,
    skip_overlap: bool = False,
    uems: Mapping[str, Regions] | None = None,
) -> dict[str, Score]:
    """A score for every recording named anywhere. A side that lacks it holds no speech there."""
    uems = uems or {}
    return {
        name: evaluate(
            references.get(name, []), systems.get(name, []), collar, skip_overlap, uems.get(name)
        )
        for name in sorted({*references, *systems, *uems})
    }


def _changes(turns: Sequence[Turn], regions: Regions | None) -> Floats:
    times = speaker_changes(turns)
    if regions is None:
        return times
    starts, ends = np.sort(np.reshape(regions, (-1, 2)), axis=0).T
    return times[starts.searchsorted(times) > ends.searchsorted(times, "right")]
