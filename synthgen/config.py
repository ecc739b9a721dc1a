"""The render config. The docstring under each key is its entry in docs/config.md."""

import reprlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, SerializeAsAny, model_validator

from synthgen import schema
from synthgen.core.errors import UserError
from synthgen.core.files import shipped_dir
from synthgen.overrides import folder_path, name_or_path, with_overrides
from synthgen.schema import AnyCase, Schema

MAX_SIDE_PX = 8192
MAX_ANIMALS = 2500
MAX_SCENES = 1_000_000
MAX_VIEWS = 2000
MAX_POSES = 500_000  # animals times frames, in one scene


def _pair(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _ordered(pair: tuple[Any, Any]) -> tuple[Any, Any]:
    if pair[0] > pair[1]:
        raise ValueError(f"a range is [lowest, highest], found {list(pair)}.")
    return pair


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _weights(value: Any) -> Any:
    names = _listed(value)
    return {str(name): 1 for name in names} if isinstance(names, list) else value


T = TypeVar("T")
Range = Annotated[tuple[T, T], BeforeValidator(_pair), AfterValidator(_ordered)]
Several = Annotated[list[T], BeforeValidator(_listed)]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0, le=100_000)]
Amount = Annotated[float, Field(ge=0, le=100)]
Count = Annotated[int, Field(ge=0, le=20_000)]
Pitch = Annotated[float, Field(ge=5, le=90)]
FieldOfView = Annotated[float, Field(ge=1, le=130)]
State = Annotated[Literal["graze", "idle", "walk", "run"], AnyCase]
Route = Annotated[Literal["spline", "survey", "orbit", "follow"], AnyCase]
ThermalPalette = Annotated[Literal["white_hot", "black_hot", "red_hot", "ironbow", "rainbow", "arctic"], AnyCase]
ThermalGain = Annotated[Literal["linear", "equalised", "fixed"], AnyCase]
Coefficient = Annotated[float, Field(ge=-1, le=1)]
Celsius = Annotated[float, Field(ge=-60, le=80)]
NameOrPath = Annotated[str, BeforeValidator(name_or_path)]
Folder = Annotated[str, BeforeValidator(folder_path)]


class ImageConfig(Schema):
    size: tuple[Annotated[int, Field(ge=32, le=MAX_SIDE_PX)], Annotated[int, Field(ge=32, le=MAX_SIDE_PX)]] = (640, 480)
    """Width and height in pixels, up to 8192 each."""
    quality: Annotated[Literal["draft", "standard", "photo"], AnyCase] = "draft"
    """`draft` is the cheapest picture that trains well; `standard` is denoised and lit by the whole sky; `photo` is
    for a GPU."""
    samples: Annotated[int, Field(ge=1, le=4096)] | None = None
    """Samples a pixel, in place of the quality's own."""
    format: Annotated[Literal["jpg", "png", "png16"], AnyCase] = "jpg"
    """`png16` has 16 bits a channel."""
    depth: bool = False
    """Also store depth."""
    normals: bool = False
    """Also store surface normals."""
    pixels: bool = True
    """`false` writes labels and no pictures, which is all that a lifter needs. For the `studio` camera."""


class HerdConfig(Schema):
    animal: NameOrPath
    """A name from `synthgen assets list`, a rig file or a species file."""
    count: Range[Annotated[int, Field(ge=0, le=MAX_ANIMALS)]] = (3, 12)
    """Animals in a scene. Small herds are drawn more often than large ones."""
    chance: Share = 1.0
    """The share of scenes that have this herd."""
    clips: Annotated[dict[str, Positive], BeforeValidator(_weights)] | None = None
    """Clip names or roles to use, as a list or with weights. By default, what its body plan mostly does."""
    scale: Range[Annotated[float, Field(ge=0.1, le=10)]] = (0.88, 1.08)
    """Size, relative to the model."""
    variation: Annotated[float, Field(ge=0, le=2)] = 1.0
    """How far proportions, tint and the bends of neck, head, tail and ears vary. 0 leaves the model as it is."""
    spacing: Range[Annotated[float, Field(ge=0.3, le=100)]] = (0.6, 2.5)
    """The typical distance to a neighbour, in body lengths."""
    touching_share: Share = 0.0
    """In stills: the share of adults that stand flank to flank with another."""
    with_mother_share: Share = 0.0
    """In stills: the share of young that stand pressed against a mother."""
    states: Annotated[dict[State, Positive], BeforeValidator(_weights), Field(min_length=1)] = Field(
        default={"graze": 4, "idle": 1.5, "walk": 4, "run": 0.5}
    )
    """Under a `flight`: how often a group feeds, idles, walks and runs. Left as it is, the body plan decides."""
    flees_within_m: Annotated[float, Field(ge=0, le=1000)] = 25.0
    """Under a `flight`: animals run from a drone that comes this close."""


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


def _kinds_that(test: Callable[[type[CameraConfig]], bool]) -> str:
    return " or ".join(f"`{kind}`" for kind, camera in CAMERAS.items() if test(camera))


AnyCamera = Annotated[SerializeAsAny[CameraConfig], BeforeValidator(_camera_of_its_kind)]


