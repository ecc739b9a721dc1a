"""`synthgen predict`: COCO results, overlays and counts for photos, videos or labelled data."""

import json
import shutil
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from synthgen.core.arrays import Pixels
from synthgen.core.errors import UserError
from synthgen.core.files import OS_METADATA, atomic_write
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.coco import coco_categories
from synthgen.dataset.counts import write_counts
from synthgen.dataset.labelled import Labelled, Row
from synthgen.dataset.read_data import check_map_is_used, is_data, load_data
from synthgen.media.folders import files_under
from synthgen.media.metadata import read_capture
from synthgen.media.photos import PHOTO_SUFFIXES, UnreadablePhoto, read_photo
from synthgen.media.video import VIDEO_SUFFIXES, Video, write_video
from synthgen.models.results import as_result, keypoint_columns, predict_data, shared_categories
from synthgen.models.run import Run
from synthgen.report.overlay import draw_labels

RESULTS_FILE, IMAGES_FILE, COUNTS_FILE, OVERLAYS_FOLDER = "predictions.json", "images.json", "counts.csv", "overlays"
MIN_DRAWN_CONFIDENCE = 0.2


@dataclass(frozen=True)
class Options:
    given_boxes: bool = False
    animal_px: float | None = None
    threshold: float | None = None
    every: int = 1  # of a video's frames
    overlays: bool = True
    overwrite: bool = False
    keypoint_map: Path | None = None


@dataclass
class Findings:
    threshold: float
    categories: list[Row]
    images: list[Row] = field(default_factory=list)
    results: list[Row] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)

    @property
    def counted(self) -> list[Row]:
        return [one for one in self.results if one["score"] >= self.threshold]

    @property
    def totals(self) -> dict[str, int]:
        counts = Counter(one["category_id"] for one in self.counted)
        return {one["name"]: counts[one["id"]] for one in self.categories}


def predict(
    run_folder: Path,
    source: Path,
    output: Path,
    options: Options = Options(),
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    warn: Callable[[str], None] = lambda message: None,
) -> Findings:
    """A file that cannot be read is named and gets no row, since a count of 0 would be wrong."""
    run = Run(run_folder)
    if not source.exists():
        raise UserError(f"{source}: there is no such file or folder.")
    data = load_data(source, options.keypoint_map) if is_data(source, options.given_boxes) else None
    if data:
        categories = shared_categories(run, data)
        keypoint_columns(run, data, categories)
        if options.keypoint_map:
            check_map_is_used(options.keypoint_map, [data])
    elif options.given_boxes:
        raise UserError(f"--given-boxes needs labels with boxes, such as a COCO JSON, and {source} has none.")
    else:
        categories = coco_categories(run.categories, run.skeleton or Skeleton((), ()))
    if not options.given_boxes:
        run.network("detector")
    files = [] if data else _files(source)
    info = {"run": str(run_folder.resolve()), "input": str(source.resolve())}
    _claim(output, info, options.overwrite)

    threshold = run.threshold if options.threshold is None else options.threshold
    job = _Job(run, output, options, Findings(threshold, categories), on_progress, warn)
    finished = False
    try:
        job.look_at_data(data) if data else job.look_at_files(files, source if source.is_dir() else source.parent)
        finished = True
    finally:  # a long survey that is stopped keeps what it has
        if job.findings.images:
            _write(output, job.findings, info | {"threshold": threshold, "finished": finished})
    if not job.findings.images:
        raise UserError(f"Nothing in {source} could be read.")
    return job.findings


