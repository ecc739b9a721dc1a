"""The settings of each kind of camera."""

import reprlib
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from synthgen.config.values import Amount, Positive, Range, Several, Share
from synthgen.schema import AnyCase, Schema

MAX_VIEWS = 2000

Pitch = Annotated[float, Field(ge=5, le=90)]
FieldOfView = Annotated[float, Field(ge=1, le=130)]
Route = Annotated[Literal["spline", "survey", "orbit", "follow"], AnyCase]
Coefficient = Annotated[float, Field(ge=-1, le=1)]

CAMERAS: dict[str, type["CameraConfig"]] = {}  # by kind; a class that names its kind adds itself


class CameraConfig(Schema):
    films_sequence: ClassVar[bool] = False  # then it decides where the animals are, so a config has only one
    takes_backdrop: ClassVar[bool] = True
    needs_pixels: ClassVar[bool] = True  # to know what hides an animal
    needs_jpeg: ClassVar[bool] = False  # to carry tags

    views: Annotated[int, Field(ge=1, le=MAX_VIEWS)] = 2
    """Pictures a scene."""
    kind: str

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        if not cls.model_fields["kind"].is_required():
            CAMERAS[cls.model_fields["kind"].default] = cls

    @property
    def pictures(self) -> int:
        return self.views

    @property
    def has_flash(self) -> bool:
        return False

    def most_poses(self, animals: int) -> int:
        return animals


class StillCamera(CameraConfig):
    animal_px: Range[Positive] | None = None
    """The longer side, in pixels, of the animal aimed at. It sets the zoom."""
    empty_share: Share = 0.08
    """The share of pictures that show no animal."""


class NearCamera(StillCamera):
    kind: Annotated[Literal["near"], AnyCase] = "near"
    height_m: Range[Positive] = (0.5, 8.0)
    """Above the ground. Eye level is drawn most often."""
    distance: Range[Annotated[float, Field(ge=0.8, le=500)]] = (1.5, 12.0)
    """From the animal, in body lengths."""
    fill: Range[Annotated[float, Field(gt=0, le=1)]] = (0.1, 1.0)
    """The share of the frame's width or height that a whole animal takes, unless `animal_px` is set."""
    portrait_share: Share = 0.15
    """The share of pictures that frame the head. None do when `animal_px` is set."""
    cut_off_share: Share = 0.12
    """The share of pictures in which the frame cuts the animal."""
    facing_share: Share = 0.0
    """The share of pictures taken from where the animal's face shows, as photographers prefer."""


class AerialCamera(StillCamera):
    kind: Annotated[Literal["aerial"], AnyCase] = "aerial"
    altitude_m: Range[Annotated[float, Field(ge=2, le=1000)]] = (10.0, 120.0)
    """Above the ground."""
    pitch_deg: Range[Pitch] = (25.0, 90.0)
    """Below the horizon; 90 is straight down."""
    fov_deg: Range[FieldOfView] = (15.0, 60.0)
    """Horizontal field of view, unless `animal_px` is set."""


class FlightCamera(CameraConfig):
    films_sequence = True
    takes_backdrop = False  # a still photo cannot stand behind a moving camera

    kind: Annotated[Literal["flight"], AnyCase] = "flight"
    views: Annotated[int, Field(ge=1, le=MAX_VIEWS)] = 50
    """Frames of the sequence."""
    fps: Annotated[float, Field(ge=0.1, le=240)] = 10.0
    """Frames a second."""
    route: Annotated[Several[Route], Field(min_length=1)] = Field(default=["spline", "survey", "orbit", "follow"])
    """Each scene takes one: a `spline` over the herd, `survey` strips, an `orbit` round it, or `follow`."""
    altitude_m: Range[Annotated[float, Field(ge=3, le=1000)]] = (30.0, 100.0)
    """Above the ground. The drone climbs over trees."""
    pitch_deg: Range[Pitch] = (50.0, 90.0)
    """Below the horizon; 90 is straight down. An orbit stays under 70."""
    fov_deg: Range[FieldOfView] = (40.0, 70.0)
    """Horizontal field of view."""
    speed_m_s: Range[Amount] = (3.0, 10.0)
    """Over the ground."""
    jitter_deg: Annotated[float, Field(ge=0, le=10)] = 0.3
    """How much the gimbal wobbles."""
    shutter_s: Annotated[float, Field(ge=0, le=0.1)] = 0.0
    """Exposure time, which gives motion blur."""
    readout_s: Annotated[float, Field(ge=0, le=0.1)] = 0.0
    """Time from the top row to the bottom row of a rolling shutter."""
    distortion: tuple[Coefficient, Coefficient, Coefficient, Coefficient, Coefficient] = (0, 0, 0, 0, 0)
    """OpenCV's k1, k2, p1, p2, k3."""

    def most_poses(self, animals: int) -> int:
        return self.views * animals


class StudioCamera(CameraConfig):
    films_sequence = True
    needs_pixels = False

    kind: Annotated[Literal["studio"], AnyCase] = "studio"
    views: Annotated[int, Field(ge=1, le=MAX_VIEWS)] = 12
    """Cameras in the ring. They film one animal, of one of the herds, playing one clip on the spot."""
    frames: Annotated[int, Field(ge=1, le=MAX_VIEWS)] = 16
    """Frames from each camera."""
    fps: Annotated[float, Field(ge=0.1, le=240)] = 24.0
    """Frames a second."""
    distance: Range[Annotated[float, Field(ge=1.2, le=30)]] = (2.0, 6.0)
    """Of each camera from the animal, in body lengths."""
    elevation_deg: Range[Annotated[float, Field(ge=0, le=85)]] = (0.0, 35.0)
    """Of each camera, seen from the animal."""

    @property
    def pictures(self) -> int:
        return self.views * self.frames


