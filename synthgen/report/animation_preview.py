"""The pictures of `synthgen animate`: the video beside the fitted rig, as the camera saw it and from another side."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from synthgen.animals.dots import spread_dots
from synthgen.core.arrays import Floats, Pixels
from synthgen.core.detections import Detections
from synthgen.core.skeleton import Skeleton
from synthgen.report.overlay import draw_view
from synthgen.rigging.dotted_view import PAPER, dotted_view, in_picture
from synthgen.rigging.fit import Fit

SIDE_PX, DOTS = 360, 120_000
# A quarter turn away, the depth that the lifter had to infer lies across the picture.
OTHER_TURN_DEG, OTHER_ELEVATION_DEG = 90, 12
FRAMING_POSES = 30
MARKS, MARK_COLOUR = 4, (150, 148, 140)  # from the middle of a view to its edge


def side_by_side(
    filmed: Iterable[tuple[Pixels, Detections]], skeleton: Skeleton | None, fit: Fit, cameras_deg: Floats
) -> Iterator[Pixels]:
    """For each frame with what was found in it, the fit then, and the camera's azimuth and elevation.

    The views go along with the rig, over marks that stay on the ground.
    """
    animal, bones, path_m = fit.joints.animal, fit.bones(), fit.places_m * [1, 1, 0]
    dots, sampled = spread_dots(animal.mesh, DOTS), slice(None, None, len(bones) // FRAMING_POSES + 1)
    swept_m = np.vstack(
        [animal.skin(pose)[::10] - at_m for pose, at_m in zip(bones[sampled], path_m[sampled], strict=True)]
    )
    # A sphere, so that the rig keeps its size and place however the view turns.
    centre_m = (swept_m.min(axis=0) + swept_m.max(axis=0)) / 2
    directions = np.random.default_rng(0).standard_normal((4000, 3))
    radius_m = 0.9 * np.linalg.norm(swept_m - centre_m, axis=1).max()
    sphere_m = centre_m + radius_m * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    spacing_m = radius_m / MARKS
    grid = np.mgrid[-2 * MARKS : 2 * MARKS + 1, -2 * MARKS : 2 * MARKS + 1, :1].reshape(3, -1).T
    for (pixels, found), pose, at_m, (azimuth_deg, elevation_deg) in zip(
        filmed, bones, path_m, cameras_deg, strict=False
    ):
        height, width = pixels.shape[:2]
        video = draw_view(pixels, found, skeleton, round(SIDE_PX * max(width / height, 1)))[:SIDE_PX]
        vertices_m, marks_m, views = animal.skin(pose), spacing_m * (grid + np.round(at_m / spacing_m)), []
        for angles_deg in ((azimuth_deg, elevation_deg), (azimuth_deg + OTHER_TURN_DEG, OTHER_ELEVATION_DEG)):
            framing = sphere_m + at_m, (SIDE_PX, len(video)), angles_deg
            view = np.asarray(dotted_view(animal, dots, vertices_m, *framing, [], ()))
            views.append(_over_marks(view, in_picture(marks_m, *framing)))
        yield np.hstack([video, *views])


def _over_marks(view: Pixels, marks_px: Floats) -> Pixels:
    ground = view.copy()
    for x, y, _ in marks_px.astype(int).tolist():
        cv2.circle(ground, (x, y), 1, MARK_COLOUR, cv2.FILLED)
    return np.where((view == PAPER).all(axis=-1, keepdims=True), ground, view)
