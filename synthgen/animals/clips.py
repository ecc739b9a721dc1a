"""Turns a model's takes into clips that play on the spot, in the body frame."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from synthgen.blender.model import Model, Motion, SampledTake
from synthgen.core.animal import GAITS, BakedAnimal, Clip
from synthgen.core.arrays import Floats, Ints
from synthgen.core.errors import UserError

REST_CLIP = "rest"
MIN_TRAVEL = 0.05  # of the height, from a gait's first frame to its last
MAX_SWAY = 0.3  # of the height; a body that strays further is travelling
MAX_LIFT = 0.2  # of the height; takes that all start further from the ground have another floor
MAX_YAW_RAD = np.radians(25)
UNIT_RATIOS = tuple(ratio**power for ratio in (1, 2.54, 10, 1 / 0.0254, 100, 1000) for power in (1, -1))


def moves_of(take: SampledTake, motion: Motion, frames: slice = slice(None)) -> Floats:
    """What each bone does to the vertices that it carries (F, B, 4, 4), in the model's world."""
    return take.world_from_bone[frames] @ np.linalg.pinv(motion.world_from_bone)


def skinned(model: Model, moves: Floats, vertices: Ints | slice = slice(None)) -> Floats:
    """Where one frame's moves (B, 4, 4) take the vertices."""
    blended = (model.weights[vertices] @ moves[:, :3].reshape(-1, 12)).reshape(-1, 3, 4)
    return np.einsum("vij,vj->vi", blended[..., :3], model.mesh.vertices_m[vertices]) + blended[..., 3]


def vertex_tracks(model: Model, points: Floats, moves: Floats) -> Floats:
    """Where points go (F, N, 3) that each move as their nearest vertex does."""
    nearest = KDTree(model.mesh.vertices_m).query(points)[1]
    rest = np.column_stack([points, np.ones(len(points))])
    return np.einsum("nb,fbij,nj->fni", model.weights[nearest], moves[:, :, :3], rest, optimize=True)


def in_rest_frame(model: Model, up: Floats) -> Model:
    move = rest_from_takes(model, up)
    takes = tuple(replace(take, world_from_bone=move @ take.world_from_bone) for take in model.motion.takes)
    return replace(model, motion=replace(model.motion, takes=takes))