class TrapCamera(CameraConfig):
    films_sequence = True
    takes_backdrop = False  # the flash needs the distance of everything that it lights

    kind: Annotated[Literal["trap"], AnyCase] = "trap"
    views: Annotated[int, Field(ge=1, le=MAX_VIEWS)] = 1
    """Camera traps in a scene. Each stays where it is mounted."""
    triggers: Annotated[int, Field(ge=1, le=MAX_VIEWS)] = 3
    """Bursts from each trap. Each shows some animals of one herd, or none."""
    frames: Annotated[int, Field(ge=1, le=100)] = 3
    """Pictures in a burst."""
    interval_s: Annotated[float, Field(ge=0.01, le=10)] = 1.0
    """Between the pictures of a burst. An animal may walk out of view."""
    height_m: Range[Annotated[float, Field(ge=0.1, le=10)]] = (0.4, 1.3)
    """Above the ground."""
    pitch_deg: Range[Annotated[float, Field(ge=-10, le=45)]] = (0.0, 9.0)
    """Below the slope of the ground ahead."""
    fov_deg: Range[FieldOfView] = (38.0, 60.0)
    """Horizontal field of view."""
    distance_m: Range[Annotated[float, Field(ge=0.5, le=40)]] = (2.5, 16.0)
    """Of the animal that sets it off. Small animals come nearer."""
    empty_share: Share = 0.15
    """The share of bursts that no animal set off."""
    edge_share: Share = 0.2
    """The share of animals that the picture's side cuts."""
    close_share: Share = 0.08
    """The share of animals that are against the lens."""
    night_share: Share = 0.55
    """The share of bursts in infrared grey, lit by the flash."""
    night_shutter_s: Range[Annotated[float, Field(ge=0, le=0.25)]] = (0.005, 0.05)
    """Exposure time at night, which blurs animals that move."""
    info_bar_share: Share = 0.85
    """The share of traps that print the time over their pictures."""

    @property
    def pictures(self) -> int:
        return self.views * self.triggers * self.frames

    @property
    def has_flash(self) -> bool:
        return self.night_share > 0

    def most_poses(self, animals: int) -> int:
        return self.pictures * animals

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.edge_share + self.close_share > 1:
            raise ValueError("edge_share and close_share add up to more than 1.")
        return self


class SurveyCamera(CameraConfig):
    films_sequence = True
    takes_backdrop = False
    needs_jpeg = True

    kind: Annotated[Literal["survey"], AnyCase] = "survey"
    views: Annotated[int, Field(ge=1, le=MAX_VIEWS)] = 7
    """Photos in a strip. They look straight down, and their files carry GPS and DJI's tags."""
    strips: Annotated[int, Field(ge=1, le=MAX_VIEWS)] = 5
    """Flown to and fro, round the centre of the world."""
    altitude_m: Annotated[float, Field(ge=20, le=500)] = 40.0
    """Above the ground at the centre. The drone flies level."""
    fov_deg: Annotated[float, Field(ge=10, le=110)] = 70.0
    """Horizontal field of view."""
    overlap: Annotated[float, Field(ge=0, le=0.95)] = 0.7
    """The share of a photo that the next one shows too."""
    side_overlap: Annotated[float, Field(ge=0, le=0.95)] = 0.7
    """The share of a strip that the next one shows too."""
    speed_m_s: Annotated[float, Field(ge=1, le=60)] = 6.0
    """Over the ground."""
    jitter_deg: Annotated[float, Field(ge=0, le=10)] = 0.5
    """How far the gimbal is from where its tags say."""
    gps_error_m: Amount = 3.0
    """The typical error of each photo's position. All photos share a second error as large."""
    compass_error_deg: Amount = 3.0
    """The typical error of a flight's headings."""
    height_error_m: Annotated[float, Field(ge=0, le=5)] = 1.0
    """The typical error of a flight's heights."""
    latitude_deg: Annotated[float, Field(ge=-85, le=85)] = -33.0
    """Each scene lies within 0.2 degrees of this."""
    longitude_deg: Annotated[float, Field(ge=-180, le=180)] = -56.0
    """Each scene lies within 0.2 degrees of this."""

    @property
    def pictures(self) -> int:
        return self.views * self.strips

    def most_poses(self, animals: int) -> int:
        return self.pictures * animals


def _camera_of_its_kind(value: Any) -> Any:
    if isinstance(value, CameraConfig):
        return value
    keys = {str(key).strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else {}
    kind = keys.get("kind")
    if not isinstance(kind, str) or kind.strip().lower() not in CAMERAS:
        raise ValueError(f"`kind` must be one of {', '.join(CAMERAS)}, found {reprlib.repr(kind)}.")
    return CAMERAS[kind.strip().lower()].model_validate(value)


def kinds_that(test: Callable[[type[CameraConfig]], bool]) -> str:
    return " or ".join(f"`{kind}`" for kind, camera in CAMERAS.items() if test(camera))


AnyCamera = Annotated[SerializeAsAny[CameraConfig], BeforeValidator(_camera_of_its_kind)]
