"""Writing MP4 files that browsers play."""

from collections.abc import Iterable
from contextlib import closing
from itertools import chain
from pathlib import Path

import imageio_ffmpeg
import numpy as np

from synthgen.core.arrays import Pixels
from synthgen.core.files import atomic_write


def write_video(path: Path, frames_rgb: Iterable[Pixels], frames_per_s: float, most_bits_per_s: int = 0) -> None:
    """H.264, which OpenCV's wheels cannot encode. There must be at least one frame, and all of one size."""
    frames = map(_even_sided, frames_rgb)
    first = next(frames)
    options = ["-crf", "21", "-preset", "veryfast", "-movflags", "+faststart"]
    if most_bits_per_s:
        options += ["-maxrate", str(most_bits_per_s), "-bufsize", str(most_bits_per_s)]
    with atomic_write(path.absolute()) as partial:
        encoder = imageio_ffmpeg.write_frames(
            str(partial),
            first.shape[1::-1],
            fps=frames_per_s,
            codec="libx264",
            quality=None,
            macro_block_size=2,
            ffmpeg_log_level="error",
            output_params=options,
        )
        with closing(encoder):
            encoder.send(None)
            for frame in chain([first], frames):
                encoder.send(frame)


def _even_sided(image: Pixels) -> Pixels:
    """The colour format that browsers know needs even sides."""
    return np.ascontiguousarray(np.pad(image, ((0, image.shape[0] % 2), (0, image.shape[1] % 2), (0, 0)), mode="edge"))
