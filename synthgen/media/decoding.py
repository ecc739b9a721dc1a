"""A video's frames as they are stored, each with its true number and time, whatever is lost between them."""

import heapq
import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer

from synthgen.media.photos import UnreadablePhoto

# FFmpeg also knows playlists, which would have it open other files and addresses.
FORMATS = "mp4,matroska,avi,mpegts,mpeg,asf,flv,mxf,ogg,dv,gif,apng,h264,hevc,mjpeg,m4v,mpegvideo,yuv4mpegpipe"
# These have no table of frames, so a loss shows only as a jump in time.
STREAMED_FORMATS = ("mpegts", "mpeg")
# More bytes than this between two packets are no header: the reader has skipped damage.
MAX_HEADER_BYTES = 1024
MAX_LOST_S = 600  # a longer jump is another recording, or a damaged timestamp
ROUGH_DURATION_S = 0.5  # formats without a table state their length to about this


@dataclass(frozen=True)
class Decoded:
    index: int
    time_s: float
    frame: av.VideoFrame


@contextmanager
def opened_video(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    try:
        # `sortdts` has an AVI read by its table, so that a lost frame does not shift the times of later ones.
        options = {"format_whitelist": FORMATS, "fflags": "+sortdts"}
        with av.open(str(path.absolute()), container_options=options) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
                raise UnreadablePhoto(f"{path}: this holds no video that can be read.")
            # With threads, what becomes of the frames around damage depends on the number of cores.
            stream.codec_context.thread_count = 1
            yield container, stream
    except FileNotFoundError:
        raise UnreadablePhoto(f"{path}: there is no such file.") from None
    except PermissionError:
        raise UnreadablePhoto(f"{path}: you have no permission to read this.") from None
    except MemoryError:
        raise UnreadablePhoto(f"{path}: there is too little free memory to read this.") from None
    except av.FFmpegError:
        raise UnreadablePhoto(f"{path}: this is damaged, or is not a video.") from None


def stated_duration_s(container: InputContainer, stream: av.VideoStream) -> float | None:
    """The picture's own. The sound may go on for longer."""
    if container.format.name == "avi" and stream.frames and stream.time_base:
        return float(stream.frames * stream.time_base)  # FFmpeg shortens the duration of an AVI that is cut short
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return container.duration / av.time_base if container.duration else None


def decode(
    container: InputContainer, stream: av.VideoStream, step_s: float, on_loss: Callable[[str], None]
) -> Iterator[Decoded]:
    """`step_s` is the usual time from one frame to the next. Messages count frames from 1, as tables do."""
    reader = _Reader(container, stream, step_s)
    index, origin_s, last_s = -1, None, -step_s
    for frame, stamp_s, lost_stamps_s in reader.frames():
        if stamp_s is None:
            time_s = last_s + step_s
        else:
            if origin_s is None:
                origin_s = min([stamp_s, *lost_stamps_s])
            gap_s = stamp_s - origin_s - last_s
            if has_jumped := reader.may_miss_packets and gap_s > step_s + MAX_LOST_S:
                on_loss(f"its clock jumps by {gap_s:.0f} s after frame {index + 1}. Times go on without the jump.")
            if has_jumped or gap_s < 0:  # recordings that were joined each start their own clock
                origin_s = stamp_s - last_s - step_s
            time_s = stamp_s - origin_s
        # An interlaced frame may come as two packets, so there the packets cannot be counted.
        if reader.may_miss_packets or frame.interlaced_frame:
            lost = max(0, int((time_s - last_s) / step_s + 0.25) - 1)
        else:
            lost = len(lost_stamps_s)
        if lost:
            on_loss(f"{_frames_are(index + 1, lost)} damaged or missing, before {time_s:.2f} s.")
        index, last_s = index + 1 + lost, time_s
        if frame.is_corrupt:
            on_loss(f"frame {index + 1}, at {time_s:.2f} s, is damaged in part. It is used as it is.")
        yield Decoded(index, time_s, frame)
    if reader.is_cut_short:
        on_loss(f"this is cut short. Nothing can be read after frame {index + 1}, at {last_s:.2f} s.")
    elif lost := sum(stamp_s - (origin_s or 0) > last_s + 0.75 * step_s for stamp_s in reader.waiting_s):
        on_loss(f"{_frames_are(index + 1, lost)} damaged or missing, at the end.")


def _frames_are(index: int, count: int) -> str:
    first = index + 1
    return f"frame {first} is" if count == 1 else f"frames {first} to {first + count - 1} are"


@dataclass
class _Reader:
    """A packet is lost once a later frame has come out of the decoder, which drops some without an error."""

    container: InputContainer
    stream: av.VideoStream
    step_s: float
    waiting_s: list[float] = field(default_factory=list)  # a heap of the packets that have given no frame yet
    has_skipped: bool = False
    is_cut_short: bool = False

    @property
    def may_miss_packets(self) -> bool:
        return self.has_skipped or self.is_cut_short or self.container.format.name in STREAMED_FORMATS

    def frames(self) -> Iterator[tuple[av.VideoFrame, float | None, list[float]]]:
        """Each with its timestamp, and those of the packets that were lost just before it."""
        decoder, is_avi = self.stream.codec_context, self.container.format.name == "avi"
        # An AVI, or a bare stream put into another container, has no times but those of its packets, in whatever
        # order the frames in them are shown. Where frames have their own, a reordered packet soon gives that away.
        by_packet_order = is_avi or (decoder.has_b_frames and self.container.format.name not in STREAMED_FORMATS)
        accepted_s, latest_s = deque[float](), -math.inf
        for packet in chain(self._packets(), [None]):
            stamp_s = None if packet is None else self._seconds(packet.dts if is_avi else packet.pts)
            if stamp_s is not None:
                by_packet_order &= is_avi or stamp_s > latest_s
                latest_s = stamp_s
            if packet is not None and packet.is_discard:  # before the start of a trimmed video
                stamp_s = None
            if stamp_s is not None:
                heapq.heappush(self.waiting_s, stamp_s)
            try:
                frames = decoder.decode(packet)
            except MemoryError:
                raise
            except av.FFmpegError:
                continue
            if by_packet_order and stamp_s is not None:
                accepted_s.append(stamp_s)
            while frames and len(accepted_s) > len(frames) + decoder.reorder_depth:
                accepted_s.popleft()  # the decoder holds no more than that, so it has dropped this one
            for frame in frames:
                stamp_s = accepted_s.popleft() if by_packet_order and accepted_s else self._seconds(frame.pts)
                passed_s = []
                while stamp_s is not None and self.waiting_s and self.waiting_s[0] <= stamp_s:
                    passed_s.append(heapq.heappop(self.waiting_s))
                yield frame, stamp_s, [lost_s for lost_s in passed_s if lost_s != stamp_s]

    def _packets(self) -> Iterator[av.Packet]:
        count, next_byte, end_s = 0, None, 0.0
        try:
            for packet in self.container.demux():
                if not packet.size:
                    continue
                if packet.pos is not None and "matroska" in self.container.format.name:
                    self.has_skipped |= next_byte is not None and packet.pos > next_byte + MAX_HEADER_BYTES
                    next_byte = max(next_byte or 0, packet.pos) + packet.size
                if (stamp := packet.dts if packet.pts is None else packet.pts) is not None and packet.time_base:
                    end_s = max(end_s, float((stamp + (packet.duration or 0)) * packet.time_base))
                if packet.stream_index == self.stream.index:
                    count += 1
                    yield packet
        except (av.FFmpegError, IndexError):  # PyAV's answer to a stream that damage has made up
            self.is_cut_short = True
            return
        if "mp4" in self.container.format.name:
            self.is_cut_short = count < len(self.stream.index_entries)
        elif self.container.format.name not in STREAMED_FORMATS:
            is_exact = self.container.format.name == "avi"
            tolerance_s = 0.99 * self.step_s if is_exact else max(self.step_s, ROUGH_DURATION_S)
            self.is_cut_short = end_s < (stated_duration_s(self.container, self.stream) or 0) - tolerance_s

    def _seconds(self, stamp: int | None) -> float | None:
        return None if stamp is None or not self.stream.time_base else float(stamp * self.stream.time_base)
