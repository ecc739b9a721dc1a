"""From animals as a label file marks them to `LabelledData`: what every reader does once it has parsed its files."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import scipy  # loads each part on first use, which spares most commands half a second

from synthgen.core.arrays import Floats
from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.records import Rle
from synthgen.core.skeleton import DEFAULT_SIGMA, ZEBRAPOSE, Skeleton
from synthgen.core.spelling import normalise_name
from synthgen.dataset.labels import (
    NO_SKELETON,
    UNKNOWN_SIZE,
    Category,
    Geometry,
    LabelledData,
    LabelledImage,
    joint_skeleton,
)
from synthgen.dataset.naming import NameMap, mirror_pairs

HIDDEN, VISIBLE = 1, 2  # COCO's flags of a labelled point
POINTS_MARGIN = 0.08  # how far a body reaches beyond its points, as a share of their longer extent
MIN_MARGIN_PX = 4
HULL_TOLERANCE_PX = 0.51  # tools round
PLACEHOLDER_PX = 2.0  # the side of the box that stands for a point
MAX_KEYPOINTS = 1000
MAX_COORDINATE_PX = 1e7
MAX_PAIRINGS = 25_000_000  # of one image's poses with its boxes
MAX_TRACK_ID = 2**31 - 1
KNOWN_SIGMAS: dict[str | None, float] = dict(zip(ZEBRAPOSE.names, ZEBRAPOSE.sigmas, strict=True))


@dataclass(slots=True)
class Mark:
    """One animal. With no box, point or keypoints, it is the whole image."""

    category_id: int | str
    box_xywh: Sequence[float] | None = None
    point_px: Sequence[float] | None = None
    keypoints: Floats | None = None  # (K, 3) in its category's order, with COCO's visibility
    mask: Rle | None = None
    viewpoint: str = ""
    azimuth_deg: float = np.nan
    track: int | str | None = None
    is_crowd: bool = False
    attributes: dict[str, Any] = field(default_factory=dict)


MarkedImage = tuple[LabelledImage, list[Mark]]


def skeleton_of(
    names: Sequence[str],
    edges: Iterable[Sequence[str]] = (),
    sigmas: Sequence[float] = (),
    flip_pairs: Iterable[Sequence[str]] = (),
) -> Skeleton:
    """Where a file gives no sigmas or pairs, they follow from the names. Links to unknown points are left out."""
    if len(names) > MAX_KEYPOINTS:
        raise ValueError(f"a skeleton may have at most {MAX_KEYPOINTS:,} points")
    ours, known = NameMap().points(names), set(names)
    theirs = {our: name for name, our in zip(names, ours, strict=True) if our}
    pairs = [(a, b) for a, b in flip_pairs if a != b and {a, b} <= known]
    return Skeleton(
        tuple(names),
        tuple(sigmas if len(sigmas) == len(names) else (KNOWN_SIGMAS.get(our, DEFAULT_SIGMA) for our in ours)),
        tuple((a, b) for a, b in edges if {a, b} <= known),
        tuple(pairs or ((theirs[a], theirs[b]) for a, b in mirror_pairs(list(theirs)))),
    )


def labelled_data(
    source: Path, categories: Sequence[Category], marked: Sequence[MarkedImage], *, rendered: bool = False
) -> LabelledData:
    """Categories of one name become one, as do points whose names differ only in their spelling."""
    categories = _respelled(categories, source)
    merged = _merged(categories, Counter(mark.category_id for _, marks in marked for mark in marks))
    names = {key: category.name for category in merged for key in (category.id, *category.other_ids)}
    skeleton = joint_skeleton(merged)
    columns = {category.id: [skeleton.index(name) for name in category.skeleton.names] for category in categories}
    track_ids = _track_ids(mark.track for _, marks in marked for mark in marks)

    kinds = [["box" if rendered else _geometry_of(mark) for mark in marks] for _, marks in marked]
    counts = Counter(kind for image_kinds in kinds for kind in image_kinds)
    geometry: Geometry = max(get_args(Geometry), key=counts.__getitem__)
    if geometry == "box" and counts["point"] > counts["box"] / 2:
        geometry = "point"  # a box has a centre, so no image is lost this way

    images = []
    for (image, marks), image_kinds in zip(marked, kinds, strict=True):
        keypoints = np.zeros((len(marks), len(skeleton.names), 3))
        for points, mark in zip(keypoints, marks, strict=True):
            if mark.keypoints is not None:
                points[columns[mark.category_id]] = mark.keypoints
        keypoints[~_is_labelled(keypoints)] = 0
        animals = Detections.of(
            [_box(mark, image.size_px) for mark in marks],
            species=[names[mark.category_id] for mark in marks],
            keypoints=keypoints,
            viewpoints=[mark.viewpoint for mark in marks],
            azimuths_deg=[mark.azimuth_deg for mark in marks],
            track_ids=[track_ids[mark.track] for mark in marks],
            is_crowd=[mark.is_crowd for mark in marks],
            masks=[mark.mask for mark in marks],
            attributes=[mark.attributes for mark in marks],
        )
        if not all((np.abs(values) < MAX_COORDINATE_PX).all() for values in (animals.boxes_xywh, keypoints)):
            raise UserError(f"{source}: a label of {image.file_name} has a number that is no place in a picture.")
        has_guessed_box = geometry != "none" and not {*image_kinds} <= {"box", geometry}
        images.append(
            replace(image, animals=animals, has_unmarked_animals=image.has_unmarked_animals or has_guessed_box)
        )
    return LabelledData(source, merged, images, geometry, rendered)


def numbered_categories(
    names: Iterable[str], marked: Sequence[MarkedImage], skeletons: Mapping[str, Skeleton] | None = None
) -> list[Category]:
    """For a format that gives species by name, as the marks' `category_id`. That becomes a number from 1."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names), 1)}
    for _, marks in marked:
        for mark in marks:
            mark.category_id = numbers[str(mark.category_id)]
    return [Category(number, name, (skeletons or {}).get(name, NO_SKELETON)) for name, number in numbers.items()]


