"""Bakes a rig file into a BakedAnimal, once for each content. Reading a model empties Blender's scene."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from synthgen.animals.builtin import builtin_species
from synthgen.animals.clip_roles import guess_roles
from synthgen.animals.clips import (
    REST_CLIP,
    clip_on_the_spot,
    in_rest_frame,
    in_stance,
    moves_from_file,
    moves_of,
    take_named,
)
from synthgen.animals.generated_rig import generated_rig
from synthgen.animals.keypoint_groups import keypoint_groups
from synthgen.animals.model_cache import read_cached
from synthgen.animals.retarget import retarget
from synthgen.animals.rig_file import ClipEntry, RigFile, load_rig
from synthgen.animals.scenery import without_scenery
from synthgen.blender.model import Model, Motion
from synthgen.blender.process import BlenderProcess
from synthgen.core.animal import BakedAnimal, Clip
from synthgen.core.arrays import Floats, Ints, load_arrays, save_arrays
from synthgen.core.cache import cached
from synthgen.core.errors import UserError
from synthgen.core.files import code_hash, fingerprint
from synthgen.core.mesh import Mesh
from synthgen.core.rotations import nearest_rotations
from synthgen.core.skeleton import LEGS, ZEBRAPOSE

BAKING_CODE = (
    "core/animal.py",
    *(f"animals/{name}.py" for name in ("bake", "dots", "keypoint_groups", "rig_file", "scenery")),
    *(f"animals/{name}.py" for name in ("anatomy", "clip*", "hinges", "retarget")),
)
MIN_ROUGHNESS = 0.55  # exporters often leave it at 0, which would make a coat a mirror


def bake(rig_path: Path, blender: BlenderProcess) -> BakedAnimal:
    return load_arrays(_baked_file(load_rig(rig_path), rig_path, blender), BakedAnimal)


def rig_inputs(rig_path: Path, blender: BlenderProcess | None = None) -> list[Path]:
    """The rig file, then every file that its bake and coats depend on."""
    rig = load_rig(rig_path)
    inputs = []
    with BlenderProcess() as own:  # it starts only if a model has never been read
        for path, loaded in [(rig_path, rig), *_lenders(rig, rig_path).values()]:
            inputs.append(path.resolve())
            inputs += [file for _, files in _readings(loaded, path, blender or own).values() for file in files]
    return list(dict.fromkeys(file for file in [*inputs, *rig.coats] if file.is_file()))


def read_prop(path: Path, blender: BlenderProcess) -> Mesh:
    """A static model, in its own metres and about its own origin."""
    return load_arrays(read_cached("read_prop", path, blender)[0], Mesh)


def read_model(
    path: Path, blender: BlenderProcess, armature: str | None = None, meshes: Sequence[str] | None = None
) -> Model:
    """The animal in a model file, in the file's own rest pose. Given `meshes`, exactly those are the animal."""
    model = load_arrays(_read(path, blender, armature, meshes)[0], Model)
    return model if meshes else without_scenery(model)


def rig_model(rig: RigFile, rig_path: Path, blender: BlenderProcess) -> Model:
    """The model as the rig file's keys make it, in the frame of its keypoints."""
    model = read_model(rig.model, blender, rig.armature, rig.meshes)
    if lacking := [name for name in model.missing_textures if name not in rig.missing_textures]:
        raise UserError(
            f"{rig.model}: its texture {lacking[0]} is missing. Put that file beside the model or, to render that "
            f"part in plain grey, add this line to {rig_path}: "
            f"missing_textures: {json.dumps(model.missing_textures, ensure_ascii=False)}"
        )
    return in_rig_pose(model, rig, rig_path)


def in_rig_pose(model: Model, rig: RigFile, rig_path: Path) -> Model:
    if rig.stance:
        try:
            model = in_stance(model, take_named(rig.stance.clip, model.motion, rig.model), rig.stance.phase)
        except UserError as error:
            raise UserError(f"{rig_path}, stance: {error}") from None
    return in_rest_frame(model, rig.body_axes[2])


