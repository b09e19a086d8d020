"""The page as a person uses it, in headless Chromium."""

import re
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.serve import chromium, drop
from cutline.datasets import read_captions
from cutline.jobs.saved import save_edit
from cutline.jobs.settings import JobSettings
from tests.jobs.support import library, run

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
expect.set_options(timeout=30_000)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, serve):
    """Opens the page. Afterwards, no script may have failed, nor any request left the server."""
    page, faults, asked, origins = browser.new_page(), [], [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda request: asked.append(request.url.removeprefix("blob:")))

    def open_page(folder=None, **settings):
        origins.append(str(serve(folder, **settings).base_url))
        page.goto(origins[-1])
        expect(page.locator("main section:visible")).to_have_count(1)
        return page

    yield open_page
    page.close()
    assert not faults
    assert all(url.startswith(tuple(origins)) for url in asked)


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def written(page, text):
    page.get_by_role("button", name="Edit").click()
    page.locator(".caption-box").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".caption")).to_have_text(text)


def test_dropped_photos_are_captioned_and_a_bad_one_says_why(visit, photos, tmp_path):
    page = visit()
    (tmp_path / "notes.jpg").write_text("no image")
    Image.open(photos[1]).save(tmp_path / "coffee.tiff")
    drop(page, [tmp_path / "notes.jpg", photos[0], tmp_path / "coffee.tiff"])
    bad, cat, coffee = (page.locator(".card").nth(at) for at in range(3))
    expect(bad.get_by_role("alert")).to_contain_text("Not an image")
    expect(cat.locator(".word.high", has_text="cat")).to_be_visible()
    expect(coffee.locator(".caption")).to_contain_text(re.compile("cup|coffee|espresso"))
    expect(coffee.locator("img")).to_have_js_property("naturalWidth", 600)
    with page.expect_download() as download:
        press(page, "Download the captions")
    download.value.save_as(tmp_path / "captions.csv")
    saved = {record.image: record.text for record in read_captions(tmp_path / "captions.csv")}
    assert saved.keys() == {"chelsea.png", "coffee.tiff"}
    assert saved["chelsea.png"] == cat.locator(".caption").inner_text()


def test_settings_steer_the_caption_and_a_clash_is_put_in_the_pages_words(visit, photo):
    page = visit()
    page.get_by_label("Length").fill("6")
    page.get_by_label("Words to use").fill("Biscuit")
    page.locator("#chooser").set_input_files(photo)
    expect(page.locator(".caption")).to_contain_text("Biscuit")
    assert len(page.locator(".caption").inner_text().split()) == 6
    page.get_by_label("Words to avoid").fill("biscuit")
    press(page, "Apply to these photos")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("Words to use.*Words to avoid"))
    press(page, "Reset")
    page.get_by_label("Mood").select_option(label="Joyful")
    with page.expect_request(re.compile(r"emotion=joy")):
        press(page, "Apply to these photos")
    expect(page.locator(".caption")).not_to_contain_text("Biscuit")


def test_words_can_be_swapped_locked_and_undone(visit, photo):
    page = visit()
    drop(page, [photo])
    caption = page.locator(".caption")
    written(page, "A dog on a sofa.")
    expect(page.locator(".word.low", has_text="dog")).to_be_visible()
    press(caption, "dog")
    press(page.locator(".panel"), "cat")
    expect(caption).to_have_text("A cat on a sofa.")
    press(caption, "sofa")
    press(page, "Lock this word")
    press(page, "Rewrite the rest")
    expect(caption).not_to_have_text("A cat on a sofa.")
    expect(page.locator(".word.locked")).to_have_text("sofa")
    press(page, "Undo")
    expect(caption).to_have_text("A cat on a sofa.")


def test_the_search_replays_and_methods_stand_side_by_side(visit, photo):
    page = visit()
    drop(page, [photo])
    press(page, "Replay")
    text = page.locator(".caption").inner_text()
    page.get_by_role("slider").press("Home")
    expect(page.locator(".panel")).to_contain_text("Step 1 of")
    page.get_by_role("slider").press("End")
    expect(page.locator(".replayed")).to_have_text(text)

    # A fine mood is the default method's alone, so the others refuse and load no model.
    page.get_by_label("Mood").select_option(label="Calm")
    press(page, "Compare methods")
    expect(page.locator(".tile .error", has_text="cannot honour")).to_have_count(5)
    calm = page.locator(".tile .caption").inner_text()
    press(page, "Use this")
    expect(page.locator(".caption:visible")).to_have_text(calm)


def test_a_folder_is_captioned_and_corrected_from_the_keyboard(visit, album):
    page = visit(album)
    press(page, "Caption 2 photos")
    expect(page.get_by_role("button", name="Caption all again")).to_be_visible()
    page.reload()
    boxes = page.locator(".caption-box")
    boxes.first.focus()
    kept, first = boxes.last.input_value(), page.locator(".name").first.inner_text()
    boxes.first.fill("A slip")
    page.keyboard.press("Escape")
    expect(boxes.first).not_to_have_value("A slip")
    boxes.first.fill("In my own words.")
    page.keyboard.press("Enter")
    expect(boxes.last).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#folder-counts")).to_have_text("2 photos · 2 checked")
    saved = {record.image: record.text for record in read_captions(album / "captions.csv")}
    assert (saved.pop(first), *saved.values()) == ("In my own words.", kept)


def test_a_refined_caption_is_saved_only_when_asked(visit, album):
    save_edit(album / "cat.png", "A dog.", JobSettings(sidecar=True))
    row = visit(album).locator(".row", has_text="cat.png")
    press(row, "Refine with Cutline")
    press(row, "dog")
    press(row, "cat")
    expect(row).to_contain_text("Not saved yet")
    assert (album / "cat.txt").read_text() == "A dog.\n"
    press(row, "Save")
    expect(row).to_contain_text("Checked")
    assert (album / "cat.txt").read_text() == "A cat.\n"


def test_a_long_folder_is_shown_in_parts_and_can_be_searched(visit, tmp_path):
    library(tmp_path, 70)
    run(tmp_path, sidecar=True)
    page = visit(tmp_path)
    expect(page.locator(".row")).to_have_count(30)
    page.locator(".caption-box").nth(29).press("Alt+ArrowDown")
    expect(page.locator(".caption-box").nth(30)).to_be_focused()
    page.get_by_role("searchbox").fill("069.PNG")
    expect(page.locator(".name")).to_have_text(["069.png"])


@pytest.mark.parametrize("width", [360, 1280])
def test_names_and_captions_are_text_and_fit_the_screen(visit, tmp_path, photo, width):
    named = shutil.copy(photo, tmp_path / f"{MARKUP}{'x' * 90}.png")
    save_edit(named, f"A cat {MARKUP}", JobSettings(sidecar=True))
    page = visit(tmp_path)
    page.set_viewport_size({"width": width, "height": 700})
    press(page, "Refine with Cutline")
    expect(page.locator(".caption")).to_have_text(f"A cat {MARKUP}")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    drop(page, [named])
    page.locator("#cards .word.high").first.click()
    expect(page.locator("#cards .name")).to_contain_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
