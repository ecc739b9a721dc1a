"""Which bone hangs from which, and where they meet, by the skin that they share."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import Bools, Floats
from synthgen.core.skeleton import POINT
from synthgen.core.stick_figure import PAWS


def hinges(animal: BakedAnimal) -> list[tuple[int, int, Floats]]:
    """Each bone, the one that it hangs from and where they meet, from the trunk outwards.

    The rig's own hierarchy is only a hint: feet are often children of the root, so that IK can plant them.
    """
    pivots_m, count = animal.body_from_bone[:, :3, 3], len(animal.parents)
    first, second = animal.mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).T
    neighbours = coo_array((np.ones(len(first)), (first, second)), shape=(len(animal.weights),) * 2).tocsr()
    around = (neighbours + neighbours.T) @ animal.weights
    touch = animal.weights.T @ around
    related = animal.parents[:, None] == np.arange(count)
    kin = related | related.T
    apart = np.linalg.norm(pivots_m[:, None] - pivots_m, axis=2)
    if (face := face_bones(animal)).any():  # it moves as one, and hangs from its first bone
        head, outward = face.argmax(), np.where(face, 0, touch[face].sum(axis=0))
        touch[face], touch[:, face] = 0, 0
        touch[head], touch[:, head] = outward, outward
        touch[np.outer(face, face) & kin] = touch.max()
    # Shared skin ties two bones most, then the hierarchy, then mere nearness.
    ties = np.where(kin, 20 * touch + 1e-4, touch) + 1e-6 / (1 + apart)
    root = int(animal.weights[animal.keypoint_groups[POINT["body_middle"]]].sum(axis=0).argmax())
    order, holders = breadth_first_order(minimum_spanning_tree(1 / ties), root, directed=False)
    joints = []
    for bone, holder in zip(order[1:].tolist(), holders[order[1:]].tolist(), strict=True):
        seam = animal.weights[:, bone] * around[:, holder]
        joint_m = pivots_m[holder if related[holder, bone] else bone]
        if not kin[bone, holder] and seam.any():
            seam_m = seam @ animal.mesh.vertices_m / seam.sum()
            joint_m = min(pivots_m[[bone, holder]], key=lambda pivot_m: float(np.linalg.norm(pivot_m - seam_m)))
        joints.append((bone, holder, joint_m))
    return joints


def face_bones(animal: BakedAnimal) -> Bools:
    """The last bone that the nose and both eyes hang from, and all under it. None, if that would take in a leg."""
    count = len(animal.parents)
    hangs_from = np.eye(count, dtype=bool)
    for bone, parent in enumerate(animal.parents):
        if parent >= 0:
            hangs_from[bone] |= hangs_from[parent]
    strongest = np.array([animal.weights[group].sum(axis=0).argmax() for group in animal.keypoint_groups])
    common = hangs_from[strongest[[POINT[name] for name in ("nose", "left_eye", "right_eye")]]].all(axis=0)
    face = hangs_from[:, np.flatnonzero(common)[-1]] if common.any() else np.zeros(count, bool)
    return np.zeros(count, bool) if face[strongest[[*PAWS, POINT["back_front"]]]].any() else face
