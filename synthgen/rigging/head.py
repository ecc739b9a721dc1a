"""Finds the head, and on it the nose, the ears, the eyes and the forehead."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from synthgen.animals.keypoint_groups import edge_graph
from synthgen.core.arrays import Bools, Floats, Ints, normalised
from synthgen.core.errors import UserError
from synthgen.core.mesh import Mesh
from synthgen.rigging.skin import MIRROR, Skin, face_normals, material_indices, spread_dots

FORWARD, LEFT, UP = np.eye(3)
SIDES = {"left": 1, "right": -1}


def _furthest(points: Floats, reach: Floats, margin: float) -> Floats:
    return points[reach >= reach.max() - margin].mean(axis=0)


def find_head(skin: Skin, withers: Floats) -> tuple[int, Bools]:
    """The bone that carries the face, and all the bones from it outwards."""
    height = withers[2]
    unpaired = (skin.sides() == 0)[skin.bones] & ~skin.hair & (skin.points[:, 0] > withers[0])
    if not unpaired.any():
        raise UserError("it has no head in front of its shoulders.")
    points, bones = skin.points[unpaired], skin.bones[unpaired]
    # Horns reach forward too, but to the sides.
    tip = points[(points[:, 0] - 2 * np.abs(points[:, 1])).argmax()]
    reach = np.linalg.norm(skin.pivots - tip, axis=1)
    front = np.linalg.norm(points - tip, axis=1)
    for radius in (0.22, 0.35, 0.5, 1.0, np.inf):  # a trunk or a long muzzle has small bones of its own
        face = front < radius * height
        face &= points[:, 2] >= np.median(points[face, 2])  # not the jaw
        votes = np.bincount(bones[face], minlength=len(reach)) * (reach > 0.12 * height) * (skin.shares > 0.006)
        if votes.any():
            break
    head = int(votes.argmax())
    along_neck = normalised(skin.pivots[head] - (withers - 0.2 * height * UP))
    beyond = ((skin.centres - skin.pivots[head]) @ along_neck > 0) & (skin.centres[:, 0] > withers[0])
    beyond &= (skin.pivots - skin.pivots[head]) @ along_neck > -0.03 * height
    return head, skin.with_descendants(np.arange(len(reach)) == head) | (beyond & (skin.shares > 0))


def head_points(skin: Skin, mesh: Mesh, head: int, bones: Bools) -> tuple[dict[str, Floats], dict[str, str]]:
    """The points, and the reason for each doubt."""
    points = skin.points[bones[skin.bones] & ~skin.hair]
    pivot = skin.pivots[head]
    midline = np.median(points[:, 1])
    strip = points[np.abs(points[:, 1] - midline) <= np.quantile(np.abs(points[:, 1] - midline), 0.15)]
    muzzle = strip[((strip - pivot) @ normalised(FORWARD - 0.4 * UP)).argmax()]
    axis = normalised(muzzle - pivot)
    length = float(np.linalg.norm(muzzle - pivot))
    # The very end is the lip; a little above it is the nose.
    nose = _furthest(strip, strip @ normalised(axis + 0.35 * np.cross(axis, LEFT)), 0.015 * length)
    middle = np.abs((points - pivot) @ axis / length - 0.3) < 0.15
    cheeks = points[middle] if middle.any() else points
    half_width = float(np.quantile(np.abs(cheeks[:, 1] - midline), 0.7))
    cranium = pivot + 0.2 * length * axis

    found = {"nose": nose}
    doubts: dict[str, str] = {}
    for word, side in SIDES.items():
        paired = bones & (skin.sides() == side)
        ear = _ear_from_bones(skin, paired, cranium, nose, length)
        if ear is None:
            *ear, doubt = _ear_from_shape(skin, mesh, cranium, nose, side, half_width)
            if doubt:
                doubts |= {f"{word}_ear_tip": doubt, f"{word}_ear_base": doubt}
        elif np.sum(paired & ~paired[skin.parents]) > 2:
            doubts |= dict.fromkeys((f"{word}_ear_tip", f"{word}_ear_base"), "the face has many bones like an ear's")
        found[f"{word}_ear_base"], found[f"{word}_ear_tip"] = ear
    tips = found["left_ear_tip"] - pivot, found["right_ear_tip"] - pivot
    if np.linalg.norm(tips[0] - tips[1] * MIRROR) > 0.25 * length:
        doubts = {name: "the two ears came out unlike" for name in found if "_ear_" in name} | doubts
    ears = (found["left_ear_base"] + found["right_ear_base"]) / 2
    face = normalised(nose - ears)
    brow = np.cross(face, LEFT)
    around = skin.points[(np.abs(skin.points[:, 1] - ears[1]) < 0.25 * half_width) & ~skin.hair]
    crown = _surface_towards(around, ears, normalised(brow + UP), length) - ears
    found["skull"] = ears + normalised(crown) * min(float(np.linalg.norm(crown)), 0.55 * half_width)  # not up a mane
    eyes, seen = _eyes(skin, mesh, bones, ears, nose, half_width)
    for word, eye in zip(SIDES, eyes, strict=True):
        found[f"{word}_eye"] = eye
        if not seen:
            doubts[f"{word}_eye"] = "no eye stands out clearly in the mesh or the texture"
    return found, doubts


def _surface_towards(points: Floats, start: Floats, direction: Floats, size: float) -> Floats:
    """Where a ray from inside leaves the skin."""
    along = (points - start) @ direction
    off = np.linalg.norm(points - start - np.outer(along, direction), axis=1)
    off = off + np.maximum(-along - 0.1 * size, 0) + np.maximum(along - 0.6 * size, 0)
    near = off < off.min() + 0.03 * size
    return _furthest(points[near], along[near], 0.03 * size)


def _ear_from_bones(skin: Skin, paired: Bools, cranium: Floats, nose: Floats, length: float) -> list[Floats] | None:
    """The base and the tip of the most ear-like chain of paired bones."""
    chains = []
    for root in np.flatnonzero(paired):
        if skin.parents[root] >= 0 and paired[skin.parents[root]]:
            continue
        points = skin.of(skin.with_descendants(np.arange(len(paired)) == root))
        if len(points) >= 5 and np.linalg.norm(skin.pivots[root] - nose) > 0.6 * length:
            reach = np.linalg.norm(points - skin.pivots[root], axis=1)
            # Antlers are longer than any ear.
            if 0.1 * length < reach.max():
                tip = _furthest(points, reach, 0.04 * reach.max())
                # A face rig has many paired bones, but they lie along the head instead of leading away from it.
                outwards = normalised(tip - skin.pivots[root]) @ normalised(tip - cranium)
                high = (skin.pivots[root, 2] - cranium[2]) / length
                fit = 2 * outwards + 2 * high - abs(np.log(reach.max() / (0.4 * length)))
                if fit > 0:
                    chains.append((fit, [skin.pivots[root], tip]))
    if not chains:
        return None
    pivot, tip = max(chains, key=lambda chain: chain[0])[1]
    # The joint may lie deep in the skull, whose surface shows in the skin round the ear.
    along = (skin.points - pivot) @ (tip - pivot) / np.sum((tip - pivot) ** 2)
    off = np.linalg.norm(skin.points - pivot - np.outer(along, tip - pivot), axis=1) / np.linalg.norm(tip - pivot)
    around = along[(np.abs(off - 0.33) < 0.07) & (np.abs(along - 0.15) < 0.45) & ~skin.hair]
    return [pivot + (tip - pivot) * (np.clip(np.median(around), 0, 0.45) if len(around) else 0), tip]


def _peaks(heights: Floats, edges: Ints) -> dict[int, float]:
    """Each local maximum over a graph, and how far it stands above the saddle that joins it to a higher one."""
    peak_of = list(range(len(heights)))

    def top(vertex: int) -> int:
        while peak_of[vertex] != vertex:
            peak_of[vertex] = vertex = peak_of[peak_of[vertex]]
        return vertex

    saddles = heights[edges].min(axis=1)
    rises = {}
    for edge in np.argsort(-saddles):
        lower, higher = sorted(map(top, edges[edge].tolist()), key=heights.__getitem__)
        if lower != higher:
            peak_of[lower] = higher
            rises[lower] = float(heights[lower] - saddles[edge])
    for vertex in np.unique(edges).tolist():
        if top(vertex) == vertex:
            rises[vertex] = float(heights[vertex] - saddles.min())
    return rises


def _ear_from_shape(
    skin: Skin, mesh: Mesh, cranium: Floats, nose: Floats, side: int, half_width: float
) -> tuple[Floats, Floats, str]:
    """The base and tip of the most ear-like thing that stands out from the head, and any doubt."""
    length = float(np.linalg.norm(nose - cranium))
    offsets = skin.vertices - cranium
    distances = np.linalg.norm(offsets, axis=1)
    edges = np.column_stack(edge_graph(skin.vertices, mesh.triangles).nonzero())
    edges = edges[(distances[edges] < 2.5 * length).all(axis=1)]
    coat = np.zeros(len(distances), bool)
    coat[mesh.triangles[material_indices(mesh) == 0]] = True
    expected = normalised(np.array([-0.25, 0.65 * side, 0.7]))
    candidates = []
    for vertex, rise in _peaks(distances, edges).items() if len(edges) else ():
        direction = offsets[vertex] / distances[vertex]
        if side * offsets[vertex, 1] > 0.3 * half_width and rise > 0.04 * length and direction @ expected > 0.2:
            overlong = max(distances[vertex] / length - 1.1, 0)
            score = direction @ expected + min(rise / length, 0.2) * 2 + 0.3 * coat[vertex] - 1.5 * overlong
            candidates.append((score, vertex))
    candidates = sorted((score, vertex) for score, vertex in candidates if score > 0.5)
    if not candidates:
        outwards = normalised(expected + 0.4 * FORWARD)
        tip = _surface_towards(skin.points, cranium, outwards, length)
        return tip - 0.15 * length * outwards, tip, "no ear stands out from the head"
    tip = skin.vertices[candidates[-1][1]]
    # The skull's own radius shows in the skin round the ear's foot.
    spokes = skin.points[~skin.hair] - cranium
    radii = np.linalg.norm(spokes, axis=1)
    direction, reach = normalised(tip - cranium), float(np.linalg.norm(tip - cranium))
    cone = (spokes @ direction > 0.8 * radii) & (radii <= reach)
    foot = np.quantile(radii[cone], 0.35) if cone.any() else 0.7 * reach
    ear = spokes[cone & (radii > foot) & (np.linalg.norm(spokes - reach * direction, axis=1) < 1.15 * (reach - foot))]
    lowest = ear[np.linalg.norm(ear - reach * direction, axis=1) > 0.85 * (reach - foot)]
    base = cranium + (lowest.mean(axis=0) if len(lowest) else foot * direction)
    rival = len(candidates) > 1 and candidates[-2][0] > candidates[-1][0] - 0.2
    return base, tip, "it has no bone, and a horn or a tuft is much like it" if rival else ""


def _eyes(
    skin: Skin, mesh: Mesh, bones: Bools, ears: Floats, nose: Floats, half_width: float
) -> tuple[list[Floats], bool]:
    """Left and right, and whether they were seen rather than supposed."""
    length = float(np.linalg.norm(nose - ears))
    face = normalised(nose - ears)
    # The longer the muzzle, the further back the eyes.
    start = ears + face * length * np.interp(length / (2 * half_width), [1.1, 2.4], [0.58, 0.33])
    outwards = normalised(LEFT + 0.1 * np.cross(face, LEFT))
    points = skin.points[bones[skin.bones] & ~skin.hair]
    expected = _surface_towards(points, start, outwards, length)

    def mirrored(point: Floats) -> Floats:
        return (point - ears) * MIRROR + ears

    corners = skin.vertices[mesh.triangles]
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    close = np.linalg.norm(corners - expected, axis=2).min(axis=1) < 0.45 * length + longest
    eye = _eye_part(skin, mesh, close, expected, length)
    seen = eye is not None
    if eye is None and (mesh.materials[0].texture is not None or mesh.colours is not None):
        eye, seen = _eye_spot(skin, mesh, close, expected, face * length)
    left = expected if eye is None else eye
    return [left, mirrored(left)], seen


def _eye_part(skin: Skin, mesh: Mesh, close: Bools, expected: Floats, length: float) -> Floats | None:
    """A small round piece with a mesh or a material of its own."""
    areas = np.linalg.norm(face_normals(skin.vertices, mesh.triangles), axis=1)
    found = []
    for index in np.unique(material_indices(mesh)[close]):
        own = (material_indices(mesh) == index) & (areas > 0)
        pieces = connected_components(edge_graph(skin.vertices, mesh.triangles[own]), directed=False)[1]
        for piece in np.unique(pieces[mesh.triangles[own & close, 0]]):
            vertices = skin.vertices[pieces == piece]
            extent, middle = np.sort(np.ptp(vertices, axis=0)), (vertices.min(axis=0) + vertices.max(axis=0)) / 2
            miss = np.linalg.norm(middle - expected) / length
            if extent[2] < min(0.3 * length, 2.5 * extent[1]) and miss < 0.25 and not mesh.materials[index].cutout:
                found.append((miss, (middle + vertices[vertices[:, 1].argmax()]) / 2))
    return min(found, key=lambda item: item[0])[1] if found else None


def _eye_spot(skin: Skin, mesh: Mesh, close: Bools, expected: Floats, face: Floats) -> tuple[Floats | None, bool]:
    """A spot that is darker than what lies on every side of it, which a stripe is not; and whether it has no rival."""
    length = float(np.linalg.norm(face))
    dots = spread_dots(mesh, 30_000, close)
    points, light = dots.on(skin.vertices, mesh.triangles), dots.colours.mean(axis=1) ** (1 / 2.2)
    misses = np.linalg.norm(points - expected, axis=1) / length
    near = np.flatnonzero((misses < 0.3) & (points[:, 1] > 0.4 * expected[1]))
    if len(near) < 50:
        return None, False
    near, tree, scores = near[:: len(near) // 900 + 1], KDTree(points), []
    for dot in near:
        around = np.array(tree.query_ball_point(points[dot], 0.16 * length))
        gaps = np.linalg.norm(points[around] - points[dot], axis=1) / length
        contrasts = [0.0]
        for radius in (0.02, 0.035, 0.055):
            ring, spot = light[around[np.abs(gaps / radius - 2.3) < 0.6]], light[around[gaps < radius]].mean()
            if len(ring):
                contrasts.append((np.quantile(ring, 0.25) - spot) / (np.median(ring) + 0.05))
        scores.append(max(contrasts))
    # Faces differ more in how far along the eye is than in how high.
    off_line = (points[near] - expected) @ np.cross(face, LEFT) / length**2
    likely = np.array(scores) * np.exp(-((misses[near] / 0.3) ** 2) - (off_line / 0.11) ** 2)
    eye = points[near[likely.argmax()]]
    rivals = likely[np.linalg.norm(points[near] - eye, axis=1) > 0.08 * length]
    return (eye, bool(rivals.max(initial=0) < 0.6 * likely.max())) if likely.max() > 0.08 else (None, False)