def with_poses_in_boxes(marks: list[Mark]) -> list[Mark]:
    """Some tools draw an animal's box and its points as two shapes. Each pose goes to the box that fits it best."""
    poses = [mark for mark in marks if mark.keypoints is not None and _geometry_of(mark) == "none"]
    poses = [pose for pose in poses if pose.keypoints is not None and _is_labelled(pose.keypoints).any()]
    boxes = [mark for mark in marks if mark.box_xywh is not None and mark.keypoints is None and not mark.is_crowd]
    if not poses or not boxes:
        return marks
    if len(poses) * len(boxes) > MAX_PAIRINGS:
        raise UserError(f"one image has {len(poses):,} poses apart from its {len(boxes):,} boxes. Cut it into parts.")
    xywh = np.array([mark.box_xywh for mark in boxes], float)
    species = np.array([str(mark.category_id) for mark in boxes])
    low, high = xywh[:, :2], xywh[:, :2] + xywh[:, 2:]
    fits = np.zeros((len(poses), len(boxes)))
    for fit, pose in zip(fits, poses, strict=True):
        points = _labelled_points(pose)
        inside = ((points[:, None] >= low) & (points[:, None] <= high)).all(axis=2).mean(axis=0)
        gap = np.abs(points.min(axis=0) - low).sum(axis=1) + np.abs(points.max(axis=0) - high).sum(axis=1)
        same_species = species == str(pose.category_id)
        fit[:] = np.where((inside >= 0.5) & same_species, inside + 1 / (1 + gap / (xywh[:, 2:].sum(axis=1) + 1)), 0)
    np.nan_to_num(fits, copy=False)  # an absurd box holds no pose
    placed = set()
    for row, column in zip(*scipy.optimize.linear_sum_assignment(fits, maximize=True), strict=True):
        if fits[row, column]:
            boxes[column].keypoints = poses[row].keypoints
            placed.add(id(poses[row]))
    return [mark for mark in marks if id(mark) not in placed]


def box_of_corners(corners_px: Floats) -> list[float]:
    """Around any number of points."""
    return np.round([*corners_px.min(axis=0), *np.ptp(corners_px, axis=0)], 3).tolist()


def turned_box(box_xywh: Sequence[float], rotation_deg: float) -> list[float]:
    """The upright box around one that is turned about its centre."""
    x, y, width, height = box_xywh
    cos, sin = abs(np.cos(np.radians(rotation_deg))), abs(np.sin(np.radians(rotation_deg)))
    across, down = width * cos + height * sin, width * sin + height * cos
    return np.round([x + (width - across) / 2, y + (height - down) / 2, across, down], 3).tolist()


