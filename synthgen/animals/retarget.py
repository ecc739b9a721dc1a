"""Plays one animal's clip on another's bones. Bones are matched by the skin that they move, never by name."""

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from synthgen.animals.anatomy import Anatomy, LegAnatomy, find_anatomy
from synthgen.animals.clip_roles import keypoint_tracks, poses_of
from synthgen.animals.clips import to_local
from synthgen.animals.hinges import face_bones, hinges
from synthgen.core.animal import BakedAnimal, Clip
from synthgen.core.arrays import Floats, Ints
from synthgen.core.mesh import face_areas
from synthgen.core.rotations import nearest_rotations
from synthgen.core.skeleton import POINT, ZEBRAPOSE
from synthgen.core.stick_figure import PAWS

WITHERS, MIDDLE = POINT["back_front"], POINT["body_middle"]
TWIN_LEGS = [1, 0, 3, 2]
FOOT_HEIGHT = 0.1  # of the withers'
TOE_FREEDOM = 0.3


def retarget(clip: Clip, source: BakedAnimal, target: BakedAnimal) -> Clip:
    """Each bone turns from its rest pose as its counterpart does. Limbs keep their length, and hooves the ground."""
    theirs = poses_of(clip, source)
    their_rest_m, our_rest_m = (animal.keypoints(animal.mesh.vertices_m) for animal in (source, target))
    their_turns = nearest_rotations((theirs @ source.bone_from_body)[..., :3, :3])
    moves = np.tile(np.eye(4), (len(theirs), len(target.parents), 1, 1))
    anatomy = find_anatomy(target)
    turns = nearest_rotations(np.einsum("ts,fsij->ftij", _counterparts(source, target, anatomy), their_turns))
    moves[..., :3, :3] = turns @ _to_neutral(target, anatomy, our_rest_m, their_rest_m)
    for bone, holder, joint_m in hinges(target):
        gap_m = (moves[:, holder, :3, :3] - moves[:, bone, :3, :3]) @ joint_m
        moves[:, bone, :3, 3] = moves[:, holder, :3, 3] + gap_m
    posed = moves @ target.body_from_bone

    scale = our_rest_m[WITHERS, 2] / their_rest_m[WITHERS, 2]
    count = len(ZEBRAPOSE.names)
    wanted_m = our_rest_m[:count] + scale * (keypoint_tracks(theirs, source) - their_rest_m)[:, :count]

    def lacking_m() -> Floats:
        """How much higher the lower paw of the front pair, and of the back pair, should be (F, 2)."""
        lowest = (
            points[:, PAWS, 2].reshape(-1, 2, 2).min(axis=2) for points in (wanted_m, keypoint_tracks(posed, target))
        )
        return np.subtract(*lowest)

    # Legs of other proportions leave one end of the body too high.
    wheelbase_m = our_rest_m[PAWS[:2], 0].mean() - our_rest_m[PAWS[2:], 0].mean()
    if clip.role != "lie":
        pitch = np.tile(np.eye(4), (len(posed), 1, 1))
        pitch_rad = (np.diff(lacking_m()) / wheelbase_m).clip(-0.15, 0.15)
        pitch[:, :3, :3] = Rotation.from_rotvec(pitch_rad * [0, 1, 0]).as_matrix()
        posed = pitch[:, None] @ posed
    shift_m = wanted_m[:, MIDDLE] - keypoint_tracks(posed, target)[:, MIDDLE]
    shift_m[:, 2] = lacking_m().mean(axis=1)
    if clip.role == "lie":  # the belly bears the weight, and folded legs may sink a little
        shift_m[:, 2] = [-np.quantile(target.skin(bones)[:, 2], 0.04) for bones in posed]
    posed[..., :3, 3] += shift_m[:, None]
    # Like pendulums, longer legs swing more slowly.
    duration_s = float(clip.duration_s * np.sqrt(scale))
    return Clip(clip.name, clip.role, duration_s, to_local(posed, target.parents).astype(np.float32))


def _to_neutral(target: BakedAnimal, anatomy: Anatomy, our_rest_m: Floats, their_rest_m: Floats) -> Floats:
    """The turn of each bone (B, 3, 3) that makes the rest pose like the lender's, before the clip's turns are added."""
    pitches_rad = np.zeros(len(target.parents))
    pitches_rad[anatomy.tail_bones] = -_tail_drop_rad(our_rest_m, their_rest_m)
    # A rest pose in mid-stride would make every gait a limp, so each leg meets its twin half way.
    spans_m = np.diff(our_rest_m[[leg.points for leg in anatomy.legs]], axis=1)
    leans_rad = np.arctan2(spans_m[..., 0], -spans_m[..., 2])
    for leg, (upper_rad, lower_rad) in zip(anatomy.legs, (leans_rad - leans_rad[TWIN_LEGS]) / 2, strict=True):
        pitches_rad[leg.upper_bones] = upper_rad
        pitches_rad[np.setdiff1d(leg.lower_bones, _foot_bones(target, leg, anatomy.height_m))] = lower_rad
    return Rotation.from_rotvec(np.outer(pitches_rad, [0, 1, 0])).as_matrix()


