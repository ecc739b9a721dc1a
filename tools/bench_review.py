"""How quickly review.html is written and answers, with many detections. Needs the `dev` extra and Chromium."""

import shutil
import tempfile
import time
import tracemalloc
from pathlib import Path

import click
import numpy as np
from playwright.sync_api import sync_playwright

from synthgen.core.detections import Detections
from synthgen.dataset.detection_store import DetectionStore, Index, Piece, Source, StoredFrame, write_index
from synthgen.dataset.labels import NO_SKELETON, Category
from synthgen.dataset.review import ReviewedStore
from synthgen.report.review_page import PAGE_FILE, write_review_page

SIZE_PX = (4000, 3000)
REPEATS = 20


def stored(folder: Path, photos: int, per_photo: int) -> Index:
    rng = np.random.default_rng(0)
    sources = tuple(Source(f"{n}.jpg", str(folder / f"{n}.jpg"), 0, f"{n:024x}", f"{n}.jpg") for n in range(photos))
    index = Index("predict", "run", str(folder), 0.5, (Category(1, "cattle"),), NO_SKELETON, sources, (), False)
    write_index(folder, index)
    for source in sources:
        boxes = rng.uniform([0, 0, 20, 20], [3900, 2900, 90, 90], (per_photo, 4)).round(1)
        animals = Detections.of(boxes, species="cattle", scores=rng.uniform(0.05, 1, per_photo).round(4))
        DetectionStore(folder).write(source, 0, Piece((StoredFrame(SIZE_PX, animals),)))
    return index


def drive(page_file: Path) -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy_ms() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        page.goto(page_file.as_uri(), timeout=0)
        click.echo(f"Opening: {busy_ms():.0f} CPU-ms")
        for name, act in (
            ("A decision", lambda step: page.keyboard.press("r")),
            ("Another threshold, with the new order", lambda step: page.fill("#threshold", f"{0.3 + step / 100:.2g}")),
        ):
            before_ms = busy_ms()
            for step in range(REPEATS):
                act(step)
            click.echo(f"{name}: {(busy_ms() - before_ms) / REPEATS:.0f} CPU-ms")


@click.command()
@click.option("--photos", default=2500)
@click.option("--per-photo", default=20)
def main(photos: int, per_photo: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        index, store = stored(folder, photos, per_photo), ReviewedStore(folder)
        start_s = time.process_time()
        write_review_page(folder, store, index, "overlays")
        each_ms = 1000 * (time.process_time() - start_s) / photos
        tracemalloc.start()
        write_review_page(folder, store, index, "overlays")
        peak_mb, page_mb = tracemalloc.get_traced_memory()[1] / 1e6, (folder / PAGE_FILE).stat().st_size / 1e6
        tracemalloc.stop()
        click.echo(
            f"Writing: {each_ms:.2f} CPU-ms a photo, at most {peak_mb:.1f} MB in memory, {page_mb:.1f} MB of page"
        )
        drive(folder / PAGE_FILE)


if __name__ == "__main__":
    main()
