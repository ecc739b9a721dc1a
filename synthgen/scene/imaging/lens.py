"""Lens distortion, rolling shutter and motion blur, applied to one sharp pinhole render.

Picture, masks and points all go through the same map, so labels match by construction. The camera's own motion is
taken as that of the ground that it aims at, which ignores parallax within one exposure.
"""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage

from synthgen.config.cameras import FlightCamera
from synthgen.core.arrays import Floats, Ints
from synthgen.core.camera import Camera
from synthgen.core.errors import UserError
from synthgen.core.plan import Lens, View
from synthgen.scene.posed import PosedAnimal

GRID_STEP_PX = 8
MAX_BLUR_TAPS = 12
EXACTLY = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-4)


def plan_lens(config: FlightCamera, previous: Camera, camera: Camera, step_s: float, range_m: float) -> Lens | None:
    if not (config.shutter_s or config.readout_s or any(config.distortion)):
        return None
    back = previous.cam_from_world @ np.linalg.inv(camera.cam_from_world)
    down_cam = -camera.cam_from_world[:3, 2]
    homography = back[:3, :3] + np.outer(back[:3, 3], down_cam) / (range_m * down_cam[2])
    drift = (np.eye(3) - camera.intrinsics @ homography @ np.linalg.inv(camera.intrinsics)) / step_s
    lens = Lens(config.distortion, config.shutter_s, config.readout_s, drift)
    corners_px = np.array([(0, 0), (0, 1), (1, 0), (1, 1)], float) * camera.size_px
    if np.abs(_distorted(_undistorted(corners_px, camera, lens), camera, lens) - corners_px).max() > 0.05:
        raise UserError("cameras: this distortion folds the picture's corners over. Weaken it, or narrow fov_deg.")
    return lens


def _undistorted(points_px: Floats, camera: Camera, lens: Lens) -> Floats:
    k = camera.intrinsics
    points = np.asarray(points_px, float).reshape(-1, 1, 2)
    undistorted = cv2.undistortPointsIter(points, k, np.array(lens.distortion, float), np.eye(3), k, EXACTLY)
    return np.asarray(undistorted, float).reshape(points_px.shape)


def _distorted(points_px: Floats, camera: Camera, lens: Lens) -> Floats:
    k1, k2, p1, p2, k3 = lens.distortion
    centre_px = camera.intrinsics[:2, 2]
    x, y = np.moveaxis((points_px - centre_px) / camera.focal_px, -1, 0)
    r2 = x**2 + y**2
    radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3))
    moved = x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x**2), y * radial + p1 * (r2 + 2 * y**2) + 2 * p2 * x * y
    return centre_px + camera.focal_px * np.stack(moved, axis=-1)


def _flow_px_s(points_px: Floats, lens: Lens) -> Floats:
    rates = points_px @ lens.drift_per_s[:, :2].T + lens.drift_per_s[:, 2]
    return rates[..., :2] - points_px * rates[..., 2:]


def _row_times_s(points_px: Floats, camera: Camera, lens: Lens) -> Floats:
    return (points_px[..., 1:] / camera.size_px[1] - 0.5).clip(-0.6, 0.6) * lens.readout_s


def project(view: View, points_world_m: Floats) -> Floats:
    """Where points land in the finished picture."""
    return through(view, view.camera.project(points_world_m))


def through(view: View, pinhole_px: Floats) -> Floats:
    if view.lens is None:
        return pinhole_px
    # Far outside the frame the polynomial folds back, and would bring points in again.
    rendered = camera_to_render(view)
    margin_px = (rendered.intrinsics - view.camera.intrinsics)[:2, 2]
    beyond_px = pinhole_px - pinhole_px.clip(-margin_px, view.camera.size_px + margin_px)
    drifted_px = pinhole_px = pinhole_px - beyond_px
    for _ in range(4 if view.lens.readout_s else 0):  # the time of a point depends on the row where it lands
        times_s = _row_times_s(_distorted(drifted_px, view.camera, view.lens), view.camera, view.lens)
        drifted_px = pinhole_px + times_s * _flow_px_s(drifted_px, view.lens)
    return _distorted(drifted_px, view.camera, view.lens) + beyond_px


def _sources_px(view: View, points_px: Floats) -> Floats:
    """The inverse of `project`: from the finished picture to the pinhole's."""
    assert view.lens
    drifted_px = _undistorted(points_px, view.camera, view.lens)
    return drifted_px - _row_times_s(points_px, view.camera, view.lens) * _flow_px_s(drifted_px, view.lens)


