"""Draws docs/page.png: python tests/views/draw_page.py docs/page.png"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from playwright.sync_api import sync_playwright

from binshift.turns import Turn
from binshift.views.page import render_page

# An invented interview: speaker, confidence, and the turn's sentences.
SCRIPT = [
    ("Host", 0.99, "Welcome back.|Today we are on a roof, six floors up, with four hives of bees."),
    ("Guest", 0.98, "Five, since Tuesday.|A swarm moved into an empty box, and we let it stay."),
    ("Co-host", 0.62, "Does that happen often?"),
    (
        "Guest",
        0.97,
        "Most springs.|When a colony outgrows its home, half of it leaves with the old queen.|"
        "The scouts look at every hollow for a mile around, and then they hold a kind of vote.",
    ),
    ("Host", 0.96, "And what do they find to eat in the middle of a city?"),
    ("Guest", 0.99, "More than on most farms.|Lime trees, balconies, the weeds along the railway."),
    ("Host", 0.55, "You can taste that?"),
    ("Guest", 0.98, "Oh yes.|The June honey is almost minty, and by September it is dark."),
    ("Co-host", 0.95, "We have a listener on the line who has just bought a first hive.|Go ahead."),
    ("speaker4", 0.94, "Hello!|Mine sit outside the entrance all evening.|Should I be worried?"),
    ("Guest", 0.97, "Not at all, they are only too warm.|Give them shade and a dish of water."),
    ("speaker4", 0.71, "That's a relief, thanks."),
    ("Host", 0.98, "After the break we open a hive, and find out who forgot their gloves."),
]
WORDS_PER_SECOND = 2.7


def conversation():
    turns, passages, time = [], [], 0.6
    for speaker, _, text in SCRIPT:
        start = time
        for sentence in text.split("|"):
            end = time + 0.3 + len(sentence.split()) / WORDS_PER_SECOND
            passages.append((time, end, speaker, sentence))
            time = end
        turns.append(Turn(start, time, speaker))
        time += 0.4
    return turns, time, [confidence for _, confidence, _ in SCRIPT], passages


def main(picture):
    turns, duration, confidences, passages = conversation()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder) / "episode12.html"
        soundfile.write(path.with_suffix(".wav"), np.zeros(round(8000 * duration)), 8000)
        html = render_page(path.stem, "episode12.wav", turns, duration, confidences, passages)
        path.write_text(html, "utf-8")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1040, "height": 608})
        page.goto(path.as_uri())
        page.keyboard.press("d")
        page.wait_for_timeout(700)
        page.screenshot(path=picture)


if __name__ == "__main__":
    main(sys.argv[1])
