"""Pictures of a species that need no renderer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from synthgen.animals.builtin.coat import paint_coat
from synthgen.animals.builtin.description import Species
from synthgen.animals.builtin.figure import build_figure, measure
from synthgen.animals.builtin.keyframes import posed_points
from synthgen.animals.builtin.repertoire import clips_of
from synthgen.animals.builtin.surface import surface_of, vertex_normals
from synthgen.core.arrays import Floats, Ints, Pixels
from synthgen.core.rotations import view_axes

WIDTH_PX = 1500
PAPER, INK = (226, 230, 232), (30, 30, 30)
LIGHT = np.array([0.3, -0.62, 0.72])  # right, down and towards the viewer
SUPERSAMPLING = 2
SIDE, FRONT, ABOVE, OBLIQUE = (-90, 0), (0, 0), (-90, 90), (-40, 12)  # azimuth and elevation in degrees


@dataclass(frozen=True)
class Specimen:
    """One individual in one pose."""

    points_m: Floats  # (V, 3)
    triangles: Ints  # (T, 3)
    uvs: Floats  # (T, 3, 2)
    coat: Pixels

    @property
    def drawn_m(self) -> Floats:
        return self.points_m[np.unique(self.triangles)]


def specimen(species: Species, body: int, seed: int, coat_px: int = 512) -> Specimen:
    figure, surface = build_figure(species, body), surface_of(species.outline)
    return Specimen(
        figure.points * species.bodies[body].height,
        surface.triangles[figure.drawn],
        surface.uvs[surface.uv_triangles[figure.drawn]],
        paint_coat(species, body, seed, coat_px),
    )


def _visible(corners_px: Floats, width: int, height: int) -> tuple[Ints, Ints, Floats]:
    """A z-buffer: the covered pixels, with the nearest triangle at each and the shares of its corners."""
    low = np.ceil(corners_px[..., :2].min(axis=1)).clip(0, (width, height)).astype(np.int32)
    spans = (np.floor(corners_px[..., :2].max(axis=1)) + 1).clip(0, (width, height)).astype(np.int32) - low
    edges = corners_px[:, 1:, :2] - corners_px[:, :1, :2]
    faces = np.flatnonzero(np.abs(np.linalg.det(edges)) > 1e-6)
    inverses = np.zeros(edges.shape, np.float32)
    inverses[faces] = np.linalg.inv(edges[faces])
    counts = spans[faces].prod(axis=1)
    faces, steps = np.repeat(faces, counts), np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    places = low[faces] + np.stack(np.divmod(steps, spans[faces, 0])[::-1], axis=1)
    shares = np.einsum("ni,nij->nj", (places - corners_px[faces, 0, :2]).astype(np.float32), inverses[faces])
    shares = np.c_[1 - shares[:, 0] - shares[:, 1], shares]
    inside = np.flatnonzero(np.minimum(np.minimum(shares[:, 0], shares[:, 1]), shares[:, 2]) > -1e-4)
    faces, shares, pixels = faces[inside], shares[inside], places[inside] @ [1, width]
    depths, nearest = np.einsum("nc,nc->n", shares, corners_px[faces, :, 2]), np.full(width * height, -np.inf)
    np.maximum.at(nearest, pixels, depths)
    front = depths == nearest[pixels]
    return pixels[front], faces[front], shares[front]


def draw(
    specimens: Sequence[Specimen],
    angles_deg: tuple[float, float],
    size_px: tuple[int, int],
    title: str = "",
    framed_m: Floats | None = None,
) -> Image.Image:
    """An orthographic view of specimens that do not overlap, filled by them or by the points `framed_m`."""
    axes = view_axes(*angles_deg)
    width, height = size = np.multiply(size_px, SUPERSAMPLING)
    framed = (np.vstack([animal.drawn_m for animal in specimens]) if framed_m is None else framed_m) @ axes.T
    scale = 0.9 * (size / np.ptp(framed[:, :2], axis=0)).min()
    middle = (framed.min(axis=0) + framed.max(axis=0)) / 2
    canvas = np.full((height * width, 3), PAPER, np.uint8)
    for animal in specimens:
        points_px = (animal.points_m @ axes.T - middle) * scale + [width / 2, height / 2, 0]
        pixels, faces, shares = _visible(points_px[animal.triangles], width, height)
        corner_normals = (vertex_normals(animal.points_m, animal.triangles) @ axes.T)[animal.triangles]
        light = np.einsum("nc,nc->n", shares, (0.5 + 0.5 * corner_normals @ LIGHT)[faces]) ** 2
        columns, rows = (np.einsum("nc,nci->in", shares, animal.uvs[faces]) * (len(animal.coat) - 1)).astype(int)
        colours = ((animal.coat[rows, columns, :3] / 255) ** 2 + 0.012) * (0.22 + 1.15 * light[:, None])
        canvas[pixels] = 255 * np.sqrt(colours.clip(0, 1))
    picture = Image.fromarray(canvas.reshape(height, width, 3)).reduce(SUPERSAMPLING)
    ImageDraw.Draw(picture).text((6, 4), title, INK, ImageFont.load_default(15), stroke_width=2, stroke_fill=PAPER)
    return picture


def in_a_row(specimens: Sequence[Specimen]) -> list[Specimen]:
    row, start_m = [], 0.0
    for animal in specimens:
        x = animal.drawn_m[:, 0]
        row.append(replace(animal, points_m=np.add(animal.points_m, [start_m - x.min(), 0, 0])))
        start_m += 1.05 * float(np.ptp(x))
    return row


def preview_sheet(species: Species, body: int = 0, seed: int = 0) -> Image.Image:
    """One body from every side, then all the bodies to one scale, then a frame of each clip."""
    chosen, figure, animal = species.bodies[body], build_figure(species, body), specimen(species, body, seed, 1024)
    sizes = measure(species, figure, chosen.height)
    title = (
        f"{species.species}, {chosen.name}: height {chosen.height:g} m, length {sizes['length']:.2f} m, "
        f"tail {sizes['tail']:.2f} m, about {sizes['weight_kg']:.0f} kg"
    )
    surface = surface_of(species.outline)
    head_m = animal.points_m[(surface.parts[:, 2] > 0.5) & (surface.of_kind("skin", "ear") > 0)]
    family = in_a_row([specimen(species, index, seed + index) for index in range(len(species.bodies))])
    names = ", ".join(f"{member.name} {member.height:g} m" for member in species.bodies)
    motions = clips_of(species, body, figure)
    columns, cell_px = 7, (WIDTH_PX // 7, 170)
    sheet = Image.new("RGB", (WIDTH_PX, 800 + cell_px[1] * -(-len(motions) // columns)), PAPER)
    sheet.paste(draw([animal], SIDE, (700, 520), title), (0, 0))
    sheet.paste(draw([animal], FRONT, (280, 520), "front"), (700, 0))
    sheet.paste(draw([animal], ABOVE, (520, 220), "above"), (980, 0))
    sheet.paste(draw([animal], OBLIQUE, (260, 300), "head", head_m), (980, 220))
    sheet.paste(draw([animal], FRONT, (260, 300), "face", head_m), (1240, 220))
    sheet.paste(draw(family, SIDE, (WIDTH_PX, 280), names), (0, 520))
    for index, (name, motion) in enumerate(motions.items()):
        pose = replace(animal, points_m=posed_points(figure, motion)[len(motion.shift) // 4] * chosen.height)
        view = draw([pose], (-70, 5), cell_px, name, np.vstack([animal.drawn_m, pose.drawn_m]))
        sheet.paste(view, (cell_px[0] * (index % columns), 800 + cell_px[1] * (index // columns)))
    return sheet
