"""Finds the nose, the ears, the eyes, the forehead and the neck's end, starting from where the templates have them."""

from dataclasses import replace

import numpy as np

from synthgen.core.arrays import Floats, normalised
from synthgen.core.mesh import Mesh
from synthgen.rigging.axes import refined_mirror
from synthgen.rigging.consensus import Consensus, Found
from synthgen.rigging.ears import MIN_SCORE, find_ear
from synthgen.rigging.eyes import find_eye
from synthgen.rigging.face import Face, furthest
from synthgen.rigging.skin import MIRROR, Skin
from synthgen.rigging.trunk import far_end

_, LEFT, UP = np.eye(3)
SIDES = {"left": 1, "right": -1}
FACE_POINTS = ("nose", "skull", "neck_end", "left_eye", "right_eye", "left_ear_base", "right_ear_base")
MIN_TURN_RAD, MAX_TURN_RAD = np.radians([4, 40])  # of the head: from the body, and from the template's


def add_head_points(found: Found, skin: Skin, mesh: Mesh, consensus: Consensus, has_trunk: bool) -> None:
    axes, origin, face = _face_of(skin, mesh, consensus)

    def add(name: str, point: Floats, doubt: str | None) -> None:
        found.add(name, point @ axes + origin, doubt)

    def doubt_of(name: str, point: Floats, has_evidence: bool = False) -> str | None:
        return consensus.doubt(name, point @ axes + origin, has_evidence)

    nose, doubt = _trunk_tip(face) if has_trunk else _nose(face)
    add("nose", nose, doubt)
    ears = {word: find_ear(face, side) for word, side in SIDES.items()}
    better = max(ears, key=lambda word: ears[word].score)
    other = "right" if better == "left" else "left"
    if np.linalg.norm(ears["left"].tip - ears["right"].tip * MIRROR) > 0.3 * face.length:
        base, tip = ears[better].base * MIRROR, face.on_skin(ears[better].tip * MIRROR)
        ears[other] = replace(ears[better], base=base, tip=tip, doubt="it is the other ear's mirror image")
    for word, ear in ears.items():
        add(f"{word}_ear_base", ear.base, ear.doubt)
        add(f"{word}_ear_tip", ear.tip, ear.doubt)

    # A template can slide along a head. The nose and the ears, which the model itself shows, say where the rest is.
    anchored = not has_trunk and ears[better].score > MIN_SCORE
    expected = _anchored(face, nose, (ears["left"].base + ears["right"].base) / 2) if anchored else face.expected
    eye, seen = find_eye(face, face.on_skin(expected["left_eye"]))
    for word, point in (("left", eye), ("right", eye * MIRROR)):
        add(f"{word}_eye", point, doubt_of(f"{word}_eye", point, has_evidence=True) if seen else "no eye was seen")
    skull = _on_crown(expected["skull"], (consensus.shell.dots - origin) @ axes.T)
    doubt = doubt_of("skull", skull, has_evidence=anchored)
    add("skull", skull, "it lies between the ears, which are unsure" if ears[better].doubt else doubt)
    neck_end = (face.expected["neck_end"] + expected["neck_end"]) / 2
    add("neck_end", neck_end, doubt_of("neck_end", neck_end))


def _anchored(face: Face, nose: Floats, ears: Floats) -> dict[str, Floats]:
    """The expected points, turned and scaled in side view to meet the nose and the ears' bases that were found."""

    def side_view(point: Floats) -> complex:
        return complex(point[0], point[2])

    their_nose, their_ears = (side_view(face.expected[name]) for name in ("nose", "left_ear_base"))
    turn = (side_view(ears) - side_view(nose)) / (their_ears - their_nose)
    moved = {name: side_view(nose) + turn * (side_view(point) - their_nose) for name, point in face.expected.items()}
    return {name: np.array([place.real, face.expected[name][1], place.imag]) for name, place in moved.items()}


def _on_crown(point: Floats, dots: Floats) -> Floats:
    """On the head's midline, and not at the foot of a horn or an ear, which may be nearer."""
    gaps = np.linalg.norm(dots - point, axis=1) + 2 * np.abs(dots[:, 1])
    return dots[np.argsort(gaps)[:3]].mean(axis=0) * [1, 0, 1]


