"""CVAT's own XML, for images and for video. Also the two COCO layouts in which it imports labels to correct."""

import json
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.detections import Detections, xywh_from_corners
from synthgen.core.errors import UserError
from synthgen.core.records import Rle
from synthgen.core.spelling import normalise_name
from synthgen.dataset.formats.coco_parsing import NO_ANIMAL
from synthgen.dataset.formats.coco_records import coco_annotations, coco_categories, coco_image_record
from synthgen.dataset.formats.coco_schema import Json
from synthgen.dataset.formats.files import Disk, files_in, only_one, size_or_unknown, usual_folders
from synthgen.dataset.formats.marks import HIDDEN, VISIBLE, turned_box
from synthgen.dataset.formats.parsing import holds, number, read_xml, reading
from synthgen.dataset.formats.shapes import Pose, Shape, drawn_data
from synthgen.dataset.formats.writing import class_names, points_in_frame, save_image
from synthgen.dataset.labels import LabelledData, LabelledImage
from synthgen.dataset.masks import mask_of_patch, mask_of_polygons
from synthgen.dataset.naming import split_named
from synthgen.media.folders import files_under
from synthgen.media.photos import PHOTO_SUFFIXES

ARCHIVE = "cvat.zip"
INFO = {"description": "Model-labelled by synthgen, to be corrected"}
MIN_VISIBLE_CONFIDENCE = 0.2
MIN_POSE_SHARE = 0.6  # of a label's point shapes that have one length, if they are poses and not herds
MAX_MASK_PX = 200_000_000
FRAME_NAME = re.compile(r"frame_(\d{1,9})")

Sheet = tuple[LabelledImage, list[Element]]


def is_cvat(path: Path) -> bool:
    return bool(_label_files(path)) if path.is_dir() else path.suffix.lower() == ".xml" and holds(path, b"<annotations")


def _label_files(folder: Path) -> list[Path]:
    files = files_in(folder, "*.xml")
    return files if files and holds(files[0], b"<annotations") else []


def read_cvat(path: Path) -> LabelledData:
    file = only_one(_label_files(path), path) if path.is_dir() else path
    root = read_xml(file)
    with reading(file):
        sheets = _video_frames(root, file) if root.find("track") is not None else _images(root, file)
    pose_lengths, left_out = _pose_lengths(sheets), Counter[str]()
    drawings = []
    for image, elements in sheets:
        with reading(f"{file}, {image.file_name}"):
            shapes = [
                shape for element in elements for shape in _shapes(element, image.size_px, pose_lengths, left_out)
            ]
        drawn = {shape.label for shape in shapes}
        unmarked = any(element.get("label") not in drawn and not _says_empty(element) for element in elements)
        drawings.append((replace(image, has_unmarked_animals=unmarked and not shapes), shapes))
    labels = [label for label in root.iterfind("meta/*/labels/label") if label.findtext("type") != "tag"]
    declared = [label.findtext("name") or "" for label in labels if not label.findtext("parent")]
    return drawn_data(file, drawings, filter(None, declared), left_out)


def _says_empty(element: Element) -> bool:
    return element.tag == "tag" and normalise_name(element.get("label", "")) in NO_ANIMAL


def _images(root: Element, file: Path) -> list[Sheet]:
    subsets = defaultdict(list)
    for element in root.iterfind("image"):
        subsets[element.get("subset", "")].append(element)
    sheets: list[Sheet] = []
    for subset, elements in subsets.items():
        names = [element.get("name", "") for element in elements]
        # A video's frames are named without their suffix.
        stored = [f"{name}.png" if FRAME_NAME.fullmatch(name) else name for name in names]
        paths = Disk().pictures(stored, usual_folders(file, subset or "default"), file)
        for element, name, picture in zip(elements, names, paths, strict=True):
            width, height = (int(number(element.get(side, "0"), f"an image's {side}")) for side in ("width", "height"))
            size_px = (width, height) if min(width, height) > 0 else size_or_unknown(picture)
            video = f"task {element.get('task_id', '')}".strip() if FRAME_NAME.fullmatch(name) else None
            image = LabelledImage(len(sheets) + 1, name, picture, size_px, split=split_named(subset), group=video)
            sheets.append((image, list(element)))
    return sheets


