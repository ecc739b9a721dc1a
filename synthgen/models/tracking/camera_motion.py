"""How the background moves from one frame to the next."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from synthgen.core.arrays import Floats, Pixels

WORKING_PX = 640
COARSE_PX = 128  # at this size a small turn or climb still looks like a shift
CORNERS, MIN_CORNERS = 400, 12
# In working pixels: how far from its start a corner may land when followed there and back, and from the fit.
ROUND_TRIP_PX, FIT_PX = 1.0, 1.0


class CameraMotion:
    """Call it with each frame in turn, and the boxes (x, y, width, height) of the animals in it.

    It gives the 3 x 3 affine transform from the last frame's pixels to this one's, or the identity where the
    background has too little texture to tell.
    """

    def __init__(self) -> None:
        self._grey: np.ndarray | None = None
        self._corners: np.ndarray | None = None

    def __call__(self, image_rgb: Pixels, boxes_xywh: ArrayLike = ()) -> Floats:
        size_px = np.array(image_rgb.shape[1::-1])
        small_px = np.maximum(1, np.round(size_px * min(1, WORKING_PX / size_px.max()))).astype(int)
        zoom = small_px / size_px
        grey = cv2.resize(cv2.cvtColor(image_rgb, cv2.COLOR_RGB2GRAY), small_px.tolist(), interpolation=cv2.INTER_AREA)
        motion: Floats = np.eye(3)
        if self._grey is not None and self._corners is not None and self._grey.shape == grey.shape:
            motion = _fitted(self._grey, grey, self._corners)
        # Stripes are the best corners in a picture, and they move with the animal.
        background = np.full_like(grey, 255)
        for x, y, width, height in np.reshape(boxes_xywh, (-1, 4)) * np.tile(zoom, 2):
            cv2.rectangle(background, (int(x) - 3, int(y) - 3), (int(x + width) + 3, int(y + height) + 3), (0,), -1)
        self._grey = grey
        self._corners = cv2.goodFeaturesToTrack(grey, CORNERS, 0.005, max(grey.shape) / 40, mask=background)
        # OpenCV puts pixel centres at integers.
        small_from_image = np.array([[zoom[0], 0, -0.5], [0, zoom[1], -0.5], [0, 0, 1]])
        return np.linalg.inv(small_from_image) @ motion @ small_from_image


def _fitted(before: np.ndarray, after: np.ndarray, corners: np.ndarray) -> Floats:
    if len(corners) < MIN_CORNERS:
        return np.eye(3)
    # Optical flow loses fine ground texture in a fast pan, unless it starts from the overall shift. That shift may be
    # an animal's, so no shift is tried too.
    fits = [_fit(before, after, corners, _overall_shift(before, after))]
    if fits[0][0] < len(corners) / 2:
        fits.append(_fit(before, after, corners, np.zeros(2, np.float32)))
    return max(fits, key=lambda fit: fit[0])[1]


def _overall_shift(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    size = COARSE_PX, COARSE_PX
    old, new = (cv2.resize(grey, size, interpolation=cv2.INTER_AREA).astype(np.float32) for grey in (before, after))
    shift, _ = cv2.phaseCorrelate(old - old.mean(), new - new.mean(), cv2.createHanningWindow(size, cv2.CV_32F))
    return (np.multiply(shift, before.shape[::-1]) / COARSE_PX).astype(np.float32)


def _fit(before: np.ndarray, after: np.ndarray, corners: np.ndarray, shift: np.ndarray) -> tuple[int, Floats]:
    """How many corners agree on one transform, and that transform."""
    there, found = _followed(before, after, corners, corners + shift)
    back, returned = _followed(after, before, there, there - shift)
    sure = found & returned & (np.linalg.norm(back - corners, axis=2).ravel() < ROUND_TRIP_PX)
    if sure.sum() < MIN_CORNERS:
        return 0, np.eye(3)
    affine, fits = cv2.estimateAffine2D(corners[sure], there[sure], ransacReprojThreshold=FIT_PX)
    if affine is None or fits.sum() < MIN_CORNERS or not 0.5 < np.linalg.det(affine[:, :2]) < 2:
        return 0, np.eye(3)
    return int(fits.sum()), np.vstack([affine, [0, 0, 1]])


def _followed(before: np.ndarray, after: np.ndarray, points: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, ...]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, guess, flags=cv2.OPTFLOW_USE_INITIAL_FLOW)
    return moved, found.ravel() > 0
