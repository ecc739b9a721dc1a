"""A studio dataset's sequences: one scene's frames from one camera of the ring, with their 3D joints."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.behaviours import behaviour_of
from synthgen.core.errors import UserError
from synthgen.core.skeleton import ZEBRAPOSE
from synthgen.dataset.store import HEADER_FILE, Dataset

POINTS = len(ZEBRAPOSE.names)


@dataclass(frozen=True)
class Take:
    """Its joints are ZebraPose's 27 points, which every rig has."""

    scene: int
    species: str
    body: str  # such as horse/mare
    clip: str  # such as horse/walk: another rig's walk is another clip
    behaviour: str  # one of BEHAVIOURS, or ""
    body_length_m: float  # from the nose to the base of the tail, at rest
    image_ids: tuple[int, ...]
    times_s: Floats  # (T,)
    joints_world_m: Floats  # (T, 27, 3)
    joints_cam_m: Floats  # (T, 27, 3)
    points_px: Floats  # (T, 27, 3): x, y and COCO's visibility

    @property
    def frames_per_s(self) -> float:
        return max(len(self.times_s) - 1, 1) / (float(np.ptp(self.times_s)) or 1)


def is_studio(path: Path) -> bool:
    folder = _folder_of(path)
    if not (folder / HEADER_FILE).is_file() or not (folder / "scenes").is_dir():
        return False
    return any(camera["kind"] == "studio" for camera in Dataset.open(folder).header.config.get("cameras", ()))


def open_studio(path: Path) -> Dataset:
    if not is_studio(path):
        cause = "this has no 3D sequences" if path.exists() else "there is no such file or folder"
        raise UserError(f"{path}: {cause}. Give a studio dataset, as from `synthgen render motions`.")
    return Dataset.open(_folder_of(path))


def has_pictures(dataset: Dataset) -> bool:
    return dataset.header.config.get("image", {}).get("pixels", True)


def read_takes(dataset: Dataset, split: str | None = None) -> Iterator[Take]:
    for record in dataset.scene_records(split):
        filmed: dict[int, list[tuple[Any, Any]]] = defaultdict(list)
        for frame in record["frames"]:
            if "ring_camera" in frame and frame["annotations"]:
                filmed[frame["ring_camera"]].append((frame, frame["annotations"][0]))
        for pairs in filmed.values():
            frames, labels = zip(*pairs, strict=True)
            yield Take(
                scene=record["scene"],
                species=dataset.header.categories[labels[0]["category_id"] - 1],
                body=labels[0]["body"],
                clip=f"{labels[0]['body'].split('/')[0]}/{labels[0]['clip']}",
                behaviour=behaviour_of(labels[0]["behaviour"]),
                body_length_m=labels[0]["body_length_m"],
                image_ids=tuple(frame["id"] for frame in frames),
                times_s=np.array([frame["time_s"] for frame in frames]),
                joints_world_m=np.array([label["keypoints_3d"][:POINTS] for label in labels], np.float32),
                joints_cam_m=np.array([label["keypoints_cam"][:POINTS] for label in labels], np.float32),
                points_px=np.array([label["keypoints"][: 3 * POINTS] for label in labels]).reshape(-1, POINTS, 3),
            )


def _folder_of(path: Path) -> Path:
    return path.parent if path.name == HEADER_FILE else path