def _video_frames(root: Element, file: Path) -> list[Sheet]:
    """The frames that were saved with the labels."""
    if root.find("meta/project") is not None:
        raise UserError(f"{file}: a project's tracks are not read. Export it as `CVAT for images`.")
    photos = files_under(file.parent / "images", PHOTO_SUFFIXES)
    if not photos:
        raise UserError(f"{file}: there are no frames in {file.parent / 'images'}. Export it with `Save images`.")
    by_frame = defaultdict(list)
    for track in root.iterfind("track"):
        for element in track:
            if element.get("outside") != "1":
                element.attrib |= {key: track.get(key, "") for key in ("label", "group_id")}
                element.set("track", track.get("id", ""))
                by_frame[int(number(element.get("frame"), "a frame's number"))].append(element)
    sheets = []
    for index, photo in enumerate(photos):
        frame = int(named[1]) if (named := FRAME_NAME.fullmatch(photo.stem)) else index
        image = LabelledImage(index + 1, photo.name, photo, size_or_unknown(photo), group=file.absolute().parent.name)
        sheets.append((image, by_frame[frame]))
    return sheets


def _pose_lengths(sheets: list[Sheet]) -> dict[str, int]:
    """A shape of several points is a pose, if its label's shapes agree in length or have boxes. Else it is a herd."""
    elements = [element for _, in_image in sheets for element in in_image]
    boxed = {element.get("label") for element in elements if element.tag == "box"}
    lengths: dict[str, Counter[int]] = defaultdict(Counter)
    for element in elements:
        if element.tag == "points":
            lengths[element.get("label", "")][element.get("points", "").count(";") + 1] += 1
    usual = {label: counts.most_common(1)[0] for label, counts in lengths.items()}
    return {
        label: length
        for label, (length, count) in usual.items()
        if length > 1 and (label in boxed or count >= max(2, MIN_POSE_SHARE * lengths[label].total()))
    }


def _shapes(
    element: Element, size_px: tuple[int, int], pose_lengths: dict[str, int], left_out: Counter[str]
) -> Iterator[Shape]:
    label, track = element.get("label", "").strip(), element.get("track", "")
    if not label:
        raise ValueError(f"a {element.tag[:60]} has no label")
    group = None if element.get("group_id") in (None, "", "0") else element.get("group_id")
    shape = Shape("area", label, group=group, track=int(track) if track.isdecimal() else None)

    def numbers(*keys: str) -> Floats:
        return np.array(
            [number(element.get(key, "0" if key == "rotation" else None), f"a number as {key}") for key in keys]
        )

    if element.tag == "box":
        corners = np.sort(numbers("xtl", "ytl", "xbr", "ybr").reshape(2, 2), axis=0)
        if turn_deg := numbers("rotation")[0]:
            x, y, width, height = turned_box(xywh_from_corners(corners.ravel()).tolist(), turn_deg)
            corners = np.array([[x, y], [x + width, y + height]])
        yield replace(shape, corners_px=corners)
    elif element.tag == "ellipse":
        centre, (across, down), turn = numbers("cx", "cy"), numbers("rx", "ry"), np.radians(numbers("rotation")[0])
        reach = np.hypot([across * np.cos(turn), across * np.sin(turn)], [down * np.sin(turn), down * np.cos(turn)])
        yield replace(shape, corners_px=np.array([centre - reach, centre + reach]))
    elif element.tag == "polygon":
        yield replace(shape, corners_px=_points(element), mask=mask_of_polygons([_points(element)], size_px))
    elif element.tag == "mask":
        corner, extent = numbers("left", "top"), numbers("width", "height")
        yield replace(
            shape, corners_px=np.array([corner, corner + extent]), mask=_mask(element, corner, extent, size_px)
        )
    elif element.tag == "skeleton":
        yield replace(shape, kind="pose", pose=_pose(element))
    elif element.tag == "points" and label not in pose_lengths:
        yield from (replace(shape, kind="point", corners_px=point[None]) for point in _points(element))
    elif element.tag == "points" and len(points := _points(element)) == pose_lengths[label]:
        pose: Pose = {f"point_{index}": (x, y, VISIBLE) for index, (x, y) in enumerate(points.tolist())}
        yield replace(shape, kind="pose", pose=pose)
    elif element.tag == "points":
        left_out[f"poses of {label} that have not {pose_lengths[label]} points"] += 1
    elif element.tag != "tag":
        left_out[f"of the kind {element.tag[:60]}"] += 1


