"""What still cameras share. Each is aimed at an animal or, for an empty frame, at something that is none."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from synthgen.config.cameras import StillCamera
from synthgen.core.arrays import Floats
from synthgen.core.camera import Camera
from synthgen.core.draws import pick
from synthgen.core.errors import UserError
from synthgen.core.plan import View
from synthgen.core.skeleton import POINT
from synthgen.scene.cameras.draft import Cast, SceneDraft
from synthgen.scene.imaging.sensor import plan_exposure
from synthgen.scene.world.terrain import Terrain

TRIALS = 400
CLEARANCE_M = 0.3
WIDEST_FOV_RAD = np.radians(110)
HEAD = [POINT[name] for name in ("nose", "left_ear_tip", "right_ear_tip", "neck_end", "skull")]


@dataclass(frozen=True)
class Target:
    body_m: Floats  # points that outline it
    head_m: Floats
    length_m: float
    gaze_rad: float = 0.0  # the heading of its face


Still = TypeVar("Still", bound=StillCamera)
# One try at a picture of a subject: the camera, unless no lens would do, and the point that it is focused on.
Framing = Callable[[Still, tuple[int, int], Target, Terrain, Generator], tuple[Camera | None, Floats]]


def take_stills(config: Still, draft: SceneDraft, frame: Framing[Still], shallow_focus: bool) -> None:
    for _ in range(config.views):
        empty = not draft.cast.herds or draft.streams.cameras.uniform() < config.empty_share
        camera, target_m = _aim(config, draft, frame, empty)
        focus_m = float(camera.to_camera(target_m)[2])
        exposure = plan_exposure(draft.config.sensor, camera.size_px[0], focus_m, shallow_focus, draft.streams.sensor)
        draft.stills.append(View(config.kind, camera, exposure, empty))


def _aim(config: Still, draft: SceneDraft, frame: Framing[Still], empty: bool) -> tuple[Camera, Floats]:
    rng, cast = draft.streams.cameras, draft.cast
    for trial in range(TRIALS):
        subject = _decoy(draft, trial, rng) if empty else _animal(cast, rng)
        camera, target_m = frame(config, draft.config.image.size, subject, draft.terrain, rng)
        if camera is None or not _is_free(camera.position_m, draft):
            continue
        if empty and not camera.sees(cast.centres_m, cast.radii_m).any():
            return camera, target_m
        # In thick forest a clear line may not exist, and a partly hidden animal will do.
        if not empty and (trial > TRIALS // 2 or _has_clear_line(camera.position_m, target_m, draft)):
            return camera, target_m
    raise UserError(
        f"cameras: no `{config.kind}` camera fits after {TRIALS} tries. "
        "Widen its height or distance, or ask for a larger animal_px."
    )


def _animal(cast: Cast, rng: Generator) -> Target:
    animal = pick(rng, pick(rng, cast.herds, np.sqrt([len(herd) for herd in cast.herds])))
    vertices_m = animal.vertices_world_m
    outline_m = np.vstack([vertices_m[:: len(vertices_m) // 400 + 1], animal.keypoints_world_m])
    points_m = animal.keypoints_world_m
    x, y, _ = points_m[POINT["nose"]] - points_m[POINT["neck_end"]]
    return Target(outline_m, points_m[HEAD], 1.4 * animal.radius_m, float(np.arctan2(y, x)))


def _decoy(draft: SceneDraft, trial: int, rng: Generator) -> Target:
    """An animal-sized box round a prop, which makes a hard negative, or on open ground."""
    radius_m = float(np.median(draft.cast.radii_m)) if len(draft.cast.radii_m) else 1.4
    bases_m = draft.obstacles.bases_m
    close = np.flatnonzero(np.hypot(*bases_m[:, :2].T) < 50 + 2 * trial)
    on_prop = len(close) and rng.uniform() < 0.7
    base_m = bases_m[rng.choice(close)] if on_prop else draft.terrain.surface(rng.normal(0, 30 + 3 * trial, 2))
    box_m = base_m + radius_m * np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0, 1)])
    return Target(box_m, box_m, 1.4 * radius_m)


def is_lens(focal_px: float, size_px: tuple[int, int]) -> bool:
    return bool(focal_px >= max(size_px) / 2 / np.tan(WIDEST_FOV_RAD / 2))


def _is_free(position_m: Floats, draft: SceneDraft) -> bool:
    in_animal = (np.linalg.norm(draft.cast.centres_m - position_m, axis=1) < draft.cast.radii_m + CLEARANCE_M).any()
    floor_m = draft.terrain.floor_at(position_m[:2])
    return not (in_animal or position_m[2] <= floor_m or draft.obstacles.contain(position_m[None], CLEARANCE_M)[0])


def _has_clear_line(position_m: Floats, target_m: Floats, draft: SceneDraft) -> bool:
    """Neighbours may hide part of the subject, as they do in photos; ground, props and nearer animals may not."""
    if draft.hides(target_m, position_m):
        return False
    near_half_m = position_m + np.outer(np.linspace(0, 0.6, 16), target_m - position_m)
    return not (np.linalg.norm(near_half_m[:, None] - draft.cast.centres_m, axis=-1) < 0.7 * draft.cast.radii_m).any()
