"""From the shapes of a drawing tool, such as CVAT or LabelMe, to animals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
from pycocotools import mask as rle

from synthgen.core.arrays import Floats
from synthgen.core.detections import ANY_SPECIES
from synthgen.core.records import Rle
from synthgen.dataset.formats.marks import (
    VISIBLE,
    Mark,
    box_of_corners,
    labelled_data,
    numbered_categories,
    skeleton_of,
    with_poses_in_boxes,
)
from synthgen.dataset.formats.parsing import reading
from synthgen.dataset.labels import LabelledData, LabelledImage
from synthgen.dataset.masks import as_text

Pose = dict[str, tuple[float, ...]]  # x, y and visibility


@dataclass
class Shape:
    """An "area" is an animal or a part of one, a "pose" is named points, and a "point" is an animal or a keypoint."""

    kind: Literal["area", "pose", "point"]
    label: str
    corners_px: Floats = field(default_factory=lambda: np.zeros((0, 2)))  # (N, 2)
    mask: Rle | None = None
    pose: Pose = field(default_factory=dict)
    group: int | str | None = None  # shapes of one group are one animal
    track: int | str | None = None
    is_crowd: bool = False


Drawing = tuple[LabelledImage, list[Shape]]


def drawn_data(
    source: Path, drawings: Sequence[Drawing], declared: Iterable[str] = (), left_out: Counter[str] | None = None
) -> LabelledData:
    """`declared` are the tool's labels, used or not. `left_out` counts the shapes that were not understood."""
    part_names = _part_names(drawings)
    animals = []
    for image, shapes in drawings:
        with reading(f"{source}, {image.file_name}"):
            animals.append(_animals(shapes, part_names))

    point_names: dict[str, dict[str, None]] = defaultdict(dict)
    for mark, pose in (animal for in_image in animals for animal in in_image):
        point_names[str(mark.category_id)] |= dict.fromkeys(pose)
    with reading(source):
        skeletons = {name: skeleton_of(list(points)) for name, points in point_names.items()}
    marked = []
    for (image, _), in_image in zip(drawings, animals, strict=True):
        for mark, pose in in_image:
            if pose:
                mark.keypoints = np.array(
                    [pose.get(name, (0, 0, 0)) for name in point_names[str(mark.category_id)]], float
                )
        marked.append((image, with_poses_in_boxes([mark for mark, _ in in_image])))

    names = [*(name for name in declared if name not in part_names), *sorted(point_names)] or [ANY_SPECIES]
    data = labelled_data(source, numbered_categories(names, marked, skeletons), marked)
    notes = tuple(f"{source}: shapes left out, {cause}: {count:,}" for cause, count in (left_out or {}).items())
    return replace(data, notes=notes)


def _part_names(drawings: Sequence[Drawing]) -> set[str]:
    """The labels of points that are parts of an animal, such as `nose`. Other points each count an animal."""
    species = {shape.label for _, shapes in drawings for shape in shapes if shape.kind != "point"}
    points = [
        [shape for shape in shapes if shape.kind == "point" and shape.label not in species] for _, shapes in drawings
    ]
    labels = {point.label for in_image in points for point in in_image}
    with_points = [(shapes, in_image) for (_, shapes), in_image in zip(drawings, points, strict=True) if in_image]

    def are_parts(shapes: list[Shape], in_image: list[Shape]) -> bool:
        if any(shape.kind == "area" for shape in shapes):
            return True
        # No animal has two noses, but a herd has many zebras.
        return len({point.label for point in in_image}) > 1 and _are_unique(in_image)

    return labels if 2 * sum(are_parts(*pair) for pair in with_points) > len(with_points) else set()


def _are_unique(points: list[Shape]) -> bool:
    return len({(point.group, point.label) for point in points}) == len(points)


def _animals(shapes: list[Shape], part_names: set[str]) -> list[tuple[Mark, Pose]]:
    pieces = defaultdict(list)
    for index, shape in enumerate(shapes):
        if shape.kind == "area":
            pieces[(shape.group, shape.label) if shape.group is not None else index].append(shape)
    animals: list[tuple[Mark, Pose]] = [(_joined(areas), {}) for areas in pieces.values()]
    boxes = np.reshape([mark.box_xywh for mark, _ in animals], (-1, 4))
    of_group = {areas[0].group: animal for areas, animal in zip(pieces.values(), animals, strict=True)}
    of_group.pop(None, None)

    for shape in shapes:
        if shape.kind == "pose" and shape.group in of_group:
            of_group[shape.group][1].update(shape.pose)
        elif shape.kind == "pose" and any(flag for *_, flag in shape.pose.values()):
            animals.append((Mark(shape.label, track=shape.track), shape.pose))
        elif shape.kind == "point" and shape.label not in part_names:
            animals.append((Mark(shape.label, point_px=shape.corners_px[0].tolist(), track=shape.track), {}))
        elif shape.kind == "point":
            if shape.group not in of_group and not len(boxes):
                animals.append(of_group.setdefault(shape.group, (Mark(ANY_SPECIES), {})))
            _, pose = of_group.get(shape.group) or animals[_owner(shape, boxes)]
            if shape.label in pose:
                raise ValueError(f'one animal has two points called "{shape.label}". Give each animal a group id')
            pose[shape.label] = (*shape.corners_px[0], VISIBLE)
    return animals


def _owner(point: Shape, boxes_xywh: Floats) -> int:
    """The box that holds a point of no group, or else the nearest."""
    low, high = boxes_xywh[:, :2], boxes_xywh[:, :2] + boxes_xywh[:, 2:]
    gaps = np.linalg.norm(point.corners_px[0].clip(low, high) - point.corners_px[0], axis=1)
    if (gaps == 0).sum() > 1:
        raise ValueError(f'a point called "{point.label}" lies in two boxes. Give each animal a group id')
    return int(gaps.argmin())


def _joined(areas: list[Shape]) -> Mark:
    masks = [area.mask for area in areas if area.mask]
    mask = as_text(rle.merge(masks)) if len(masks) > 1 else next(iter(masks), None)
    box = box_of_corners(np.concatenate([area.corners_px for area in areas]))
    return Mark(areas[0].label, box, mask=mask, track=areas[0].track, is_crowd=areas[0].is_crowd)
