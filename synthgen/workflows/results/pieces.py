"""Making one piece of the store: reading its frames, detecting, and predicting the crops that it lacks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from synthgen.core.arrays import Pixels
from synthgen.core.detections import MIN_POSED_PX, Detections
from synthgen.core.errors import UserError
from synthgen.dataset.detection_store import FRAMES_PER_PIECE, Piece, Source, StoredFrame
from synthgen.dataset.labels import LabelledData, LabelledImage
from synthgen.media.metadata import read_capture, video_time
from synthgen.media.photos import UnreadablePhoto, read_labelled_photo, read_photo
from synthgen.media.video import VideoFrame
from synthgen.models.label_map import LabelMap
from synthgen.models.run import Run
from synthgen.models.tracking.appearance import with_appearances
from synthgen.models.tracking.camera_motion import CameraMotion
from synthgen.survey.coats import with_coats
from synthgen.survey.landmarks import find_landmarks, outside, to_text
from synthgen.workflows.results.sources import footage_of, photo_of, printable


@dataclass(frozen=True)
class DetectionJob:
    """What is the same for every piece."""

    animal_px: float | None
    crop_tasks: tuple[str, ...]
    threshold: float  # animals from this score on get crops, unless a task names the boxes
    given_boxes: bool = False
    with_masks: bool = False
    with_motion: bool = False
    with_ground: bool = False  # what a survey needs to place a picture
    labels: LabelledData | None = None  # without its images: detections are stored under its names


@dataclass(frozen=True)
class PieceTask:
    source: Source
    number: int
    stored: Piece | None = None  # its detections are kept
    labelled: LabelledImage | None = None
    tracked: Sequence[Detections] | None = None  # each frame's boxes that are to get crops
    frames: Sequence[VideoFrame] = ()  # of a video; after the piece's own, the next one if there is one
    problem: str | None = None  # why they could not be read


@dataclass(frozen=True)
class MadePiece:
    source: Source
    number: int
    piece: Piece


class FrameReader:
    """Reads on from where the last piece ended, since a video is slow to enter in the middle."""

    def __init__(self, on_loss: Callable[[str], None] = lambda message: None) -> None:
        self._on_loss = on_loss
        self._place: tuple[str, int] | None = None  # the source's key, and the first piece that is still ahead
        self._frames: Iterator[VideoFrame] = iter(())
        self._next: VideoFrame | None = None

    def with_frames(self, task: PieceTask) -> PieceTask:
        if task.source.clip is None:
            return task
        try:
            return replace(task, frames=self._read(task))
        except UnreadablePhoto as error:
            self._place = None
            return replace(task, problem=printable(str(error)))

    def _read(self, task: PieceTask) -> list[VideoFrame]:
        start, stop = _frame_range(task)
        if self._place is None or self._place[0] != task.source.key or self._place[1] > task.number:
            self._frames = footage_of(task.source).frames(start, self._on_loss)
            self._next = next(self._frames, None)
        frames = []
        while self._next and self._next.index < stop:
            if self._next.index >= start:
                frames.append(self._next)
            self._next = next(self._frames, None)
        self._place = task.source.key, task.number + 1
        return [*frames, self._next] if self._next else frames


class PieceMaker:
    def __init__(self, run: Run, job: DetectionJob) -> None:
        self.run, self.job = run, job
        self._label_map = LabelMap.between(run, job.labels) if job.labels else None

    def make(self, task: PieceTask) -> MadePiece:
        if task.problem:
            return MadePiece(task.source, task.number, Piece((), problem=task.problem))
        try:
            make = self._of_video if task.source.clip else self._of_window if task.source.window else self._of_photo
            piece = make(task)
        except UnreadablePhoto as error:
            piece = Piece((), problem=printable(str(error)))
        return MadePiece(task.source, task.number, piece)

    def _of_photo(self, task: PieceTask) -> Piece:
        path = Path(task.source.path)
        pixels = read_labelled_photo(path, task.labelled.size_px) if task.labelled else read_photo(path)
        capture = read_capture(path)
        if task.stored:
            (frame,) = task.stored.frames
        elif self.job.given_boxes and task.labelled and self._label_map:
            given = self._label_map.predict_given(pixels, task.labelled.animals, tasks=())
            given = self.run.predict_crops(pixels, given, ["mask"]) if self.job.with_masks else given
            frame = StoredFrame(_size_px(pixels), given.with_columns(keypoints=None))
        else:
            found = self.run.detect(pixels, self.job.animal_px, 0, capture)
            frame = StoredFrame(_size_px(pixels), self._finished(pixels, found))
        known = {name: value for name, value in asdict(capture).items() if value is not None}
        piece = Piece((self._with_crops(frame, pixels, uncropped(frame, self.job)),), capture=known)
        if not self.job.with_ground:
            return piece
        confident = frame.animals[frame.animals.scores >= self.run.threshold]
        landmarks = to_text(outside(find_landmarks(pixels), confident.corners_px))
        return replace(piece, frames=(replace(frame, animals=with_coats(pixels, frame.animals)),), landmarks=landmarks)

    def _of_window(self, task: PieceTask) -> Piece:
        from synthgen.survey.orthomosaic import ground_of

        assert task.source.window
        pixels = photo_of(task.source)
        is_blank = not np.ptp(pixels)  # as much of a mosaic is
        animals = Detections.of() if is_blank else self.run.detect(pixels, self.job.animal_px, min_score=0)
        ground = ground_of(Path(task.source.path), task.source.window, pixels)
        return Piece((StoredFrame(_size_px(pixels), animals),), window_ground=ground)

    def _of_video(self, task: PieceTask) -> Piece:
        own = [frame for frame in task.frames if frame.index < _frame_range(task)[1]]
        frames = task.stored.frames if task.stored else self._detect_frames(own, task.frames[len(own) :])
        if [frame.index for frame in frames] != [frame.index for frame in own]:
            raise UserError(f"{task.source.path} has changed since its animals were detected. Run the command again.")
        tracked: Sequence[Detections | None] = task.tracked or [None] * len(frames)
        cropped = [
            self._with_crops(frame, seen.pixels, uncropped(frame, self.job, animals))
            for frame, seen, animals in zip(frames, own, tracked, strict=True)
        ]
        time = None if self.job.with_motion else video_time(Path(task.source.path))  # for events, which tracks lack
        return Piece(tuple(cropped), is_last=len(own) == len(task.frames), capture={"time": time} if time else {})

    def _detect_frames(self, own: Sequence[VideoFrame], following: Sequence[VideoFrame]) -> Sequence[StoredFrame]:
        pictures = [seen.pixels for seen in own]
        if self.job.with_motion:  # only frames that are tracked are known to be close in time
            detected = [with_appearances(*seen) for seen in self.run.detect_in_frames(pictures, self.job.animal_px)]
        else:
            detected = [self.run.detect(pixels, self.job.animal_px, min_score=0) for pixels in pictures]
        frames = [
            StoredFrame(
                _size_px(seen.pixels),
                self._finished(seen.pixels, found),
                index=seen.index,
                time_s=round(seen.time_s, 3),
            )
            for seen, found in zip(own, detected, strict=True)
        ]
        if not self.job.with_motion:
            return frames
        # By the run's own threshold, so that the motion holds for any other.
        camera, confident = (
            CameraMotion(),
            [frame.animals[frame.animals.scores >= self.run.threshold] for frame in frames],
        )
        motions = [camera(seen.pixels, animals.boxes_xywh) for seen, animals in zip(own, confident, strict=True)]
        motions += [camera(seen.pixels) for seen in following]
        return [replace(frame, next_motion=motion) for frame, motion in zip(frames, [*motions[1:], None], strict=False)]

    def _finished(self, pixels: Pixels, found: Detections) -> Detections:
        """With their masks, and under the names of labelled input."""
        found = self.run.outline(pixels, found) if self.job.with_masks else found
        return self._label_map.translate(found).with_columns(keypoints=None) if self._label_map else found

    def _with_crops(self, frame: StoredFrame, pixels: Pixels, animals: Detections) -> StoredFrame:
        if not len(animals):
            return frame
        predict = self._label_map.predict_given if self._label_map else self.run.predict_crops
        crops = predict(pixels, Detections.of(animals.boxes_xywh, species=animals.species), self.job.crop_tasks)
        if not self.job.with_motion:  # only a track can choose among them
            crops = crops.with_columns(keypoint_peaks=None)
        return replace(frame, crops=Detections.concatenate([frame.crops, crops]))


def uncropped(frame: StoredFrame, job: DetectionJob, tracked: Detections | None = None) -> Detections:
    """The animals that should have a pose and a viewpoint, and have none stored."""
    if not job.crop_tasks:
        return Detections.of()
    animals = frame.animals[frame.animals.scores >= job.threshold] if tracked is None else tracked
    is_large = job.given_boxes | (animals.lengths_px >= MIN_POSED_PX)
    return animals[is_large & (frame.crop_rows(animals.boxes_xywh) < 0)]


def _frame_range(task: PieceTask) -> tuple[int, int]:
    assert task.source.clip
    span = FRAMES_PER_PIECE * task.source.clip.every
    return task.number * span, (task.number + 1) * span


def _size_px(pixels: Pixels) -> tuple[int, int]:
    return pixels.shape[1], pixels.shape[0]
