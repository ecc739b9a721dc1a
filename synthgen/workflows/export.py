"""`synthgen export`: any DATA, or stored detections, written for another tool."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from synthgen.core.errors import UserError
from synthgen.core.files import PathLike
from synthgen.core.output import claim, refuse_other_content
from synthgen.dataset.crops import MIN_BOX_AREA_PX, image_and_crops
from synthgen.dataset.detection_store import INDEX_FILE, read_index
from synthgen.dataset.exporting import (
    each_image,
    ready_to_write,
    with_ap10k_points,
    without_self_occluded_points,
    without_specks,
)
from synthgen.dataset.formats import EXPORT_FORMATS, FORMATS, read_data
from synthgen.dataset.formats.writing import ExportSummary
from synthgen.dataset.labels import LabelledData, LabelledImage, StreamedImages
from synthgen.schema import suggestion

MEGADETECTOR = "megadetector"
PREDICTION_FORMATS = (MEGADETECTOR, "slp")  # of scored detections, where the others are of labels
ALL_FORMATS = tuple(sorted((*EXPORT_FORMATS, *PREDICTION_FORMATS)))
KEYPOINT_SETS = ("all", "ap10k")


def export(
    data: PathLike,
    format: str,
    output: PathLike,
    *,
    keypoints: str = "all",
    crop_scale: bool = False,
    crop_min_area: float | None = None,
    min_size: float = 0,
    drop_self_occluded: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> ExportSummary:
    """Write labelled data or stored detections in another tool's format. The options are those of `synthgen export`."""
    path, output, format, keypoints = Path(data), Path(output), format.lower(), keypoints.lower()
    crop_scale = crop_scale or crop_min_area is not None
    if format in PREDICTION_FORMATS or (format == "dlc" and _holds_tracks(path)):
        # Only stored detections need these, which take longer to import than a small export takes.
        from synthgen.workflows.results.exports import export_megadetector
        from synthgen.workflows.results.poses import export_poses

        if keypoints != "all" or crop_scale or min_size or drop_self_occluded:
            raise UserError(f"--format {format} takes no other option than -o for {path}.")
        if format == MEGADETECTOR:
            return export_megadetector(path, read_index(path), output)
        return export_poses(path, read_index(path), format, output)
    _check_options(format, keypoints, crop_scale, drop_self_occluded)
    if path.resolve().is_relative_to(output.resolve()):
        raise UserError(f"{output} holds the data that is being exported. Choose a new or empty folder with -o.")
    refuse_other_content(output, "export")

    with _source(path, format) as source:
        summary = ExportSummary(notes=[*source.notes, *_check_labels(source, format, min_size)])
        labelled = _reported(ready_to_write(source), len(source.images), on_progress)
        if drop_self_occluded:
            labelled = without_self_occluded_points(labelled)
        if keypoints == "ap10k":
            labelled = with_ap10k_points(labelled)
        if crop_scale:
            min_area_px = MIN_BOX_AREA_PX if crop_min_area is None else crop_min_area
            labelled = each_image(labelled, partial(image_and_crops, min_box_area_px=min_area_px))
        if min_size:
            labelled = without_specks(labelled, min_size, summary)

        with claim(output, "export", exclusive=True) as claimed:
            claimed.refuse_losses()
            with claimed.replacing() as folder:
                _write(labelled, format, folder, summary)
    return summary


def _holds_tracks(path: Path) -> bool:
    return (path / INDEX_FILE).is_file() and read_index(path).command == "track"


@contextmanager
def _source(path: Path, format: str) -> Iterator[LabelledData]:
    if not (path / INDEX_FILE).is_file():
        yield read_data(path, streamed=True)
        return
    from synthgen.workflows.results.exports import results_as_data

    with TemporaryDirectory() as scratch:
        # Only COCO can say of an image that it may have more animals than boxes.
        yield results_as_data(path, read_index(path), Path(scratch), marks_unchecked=format == "coco")


def _check_options(format: str, keypoints: str, crop_scale: bool, drop_self_occluded: bool) -> None:
    for what, value, choices in (("format", format, ALL_FORMATS), ("set of keypoints", keypoints, KEYPOINT_SETS)):
        if value not in choices:
            raise UserError(f'"{value}" is not a {what} to export. {suggestion(value, choices)}')
    if crop_scale and not FORMATS[format].takes_crops:
        raise UserError(f"--crop-scale does not go with --format {format}. Leave it out.")
    for option, is_given in (("--keypoints", keypoints != "all"), ("--drop-self-occluded", drop_self_occluded)):
        if is_given and not FORMATS[format].has_keypoints:
            raise UserError(f"--format {format} has no keypoints. Leave {option} out.")


def _check_labels(data: LabelledData, format: str, min_size: float) -> list[str]:
    """Fails if the format needs what the data lacks. Returns what the user should know."""
    needs = FORMATS[format].needs
    if needs == "keypoints" and not any(image.animals.has_pose.any() for image in data.images):
        raise UserError(f"{data.source} has no keypoints, so it cannot be written as {format}.")
    if needs == "boxes" and data.geometry != "box":
        raise UserError(f"{data.source} has no boxes, so it cannot be written as {format}.")
    if min_size and data.geometry == "point":
        raise UserError(f"{data.source} has points, which have no size. Leave --min-size out.")
    if format in ("coco", "yolo-pose") and data.geometry == "none":
        return [f"{data.source} has no boxes. Each one written is drawn around the points, or is the whole image."]
    return []


def _reported(data: LabelledData, total: int, on_progress: Callable[[int, int], None]) -> LabelledData:
    def images() -> Iterator[LabelledImage]:
        for done, image in enumerate(data.images, 1):
            yield image
            on_progress(done, total)

    return replace(data, images=StreamedImages(images, total))


def _write(data: LabelledData, format: str, folder: Path, summary: ExportSummary) -> None:
    write = FORMATS[format].write
    assert write
    write(data, folder, summary)
    if summary.left_out and not summary.animals:
        raise UserError(f"{data.source}: no animal can be written as {format}: {', '.join(summary.left_out)}.")
    if assets := data.attributes.get("assets"):
        lines = [f"{asset['name']} ({asset['kind']}): {asset['credit']}; {asset['licence']}\n" for asset in assets]
        (folder / "CREDITS.txt").write_text("".join(lines), encoding="utf-8")
