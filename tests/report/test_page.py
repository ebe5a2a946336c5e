"""The page, opened from disk in headless Chromium."""

import shutil
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from helpers import read_table
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from small_fruit import write_discs

from partcount_d2 import predict_photos
from partcount_d2.inference.tables import PhotoResult
from partcount_d2.labels.model import Category, Labels, Object, Photo
from partcount_d2.labels.reading import read_labels
from partcount_d2.metrics.summary import Outcome, summarise
from partcount_d2.report.page import Report, write_report
from partcount_d2.synthetic.grapes import render_scene

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on the PATH")

CARDS = "#cards .card"
EARS = [Category("ear", "grain")]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if a script does, or if the page asks for anything but files."""
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))

    def go(path):
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert not problems


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """What `predict` made of two plots of two scenes, a blank photo and a broken one."""
    folder = tmp_path_factory.mktemp("trial")
    for seed, name in enumerate(["plot2/a.jpg", "plot2/b #1 100%.jpg", "plot10/c.jpg", "plot10/d.jpg"]):
        (folder / name).parent.mkdir(exist_ok=True)
        Image.fromarray(render_scene(seed, clusters=3)[0]).save(folder / name)
    Image.new("RGB", (60, 40)).save(folder / "plot10" / "blank.png")
    (folder / "plot2" / "broken.jpg").touch()
    predict_photos(folder, folder / "out")
    return folder / "out"


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def counts(page):
    return [int(text) for text in texts(page, f"{CARDS} .count")]


def photo_file(path, pixels=None):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(np.zeros((200, 300, 3), np.uint8) if pixels is None else pixels).save(path, "PNG")
    return path


def write_without_pictures(path, results, categories=EARS):
    report = Report(path.name, categories)
    for result in results:
        report.add(result)
    path.write_bytes(b"".join(report.html("Title", {})))
    return path


def test_the_page_shows_what_the_tables_say(visit, out, partcount, tmp_path):
    page, rows = visit(out / "report.html"), read_table(out / "objects.csv")
    total = sum(int(row["count"]) for row in rows)
    assert texts(page, "#totals strong")[:3] == ["5", str(len(rows)), f"{total:,}"]
    assert "plot2/broken.jpg" in page.text_content("#failures")

    page.select_option("[name=order]", "By photo")
    cards = zip(*(texts(page, f"{CARDS} .{part}") for part in ("name", "number", "count", "range")), strict=True)
    assert list(cards) == [
        (row["photo"], f"#{row['object']}", row["count"], f"{row['count_low']}\N{EN DASH}{row['count_high']}")
        for row in rows
    ]
    dots = page.locator(f"{CARDS} .dots .rim")
    expect(dots).to_have_count(len(rows))
    assert [path.get_attribute("d").count("M") for path in dots.all()] == counts(page)
    expect(page.locator("#no-pictures")).to_be_hidden()

    assert partcount("summarize", out / "objects.csv", "--out", tmp_path / "groups.csv")[0] == 0
    groups = read_table(tmp_path / "groups.csv")
    assert texts(page, "#groups .link") == [row["group"] for row in groups] == ["plot2", "plot10"]
    spans = [text.split("\N{EN DASH}") for text in texts(page, "#groups td small")]
    shown = np.column_stack([texts(page, "#groups td strong"), spans]).astype(float)
    assert np.allclose(shown, [[float(row[k]) for k in ("mean", "mean_low", "mean_high")] for row in groups], atol=0.06)
    expect(page.locator("#groups .interval")).to_have_count(2)


def test_it_sorts_and_filters(visit, out):
    page, rows = visit(out / "report.html"), read_table(out / "objects.csv")
    ordered = sorted((int(row["count"]) for row in rows), reverse=True)
    page.select_option("[name=order]", "Highest count first")
    assert counts(page) == ordered
    page.fill("[name=least]", str(ordered[3]))
    assert counts(page) == [count for count in ordered if count >= ordered[3]]
    page.fill("[name=least]", "")
    page.click("#groups .link >> text=plot2")
    assert set(texts(page, f"{CARDS} .name")) == {"plot2/a.jpg", "plot2/b #1 100%.jpg"}
    page.click(".tabs >> text=Photos")
    page.fill("[name=search]", "B #1")
    assert texts(page, f"{CARDS} .name") == ["plot2/b #1 100%.jpg"]

    for _ in range(2):
        page.click("#groups th >> text=Mean")
    means = list(map(float, texts(page, "#groups td strong")))
    assert means == sorted(means)


def test_the_viewer_switches_layers_zooms_and_steps(visit, out):
    page = visit(out / "report.html")
    page.click(".tabs >> text=Photos")
    page.click(f"{CARDS} >> text=plot2/a.jpg")
    rows = [row for row in read_table(out / "objects.csv") if row["photo"] == "plot2/a.jpg"]
    assert texts(page, ".stage .tag") == [f"#{row['object']}: {row['count']}" for row in rows]
    for layer, marks in {"dots": ".stage .dots", "boxes": ".stage .box"}.items():
        expect(page.locator(marks).first).to_be_visible()
        page.uncheck(f"#viewer [name={layer}]")
        expect(page.locator(marks).first).to_be_hidden()

    whole = page.get_attribute(".stage svg", "viewBox")
    page.hover(".stage")
    page.mouse.wheel(0, -400)
    expect(page.locator(".stage svg")).not_to_have_attribute("viewBox", whole)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer h2 span")).to_have_text("plot2/b #1 100%.jpg")
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()


def test_each_crop_shows_its_own_object_and_the_least_certain_come_first(visit, tmp_path):
    pixels, colours = np.zeros((200, 300, 3), np.uint8), [(255, 0, 0), (0, 255, 0), (0, 0, 255)]
    boxes = [(0, 0, 40, 90), (100, 50, 180, 100), (250, 150, 300, 200)]
    for (x1, y1, x2, y2), colour in zip(boxes, colours, strict=True):
        pixels[y1:y2, x1:x2] = colour
    sure, weak, wide = (Object(box, count=20, score=0.9, interval=(18, 22)) for box in boxes)
    objects = [sure, replace(weak, score=0.4), replace(wide, interval=(10, 30))]
    photo = Photo(photo_file(tmp_path / "a.png", pixels), 300, 200, objects)
    write_report(tmp_path / "a #1.html", "Title", Labels(EARS, [photo]))

    page = visit(tmp_path / "a #1.html")
    page.wait_for_load_state("networkidle")
    assert texts(page, f"{CARDS} .number") == ["#2", "#3", "#1"]
    for box, index in zip(page.locator(f"{CARDS} .box").all(), [1, 2, 0], strict=True):
        shown = np.asarray(Image.open(BytesIO(box.screenshot())).convert("RGB"))
        assert np.allclose(shown[25:-10, 25:-10].mean((0, 1)), colours[index], atol=25)


def test_names_stay_text(visit, tmp_path):
    name = "<img src=x onerror=alert(1)><!--<script>{{ 1 }}\"'&amp;葡"
    objects = [Object((9, 9, 50, 50), category, count=3) for category in (0, 1)]
    photos = [Photo(photo_file(tmp_path / f"{name}.png"), 300, 200, objects, f"</script>{name}")]
    labels = Labels([Category(name, name), Category("</script>")], photos)
    write_report(tmp_path / "page.html", f"</title>{name}", labels, facts={name: name})
    page = visit(tmp_path / "page.html")
    page.click(CARDS)
    expect(page.locator("img")).to_have_count(0)
    assert page.title() == page.text_content("h1") == f"</title>{name}"
    assert page.text_content("#viewer h2 span") == f"{name}.png"
    assert texts(page, "#groups .link") == [f"</script>{name}"] * 2
    page.keyboard.press("Escape")
    page.select_option("[name=category]", "1")
    assert texts(page, f"{CARDS} .remarks") == ["</script>"]


def test_labels_and_figures_stand_beside_the_counts(visit, tmp_path):
    path = photo_file(tmp_path / "a.png")
    found = [Object((x, 20, x + 40, 90), count=count) for x, count in [(10, 11), (80, 30), (150, 5)]]
    true = [Object((x, 20, x + 40, 90), count=count) for x, count in [(220, 7), (80, 20), (10, 10)]]
    predicted, truth = Photo(path, 300, 200, found), Photo(path, 300, 200, true)
    figures = summarise([Outcome(truth, found, found)])
    write_report(tmp_path / "v.html", "Title", Labels(EARS, [predicted]), truth=Labels(EARS, [truth]), figures=figures)
    page = visit(tmp_path / "v.html")
    assert "MRD 30.0%" in page.text_content("#accuracy")
    page.select_option("[name=order]", "Largest error first")
    assert texts(page, f"{CARDS} .remarks") == ["no label", "labelled 20", "labelled 10"]
    expect(page.locator("#scatter circle")).to_have_count(2)
    page.click("#scatter circle")
    expect(page.locator(".stage .true-box")).to_have_count(3)


def test_actual_counts_replace_visible_ones_in_the_means(visit, tmp_path):
    objects = [Object((9, 9, 50, 50), count=10), Object((60, 9, 99, 50), count=20), Object((0, 9, 8, 50), count=1)]
    result = PhotoResult("a.jpg", Photo(Path("a.jpg"), 300, 200, objects), actual=[15, 30, 2])
    page = visit(write_without_pictures(tmp_path / "page.html", [result]))
    assert texts(page, "#totals strong") == ["1", "3", "47", "22.5"]
    assert page.text_content("#groups h2") == "Actual grain count per ear"
    assert texts(page, f"{CARDS} .remarks span") == ["actual ≈ 15", "actual ≈ 30", "actual ≈ 2", "cut by the frame"]
    expect(page.locator("#no-pictures")).to_be_visible()


def test_a_page_without_objects(visit, tmp_path):
    page = visit(write_without_pictures(tmp_path / "page.html", [PhotoResult("a.jpg", Photo(Path("a.jpg"), 9, 9))]))
    assert texts(page, "#totals strong") == ["1", "0", "0", "\N{EN DASH}"]
    assert page.text_content("#shown") == "0 objects"


def test_5000_photos_open_quickly_because_only_a_page_of_them_is_drawn(visit, tmp_path):
    objects = [Object((20 + 9 * index, 20, 90 + 9 * index, 99), count=3 * index) for index in range(15)]
    results = (PhotoResult(f"{n}.jpg", Photo(Path("a"), 300, 200, objects, f"plot{n % 250}")) for n in range(5000))
    page = visit(write_without_pictures(tmp_path / "page.html", results))
    assert page.text_content("#shown") == "75,000 objects"
    assert page.evaluate("performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd") < 5000
    assert page.locator("*").count() < 3000
    first = texts(page, f"{CARDS} .name")
    page.click("#gallery .pager >> text=Next")
    assert texts(page, f"{CARDS} .name") != first


def test_outlined_objects_are_counted_by_photo_and_drawn_as_outlines(visit, tmp_path):
    truth = read_labels(write_discs(tmp_path / "photos", range(2)))
    found = replace(truth, photos=[truth.photos[0], replace(truth.photos[1], objects=truth.photos[1].objects[:3])])
    write_report(tmp_path / "page.html", "Discs", found, truth=truth, outlines=True)
    page = visit(tmp_path / "page.html")
    expect(page.locator("#totals strong")).to_have_text(["2", "9", "4.5"])
    expect(page.locator("#groups h2")).to_have_text("Visible disc count per photo")
    expect(page.locator("#scatter circle")).to_have_count(2)
    expect(page.locator(f"{CARDS} .count")).to_have_text(["6", "3"])
    page.locator(CARDS).last.click()
    expect(page.locator(".stage path.box")).to_have_count(3)
    expect(page.locator(".stage path.true-box")).to_have_count(6)
    assert "null" not in page.inner_text("body")
