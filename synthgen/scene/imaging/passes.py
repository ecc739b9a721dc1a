"""What Blender gives for one picture, and the geometry that follows from it."""

from dataclasses import dataclass

import numpy as np

from synthgen.core.arrays import Bools, Floats, Ints, normalised
from synthgen.core.camera import Camera

SKY_BEYOND_M = 1e6


@dataclass(frozen=True)
class Passes:
    colour: Floats  # linear RGB, with alpha over a backdrop
    ids: Ints
    depth_m: Floats  # along the camera's axis
    substances: Ints  # each a `Substance`; GROUND on animals and sky too
    albedo: Floats | None  # linear RGB
    normals_world: Floats | None
    kelvin: Floats | None = None  # apparent temperature

    @property
    def is_sky(self) -> Bools:
        return self.depth_m > SKY_BEYOND_M


@dataclass(frozen=True)
class Rays:
    """One through each pixel's centre."""

    directions_world: Floats
    axial: Floats  # the cosine of its angle to the camera's axis
    ranges_m: Floats
    facing: Floats  # the cosine of its angle to the surface's normal


def rays_of(camera: Camera, passes: Passes) -> Rays:
    assert passes.normals_world is not None
    columns, rows = (np.arange(side, dtype=np.float32) + 0.5 for side in camera.size_px)
    pixels = np.dstack(np.broadcast_arrays(columns, rows[:, None], np.float32(1)))
    directions_cam = normalised(pixels @ np.linalg.inv(camera.intrinsics).T.astype(np.float32))
    directions_world = directions_cam @ camera.cam_from_world[:3, :3].astype(np.float32)
    axial = directions_cam[..., 2]
    facing = np.abs(np.einsum("yxc,yxc->yx", directions_world, normalised(passes.normals_world)))
    return Rays(directions_world, axial, np.minimum(passes.depth_m, SKY_BEYOND_M) / axial, facing)
