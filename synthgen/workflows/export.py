"""`synthgen export`: any DATA, written for another tool."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.dataset.export.coco import write_coco
from synthgen.dataset.export.crops import with_crops
from synthgen.dataset.export.dlc import write_dlc
from synthgen.dataset.export.folder import replacing
from synthgen.dataset.export.mot import write_mot
from synthgen.dataset.export.source import Frame, Source, Tally, outside_source, rendered_source, with_ap10k_points
from synthgen.dataset.export.viewpoint import write_viewpoints
from synthgen.dataset.export.yolo import write_yolo
from synthgen.dataset.read_data import load_data
from synthgen.dataset.store import HEADER_FILE, Dataset

WRITERS: dict[str, Callable[[Source, Path, Tally], None]] = {
    "coco": write_coco,
    "yolo": partial(write_yolo, "detect"),
    "yolo-seg": partial(write_yolo, "segment"),
    "yolo-pose": partial(write_yolo, "pose"),
    "dlc": write_dlc,
    "mot": write_mot,
    "viewpoint": write_viewpoints,
}


def export(
    data: Path,
    format_name: str,
    output: Path,
    *,
    ap10k: bool = False,
    crop_min_area_px: float | None = None,
    on_frame: Callable[[int, int], None] = lambda done, total: None,
) -> Tally:
    """With `crop_min_area_px`, each animal whose box is larger also gets an upscaled crop."""
    if crop_min_area_px is not None and format_name in ("mot", "viewpoint"):
        raise UserError(f"--crop-scale does not go with --format {format_name}. Leave it out.")
    if ap10k and format_name not in ("coco", "yolo-pose", "dlc"):
        raise UserError(f"--format {format_name} has no keypoints. Leave --keypoints out.")
    if data.resolve().is_relative_to(output.resolve()):
        raise UserError(f"{output} holds the data that is being exported. Choose a new or empty folder with -o.")
    tally = Tally()
    source = _source(data, format_name, tally)
    source = replace(source, frames=_reported(source.frames, source.frame_count, on_frame))
    if ap10k:
        source = with_ap10k_points(source)
    if crop_min_area_px is not None:
        source = with_crops(source, crop_min_area_px)

    with replacing(output) as folder:
        WRITERS[format_name](source, folder, tally)
        if tally.left_out and not tally.animals:
            raise UserError(f"{data}: no animal can be written as {format_name}: {', '.join(tally.left_out)}.")
        if source.assets:
            lines = [f"{one['name']} ({one['kind']}): {one['credit']}; {one['licence']}\n" for one in source.assets]
            (folder / "CREDITS.txt").write_text("".join(lines), encoding="utf-8")
    return tally


def _source(data: Path, format_name: str, tally: Tally) -> Source:
    if (data / HEADER_FILE).is_file():
        return rendered_source(Dataset.open(data))
    labelled = load_data(data)
    if format_name in ("yolo-pose", "dlc") and "pose" not in labelled.tasks:
        raise UserError(f"{data} has no keypoints, so it cannot be written as {format_name}.")
    if format_name == "yolo" and not labelled.has_boxes:
        raise UserError(f"{data} has no boxes, so it cannot be written as yolo.")
    if format_name in ("coco", "yolo-pose") and not labelled.has_boxes:
        tally.notes.append(f"{data} has no boxes. Each one written is drawn around the points, or is the whole image.")
    return outside_source(labelled)


def _reported(frames: Iterable[Frame], total: int, on_frame: Callable[[int, int], None]) -> Iterator[Frame]:
    for done, frame in enumerate(frames, 1):
        yield frame
        on_frame(done, total)
