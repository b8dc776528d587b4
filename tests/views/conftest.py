import numpy as np
import pytest
import soundfile

from binshift.views.page import audio_link, render_page


@pytest.fixture(scope="module")
def browser(program):
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    chromium = program("chromium")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def audio(tmp_path):
    """A minute long, under a name that a URL must quote."""
    path = tmp_path / "take #1?" / "a:b 100% é.wav"
    path.parent.mkdir()
    soundfile.write(path, np.zeros(60 * 8000), 8000)
    return path


@pytest.fixture
def show(browser, audio, tmp_path):
    """show(turns, ...) opens a page from disk. A script error or a web request fails the test."""
    context = browser.new_context(offline=True)
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda r: r.url.startswith("http") and faults.append(r.url))

    def open_page(turns, recording="call", duration=60, **extras):
        path = tmp_path / "out" / "page.html"
        path.parent.mkdir(exist_ok=True)
        html = render_page(recording, audio_link(audio, path), turns, duration, **extras)
        path.write_text(html, "utf-8")
        page = context.new_page()
        page.goto(path.as_uri())
        page.wait_for_function("(a = document.querySelector('audio')).readyState || a.error")
        return page

    yield open_page
    context.close()
    assert not faults
