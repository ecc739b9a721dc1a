"""The built-in species as bendable clouds of dots, whose keypoints are known.

Sculpting them all takes minutes, so they are shipped. `tools/make_templates.py` writes the file.
"""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.animals.builtin import builtin_species, load_species
from synthgen.animals.builtin.bones import NECK, PROBOSCIS, SPINE, leg_bones
from synthgen.animals.builtin.description import Proportions
from synthgen.animals.builtin.figure import build_figure
from synthgen.animals.builtin.repertoire import plan_of
from synthgen.animals.builtin.surface import surface_of
from synthgen.animals.dots import spread_dots
from synthgen.core.arrays import Floats, Ints, load_arrays, normalised
from synthgen.core.mesh import Material, Mesh, face_normals
from synthgen.core.skeleton import LEGS, POINT, ZEBRAPOSE

FILE = Path(__file__).with_name("templates.npz")
DOTS = 640
HEAD_DENSITY = 4  # a third of the keypoints are on the head
CARTOON = Proportions(head=1.9, neck_thickness=1.3, leg_length=0.7, leg_thickness=1.5, width=1.2)
CARTOONED = ("wolf", "cat", "horse", "cattle")


@dataclass(frozen=True)
class Template:
    """Bare skin, without tail, ears, horns or hair. In the body frame, with the withers at height 1.

    It bends at the joints of a few segments, each of which moves its share of the dots.
    """

    species: str
    plan: str
    dots: Floats  # (N, 3), in random order
    normals: Floats  # (N, 3)
    areas: Floats  # (N,) of the skin that each dot stands for
    legs: Ints  # (N,) into LEGS, or -1
    weights: Floats  # (N, S)
    joints: Floats  # (S, 3), where each segment hangs from its parent
    parents: Ints  # (S,)
    keypoints: Floats  # (27, 3)
    keypoint_weights: Floats  # (27, S)
    leg_segments: Ints  # (4, 4): the upper arm or thigh, the forearm or shank, the cannon and the foot


@dataclass(frozen=True)
class Templates:
    templates: tuple[Template, ...]


@cache
def shipped_templates() -> tuple[Template, ...]:
    return tuple(_with_floats(template, np.float64) for template in load_arrays(FILE, Templates).templates)


def _with_floats(template: Template, kind: type) -> Template:
    arrays = {name: value for name, value in vars(template).items() if isinstance(value, np.ndarray)}
    floats: dict[str, Any] = {name: array.astype(kind) for name, array in arrays.items() if array.dtype.kind == "f"}
    return replace(template, **floats)


def make_templates() -> Templates:
    plain = [make_template(name) for name in builtin_species()]
    return Templates((*plain, *(make_template(name, CARTOON) for name in CARTOONED)))


def make_template(name: str, proportions: Proportions | None = None) -> Template:
    species = load_species(builtin_species()[name])
    if proportions:
        species = species.model_copy(
            update={"proportions": species.proportions.times(proportions), "measurements": None}
        )
    figure, surface = build_figure(species, 0), surface_of(species.outline)
    bones = figure.bones
    kept = [*SPINE, *NECK, "head", *(PROBOSCIS[::2] if species.outline.proboscis else ())]
    kept += [bone for leg in LEGS for bone in leg_bones(leg)[-5:-1]]
    # Every other bone joins the segment that it hangs from.
    segment_of: list[int] = []
    for bone, parent in zip(bones.names, bones.parents, strict=True):
        segment_of.append(kept.index(bone) if bone in kept else segment_of[parent])
    weights = figure.weights @ np.eye(len(kept))[segment_of]
    parents = [-1] + [segment_of[bones.parents[bone]] for bone in bones.indices(*kept[1:])]
    keypoints = np.array([figure.points[figure.keypoints[point]].mean(axis=0) for point in ZEBRAPOSE.names])

    # The muzzle is a segment too, so that a face can grow longer and leave the skull as it is.
    head, skull = kept.index("head"), keypoints[POINT["skull"]]
    tip = bones.tails[bones.names.index("head")]
    along_face = (figure.points - skull) @ (tip - skull) / np.sum((tip - skull) ** 2)
    muzzle = weights[:, head] * np.clip((along_face - 0.4) / 0.3, 0, 1)
    weights[:, head] -= muzzle
    weights = np.column_stack([weights, muzzle])
    joints = np.vstack([bones.heads[bones.indices(*kept)], (skull + tip) / 2])

    triangles = surface.triangles[surface.of_kind("skin")[surface.triangles[:, 0]] > 0]
    density = 1 + (HEAD_DENSITY - 1) * (weights[:, head] + muzzle)[triangles[:, 0]]
    dots = spread_dots(Mesh(figure.points, triangles, (Material("skin"),)), DOTS, density)
    order = np.random.default_rng(0).permutation(DOTS)
    dot_weights = dots.on(weights, triangles)[order]
    leg_segments = np.array([[kept.index(bone) for bone in leg_bones(leg)[-5:-1]] for leg in LEGS])
    on_leg = dot_weights[:, leg_segments].sum(axis=2)
    template = Template(
        name,
        plan_of(species),
        dots.on(figure.points, triangles)[order],
        normalised(face_normals(figure.points, triangles))[dots.faces[order]],
        1 / density[dots.faces[order]],
        np.where(on_leg.max(axis=1) > 0.5, on_leg.argmax(axis=1), -1).astype(np.int8),
        dot_weights,
        joints,
        np.array([*parents, head]),
        keypoints,
        np.array([weights[figure.keypoints[point]].mean(axis=0) for point in ZEBRAPOSE.names]),
        leg_segments,
    )
    return _with_floats(template, np.float16)
