"""Dividing labelled images, so that no held-out image has a twin among those that are trained on."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

import numpy as np
import scipy

from synthgen.core.arrays import Floats
from synthgen.dataset.labels import LabelledData, LabelledImage
from synthgen.media.metadata import read_capture
from synthgen.media.photos import UnreadablePhoto
from synthgen.media.thumbnails import read_thumbnail

BURST_GAP_S = 60.0  # camera traps rearm, and survey drones turn, in less
SAME_PLACE_M = 50.0  # about half the ground that a survey photo covers
EARTH_RADIUS_M = 6_371_000.0
SAME_PICTURE_CORRELATION = 0.95  # of two grey thumbnails
MIN_SHARE_OF_WANTED = 0.25
COMPARED_AT_ONCE = 256

Twins = Iterator[tuple[int, int]]  # indices of images


def split_off(data: LabelledData, share: float, seed: int) -> tuple[LabelledData, LabelledData]:
    """The rest, and about `share` of the images in whole groups. Of a single video or flight, its end is split off."""
    images = data.images
    wanted = min(math.ceil(share * len(images)), len(images) - 1)
    taken: set[int] = set()
    if wanted > 0:
        groups, is_one_sequence = _groups(data, wanted)
        shuffled = [groups[index] for index in np.random.default_rng(seed).permutation(len(groups))]
        for group in (sorted(groups, key=max, reverse=True) if is_one_sequence else shuffled)[:-1]:
            if abs(len(taken) + len(group) - wanted) < abs(len(taken) - wanted):
                taken |= group
        taken = taken or min(groups, key=len)
    rest = data.with_images(image for index, image in enumerate(images) if index not in taken)
    return rest, data.with_images(images[index] for index in sorted(taken))


def share_of(data: LabelledData, share: float, seed: int) -> LabelledData:
    """Images at random, at least one. With one seed, a smaller share is part of a larger."""
    chosen = np.random.default_rng(seed).permutation(len(data.images))[: max(1, round(share * len(data.images)))]
    return data.with_images(data.images[index] for index in sorted(chosen))


def _groups(data: LabelledData, wanted: int) -> tuple[list[set[int]], bool]:
    """Images that give each other away, and whether they are all one video or flight.

    A kind of likeness that would leave nothing to hold out is passed over, such as the place of the only camera trap,
    so that its bursts are still kept whole.
    """
    count = len(data.images)
    sequences = [str(image.attributes["seq_id"]) if "seq_id" in image.attributes else None for image in data.images]
    # Each kind, with the fewest images that it must leave outside its largest group.
    kinds = [(_same_name([image.group for image in data.images]), 1.0), (_same_name(sequences), 1.0)]
    if not data.rendered:
        times_s, places_m, thumbnails = zip(*map(_traces, data.images), strict=True)
        inferred = _same_burst(times_s), _same_picture(thumbnails), _same_place(places_m)
        kinds += [(twins, MIN_SHARE_OF_WANTED * wanted) for twins in inferred]
    kept: list[tuple[int, int]] = []
    are_all_alike = False
    for twins, fewest in kinds:
        wider = [*kept, *twins]
        if len(wider) == len(kept) or count - max(map(len, _joined(count, wider))) >= fewest:
            kept = wider
        else:
            are_all_alike = True
    groups = _joined(count, kept)
    # In a sequence, a frame that resembles no other still lies between its neighbours.
    return groups, are_all_alike and sum(len(group) == 1 for group in groups) > count / 2


def _joined(count: int, twins: list[tuple[int, int]]) -> list[set[int]]:
    groups = scipy.cluster.hierarchy.DisjointSet(range(count))
    for first, second in twins:
        groups.merge(first, second)
    return groups.subsets()


def _traces(image: LabelledImage) -> tuple[float | None, Floats | None, Floats | None]:
    """When and where it was taken, and how it looks."""
    time_s = place_m = thumbnail = None
    with suppress(UnreadablePhoto):  # it is named when its pixels are wanted
        capture = read_capture(image.path)
        with suppress(ValueError):
            time = datetime.fromisoformat(str(image.attributes.get("datetime") or capture.time))
            time_s = (time.replace(tzinfo=None) - datetime.min).total_seconds()
        if capture.latitude_deg is not None and capture.longitude_deg is not None:
            north, east = np.radians([capture.latitude_deg, capture.longitude_deg])
            place_m = EARTH_RADIUS_M * np.array(
                [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
            )
    if (small := read_thumbnail(image.path)) is not None:
        contrast = small.ravel() - small.mean()
        if contrast.any():
            thumbnail = (contrast / np.linalg.norm(contrast)).astype(np.float32)
    return time_s, place_m, thumbnail


def _same_name(names: Sequence[str | None]) -> Twins:
    members = defaultdict(list)
    for index, name in enumerate(names):
        if name is not None:
            members[name].append(index)
    return (pair for indices in members.values() for pair in pairwise(indices))


def _same_burst(times_s: Sequence[float | None]) -> Twins:
    timed = sorted((time_s, index) for index, time_s in enumerate(times_s) if time_s is not None)
    return ((first, second) for (start_s, first), (end_s, second) in pairwise(timed) if end_s - start_s <= BURST_GAP_S)


def _same_place(places_m: Sequence[Floats | None]) -> Twins:
    # A fixed camera gives thousands of photos one place, whose pairs would be millions.
    first_at: dict[tuple[float, ...], int] = {}
    for index, place_m in enumerate(places_m):
        if place_m is not None:
            yield first_at.setdefault(tuple(place_m.round(-1)), index), index
    if first_at:
        indices = list(first_at.values())
        pairs = scipy.spatial.KDTree(list(first_at)).query_pairs(SAME_PLACE_M)
        yield from ((indices[a], indices[b]) for a, b in pairs)


def _same_picture(thumbnails: Sequence[Floats | None]) -> Twins:
    """Each picture and the earlier one that is most like it, if they are nearly the same."""
    indices = [index for index, thumbnail in enumerate(thumbnails) if thumbnail is not None]
    rows = np.array([thumbnails[index] for index in indices])
    for start in range(0, len(rows), COMPARED_AT_ONCE):
        end = start + COMPARED_AT_ONCE
        correlations = np.tril(rows[start:end] @ rows[:end].T, start - 1)
        for row in np.flatnonzero(correlations.max(axis=1) >= SAME_PICTURE_CORRELATION):
            yield indices[start + row], indices[correlations[row].argmax()]
