"""Draws a posed animal and its keypoints without a renderer."""

from collections.abc import Collection

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from synthgen.animals.dots import Dots, spread_dots
from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import Floats
from synthgen.core.mesh import face_normals
from synthgen.core.rotations import view_axes

PAPER, INK = (238, 236, 230), (30, 30, 30)
LEFT, RIGHT, MIDDLE, UNSURE = (0, 110, 255), (255, 110, 0), (0, 170, 70), (225, 0, 60)
BLOCK = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])  # the pixels of one dot


def dotted_view(
    animal: BakedAnimal,
    dots: Dots,
    vertices_m: Floats,
    framed_m: Floats,
    size_px: tuple[int, int],
    angles_deg: tuple[float, float],
    labelled: list[str],
    unsure: Collection[str],
) -> Image.Image:
    """An orthographic view from an azimuth and an elevation."""
    vertices_px = in_picture(vertices_m, framed_m, size_px, angles_deg)

    corners_px = vertices_px[animal.mesh.triangles]
    normals = face_normals(vertices_px, animal.mesh.triangles)
    areas_px = np.linalg.norm(normals, axis=1) / 2
    in_view = (corners_px.max(axis=1)[:, :2] > 0).all(axis=1) & (corners_px.min(axis=1)[:, :2] < size_px).all(axis=1)
    if not in_view.all():  # a close-up needs its dots closer together
        dots = spread_dots(animal.mesh, len(dots.faces), in_view)
    points_px = dots.on(vertices_px, animal.mesh.triangles)
    light = 0.35 + 0.65 * np.abs(normals @ [0.3, -0.45, 0.84]) / np.maximum(2 * areas_px, 1e-12)
    colours = (255 * ((0.02 + dots.colours) * light[dots.faces, None]).clip(0, 1) ** (1 / 2.2)).astype(np.uint8)
    order = np.argsort(points_px[:, 2])
    order = order[((points_px[order, :2] >= 0.5) & (points_px[order, :2] < np.array(size_px) - 0.5)).all(axis=1)]
    x, y = (points_px[order, :2] - 0.5).astype(int).T[..., None]
    pixels = np.full((size_px[1], size_px[0], 3), PAPER, np.uint8)
    pixels[y + BLOCK[0], x + BLOCK[1]] = colours[order, None]  # the nearest is written last
    picture = Image.fromarray(pixels)
    _draw_points(picture, animal, animal.keypoints(vertices_px), labelled, unsure)
    return picture


def in_picture(points_m: Floats, framed_m: Floats, size_px: tuple[int, int], angles_deg: tuple[float, float]) -> Floats:
    """Where `dotted_view` draws points (N, 3), and how near they are."""
    axes = view_axes(*angles_deg)
    framed = framed_m @ axes[:2].T
    scale = 0.86 * (size_px / np.maximum(np.ptp(framed, axis=0), 1e-6)).min()
    middle = np.append((framed.min(axis=0) + framed.max(axis=0)) / 2, 0)
    return (points_m @ axes.T - middle) * scale + [size_px[0] / 2, size_px[1] / 2, 0]


def _draw_points(
    picture: Image.Image, animal: BakedAnimal, points_px: Floats, labelled: list[str], unsure: Collection[str]
) -> None:
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(14)
    radius_px = 5 if labelled else 3.5 if picture.height > 200 else 2
    names = animal.skeleton.names
    colours = [LEFT if "left" in name else RIGHT if "right" in name else MIDDLE for name in names]
    for first, second in sorted(animal.skeleton.edge_indices, key=lambda edge: points_px[edge[0], 2]):
        if any(word in names[first] for word in ("paw", "knee", "ear_tip")):
            pen.line([*points_px[first, :2], *points_px[second, :2]], colours[first])
    taken: list[Floats] = []
    for index in np.argsort(points_px[:, 2]):
        name, (x, y, _) = names[index], points_px[index]
        pen.circle((x, y), radius_px, colours[index], "white")
        if name in unsure:
            pen.circle((x, y), radius_px + 4, None, UNSURE, 2)
        if name in labelled:
            corner = np.array([min(x + 10, picture.width - pen.textlength(name, font) - 4), y - 18])
            while any((np.abs(corner - other) < [100, 16]).all() for other in taken):
                corner[1] += 8
            taken.append(corner)
            colour = UNSURE if name in unsure else colours[index]
            pen.line([x, y, corner[0], corner[1] + 9], colour)
            pen.text(tuple(corner), name, colour, font, stroke_width=2, stroke_fill="white")
