"""Drives one Blender: gives it scenes, reads back its passes, and replaces it before its memory grows."""

import shutil
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from synthgen.blender.process import BlenderFailure, BlenderProcess
from synthgen.config import Config
from synthgen.core.arrays import Floats, save_arrays, to_plain
from synthgen.core.camera import Camera
from synthgen.core.files import remove_file
from synthgen.core.stage import FIRST_SUBSTANCE_INDEX, Scenery, StagedAnimals
from synthgen.scene.imaging.passes import Passes
from synthgen.scene.pictures import decode_exr_layers

RECYCLE_AFTER_SCENES = 100
RECYCLE_ABOVE_BYTES = 2_000_000_000


class BlenderSession:
    def __init__(self, config: Config, device: str, threads: int) -> None:
        self.blender = BlenderProcess()
        self._image, self._device, self._threads = config.image, device, threads
        self._albedo = config.relights or config.image.has_one_sample
        self._normals = config.relights or config.image.normals
        self.tracing_s = 0.0  # Cycles' own path-tracing time so far
        self._scenes = 0
        self._has_alpha = False

    @property
    def scene_dir(self) -> Path:
        """For files that Blender needs during one scene. `set_scenery` empties it."""
        return self.blender.scratch_dir / "scene"

    def set_scenery(self, scenery: Scenery) -> None:
        if self._scenes >= RECYCLE_AFTER_SCENES or self.blender.memory_bytes > RECYCLE_ABOVE_BYTES:
            self.blender.stop()
        if self.blender.pid is None:
            self._scenes = 0
            self.blender.call(
                "renderer.start",
                quality=self._image.quality,
                size_px=self._image.size,
                samples=self._image.samples,
                device=self._device,
                threads=self._threads,
                normals=self._normals,
                albedo=self._albedo,
            )
        self._scenes += 1
        self._has_alpha = scenery.ground.shadows_only
        shutil.rmtree(self.scene_dir, ignore_errors=True)
        self.scene_dir.mkdir()
        self._send("renderer.set_scenery", scenery)

    def set_figures(self, figures: StagedAnimals) -> None:
        self._send("renderer.set_figures", figures)

    def shoot(self, camera: Camera) -> Passes:
        self.tracing_s += self.blender.call("renderer.shoot", camera=to_plain(camera), folder=self.blender.scratch_dir)
        layers = self._take_layers()
        indices = layers["IndexOB.X"].round().astype(np.uint16)
        rgba = layers["Combined"]
        return Passes(
            colour=rgba if self._has_alpha else np.asarray(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), np.float32),
            ids=np.where(indices < FIRST_SUBSTANCE_INDEX, indices, 0),
            depth_m=layers["Depth.Z"],
            substances=np.maximum(indices, FIRST_SUBSTANCE_INDEX) - FIRST_SUBSTANCE_INDEX,
            albedo=layers.get("DiffCol"),
            normals_world=np.dstack([layers[f"Normal.{axis}"] for axis in "XYZ"]) if self._normals else None,
        )

    def _send(self, function: str, value: Any) -> None:
        path = self.blender.scratch_dir / "stage.npz"
        save_arrays(path, value)
        self.blender.call(function, path=path)

    def _take_layers(self) -> dict[str, Floats]:
        """Deletes the file, so that a failed write can never pass off the frame before."""
        path = self.blender.scratch_dir / "passes0000.exr"
        try:
            layers = decode_exr_layers(path.read_bytes())
        except (FileNotFoundError, RuntimeError, ValueError):
            raise BlenderFailure(f"Blender did not write {path}. Is that disk full?") from None
        remove_file(path)
        return {name.partition(".")[2]: pixels for name, pixels in layers.items()}  # without the view layer's name
