"""Finds an ear. Whatever juts from the head, or hangs from paired bones, is compared with the templates' ears."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from synthgen.animals.keypoint_groups import edge_graph
from synthgen.core.arrays import Floats, Ints, normalised
from synthgen.rigging.face import Face, furthest
from synthgen.rigging.skin import hair_cards

NO_CHAIN = -1
BONE_BONUS = 1.5  # artists give ears bones, and seldom horns
MIN_SCORE, SURE_SCORE, SURE_LEAD = -3.5, -2.0, 0.8


@dataclass(frozen=True)
class Ear:
    base: Floats
    tip: Floats
    score: float  # a log-likelihood
    chain: int = NO_CHAIN  # the first of the bones that carry it
    doubt: str | None = None


def find_ear(face: Face, side: int) -> Ear:
    expected, spans = face.expected["left_ear_base"] * [1, side, 1], face.ear_spans * [1, side, 1]
    chains = _chains(face, side, expected)
    ears = _merged(_boned_ears(face, chains), _jutting_ears(face, side, expected, chains))
    ears = [replace(ear, score=ear.score + _likeness(ear, face, expected, spans)) for ear in ears]
    best = max(ears, key=lambda ear: ear.score, default=None)
    if best is None or best.score < MIN_SCORE:
        return Ear(
            face.on_skin(expected),
            face.on_skin(expected + spans[0]),
            MIN_SCORE,
            doubt="no ear stands out from the head",
        )
    # A template's head may slide, but its width is right.
    best = replace(best, base=best.base + (expected - best.base) * [0, 0.4, 0])
    rivals = [ear.score for ear in ears if np.linalg.norm(ear.tip - best.tip) > 0.2 * face.length]
    if max(rivals, default=-np.inf) > best.score - SURE_LEAD:
        return replace(best, doubt="a horn, a tuft or a cheek is as much like an ear")
    return replace(best, doubt="it is unlike the ears of the body plan") if best.score < SURE_SCORE else best


def _merged(boned: list[Ear], jutting: list[Ear]) -> list[Ear]:
    """Loose weights can make a bone's skin reach far over the head, so a tip in the mesh counts for more."""
    chains = {ear.chain for ear in boned}
    ears = [ear for ear in boned if all(other.chain != ear.chain for other in jutting)]
    return ears + [replace(ear, score=ear.score + BONE_BONUS) if ear.chain in chains else ear for ear in jutting]


def _likeness(ear: Ear, face: Face, expected: Floats, spans: Floats) -> float:
    """Ears differ most in their size and the way they point, and least in where they grow."""
    span = ear.tip - ear.base
    misplaced = np.linalg.norm(ear.base - expected) / (0.2 * face.length)
    turned = 1 - (normalised(spans) @ normalised(span))
    resized = np.abs(np.log(np.linalg.norm(spans, axis=1) / (np.linalg.norm(span) + 1e-12)))
    unlike = 3 * np.minimum(turned, 0.55) + 1.2 * resized
    return float(-np.log1p(misplaced**2) * 1.5 - (unlike[0] + unlike.min()) / 2)


def _chains(face: Face, side: int, expected: Floats) -> Ints:
    """For each bone, the first of the chain of paired bones on the head that it belongs to."""
    skin = face.skin
    paired = (skin.sides == side) & (np.linalg.norm(skin.pivots - expected, axis=1) < 0.8 * face.length)
    chains = np.where(paired, np.arange(len(paired)), NO_CHAIN)
    for bone, parent in enumerate(skin.parents):
        if parent >= 0 and chains[parent] != NO_CHAIN:
            chains[bone] = chains[parent]
    return chains


def _boned_ears(face: Face, chains: Ints) -> list[Ear]:
    skin, ears = face.skin, []
    for root in np.unique(chains[chains != NO_CHAIN]).tolist():
        pivot, points = skin.pivots[root], skin.of(chains == root)
        reach = np.linalg.norm(points - pivot, axis=1)
        if len(points) < 5 or reach.max() > 2.5 * face.length:
            continue
        tip = furthest(points, reach, 0.04 * reach.max())
        # The joint may lie deep in the skull, whose surface shows in the skin round the ear.
        along = (skin.points - pivot) @ (tip - pivot) / np.sum((tip - pivot) ** 2)
        off = np.linalg.norm(skin.points - pivot - np.outer(along, tip - pivot), axis=1) / np.linalg.norm(tip - pivot)
        around = along[(np.abs(off - 0.33) < 0.07) & (np.abs(along - 0.15) < 0.45) & ~skin.hair]
        base = pivot + (tip - pivot) * (np.clip(np.median(around), 0, 0.45) if len(around) else 0)
        # A face rig has many paired bones, but their skin lies flat on the head.
        juts = np.linalg.norm(face.template_dots - tip, axis=1).min() / face.length
        ears.append(Ear(base, tip, BONE_BONUS * float(np.clip(juts / 0.06 - 1, -1, 1)), root))
    return ears


