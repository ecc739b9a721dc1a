"""One picture by which to check a rig file: every keypoint by name at rest, then each clip in motion."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import Floats, Pixels
from synthgen.rigging.skin import Dots, face_normals, spread_dots

WIDTH_PX = 1600
PAPER, INK = (238, 236, 230), (30, 30, 30)
LEFT, RIGHT, MIDDLE, UNSURE = (0, 110, 255), (255, 110, 0), (0, 170, 70), (225, 0, 60)
MAX_CLIPS = 24
BLOCK = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])  # the pixels of one dot
HEAD_POINTS = ("ear", "eye", "nose", "skull")


def contact_sheet(
    animal: BakedAnimal, unsure: Collection[str], rejected: Mapping[str, str], coats: Mapping[str, Pixels] | None = None
) -> Image.Image:
    """`rejected` holds the fault of each clip that is left out, and `coats` other textures for the main material."""
    clips = sorted(animal.clips, key=lambda clip: clip.role == "other" and clip.name not in rejected)[:MAX_CLIPS]
    coats_top_px = 1040 + 170 * ((len(clips) + 1) // 2)
    sheet = Image.new("RGB", (WIDTH_PX, coats_top_px + 170 * -(-len(coats or ()) // 8)), PAPER)
    fine, coarse = spread_dots(animal.mesh, 500_000), spread_dots(animal.mesh, 30_000)
    rest_m = animal.mesh.vertices_m
    names = animal.skeleton.names
    on_head = [name for name in names if any(word in name for word in HEAD_POINTS)]
    head_m = animal.keypoints(rest_m)[[names.index(name) for name in on_head]]
    head_m = head_m.mean(axis=0) + 1.35 * (head_m - head_m.mean(axis=0))
    on_body = [name for name in names if name not in on_head and not name.startswith("right_")]
    panels = [
        ("left side", (0, 30), (1000, 600), (90, 0), rest_m, on_body),
        ("head", (1000, 30), (600, 600), (60, 10), head_m, on_head),
        ("front", (0, 630), (300, 400), (0, 0), rest_m, []),
        ("behind, from the right", (300, 630), (550, 400), (-130, 15), rest_m, []),
        ("above", (850, 630), (750, 400), (90, 89.9), rest_m, []),
    ]
    for title, corner, size_px, angles_deg, framed_m, labelled in panels:
        view = dotted_view(animal, fine, rest_m, framed_m, size_px, angles_deg, labelled, unsure)
        sheet.paste(_titled(view, title), corner)
    for index, clip in enumerate(clips):
        poses_m = [animal.skin(animal.chain(clip.at(phase))) for phase in (0, 0.25, 0.5, 0.75)]
        for column, pose_m in enumerate(poses_m):
            view = dotted_view(animal, coarse, pose_m, np.vstack([rest_m, *poses_m]), (200, 170), (80, 5), [], ())
            corner = (800 * (index % 2) + 200 * column, 1040 + 170 * (index // 2))
            sheet.paste(_titled(view, "" if column else f"{clip.name}: {clip.role}"), corner)
    pen = ImageDraw.Draw(sheet)
    for index, clip in enumerate(clips):
        if fault := rejected.get(clip.name):
            corner = (800 * (index % 2) + 6, 1062 + 170 * (index // 2))
            pen.text(
                corner, f"left out: it {fault}", UNSURE, ImageFont.load_default(16), stroke_width=2, stroke_fill=PAPER
            )
    for index, (name, coat) in enumerate((coats or {}).items()):
        mesh = replace(
            animal.mesh, materials=(replace(animal.mesh.materials[0], texture=coat), *animal.mesh.materials[1:])
        )
        view = dotted_view(animal, spread_dots(mesh, 60_000), rest_m, rest_m, (200, 170), (80, 5), [], ())
        sheet.paste(_titled(view, name), (200 * (index % 8), coats_top_px + 170 * (index // 8)))
    for column, (text, colour) in enumerate(
        {"left": LEFT, "right": RIGHT, "midline": MIDDLE, "unsure": UNSURE}.items()
    ):
        pen.text((1200 + 100 * column, 6), text, colour, ImageFont.load_default(18))
    return _titled(sheet, animal.species, 20)


def _titled(picture: Image.Image, title: str, size_px: int = 14) -> Image.Image:
    ImageDraw.Draw(picture).text((6, 4), title, INK, ImageFont.load_default(size_px), stroke_width=2, stroke_fill=PAPER)
    return picture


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
    """An orthographic view from an azimuth and an elevation, drawn as dots so that it needs no renderer."""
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
    azimuth, elevation = np.radians(angles_deg)
    towards = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
    axes = np.array([right, np.cross(right, towards), towards])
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
