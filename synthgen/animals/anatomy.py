"""Which bones move which part of a body, found from keypoints and weights.

Names and hierarchy are no guide: in artists' rigs feet are not always children of legs, nor heads of necks.
"""

from dataclasses import dataclass

import numpy as np

from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import Floats, Ints
from synthgen.core.skeleton import LEGS, POINT


@dataclass(frozen=True)
class LegAnatomy:
    points: list[int]  # thigh, knee, paw
    upper_bones: Ints
    lower_bones: Ints
    sole_vertices: Ints
    knee_forward: bool


@dataclass(frozen=True)
class Anatomy:
    height_m: float  # at the withers
    length_m: float
    neck_bones: Ints  # from the shoulders outward
    head_bones: Ints  # ears included
    ear_bones: tuple[Ints, Ints]  # left, right
    tail_bones: Ints  # from the base outward
    legs: tuple[LegAnatomy, ...]  # in the order of LEGS
    head_vertices: Ints  # a sample
    point_terms: Floats  # (K, B * 4): each keypoint as a weighted sum over bones, so that it needs no skinning
    point_radii_m: Floats  # (K,) how deep under the skin each keypoint lies


def find_anatomy(animal: BakedAnimal) -> Anatomy:
    vertices_m = animal.mesh.vertices_m
    points_m = animal.keypoints(vertices_m)
    height_m = float(points_m[POINT["back_front"], 2])
    parts, along = _nearest_parts(animal, points_m)

    def bones_of(*names: str) -> Ints:
        bones = np.flatnonzero(np.isin(parts, names))
        return bones[np.argsort(along[bones], kind="stable")]

    legs = []
    for name in LEGS:
        points = [POINT[f"{name}_{joint}"] for joint in ("thigh", "knee", "paw")]
        lower_bones = bones_of(f"{name}_lower")
        follows_leg = animal.weights[:, lower_bones].sum(axis=1) > 0.5
        on_foot = follows_leg & (np.linalg.norm(vertices_m - points_m[points[2]], axis=1) < 0.12 * height_m)
        sole = np.union1d(np.flatnonzero(on_foot), animal.keypoint_groups[points[2]])
        legs.append(LegAnatomy(points, bones_of(f"{name}_upper"), lower_bones, sole, "front" in name))

    head_bones = bones_of("head", "left_ear", "right_ear")
    head = np.flatnonzero(animal.weights[:, head_bones].sum(axis=1) > 0.5)
    groups = animal.keypoint_groups
    radii_m = [np.linalg.norm(vertices_m[g] - p, axis=1).mean() for g, p in zip(groups, points_m, strict=True)]
    return Anatomy(
        height_m=height_m,
        length_m=float(points_m[POINT["nose"], 0] - points_m[POINT["tail_base"], 0]),
        neck_bones=bones_of("neck"),
        head_bones=head_bones,
        ear_bones=(bones_of("left_ear"), bones_of("right_ear")),
        tail_bones=bones_of("tail"),
        legs=tuple(legs),
        head_vertices=np.union1d(head[:: len(head) // 150 + 1], groups[POINT["nose"]]),
        point_terms=point_terms(animal).reshape(len(groups), -1),
        point_radii_m=np.array(radii_m),
    )


def point_terms(animal: BakedAnimal) -> Floats:
    """Each bone's part (K, B, 4) in each keypoint at rest."""
    rest = np.column_stack([animal.mesh.vertices_m, np.ones(len(animal.weights))])
    return np.array([animal.weights[group].T @ rest[group] / len(group) for group in animal.keypoint_groups])


def _nearest_parts(animal: BakedAnimal, points_m: Floats) -> tuple[np.ndarray, Floats]:
    """For each bone, the part of a stick figure nearest to the skin that it moves, and how far along that part."""

    def at(*names: str) -> Floats:
        return points_m[[POINT[name] for name in names]].mean(axis=0)

    hips = (at("left_back_thigh", "right_back_thigh") + at("back_end")) / 2
    chest = (at("left_front_thigh", "right_front_thigh") + at("back_front")) / 2
    sticks = [
        ("trunk", hips, chest),
        ("trunk", at("back_end"), at("back_front")),
        ("trunk", at("left_back_thigh", "right_back_thigh"), at("left_front_thigh", "right_front_thigh")),
        ("neck", at("neck_start"), at("neck_end")),
        ("head", at("skull", "neck_end", "left_eye", "right_eye"), at("nose")),
        ("tail", at("tail_base"), at("tail_end")),
    ]
    for side in ("left", "right"):
        sticks.append((f"{side}_ear", at(f"{side}_ear_base"), at(f"{side}_ear_tip")))
    for leg in LEGS:
        sticks.append(("trunk", at(f"{leg}_thigh"), at("back_front" if "front" in leg else "back_end")))
        sticks.append((f"{leg}_upper", at(f"{leg}_thigh"), at(f"{leg}_knee")))
        sticks.append((f"{leg}_lower", at(f"{leg}_knee"), at(f"{leg}_paw")))
    names, starts, ends = (np.array(column) for column in zip(*sticks, strict=True))

    mass = animal.weights.sum(axis=0)
    centres_m = animal.weights.T @ animal.mesh.vertices_m / np.maximum(mass, 1e-9)[:, None]
    offsets, spans = centres_m[:, None] - starts, ends - starts
    along = (offsets * spans).sum(axis=-1) / np.maximum((spans**2).sum(axis=-1), 1e-9)
    distances = np.linalg.norm(offsets - along.clip(0, 1)[..., None] * spans, axis=-1)
    # Skin that lies before a limb's start belongs to what the limb hangs from.
    distances[(along < 0.03) & ~np.isin(names, ["trunk", "head"])] = np.inf
    nearest = distances.argmin(axis=1)
    parts, along = names[nearest], along[np.arange(len(nearest)), nearest]

    def strongest_at(name: str) -> int:
        return int(animal.weights[animal.keypoint_groups[POINT[name]]].sum(axis=0).argmax())

    parts[(parts == "neck") & (along > 1.1)] = "head"  # antlers and forelocks
    parts[[strongest_at(name) for name in ("nose", "left_eye", "right_eye")]] = "head"
    for leg in LEGS:
        parts[strongest_at(f"{leg}_paw")] = f"{leg}_lower"
    parts[mass < 1e-6] = "trunk"
    return parts, along
