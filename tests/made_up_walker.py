"""A stick animal, 2 m from nose to tail, whose strides are known exactly."""

import numpy as np

from synthgen.core.camera import look_along
from synthgen.core.detections import Detections
from synthgen.core.skeleton import LEGS, POINT
from synthgen.dataset.track_tables import TrackedFrame

LENGTH_M, STRIDE_M, STRIDE_S, DUTY = 2.0, 1.3, 1.2, 0.64
FOOTFALLS = dict(zip(LEGS, (0.25, 0.75, 0, 0.5), strict=True))
SPINE = {"tail_end": (-0.9, 0.7), "tail_base": (-0.7, 1.3), "back_end": (-0.5, 1.35), "body_middle": (0, 1.3)}
SPINE |= {"back_front": (0.5, 1.35), "neck_start": (0.65, 1.3), "neck_end": (0.95, 1.7), "nose": (1.3, 1.6)}


def walking(times_s, stride_s=STRIDE_S):
    """Its joints (T, 27, 3) as it goes along +X."""
    joints = np.tile([1.05, 0, 1.85], (len(times_s), len(POINT), 1))
    for name, point in POINT.items():
        joints[:, point, 1] = 0.15 * (("left" in name) - ("right" in name))
        joints[:, point, ::2] = SPINE.get(name, joints[0, point, ::2])
    for leg, footfall in FOOTFALLS.items():
        phases = (times_s / stride_s - footfall) % 1
        swung = ((phases - DUTY) / (1 - DUTY)).clip(0)
        reach_m = STRIDE_M * (DUTY / 2 - phases + swung**2 * (3 - 2 * swung))
        for joint, share, height_m in (("thigh", 0.1, 0.9), ("knee", 0.5, 0.45), ("paw", 1, 0)):
            joints[:, POINT[f"{leg}_{joint}"], 0] = (0.5 if "front" in leg else -0.5) + share * reach_m
            joints[:, POINT[f"{leg}_{joint}"], 2] = height_m + share * 0.1 * np.sin(np.pi * swung)
    joints[..., 0] += STRIDE_M / stride_s * times_s[:, None]
    return joints


def camera_at(target_m, azimuth_deg, elevation_deg, distance_m=60):
    """The azimuth is from the animal's nose towards its left."""
    azimuth, elevation = np.radians([azimuth_deg, elevation_deg])
    away = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    return look_along(target_m + distance_m * away, azimuth + np.pi, elevation, 0, 100 * distance_m, (640, 480))


def as_tracked(points_px, times_s, motions=None, **columns):
    """Frames of one animal, from its keypoints (T, 27, 2 or 3) and further columns for each frame."""
    frames = []
    for index, (points, time_s) in enumerate(zip(points_px, times_s, strict=True)):
        box = [*points[:, :2].min(axis=0), *np.ptp(points[:, :2], axis=0)]
        keypoints = points if points.shape[1] == 3 else np.column_stack([points, np.full(len(points), 0.8)])
        further = {name: [values[index]] for name, values in columns.items()}
        animals = Detections.of(box, keypoints=[keypoints], track_ids=1, **further)
        frames.append(TrackedFrame(index + 1, time_s, animals, np.eye(3) if motions is None else motions[index]))
    return frames


def seen_from(joints_m, azimuth_deg=90, elevation_deg=0):
    """By a camera that goes along with it."""
    return np.array([camera_at(joints.mean(axis=0), azimuth_deg, elevation_deg).project(joints) for joints in joints_m])
