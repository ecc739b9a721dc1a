"""A plan spelled out as arrays, for Blender to draw. What scenes share is named by file, so workers keep it loaded."""

from dataclasses import dataclass
from enum import IntEnum

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.mesh import Mesh
from synthgen.core.plan import Colour

GROUND_MAP_M = 384.0  # the side of the ground's colour map, which is centred on the origin
COARSE_TILE_M = 29.0
FINE_TILE_M = 2.3
FIRST_SUBSTANCE_INDEX = 30_000  # in Blender's object indices, far above any track id


class Substance(IntEnum):
    """What a thermal picture needs to know about things that are no animal."""

    GROUND = 0
    PLANT = 1
    SOLID = 2
    WATER = 3


@dataclass(frozen=True)
class GroundSurface:
    mesh: Mesh  # its uvs are warped positions in metres, which hides the tiles' repeats
    colour_map: Pixels  # the cover's sRGB colour, and its share in alpha
    soil_colour: Colour
    coarse_tile_file: str  # R and G: half the brightness of cover and soil. B: the share at which cover appears
    fine_tile_file: str  # half a colour multiplier
    wetness: float
    shadows_only: bool


@dataclass(frozen=True)
class Scatter:
    """Copies of one mesh."""

    mesh_file: str
    squares_m: Floats  # (N, 4, 3): the unit square round the mesh's origin, as each copy places it
    tint: Colour  # of the first material
    substance: Substance


@dataclass(frozen=True)
class Lighting:
    panorama: Floats  # (H, 2H, 3) linear, equirectangular
    panorama_has_sun: bool
    turn_rad: float
    sun_direction: tuple[float, float, float]  # towards the sun
    sun_irradiance: Colour
    sun_width_rad: float
    sky_radiance: Colour  # the mean, without the sun
    haze_colour: Colour
    visibility_m: float


@dataclass(frozen=True)
class Scenery:
    ground: GroundSurface
    water: Mesh | None
    scatters: tuple[Scatter, ...]
    lighting: Lighting


@dataclass(frozen=True)
class StagedAnimal:
    """One posed animal."""

    track_id: int
    mesh_file: str
    vertices_world_m: Floats
    coat_file: str | None  # in place of the first material's texture; equal paths mean equal pixels
    tint: Colour


@dataclass(frozen=True)
class StagedAnimals:
    figures: tuple[StagedAnimal, ...]
