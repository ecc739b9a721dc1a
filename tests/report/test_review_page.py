"""In Chromium, from the disk, as a user opens it."""

import json
import shutil
from io import BytesIO

import pytest
from PIL import Image

import synthgen
from synthgen.dataset.detection_store import read_index
from synthgen.dataset.formats import read_data
from synthgen.dataset.review import ReviewedStore
from synthgen.media.video import write_video
from synthgen.report.review_page import write_review_page
from tests.stored_results import COLOURS, SIZE, counted, herd, picture, results, save_photo

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(offline=True), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def save(page, path):
    with page.expect_download() as download:
        press(page, "s")
    download.value.save_as(path)
    return path


def crop_colour(page, place):
    crop = page.locator("#cards figure").nth(place).locator("canvas[data-painted]")
    seen = Image.open(BytesIO(crop.screenshot())).convert("RGB")
    return pytest.approx(seen.getpixel((seen.width // 2, seen.height // 2)), abs=25)


def test_from_a_rejection_to_the_corrected_count(page, tmp_path):
    for name in ("a #1 %20.jpg", "b.jpg"):
        save_photo(tmp_path / "photos" / name)
    out = results(
        tmp_path / "photos", tmp_path / "out", {"a #1 %20.jpg": herd(0.9, 0.55, 0.4), "b.jpg": herd(0.7, 0.2)}
    )
    page.goto((out / "review.html").as_uri())
    assert page.inner_text("#count") == "3"
    assert page.locator("#cards b").all_inner_texts() == [f"deer 0.{score}" for score in (55, 40, 70, 20, 90)]
    assert crop_colour(page, 0) == COLOURS[1]

    press(page, "r")
    assert page.inner_text("#count") == "2"
    press(page, "n")
    page.keyboard.type("Hare\n")
    press(page, "2", "r", "r", "z")
    assert page.inner_text("#by-species") == "deer 1 · Hare 1 · fox 1"
    page.fill("#threshold", "0.95")
    assert page.inner_text("#count") == "2"
    page.fill("#threshold", "0.8")

    page.click("[data-view=photo]")
    area = page.locator("#photo-canvas[data-painted]").bounding_box()
    zoom, middle = area["height"] / SIZE[1], area["x"] + area["width"] / 2
    page.mouse.move(middle, area["y"] + 150 * zoom)
    page.mouse.down()
    page.mouse.move(middle + 40 * zoom, area["y"] + 180 * zoom)
    page.mouse.up()
    press(page, "c")
    page.reload()
    assert (page.inner_text("#count"), page.inner_text("#threshold-shown")) == ("4", "0.80")

    synthgen.recount(out, review=save(page, tmp_path / "review.json"))
    in_first = [("a #1 %20.jpg", species, 1) for species in ("deer", "fox", "Hare")]
    assert counted(out) == [*in_first, ("b.jpg", "fox", 1)]
    first, second = read_data(out / "labels").images
    assert first.animals.boxes_xywh[-1] == pytest.approx([160, 150, 40, 30], abs=1)
    assert (first.has_unmarked_animals, second.has_unmarked_animals) == (False, True)

    # Another browser, with the folder moved and the photos gone.
    page.evaluate("localStorage.clear()")
    shutil.rmtree(tmp_path / "photos")
    page.goto((out.rename(tmp_path / "moved") / "review.html").as_uri())
    assert page.inner_text("#count") == "4" and crop_colour(page, 0) == COLOURS[0]


def test_names_stay_text_and_a_video_shows_the_right_frame(page, tmp_path):
    name, species = "<img src=x onerror=document.title=1>.mp4", "</script><script>document.title=1</script><!--"
    (photos := tmp_path / "<b>&amp;").mkdir()
    write_video(photos / name, [picture([colour]) for colour in COLOURS], 25)
    frames = [herd(), herd(0.9, species=species), herd(0.6, species=species), herd()]
    page.goto((results(photos, tmp_path / "out", {name: frames}, [species]) / "review.html").as_uri())
    assert crop_colour(page, 0) == COLOURS[2] and crop_colour(page, 1) == COLOURS[1]
    assert page.title() == "Review of <b>&amp;" and page.text_content("#by-species") == f"{species} 2"
    assert page.locator("#cards small").first.text_content() == f"{name}, frame 3"


def test_rejecting_an_animal_on_the_map_rejects_all_its_sightings(page, tmp_path):
    found = {"a.jpg": herd(0.9, 0.8), "b.jpg": herd(0.7)}
    for name in found:
        save_photo(tmp_path / "photos" / name)
    out = results(tmp_path / "photos", tmp_path / "out", found)

    def individual(place, *sightings):
        seen_in = [{"photo": name, "bbox": found[name].boxes_xywh[row].tolist()} for name, row in sightings]
        return {"geometry": {"type": "Point", "coordinates": place}, "properties": {"seen_in": seen_in}}

    ring = [[179.999, -33.001], [-179.999, -33.001], [-179.999, -32.999], [179.999, -32.999], [179.999, -33.001]]
    layers = {
        "animals": [individual([180, -33], ("a.jpg", 0), ("b.jpg", 0)), individual([179.9995, -33], ("a.jpg", 1))],
        "footprints": [{"geometry": {"type": "Polygon", "coordinates": [ring]}}],
    }
    for name, features in layers.items():
        (tmp_path / f"{name}.geojson").write_text(json.dumps({"features": features}))
    write_review_page(tmp_path, ReviewedStore.open(out), read_index(out), "out/overlays")
    page.goto((tmp_path / "review.html").as_uri())
    assert page.inner_text("#individuals") == "2" and page.locator("#cards figure").count() == 2

    page.click("[data-view=map]")
    page.click("#map-canvas")  # in its middle
    assert page.locator("#sightings figure").count() == 2
    press(page, "r")
    assert page.inner_text("#individuals") == "1"
    synthgen.recount(out, review=save(page, tmp_path / "review.json"))
    assert counted(out) == [("a.jpg", "deer", 1)]
