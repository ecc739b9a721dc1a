"""What is the same in every coat of a species: its regions, shading, grain and face."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import cKDTree

from synthgen.animals.builtin.description import Groove
from synthgen.animals.builtin.noise import lattice_noise
from synthgen.animals.builtin.part_description import FaceMark
from synthgen.animals.builtin.shape import creases, profile, ramp, relief, to_head, to_neck
from synthgen.animals.builtin.texels import Texels, kept_with_texels
from synthgen.core.arrays import Floats, Ints

FAR = 9.0


def linear(colour: str) -> Floats:
    """Coats are mixed with a gamma of 2, which is close to sRGB's and far quicker to undo."""
    return (np.frombuffer(bytes.fromhex(colour[1:]), np.uint8).astype(np.float32) / 255) ** 2


def _only(mask: Floats, distance: Floats | float = -1.0) -> Floats:
    return np.where(mask > 0.5, distance, FAR)


def _from(t: Texels, place: Floats) -> Floats:
    """The distance from a place on the left side, or from its mirror image."""
    x, y, z = t.points
    return np.sqrt((x - float(place[0])) ** 2 + (np.abs(y) - float(place[1])) ** 2 + (z - float(place[2])) ** 2)


def _on_face(t: Texels, distance: Floats) -> Floats:
    return _only(t.of_kind("skin") * t.spread(t.surface.parts[:, 2]), distance)


def _depth_in_head(t: Texels) -> Floats:
    """0 on the bridge of the nose and 1 under the jaw."""
    u, _, w = to_head(t.outline.head, *t.surface.points.T)
    top, bottom = profile(t.outline.head.sections, u)[:2]
    return t.spread((top - w) / (top - bottom))


def _belly(t: Texels) -> Floats:
    """0 on the underside and inside the thighs, and about 1 on the back."""
    s = t.surface
    x, y, z = s.points.T
    top, bottom = profile(t.outline.trunk, x)[:2]
    trunk = 0.65 * (z - bottom) / (top - bottom) + 0.35 * (1 + s.normals[:, 2]) / 2
    legs = 0.5 + 0.45 * s.normals[:, 1] * np.sign(y) + ramp(z, 0.6, 0.9) * 0.4 + ramp(z, 0.55, 0.3) * 0.22
    throat = 0.62 + 0.5 * s.normals[:, 2]
    mixed = (s.parts * np.stack([trunk, throat, throat, legs, legs], axis=1)).sum(axis=1)
    return t.spread(np.where(s.of_kind("skin", "skirt"), mixed, 1))


def _cells(t: Texels, spacing: float) -> Floats:
    """The distance to the nearest of many points scattered over the trunk, as a share of their spacing."""
    x, y, z = t.points
    rng = np.random.default_rng(1)
    grid = np.mgrid[-1:1:spacing, -0.5:0.5:spacing, 0.3:1.3:spacing].reshape(3, -1).T
    distance = cKDTree(grid + rng.uniform(-0.4, 0.4, grid.shape) * spacing).query(t.points.T)[0] / spacing
    return _only(
        t.of_kind("skin"), distance + ramp(z, 0.7, 0.45) + ramp(x, 0.35, 0.75) + ramp(np.abs(y), 0.02, 0) * 0.1
    )


def _halter(t: Texels) -> Floats:
    """A noseband, a strap behind the ears and jaw, and the cheek pieces between them."""
    u, _, w = t.on_head
    crown = u - 0.01 + 0.3 * w
    cheek_piece = np.where((crown > 0) & (u < 0.66), np.abs(w + 0.27 - 0.17 * u), FAR)
    straps = np.minimum(np.minimum(np.abs(u - 0.66), np.abs(crown)), cheek_piece)
    return _only(t.of_kind("skin") * (w > -0.5), straps)


def _eye_on_head(t: Texels) -> Floats:
    return np.array(to_head(t.outline.head, *t.surface.landmarks[0]))


