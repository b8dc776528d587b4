"""Finding a network's ONNX file: on disk, or on Hugging Face by name."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from binshift.errors import BinshiftError

MISSING_EXTRA = "--accurate needs {}: in binshift's checkout, pip install '.[accurate]'"

# The default networks' repositories, at the commits that the bundled settings were made for.
REVISIONS = {
    "csukuangfj/speaker-embedding-models": "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    "onnx-community/pyannote-segmentation-3.0": "733a93b6473d019a773298e08cefa686894b1854",
}

_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?<!\.onnx)(?:/(?P<file>.+\.onnx))?")


def locate(source: str, option: str) -> Path:
    """The file that a path, a folder, OWNER/MODEL or OWNER/MODEL/FILE.onnx stands for."""
    path = Path(source).expanduser()
    if path.is_dir():
        return path / _choose(_files_in(path), source, option)
    if path.is_file():
        return path
    name = _HUB_NAME.fullmatch(source)
    if name is None:
        raise BinshiftError(
            f"{source}: no such file; give {option} an ONNX file, its folder, "
            "or a Hugging Face name (OWNER/MODEL or OWNER/MODEL/FILE.onnx)"
        )
    return _fetch(name["repository"], name["file"], source, option)


def _fetch(repository: str, file: str | None, source: str, option: str) -> Path:
    try:
        import huggingface_hub as hub
    except ImportError:
        raise BinshiftError(MISSING_EXTRA.format("huggingface_hub")) from None

    revision = REVISIONS.get(repository)
    # The cache comes first, so that only the first run needs a connection.
    with suppress(OSError, ValueError, BinshiftError):
        if file:
            return Path(
                hub.hf_hub_download(repository, file, revision=revision, local_files_only=True)
            )
        folder = Path(hub.snapshot_download(repository, revision=revision, local_files_only=True))
        return folder / _choose(_files_in(folder), source, option)
    try:
        file = file or _choose(hub.list_repo_files(repository, revision=revision), source, option)
        return Path(hub.hf_hub_download(repository, file, revision=revision))
    except BinshiftError:
        raise
    except Exception as error:  # the HTTP client's errors share no other base
        cause = str(error.__cause__ or error).strip().partition("\n")[0].partition(". ")[0]
        raise BinshiftError(
            f"{source}: not on disk, and Hugging Face didn't deliver it ({cause}); "
            f"check the name and the connection, or download it and pass {option} FILE"
        ) from None


def _files_in(folder: Path) -> list[str]:
    files = [*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")]
    return [file.relative_to(folder).as_posix() for file in files]


def _choose(files: Iterable[str], source: str, option: str) -> str:
    networks = sorted(file for file in files if file.endswith(".onnx"))
    # Its neighbours, such as model_int8.onnx, are lossy copies.
    networks = [file for file in networks if Path(file).name == "model.onnx"] or networks
    if not networks:
        raise BinshiftError(f"{source}: holds no .onnx file; give {option} an ONNX export")
    if len(networks) > 1:
        example = f"{option} {source.rstrip('/')}/{networks[0]}"
        raise BinshiftError(f"{source}: holds {len(networks)} .onnx files; name one: {example}")
    return networks[0]
