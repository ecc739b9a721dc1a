"""Spots on the ground that can be found again in a neighbouring photo. They are stored with its detections."""

import base64

import cv2
import numpy as np

from synthgen.core.arrays import Floats, Ints, Pixels

WORKING_PX = 640
COUNT = 700
CONTRAST_WINDOW_PX = (31, 31)
FAINTEST_CONTRAST = 2.0  # in grey levels; less is the sensor's noise
LANDMARK = np.dtype([("point_px", "<f4", 2), ("descriptor", "u1", 32)])


def find_landmarks(pixels: Pixels) -> np.ndarray:
    """AKAZE features, which match however wrong the compass is, and where the finest detail of the grass differs."""
    size_px = np.array(pixels.shape[1::-1])
    small_px = np.maximum(np.round(size_px * WORKING_PX / size_px.max()), 1).astype(int)
    # Averaging every pixel of a large photo would take longer than all the rest.
    sampled = cv2.resize(pixels, np.minimum(2 * small_px, size_px).tolist())
    grey = cv2.resize(cv2.cvtColor(sampled, cv2.COLOR_RGB2GRAY), small_px.tolist(), interpolation=cv2.INTER_AREA)
    # With equal contrast everywhere, bare grass gets as many as a tree, which stands above the ground and misleads.
    detail = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1.0) - cv2.blur(grey, CONTRAST_WINDOW_PX)
    contrast = np.sqrt(cv2.blur(detail**2, CONTRAST_WINDOW_PX) + FAINTEST_CONTRAST**2)
    evened = (128 + 48 * detail / contrast).clip(0, 255).astype(np.uint8)
    akaze = cv2.AKAZE.create(descriptor_size=256, threshold=1e-4, nOctaves=3, nOctaveLayers=2, max_points=COUNT)
    points, descriptors = akaze.detectAndCompute(evened, None)
    landmarks = np.zeros(len(points), LANDMARK)
    if points:
        landmarks["point_px"] = (np.array([point.pt for point in points]) + 0.5) * size_px / small_px
        landmarks["descriptor"] = descriptors
    return landmarks


def outside(landmarks: np.ndarray, corners_px: Floats) -> np.ndarray:
    """Without those in any of these boxes. A herd that walks together would pass for the ground."""
    points_px = landmarks["point_px"][:, None]
    is_inside = np.asarray(((points_px >= corners_px[:, :2]) & (points_px <= corners_px[:, 2:])).all(axis=2))
    return landmarks[~is_inside.any(axis=1)]


def alike(first: np.ndarray, second: np.ndarray) -> tuple[Ints, Ints]:
    """The rows of those that look more like each other than like any other. Many are still wrong."""
    if not (len(first) and len(second)):
        return np.zeros(0, int), np.zeros(0, int)
    bits = [np.unpackbits(side["descriptor"], axis=1).astype(np.float32) - 0.5 for side in (first, second)]
    likeness = bits[0] @ bits[1].T
    best = likeness.argmax(axis=1)
    rows = np.flatnonzero(likeness.max(axis=1) == likeness.max(axis=0)[best])
    return rows, best[rows]


def to_text(landmarks: np.ndarray) -> str:
    return base64.b64encode(landmarks.tobytes()).decode()


def from_text(text: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), LANDMARK)
