"""From Blender's passes to a frame's files."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from synthgen.config import Config
from synthgen.core.arrays import Floats
from synthgen.core.plan import Plan, View
from synthgen.scene.imaging import lens, sensor
from synthgen.scene.imaging.geotags import with_geotag, with_time
from synthgen.scene.imaging.info_bar import print_bar, without_hidden
from synthgen.scene.imaging.infrared import lit_by_flash
from synthgen.scene.imaging.passes import Passes
from synthgen.scene.imaging.smoothing import antialiased, denoised
from synthgen.scene.imaging.thermal import apparent_kelvin
from synthgen.scene.imaging.thermal_display import displayed
from synthgen.scene.library import Library
from synthgen.scene.pictures import encode_exr, over_backdrop
from synthgen.scene.posed import PosedAnimal


def as_seen(config: Config, plan: Plan, view: View, passes: Passes, animals: Mapping[int, PosedAnimal]) -> Passes:
    """From the render of `lens.camera_to_render` to what reaches the sensor. Labels are made from these ids."""
    camera = lens.camera_to_render(view)
    if config.image.has_one_sample:
        passes = replace(passes, colour=denoised(passes))
    if config.thermal.enabled or plan.thermal:
        kelvin = apparent_kelvin(config.thermal, plan, camera, passes, animals, view.exposure.seed)
        passes = replace(passes, kelvin=kelvin)
    if view.flash:
        passes = replace(passes, colour=lit_by_flash(view.flash, camera, passes, animals))
    if config.image.has_one_sample:
        passes = replace(passes, colour=antialiased(passes.colour))
    if view.lens:
        passes = _through_lens(view, passes, animals)
    return replace(passes, ids=without_hidden(passes.ids, view.info_bar)) if view.info_bar else passes


def _through_lens(view: View, passes: Passes, animals: Mapping[int, PosedAnimal]) -> Passes:
    sources_px = lens.pixel_map(view)

    def warped(pixels: np.ndarray, interpolation: int = cv2.INTER_NEAREST) -> np.ndarray:
        return cv2.remap(pixels, sources_px, np.empty(0, np.float32), interpolation, borderMode=cv2.BORDER_REPLICATE)

    return Passes(
        colour=warped(lens.blurred(view, passes.colour, passes.ids, animals), cv2.INTER_LINEAR),
        ids=warped(passes.ids),
        depth_m=warped(passes.depth_m),
        substances=warped(passes.substances),
        albedo=None if passes.albedo is None else warped(passes.albedo, cv2.INTER_LINEAR),
        normals_world=None if passes.normals_world is None else warped(passes.normals_world),
        kelvin=None if passes.kelvin is None else warped(passes.kelvin, cv2.INTER_LINEAR),
    )


def frame_files(
    config: Config, library: Library, plan: Plan, view: View, passes: Passes
) -> dict[str, tuple[str, bytes]]:
    """Each file's ending and content, by the record's key for it."""
    picture = _picture(library, plan, view, passes)
    if view.info_bar:
        print_bar(picture, view.info_bar)
    suffix, content = sensor.encode(picture, config.image.format, view.exposure)
    if view.geotag:
        content = with_geotag(content, view.geotag)
    elif view.clock_time and config.image.format == "jpg":
        content = with_time(content, view.clock_time)
    files = {
        "file_name": (suffix, content),
        "mask_file": ("_mask.png", cv2.imencode(".png", passes.ids)[1].tobytes()),
    }
    if config.image.depth:
        files["depth_file"] = "_depth.exr", encode_exr(np.where(passes.is_sky, 0, passes.depth_m))
    if config.image.normals:
        assert passes.normals_world is not None
        normals_cam = passes.normals_world @ view.camera.cam_from_world[:3, :3].T
        lengths = np.maximum(np.linalg.norm(normals_cam, axis=-1, keepdims=True), 1e-6)
        files["normals_file"] = "_normals.exr", encode_exr(normals_cam / lengths)
    if config.thermal.enabled:
        assert passes.kelvin is not None
        centikelvin = (100 * passes.kelvin).round().clip(0, 65535).astype(np.uint16)
        files["thermal_file"] = "_thermal.png", cv2.imencode(".png", centikelvin)[1].tobytes()
    return files


def _picture(library: Library, plan: Plan, view: View, passes: Passes) -> Floats:
    if plan.thermal:
        assert passes.kelvin is not None
        return displayed(passes.kelvin, plan.thermal)
    colour = passes.colour
    if plan.backdrop:
        # One backdrop stays still behind a camera that films.
        seed = int(abs(view.camera.position_m).sum() * 1e6)
        colour = over_backdrop(colour, library.backdrops[plan.backdrop], seed)
    exposure = view.exposure if view.flash else sensor.in_failing_light(view.exposure, plan.sky.dusk)
    return sensor.develop(colour, passes.depth_m, exposure)
