"""`synthgen preview` of a rig file: the animal at rest or in one clip, with its keypoints, for an editor to show."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy.spatial import KDTree

from synthgen import schema
from synthgen.animals.bake import bake, rig_model
from synthgen.animals.builtin import builtin_species
from synthgen.animals.builtin.species_file import body_plans
from synthgen.animals.keypoint_groups import keypoint_groups
from synthgen.animals.model_writer import write_animal
from synthgen.animals.rig_file import RigFile, load_rig
from synthgen.blender.model import WORLD_FROM_BODY
from synthgen.blender.process import BlenderProcess
from synthgen.core.arrays import Floats
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.workflows.preview import GLTF_FROM_WORLD, pieces_of

CLIP_FPS = 24
MIN_WITHERS_SHARE = 0.3  # of the whole height, since back_front may be the very point that is wrong
SYMMETRIC_WITHIN = 0.03  # of the height; a decimated mesh has other vertices on each side
SYMMETRIC_SHARE = 0.9  # of the vertices; a mane or a tail may hang to one side
PLACES = {
    "nose": "The tip of the muzzle.",
    "skull": "On the forehead, between the ears.",
    "eye": "The middle of the eye.",
    "ear_base": "Where the ear leaves the head. Not a horn or an antler.",
    "ear_tip": "The end of the ear. Not a horn or an antler.",
    "neck_end": "Inside the neck, where it meets the head.",
    "neck_start": "Inside the neck, where it leaves the shoulders.",
    "back_front": "The withers: on top of the back, above the shoulders. The height is measured to it.",
    "body_middle": "On top of the back, half way from the withers to the croup.",
    "back_end": "The croup: on top of the back, above the hips.",
    "tail_base": "Where the tail leaves the body.",
    "tail_end": "The tip of the tail.",
    "front_thigh": "The elbow, where the foreleg meets the chest.",
    "front_knee": "The wrist (carpus): half way down a hoofed foreleg, and just above a cat's or a dog's paw.",
    "front_paw": "The front hoof or paw, at the ground.",
    "back_thigh": "The stifle (the true knee), where the hind leg meets the belly. It points forwards.",
    "back_knee": "The hock (the ankle), which points backwards.",
    "back_paw": "The hind hoof or paw, at the ground.",
}


@dataclass(frozen=True)
class RestView:
    """The saved animal stands on the origin, in metres, facing -Y in Blender. Its middle is at x = 0."""

    rig: dict[str, Any]  # the keys that the file states, with absolute paths
    shown_from_model: Floats  # (4, 4)
    points_m: dict[str, Floats]
    places: dict[str, str]  # where each point belongs
    twins: dict[str, str]  # the point on the other side
    symmetric: bool
    meshes: list[str]
    left_out: dict[str, str]  # the reason, by the name of a mesh
    takes: list[str]  # all of the model's own clips
    lenders: list[str]
    plans: list[str]


def write_rest(rig_path: Path, output: Path, blender: BlenderProcess) -> RestView:
    """The points need not be plausible: this is how they get corrected."""
    rig = load_rig(rig_path)
    model = rig_model(rig, rig_path, blender)
    vertices = model.mesh.vertices_m
    points = {
        name: rig.keypoints[name].near or vertices[group].mean(axis=0)
        for name, group in zip(rig.skeleton.names, keypoint_groups(rig, model, rig_path), strict=True)
    }
    shown_from_model = _upright(rig, vertices, np.array(points["back_front"]))
    shown_m = trimesh.transform_points(vertices, shown_from_model)
    scene = trimesh.Scene()
    for number, piece in enumerate(pieces_of(model.mesh, shown_m)):
        scene.add_geometry(piece.apply_transform(GLTF_FROM_WORLD), geom_name=f"at rest {number}")
    output.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(output) as partial:
        partial.write_bytes(scene.export(file_type="glb", include_normals=True))

    stated = rig.model_dump(mode="json", exclude_unset=True, exclude_none=True, by_alias=True)
    if rig.clips is None:
        stated["clips"] = {clip.name: {"role": clip.role} for clip in bake(rig_path, blender).clips}
    gaps_m = KDTree(shown_m).query(shown_m * [-1, 1, 1])[0]
    return RestView(
        stated,
        shown_from_model,
        dict(zip(points, trimesh.transform_points(list(points.values()), shown_from_model), strict=True)),
        {name: PLACES.get(name.removeprefix("left_").removeprefix("right_"), "") for name in points},
        {name: twin for pair in rig.skeleton.flip_pairs for name, twin in (pair, pair[::-1])},
        bool(np.quantile(gaps_m, SYMMETRIC_SHARE) < SYMMETRIC_WITHIN * rig.height),
        list(model.parts),
        model.left_out,
        [take.name for take in model.motion.takes],
        list(builtin_species()),
        list(body_plans()),
    )


def _upright(rig: RigFile, vertices: Floats, withers: Floats) -> Floats:
    turn = WORLD_FROM_BODY[:3, :3] @ rig.body_axes
    turned = vertices @ turn.T
    middle_x = np.quantile(turned[:, 0], [0.1, 0.9]).mean()  # which a tail that hangs to one side does not move
    origin = np.array([middle_x, (turned[:, 1].min() + turned[:, 1].max()) / 2, turned[:, 2].min()])
    scale = rig.height / max((turn @ withers - origin)[2], MIN_WITHERS_SHARE * np.ptp(turned[:, 2]))
    return np.vstack([scale * np.column_stack([turn, -origin]), [0, 0, 0, 1]])


@dataclass(frozen=True)
class ClipView:
    fps: int
    points_m: dict[str, Floats]  # (F, 3) each, from frame 0


def write_clip(rig_path: Path, name: str, output: Path, blender: BlenderProcess) -> ClipView:
    """As it will be rendered: on the spot, and fitted to this animal if it is borrowed."""
    animal = bake(rig_path, blender)
    clips = {clip.name: clip for clip in animal.clips}
    if name not in clips:
        raise UserError(f'{rig_path}: "{name}" is not one of its clips. {schema.suggestion(name, clips)}')
    clip = clips[name]
    write_animal(replace(animal, clips=(clip,)), output, blender, CLIP_FPS)
    phases = np.linspace(0, 1, max(1, round(clip.duration_s * CLIP_FPS)) + 1)
    poses = [animal.chain(clip.at(phase)) for phase in phases]
    tracks_m = {
        point: np.array([animal.skin(pose, group).mean(axis=0) for pose in poses]) @ WORLD_FROM_BODY[:3, :3].T
        for point, group in zip(animal.skeleton.names, animal.keypoint_groups, strict=True)
    }
    return ClipView(CLIP_FPS, tracks_m)
