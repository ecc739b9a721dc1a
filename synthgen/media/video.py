"""Reading users' videos as upright 8-bit RGB, and writing MP4 files that browsers play."""

import math
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice, pairwise
from pathlib import Path

import av
import av.filter
import numpy as np
from av.container import OutputContainer

from synthgen.core.arrays import Pixels
from synthgen.core.files import atomic_write
from synthgen.media.contrast import stretch
from synthgen.media.decoding import Decoded, decode, opened_video, stated_duration_s
from synthgen.media.photos import UnreadablePhoto, turn_upright

VIDEO_SUFFIXES = (
    *(".mp4", ".mov", ".avi", ".mkv", ".m4v", ".webm", ".mpg", ".mpeg", ".mts", ".m2ts", ".m2t", ".ts", ".wmv"),
    *(".asf", ".flv", ".3gp", ".3g2", ".mxf", ".ogv", ".vob", ".mod", ".tod", ".dv", ".gif"),
)
PROBED_FRAMES = 4
UNSTATED_FPS = 25
ENCODER_THREADS = 2  # the bytes written depend on it, so it does not follow the machine
# The signs of a display matrix's 2 x 2 corner, and the EXIF orientation that means the same.
ORIENTATIONS = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}

OnLoss = Callable[[str], None]


@dataclass(frozen=True)
class VideoFrame:
    index: int  # from 0 in the source. A lost frame leaves a gap.
    time_s: float  # since the first frame
    pixels: Pixels


@dataclass(frozen=True)
class Video:
    path: Path
    size_px: tuple[int, int]  # upright, in square pixels
    frames_per_s: float  # the mean, where it varies
    frame_count: int  # an estimate
    orientation: int = 1  # as in EXIF

    @classmethod
    def open(cls, path: Path) -> "Video":
        with opened_video(path) as (container, stream):
            rate = float(stream.average_rate or stream.guessed_rate or UNSTATED_FPS)
            probed = list(islice(decode(container, stream, 1 / rate, lambda message: None), PROBED_FRAMES))
            if not probed:
                raise UnreadablePhoto(f"{path}: this is damaged, or is not a video.")
            first = probed[0].frame
            gap_s = min((after.time_s - before.time_s for before, after in pairwise(probed)), default=0)
            if (first.interlaced_frame or container.format.name == "avi") and gap_s * rate > 1.5:
                rate /= round(gap_s * rate)  # the file states the rate of its fields, or of its clock's ticks
            count = round((stated_duration_s(container, stream) or 0) * rate) or stream.frames
            width, orientation = round(first.width * (stream.sample_aspect_ratio or 1)), _orientation(first)
            if not first.width / 4 <= width <= first.width * 4:  # no camera's pixels have such a shape
                width = first.width
            size_px = (first.height, width) if orientation >= 5 else (width, first.height)
            return cls(path, size_px, rate, max(count, len(probed)), orientation)

    def frames(self, every: int = 1, start: int = 0, on_loss: OnLoss | None = None) -> Iterator[VideoFrame]:
        """Those from `start` on whose index is a multiple of `every`.

        `on_loss` gets a line for each stretch that is damaged or missing, also before `start`.
        """

        def report(message: str) -> None:
            if on_loss:
                on_loss(f"{self.path}: {message}")

        with opened_video(self.path) as (container, stream):
            before = None
            decoded = decode(container, stream, 1 / self.frames_per_s, report)
            for current, after in pairwise(chain(decoded, [None])):
                if current and current.index >= start and current.index % every == 0:
                    frame = _deinterlaced(before, current, after) if current.frame.interlaced_frame else current.frame
                    yield VideoFrame(current.index, round(current.time_s, 6), self._pixels(frame))
                before = current

    def _pixels(self, frame: av.VideoFrame) -> Pixels:
        width, height = self.size_px[::-1] if self.orientation >= 5 else self.size_px
        if len(frame.format.components) == 1 and frame.format.components[0].bits > 8:
            pixels = stretch(frame.to_ndarray(width=width, height=height, format="gray16le")[..., None])
        else:
            pixels = np.ascontiguousarray(frame.to_ndarray(width=width, height=height, format="rgb24"), np.uint8)
        return turn_upright(pixels, self.orientation)


def _orientation(frame: av.VideoFrame) -> int:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return 1
    a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))
    scale = math.hypot(a, b) or 1
    return ORIENTATIONS.get((round(a / scale), round(b / scale), round(c / scale), round(d / scale)), 1)


def _deinterlaced(before: Decoded | None, current: Decoded, after: Decoded | None) -> av.VideoFrame:
    """From its two neighbours alone, so that a frame is the same whichever others were wanted."""
    frame = current.frame
    graph = av.filter.Graph()
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1))
    graph.link_nodes(source, graph.add("bwdif", "mode=send_frame"), graph.add("buffersink")).configure()
    if before and _shape(before.frame) == _shape(frame):
        graph.vpush(before.frame)
        graph.vpush(frame)
        graph.vpull()  # the filter is one frame behind
    else:
        graph.vpush(frame)
    graph.vpush(after.frame if after and _shape(after.frame) == _shape(frame) else frame)
    return graph.vpull()


def _shape(frame: av.VideoFrame) -> tuple[int, int, str]:
    return frame.width, frame.height, frame.format.name


def write_video(path: Path, frames_rgb: Iterable[Pixels], frames_per_s: float, max_bits_per_s: int = 0) -> None:
    """H.264. There must be at least one frame, and all of one size. The same frames give the same bytes."""
    frames = map(_even_sided, frames_rgb)
    first = next(frames)
    options = {"crf": "21", "preset": "veryfast"}
    if max_bits_per_s:
        options |= {"maxrate": str(max_bits_per_s), "bufsize": str(max_bits_per_s)}
    with _new_mp4(path) as container:
        stream = container.add_stream("libx264", Fraction(frames_per_s).limit_denominator(100_000), options)
        stream.codec_context.height, stream.codec_context.width = first.shape[:2]
        # x264 holds a bit rate by what its other threads have done so far, which differs from run to run.
        stream.codec_context.thread_count = 1 if max_bits_per_s else ENCODER_THREADS
        stream.codec_context.thread_type = "FRAME"
        for pixels in chain([first], frames):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())


@contextmanager
def _new_mp4(path: Path) -> Iterator[OutputContainer]:
    with atomic_write(path.absolute()) as partial:
        try:
            with av.open(str(partial), "w", format="mp4", container_options={"movflags": "+faststart"}) as container:
                yield container
        except av.FFmpegError as error:
            raise OSError(error.errno, error.strerror, path) from None


def _even_sided(image: Pixels) -> Pixels:
    """The colour format that browsers know needs even sides."""
    return np.ascontiguousarray(np.pad(image, ((0, image.shape[0] % 2), (0, image.shape[1] % 2), (0, 0)), mode="edge"))