def _from_line(t: Texels, start: Floats, end: Floats) -> Floats:
    """The distance from a line on the face, as seen from the side."""
    span = (end - start)[::2, None]
    offsets = t.on_head[::2] - start[::2, None]
    along = ((offsets * span).sum(axis=0) / (span**2).sum()).clip(0, 1)
    return _on_face(t, np.linalg.norm(offsets - along * span, axis=0))


def _tear_marks(t: Texels) -> Floats:
    """From the eye to the corner of the mouth."""
    u, w = np.mean(t.outline.head.mouth, axis=0)
    return _from_line(t, _eye_on_head(t), np.array([u, 0, w])) + ramp(t.on_head[1], 0.06, 0.02)


def _eye_band(t: Texels) -> Floats:
    """From the ear, through the eye, and on towards the nostril."""
    eye, head = _eye_on_head(t), t.outline.head
    lines = (_from_line(t, eye, end) for end in (np.array(t.outline.ears.at), (eye + head.nostril) / 2))
    return np.minimum(*lines) + ramp(t.on_head[1] / eye[1], 0.5, 0.2) * 0.1


def _cheeks(t: Texels) -> Floats:
    u, _, w = _eye_on_head(t)
    jaw = profile(t.outline.head.sections, u)[1]
    return _on_face(t, np.hypot(0.6 * (t.on_head[0] - u), t.on_head[2] - (0.35 * w + 0.65 * jaw)))


def _throat(t: Texels) -> Floats:
    """0 down the front of the neck and the breast, and about 1 on the crest."""
    s, neck = t.surface, t.outline.neck
    along, above = to_neck(t.outline, s.points[:, 0], s.points[:, 2])
    top, bottom = profile(neck.sections, along)[:2]
    elsewhere = ramp(along, 0, -0.5) + s.parts[:, 2:].sum(axis=1)
    return _only(t.of_kind("skin"), t.spread(np.abs(above - bottom) / (top - bottom) + elsewhere))


def _level_on_trunk(t: Texels, level: float) -> Floats:
    """The distance from a level between the underside (0) and the back (1), which grows past shoulder and hip."""
    x, _, z = t.surface.points.T
    top, bottom = profile(t.outline.trunk, x)[:2]
    ends = ramp(x, t.outline.withers_x - 0.1, t.outline.withers_x + 0.5)
    ends += ramp(x, t.outline.croup_x + 0.1, t.outline.croup_x - 0.5)
    return _only(t.of_kind("skin"), np.abs(t.spread((z - bottom) / (top - bottom)) - level) + t.spread(ends))


def _legs(t: Texels) -> Floats:
    return _only(t.of_kind("skin"), t.points[2])