def _read(
    path: Path, blender: BlenderProcess, armature: str | None, meshes: Sequence[str] | None
) -> tuple[Path, list[Path]]:
    return read_cached("read_model", path, blender, armature=armature, meshes=meshes)


def _baked_file(rig: RigFile, rig_path: Path, blender: BlenderProcess) -> Path:
    readings = _readings(rig, rig_path, blender)
    lent = {source: _baked_file(lender, path, blender) for source, (path, lender) in _lenders(rig, rig_path).items()}
    inputs = [arrays.name for arrays, _ in readings.values()] + [file.name for file in lent.values()]
    key = fingerprint(rig_path, *(rig.clips or ()), *inputs, code_hash(BAKING_CODE))

    def make(baked: Path) -> None:
        model = rig_model(rig, rig_path, blender)
        motions = {file: load_arrays(arrays, Motion) for file, (arrays, _) in readings.items() if file != rig.model}
        lenders = {source: load_arrays(file, BakedAnimal) for source, file in lent.items()}
        save_arrays(baked, bake_model(rig, rig_path, model, motions, lenders))

    return cached("bakes", f"{key}.npz", make)


def _lenders(rig: RigFile, rig_path: Path) -> dict[str, tuple[Path, RigFile]]:
    """The rigs that clips are borrowed from. Each lends only its own, so two may borrow from each other."""
    lenders = {}
    for name, entry in (rig.clips or {}).items():
        if entry.source and entry.source not in lenders:
            species_path = builtin_species().get(entry.source)
            path = generated_rig(species_path, 0) if species_path else Path(entry.source)
            try:
                lender = load_rig(path)
            except UserError as error:
                raise UserError(f"{rig_path}, clips.{name}.from: {error}") from None
            own = {name: clip for name, clip in (lender.clips or {}).items() if not clip.source}
            lenders[entry.source] = path, lender.model_copy(update={"clips": own or None})
    return lenders


def _readings(rig: RigFile, rig_path: Path, blender: BlenderProcess) -> dict[Path, tuple[Path, list[Path]]]:
    clip_files = {f"clips.{name}.file": entry.file for name, entry in (rig.clips or {}).items() if entry.file}
    named = {"model": rig.model} | clip_files | {f"coats[{index}]": coat for index, coat in enumerate(rig.coats)}
    for place, file in named.items():
        if not file.is_file():
            raise UserError(f"{rig_path}, {place}: there is no file {file}. Paths are relative to the rig file.")
    readings = {rig.model: _read(rig.model, blender, rig.armature, rig.meshes)}
    return readings | {
        file: read_cached("read_motion", file, blender) for file in clip_files.values() if file != rig.model
    }


def bake_model(
    rig: RigFile, rig_path: Path, model: Model, motions: dict[Path, Motion], lenders: dict[str, BakedAnimal]
) -> BakedAnimal:
    """`motions` and `lenders` hold what each clip's `file` or `from` names."""
    groups = keypoint_groups(rig, model, rig_path)
    body_from_world = _body_from_world(rig, rig_path, model.mesh.vertices_m, groups)
    vertices_m = model.mesh.vertices_m @ body_from_world[:3, :3].T + body_from_world[:3, 3]
    materials = tuple(replace(coat, roughness=max(coat.roughness, MIN_ROUGHNESS)) for coat in model.mesh.materials)
    animal = BakedAnimal(
        rig.species,
        replace(model.mesh, vertices_m=vertices_m.astype(np.float32), materials=materials),
        model.motion.bone_names,
        model.motion.parents,
        _rigid(body_from_world @ model.motion.world_from_bone),
        model.weights,
        (),
        rig.skeleton,
        groups,
    )

    def posed(moves: Floats) -> Floats:
        return body_from_world @ moves @ np.linalg.inv(body_from_world) @ animal.body_from_bone

    entries = rig.clips
    if entries is None:
        takes = {take.name: posed(moves_of(take, model.motion)) for take in model.motion.takes}
        entries = {name: ClipEntry(role=role) for name, role in guess_roles(takes, animal).items()}
        if not any(entry.role == "idle" for entry in entries.values()):
            entries[REST_CLIP] = ClipEntry(role="idle")
    clips = []
    for name, entry in entries.items():
        try:
            if entry.source:
                lent = replace(_lent_clip(name, entry, lenders[entry.source]), name=name, role=entry.role)
                clips.append(retarget(lent, lenders[entry.source], animal))
            else:
                duration_s, moves = _moves(entry.clip or name, entry.file or rig.model, model, motions)
                clips.append(clip_on_the_spot(name, entry.role, duration_s, posed(moves), animal))
        except UserError as error:
            raise UserError(f"{rig_path}, clips.{name}: {error}") from None
    return replace(animal, clips=tuple(clips))


