"""A run's models as ONNX files, each checked against torch in onnxruntime."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnxruntime
import torch

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.models.inference.warping import resized
from synthgen.models.networks.shared_backbone import SharedBackbone
from synthgen.models.run import Run

# The largest difference that is allowed, as a share of each output's largest value.
TOLERANCE = 2e-3


def export_onnx(run: Run, task: str, picture: Pixels | None = None) -> tuple[Path, float]:
    """Write RUN/<task>.onnx. Returns it, and its difference from torch on `picture`, by default a test pattern."""
    side_px, path = run.models[task].input_px, run.folder / f"{task}.onnx"
    network = Run(run.folder, "cpu").network(task)
    if isinstance(network.backbone, SharedBackbone):
        network.backbone = network.backbone.as_own()
    pattern = np.random.default_rng(0).integers(256, size=(9, 9, 3), dtype=np.uint8)
    pixels = torch.from_numpy(resized(pattern if picture is None else picture, side_px, side_px)[None])
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with atomic_write(path) as partial, torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = [output.numpy() for output in network(pixels)]
        names = list(network.output_names)
        torch.onnx.export(
            network, (pixels,), partial, input_names=["pixels"], output_names=names, external_data=False, verbose=False
        )
        session = onnxruntime.InferenceSession(partial, providers=["CPUExecutionProvider"])
        difference = _difference(expected, session.run(None, {"pixels": pixels.numpy()}), "boxes" in names)
        if not difference <= TOLERANCE:
            raise UserError(f"The ONNX {task} model differs from torch by {difference:.2g}, so it was not kept.")
    return path, difference


def _difference(expected: list[Floats], found: list[Floats], are_boxes: bool) -> float:
    pairs = [(a / (scale := np.abs(a).max() + 1e-9), b / scale) for a, b in zip(expected, found, strict=True)]
    if not are_boxes:
        return float(np.max([np.abs(a - b).max() for a, b in pairs]))
    # Boxes with nearly equal scores may come in another order, and the last may be swapped for others.
    ours, theirs = (np.concatenate([pair[side][0] for pair in pairs], axis=1) for side in (0, 1))
    return float(np.abs(ours[: len(ours) // 2, None] - theirs).max(axis=2).min(axis=1).max())