# How far each texel is outside a region: a layer paints those nearer than its `reach`.
DISTANCES: dict[str, Callable[[Texels], Floats]] = {
    "all": lambda t: np.full_like(t.footprint, -FAR),
    "patches": lambda t: _only(1 - t.of_kind("horn"), 0.0),
    "spots": lambda t: _cells(t, 0.06) + 0.6 * ramp(region(t, "belly"), 0.5, 0.25),
    "dapples": lambda t: _cells(t, 0.04),
    "belly": _belly,
    "top": lambda t: 1 - _belly(t),
    "spine": lambda t: _only(
        t.spread(
            (t.surface.normals[:, 2] > 0) * t.surface.parts[:, [0, 1, 4]].sum(axis=1) * (t.surface.points[:, 2] > 0.75)
        )
        * t.of_kind("skin", "tail"),
        np.abs(t.points[1]),
    ),
    "rump": lambda t: _from(t, np.array([t.outline.trunk[0][0] - 0.03, 0, t.outline.tail.path[0][1] - 0.13])),
    "front": lambda t: t.outline.withers_x - t.points[0],
    "legs": _legs,
    "socks": _legs,
    "hooves": lambda t: _legs(t) - t.outline.hoof_height,
    "head": lambda t: _only(1 - t.of_kind("horn"), t.spread(0.5 - t.surface.parts[:, 2])),
    "muzzle": lambda t: _on_face(t, 1 - t.on_head[0] + 0.05 * np.abs(_depth_in_head(t) - 0.3)),
    "nose": lambda t: _on_face(t, _from(t, t.surface.landmarks[1] * [1, 0.4, 1]) / t.outline.head.length),
    "chin": lambda t: _on_face(t, 1 - _depth_in_head(t) + 0.5 * np.maximum(0.8 - t.on_head[0], 0)),
    "blaze": lambda t: _on_face(
        t,
        t.on_head[1] * (1 + 0.3 * np.sin(9 * t.on_head[0]))
        + ramp(t.on_head[0], 0.25, 0) * 0.2
        + ramp(_depth_in_head(t), 0.3, 0.7),
    ),
    "star": lambda t: _on_face(t, t.on_head[1] + 0.6 * np.abs(t.on_head[0] - 0.28) + ramp(_depth_in_head(t), 0.3, 0.7)),
    "eye_rings": lambda t: _on_face(t, _from(t, t.surface.landmarks[0]) / t.outline.head.length),
    "ears": lambda t: _only(t.of_kind("ear"), -t.spread(t.surface.along)),
    "ear_tips": lambda t: _only(t.of_kind("ear"), 1 - t.spread(t.surface.along)),
    "inner_ears": lambda t: _only(t.of_kind("ear"), 1 - t.spread(t.surface.across)),
    "mane": lambda t: _only(t.of_kind("mane", "forelock")),
    "mane_tips": lambda t: _only(
        t.of_kind("mane", "forelock"), t.spread((1 - t.surface.along) * ramp(t.surface.across, 1, 0.85))
    ),
    "tail": lambda t: _only(t.of_kind("tail"), 1 - t.spread(t.surface.along)),
    "halter": _halter,
    "tear_marks": _tear_marks,
    "eye_band": _eye_band,
    "cheeks": _cheeks,
    "throat": _throat,
    "saddle": lambda t: _level_on_trunk(t, 1),
    "flank_band": lambda t: _level_on_trunk(t, 0.3),
    "horns": lambda t: _only(t.of_kind("horn"), -t.spread(t.surface.along)),
    "tusks": lambda t: _only(t.of_kind("tusk"), -t.spread(t.surface.along)),
    "ruff": lambda t: _only(t.of_kind("ruff"), -t.spread(t.surface.along)),
    "tufts": lambda t: _only(t.of_kind("tuft")),
}


def region(texels: Texels, name: str) -> Floats:
    return DISTANCES[name](texels).astype(np.float32)


@kept_with_texels
def region_within(texels: Texels, name: str, limit: float) -> tuple[Ints | slice, Floats]:
    """The texels of a region that are nearer than `limit`, and their distances. Most regions are small."""
    distances = region(texels, name)
    near = np.flatnonzero(distances < limit)
    return (slice(None), distances) if len(near) > len(distances) / 4 else (near, distances[near])


@kept_with_texels
def share_of_parts(texels: Texels, parts: tuple[str, ...]) -> Floats:
    """1 on the parts that a layer keeps to. Shoulders and haunches count as body."""
    s = texels.surface
    tail, ears = s.of_kind("tail"), s.of_kind("ear")
    trunk, neck, head, front, back = s.parts.T * (1 - tail - ears)
    legs = (front + back) * ramp(s.points[:, 2], 0.7, 0.45)
    shares = {"body": trunk + front + back - legs, "neck": neck, "head": head, "legs": legs, "tail": tail, "ears": ears}
    return texels.spread(np.sum([shares[part] for part in set(parts)], axis=0)).clip(0, 1)


@kept_with_texels
def grain(texels: Texels) -> Floats:
    """Noise that is drawn out along the lie of the hair, and fades where a texel is too wide to show it."""
    x, y, z = texels.points
    lie, across = 0.6 * x + 0.8 * z, 0.8 * x - 0.6 * z
    fur = sum(
        lattice_noise(np.array([lie / (3 * width), y / width, across / width]))
        * np.minimum(width / texels.footprint, 1)
        * share
        for width, share in ((0.003, 0.8), (0.009, 0.5))
    )
    s = texels.surface
    long_hair = s.of_kind("mane", "forelock", "skirt", "ruff", "tuft") + s.of_kind("tail") * (
        s.along > texels.outline.tail.hair_from
    )
    hair = np.flatnonzero(texels.spread(long_hair) > 0.5)
    across, along = texels.spread(s.across)[hair], texels.spread(s.along)[hair]
    strands = lattice_noise(np.array([across * 130, along * 2, across * 17]))
    fur = np.asarray(fur, np.float32)
    fur[hair] = 2.2 * strands * np.minimum(0.006 / texels.footprint[hair], 1)
    return fur


