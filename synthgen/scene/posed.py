"""Where a planned animal's vertices and keypoints are. Planning, drawing and labelling all ask here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

import numpy as np

from synthgen.animals.bank import Body
from synthgen.animals.posing import bend, posed_points
from synthgen.animals.standing import Standing, stand
from synthgen.core.animal import blend
from synthgen.core.arrays import Floats
from synthgen.core.camera import Camera
from synthgen.core.plan import Animal, Bends, Fade, Instant, Plan, Pose
from synthgen.scene.library import Library
from synthgen.scene.world.terrain import Terrain, terrain_of


@dataclass(frozen=True)
class PosedAnimal:
    body: Body
    pose: Pose
    stance: Standing
    vertices_world_m: Floats
    keypoints_world_m: Floats
    centre_m: Floats  # of a sphere round it
    radius_m: float

    @property
    def velocity_m_s(self) -> Floats:
        forward = self.stance.world_from_body[:3, 0]
        return self.pose.speed_m_s * forward / np.hypot(*forward[:2])


@lru_cache(maxsize=4)
def bones_in_body(
    body: Body, animal: Animal, clip: int, phase: float, bends: Bends | None, fade: Fade | None
) -> Floats:
    baked = body.baked
    local = baked.clips[clip].at(phase)
    if fade:
        local = blend(local, baked.clips[fade.clip].at(fade.phase), fade.share)
    bones = baked.chain(local)
    if bends:
        bones = bend(baked, body.anatomy, bones, bends, animal.head_scale)
    return np.diag([*animal.scale, 1.0]) @ bones


@lru_cache(maxsize=512)
def pose_animal(body: Body, animal: Animal, pose: Pose, terrain: Terrain) -> PosedAnimal:
    bones_body = bones_in_body(body, animal, pose.clip, pose.phase, pose.bends, pose.fade)
    footing = bones_in_body(body, animal, pose.footing.clip, pose.footing.phase, None, None) if pose.footing else None
    stance = stand(body.baked, body.anatomy, bones_body, footing, pose, terrain.height_at)
    vertices_m = body.baked.skin(stance.bones_world).astype(np.float32)
    columns_m = np.ascontiguousarray(vertices_m.T)
    low_m, high_m = columns_m.min(axis=1), columns_m.max(axis=1)
    keypoints_m = posed_points(body.baked, body.anatomy, stance.bones_world)
    radius_m = float(np.linalg.norm(high_m - low_m)) / 2
    return PosedAnimal(body, pose, stance, vertices_m, keypoints_m, (low_m + high_m) / 2, radius_m)


def body_of(animal: Animal, library: Library) -> Body:
    return library.herds[animal.herd].bodies[animal.body]


def animals_in_view(
    plan: Plan, instant: Instant, cameras: Sequence[Camera], library: Library
) -> dict[int, PosedAnimal]:
    """By track id: every animal that a camera may see, or whose shadow it may."""
    terrain = terrain_of(plan.ground)
    present = [
        (track_id, body_of(animal, library), animal, pose)
        for track_id, (animal, pose) in enumerate(zip(plan.animals, instant.poses, strict=True), start=1)
        if pose
    ]
    positions_m = terrain.surface(np.reshape([pose.position_m for *_, pose in present], (-1, 2)))
    sizes_m = np.array(
        [max(animal.scale) * max(body.anatomy.length_m, body.anatomy.height_m) for _, body, animal, _ in present]
    )
    near = np.any([camera.sees(positions_m, 3 * sizes_m) for camera in cameras], axis=0)
    return {
        track_id: pose_animal(body, animal, pose, terrain) for track_id, body, animal, pose in compress(present, near)
    }
