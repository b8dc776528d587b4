"""Fetching LibriSpeech (Panayotov et al., 2015): resumable, checked, and unpacked only once."""

import hashlib
import http.client
import shutil
import tarfile
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from binshift.errors import BinshiftError
from binshift.formats.text import read_lines

TIMEOUT_SECONDS = 60
BLOCK_BYTES = 1 << 16
ATTEMPTS = 3  # in a row that bring nothing new


@dataclass(frozen=True)
class LibriSpeechSettings:
    url: str = "https://www.openslr.org/resources/12"
    subsets: tuple[str, ...] = ("train-clean-100", "dev-clean", "test-clean")


def fetch_librispeech(folder: Path, settings: LibriSpeechSettings) -> list[Path]:
    """Each subset's folder, after downloading those that aren't there yet."""
    subsets = [folder / "LibriSpeech" / name for name in settings.subsets]
    for subset in subsets:
        if subset.is_dir():
            continue
        archive = folder / f"{subset.name}.tar.gz"
        expected = _published_md5(archive, settings.url)
        download(f"{settings.url}/{archive.name}", archive)
        with archive.open("rb") as file:
            found = hashlib.file_digest(file, "md5").hexdigest()
        if found != expected:
            archive.unlink()
            raise BinshiftError(f"{archive}: wrong checksum, so it was deleted; run stage 0 again")
        _unpack(archive, subset)
        archive.unlink()
    return subsets


def download(url: str, path: Path) -> None:
    """Fetch a file, carrying on from wherever an earlier attempt stopped."""
    partial = path.with_name(f"{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    failures = 0
    while not path.exists():
        partial.touch()
        before = partial.stat().st_size
        try:
            _download_rest(url, partial, before)
            partial.replace(path)
        except (OSError, ValueError, http.client.HTTPException) as error:
            failures = 0 if partial.stat().st_size > before else failures + 1
            if failures == ATTEMPTS:
                raise BinshiftError(f"{url}: {error}; run stage 0 again to resume") from None


def _download_rest(url: str, partial: Path, have: int) -> None:
    request = urllib.request.Request(url, headers={"Range": f"bytes={have}-"} if have else {})
    try:
        response = urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS)
    except urllib.error.HTTPError as error:
        if error.code == http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # nothing is left
            return
        raise
    if response.status != http.HTTPStatus.PARTIAL_CONTENT:  # the server starts over
        have = 0
    length = response.headers["Content-Length"]
    total = have + int(length) if length else None
    bar = tqdm(
        desc=partial.stem, initial=have, total=total, unit="B", unit_scale=True, mininterval=2
    )
    with response, bar, partial.open("r+b") as file:
        file.seek(have)
        while block := response.read(BLOCK_BYTES):
            bar.update(file.write(block))
        if total is not None and file.tell() < total:
            raise ConnectionError("the connection closed early")
        file.truncate()


def _published_md5(archive: Path, url: str) -> str:
    listing = archive.with_name("md5sum.txt")
    download(f"{url}/{listing.name}", listing)
    sums = {line.split()[-1]: line.split()[0] for _, line in read_lines(listing)}
    listing.unlink()
    if archive.name not in sums:
        raise BinshiftError(f"{url}: has no {archive.name}; check --librispeech.subsets")
    return sums[archive.name]


def _unpack(archive: Path, subset: Path) -> None:
    """Beside its place and then moved there, so a folder that exists is complete."""
    staging = archive.with_name(".unpacking")
    shutil.rmtree(staging, ignore_errors=True)
    try:
        with tarfile.open(archive) as tar:
            tar.extractall(staging, filter="data")
    except (tarfile.TarError, EOFError) as error:
        raise BinshiftError(f"{archive}: {error}") from None
    subset.parent.mkdir(exist_ok=True)
    (staging / "LibriSpeech" / subset.name).rename(subset)
    shutil.rmtree(staging)