def _face_of(skin: Skin, mesh: Mesh, consensus: Consensus) -> tuple[Floats, Floats, Face]:
    """With the axes and the origin of its frame. A head may be turned, so it has a plane of symmetry of its own."""
    skull, eyes = consensus.at("skull"), consensus.at("left_eye", "right_eye")
    length = float(min(np.linalg.norm(consensus.at("nose") - skull), 3 * np.linalg.norm(eyes - skull)))
    axis = normalised(consensus.at("nose") - skull)
    # The face alone, since the neck does not turn with it.
    head = skin.points[
        consensus.shell.outer & (np.linalg.norm(skin.points - eyes - 0.25 * length * axis, axis=1) < 0.6 * length)
    ]
    left, origin = LEFT, eyes
    if len(head) > 100:
        across = consensus.at("left_eye", "left_ear_base") - consensus.at("right_eye", "right_ear_base")
        starts = LEFT, normalised(across), normalised(np.cross(UP, axis) + 0.01 * LEFT)
        _, normal, middle = min((refined_mirror(head, start) for start in starts), key=lambda fit: fit[0])
        if abs(normal @ normalised(across)) > np.cos(MAX_TURN_RAD):
            origin = eyes + normal * ((middle - eyes) @ normal)
            left = normal * np.sign(normal[1]) if abs(normal[1]) < np.cos(MIN_TURN_RAD) else LEFT
    forward = normalised(np.cross(left, UP))
    axes = np.array([forward, left, np.cross(forward, left)])

    def local(name: str) -> Floats:
        """The mean of the point and its twin's mirror image."""
        twin = name.replace("left_", "right_") if "left_" in name else name.replace("right_", "left_")
        return ((consensus.each(name) - origin) @ axes.T + (consensus.each(twin) - origin) @ axes.T * MIRROR) / 2

    expected: dict[str, Floats] = {name: consensus.shares() @ local(name) for name in FACE_POINTS}
    ear_spans = local("left_ear_tip") - local("left_ear_base")
    bare_head = (consensus.fits[0].dots - origin) @ axes.T
    face = Face(skin.moved(axes, origin), mesh, consensus.shell, expected, ear_spans, bare_head, length)
    return axes, origin, face


def _nose(face: Face) -> tuple[Floats, str | None]:
    points, expected = face.skin.points[face.shell.outer], face.expected["nose"]
    gaps = np.linalg.norm(points - expected, axis=1)
    near = (gaps < max(face.length, 2 * gaps.min())) & (np.abs(points[:, 1]) < 0.2 * face.length)
    if not near.any():
        return expected, "the head has no muzzle where the body plan has one"
    strip, gaps = points[near], gaps[near]
    # The very end is the lip; a little above it is the nose. A horn reaches further, but away from the face's line.
    along = (strip - expected) @ face.axis
    aside = np.linalg.norm(strip - expected - np.outer(along, face.axis), axis=1)
    above = strip @ np.cross(face.axis, LEFT)
    nose = furthest(strip, along + 0.45 * above - 0.5 * aside, 0.02 * face.length) * [1, 0, 1]
    far = np.linalg.norm(nose - expected) > 0.25 * face.length
    return nose, "the muzzle ends far from where the body plan has it" if far else None


def _trunk_tip(face: Face) -> tuple[Floats, str | None]:
    """The end of the unpaired bones ahead of the eyes. Tusks ride on the skull's bone, and are left behind."""
    skin, eye = face.skin, face.expected["left_eye"]
    skull_bone = skin.bones[np.linalg.norm(skin.points - face.expected["skull"], axis=1).argmin()]
    bones = (skin.sides == 0) & (skin.centres[:, 0] > face.expected["neck_end"][0]) & (skin.shares > 0)
    bones[skull_bone] = False
    if len(skin.of(bones)) < 10:
        return face.on_skin(face.expected["nose"]), "the trunk has no bones of its own"
    tip = far_end(skin.of(bones), eye * [1, 0, 1])
    return tip, "the trunk's bones end close to the face" if np.linalg.norm(tip - eye) < 0.5 * face.length else None
