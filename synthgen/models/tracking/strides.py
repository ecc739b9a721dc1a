"""Strides, from a track's keypoints alone.

Feet are measured against the animal's own trunk, along the way that it faces. A stride and a body are then
foreshortened alike, and the camera's motion does not matter.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np

from synthgen.core.arrays import Bools, Floats, normalised
from synthgen.core.detections import MIN_POSED_PX
from synthgen.core.skeleton import LEGS, POINT, Skeleton
from synthgen.core.stick_figure import PAWS, TRUNK
from synthgen.dataset.track_tables import Stride, TrackedFrame
from synthgen.models.tracking.footing import Footing, find_footing
from synthgen.models.tracking.stream import blocks_of_time
from synthgen.models.tracking.trails import MIN_CONFIDENCE, Trail, smoothed, trails_of

NOSE, TAIL_BASE = POINT["nose"], POINT["tail_base"]
STEADY_S = 0.5  # the time over which a body's size and direction are averaged
LONGEST_S = 3.5
SLOWEST_FPS = 6.0
MIN_FRAMES, MIN_DUTY_FRAMES = 5, 8  # in a stride
MIN_SEEN_SHARE = 0.7  # of its frames
MIN_SPAN = 0.22  # from the hind to the front feet, as a share of the box's length; less is a view from an end
MAX_MISMATCH = 0.2  # between a stride's duration and those of the other feet
# How well a body's length is known, as a share of how far its nose may be above or below its tail.
LENGTH_ERROR = 0.1


def can_measure_strides(skeleton: Skeleton) -> bool:
    return {name for name, point in POINT.items() if point in (*PAWS, NOSE, TAIL_BASE)} <= set(skeleton.names)


def why_no_stride(frames_per_s: float, has_pose: bool) -> str:
    if not has_pose:
        return f"the animal is under {MIN_POSED_PX} px, so its feet are not seen"
    if frames_per_s < SLOWEST_FPS:
        return f"strides need {SLOWEST_FPS:g} frames a second"
    return "no foot was seen to land twice"


def noting_strides(
    frames: Iterable[TrackedFrame], skeleton: Skeleton, frames_per_s: float, note: Callable[[Stride], None]
) -> Iterator[TrackedFrame]:
    """The same frames. `note` is given each stride, in the order of their footfalls."""
    for block, own in blocks_of_time(frames, frames_per_s):
        start_s = block[own.start].time_s if own.start else -np.inf
        stop_s = block[own.stop].time_s if own.stop < len(block) else np.inf
        strides = [stride for trail in trails_of(block) for stride in strides_of(trail, skeleton, frames_per_s)]
        for stride in sorted(strides, key=lambda stride: stride.footfall_s):
            if start_s <= stride.footfall_s < stop_s:
                note(stride)
        yield from block[own]


def strides_of(trail: Trail, skeleton: Skeleton, frames_per_s: float) -> list[Stride]:
    times_s = trail.even_times_s(frames_per_s)
    points_px = trail.points_at(times_s, skeleton)
    seen, places_px = points_px[..., 2] >= MIN_CONFIDENCE, points_px[..., :2]
    trunk = [point for point in TRUNK if seen[:, point].any()]
    if frames_per_s < SLOWEST_FPS or not (trunk and seen[:, PAWS].any(axis=0).all()):
        return []

    def steady(values: Floats) -> Floats:
        return smoothed(values, STEADY_S * frames_per_s)

    boxes_px = steady(trail.at(times_s, trail.lengths_px[:, None]))
    paws = (places_px[:, PAWS] - places_px[:, trunk].mean(axis=1, keepdims=True)) / boxes_px[..., None]
    spans, ups = steady(paws[:, :2].mean(axis=1) - paws[:, 2:].mean(axis=1)), -steady(paws.mean(axis=1))
    forwards = normalised(spans)
    footing = find_footing(np.einsum("tfi,ti->tf", paws, forwards), frames_per_s, seen[:, PAWS])
    bodies = _body_lengths(steady((places_px[:, NOSE] - places_px[:, TAIL_BASE]) / boxes_px), forwards, ups)

    strides = []
    for foot, swings in enumerate(footing.swings):
        for (_, lands), (lifts, lands_again) in pairwise(swings.tolist()):
            frames = lands_again - lands
            if not 0 < frames <= LONGEST_S * frames_per_s:
                continue
            during = slice(int(lands), int(lands_again) + 1)
            stride = Stride(
                trail.track_id,
                LEGS[foot],
                footfall_s=times_s[0] + lands / frames_per_s,
                duration_s=frames / frames_per_s,
                length=float(footing.speeds[during].mean() * frames / frames_per_s / bodies[during].mean()),
                duty_factor=(lifts - lands) / frames,
            )
            shares = seen[during].mean(axis=0)
            stride = _supported(stride, frames, shares, np.linalg.norm(spans[during], axis=1).mean())
            if stride.duration_s and not _all_step(footing, shares[PAWS] >= MIN_SEEN_SHARE, lands, lands_again):
                stride = _emptied(stride, "another foot takes no step meanwhile")
            strides.append(stride)
    return [_if_in_step(stride, strides) for stride in strides]


def _body_lengths(bodies: Floats, forwards: Floats, ups: Floats) -> Floats:
    """How much of the line from tail to nose (T, 2) is length. Seen from above, a raised head would add to it."""
    sideways = forwards @ [[0, 1], [-1, 0]]
    across, up_across = (bodies * sideways).sum(axis=1), (ups * sideways).sum(axis=1)
    raised = across * up_across / (up_across**2 + LENGTH_ERROR**2)
    return ((bodies - raised[:, None] * ups) * forwards).sum(axis=1).clip(MIN_SPAN)


def _supported(stride: Stride, frames: float, seen_shares: Floats, span: float) -> Stride:
    """Without the measures that the video cannot support."""
    if seen_shares[PAWS[LEGS.index(stride.foot)]] < MIN_SEEN_SHARE:
        return _emptied(stride, "the foot is often hidden")
    if frames < MIN_FRAMES:
        return _emptied(stride, f"a stride needs {MIN_FRAMES} frames")
    if span < MIN_SPAN:
        return _emptied(stride, "the animal is seen from the front or behind")
    if seen_shares[[NOSE, TAIL_BASE]].min() < MIN_SEEN_SHARE:
        stride = replace(stride, length=None, notes=("the nose or the base of the tail is often hidden",))
    if frames < MIN_DUTY_FRAMES:
        return replace(stride, duty_factor=None, notes=(*stride.notes, f"a duty factor needs {MIN_DUTY_FRAMES} frames"))
    return stride


def _all_step(footing: Footing, is_seen: Bools, start: float, stop: float) -> bool:
    """Whether each foot that is seen passes the middle of a swing between two frames. If not, a point only jumped."""
    margin = MAX_MISMATCH / 2 * (stop - start)
    middles = (swings.clip(0, len(footing.speeds) - 1).mean(axis=1) for swings in compress(footing.swings, is_seen))
    return all(((start - margin < own) & (own < stop + margin)).any() for own in middles)


def _if_in_step(stride: Stride, strides: list[Stride]) -> Stride:
    """All four feet take as long. One that does not has had a step missed or made up, or the gait is changing."""
    if not (duration_s := stride.duration_s):
        return stride
    others_s = [
        other.duration_s
        for other in strides
        if other.duration_s and other.foot != stride.foot and abs(other.footfall_s - stride.footfall_s) < duration_s
    ]
    if others_s and abs(duration_s / np.median(others_s) - 1) > MAX_MISMATCH:
        return _emptied(stride, "the foot is out of step with the others")
    return stride


def _emptied(stride: Stride, reason: str) -> Stride:
    return Stride(stride.track_id, stride.foot, stride.footfall_s, notes=(reason,))
