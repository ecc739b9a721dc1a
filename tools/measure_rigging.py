"""How far `synthgen rig` puts the keypoints of built-in animals from the truth, and whether it flags the far ones.

Each is exported with shuffled bone names, random axes and units, and a floor. The species is not given as a hint.
A species' first body is its template, so another is measured: with every template, and without its body plan's.

python tools/measure_rigging.py [--body N] [SPECIES]...
"""

import argparse
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag
from scipy.spatial.transform import Rotation

from synthgen.animals.bake import bake, read_model
from synthgen.animals.builtin import builtin_species, load_species
from synthgen.animals.builtin.repertoire import plan_of
from synthgen.animals.generated_rig import generated_rig
from synthgen.animals.model_writer import write_animal
from synthgen.blender.model import WORLD_FROM_BODY
from synthgen.blender.process import BlenderProcess
from synthgen.core.mesh import Material
from synthgen.core.skeleton import POINT
from synthgen.rigging.guess import guess_rig
from synthgen.rigging.templates import shipped_templates

FAR = 0.08


def scrambled(animal, rng):
    """With its bones' names shuffled, turned to any axes and in other units. Only the walk is kept."""
    turn, scale = np.eye(4), 10 ** rng.uniform(-1, 2)
    turn[:3, :3] = Rotation.create_group("O").as_matrix()[rng.integers(24)]

    def moved(transforms, roots):
        transforms = np.where(roots[:, None, None], turn @ transforms, transforms)
        transforms[..., :3, 3] *= scale
        return transforms

    walk = next(clip for clip in animal.clips if clip.role == "walk")
    return replace(
        animal,
        mesh=replace(animal.mesh, vertices_m=scale * animal.mesh.vertices_m @ turn[:3, :3].T),
        bone_names=tuple(rng.permutation(animal.bone_names).tolist()),
        body_from_bone=moved(animal.body_from_bone, np.ones(len(animal.parents), bool)),
        clips=(replace(walk, name="Take 001", parent_from_bone=moved(walk.parent_from_bone, animal.parents < 0)),),
    )


def on_a_floor(animal):
    """The floor is in the animal's own mesh, on a bone of its own."""
    mesh, count = animal.mesh, len(animal.weights)
    corners = 2 * np.ptp(mesh.vertices_m) * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    mesh = replace(
        mesh,
        vertices_m=np.vstack([mesh.vertices_m, corners]),
        triangles=np.vstack([mesh.triangles, count + np.array([[0, 1, 2], [0, 2, 3]])]),
        materials=(*mesh.materials, Material("floor")),
        material_indices=np.append(mesh.material_indices, [len(mesh.materials)] * 2),
        uvs=np.vstack([mesh.uvs, np.zeros((2, 3, 2))]),
    )

    def with_a_still_bone(transforms):
        return np.insert(transforms, len(animal.parents), np.eye(4), axis=-3)

    return replace(
        animal,
        mesh=mesh,
        bone_names=(*animal.bone_names, "floor"),
        parents=np.append(animal.parents, -1),
        body_from_bone=with_a_still_bone(animal.body_from_bone),
        weights=block_diag(animal.weights, np.ones((4, 1), np.float32)),
        clips=tuple(replace(clip, parent_from_bone=with_a_still_bone(clip.parent_from_bone)) for clip in animal.clips),
    )


def exported(animal, rng, blender, suffix):
    """The model as read from a file, and its true keypoints."""
    animal, path = scrambled(on_a_floor(animal), rng), blender.scratch_dir / f"scrambled{suffix}"
    write_animal(animal, path, blender)
    return read_model(path, blender), animal.keypoints(animal.mesh.vertices_m) @ WORLD_FROM_BODY[:3, :3].T


def misses(model, truth, without_plan=None):
    """For each keypoint, as a share of the body's length from neck_start to tail_base; and whether it is flagged."""
    guess = guess_rig(model, templates=[template for template in shipped_templates() if template.plan != without_plan])
    length = np.linalg.norm(truth[POINT["neck_start"]] - truth[POINT["tail_base"]])
    gaps = np.linalg.norm(np.array(list(guess.points.values())) - truth, axis=1)
    return gaps / length, np.array([name in guess.doubts for name in guess.points])


def summary(results):
    errors, flagged = map(np.array, zip(*results, strict=True))
    far = errors > FAR
    return (
        f"mean {errors.mean():.2%}, worst body {errors.mean(axis=1).max():.1%}; {flagged[far].sum()} of the "
        f"{far.sum()} points beyond {FAR:.0%} are flagged, and {flagged[~far].mean():.1%} of the other {(~far).sum()}"
    )


def main(names, body):
    rng, known, unknown = np.random.default_rng(0), [], []
    with BlenderProcess() as blender:
        for number, name in enumerate(names or builtin_species()):
            path = builtin_species()[name]
            animal = bake(generated_rig(path, body), blender)
            model, truth = exported(animal, rng, blender, (".glb", ".fbx")[number % 2])
            known.append(misses(model, truth))
            unknown.append(misses(model, truth, plan_of(load_species(path))))
            print(f"{name:13} {known[-1][0].mean():6.1%}  without its plan {unknown[-1][0].mean():6.1%}", flush=True)
    print(f"With every template: {summary(known)}\nWithout its body plan: {summary(unknown)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SPECIES")
    parser.add_argument("--body", type=int, choices=(1, 2), default=1, help="of each species; 0 is its template")
    main(**vars(parser.parse_args()))