def _jutting_ears(face: Face, side: int, expected: Floats, chains: Ints) -> list[Ear]:
    skin, length = face.skin, face.length
    cranium = (face.expected["neck_end"] + face.expected["skull"] + 2 * face.expected["left_eye"] * [1, 0, 1]) / 4
    distances = np.linalg.norm(skin.vertices - cranium, axis=1)
    triangles = face.mesh.triangles[(distances[face.mesh.triangles] < 2.5 * length).all(axis=1)]
    graph = edge_graph(skin.vertices, triangles)
    edges = np.column_stack(graph.nonzero())
    hair = np.isin(np.arange(len(distances)), face.mesh.triangles[hair_cards(face.mesh)])
    peaks = sorted(_peaks(distances, edges).items() if len(edges) else (), key=lambda peak: -peak[1])
    wanted = [
        vertex
        for vertex, rise in peaks
        if rise > 0.03 * length and side * skin.vertices[vertex, 1] > 0.04 * length and not hair[vertex]
    ]
    ears = []
    for vertex in sorted(wanted, key=lambda vertex: np.linalg.norm(skin.vertices[vertex] - expected))[:12]:
        along_skin = dijkstra(graph, directed=False, indices=vertex, limit=2 * length)
        if ear := _ear_under(face, skin.vertices[vertex], along_skin):
            bone = skin.bones[np.linalg.norm(skin.points - ear.tip, axis=1).argmin()]
            ears.append(replace(ear, chain=int(chains[bone])))
    return ears


def _ear_under(face: Face, tip: Floats, along_skin: Floats) -> Ear | None:
    """Rings of skin are followed down from a tip, until they widen into the head or end."""
    corners = face.mesh.triangles[np.isfinite(along_skin[face.mesh.triangles]).all(axis=1)]
    ends = corners[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    (first, second), (start, end) = along_skin[ends].T, face.skin.vertices[ends].transpose(1, 0, 2)
    centres: list[Floats] = []
    widths: list[float] = []
    flatness = []
    for step in face.length * np.arange(0.03, 1.5, 0.03):
        cut = (first < step) != (second < step)
        if cut.sum() < 3:
            del centres[_rings_outside_head(face, centres, along_skin) :]
            break
        ring = start[cut] + ((step - first[cut]) / (second - first)[cut])[:, None] * (end - start)[cut]
        centre = (ring.min(axis=0) + ring.max(axis=0)) / 2
        width = np.linalg.norm(ring - centre, axis=1).max()
        # On the head, a ring widens faster than its centre moves. By then it is some way past the ear's base.
        if len(centres) > 3 and width - widths[-2] > 1.1 * np.linalg.norm(centre - centres[-2]) + 0.005 * face.length:
            del centres[round(0.75 * len(centres)) :]
            break
        radii = np.linalg.svd(ring - centre, compute_uv=False)
        centres.append(centre)
        widths.append(width)
        flatness.append(1 - radii[1] / (radii[0] + 1e-12))
    if len(centres) < 2 or np.linalg.norm(centres[-1] - tip) < 0.05 * face.length:
        return None
    # An ear is a leaf, and a horn is round.
    return Ear(centres[-1], tip, 2 * (min(float(np.median(flatness)), 0.55) - 0.35))


def _rings_outside_head(face: Face, centres: list[Floats], along_skin: Floats) -> int:
    """An ear that is a piece of its own goes on inside the skull. Its base is where it meets the other skin."""
    others = face.skin.points[np.isinf(along_skin[face.mesh.triangles[face.skin.faces, 0]]) & ~face.skin.hair]
    halfway = len(centres) // 2
    if not halfway or not len(others):
        return len(centres)
    return halfway + int(cdist(centres[halfway:], others).min(axis=1).argmin()) + 1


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
