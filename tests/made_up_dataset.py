"""Datasets of flat shapes with exact labels, stored as a render would store them. They need no Blender."""

import cv2
import numpy as np
from pycocotools import mask as rle

from synthgen.core.skeleton import VIEWPOINTS, ZEBRAPOSE
from synthgen.dataset.formats.rendered import assemble
from synthgen.dataset.store import Dataset, Header, scene_folder

SIZE = (320, 240)
ASSET = {"name": "zebra", "kind": "animal", "sha256": "a" * 64, "licence": "CC0-1.0", "credit": "A. Modeller"}


def header(categories=("zebra", "horse"), skeleton=ZEBRAPOSE, assets=(ASSET,), **config):
    cameras = [{"kind": "near", "views": 2}]
    config = {"seed": 7, "scenes": 3, "split": {"val": 0.2, "test": 0.0}, "cameras": cameras} | config
    return Header(config, list(assets), tuple(categories), skeleton)


def annotation(ids, track, image_id, categories=2, points=27):
    inside = ids == track
    segmentation = rle.encode(np.asfortranarray(inside))
    box = rle.toBbox(segmentation).tolist()
    rng = np.random.default_rng([image_id, track])
    keypoints = np.zeros((points, 3))
    if max(box[2:]) >= 30:
        keypoints[:, :2] = rng.choice(np.argwhere(inside), points)[:, ::-1] + 0.5
        keypoints[:, 2] = 2
        keypoints[4, 2], keypoints[5] = 1, 0
    return {
        "id": image_id * 1000 + track,
        "image_id": image_id,
        "category_id": (track - 1) % categories + 1,
        "iscrowd": 0,
        "bbox": box,
        "area": int(inside.sum()),
        "segmentation": {"size": list(ids.shape), "counts": segmentation["counts"].decode()},
        "body_bbox": box,
        "track_id": track,
        "keypoints": keypoints.ravel().tolist(),
        "num_keypoints": int((keypoints[:, 2] > 0).sum()),
        "keypoints_3d": [[(x - 160) / 30, (y - 120) / 30, 10.0] for x, y, _ in keypoints.tolist()],
        "self_occluded": [False] * points,
        "viewpoint": VIEWPOINTS[(track + image_id) % 8],
        "azimuth_deg": 45.0 * ((track + image_id) % 8),
        "elevation_deg": 70.0 if track == 2 else 10.0,
        "visible_fraction": 0.5 if track == 3 else 1.0,
        "position_m": [0.0, 0.0, 0.0],
        "heading_deg": 0.0,
        "behaviour": "walk",
    }


def awkward_animals():
    """Track ids: a large animal, one with a gap between its legs, one cut by the frame and a trunk, two specks."""
    ids = np.zeros(SIZE[::-1], np.uint16)
    cv2.ellipse(ids, (100, 80), (60, 35), 20, 0, 360, 1, -1)
    ids[150:200, 60:120] = 2
    ids[170:190, 80:100] = 0
    ids[100:160, 250:] = 3
    ids[100:160, 275:282] = 0
    ids[10, 200] = 4
    ids[239, 318:] = 5
    return ids


def scene(number, id_maps, kind="near", categories=2, points=27):
    frames, files = [], {f"{scene_folder(number)}/plan.json": b"{}"}
    for view, ids in enumerate(id_maps):
        image_id, stem = number * 1000 + view + 1, f"{scene_folder(number)}/{view:04d}"
        blue = np.full(ids.shape, (90 + 11 * number) % 256)
        picture = np.dstack([np.where(ids > 0, 230, 40), ids * 40 % 256, blue]).astype(np.uint8)
        files[f"{stem}.jpg"] = cv2.imencode(".jpg", picture[..., ::-1])[1].tobytes()
        files[f"{stem}_mask.png"] = cv2.imencode(".png", ids)[1].tobytes()
        camera = {"K": [[300, 0, 160], [0, 300, 120], [0, 0, 1]], "cam_from_world": np.eye(4).tolist()}
        tracks = np.unique(ids[ids > 0]).tolist()
        frames.append(
            {
                "id": image_id,
                "file_name": f"{stem}.jpg",
                "mask_file": f"{stem}_mask.png",
                "width": ids.shape[1],
                "height": ids.shape[0],
                "scene": number,
                "view": view,
                "camera_kind": kind,
                "camera": camera | {"distortion": [0.0] * 5},
                "annotations": [annotation(ids, track, image_id, categories, points) for track in tracks],
            }
        )
    return {"scene": number, "frames": frames, "drops": {"too dark": 1}}, files


def made_up_dataset(folder, **settings):
    """Three scenes, each with an empty frame and then the awkward animals."""
    dataset = Dataset.claim(folder, header(**settings))
    sizes = {"categories": len(dataset.header.categories), "points": len(dataset.header.skeleton.names)}
    for number in range(dataset.header.config["scenes"]):
        dataset.add_scene(*scene(number, [awkward_animals() * 0, awkward_animals()], **sizes))
    assemble(dataset)
    return dataset
