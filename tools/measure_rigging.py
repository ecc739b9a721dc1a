"""How far `synthgen rig` puts the keypoints of built-in animals from the truth, with names and axes scrambled.

python tools/measure_rigging.py [SPECIES]...
"""

import sys
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from synthgen.animals.bake import bake, read_model
from synthgen.animals.builtin import builtin_species, load_species
from synthgen.animals.generated_rig import generated_rig
from synthgen.animals.model_writer import write_animal
from synthgen.blender.model import WORLD_FROM_BODY
from synthgen.blender.process import BlenderProcess
from synthgen.core.skeleton import ZEBRAPOSE
from synthgen.rigging.guess import guess_rig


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


def misses(animal, rng, blender, suffix):
    """For each keypoint, as a share of the body's length from neck_start to tail_base."""
    animal, path = scrambled(animal, rng), blender.scratch_dir / f"scrambled{suffix}"
    write_animal(animal, path, blender)
    found = np.array(list(guess_rig(read_model(path, blender)).points.values()))
    truth = animal.keypoints(animal.mesh.vertices_m) @ WORLD_FROM_BODY[:3, :3].T
    length = np.linalg.norm(truth[ZEBRAPOSE.index("neck_start")] - truth[ZEBRAPOSE.index("tail_base")])
    return np.linalg.norm(found - truth, axis=1) / length


def main(names):
    rng, rows = np.random.default_rng(0), []
    with BlenderProcess() as blender:
        for name in names or builtin_species():
            path = builtin_species()[name]
            for index, body in enumerate(load_species(path).bodies):
                rows.append(
                    misses(bake(generated_rig(path, index), blender), rng, blender, (".glb", ".fbx")[index % 2])
                )
                worst = ZEBRAPOSE.names[rows[-1].argmax()]
                print(f"{name:13} {body.name:12} mean {rows[-1].mean():6.1%}  worst {rows[-1].max():6.1%} ({worst})")
    for name, miss in zip(ZEBRAPOSE.names, np.mean(rows, axis=0), strict=True):
        print(f"{name:20} {miss:6.1%}")
    print(f"{len(rows)} bodies: mean {np.mean(rows):.1%}, worst body {np.mean(rows, axis=1).max():.1%}")


if __name__ == "__main__":
    main(sys.argv[1:])
