"""Other tools' formats: a file for each, with its reader and its writer, and a row in `FORMATS`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from synthgen.core.errors import UserError
from synthgen.core.spelling import normalise_name
from synthgen.dataset.formats import coco, cvat, dlc, labelme, mot, point_table, rendered, sleap, viewpoints, voc, yolo
from synthgen.dataset.formats.files import is_file, outside_notes
from synthgen.dataset.formats.marks import KNOWN_SIGMAS
from synthgen.dataset.formats.writing import ExportSummary
from synthgen.dataset.labels import Category, LabelledData
from synthgen.dataset.naming import NameMap, mirror_pairs, read_name_map
from synthgen.schema import suggestion


@dataclass(frozen=True)
class Format:
    title: str
    recognises: Callable[[Path], bool] | None = None  # a file or a folder, quickly
    read: Callable[[Path], LabelledData] | None = None
    write: Callable[[LabelledData, Path, ExportSummary], None] | None = None
    stream: Callable[[Path], LabelledData] | None = None  # as `read`, with every field, and without holding it all
    needs: str | None = None  # "boxes" or "keypoints", without which nothing can be written
    has_keypoints: bool = False
    takes_crops: bool = True


# A path is of the first format that recognises it. The key is what `export --format` takes.
FORMATS = {
    "rendered": Format(
        "a rendered dataset", rendered.is_rendered, rendered.read_rendered, stream=rendered.stream_rendered
    ),
    "dlc": Format("DeepLabCut", dlc.is_dlc, dlc.read_dlc, dlc.write_dlc, needs="keypoints", has_keypoints=True),
    "labelme": Format("LabelMe", labelme.is_labelme, labelme.read_labelme),
    "coco": Format("COCO", coco.is_coco, coco.read_coco, coco.write_coco, has_keypoints=True),
    "yolo": Format("YOLO", yolo.is_yolo, yolo.read_yolo, partial(yolo.write_yolo, "detect"), needs="boxes"),
    "yolo-seg": Format("YOLO", write=partial(yolo.write_yolo, "segment"), needs="boxes"),
    "yolo-pose": Format("YOLO", write=partial(yolo.write_yolo, "pose"), needs="keypoints", has_keypoints=True),
    "mot": Format("MOT", mot.is_mot, mot.read_mot, mot.write_mot, takes_crops=False),
    "sleap": Format("SLEAP", sleap.is_sleap, sleap.read_sleap),
    "cvat": Format("CVAT XML", cvat.is_cvat, cvat.read_cvat),
    "voc": Format("Pascal VOC", voc.is_voc, voc.read_voc),
    "points": Format("a CSV of points or boxes", point_table.is_point_table, point_table.read_point_table),
    "viewpoint": Format(
        "viewpoints as a folder per class or a CSV",
        viewpoints.is_viewpoints,
        viewpoints.read_viewpoints,
        viewpoints.write_viewpoints,
        takes_crops=False,
    ),
}
EXPORT_FORMATS = tuple(sorted(name for name, format_ in FORMATS.items() if format_.write))


def read_data(
    path: Path, keypoint_map: Path | None = None, split: str | None = None, *, streamed: bool = False
) -> LabelledData:
    """Whatever a command takes as DATA. Where it has the split that is asked for, only that; otherwise all of it."""
    if not path.exists():
        raise UserError(f"{path}: there is no such file or folder.")
    format_ = _format_of(path)
    if format_ is None or format_.read is None:
        titles = ", ".join(dict.fromkeys(format_.title for format_ in FORMATS.values()))
        raise UserError(f"{path}: there are no labels here. Expected one of: {titles}.")
    with np.errstate(over="ignore", invalid="ignore"):  # an absurd number is refused once the labels are whole
        data = format_.stream(path) if streamed and format_.stream else format_.read(path)
    if not data.images:
        raise UserError(" ".join([f"{path} has no images.", *data.notes]))
    if not format_.stream:
        data = _without_missing_pictures(data)
        data = replace(data, notes=(*data.notes, *outside_notes(path, (image.path for image in data.images))))
    if keypoint_map:
        names = read_name_map(keypoint_map)
        data = replace(data, names=names, categories=tuple(_mapped(category, names) for category in data.categories))
    for category in data.categories:
        for name, count in Counter(data.our_points(category)).items():
            if name and count > 1:
                raise UserError(f'{keypoint_map or path}: {count} points of {category.name} are called "{name}".')
    part = data.in_split(split) if split else data
    return part if part.images else data


def is_data(path: Path, labels_wanted: bool = True) -> bool:
    """Whether a path given as INPUT holds labels, and not only photos.

    Unless labels are wanted, a folder of photos stays one, even with labels for some or a camera called `left` in it.
    """
    if path.is_dir() and not labels_wanted:
        return rendered.is_rendered(path) or (path / dlc.FRAMES_FOLDER).is_dir()
    return path.exists() and _format_of(path) is not None


def check_map_is_used(keypoint_map: Path, datasets: Sequence[LabelledData]) -> None:
    """A misspelt name in a map would otherwise leave its point unmatched, without a word."""
    theirs = [normalise_name(name) for data in datasets for name in data.skeleton.names]
    for name in datasets[0].names.keypoints:
        if name not in theirs:
            mend = suggestion(name, dict.fromkeys(theirs)) if theirs else "It has none."
            raise UserError(f'{keypoint_map}: "{name}" is not a keypoint of the data. {mend}')


def _format_of(path: Path) -> Format | None:
    return next((format_ for format_ in FORMATS.values() if format_.recognises and format_.recognises(path)), None)


def _without_missing_pictures(data: LabelledData) -> LabelledData:
    present = [is_file(image.path) for image in data.images]
    if all(present):
        return data
    example = data.images[present.index(False)].path
    if not any(present):
        raise UserError(f"{data.source}: none of its images is there, such as {example}.")
    missing = f"{present.count(False):,} of {len(present):,} images"
    note = f"{data.source}: {missing} are missing and left out, such as {example}."
    return replace(data, images=list(compress(data.images, present)), notes=(*data.notes, note))


def _mapped(category: Category, names: NameMap) -> Category:
    """A point that the map renames takes the tolerance and the twin of its new name."""
    skeleton = category.skeleton
    ours = dict(zip(skeleton.names, names.points(skeleton.names), strict=True))
    sigmas = tuple(
        KNOWN_SIGMAS.get(our, sigma) if normalise_name(name) in names.keypoints else sigma
        for (name, our), sigma in zip(ours.items(), skeleton.sigmas, strict=True)
    )
    paired = {name for pair in skeleton.flip_pairs for name in pair}
    theirs = {our: name for name, our in ours.items() if our and name not in paired}
    pairs = (*skeleton.flip_pairs, *((theirs[a], theirs[b]) for a, b in mirror_pairs(list(theirs))))
    return replace(category, skeleton=replace(skeleton, sigmas=sigmas, flip_pairs=pairs))
