"""What a render worker answers: `start` once, then for each scene `set_scenery`, `set_figures` and `shoot`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from synthgen.blender import devices
from synthgen.blender.slim_blenderproc import bproc
from synthgen.blender.stage import BlenderScene
from synthgen.core.arrays import from_plain, load_arrays
from synthgen.core.camera import NEAR_CLIP_M, Camera
from synthgen.core.stage import Scenery, StagedAnimals

FAR_CLIP_M = 20_000
# In drafts only things this near shade a surface from the sky: quicker, and less speckled among trees.
# Sunlight and reflections have no such limit.
DRAFT_SKY_SHADE_M = 3.0
OPENGL_FROM_OPENCV = np.diag([1.0, -1.0, -1.0, 1.0])


@dataclass(frozen=True)
class Quality:
    samples: int
    bounces: int
    denoiser: str | None  # OpenImageDenoise's quality


QUALITIES = {
    "draft": Quality(samples=1, bounces=0, denoiser=None),
    "standard": Quality(samples=12, bounces=2, denoiser="FAST"),
    "photo": Quality(samples=256, bounces=6, denoiser="HIGH"),
}

_scene: BlenderScene


def start(
    quality: str,
    size_px: list[int],
    samples: int | None,
    device: str,
    threads: int,
    normals: bool,
    albedo: bool,
) -> None:
    global _scene
    chosen = QUALITIES[quality]
    bproc.init()
    _use_device(devices.choose(device)["kind"])
    bproc.renderer.set_cpu_threads(threads)
    bproc.renderer.set_denoiser(None)
    bproc.renderer.set_noise_threshold(0.01 if quality == "photo" else 0)
    bproc.renderer.set_max_amount_of_samples(samples or chosen.samples)
    bproc.renderer.set_light_bounces(
        diffuse_bounces=chosen.bounces,
        glossy_bounces=chosen.bounces,
        max_bounces=chosen.bounces,
        transparent_max_bounces=32,
    )
    scene = bpy.context.scene
    scene.render.use_persistent_data = True
    scene.cycles.debug_use_spatial_splits = False  # they cost more to build than a few views save
    scene.cycles.use_fast_gi = quality == "draft"
    scene.cycles.ao_bounces_render, scene.world.light_settings.distance = 1, DRAFT_SKY_SHADE_M
    scene.cycles.caustics_reflective = False
    scene.cycles.filter_width = 1.2
    if chosen.denoiser:
        # Cycles' own denoiser; BlenderProc's runs in the compositor, always at its slowest setting.
        scene.cycles.use_denoising = bpy.context.view_layer.cycles.use_denoising = True
        scene.cycles.denoiser, scene.cycles.denoising_quality = "OPENIMAGEDENOISE", chosen.denoiser
        scene.cycles.denoising_prefilter = "FAST" if chosen.denoiser == "FAST" else "ACCURATE"
    _write_passes(normals, albedo)
    _scene = BlenderScene(quality == "draft", size_px)


def _use_device(kind: str) -> None:
    """GPUs work alone. Left to itself, BlenderProc would have them share each frame with the CPU, and wait for it."""
    if kind == "cpu":
        bproc.renderer.set_render_devices(use_only_cpu=True)
    else:
        gpus = list(devices.gpus_of(kind))
        bproc.renderer.set_render_devices(desired_gpu_device_type=kind.upper(), desired_gpu_ids=gpus)
        bpy.context.scene.cycles.denoising_use_gpu = True


def _write_passes(normals: bool, albedo: bool) -> None:
    """All in one uncompressed file, in which only colours are half floats.

    Ids and depth come from a ray through each pixel's centre.
    """
    layer = bpy.context.view_layer
    layer.use_pass_object_index, layer.use_pass_z, layer.use_pass_normal = True, True, normals
    layer.use_pass_diffuse_color = albedo
    bproc.renderer.set_output_format("OPEN_EXR_MULTILAYER", 16, view_transform="Standard")
    render = bpy.context.scene.render
    render.image_settings.exr_codec, render.use_compositing = "NONE", False


def set_scenery(path: str) -> None:
    scenery = load_arrays(Path(path), Scenery)
    bproc.renderer.set_output_format(enable_transparency=scenery.ground.shadows_only)
    _scene.set_scenery(scenery)


def set_figures(path: str) -> None:
    _scene.set_figures(load_arrays(Path(path), StagedAnimals))


def _place_camera(view: Camera) -> None:
    """Exactly, wherever it was before: a rounding error is enough to move a pixel of a mask."""
    camera = bpy.context.scene.camera
    camera.rotation_euler = (0, 0, 0)  # Euler angles are chosen near the previous ones
    # The one keyframe is overwritten, since resetting keyframes makes Cycles upload the whole scene again.
    bproc.camera.add_camera_pose(np.linalg.inv(view.cam_from_world) @ OPENGL_FROM_OPENCV, frame=0)
    for curve in camera.animation_data.action.fcurves:  # Blender overwrites a key by adding a difference to it
        curve.keyframe_points[0].co.y = getattr(camera, curve.data_path)[curve.array_index]


def shoot(camera: dict[str, Any], folder: str) -> float:
    """Write passes0000.exr. Returns Cycles' own path-tracing time, in seconds."""
    view = from_plain(Camera, camera)
    centred = view.intrinsics - [[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]]  # BlenderProc's pixel centres are integers
    bproc.camera.set_intrinsics_from_K_matrix(centred, *view.size_px, NEAR_CLIP_M, FAR_CLIP_M)
    _place_camera(view)
    _scene.clear_retired()
    bproc.renderer.render(folder, "passes", output_key=None, load_keys=set(), return_data=False, verbose=True)
    with Path(folder, "passes0000.exr").open("rb") as file:
        stamp = re.search(rb"\.render_time\0string\0.{4}([\d:.]+)", file.read(8192), re.DOTALL)
    assert stamp
    return sum(float(part) * 60**place for place, part in enumerate(reversed(stamp[1].split(b":"))))
