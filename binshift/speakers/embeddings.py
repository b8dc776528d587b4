"""Raw embeddings in both bands, kept until a collection's band is known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from binshift.core.arrays import Floats, Mask, Spans
from binshift.model import Model
from binshift.recording import Recording

# The narrow model serves wide-band audio a little worse; the wide one tells calls from the rest
# better than people from each other. So a few calls decide for all.
NARROW_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class BandEmbeddings:
    wide: Floats
    narrow: Floats
    is_narrow: bool


def embed_both_bands(
    recording: Recording, spans: Spans, speech: Mask, model: Model
) -> BandEmbeddings:
    wide, narrow = model.speaker_model(False).embedder, model.speaker_model(True).embedder
    first = wide.embed(recording, spans, speech)
    second = first if narrow is wide else narrow.embed(recording, spans, speech)
    return BandEmbeddings(first, second, model.is_narrow(recording.mfcc, speech))


def common_space(prints: Sequence[BandEmbeddings], model: Model) -> tuple[Floats, Floats, bool]:
    """All the vectors in one band's PLDA space, its psi, and whether it is the narrow one."""
    narrow = bool(np.mean([one.is_narrow for one in prints]) >= NARROW_SHARE)
    backend = model.speaker_model(narrow).backend
    raw = np.concatenate([one.narrow if narrow else one.wide for one in prints])
    return backend.transform(raw), backend.plda.psi, narrow
