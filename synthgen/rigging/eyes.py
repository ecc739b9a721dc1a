"""Finds an eye near where the templates have it, as a part of the mesh or a spot in the texture."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from synthgen.animals.dots import spread_dots
from synthgen.animals.keypoint_groups import edge_graph
from synthgen.core.arrays import Bools, Floats
from synthgen.core.mesh import Mesh, face_areas, material_indices
from synthgen.rigging.face import Face
from synthgen.rigging.skin import Skin

LEFT = np.eye(3)[1]
MIN_ASIDE = 0.4  # of the expected distance from the midline, on which a forelock lies
# Radii as shares of the face's length, and the least contrast: of a lifelike eye and, failing that, of a cartoon's.
EYE_SIZES = (((0.02, 0.035, 0.055), 0.08), ((0.08, 0.11), 0.2))


def find_eye(face: Face, expected: Floats) -> tuple[Floats, bool]:
    """The left one, and whether it was seen rather than supposed."""
    skin, mesh = face.skin, face.mesh
    corners = skin.vertices[mesh.triangles]
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    close = np.linalg.norm(corners - expected, axis=2).min(axis=1) < 0.45 * face.length + longest
    eye = _eye_part(skin, mesh, close, expected, face.length)
    if eye is None and (mesh.materials[0].texture is not None or mesh.colours is not None):
        eye = _eye_spot(skin, mesh, close, expected, face.axis * face.length)
    return (expected, False) if eye is None else (eye, True)


def _eye_part(skin: Skin, mesh: Mesh, close: Bools, expected: Floats, length: float) -> Floats | None:
    """A small round piece with a mesh or a material of its own."""
    areas = face_areas(skin.vertices, mesh.triangles)
    found = []
    for index in np.unique(material_indices(mesh)[close]):
        if mesh.materials[index].cutout:
            continue
        own = (material_indices(mesh) == index) & (areas > 0)
        pieces = connected_components(edge_graph(skin.vertices, mesh.triangles[own]), directed=False)[1]
        for piece in np.unique(pieces[mesh.triangles[own & close, 0]]):
            vertices = skin.vertices[pieces == piece]
            extent, middle = np.sort(np.ptp(vertices, axis=0)), (vertices.min(axis=0) + vertices.max(axis=0)) / 2
            miss = np.linalg.norm(middle - expected) / length
            small_and_round = extent[2] < min(0.3 * length, 2.5 * extent[1])
            if not small_and_round or miss > 0.35 or middle[1] < MIN_ASIDE * expected[1]:
                continue
            # In the coat's own material, it may be a tusk or an ear.
            if index > 0 or _has_pupil(mesh, own & (pieces[mesh.triangles[:, 0]] == piece), close):
                found.append((miss, (middle + vertices[vertices[:, 1].argmax()]) / 2))
    return min(found, key=lambda item: item[0])[1] if found else None


def _has_pupil(mesh: Mesh, piece: Bools, face: Bools) -> bool:
    own, around = (spread_dots(mesh, 500, triangles).colours.mean(axis=1) for triangles in (piece, face))
    return bool(len(own) and np.quantile(own, 0.05) < 0.3 * np.median(around))


def _eye_spot(skin: Skin, mesh: Mesh, close: Bools, expected: Floats, face: Floats) -> Floats | None:
    """A spot that is darker than what lies on every side of it, which a stripe is not, and that has no rival."""
    length = float(np.linalg.norm(face))
    dots = spread_dots(mesh, 14_000, close)
    points, light = dots.on(skin.vertices, mesh.triangles), dots.colours.mean(axis=1) ** (1 / 2.2)
    misses = np.linalg.norm(points - expected, axis=1) / length
    near = np.flatnonzero((misses < 0.4) & (points[:, 1] > MIN_ASIDE * expected[1]))
    if len(near) < 50:
        return None
    near = near[:: len(near) // 500 + 1]
    gaps = cdist(points[near], points) / length
    # Faces differ more in how far along the eye is than in how high.
    off_line = (points[near] - expected) @ np.cross(face, LEFT) / length**2
    prior = np.exp(-((misses[near] / 0.3) ** 2) - (off_line / 0.11) ** 2)
    for radii, min_contrast in EYE_SIZES:
        likely = prior * [max(_contrast(light, row / radius) for radius in radii) for row in gaps]
        best = likely.argmax()
        rivals = likely[gaps[best, near] > 1.5 * radii[-1]]
        if likely[best] > min_contrast and rivals.max(initial=0) < 0.7 * likely[best]:
            return points[near[best]]
    return None


def _contrast(light: Floats, gaps: Floats) -> float:
    """How much darker the dots within a gap of 1 are than most of a ring round them."""
    ring = np.sort(light[(gaps > 1.7) & (gaps < 2.9)])
    return float((ring[len(ring) // 4] - light[gaps < 1].mean()) / (ring[len(ring) // 2] + 0.05)) if len(ring) else 0.0
