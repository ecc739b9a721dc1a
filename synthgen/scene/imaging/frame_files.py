"""From Blender's passes to a frame's files."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from synthgen.config import Config
from synthgen.core.arrays import Floats, Ints
from synthgen.core.plan import Plan, View
from synthgen.scene.imaging import lens, sensor
from synthgen.scene.imaging.thermal import apparent_kelvin
from synthgen.scene.library import Library
from synthgen.scene.pictures import encode_exr, over_backdrop
from synthgen.scene.posed import PosedAnimal

SKY_BEYOND_M = 1e6


@dataclass(frozen=True)
class Passes:
    colour: Floats  # linear RGB, with alpha over a backdrop
    ids: Ints
    depth_m: Floats  # along the camera's axis
    albedo: Floats  # 0 unless the thermal sensor is on
    normals_world: Floats | None


def through_lens(view: View, passes: Passes, animals: Mapping[int, PosedAnimal]) -> Passes:
    if view.lens is None:
        return passes
    sources_px = lens.pixel_map(view)

    def warped(pixels: np.ndarray, interpolation: int = cv2.INTER_NEAREST) -> np.ndarray:
        return cv2.remap(pixels, sources_px, np.empty(0, np.float32), interpolation, borderMode=cv2.BORDER_REPLICATE)

    return replace(
        passes,
        colour=warped(lens.blurred(view, passes.colour, passes.ids, animals), cv2.INTER_LINEAR),
        ids=warped(passes.ids),
        depth_m=warped(passes.depth_m),
        albedo=warped(passes.albedo, cv2.INTER_LINEAR),
        normals_world=None if passes.normals_world is None else warped(passes.normals_world),
    )


def frame_files(
    config: Config, library: Library, plan: Plan, view: View, passes: Passes
) -> dict[str, tuple[str, bytes]]:
    """Each file's ending and content, by the record's key for it."""
    colour, is_sky = passes.colour, passes.depth_m > SKY_BEYOND_M
    exposure = sensor.in_failing_light(view.exposure, plan.sky.dusk)
    if plan.backdrop:
        # One backdrop stays still behind a camera that films.
        seed = int(abs(view.camera.position_m).sum() * 1e6)
        colour = over_backdrop(colour, library.backdrops[plan.backdrop], seed)
    files = {
        "file_name": sensor.encode(sensor.develop(colour, passes.depth_m, exposure), config.image.format, exposure),
        "mask_file": ("_mask.png", cv2.imencode(".png", passes.ids)[1].tobytes()),
    }
    if config.image.depth:
        files["depth_file"] = "_depth.exr", encode_exr(np.where(is_sky, 0, passes.depth_m))
    if passes.normals_world is not None:
        normals_cam = passes.normals_world @ view.camera.cam_from_world[:3, :3].T
        lengths = np.maximum(np.linalg.norm(normals_cam, axis=-1, keepdims=True), 1e-6)
        files["normals_file"] = "_normals.exr", encode_exr(normals_cam / lengths)
    if config.thermal.enabled:
        kelvin = apparent_kelvin(config.thermal, plan, colour, passes.albedo, passes.ids, is_sky, exposure.seed)
        centikelvin = (100 * kelvin).round().clip(0, 65535).astype(np.uint16)
        files["thermal_file"] = "_thermal.png", cv2.imencode(".png", centikelvin)[1].tobytes()
    return files
