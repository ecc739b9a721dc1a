"""One picture by which to check a rig file: every keypoint by name at rest, then each clip in motion."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from synthgen.animals.dots import spread_dots
from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import Pixels
from synthgen.rigging.dotted_view import INK, LEFT, MIDDLE, PAPER, RIGHT, UNSURE, dotted_view

WIDTH_PX = 1600
MAX_CLIPS = 24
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
