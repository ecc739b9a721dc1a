"""Finds the three keypoints of each leg. The templates say which of the rig's joints are the elbow and the knee."""

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.skeleton import LEGS
from synthgen.rigging.consensus import DOUBTING_MARGIN, Consensus, Found
from synthgen.rigging.legs import Leg
from synthgen.rigging.skin import Skin

JOINTS = ("thigh", "knee")
SIGMAS = (0.075, 0.06)  # of the back's height: how far artists set each from a template's
NO_JOINT = np.exp(-(2.3**2) / 2)  # a joint that many sigmas away is as good as none
MIN_HEIGHT = 0.06  # of the back's; lower joints are toes
MAX_BELOW_BELLY = 0.02  # of the same; artists bend a leg lower down than any real elbow or stifle
MAX_RIVAL = 0.5  # of the best reading's likelihood
# As shares of the body's length or, if that is more, its height:
SAME_PLACE = 0.06
MAX_DISAGREEMENT = 0.11


def add_leg_points(found: Found, skin: Skin, legs: list[Leg], consensus: Consensus, bends_rad: Floats) -> None:
    """`bends_rad` is each bone's swing in the clips."""
    back = consensus.at("body_middle")[2]
    length = max(consensus.body_length, back)
    lowest_thigh = _belly_height(consensus) - MAX_BELOW_BELLY * back
    for number, (name, leg) in enumerate(zip(LEGS, legs, strict=True)):
        pivots, likelihoods = _readings(skin, leg, number, consensus, bends_rad)
        choice = np.unravel_index(likelihoods.argmax(), likelihoods.shape)
        stray = np.linalg.norm(leg.paw - consensus.at(f"{name}_paw")) > MAX_DISAGREEMENT * length
        found.add(f"{name}_paw", leg.paw, "the leg's bones end far from the body plan's foot" if stray else None)
        for axis, (joint, chosen) in enumerate(zip(JOINTS, choice, strict=True)):
            key = f"{name}_{joint}"
            expected = consensus.at(key)
            if chosen == len(pivots):
                point = leg.centre_at(expected[2]) if joint == "knee" else expected
                found.add(key, point, "no joint of the rig is near it, so it is placed by the body plan")
                continue
            pivot, centre = pivots[chosen], leg.centre_at(pivots[chosen, 2])
            # Artists set joints off centre to steer the bend.
            point = centre if joint == "knee" else pivot + np.clip((centre - pivot) / 2, -0.03 * back, 0.03 * back)
            if joint == "thigh" and point[2] < lowest_thigh:
                point = leg.centre_at(lowest_thigh)
            elsewhere = np.abs(pivots[:, 2] - pivot[2]) > SAME_PLACE * length
            rival = likelihoods.max(axis=1 - axis)[:-1][elsewhere].max(initial=0)
            doubt = None
            if np.linalg.norm(point - expected) > MAX_DISAGREEMENT * length:
                doubt = "the rig's joint is far from where the body plan has it"
                # Where the fits agree and follow the skin, it is the artist who has taken a liberty.
                point = leg.centre_at((point[2] + expected[2]) / 2 if consensus.doubt(key, expected) else expected[2])
            elif rival > MAX_RIVAL * likelihoods.max():
                doubt = "another of the leg's joints would fit as well"
            found.add(key, point, doubt)


def _belly_height(consensus: Consensus) -> float:
    x, y, z = (consensus.shell.dots - consensus.at("body_middle") * [1, 1, 0]).T
    under_back = np.hypot(x, y) < 0.15 * consensus.body_length
    return float(z[under_back & (consensus.shell.legs < 0)].min(initial=consensus.at("left_front_thigh")[2]))


def _readings(skin: Skin, leg: Leg, number: int, consensus: Consensus, bends_rad: Floats) -> tuple[Floats, Floats]:
    """The leg's joints (J, 3), and how likely each pair is as thigh and knee. The last row and column are for none."""
    back = consensus.at("body_middle")[2]
    bones = leg.bones & (skin.pivots[:, 2] > MIN_HEIGHT * back + leg.points[:, 2].min())
    pivots = skin.pivots[bones]
    on_limb = np.array([np.linalg.norm(leg.centre_at(pivot[2]) - pivot) for pivot in pivots]) < 0.15 * back
    kinks_rad = _kinks_rad(pivots, leg.paw)
    # A twist bone starts in mid-limb, and gives itself away by never bending.
    fitness = (0.3 + 0.7 * np.minimum(np.maximum(bends_rad[bones], np.abs(kinks_rad)) / 0.3, 1)) * (1 + on_limb) / 2
    # A stifle points forward and a hock back; an elbow points back.
    pointing = np.tanh(kinks_rad / 0.3) * np.array([[-0.3], [0.0]] if "front" in LEGS[number] else [[0.7], [-0.7]])
    heights = np.array([fit.leg_joints[number, 1:3, 2] for fit in consensus.fits])
    misses = (pivots[:, 2] - heights[..., None]) / (back * np.array(SIGMAS)[:, None])
    each = np.exp(pointing - misses**2 / 2) * fitness
    each = np.concatenate([each, np.full((*heights.shape, 1), NO_JOINT)], axis=2)
    likelihoods = np.einsum("f,fa,fb->ab", consensus.shares(DOUBTING_MARGIN), each[:, 0], each[:, 1])
    likelihoods[:-1, :-1] *= pivots[:, None, 2] - pivots[:, 2] > 0.08 * back
    return pivots, likelihoods


def _kinks_rad(pivots: Floats, paw: Floats) -> Floats:
    """How sharply a leg at rest bends at each joint; above 0 where the joint points forward."""
    order = np.argsort(-pivots[:, 2])
    steps = np.diff(np.vstack([pivots[order], paw]), axis=0)
    kinks = np.zeros(len(pivots))
    kinks[order[1:]] = -np.diff(np.arctan2(steps[:, 0], -steps[:, 2]))
    return kinks
