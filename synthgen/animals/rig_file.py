"""The rig file: what a model file does not say about the animal in it."""

from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from synthgen import schema
from synthgen.animals.builtin import builtin_species
from synthgen.animals.builtin.species_file import body_plans
from synthgen.core.animal import ROLES
from synthgen.core.arrays import Floats
from synthgen.core.skeleton import DEFAULT_SIGMA, ZEBRAPOSE, Skeleton
from synthgen.schema import AnyCase, RelativePath, Schema

FORMAT_VERSION = 2
AXES = {f"{sign}{name}": np.eye(3)[axis] * int(f"{sign}1") + 0 for axis, name in enumerate("xyz") for sign in "+-"}


def direction_of(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    name = value.strip().lower()
    if name not in AXES and f"+{name}" not in AXES:
        raise ValueError(f'"{value}" is not an axis. Give one of {", ".join(AXES)}, or a direction as [x, y, z].')
    return AXES[name if name in AXES else f"+{name}"].tolist()


def _known_role(role: str) -> str:
    if role not in ROLES:
        raise ValueError(f'"{role}" is not a role. {schema.suggestion(role, ROLES)}')
    return role


def known_plan(plan: str) -> str:
    if plan not in body_plans():
        raise ValueError(f'"{plan}" is not a body plan. {schema.suggestion(plan, body_plans())}')
    return plan


def _species_or_path(source: str, info: ValidationInfo) -> str:
    if Path(source).suffix:
        return str(schema.beside_file(source, info))
    if source.lower() not in builtin_species():
        raise ValueError(f'"{source}" is not a built-in species. {schema.suggestion(source, builtin_species())}')
    return source.lower()


Point = tuple[float, float, float]
Direction = Annotated[Point, BeforeValidator(direction_of)]
Name = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]


class ClipEntry(Schema):
    role: Annotated[str, AnyCase, AfterValidator(_known_role)]
    file: RelativePath | None = None
    """Another file that holds this clip, on the same bones."""
    source: Annotated[Name, AfterValidator(_species_or_path)] | None = Field(default=None, alias="from")
    """A built-in species or another rig file to borrow the clip from."""
    clip: Name | None = None
    """The clip's name where it comes from, if that differs."""

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.file and self.source:
            raise ValueError('give "file" or "from", not both.')
        return self


class KeypointEntry(Schema):
    group: Name | None = None
    """A vertex group; the vertices with at least half of its greatest weight count."""
    indices: Annotated[tuple[Annotated[int, Field(ge=0)], ...], Field(min_length=1)] | None = None
    mesh: Name | None = None
    """The object that `indices` count in, if the model has several."""
    near: Point | None = None
    """A position at rest, in Blender's axes and the model's units."""
    vertices: Annotated[tuple[Point, ...], Field(min_length=1)] | None = None
    """Vertices by their positions at rest, which unlike indices survive an export."""
    bone: Name | None = None
    """As `near`, at the head of this bone."""
    count: Annotated[int, Field(ge=1)] | None = None
    """Take this many nearest vertices. Without it, vertices are chosen so that their mean is the position itself."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(way is not None for way in (self.group, self.indices, self.vertices, self.near, self.bone)) != 1:
            raise ValueError("give exactly one of group, indices, vertices, near and bone.")
        if self.count and not (self.near or self.bone):
            raise ValueError('"count" goes with near or bone.')
        if self.mesh and not self.indices:
            raise ValueError('"mesh" goes with indices.')
        return self


class StanceEntry(Schema):
    clip: Name
    phase: Annotated[float, Field(ge=0, le=1)] = 0.0
    """How far through the clip."""


class RigFile(Schema):
    format_version: Annotated[int, Field(ge=1, le=FORMAT_VERSION)] = FORMAT_VERSION
    model: RelativePath
    armature: Name | None = None
    """Which armature is the animal, if the model has several."""
    meshes: Annotated[tuple[Name, ...], Field(min_length=1)] | None = None
    """Exactly the mesh objects that are the animal. Without it, floors and helpers are left out."""
    stance: StanceEntry | None = None
    """The frame of a clip that serves as the rest pose."""
    missing_textures: tuple[Name, ...] = ()
    """Those to do without."""
    unchecked: Name | None = None
    """Why `synthgen rig` could not set the model up. It does not render until this is deleted."""
    species: Name
    plan: Annotated[str, AnyCase, AfterValidator(known_plan)] | None = None
    """The body plan whose behaviour it has. Without it, that of a grazing herd."""
    height: Annotated[float, Field(ge=0.01, le=10)]
    """Metres from the ground to the withers, at rest."""
    facing: Direction
    up: Direction = (0.0, 0.0, 1.0)
    licence: Name | None = None
    credit: Name | None = None
    clips: Annotated[dict[Name, ClipEntry], Field(min_length=1)] | None = None
    coats: tuple[RelativePath, ...] = ()
    keypoints: dict[Annotated[Name, AnyCase], KeypointEntry]
    flip_pairs: tuple[tuple[Annotated[Name, AnyCase], Annotated[Name, AnyCase]], ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _not_newer(cls, data: Any) -> Any:
        version = data.get("format_version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise ValueError(
                f"its format is version {version}; this synthgen reads {FORMAT_VERSION}. Upgrade synthgen."
            )
        return data

    @field_validator("clips", mode="before")
    @classmethod
    def _bare_roles(cls, clips: Any) -> Any:
        if not isinstance(clips, dict):
            return clips
        return {name: {"role": entry} if isinstance(entry, str) else entry for name, entry in clips.items()}

    @field_validator("keypoints")
    @classmethod
    def _all_points(cls, keypoints: dict[str, KeypointEntry]) -> dict[str, KeypointEntry]:
        if missing := [name for name in ZEBRAPOSE.names if name not in keypoints]:
            raise ValueError(f"these points are missing: {', '.join(missing)}. `synthgen rig` finds all 27.")
        return keypoints

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if np.linalg.norm(np.cross(self.facing, self.up)) <= 0.5 * np.linalg.norm(self.facing) * np.linalg.norm(
            self.up
        ):
            raise ValueError("facing and up must be different axes.")
        paired = [name for pair in self.flip_pairs for name in pair]
        for name in paired:
            if name not in self.keypoints or name in ZEBRAPOSE.names or paired.count(name) > 1:
                raise ValueError(f'flip_pairs may name each of this file\'s own keypoints once, but names "{name}".')
        return self

    @property
    def skeleton(self) -> Skeleton:
        own = tuple(name for name in self.keypoints if name not in ZEBRAPOSE.names)
        return ZEBRAPOSE.extended(Skeleton(own, (DEFAULT_SIGMA,) * len(own), (), self.flip_pairs))

    @property
    def body_axes(self) -> Floats:
        """Rows: forward, left and up, in the model's axes."""
        up = np.array(self.up) / np.linalg.norm(self.up)
        left = np.cross(up, self.facing)
        left /= np.linalg.norm(left)
        return np.array([np.cross(left, up), left, up])


def load_rig(path: Path) -> RigFile:
    return schema.load(RigFile, path)
