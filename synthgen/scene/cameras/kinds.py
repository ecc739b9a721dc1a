"""The table of camera kinds: each one's settings, and the function that adds its views to a scene."""

from collections.abc import Callable
from typing import Any

from synthgen.config import cameras
from synthgen.scene.cameras import aerial, flight, near, studio, survey, trap
from synthgen.scene.cameras.draft import SceneDraft

KINDS: dict[type[cameras.CameraConfig], Callable[[Any, SceneDraft], None]] = {
    cameras.NearCamera: near.film,
    cameras.AerialCamera: aerial.film,
    cameras.FlightCamera: flight.film,
    cameras.StudioCamera: studio.film,
    cameras.TrapCamera: trap.film,
    cameras.SurveyCamera: survey.film,
}
