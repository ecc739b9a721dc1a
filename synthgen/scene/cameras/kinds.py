"""The table of camera kinds: each one's settings, and the function that adds its views to a scene."""

from collections.abc import Callable
from typing import Any

from synthgen import config
from synthgen.scene.cameras import aerial, flight, near, studio, survey, trap
from synthgen.scene.cameras.draft import SceneDraft

KINDS: dict[type[config.CameraConfig], Callable[[Any, SceneDraft], None]] = {
    config.NearCamera: near.film,
    config.AerialCamera: aerial.film,
    config.FlightCamera: flight.film,
    config.StudioCamera: studio.film,
    config.TrapCamera: trap.film,
    config.SurveyCamera: survey.film,
}
