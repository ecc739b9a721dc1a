"""Pictures of what a run gets most wrong, and of what its detector responds to."""

from collections.abc import Callable, Collection

import cv2
import numpy as np

from synthgen.core.arrays import Floats, Ints, Pixels
from synthgen.core.detections import Detections
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.evaluation.matching import UNMATCHED, Comparison
from synthgen.evaluation.poses import PCK_LIMITS, point_errors
from synthgen.evaluation.summary import Summary
from synthgen.evaluation.viewpoints import viewpoint_classes, viewpoint_steps
from synthgen.media.photos import read_photo
from synthgen.report.overlay import draw_view, square_around
from synthgen.report.page import Picture, inline

WORST_FRAMES, WORST_ANIMALS = 6, 8
HEAT_MAPS, EMPTY_HEAT_MAPS = 6, 2
FRAME_PX, HEAT_MAP_PX, CLOSE_UP_PX = 900, 640, 280
RING_PX = 11  # the radius of a missed point's mark, which leaves the animal in sight
HEAT_OPACITY = 0.6
FOUND, MISSED, FALSE_ALARM = (40, 220, 90), (40, 120, 255), (255, 50, 50)


def worst_frames(summary: Summary) -> list[Picture]:
    counts, pictures = summary.counts, []
    for place in _worst((counts.animals - counts.hits + counts.false_alarms) * counts.is_countable, WORST_FRAMES):
        name, hits, animals = summary.main.data.images[place].file_name, counts.hits[place], counts.animals[place]
        caption = f"{name}: found {hits} of {animals}; false alarms: {counts.false_alarms[place]}"
        pictures.append(inline(_marked_frame(summary.main, place, summary.thresholds[place]), caption))
    return pictures


def worst_poses(comparison: Comparison, without: Collection[str]) -> list[Picture]:
    errors, pictures = point_errors(comparison, without), []
    wrong = np.where(comparison.claims == UNMATCHED, 0, (errors >= PCK_LIMITS["pck10"]).sum(axis=1))
    for row in _worst(wrong, WORST_ANIMALS):
        labelled, guess = comparison.truth[row], comparison.partners[row]
        guess = guess.with_columns(keypoints=guess.keypoints[:, : errors.shape[1]])
        views = [_close_up(comparison, row, labelled, "labelled", True), _close_up(comparison, row, guess, "predicted")]
        share = f"{wrong[row]} of {np.count_nonzero(~np.isnan(errors[row]))} points"
        caption = f"{_file_name(comparison, row)}: {share} are off by over a tenth of the box"
        pictures.append(inline(np.hstack(views), caption))
    return pictures


def worst_viewpoints(comparison: Comparison) -> list[Picture]:
    steps, (true, predicted), pictures = viewpoint_steps(comparison), viewpoint_classes(comparison), []
    for row in _worst(np.where(np.isfinite(steps), steps, 0), WORST_ANIMALS):
        view = _close_up(comparison, row, Detections.of(comparison.truth.boxes_xywh[row]), "")
        caption = f"{_file_name(comparison, row)}: {VIEWPOINTS[true[row]]}, taken for {VIEWPOINTS[predicted[row]]}"
        pictures.append(inline(view, caption))
    return pictures


def heat_maps(comparison: Comparison, heat_map: Callable[[Pixels], Floats]) -> list[Picture]:
    """Mostly of images with an animal, and of a few without."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(comparison.is_countable))
    has_animal = np.isin(shuffled, comparison.truth_images)
    empty = shuffled[~has_animal][:EMPTY_HEAT_MAPS]
    pictures = []
    for place in (*shuffled[has_animal][: HEAT_MAPS - len(empty)], *empty):
        image = comparison.data.images[place]
        pixels = read_photo(image.path)
        grey = draw_view(pixels, Detections.of(), None, HEAT_MAP_PX).mean(axis=2, keepdims=True)
        heat = cv2.resize(heat_map(pixels).astype(np.float32), grey.shape[1::-1], interpolation=cv2.INTER_AREA)
        colours = cv2.applyColorMap((heat.clip(0, 1) * 255).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
        blended = (1 - HEAT_OPACITY) * grey + HEAT_OPACITY * colours
        pictures.append(inline(blended.astype(np.uint8), f"{image.file_name}: peak {heat.max():.2f}"))
    return pictures


def _worst(mistakes: Ints | Floats, count: int) -> list[int]:
    return np.argsort(-mistakes, kind="stable")[: min(count, np.count_nonzero(mistakes))].tolist()


def _marked_frame(comparison: Comparison, place: int, threshold: float) -> Pixels:
    truth, found = comparison.truth, comparison.found
    is_counted = (comparison.found_images == place) & (found.scores >= threshold)
    hits, alarms = found[is_counted & comparison.is_hit], found[is_counted & comparison.is_false_alarm]
    missed = truth[(comparison.truth_images == place) & ~truth.is_crowd & (comparison.partners.scores < threshold)]
    has_points = comparison.data.geometry == "point"
    boxed = {FOUND: hits, FALSE_ALARM: alarms} | ({} if has_points else {MISSED: missed})
    pixels = read_photo(comparison.data.images[place].path)
    view = draw_view(
        pixels,
        Detections.of(np.concatenate([animals.boxes_xywh for animals in boxed.values()])),
        None,
        FRAME_PX,
        captions=[
            f"{score:.2f}" if colour == FALSE_ALARM else "" for colour in boxed for score in boxed[colour].scores
        ],
        colours=[colour for colour, animals in boxed.items() for _ in range(len(animals))],
    )
    if has_points:
        for centre in (missed.centres_px * FRAME_PX / max(pixels.shape[:2])).astype(int).tolist():
            cv2.circle(view, centre, RING_PX, MISSED, 2, cv2.LINE_AA)
    return view


def _close_up(comparison: Comparison, row: int, drawn: Detections, caption: str, is_truth: bool = False) -> Pixels:
    """`drawn`, in the window around that row of the truth."""
    image = comparison.data.images[comparison.truth_images[row]]
    window, skeleton = square_around(comparison.truth.boxes_xywh[row].tolist(), image.size_px), comparison.data.skeleton
    pixels = read_photo(image.path)
    return draw_view(
        pixels, drawn, skeleton, CLOSE_UP_PX, window, captions=[caption], colours=[FOUND], is_truth=is_truth
    )


def _file_name(comparison: Comparison, row: int) -> str:
    return comparison.data.images[comparison.truth_images[row]].file_name
