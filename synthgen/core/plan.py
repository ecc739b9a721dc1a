"""A plan: plain data that says where everything in one scene is. The world is in metres, with Z up."""

from dataclasses import dataclass

from synthgen.core.arrays import Floats
from synthgen.core.camera import Camera

Colour = tuple[float, float, float]  # linear RGB


@dataclass(frozen=True)
class Pond:
    centre_m: tuple[float, float]
    radius_m: float


@dataclass(frozen=True)
class Ground:
    seed: int
    relief_m: float  # typical height of the swells
    hills_m: float  # and of the hills on the horizon
    ponds: tuple[Pond, ...] = ()
    pattern: str = "grass"
    texture: str | None = None  # a user's texture, by asset hash
    soil_colour: Colour = (0.3, 0.2, 0.1)
    cover_colours: tuple[Colour, ...] = ((0.1, 0.2, 0.05), (0.3, 0.3, 0.1))
    cover: float = 0.7  # the share under plants or snow
    tracks: int = 0
    wetness: float = 0.0
    grass_height_m: float = 0.0
    grass_density: float = 0.0
    bare_patches: int = 0


@dataclass(frozen=True)
class Prop:
    """A tree, bush, rock or piece of clutter."""

    shape: str  # a key of the library's props
    position_m: tuple[float, float]
    yaw_rad: float
    scale: float


@dataclass(frozen=True)
class Sky:
    seed: int
    hdri: str | None  # by asset hash; without one, the sky is generated from the fields below
    sun_azimuth_rad: float
    sun_elevation_rad: float
    overcast: float
    visibility_m: float
    dusk: float = 0.0  # from 0 by day to 1 at the last light


@dataclass(frozen=True)
class Animal:
    """What stays the same about an individual. Its track id is its place in the plan, counted from 1."""

    herd: int
    body: int
    scale: tuple[float, float, float]  # length, width, height
    head_scale: float
    coat_seed: int


@dataclass(frozen=True)
class Bends:
    """Turns added to a clip, in radians. Pitch is positive downward, and yaw to the animal's left."""

    neck_pitch: float = 0.0
    neck_yaw: float = 0.0
    neck_reach: float = 0.0  # a stretch towards the ground, as a share of the height
    head_pitch: float = 0.0
    head_yaw: float = 0.0
    head_roll: float = 0.0
    tail_lift: float = 0.0
    tail_swing: float = 0.0
    ears: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class Moment:
    clip: int
    phase: float


@dataclass(frozen=True)
class Fade(Moment):
    """A clip on its way out."""

    share: float


@dataclass(frozen=True)
class Pose:
    position_m: tuple[float, float]
    heading_rad: float
    behaviour: str  # a clip role
    clip: int
    phase: float
    bends: Bends = Bends()
    fade: Fade | None = None
    footing: Moment | None = None  # a walk that places the hooves, so that stopping and starting move none
    speed_m_s: float = 0.0  # along the heading
    curvature_per_m: float = 0.0  # of its path; positive to the left


@dataclass(frozen=True)
class Exposure:
    """How one picture is developed. None of it moves a pixel, so labels stay exact."""

    seed: int
    stops: float
    white_balance: Colour
    contrast: float
    saturation: float
    focus_m: float
    defocus_px: float  # blur of things at infinity
    softness_px: float
    noise: float
    jpeg_quality: int
    metering: float = 0.7  # how far towards grey it goes, so that snow stays bright and forest dark


@dataclass(frozen=True)
class Lens:
    """How a moving, real camera departs from a pinhole. It moves pixels, so labels go through it too."""

    distortion: tuple[float, ...]  # OpenCV's k1, k2, p1, p2, k3
    shutter_s: float
    readout_s: float
    drift_per_s: Floats  # (3, 3): the rate of the homography by which the ground crosses the pinhole picture


@dataclass(frozen=True)
class Flash:
    """A near-infrared lamp beside the lens, and the night that it shines into."""

    seed: int
    reach_m: float  # where it is as bright as day
    beam_rad: float  # where it has faded to 1 / e
    ambient: float  # the light of the sky, as a share of the day's
    mist_per_m: float
    veil: float  # stray light in the lens
    droplets: int


@dataclass(frozen=True)
class InfoBar:
    height_px: int
    top: str  # no text, no strip
    bottom: str
    white: bool


@dataclass(frozen=True)
class Burst:
    trap: int
    number: int  # in the scene


@dataclass(frozen=True)
class Geotag:
    """What a drone writes into a photo, errors included."""

    origin_deg: tuple[float, float]  # the true longitude and latitude of the world's centre; X is east and Y north
    time: str  # ISO 8601
    longitude_deg: float
    latitude_deg: float
    height_above_takeoff_m: float
    yaw_deg: float  # clockwise from north
    focal_length_35mm: int


@dataclass(frozen=True)
class ThermalDisplay:
    seed: int
    palette: str
    gain: str


@dataclass(frozen=True)
class View:
    kind: str
    camera: Camera
    exposure: Exposure
    meant_empty: bool = False
    lens: Lens | None = None
    in_sequence: bool = False  # then it is kept whatever it shows, so that the sequence stays whole
    ring_camera: int | None = None  # its place in a ring round an animal that moves on the spot
    burst: Burst | None = None
    flash: Flash | None = None
    info_bar: InfoBar | None = None
    geotag: Geotag | None = None
    clock_time: str | None = None  # ISO 8601, of a camera that records no place


@dataclass(frozen=True)
class Instant:
    time_s: float
    poses: tuple[Pose | None, ...]  # one per animal; None while it is away
    views: tuple[View, ...]


@dataclass(frozen=True)
class Plan:
    scene: int
    biome: str
    ground: Ground
    props: tuple[Prop, ...]
    prop_colours: dict[str, Colour]  # by shape
    sky: Sky
    backdrop: str | None  # a user's photo, by asset hash, that stands in for ground, props and sky
    animals: tuple[Animal, ...]
    instants: tuple[Instant, ...]  # a still has one
    thermal: ThermalDisplay | None = None  # then the pictures show heat
