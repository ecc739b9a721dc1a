"""One frame's annotations, from the posed animals and the rendered ids and depth."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from scipy import ndimage

from synthgen.animals.bank import Body
from synthgen.core.arrays import Bools, Floats, Ints
from synthgen.core.camera import NEAR_CLIP_M, Camera
from synthgen.core.detections import MIN_POSED_PX
from synthgen.core.plan import View
from synthgen.core.skeleton import VIEWPOINTS, Skeleton
from synthgen.labels.masks import encode_patch
from synthgen.labels.silhouette import Edges, edges_of, silhouette
from synthgen.scene.imaging.lens import project, through
from synthgen.scene.posed import PosedAnimal

SILHOUETTE_SIDE_PX = 400  # larger animals are measured at a reduced scale
NEIGHBOURS = np.array([(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)])


def annotate(
    view: View, ids: Ints, depth_m: Floats | None, animals: Mapping[int, PosedAnimal], skeleton: Skeleton
) -> list[dict[str, Any]]:
    """All of an Annotation but its ids, for every animal with at least one pixel."""
    camera, annotations = view.camera, []
    for track_id, window in enumerate(ndimage.find_objects(ids), start=1):
        if window is None:
            continue
        animal = animals[track_id]
        patch = ids[window] == track_id
        top, left = window[0].start, window[1].start
        area = int(patch.sum())
        body_box, body_area = _whole_body(animal, view)
        azimuth_deg, elevation_deg = view_angles_deg(animal, camera)
        annotations.append(
            {
                "track_id": track_id,
                "iscrowd": 0,
                "bbox": [left, top, patch.shape[1], patch.shape[0]],
                "area": area,
                "segmentation": encode_patch(patch, left, top, camera.size_px),
                "body_bbox": body_box.round(2).tolist(),
                "visible_fraction": round(area / max(body_area, area), 3),
                **_keypoints(animal, view, track_id, ids, depth_m, skeleton, max(patch.shape)),
                "viewpoint": viewpoint_of(azimuth_deg),
                "azimuth_deg": azimuth_deg,
                "elevation_deg": elevation_deg,
                "position_m": animal.stance.world_from_body[:3, 3].round(3).tolist(),
                "heading_deg": round(float(np.degrees(animal.pose.heading_rad)), 2) % 360,
                "behaviour": animal.pose.behaviour,
            }
        )
    return annotations


def view_angles_deg(animal: PosedAnimal, camera: Camera) -> tuple[float, float]:
    """Where the camera is, seen from the animal: azimuth from its nose towards its left, and elevation."""
    x, y, z = camera.position_m - animal.centre_m
    azimuth_deg, elevation_deg = np.degrees([np.arctan2(y, x) - animal.pose.heading_rad, np.arctan2(z, np.hypot(x, y))])
    return round(float(azimuth_deg % 360), 2) % 360, round(float(elevation_deg), 2)


def viewpoint_of(azimuth_deg: float) -> str:
    return VIEWPOINTS[round(azimuth_deg / 45) % len(VIEWPOINTS)]


@cache
def _edges(body: Body) -> Edges:
    return edges_of(body.baked.mesh.triangles)


def unhidden_ids(camera: Camera, animals: Mapping[int, PosedAnimal]) -> Ints:
    """What Blender would give for one animal, in front of the camera, that nothing hides."""
    ((track_id, animal),) = animals.items()
    covered = silhouette(camera.project(animal.vertices_world_m), _edges(animal.body), camera.size_px)
    return covered * np.uint16(track_id)


def _whole_body(animal: PosedAnimal, view: View) -> tuple[Floats, float]:
    """Its box and its area in pixels, were nothing in front of it and the frame endless."""
    columns = view.camera.intrinsics @ view.camera.to_camera(animal.vertices_world_m).T
    columns_px = columns[:2] / np.maximum(columns[2], NEAR_CLIP_M)
    if view.lens:
        columns_px = np.ascontiguousarray(through(view, columns_px.T).T)
    low_px = columns_px.min(axis=1)
    size_px = columns_px.max(axis=1) - low_px
    scale = min(SILHOUETTE_SIDE_PX / size_px.max(), 1.0)
    width, height = (scale * size_px).astype(int) + 2
    covered = silhouette(scale * (columns_px.T - np.floor(low_px)), _edges(animal.body), (width, height))
    return np.concatenate([low_px, size_px]), float(covered.sum() / scale**2)


def _keypoints(
    animal: PosedAnimal, view: View, track_id: int, ids: Ints, depth_m: Floats | None, skeleton: Skeleton, side_px: int
) -> dict[str, Any]:
    camera, points_m = view.camera, animal.keypoints_world_m.round(5)
    points_px = project(view, points_m)
    in_frame = ((points_px >= 0) & (points_px < camera.size_px)).all(axis=1) & (side_px >= MIN_POSED_PX)
    points_px[~in_frame] = 0
    pixels = points_px.astype(int)
    around = (pixels[:, None] + NEIGHBOURS).clip(0, np.subtract(camera.size_px, 1))
    on_mask = (ids[around[..., 1], around[..., 0]] == track_id).any(axis=1)
    visibility = np.where(in_frame, np.where(on_mask, 2, 1), 0)

    # Another rig of the dataset may have points that this one lacks.
    own = {name: index for index, name in enumerate(animal.body.baked.skeleton.names)}
    order = [own.get(name) for name in skeleton.names]
    triples = [(*xy, v) for xy, v in zip(np.floor(100 * points_px) / 100, visibility.tolist(), strict=True)]
    labels: dict[str, Any] = {
        "keypoints": [value for index in order for value in ((0, 0, 0) if index is None else triples[index])],
        "num_keypoints": int(in_frame.sum()),
        "keypoints_3d": [None if index is None else points_m[index].tolist() for index in order],
    }
    if depth_m is not None:
        on_own_pixel = in_frame & (ids[pixels[:, 1], pixels[:, 0]] == track_id)
        covered = _behind_own_skin(animal, camera, on_own_pixel, depth_m, pixels)
        labels["self_occluded"] = [index is not None and bool(covered[index]) for index in order]
    return labels


def _behind_own_skin(animal: PosedAnimal, camera: Camera, on_own_pixel: Bools, depth_m: Floats, pixels: Ints) -> Bools:
    """A keypoint lies under the skin anyway, so it is hidden only if the skin seen there is well in front of that."""
    anatomy = animal.body.anatomy
    under_m = camera.to_camera(animal.keypoints_world_m)[:, 2] - depth_m[pixels[:, 1], pixels[:, 0]]
    return on_own_pixel & (under_m > 1.5 * anatomy.point_radii_m + 0.07 * anatomy.height_m)
