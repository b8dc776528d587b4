"""The page on four hours, 30 speakers and 40,000 words: CPU time of Chromium's main thread."""

import sys
import tempfile
from pathlib import Path

from harness import ROOT, at_most, need_program, print_table
from playwright.sync_api import sync_playwright

from binshift.views.page import render_page

sys.path.append(str(ROOT / "tests"))
from views.long_meeting import DURATION, long_meeting

KEYS = {"next turn": "n", "reassign": "2", "undo": "Control+z", "zoom": "+", "seek": "ArrowRight"}
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def main():
    chromium = need_program("chromium")
    turns, confidences, passages = long_meeting()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder) / "meeting.html"
        path.write_text(render_page("m", None, turns, DURATION, confidences, passages), "utf-8")
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def milliseconds():
            page.evaluate(TWO_FRAMES)
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(1000 * m["value"] for m in metrics if m["name"] == "TaskDuration")

        page.goto(path.as_uri())
        rows = [at_most("open", milliseconds(), 1000, "ms")]
        for action, key in KEYS.items():
            before = milliseconds()
            page.keyboard.press(key)
            rows.append(at_most(action, milliseconds() - before, 100, "ms"))
    print_table("The page, on four hours and 30 speakers", rows)
