"""Each diarization is kept in the output folder, so that a rerun need not read its audio."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

from binshift import __version__
from binshift.api.diarizer import Diarization, Diarizer
from binshift.api.inputs import Source
from binshift.api.outputs import file_name
from binshift.formats.ownership import file_digest, file_stamp, make_key, recall, remember
from binshift.turns import Turns

_TOPIC = "diarization"


class ResultCache:
    def __init__(
        self,
        args: argparse.Namespace,
        diarizer: Diarizer,
        sources: Sequence[Source],
        given: Mapping[str, Turns],
    ) -> None:
        self._folder: Path | None = args.output
        writes = args.output or args.split or args.plot is not None
        settings = _settings_key(args, diarizer) if writes else ""
        # Taken before any audio is read, so that a file which grows meanwhile is read again.
        self.keys = {
            source: make_key(settings, file_stamp(source.path), given.get(source.name))
            for source in sources
        }

    def recall(self, source: Source) -> Diarization | None:
        stored = recall(self._folder / file_name(source.name), _TOPIC) if self._folder else {}
        is_current = stored.get("key") == self.keys[source]
        return Diarization.from_json(stored, source) if is_current else None

    def remember(self, source: Source, result: Diarization) -> Diarization:
        if self._folder:
            content = {"key": self.keys[source], **result.to_json()}
            remember(self._folder / file_name(source.name), _TOPIC, content)
        return result


def _settings_key(args: argparse.Namespace, diarizer: Diarizer) -> str:
    """Stands for everything but the audio that a diarization depends on."""
    networks = [
        (name, [*map(file_stamp, _files(Path(name).expanduser()))])
        for name in (args.embedder, args.segmenter)
        if name
    ]
    return make_key(
        __version__,
        [*map(file_digest, _files(diarizer.model.folder))],
        (args.accurate, networks, args.clustering),
        diarizer.known.fingerprint if diarizer.known else None,
        (diarizer.count, diarizer.channel, diarizer.track, diarizer.exclusive, diarizer.embed),
    )


def _files(path: Path) -> list[Path]:
    return [file for file in [path, *sorted(path.rglob("*"))] if file.is_file()]
