"""Following animals through footage: linking, the camera's motion, and smoothing along tracks."""

from synthgen.models.tracking.follow import track_animals

__all__ = ["track_animals"]
