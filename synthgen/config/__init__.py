"""The render config. The docstring under each key is its entry in docs/config.md."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from synthgen import schema
from synthgen.config.cameras import MAX_VIEWS, AerialCamera, AnyCamera, CameraConfig, NearCamera, kinds_that
from synthgen.config.values import Amount, Count, Positive, Range, Several, Share, as_weights
from synthgen.core.errors import UserError
from synthgen.core.files import shipped_dir
from synthgen.overrides import folder_path, name_or_path, with_overrides
from synthgen.schema import AnyCase, Schema

MAX_SIDE_PX = 8192
MAX_ANIMALS = 2500
MAX_SCENES = 1_000_000
MAX_POSES = 500_000  # animals times frames, in one scene

State = Annotated[Literal["graze", "idle", "walk", "run"], AnyCase]
ThermalPalette = Annotated[Literal["white_hot", "black_hot", "red_hot", "ironbow", "rainbow", "arctic"], AnyCase]
ThermalGain = Annotated[Literal["linear", "equalised", "fixed"], AnyCase]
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

    @property
    def has_one_sample(self) -> bool:
        """As a draft has by itself. Such a picture is smoothed afterwards."""
        return self.quality == "draft" and self.samples in (None, 1)


class HerdConfig(Schema):
    animal: NameOrPath
    """A name from `synthgen assets list`, a rig file or a species file."""
    count: Range[Annotated[int, Field(ge=0, le=MAX_ANIMALS)]] = (3, 12)
    """Animals in a scene. Small herds are drawn more often than large ones."""
    chance: Share = 1.0
    """The share of scenes that have this herd."""
    clips: Annotated[dict[str, Positive], BeforeValidator(as_weights)] | None = None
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
    states: Annotated[dict[State, Positive], BeforeValidator(as_weights), Field(min_length=1)] = Field(
        default={"graze": 4, "idle": 1.5, "walk": 4, "run": 0.5}
    )
    """Under a `flight`: how often a group feeds, idles, walks and runs. Left as it is, the body plan decides."""
    flees_within_m: Annotated[float, Field(ge=0, le=1000)] = 25.0
    """Under a `flight`: animals run from a drone that comes this close."""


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
    palettes: Annotated[dict[ThermalPalette, Positive], BeforeValidator(as_weights), Field(min_length=1)] = Field(
        default={"white_hot": 6, "black_hot": 1.5, "ironbow": 1.5, "red_hot": 0.4, "rainbow": 0.3, "arctic": 0.3}
    )
    """Each such scene takes one. As a list or with weights."""
    gains: Annotated[dict[ThermalGain, Positive], BeforeValidator(as_weights), Field(min_length=1)] = Field(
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
            kinds = kinds_that(lambda camera: camera.films_sequence)
            raise ValueError(f"a config has at most one {kinds} camera. Use a config for each.")
        if self.sequence and self.sequence.most_poses(self.most_animals) > MAX_POSES:
            raise ValueError(f"a sequence's frames times its animals may be at most {MAX_POSES:,}. Use more scenes.")
        if not self.image.pixels and any(camera.needs_pixels for camera in self.cameras):
            kinds = kinds_that(lambda camera: not camera.needs_pixels)
            raise ValueError(f"image.pixels: false needs {kinds} as the only camera, since no grass or tree is drawn.")
        if self.image.format != "jpg" and any(camera.needs_jpeg for camera in self.cameras):
            raise ValueError(f"a {kinds_that(lambda camera: camera.needs_jpeg)} camera needs image.format: jpg.")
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