def _points(element: Element) -> Floats:
    pairs = [pair.split(",") for pair in element.get("points", "").split(";")]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError(f"expected points as x,y;x,y, found {element.get('points', '')[:60]!r}")
    return np.array([[number(x), number(y)] for x, y in pairs])


def _pose(skeleton: Element) -> Pose:
    pose = {}
    for point in skeleton.iterfind("points"):
        flag = 0 if point.get("outside") == "1" else HIDDEN if point.get("occluded") == "1" else VISIBLE
        pose[point.get("label", "")] = (*_points(point)[0], flag)
    return pose


def _mask(element: Element, corner: Floats, extent: Floats, size_px: tuple[int, int]) -> Rle | None:
    """CVAT's runs go along the rows of the mask's own box."""
    runs = [number(run) for run in element.get("rle", "").split(",")]
    if min(*runs, *extent) < 0 or not 0 < sum(runs) == extent.prod() <= MAX_MASK_PX:
        raise ValueError("a mask's rle does not fit its width and height")
    patch = np.repeat(np.arange(len(runs)) % 2 == 1, np.array(runs, int)).reshape(extent[::-1].astype(int))
    return mask_of_patch(patch, (int(corner[0]), int(corner[1])), size_px)


def write_for_correcting(data: LabelledData, folder: Path) -> list[str]:
    """A run's predictions, with the pictures, as an archive and unpacked. Returns the pictures' new names."""
    species = class_names(data)
    category_ids = {name: number for number, name in enumerate(species, 1)}
    images: list[Json] = []
    boxes: list[Json] = []
    poses: list[Json] = []
    for image_id, image in enumerate(data.images, 1):
        name = save_image(image, folder / "images/default")
        images.append(coco_image_record(replace(image, id=image_id, file_name=name)))
        for annotation in coco_annotations(_as_labels(image), category_ids):
            # With no segmentation, CVAT makes a rectangle.
            annotation |= {"id": len(boxes) + 1, "image_id": image_id, "segmentation": []}
            boxes.append({key: value for key, value in annotation.items() if "keypoints" not in key})
            poses += [annotation] if annotation["num_keypoints"] else []

    files = {"instances": (boxes, [{"id": number, "name": name} for name, number in category_ids.items()])}
    if data.skeleton.names:
        files["person_keypoints"] = poses, coco_categories(species, data.skeleton)
    (folder / "annotations").mkdir()
    for kind, (annotations, categories) in files.items():
        # CVAT would look for a label that is named after the supercategory.
        categories = [category | {"supercategory": ""} for category in categories]
        coco = {"info": INFO, "licenses": [], "categories": categories, "images": images, "annotations": annotations}
        (folder / "annotations" / f"{kind}_default.json").write_text(json.dumps(coco))
    with zipfile.ZipFile(folder / ARCHIVE, "w") as archive:
        for path in sorted((*folder.glob("annotations/*"), *folder.glob("images/*/*"))):
            archive.write(path, path.relative_to(folder))
    return [record["file_name"] for record in images]


def _as_labels(image: LabelledImage) -> Detections:
    points = with_visibility(image.animals.keypoints, image.size_px)
    return Detections.of(image.animals.boxes_xywh, species=image.animals.species, keypoints=points)


def with_visibility(predicted: Floats, size_px: tuple[int, int]) -> Floats:
    """A doubtful point is marked hidden and not dropped, so that there is something to drag into place."""
    points = points_in_frame(predicted, size_px)
    points[..., 2] = np.select([points[..., 2] >= MIN_VISIBLE_CONFIDENCE, points[..., 2] > 0], [VISIBLE, HIDDEN])
    return points