def rest_from_takes(model: Model, up: Floats) -> Floats:
    """Some exporters leave the bind pose in other axes or units than every take. This (4, 4) brings the takes to it.

    The skin is compared and not the bones, since a root that carries none may lie anywhere.
    """
    motion, sample = model.motion, slice(None, None, len(model.weights) // 500 + 1)
    rest = model.mesh.vertices_m[sample]
    starts = [skinned(model, moves_of(take, motion, slice(1))[0], sample) for take in motion.takes]
    starts = [start for start in starts if np.isfinite(start).all() and np.ptp(start, axis=0).any()]
    if not starts:
        return np.eye(4)
    fits = [_best_fit(start, rest)[0] for start in starts]
    scales = np.cbrt([np.linalg.det(fit) for fit in fits])
    turns_rad = Rotation.from_matrix([fit[:3, :3] / scale for fit, scale in zip(fits, scales, strict=True)]).magnitude()
    oddness = np.maximum(turns_rad / np.radians(70), np.abs(np.log(scales)) / np.log(1.8))
    exact = np.eye(4)
    if oddness.min() < 1:  # one take may well start on its side, but not all of them
        lifts = (np.array(starts) @ up).min(axis=1) - (rest @ up).min()
        if np.abs(lifts).min() > MAX_LIFT * np.ptp(rest @ up):
            exact[:3, 3] = -np.median(lifts) * up
        return exact
    fit = fits[int(np.argsort(oddness)[len(fits) // 2])]
    right_angles = Rotation.create_group("O").as_matrix()
    exact[:3, :3] = right_angles[(right_angles * fit[:3, :3]).sum(axis=(1, 2)).argmax()]
    exact[:3, :3] *= min(UNIT_RATIOS, key=lambda ratio: abs(np.log(ratio / np.median(scales))))
    turned = np.array(starts) @ exact[:3, :3].T
    shift = rest.mean(axis=0) - np.median(turned.mean(axis=1), axis=0)
    # A take may start in a crouch, so it is the feet that must meet.
    exact[:3, 3] = shift + up * ((rest @ up).min() - np.median((turned @ up).min(axis=1)) - shift @ up)
    return exact


def _best_fit(points: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """The similarity (4, 4) that brings points nearest to their targets, and where it brings them."""
    from trimesh.registration import procrustes  # slow to import, and bakes are cached

    similarity, fitted, _ = procrustes(points, targets, reflection=False)
    return similarity, fitted


def take_named(name: str, motion: Motion, file: Path) -> SampledTake:
    takes = {take.name: take for take in motion.takes}
    if take := takes.get(name.rpartition("|")[2].lower()):
        return take
    if name.lower() == REST_CLIP:
        return SampledTake(REST_CLIP, 1.0, np.stack([motion.world_from_bone] * 2))
    raise UserError(f'"{name}" is not a clip of {file.name}. It has: {", ".join(takes) or "none"}.')


def frame_at(take: SampledTake, phase: float) -> slice:
    frame = round(phase * (len(take.world_from_bone) - 1))
    return slice(frame, frame + 1)


def in_stance(model: Model, take: SampledTake, phase: float) -> Model:
    """With one frame of a take as its rest pose."""
    frame = frame_at(take, phase)
    vertices = skinned(model, moves_of(take, model.motion, frame)[0])
    motion = replace(model.motion, world_from_bone=take.world_from_bone[frame][0])
    return replace(model, mesh=replace(model.mesh, vertices_m=vertices), motion=motion)


def moves_from_file(take: SampledTake, source: Motion, target: Motion, weights: Floats) -> Floats:
    """As `moves_of`, for a take from another file whose bones have the same names."""
    shared = [bone for bone, name in enumerate(target.bone_names) if name in source.bone_names]
    carried = weights.sum(axis=0)
    if carried[shared].sum() < 0.8 * carried.sum():
        lacking = [name for name in target.bone_names if name not in source.bone_names]
        raise UserError(f'it lacks the bones {", ".join(lacking[:8])}. To borrow from another skeleton, use "from".')
    theirs = [source.bone_names.index(target.bone_names[bone]) for bone in shared]
    heads, their_heads = target.world_from_bone[shared, :3, 3], source.world_from_bone[theirs, :3, 3]
    ours_from_theirs, fitted = _best_fit(their_heads, heads)
    if np.abs(fitted - heads).max() < 1e-3 * np.ptp(heads, axis=0).max():
        # The same rest pose, perhaps in other units or with other bone axes.
        known = ours_from_theirs @ moves_of(take, source)[:, theirs] @ np.linalg.inv(ours_from_theirs)
    else:
        # A file without a mesh has no bind pose, but its bones' axes are the model's.
        known = take.world_from_bone[:, theirs] @ np.linalg.pinv(target.world_from_bone[shared])
    moves = np.tile(np.eye(4), (len(known), len(target.bone_names), 1, 1))
    moves[:, shared] = known
    for bone, parent in enumerate(target.parents):
        if bone not in shared and parent >= 0:
            moves[:, bone] = moves[:, parent]
    return moves


def to_local(posed: Floats, parents: Ints) -> Floats:
    """The inverse of `BakedAnimal.chain`, for any number of poses (..., B, 4, 4)."""
    distinct, places = np.unique(parents, return_inverse=True)
    parent_poses = np.where((distinct >= 0)[:, None, None], posed[..., distinct, :, :], np.eye(4))
    return np.linalg.pinv(parent_poses)[..., places, :, :] @ posed


def clip_on_the_spot(name: str, role: str, duration_s: float, posed: Floats, animal: BakedAnimal) -> Clip:
    """Take travel and turning out of posed bones (F, B, 4, 4). A clip that stays in place is left exactly as it is."""
    ends = [animal.keypoint_groups[animal.skeleton.index(point)] for point in ("back_end", "back_front")]
    rest_m = np.array([animal.mesh.vertices_m[group].mean(axis=0) for group in ends])
    back_m = np.stack([animal.skin(posed, group).mean(axis=1) for group in ends], axis=1)
    spine_m, rest_spine_m = back_m[:, 1] - back_m[:, 0], rest_m[1] - rest_m[0]
    yaw_rad = np.unwrap(np.arctan2(spine_m[:, 1], spine_m[:, 0]))
    level = np.linalg.norm(spine_m[:, :2], axis=1).min() > 0.5 * np.linalg.norm(rest_spine_m)
    turns = level and np.abs(yaw_rad).max() > MAX_YAW_RAD
    middle_m, rest_middle_m = back_m.mean(axis=1), rest_m.mean(axis=0)

    shift_m = np.zeros_like(middle_m)
    if role in GAITS:
        shift_m = np.linspace(0, 1, len(posed))[:, None] * (middle_m[-1] - middle_m[0])
        shift_m[:, np.abs(shift_m[-1]) <= MIN_TRAVEL * rest_m[1, 2]] = 0
    if turns or np.linalg.norm((middle_m - rest_middle_m)[:, :2], axis=1).max() > MAX_SWAY * rest_m[1, 2]:
        shift_m[:, :2] = (middle_m - rest_middle_m)[:, :2]
    back = np.tile(np.eye(4), (len(posed), 1, 1))
    if turns:
        cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
        back[:, :2, :2] = np.moveaxis(np.array([[cos, sin], [-sin, cos]]), -1, 0)
    back[:, :3, 3] = middle_m - shift_m - np.einsum("fij,fj->fi", back[:, :3, :3], middle_m)
    return Clip(name, role, duration_s, to_local(back[:, None] @ posed, animal.parents).astype(np.float32))
