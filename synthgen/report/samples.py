"""The pictures of a dataset's page: some of its animals from close by, and some of its frames."""

from collections.abc import Iterator, Sequence
from itertools import islice

import cv2
import numpy as np
from pycocotools import mask as rle

from synthgen.core.arrays import Pixels
from synthgen.core.records import Annotation, FrameRecord
from synthgen.dataset.store import Dataset
from synthgen.media.photos import UnreadablePhoto, read_photo
from synthgen.report.overlay import draw_view, drawable, square_around
from synthgen.report.page import Picture, inline

SHOWN_FRAMES = 12
FRAME_PX, CLOSE_UP_PX = 800, 280
# A frame whose typical animal would be shown smaller than this looks like an empty field, so a part of it is shown.
MIN_SHOWN_ANIMAL_PX = 36
MIN_VISIBLE_FRACTION = 0.9  # of an animal that is in full view
OUTLINE = (255, 235, 60)


def sample_pictures(dataset: Dataset, frames: Sequence[FrameRecord]) -> tuple[list[Picture], list[Picture]]:
    """Random frames with an animal in full view, or else with any, and a close-up from each."""
    rng, shown, close_ups = np.random.default_rng(0), [], []
    shuffled = [frames[row] for row in rng.permutation(len(frames))]
    shuffled.sort(key=lambda frame: not _in_full_view(frame))
    for frame, image in islice(_readable(dataset, shuffled), SHOWN_FRAMES):
        in_view = _in_full_view(frame)
        candidates = [animal for animal in in_view if animal["num_keypoints"]] or in_view or frame["annotations"]
        chosen = candidates[rng.integers(len(candidates))]
        shown.append(_frame(dataset, frame, image, chosen))
        close_ups.append(_close_up(dataset, image, chosen))
    return shown, close_ups


def _in_full_view(frame: FrameRecord) -> list[Annotation]:
    return [animal for animal in frame["annotations"] if animal["visible_fraction"] >= MIN_VISIBLE_FRACTION]


def _readable(dataset: Dataset, frames: Sequence[FrameRecord]) -> Iterator[tuple[FrameRecord, Pixels]]:
    for frame in frames:
        if frame["annotations"] and "file_name" in frame:
            try:
                yield frame, read_photo(dataset.folder / frame["file_name"])
            except UnreadablePhoto:
                continue


def _frame(dataset: Dataset, frame: FrameRecord, image: Pixels, centre: Annotation) -> Picture:
    animals, size_px = drawable(frame["annotations"]), np.array([frame["width"], frame["height"]])
    widest_px = max(FRAME_PX * np.median(animals.lengths_px) / MIN_SHOWN_ANIMAL_PX, FRAME_PX / 2)
    window_px = np.ceil(size_px * min(widest_px / size_px.max(), 1)).astype(int)
    corner_px = np.clip(drawable([centre]).centres_px[0] - window_px / 2, 0, size_px - window_px).astype(int)
    inside = ((animals.corners_px[:, 2:] > corner_px) & (animals.corners_px[:, :2] < corner_px + window_px)).all(axis=1)
    boxes = animals[inside].with_columns(keypoints=None)
    window = (*corner_px.tolist(), *window_px.tolist())
    view = draw_view(image, boxes, None, FRAME_PX, window, captions=[""] * len(boxes), is_truth=True)
    part = "" if (window_px == size_px).all() else "{} x {} px of ".format(*window_px)
    return inline(view, f"{part}{frame['file_name']}, {frame['camera_kind']} camera, animals: {len(animals)}")


def _close_up(dataset: Dataset, image: Pixels, animal: Annotation) -> Picture:
    """As it was rendered, and beside that with its labels."""
    x, y, width, height = window = square_around(animal["bbox"], (image.shape[1], image.shape[0]))
    plain = draw_view(image, drawable([]), None, CLOSE_UP_PX, window)
    skeleton = dataset.header.skeleton
    labelled = draw_view(image, drawable([animal]), skeleton, CLOSE_UP_PX, window, captions=[""], is_truth=True)
    mask = rle.decode(dict(animal["segmentation"]))[y : y + height, x : x + width]
    mask = cv2.resize(mask, plain.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    labelled[cv2.dilate(mask, np.ones((3, 3), np.uint8)) > mask] = OUTLINE
    species = dataset.header.categories[animal["category_id"] - 1]
    caption = f"{species}, {animal['behaviour']}, seen from {animal['viewpoint']}, {max(animal['bbox'][2:]):.0f} px"
    return inline(np.hstack([plain, labelled]), caption)