class WorldConfig(Schema):
    biomes: Annotated[Several[NameOrPath], Field(min_length=1)] = Field(
        default=["savanna", "red_scrub", "pasture", "steppe"]
    )
    """Each scene takes one: savanna, red_scrub, pasture, steppe, forest, open_wood, woodland, snow, farmland, or a
    biome file."""
    radius_m: Annotated[float, Field(ge=1, le=1000)] = 90.0
    """Animals, or camera traps, stand within this distance of the centre."""
    relief_m: Range[Annotated[float, Field(ge=0, le=10)]] | None = None
    """The height of the ground's swells, in place of the biome's."""
    trees: Range[Count] | None = None
    """The number of trees, in place of the biome's density."""
    bushes: Range[Count] | None = None
    """The number of bushes, in place of the biome's density."""
    rocks: Range[Count] | None = None
    """The number of rocks, in place of the biome's density."""
    clutter: Range[Count] | None = None
    """The number of logs, mounds, bales and rail fences, in place of the biome's density."""
    undergrowth: Range[Annotated[float, Field(ge=0, le=400)]] = (0.0, 0.0)
    """Ferns, herbs, tussocks and brushwood on 100 square metres. At 50, animals are often half hidden."""
    structures: Range[Annotated[int, Field(ge=0, le=100)]] = (0, 0)
    """The number of sheds, troughs, vehicles and wire fences near the herds."""
    pale_stones: Range[Annotated[int, Field(ge=0, le=500)]] = (0, 0)
    """The number of stones that lie as a flock of sheep would."""
    bare_patches: Range[Count] = (0, 0)
    """The number of patches of bare soil, 2 to 5 m across."""
    grass_height_m: Range[Annotated[float, Field(ge=0, le=3)]] | None = None
    """In place of the biome's; 0 is no blades."""
    season: Range[Share] = (0.0, 1.0)
    """0 is the green season, 1 the dry season or autumn."""
    wet_share: Share = 0.1
    """The share of scenes with wet ground."""
    textures: Several[NameOrPath] = Field(default=[])
    """Your ground textures: asset names, files or folders."""
    props: Several[NameOrPath] = Field(default=[])
    """Your static models, in metres: asset names, files or folders."""
    own_share: Share = 0.5
    """The share of scenes that use your textures, and of props that are yours, where you give some."""
    backdrops: Several[Folder] = Field(default=[])
    """Your photos without animals, as files or folders. Animals and their shadows are drawn over them."""
    backdrop_share: Share = 0.3
    """The share of scenes on a backdrop, where you give some."""


class LightConfig(Schema):
    hdris: Several[NameOrPath] = Field(default=["forest", "sunrise", "sunset", "city"])
    """Panoramas: asset names, files or folders."""
    hdri_share: Share = 0.25
    """The share of scenes lit by one. The rest get a generated sky."""
    sun_elevation_deg: Range[Annotated[float, Field(ge=1, le=90)]] = (8.0, 80.0)
    """The time of day, under a generated sky."""
    overcast_share: Share = 0.3
    """The share of generated skies that hide the sun."""
    low_sun_share: Share = 0.0
    """The share of scenes by day that have a clear, low sun, and so long shadows."""
    dusk_share: Share = 0.0
    """The share of scenes after sunset: dim, blue and grainy, with no shadows."""
    visibility_m: Range[Annotated[float, Field(ge=20, le=1e6)]] = (600.0, 8000.0)
    """The distance at which haze takes 63% of the light."""


class SensorConfig(Schema):
    exposure_stops: Range[Annotated[float, Field(ge=-6, le=6)]] = (-0.4, 0.9)
    """Added to the automatic exposure."""
    white_balance: Share = 0.07
    """The spread of the colour cast."""
    contrast: Range[Annotated[float, Field(ge=0.3, le=3)]] = (0.85, 1.3)
    """1 is plain sRGB."""
    saturation: Range[Annotated[float, Field(ge=0, le=3)]] = (0.65, 1.05)
    """1 is plain sRGB."""
    defocus_px: Range[Amount] = (0.0, 7.0)
    """Blur of the far background in `near` pictures, at a width of 640."""
    softness_px: Range[Amount] = (0.0, 0.7)
    """Blur of the whole picture."""
    noise: Range[Share] = (0.0, 0.015)
    """Grain, as a share of white."""
    jpeg_quality: Range[Annotated[int, Field(ge=5, le=100)]] = (70, 96)
    """For `format: jpg`."""