def camera_to_render(view: View) -> Camera:
    """The pinhole, with a margin that holds all that the lens draws in."""
    camera = view.camera
    if view.lens is None:
        return camera
    border_px = np.array([(x, y) for x in (0, 0.5, 1) for y in (0, 0.5, 1)]) * camera.size_px
    middle_px = np.divide(camera.size_px, 2)
    beyond_px = np.abs(_sources_px(view, border_px) - middle_px).max(axis=0) - middle_px
    x_px, y_px = (8 * np.ceil((beyond_px + 2) / 8)).clip(0, camera.size_px).astype(int).tolist()
    size_px = camera.size_px[0] + 2 * x_px, camera.size_px[1] + 2 * y_px
    return Camera(camera.intrinsics + np.array([[0, 0, x_px], [0, 0, y_px], [0, 0, 0]]), camera.cam_from_world, size_px)


def at_row_time(view: View, animal: PosedAnimal) -> PosedAnimal:
    """A moving animal, with each point where it is when its row is read."""
    lens = view.lens
    if lens is None or not lens.readout_s or not animal.pose.speed_m_s:
        return animal

    def moved(points_m: Floats) -> Floats:
        return points_m + np.nan_to_num(_row_times_s(project(view, points_m), view.camera, lens)) * animal.velocity_m_s

    return replace(
        animal, vertices_world_m=moved(animal.vertices_world_m), keypoints_world_m=moved(animal.keypoints_world_m)
    )


def pixel_map(view: View) -> Floats:
    """For `cv2.remap`: where each finished pixel lies in the render of `camera_to_render`."""
    width, height = view.camera.size_px
    # The map is smooth, so it is solved on a coarse grid that reaches one cell past the frame.
    columns, rows = (GRID_STEP_PX * (np.arange(side // GRID_STEP_PX + 3) - 0.5) for side in (width, height))
    coarse_px = _sources_px(view, np.stack(np.meshgrid(columns, rows), axis=-1))
    coarse_px += (camera_to_render(view).intrinsics - view.camera.intrinsics)[:2, 2] - 0.5
    fine_px = cv2.resize(coarse_px.astype(np.float32), None, fx=GRID_STEP_PX, fy=GRID_STEP_PX)
    return np.ascontiguousarray(fine_px[GRID_STEP_PX:, GRID_STEP_PX:][:height, :width], np.float32)


def _taps(length_px: float) -> Floats:
    """Moments of an exposure, from -0.5 to 0.5, about a pixel of travel apart."""
    count = int(np.clip(np.ceil(1.5 * length_px), 1, MAX_BLUR_TAPS))
    return (np.arange(count) + 0.5) / count - 0.5


def blurred(view: View, colour: Floats, ids: Ints, animals: Mapping[int, PosedAnimal]) -> Floats:
    """The render of `camera_to_render`, over the exposure. Each animal is smeared as a whole along its own path."""
    if view.lens is None or not view.lens.shutter_s:
        return colour
    lens, camera = view.lens, camera_to_render(view)
    margin_px = (camera.intrinsics - view.camera.intrinsics)[:2, 2]
    shift = np.array([[1, 0, margin_px[0] - 0.5], [0, 1, margin_px[1] - 0.5], [0, 0, 1]])
    drift = lens.shutter_s * shift @ lens.drift_per_s @ np.linalg.inv(shift)
    corners_px = np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * view.camera.size_px
    taps = _taps(lens.shutter_s * np.linalg.norm(_flow_px_s(corners_px, lens), axis=1).max())
    smeared = sum(
        cv2.warpPerspective(colour, np.eye(3) + tap * drift, camera.size_px, borderMode=cv2.BORDER_REPLICATE)
        / len(taps)
        for tap in taps.tolist()
    )
    assert isinstance(smeared, np.ndarray)
    for track_id, window in enumerate(ndimage.find_objects(ids), start=1):
        if window and animals[track_id].pose.speed_m_s:
            animal = animals[track_id]
            start_px, end_px = view.camera.project(animal.centre_m + np.outer([0, lens.shutter_s], animal.velocity_m_s))
            travel_px = np.nan_to_num(end_px - start_px + lens.shutter_s * _flow_px_s(start_px, lens))
            _smear_animal(smeared, colour, ids, track_id, window, travel_px)
    return smeared


def _smear_animal(
    picture: Floats, sharp: Floats, ids: Ints, track_id: int, window: tuple[slice, ...], travel_px: Floats
) -> None:
    """In place. Whatever the animal uncovers is filled from its surroundings."""
    pad = int(np.abs(travel_px).max()) + 3
    padded = tuple(slice(max(side.start - pad, 0), side.stop + pad) for side in window)
    own = (ids[padded] == track_id).astype(np.float32)
    nearest = ndimage.distance_transform_edt(
        cv2.dilate(own, np.ones((3, 3))), return_distances=False, return_indices=True
    )
    behind = picture[padded][tuple(nearest)]
    layer = np.dstack([sharp[padded] * own[..., None], own])
    moves = [np.column_stack([np.eye(2), tap * travel_px]) for tap in _taps(float(np.hypot(*travel_px)))]
    layer = np.mean([cv2.warpAffine(layer, move, own.shape[::-1]) for move in moves], axis=0)
    picture[padded] = layer[..., :-1] + (1 - layer[..., -1:]) * behind
