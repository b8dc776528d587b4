import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from binshift.errors import BinshiftError
from binshift.formats.datadir import read_datadir
from binshift.recipe.corpora.librispeech import LibriSpeechSettings
from binshift.recipe.corpora.prepare import CorpusSettings, check_data, prepare_data

SUBSETS = {"train-clean-100": (1, 2, 3), "dev-clean": (4, 5), "test-clean": (6, 7)}


def archive(subset):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for speaker in SUBSETS[subset]:
            tar.addfile(tarfile.TarInfo(f"LibriSpeech/{subset}/{speaker}/9/{speaker}-9-0000.flac"))
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path[1:]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.ranges else 0
        server.requests.append((name, start))
        body = server.files[name][start:]
        self.send_response(416 if not body else 206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(server.cut(start, body) if name.endswith(".gz") else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {f"{subset}.tar.gz": archive(subset) for subset in SUBSETS}
        sums = (f"{hashlib.md5(body).hexdigest()}  {name}\n" for name, body in server.files.items())
        server.files["md5sum.txt"] = "".join(sums).encode()
        server.requests, server.ranges, server.cut = [], True, lambda start, body: body
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def prepare(server, data):
    source = LibriSpeechSettings(f"http://127.0.0.1:{server.server_port}")
    prepare_data(data, "librispeech", CorpusSettings(librispeech=source))
    assert check_data(data) == []
    assert read_datadir(data / "dev").spk2utt == {"4": ["4-9-0000"], "5": ["5-9-0000"]}


def test_it_is_fetched_once_even_over_a_line_that_keeps_dropping(server, tmp_path):
    server.cut = lambda start, body: body[:30]
    prepare(server, tmp_path)
    assert ("dev-clean.tar.gz", 120) in server.requests
    server.requests.clear()
    prepare(server, tmp_path)
    assert server.requests == []


@pytest.mark.parametrize("ranges", [True, False])
def test_the_next_run_resumes(server, tmp_path, ranges):
    server.ranges, server.cut = ranges, lambda start, body: body[: 100 - start]
    with pytest.raises(BinshiftError, match="run stage 0 again to resume"):
        prepare(server, tmp_path)
    server.requests.clear()
    server.cut = lambda start, body: body
    prepare(server, tmp_path)
    assert server.requests[1] == ("train-clean-100.tar.gz", 100 if ranges else 0)


def test_a_run_stopped_at_the_last_byte(server, tmp_path):
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads/dev-clean.tar.gz.partial").write_bytes(server.files["dev-clean.tar.gz"])
    prepare(server, tmp_path)
    assert ("dev-clean.tar.gz", 0) not in server.requests


def test_a_damaged_archive_is_refused_and_fetched_again(server, tmp_path):
    server.cut = lambda start, body: body[:-1] + b"?"
    with pytest.raises(BinshiftError, match="wrong checksum"):
        prepare(server, tmp_path)
    server.cut = lambda start, body: body
    prepare(server, tmp_path)
