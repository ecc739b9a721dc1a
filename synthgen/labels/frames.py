"""A frame's record: its ids, its camera, and what sequences add to each annotation."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from synthgen.config import Config
from synthgen.core.arrays import Floats, Ints
from synthgen.core.camera import Camera
from synthgen.core.plan import Instant, Plan, View
from synthgen.core.records import CameraRecord, FrameRecord
from synthgen.labels.annotate import annotate
from synthgen.scene.library import Library
from synthgen.scene.posed import PosedAnimal


def label_frame(
    config: Config,
    library: Library,
    plan: Plan,
    instant: Instant,
    view: View,
    number: int,
    animals: Mapping[int, PosedAnimal],
    ids: Ints,
    depth_m: Floats | None,
) -> FrameRecord:
    """All but the names of its files. Ids follow from numbers alone, so scenes can be made in any order."""
    image_id = plan.scene * config.views_per_scene + number + 1
    annotations = []
    for found in annotate(view, ids, depth_m, animals, library.skeleton):
        track_id = found["track_id"]
        animal, planned = animals[track_id], plan.animals[track_id - 1]
        if view.ring_camera is not None:
            found |= {
                "body": animal.body.name,
                "body_length_m": round(animal.body.anatomy.length_m * planned.scale[0], 4),
            }
            found |= _in_three_dimensions(animal, view.camera, found["keypoints_3d"])
        elif view.in_sequence:
            found["velocity_m_s"] = animal.velocity_m_s.round(3).tolist()
        category_id = library.categories.index(library.category_of(library.herds[planned.herd])) + 1
        annotation_id = (image_id - 1) * config.most_animals + track_id
        annotations.append({"id": annotation_id, "image_id": image_id, "category_id": category_id, **found})
    frame = {
        "id": image_id,
        "width": view.camera.size_px[0],
        "height": view.camera.size_px[1],
        "scene": plan.scene,
        "view": number,
        "time_s": instant.time_s,
        "camera_kind": view.kind,
        "camera": _camera_record(view),
        "annotations": annotations,
    }
    if view.ring_camera is not None:
        frame["ring_camera"] = view.ring_camera
    if view.burst:
        frame |= {"trap": view.burst.trap, "burst": view.burst.number}
    if view.geotag:
        frame["origin_deg"] = list(view.geotag.origin_deg)
    if view.flash:
        frame["infrared"] = True
    if plan.thermal:
        frame["thermal_palette"] = plan.thermal.palette
    return cast(FrameRecord, frame)


def _camera_record(view: View) -> CameraRecord:
    record: CameraRecord = {
        "K": view.camera.intrinsics.tolist(),
        "cam_from_world": view.camera.cam_from_world.tolist(),
        "distortion": list(view.lens.distortion) if view.lens else [0.0] * 5,
    }
    if view.lens and view.lens.readout_s:
        record["readout_s"], record["drift_per_s"] = view.lens.readout_s, view.lens.drift_per_s.tolist()
    return record


def _in_three_dimensions(animal: PosedAnimal, camera: Camera, keypoints_world_m: list[Any]) -> dict[str, Any]:
    baked, joints_world_m = animal.body.baked, animal.stance.bones_world[:, :3, 3]
    return {
        "clip": baked.clips[animal.pose.clip].name,
        "keypoints_cam": [point and camera.to_camera(np.array(point)).round(4).tolist() for point in keypoints_world_m],
        "joints": {
            "names": list(baked.bone_names),
            "world": joints_world_m.round(4).tolist(),
            "cam": camera.to_camera(joints_world_m).round(4).tolist(),
            "px": np.nan_to_num(camera.project(joints_world_m)).round(2).tolist(),
        },
    }
