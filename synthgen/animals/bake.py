"""Bakes a rig file into a BakedAnimal, once for each content. Reading a model empties the scene of the Blender given."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from synthgen.animals.clips import clip_on_the_spot, moves_from_file, moves_of
from synthgen.animals.keypoint_groups import keypoint_groups
from synthgen.animals.model_cache import code_hash, key_of, read_cached
from synthgen.animals.rig_file import ClipEntry, RigFile, load_rig, role_from_name
from synthgen.blender.model import Model, Motion, Take
from synthgen.blender.process import BlenderProcess
from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import Floats, Ints, load_arrays, save_arrays
from synthgen.core.errors import UserError
from synthgen.core.files import cache_dir, sha256_of
from synthgen.core.mesh import Mesh
from synthgen.core.skeleton import LEGS, ZEBRAPOSE

BAKING_CODE = ("core/animal.py", *(f"animals/{name}.py" for name in ("bake", "clips", "keypoint_groups", "rig_file")))
REST_CLIP = "rest"


def bake(rig_path: Path, blender: BlenderProcess) -> BakedAnimal:
    rig = load_rig(rig_path)
    readings = _readings(rig, rig_path, blender)
    key = key_of([sha256_of(rig_path), [arrays.name for arrays, _ in readings.values()], code_hash(BAKING_CODE)])
    baked = cache_dir("bakes") / f"{key}.npz"
    if not baked.exists():
        model = load_arrays(readings.pop(rig.model)[0], Model)
        motions = {file: load_arrays(arrays, Motion) for file, (arrays, _) in readings.items()}
        save_arrays(baked, bake_model(rig, rig_path, model, motions))
    return load_arrays(baked, BakedAnimal)


def rig_inputs(rig_path: Path, blender: BlenderProcess | None = None) -> list[Path]:
    """The rig file, then every file that its bake and coats depend on."""
    rig = load_rig(rig_path)
    with BlenderProcess() as own:  # it starts only if a model has never been read
        readings = _readings(rig, rig_path, blender or own)
    read = [file for _, files in readings.values() for file in files]
    return list(dict.fromkeys([rig_path.resolve(), *read, *rig.coats]))


def read_prop(path: Path, blender: BlenderProcess) -> Mesh:
    """A static model, in its own metres and about its own origin."""
    return load_arrays(read_cached("read_prop", path, blender)[0], Mesh)


def read_model(path: Path, blender: BlenderProcess, armature: str | None = None) -> Model:
    return load_arrays(read_cached("read_model", path, blender, armature=armature)[0], Model)


def _readings(rig: RigFile, rig_path: Path, blender: BlenderProcess) -> dict[Path, tuple[Path, list[Path]]]:
    clip_files = {f"clips.{name}.file": entry.file for name, entry in (rig.clips or {}).items() if entry.file}
    named = {"model": rig.model} | clip_files | {f"coats[{index}]": coat for index, coat in enumerate(rig.coats)}
    for place, file in named.items():
        if not file.is_file():
            raise UserError(f"{rig_path}, {place}: there is no file {file}. Paths are relative to the rig file.")
    readings = {rig.model: read_cached("read_model", rig.model, blender, armature=rig.armature)}
    return readings | {
        file: read_cached("read_motion", file, blender) for file in clip_files.values() if file != rig.model
    }


def bake_model(rig: RigFile, rig_path: Path, model: Model, motions: dict[Path, Motion]) -> BakedAnimal:
    """`motions` holds the content of each clip file."""
    groups = keypoint_groups(rig, model, rig_path)
    body_from_world = _body_from_world(rig, rig_path, model.mesh.vertices_m, groups)
    vertices_m = model.mesh.vertices_m @ body_from_world[:3, :3].T + body_from_world[:3, 3]
    animal = BakedAnimal(
        rig.species,
        replace(model.mesh, vertices_m=vertices_m.astype(np.float32)),
        model.motion.bone_names,
        model.motion.parents,
        _rigid(body_from_world @ model.motion.world_from_bone),
        model.weights,
        (),
        rig.skeleton,
        groups,
    )
    guessed = {take.name: ClipEntry(role=role_from_name(take.name) or "other") for take in model.motion.takes}
    if not any(entry.role != "other" for entry in guessed.values()):
        guessed[REST_CLIP] = ClipEntry(role="idle")
    clips = []
    for name, entry in (rig.clips or guessed).items():
        try:
            duration_s, moves = _moves(entry.clip or name, entry.file or rig.model, model, motions)
        except UserError as error:
            raise UserError(f"{rig_path}, clips.{name}: {error}") from None
        posed = body_from_world @ moves @ np.linalg.inv(body_from_world) @ animal.body_from_bone
        clips.append(clip_on_the_spot(name, entry.role, duration_s, posed, animal))
    return replace(animal, clips=tuple(clips))


def _moves(name: str, file: Path, model: Model, motions: dict[Path, Motion]) -> tuple[float, Floats]:
    motion = motions.get(file, model.motion)
    takes = {take.name: take for take in motion.takes}
    # Exporters call a file's only clip "Take 001" or "Scene".
    take = motion.takes[0] if file in motions and len(takes) == 1 else takes.get(name.rpartition("|")[2].lower())
    if take is None and name.lower() == REST_CLIP:
        take = Take(REST_CLIP, 1.0, np.stack([motion.world_from_bone] * 2))
    if take is None:
        raise UserError(f'"{name}" is not a clip of {file.name}. It has: {", ".join(takes) or "none"}.')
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
    left, _, right = np.linalg.svd(transforms[:, :3, :3])
    left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    rigid = transforms.copy()
    rigid[:, :3, :3] = left @ right
    return rigid