@kept_with_texels
def shading(texels: Texels) -> Floats:
    """Darkening in creases, which the mesh is too coarse to cast."""
    outline, (x, y, z), (u, _, w) = texels.outline, texels.points, texels.on_head
    head = texels.spread(texels.surface.parts[:, 2])
    depths = relief(creases(outline), x, z) * ramp(np.abs(y), 0.01, 0.05) + 0.6 * head * relief(
        outline.head.grooves, u, w
    )
    shade = (1 - (34 * depths * texels.of_kind("skin")).clip(-0.2, 0.45)) * texels.spread(
        0.5 + 0.5 * ramp(texels.surface.openness, 0.1, 0.85)
    )
    shade *= 1 - 0.6 * ramp(region(texels, "inner_ears"), 0.4, 0)
    if outline.feet == "cloven":
        cleft = np.minimum(*(np.abs(np.abs(y) - leg.sections[0][4]) for leg in (outline.front_leg, outline.back_leg)))
        shade *= 1 - 0.8 * ramp(cleft, 0.005, 0.001) * (z < outline.hoof_height)
    return shade.astype(np.float32)


@kept_with_texels
def face(texels: Texels) -> list[tuple[Ints, Floats, Floats]]:
    """Eyes, nostrils and mouth: for each stroke its texels, their opacity and its colour."""
    head = texels.outline.head
    near = np.flatnonzero(region(texels, "muzzle") < 1)
    places, blur = texels.on_head[:, near], texels.footprint[near] / head.length

    def oval(centre: Floats, size: float, tilt: float, flatness: float) -> Floats:
        du, dv, dw = places - centre[:, None]
        long, short = du * np.cos(tilt) + dw * np.sin(tilt), dw * np.cos(tilt) - du * np.sin(tilt)
        distance = np.sqrt(long**2 + (flatness * short) ** 2 + (0.8 * dv) ** 2)
        return np.clip(0.5 + (size - distance) / (blur + 0.25 * size), 0, 1)

    def marked(mark: FaceMark) -> Floats:
        corners = np.array(mark.line)
        line = np.linspace(corners[:-1], corners[1:], 30).reshape(-1, 2)
        distance = cKDTree(line).query(places[1:].T, distance_upper_bound=mark.width + mark.soft + 0.1)[0]
        edge = np.clip(0.5 + (mark.width / 2 - distance) / (blur + mark.soft), 0, 1)
        return mark.opacity * edge * ramp(places[0], mark.from_x - 0.04, mark.from_x + 0.04)

    eye, nostril = (np.array(to_head(head, *landmark)) for landmark in texels.surface.landmarks)
    mouth = relief((Groove(line=head.mouth, width=0.007, depth=0.01),), places[0], places[2]) * 100
    glint = eye + np.array([-0.2, 0, 0.2]) * head.eye_size
    strokes = [
        *((marked(mark), mark.colour) for mark in head.marks),
        (0.55 * oval(eye, 1.5 * head.eye_size, 0.45, 1.3), "#1c1714"),
        (oval(eye, head.eye_size * 1.1, 0.45, 1.55), "#0c0a09"),
        (oval(eye, head.eye_size * 0.62, 0.45, 1.2), head.iris),
        (oval(eye, head.eye_size * 0.33, 0.45, 1.2), "#050505"),
        (0.3 * oval(glint, head.eye_size * 0.16, 0.45, 1.5), "#c8d0d8"),
        (0.96 * oval(nostril, head.nostril_size, 0.2, 1.5), "#0b0909"),
        (0.9 * mouth.clip(0, 1), "#120e0d"),
    ]
    return [(near[alpha > 0], alpha[alpha > 0].astype(np.float32), linear(colour)) for alpha, colour in strokes]