def _is_labelled(keypoints: Floats) -> Any:
    return (keypoints[..., 2] > 0) & ~np.isnan(keypoints[..., :2]).any(axis=-1)


def _labelled_points(mark: Mark) -> Floats:
    return np.zeros((0, 2)) if mark.keypoints is None else mark.keypoints[_is_labelled(mark.keypoints), :2]


def _geometry_of(mark: Mark) -> Geometry:
    if mark.point_px is not None:
        return "point"
    if mark.box_xywh is None:
        return "none"
    if mark.keypoints is None or mark.mask or not len(labelled := _labelled_points(mark)):
        return "box"
    # CVAT and SLEAP fill in the hull of the points, which no body fits. CVAT's may include the unlabelled ones.
    x, y, width, height = mark.box_xywh
    if not min(width, height):
        return "none"
    for points in (labelled, mark.keypoints[:, :2]):
        hull = np.concatenate([points.min(axis=0), points.max(axis=0)])
        if np.abs(hull - (x, y, x + width, y + height)).max() <= HULL_TOLERANCE_PX:
            return "none"
    return "box"


def _box(mark: Mark, size_px: tuple[int, int]) -> Sequence[float]:
    if mark.point_px is not None:
        return [*(value - PLACEHOLDER_PX / 2 for value in mark.point_px), PLACEHOLDER_PX, PLACEHOLDER_PX]
    if mark.box_xywh is not None and (mark.keypoints is None or min(mark.box_xywh[2:]) > 0):
        return mark.box_xywh
    points = _labelled_points(mark)
    if not len(points):
        return mark.box_xywh or [0, 0, *size_px]
    margin = max(POINTS_MARGIN * np.ptp(points, axis=0).max(), MIN_MARGIN_PX)
    limits = size_px if min(size_px) > max(UNKNOWN_SIZE) else np.inf
    low, high = np.clip(points.min(axis=0) - margin, 0, limits), np.clip(points.max(axis=0) + margin, 0, limits)
    return np.round([*low, *np.maximum(high - low, 1)], 2).tolist()


def _track_ids(tracks: Iterable[int | str | None]) -> dict[Any, int]:
    """The source's own where they count from 1, as ours do."""
    known = [track for track in dict.fromkeys(tracks) if track is not None]
    if all(isinstance(track, int) and 0 <= track < MAX_TRACK_ID for track in known):
        shift = 1 if 0 in known else 0
        return {None: 0} | {track: int(track) + shift for track in known}
    return {None: 0} | {track: number for number, track in enumerate(known, 1)}


def _respelled(categories: Sequence[Category], source: Path) -> list[Category]:
    spellings: dict[str, str] = {}
    respelled = []
    for category in categories:
        if "\0" in category.name:
            raise UserError(f"{source}: the name {category.name[:60]!r} has a zero byte. Is the file damaged?")
        own = category.skeleton
        new = {name: spellings.setdefault(normalise_name(name), name) for name in own.names}
        for name, count in Counter(map(normalise_name, own.names)).items():
            if count > 1:
                raise UserError(f'{source}: {count} points of {category.name} are called "{name}".')
        edges, pairs = (tuple((new[a], new[b]) for a, b in links) for links in (own.edges, own.flip_pairs))
        respelled.append(replace(category, skeleton=Skeleton(tuple(new.values()), own.sigmas, edges, pairs)))
    if len(spellings) > MAX_KEYPOINTS:
        raise UserError(f"{source}: its categories may have at most {MAX_KEYPOINTS:,} different points.")
    return respelled


def _merged(categories: Sequence[Category], uses: Counter[int | str]) -> tuple[Category, ...]:
    """Of one name, the most used gives its id, since that is what other tools score results by."""
    by_name: dict[str, list[Category]] = {}
    for category in categories:
        by_name.setdefault(normalise_name(category.name), []).append(category)
    merged = []
    for namesakes in by_name.values():
        main, *others = sorted(namesakes, key=lambda category: -uses[category.id])
        other_ids = tuple(category.id for category in others)
        merged.append(replace(main, skeleton=joint_skeleton([main, *others]), other_ids=other_ids))
    return tuple(merged)