@dataclass
class _Job:
    run: Run
    output: Path
    options: Options
    findings: Findings
    on_progress: Callable[[int, int], None]
    warn: Callable[[str], None]
    total: int = 0

    def look_at_data(self, data: Labelled) -> None:
        self.total = len(data.images)
        skeletons = {one["id"]: data.skeleton_of(one) for one in data.categories if one.get("keypoints")}

        def keep(image: Row, pixels: Pixels, results: list[Row]) -> None:
            row = {key: image[key] for key in ("id", "file_name", "width", "height")}
            self._keep(row | asdict(read_capture(data.path_of(image))), results)
            # A label file may name any path, so only the last part of it is used.
            self._save_overlay(
                f"{len(self.findings.images):06d}_{data.path_of(image).name}", pixels, results, skeletons
            )

        predict_data(self.run, data, self.options.given_boxes, self.options.animal_px, keep, self._pass_over)

    def look_at_files(self, files: Sequence[Path], root: Path) -> None:
        self.total = len(files)
        for path in files:
            name = path.relative_to(root).as_posix()
            try:
                if path.suffix.lower() in VIDEO_SUFFIXES:
                    self._look_at_video(Video.open(path), name)
                else:
                    pixels = read_photo(path)
                    self._save_overlay(
                        name, pixels, self._look(pixels, {"file_name": name} | asdict(read_capture(path))), {}
                    )
            except UnreadablePhoto as error:
                self._pass_over(error)

    def _look_at_video(self, video: Video, name: str) -> None:
        every = self.options.every
        self.total += (video.frame_count - 1) // every
        looked = (
            (f.pixels, self._look(f.pixels, {"file_name": name, "frame": f.index, "time_s": round(f.time_s, 3)}))
            for f in video.frames(every)
        )
        if self.options.overlays:
            drawn = (self._drawn(pixels, results, {}) for pixels, results in looked)
            write_video(self._overlay_path(name, ".mp4"), drawn, video.frames_per_s / every)
        else:
            deque(looked, maxlen=0)

    def _look(self, pixels: Pixels, row: Row) -> list[Row]:
        number = len(self.findings.images) + 1
        animals = self.run.predict(pixels, animal_px=self.options.animal_px, min_score=0)
        results = [as_result(one, number, self.run.categories.index(one["category"]) + 1, self.run) for one in animals]
        self._keep({"id": number, "width": pixels.shape[1], "height": pixels.shape[0]} | row, results)
        return results

    def _keep(self, image: Row, results: list[Row]) -> None:
        self.findings.images.append({key: value for key, value in image.items() if value is not None})
        self.findings.results += results
        self.on_progress(len(self.findings.images) + len(self.findings.unreadable), self.total)

    def _pass_over(self, error: UnreadablePhoto) -> None:
        self.findings.unreadable.append(str(error))
        self.warn(f"{error} It is left out.")

    def _overlay_path(self, name: str, suffix: str) -> Path:
        """a.png becomes a.png.jpg, so that it cannot replace the overlay of a.jpg."""
        path = self.output.absolute() / OVERLAYS_FOLDER / (name if name.lower().endswith(suffix) else name + suffix)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _save_overlay(self, name: str, pixels: Pixels, results: list[Row], skeletons: dict[int, Skeleton]) -> None:
        if self.options.overlays:
            Image.fromarray(self._drawn(pixels, results, skeletons)).save(self._overlay_path(name, ".jpg"), quality=88)

    def _drawn(self, pixels: Pixels, results: list[Row], skeletons: dict[int, Skeleton]) -> Pixels:
        for category in self.findings.categories:
            shown = []
            for one in results:
                if one["category_id"] == category["id"] and one["score"] >= self.findings.threshold:
                    points = np.reshape(one.get("keypoints", []), (-1, 3))
                    shown.append(one | {"keypoints": points * (points[:, 2:] >= MIN_DRAWN_CONFIDENCE)})
                    if len(self.findings.categories) > 1:
                        shown[-1]["caption"] = f"{category['name']} {one['score']:.2f} {one.get('viewpoint', '')}"
            if shown:
                pixels = draw_labels(pixels, shown, skeletons.get(category["id"], self.run.skeleton))
        return pixels


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    # Results are often kept among the photos, and their overlays would be counted again.
    earlier = {path.parent / OVERLAYS_FOLDER for path in source.rglob(RESULTS_FILE)}
    files = [path for path in files_under(source, PHOTO_SUFFIXES + VIDEO_SUFFIXES) if earlier.isdisjoint(path.parents)]
    if not files:
        raise UserError(
            f"{source} holds no photos ({' '.join(PHOTO_SUFFIXES)}) or videos ({' '.join(VIDEO_SUFFIXES)})."
        )
    return files


def _claim(output: Path, info: Row, overwrite: bool) -> None:
    """Only earlier predictions are ever replaced, and unasked only those of the same run and input."""
    if output.is_file():
        raise UserError(f"{output} is a file. Choose a new or empty folder with -o.")
    names = sorted(path.name for path in output.glob("*") if path.name not in OS_METADATA)
    if names:
        try:
            earlier = json.loads((output / IMAGES_FILE).read_bytes())["info"]
            same = all(earlier[key] == value for key, value in info.items())
        except (OSError, ValueError, KeyError, TypeError):
            raise UserError(
                f"{output} holds other files, such as {names[0]}. Choose a new or empty folder with -o."
            ) from None
        if not (same or overwrite):
            raise UserError(
                f"{output} holds the predictions of {earlier['run']} for {earlier['input']}. "
                "Choose another folder with -o, or add --overwrite."
            )
        if Path(info["input"]).is_relative_to((output / OVERLAYS_FOLDER).resolve()):
            raise UserError(
                f"The input is among the overlays of {output}, which would be replaced. Choose another folder."
            )
        shutil.rmtree(output / OVERLAYS_FOLDER, ignore_errors=True)
    output.mkdir(parents=True, exist_ok=True)
    _write(output, Findings(1, []), info | {"finished": False})


def _write(output: Path, findings: Findings, info: Row) -> None:
    index = {
        "info": info,
        "images": findings.images,
        "categories": findings.categories,
        "unreadable": findings.unreadable,
    }
    for name, content in ((IMAGES_FILE, index), (RESULTS_FILE, findings.results)):
        with atomic_write(output / name) as partial:
            partial.write_text(json.dumps(content))
    write_counts(output / COUNTS_FILE, findings.images, findings.categories, findings.counted)
