"""The pictures of `synthgen animate`: the video beside the fitted rig, as the camera saw it and from another side."""

from collections.abc import Iterable, Iterator

import numpy as np

from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import Floats, Pixels
from synthgen.core.detections import Detections
from synthgen.core.skeleton import Skeleton
from synthgen.report.overlay import draw_view
from synthgen.rigging.contact_sheet import dotted_view
from synthgen.rigging.skin import spread_dots

SIDE_PX, DOTS = 360, 120_000
# A quarter turn away, the depth that the lifter had to infer lies across the picture.
OTHER_TURN_DEG, OTHER_ELEVATION_DEG = 90, 12
FRAMING_POSES = 30


def side_by_side(
    filmed: Iterable[tuple[Pixels, Detections]],
    skeleton: Skeleton | None,
    animal: BakedAnimal,
    bones: Floats,
    cameras_deg: Floats,
) -> Iterator[Pixels]:
    """For each frame with what was found in it, the posed bones (B, 4, 4) and the camera's azimuth and elevation."""
    dots = spread_dots(animal.mesh, DOTS)
    swept_m = np.vstack([animal.skin(pose)[::10] for pose in bones[:: len(bones) // FRAMING_POSES + 1]])
    # A sphere, so that the rig keeps its size and place however the view turns.
    centre_m = (swept_m.min(axis=0) + swept_m.max(axis=0)) / 2
    directions = np.random.default_rng(0).standard_normal((4000, 3))
    radius_m = 0.9 * np.linalg.norm(swept_m - centre_m, axis=1).max()
    framed_m = centre_m + radius_m * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    for (pixels, found), pose, (azimuth_deg, elevation_deg) in zip(filmed, bones, cameras_deg, strict=False):
        height, width = pixels.shape[:2]
        video = draw_view(pixels, found, skeleton, round(SIDE_PX * max(width / height, 1)))[:SIDE_PX]
        vertices_m = animal.skin(pose)
        views = [
            np.asarray(dotted_view(animal, dots, vertices_m, framed_m, (SIDE_PX, len(video)), angles_deg, [], ()))
            for angles_deg in ((azimuth_deg, elevation_deg), (azimuth_deg + OTHER_TURN_DEG, OTHER_ELEVATION_DEG))
        ]
        yield np.hstack([video, *views])
