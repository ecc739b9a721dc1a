"""The camera model."""

from dataclasses import dataclass

import numpy as np

from synthgen.core.arrays import Floats

NEAR_CLIP_M = 0.05


@dataclass(frozen=True)
class Camera:
    """A pinhole camera in the OpenCV convention: x right, y down, z forward. Pixel (0, 0) covers [0, 1) x [0, 1)."""

    intrinsics: Floats  # (3, 3)
    cam_from_world: Floats  # (4, 4)
    size_px: tuple[int, int]  # width, height

    @property
    def position_m(self) -> Floats:
        return -self.cam_from_world[:3, :3].T @ self.cam_from_world[:3, 3]

    @property
    def focal_px(self) -> float:
        return float(self.intrinsics[0, 0])

    def to_camera(self, points_world_m: Floats) -> Floats:
        return points_world_m @ self.cam_from_world[:3, :3].T + self.cam_from_world[:3, 3]

    def project(self, points_world_m: Floats) -> Floats:
        """Pixel positions (..., 2); NaN behind the camera."""
        points_cam_m = self.to_camera(points_world_m)
        depth_m = np.where(points_cam_m[..., 2:] > NEAR_CLIP_M, points_cam_m[..., 2:], np.nan)
        return (points_cam_m @ self.intrinsics.T)[..., :2] / depth_m

    def sees(self, centres_world_m: Floats, radii_m: Floats | float) -> np.ndarray:
        """Whether each sphere reaches into the view."""
        (fx, _, cx), (_, fy, cy) = self.intrinsics[:2]
        width, height = self.size_px
        inward = np.array([[fx, 0, cx], [-fx, 0, width - cx], [0, fy, cy], [0, -fy, height - cy]])
        inward /= np.linalg.norm(inward, axis=1, keepdims=True)
        return (self.to_camera(centres_world_m) @ inward.T).min(axis=-1) > -np.asarray(radii_m)


def look_along(
    position_m: Floats, yaw_rad: float, pitch_rad: float, roll_rad: float, focal_px: float, size_px: tuple[int, int]
) -> Camera:
    """Yaw turns from world +X towards +Y; pitch is 0 at the horizon and pi / 2 straight down."""
    level = np.array([np.cos(yaw_rad), np.sin(yaw_rad), 0.0])
    forward = np.cos(pitch_rad) * level - np.array([0, 0, np.sin(pitch_rad)])
    right = np.array([level[1], -level[0], 0.0])
    down = np.cross(forward, right)
    cos, sin = np.cos(roll_rad), np.sin(roll_rad)
    cam_from_world = np.eye(4)
    cam_from_world[:3, :3] = [cos * right + sin * down, cos * down - sin * right, forward]
    cam_from_world[:3, 3] = -cam_from_world[:3, :3] @ position_m
    intrinsics = np.array([[focal_px, 0, size_px[0] / 2], [0, focal_px, size_px[1] / 2], [0, 0, 1]])
    return Camera(intrinsics, cam_from_world, size_px)