class ThermalConfig(Schema):
    enabled: bool = False
    """Also store each frame's temperatures, as a 16-bit picture."""
    picture_share: Share = 0.0
    """The share of scenes whose pictures are a thermal camera's, in place of colour. `train` and `export` use these."""
    palettes: Annotated[dict[ThermalPalette, Positive], BeforeValidator(_weights), Field(min_length=1)] = Field(
        default={"white_hot": 6, "black_hot": 1.5, "ironbow": 1.5, "red_hot": 0.4, "rainbow": 0.3, "arctic": 0.3}
    )
    """Each such scene takes one. As a list or with weights."""
    gains: Annotated[dict[ThermalGain, Positive], BeforeValidator(_weights), Field(min_length=1)] = Field(
        default={"linear": 2, "equalised": 2, "fixed": 1}
    )
    """From degrees to brightness: `linear` over the frame's range, `equalised` by its histogram, or a `fixed` span."""
    air_c: Range[Celsius] = (0.0, 25.0)
    """The temperature of ground in shade."""
    sun_heating_c: Range[Amount] = (0.0, 12.0)
    """How much warmer dark, sunlit ground is."""
    body_c: Range[Celsius] = (26.0, 34.0)
    """The temperature of an animal's coat."""
    body_emissivity: Share = 0.98
    """The rest is reflected sky."""
    ground_emissivity: Share = 0.95
    """Of ground and plants. The rest is reflected sky."""
    blur_px: Amount = 1.2
    """Thermal sensors have fewer pixels."""
    noise_c: Amount = 0.08
    """Grain."""


class FilterConfig(Schema):
    min_border_px: Annotated[int, Field(ge=0)] = 64
    """Drop a frame whose animals are all cut by its border, with boxes of fewer pixels than this."""
    min_median_area: Share = 0.0
    """Drop a frame whose median box covers less of it than this. BEHAVE-UAV uses 0.001, which empties a survey."""


class SplitConfig(Schema):
    val: Share = 0.2
    """The share of scenes in val.json."""
    test: Share = 0.0
    """The share of scenes in test.json."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.val + self.test > 1:
            raise ValueError("val and test add up to more than 1.")
        return self


class Config(Schema):
    seed: Annotated[int, Field(ge=0)] = 0
    """With a scene's number, it decides everything in that scene."""
    scenes: Annotated[int, Field(ge=1, le=MAX_SCENES)] = 8
    """Up to 1,000,000. Raise it and run again to extend a dataset."""
    image: ImageConfig = ImageConfig()
    herds: Annotated[list[HerdConfig], Field(min_length=1, max_length=100)]
    always_a_herd: bool = False
    """A scene that got no animal by `chance` gets one of the herds all the same. Not for `trap` cameras."""
    cameras: Annotated[list[AnyCamera], Field(min_length=1)] = Field(default=[NearCamera(), AerialCamera()])
    world: WorldConfig = WorldConfig()
    light: LightConfig = LightConfig()
    sensor: SensorConfig = SensorConfig()
    thermal: ThermalConfig = ThermalConfig()
    filter: FilterConfig = FilterConfig()
    split: SplitConfig = SplitConfig()
    asset_folders: Several[Folder] = Field(default=[])
    """Your own asset folders, whose entries can then be used by name."""

    @property
    def views_per_scene(self) -> int:
        return sum(camera.pictures for camera in self.cameras)

    @property
    def sequence(self) -> CameraConfig | None:
        return next((camera for camera in self.cameras if camera.films_sequence), None)

    @property
    def relights(self) -> bool:
        """Whether pictures are worked out from albedo and normals, which cost a little to render."""
        thermal = self.thermal.enabled or self.thermal.picture_share > 0
        return thermal or any(camera.has_flash for camera in self.cameras)

    @property
    def most_animals(self) -> int:
        return max(sum(herd.count[1] for herd in self.herds), 1)

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if self.most_animals > MAX_ANIMALS:
            raise ValueError(f"the herds add up to {self.most_animals} animals; a scene holds at most {MAX_ANIMALS}.")
        if self.views_per_scene > MAX_VIEWS:
            raise ValueError(f"the cameras add up to {self.views_per_scene} views; a scene has at most {MAX_VIEWS}.")
        if sum(camera.films_sequence for camera in self.cameras) > 1:
            kinds = _kinds_that(lambda camera: camera.films_sequence)
            raise ValueError(f"a config has at most one {kinds} camera. Use a config for each.")
        if self.sequence and self.sequence.most_poses(self.most_animals) > MAX_POSES:
            raise ValueError(f"a sequence's frames times its animals may be at most {MAX_POSES:,}. Use more scenes.")
        if not self.image.pixels and any(camera.needs_pixels for camera in self.cameras):
            kinds = _kinds_that(lambda camera: not camera.needs_pixels)
            raise ValueError(f"image.pixels: false needs {kinds} as the only camera, since no grass or tree is drawn.")
        if self.image.format != "jpg" and any(camera.needs_jpeg for camera in self.cameras):
            raise ValueError(f"a {_kinds_that(lambda camera: camera.needs_jpeg)} camera needs image.format: jpg.")
        return self


def find_config(name: str | Path) -> Path:
    shipped = {path.stem: path for path in sorted(shipped_dir("configs").glob("*.yaml"))}
    if Path(name).is_file():
        return Path(name)
    if str(name).lower() in shipped:
        return shipped[str(name).lower()]
    mend = schema.suggestion(str(name), shipped)
    raise UserError(f"{name}: this is neither a file nor a shipped config. {mend}")


def load_config(path: Path, settings: Sequence[str] = ()) -> Config:
    """Read a config, with `KEY=VALUE` overrides such as `herds.0.count=250`."""
    return schema.validate(Config, with_overrides(schema.read_yaml(path), settings), path)
