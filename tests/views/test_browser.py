"""The page in Chromium, used through its controls alone."""

import re
from io import BytesIO

import pytest
from matplotlib.image import imread
from views.long_meeting import DURATION, long_meeting

from binshift.formats.rttm import format_rttm, read_rttm
from binshift.scoring.comparison import compare
from binshift.turns import Turn

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

TURNS = [Turn(0, 10, "one"), Turn(9, 30, "two"), Turn(31, 31.4, "three"), Turn(40, 55, "one")]
CONFIDENCES = [0.99, 0.97, 0.4, 0.7]
PASSAGES = [
    (0, 9, "one", "Hello."),
    (10, 19, "two", "Good morning."),
    (21, 30, "two", "Shall we start?"),
    (35, 36, None, "[door]"),
    (40, 55, "one", "Yes."),
]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def download(page):
    with page.expect_download() as started:
        press(page, "Control+s")
    return started.value


def saved_turns(page):
    (turns,) = read_rttm(download(page).path()).values()
    return turns


def names(page):
    return [field.input_value() for field in page.locator(".name").all()]


def click_lane(page, lane, fraction):
    canvas = page.locator("#lanes canvas").nth(lane)
    canvas.click(position={"x": fraction * canvas.bounding_box()["width"], "y": 12})


def audio_property(page, name):
    return page.locator("audio").evaluate(f"audio => audio.{name}")


def test_a_click_plays_from_there(show):
    page = show(TURNS, passages=PASSAGES)
    expect(page.locator(".time")).to_have_text(["0:25 · 54%", "0:21 · 45%", "0:00 · 1%"])
    click_lane(page, 0, 45 / 60)
    expect(page.locator("#turn")).to_have_text("0:40.0 – 0:55.0")
    expect(page.locator(".playing")).to_have_text("Yes.")
    assert not audio_property(page, "paused")
    assert 44.9 < audio_property(page, "currentTime") < 55
    page.get_by_text("Shall we start?").click()
    press(page, "Space")
    assert audio_property(page, "paused")
    assert 21 <= audio_property(page, "currentTime") < 30


def test_doubtful_turns_are_heard_and_corrected_by_keyboard(show):
    page = show(TURNS, confidences=CONFIDENCES)
    expect(page.locator(".badge:visible")).to_have_count(2)
    press(page, "d")
    expect(page.get_by_role("status")).to_contain_text("three, 0:31.0 – 0:31.4, confidence 40%")
    page.wait_for_function("document.querySelector('audio').paused")  # at the turn's end
    press(page, "2", "d", "c", "r")
    page.keyboard.type("Dr. Zoë 1")  # no letter may act as a command
    press(page, "Enter")
    expect(page.locator(".badge:visible")).to_have_count(0)
    assert [t.speaker for t in saved_turns(page)] == ["Dr._Zoë_1", "two", "two", "Dr._Zoë_1"]


def test_merging_joins_overlapping_turns_and_can_be_undone(show):
    page = show(TURNS, passages=PASSAGES)
    page.get_by_label("Name of speaker 2").fill("one")
    press(page, "Enter")
    expect(page.get_by_role("dialog", name="Merge two")).to_be_visible()
    press(page, "Tab", "Enter")
    merged = [Turn(0, 30, "one"), *TURNS[2:]]
    assert (names(page), saved_turns(page)) == (["one", "three"], merged)
    expect(page.locator(".who")).to_have_text(["one", "one", "", "one"])
    expect(page.locator(".time").first).to_contain_text("0:45")
    press(page, "Control+z")
    assert saved_turns(page) == TURNS
    press(page, "Control+Shift+Z")
    assert saved_turns(page) == merged


def test_a_cancelled_merge_or_rename_changes_nothing(show):
    page = show(TURNS)
    page.get_by_role("button", name="Merge three").click()
    page.get_by_role("button", name="Cancel").click()
    for typed, key in [("other", "Escape"), ("  ", "Enter")]:
        page.get_by_label("Name of speaker 1").fill(typed)
        press(page, key)
    assert names(page) == ["one", "two", "three"]
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_split_turn_takes_its_words_to_a_new_speaker(show):
    page = show(TURNS, passages=PASSAGES)
    page.get_by_text("Good morning.").click()
    press(page, "Space")
    page.get_by_label("Position").fill("20")
    press(page, "s", "0")
    page.keyboard.type("Guest")  # and saved without Enter
    assert saved_turns(page)[1:3] == [Turn(9, 20, "two"), Turn(20, 30, "Guest")]
    expect(page.locator(".who")).to_have_text(["one", "two", "Guest", "", "one"])
    page.get_by_label("Speaker of this turn").select_option(label="three")
    expect(page.locator(".who").nth(2)).to_have_text("three")
    press(page, *["Control+z"] * 4)
    expect(page.locator(".paragraph p").nth(1)).to_have_text("Good morning. Shall we start?")
    assert (names(page), saved_turns(page)) == (["one", "two", "three"], TURNS)