def _lent_clip(name: str, entry: ClipEntry, lender: BakedAnimal) -> Clip:
    """By its name or, failing that, its role."""
    named = [clip for clip in lender.clips if clip.name.lower() == (entry.clip or name).lower()]
    alike = [clip for clip in lender.clips if clip.role == entry.role and not entry.clip]
    if not named + alike:
        known = ", ".join(clip.name for clip in lender.clips)
        raise UserError(f'"{entry.clip or name}" is not a clip of {entry.source}. It has: {known}.')
    return (named + alike)[0]


def _moves(name: str, file: Path, model: Model, motions: dict[Path, Motion]) -> tuple[float, Floats]:
    motion = motions.get(file, model.motion)
    # Exporters call a file's only clip "Take 001" or "Scene".
    take = motion.takes[0] if file in motions and len(motion.takes) == 1 else take_named(name, motion, file)
    if file not in motions:
        return take.duration_s, moves_of(take, motion)
    try:
        return take.duration_s, moves_from_file(take, motion, model.motion, model.weights)
    except UserError as error:
        raise UserError(f"{file.name} does not fit the model: {error}") from None


def _body_from_world(rig: RigFile, rig_path: Path, vertices: Floats, groups: tuple[Ints, ...]) -> Floats:
    upright = vertices @ rig.body_axes.T
    points = {name: upright[group].mean(axis=0) for name, group in zip(ZEBRAPOSE.names, groups, strict=False)}
    paws = np.array([points[f"{leg}_paw"] for leg in LEGS])
    stature = points["back_front"][2] - paws[:, 2].mean()
    spine = points["back_front"] - points["back_end"]
    if stature < 0.4 * np.linalg.norm(points["back_front"] - paws[:2].mean(axis=0)) or stature <= 0:
        raise UserError(f"{rig_path}, up: back_front is not above the paws. Correct up, or those keypoints.")
    if spine[0] < 0.8 * np.linalg.norm(spine[:2]):
        raise UserError(f"{rig_path}, facing: back_front is not ahead of back_end. Correct facing, or those keypoints.")
    if (paws[0] - paws[1] + paws[2] - paws[3])[1] < 0:
        raise UserError(f"{rig_path}, keypoints: the left paws are on the animal's right. Left is the animal's left.")
    # A long tail may hang below the ground.
    by_paws = np.linalg.norm(upright[:, None] - paws, axis=2).min(axis=1) < 0.25 * stature
    origin = np.array([*paws[:, :2].mean(axis=0), upright[by_paws, 2].min(initial=paws[:, 2].min())])
    scale = rig.height / (points["back_front"][2] - origin[2])
    body_from_world = np.eye(4)
    body_from_world[:3] = scale * np.column_stack([rig.body_axes, -origin])
    return body_from_world


def _rigid(transforms: Floats) -> Floats:
    """Without the model's units or mirroring, so that every bone's own frame is in metres."""
    rigid = transforms.copy()
    rigid[:, :3, :3] = nearest_rotations(transforms[:, :3, :3])
    return rigid
