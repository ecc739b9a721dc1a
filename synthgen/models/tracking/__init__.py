"""Following animals through footage: linking, the camera's motion, and poses and strides along tracks."""

from synthgen.models.tracking.follow import track_animals, track_frames

__all__ = ["track_animals", "track_frames"]