def _foot_bones(animal: BakedAnimal, leg: LegAnatomy, height_m: float) -> Ints:
    """Those of a leg whose joints lie in its foot."""
    sole_m = animal.mesh.vertices_m[leg.sole_vertices, 2].min()
    return leg.lower_bones[animal.body_from_bone[leg.lower_bones, 2, 3] < sole_m + FOOT_HEIGHT * height_m]


def _heel_bone(animal: BakedAnimal, leg: LegAnatomy, height_m: float) -> int:
    """The bone of the foot's rear quarter. A foot is half as high as it is long, so a fetlock is no heel."""
    on_leg = np.flatnonzero(animal.weights[:, leg.lower_bones].sum(axis=1) > 0.5)
    vertices = np.union1d(on_leg, leg.sole_vertices)
    x_m, _, z_m = (animal.mesh.vertices_m[vertices] - animal.mesh.vertices_m[vertices].min(axis=0)).T
    length_m = np.ptp(x_m[z_m <= FOOT_HEIGHT / 2 * height_m])
    foot = z_m <= length_m / 2
    heel = foot & (x_m <= x_m[foot].min() + length_m / 4)
    return int(animal.weights[vertices[heel]].sum(axis=0).argmax())


def _tail_drop_rad(our_rest_m: Floats, their_rest_m: Floats) -> float:
    """Artists bind a long tail straight out. It is lowered to the lender's first, or every lift would raise it high."""
    ours, theirs = (points[POINT["tail_end"]] - points[POINT["tail_base"]] for points in (our_rest_m, their_rest_m))
    drop_rad = np.arctan2(ours[2], -ours[0]) - np.arctan2(theirs[2], -theirs[0])
    straight_out = -ours[0] > max(0.4 * our_rest_m[WITHERS, 2], 2 * abs(ours[2]))
    return float(np.clip(drop_rad, 0, 1)) if straight_out else 0.0


def _counterparts(source: BakedAnimal, target: BakedAnimal, anatomy: Anatomy) -> Floats:
    """For each of the target's bones, the share of each of the source's (T, S)."""
    theirs_m, ours_m = (animal.keypoints(animal.mesh.vertices_m)[: len(ZEBRAPOSE.names)] for animal in (source, target))
    warp = RBFInterpolator(ours_m, theirs_m, kernel="linear", degree=1, smoothing=1e-3 * ours_m[WITHERS, 2])
    # The middles of triangles, since a coarse limb has vertices only at its joints.
    triangles = target.mesh.triangles[:: len(target.mesh.triangles) // 20_000 + 1]
    areas = face_areas(target.mesh.vertices_m, triangles)
    nearest = KDTree(source.mesh.vertices_m).query(warp(target.mesh.vertices_m[triangles].mean(axis=1)))[1]
    overlap = (target.weights[triangles].mean(axis=1).astype(float) ** 3 * areas[:, None]).T @ source.weights[nearest]
    # A thigh must follow a thigh, even where the source lets its pelvis carry most of that skin.
    face = face_bones(target)
    overlap *= np.where((_sides(target)[:, None] == _sides(source)) | face[:, None], 1, 0.01)
    # Face rigs have many bones, whose loose weights reach down the neck.
    astray = face & ~np.isin(overlap.argmax(axis=1), find_anatomy(source).head_bones)
    overlap[astray] = source.weights[source.keypoint_groups[POINT["left_eye"]]].mean(axis=0)
    overlap[overlap.max(axis=1) == 0] = source.weights[source.keypoint_groups[MIDDLE]].mean(axis=0)
    shares = (overlap / overlap.max(axis=1, keepdims=True)) ** 3
    shares /= shares.sum(axis=1, keepdims=True)
    # A sole stays whole. Where the heel is on the shank's bone, toes that curl as a hoof does would fold it in two.
    for leg in anatomy.legs:
        toes, heel = _foot_bones(target, leg, anatomy.height_m), _heel_bone(target, leg, anatomy.height_m)
        shares[toes] = TOE_FREEDOM * shares[toes] + (1 - TOE_FREEDOM) * shares[heel]
    return shares


def _sides(animal: BakedAnimal) -> Floats:
    """For each bone: +1 on the left, -1 on the right, 0 across the midline."""
    y_m = animal.mesh.vertices_m[:, 1]
    lean = y_m @ animal.weights / np.maximum(np.abs(y_m) @ animal.weights, 1e-9)
    return np.where(np.abs(lean) > 0.7, np.sign(lean), 0)
