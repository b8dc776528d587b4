"""What takes the diarizations of many recordings: shared labels, and a sample of each voice."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from binshift.api.diarizer import Diarization, Diarizer
from binshift.api.inputs import Source
from binshift.api.speakers import Track, link_speakers, open_known, save_samples
from binshift.errors import as_binshift_error
from binshift.turns import is_anonymous


def link_results(
    results: Mapping[Source, Diarization], diarizer: Diarizer, keep_names: bool = False
) -> dict[Source, Diarization]:
    """The same results, with labels that hold across them.

    With `keep_names`, the names in given turns are believed to hold already.
    """
    signals = [signal for result in results.values() for signal in result.signals]
    embeddings = [signal.embeddings for signal in signals if signal.embeddings is not None]
    labels = (
        {old: new if is_anonymous(old) or not keep_names else old for old, new in found.items()}
        for found in link_speakers(embeddings, diarizer.model, diarizer.known)
    )
    linked = {}
    for source, result in results.items():
        signals = [replace(signal, labels=next(labels)) for signal in result.signals]
        names = {old: new for signal in signals for old, new in signal.labels.items()}
        linked[source] = Diarization(result.turns.renamed(names), signals)
    return linked


@as_binshift_error()
def save_voice_samples(
    folder: Path, results: Mapping[Source, Diarization], diarizer: Diarizer
) -> None:
    """A sample of each speaker who isn't known yet."""
    tracks = (
        Track(source.open(), one.embeddings, one.labels, one.channel, source.rate, one.track)
        for source, result in results.items()
        for one in result.signals
        if one.embeddings is not None
    )
    save_samples(folder, tracks, open_known(diarizer.model, diarizer.known), diarizer.model)