def test_unsaved_edits_are_asked_about_and_restored(show):
    page = show(TURNS)
    page.get_by_label("Name of speaker 1").click()
    page.get_by_label("Name of speaker 1").fill("Host")
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.type), dialog.accept()))
    page.reload()
    assert questions == ["beforeunload"]
    assert names(page)[0] == "Host"
    expect(page.locator("#save-state")).to_have_text("Unsaved edits")
    download(page)
    page.reload()
    assert len(questions) == 1
    assert names(show(TURNS[:2])) == ["one", "two"]  # other turns, in a file of the same name


def test_users_text_stays_text(show):
    text = "</script><!-- <img src=x onerror=alert(1)> $data &amp; \\ \" ' 会議"
    turns = [Turn(0, 5, text), Turn(5, 9, ";;x"), Turn(9, 12, "__proto__")]
    page = show(turns, text, passages=[(0, 5, text, text)], comparison=compare(turns, turns))
    assert page.title() == names(page)[0] == text
    expect(page.locator("h1, .who, .paragraph span:first-child")).to_have_text([text] * 3)
    expect(page.locator("img")).to_have_count(0)
    field = text.replace(" ", "_")
    ((recording, back),) = read_rttm(download(page).path()).items()
    assert (recording, back.speakers) == (field, [field, "_;x", "__proto__"])


def test_audio_that_has_moved_can_be_chosen(show, audio):
    moved = audio.rename(audio.with_name("moved.wav"))
    page = show(TURNS)
    expect(page.get_by_role("alert")).to_contain_text("has moved")
    press(page, "n", "n")
    page.get_by_label("Choose the audio").set_input_files(moved)
    expect(page.get_by_role("alert")).to_be_hidden()
    assert audio_property(page, "currentTime") == 9


def test_the_reference_and_its_errors(show):
    reference = [Turn(0, 10, "ann"), Turn(9, 31.4, "bob"), Turn(40, 55, "ann"), Turn(57, 59, "cy")]
    page = show(TURNS, comparison=compare(reference, TURNS))
    expect(page.locator("#summary")).to_contain_text("DER 6.9%, no collar")
    labels = ["reference: ann", "reference: bob", "reference: cy (unpaired)"]
    labels += ["miss 6.1%", "false alarm 0.0%", "confusion 0.8%"]
    expect(page.locator(".thin .label")).to_have_text(labels)
    for error in ["miss, 0:30.0", "confusion, 0:31.0", "miss, 0:57.0", "miss, 0:30.0"]:
        press(page, "e")
        expect(page.get_by_role("status")).to_contain_text(error)


def test_a_lane_is_inked_where_its_speaker_talks_and_paler_in_doubt(show):
    canvas = show(TURNS, confidences=CONFIDENCES).locator("#lanes canvas").first
    row = imread(BytesIO(canvas.screenshot()))[10, :, :3].mean(axis=1)
    sure, silent, doubtful = (row[len(row) * second // 60] for second in (5, 25, 45))
    assert sure < doubtful < silent == 1


def test_the_lanes_zoom_and_pan(show):
    page = show(TURNS)
    press(page, "+")  # 0 to 30 s
    box = page.locator("#ruler").bounding_box()
    page.mouse.move(box["x"] + 0.9 * box["width"], box["y"] + 15)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 15)  # 15 to 45 s
    page.mouse.up()
    assert audio_property(page, "paused")  # a drag is no click
    click_lane(page, 2, (31.2 - 15) / 30)
    expect(page.locator("#turn")).to_have_text("0:31.0 – 0:31.4")


def test_a_recording_without_speech(show):
    page = show([], duration=0, confidences=[], passages=[])
    press(page, *"npadec10srm+-f", "Control+z", "Control+y")
    expect(page.locator("#summary")).to_have_text("0:00 · no speech")
    assert download(page).path().read_text() == ""


def test_a_narrow_window_has_every_control_named_and_in_sight(show):
    page = show(TURNS, confidences=CONFIDENCES, passages=PASSAGES)
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    for role in ["button", "textbox", "combobox", "slider", "checkbox"]:
        named = page.get_by_role(role, name=re.compile(r"\w"))
        assert named.count() == page.get_by_role(role).count() > 0


def test_a_long_meeting(show):
    turns, confidences, passages = long_meeting()
    page = show(turns, duration=DURATION, confidences=confidences, passages=passages)
    expect(page.locator("#summary")).to_contain_text("4:00:00 · 30 speakers · 5000 turns")
    expect(page.locator("#audio-problem")).to_contain_text("This audio lasts 1:00")
    press(page, *"++++++", "p")
    expect(page.locator(".paragraph").last).to_be_in_viewport()
    file = download(page)
    assert file.suggested_filename == "call.rttm"
    assert file.path().read_text() == format_rttm("call", turns)
