"""Finds the points of the back, the neck and the tail."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from synthgen.core.arrays import Bools, Floats
from synthgen.rigging.consensus import Consensus, Found
from synthgen.rigging.legs import Leg
from synthgen.rigging.skin import Skin

# From the tail's base to the skin of its first bone, as shares of the body's length.
USUAL_TAIL_GAP, MAX_TAIL_GAP = 0.04, 0.2
MAX_TAIL_PULL = 0.05  # towards that skin, since artists often leave the dock on the hips' bone
MAX_TAIL_WIDTH, MAX_TAIL_DEPTH = 0.25, 0.2
MAX_WITHERS_LEAD = 0.04  # ahead of the elbows; in no built-in species is it more than 0.02
MAX_DRIFT = 0.05  # of a template from the midline, as the same share


def find_tail(skin: Skin, legs: list[Leg], back: float) -> Bools:
    """The unpaired bones behind the hips whose skin is slim or clear of the thighs, and those that they carry."""
    centres = skin.centres
    hind = np.concatenate([leg.points for leg in legs[2:]])
    thighs = hind[hind[:, 2] >= min(0.55 * back, np.quantile(hind[:, 2], 0.8))]
    rear, hips = np.quantile(thighs[:, 0], [0.02, 0.5])
    half_width = np.quantile(np.abs(thighs[:, 1]), 0.9)
    widths = np.sqrt(np.maximum(skin.bone_means(skin.points[:, 1] ** 2) - centres[:, 1] ** 2, 0))
    slim = (widths < 0.33 * half_width) & (centres[:, 0] < (hips + rear) / 2)
    clear = centres[:, 0] < rear - 0.4 * half_width
    limbs = np.any([leg.bones for leg in legs], axis=0)
    tail = (slim | clear) & (skin.shares > 0) & (skin.sides == 0) & ~limbs
    carries_tail = np.isin(np.arange(len(tail)), skin.parents[tail])
    tail |= carries_tail & (centres[:, 0] < rear) & (skin.shares > 0) & (skin.sides == 0)  # a thick dock
    for bone in np.flatnonzero(tail):  # a tail may curl forward over the back
        carried = skin.with_descendants(np.arange(len(tail)) == bone)
        if not (carried & limbs).any():
            tail |= carried
    return tail


def add_trunk_points(found: Found, consensus: Consensus) -> None:
    for name in ("back_front", "body_middle", "back_end"):
        point = consensus.on_skin(_centred(name, consensus))
        found.add(name, point, consensus.doubt(name, point))
    point = _centred("neck_start", consensus)
    found.add("neck_start", point, consensus.doubt("neck_start", point))
    # A hump or a thick neck can draw every template to the same wrong place.
    if "body_middle" in found.doubts:
        for name in ("back_front", "back_end"):
            found.doubts.setdefault(name, "the middle of the back is unsure")
    elbows = (found.points["left_front_thigh"] + found.points["right_front_thigh"]) / 2
    if (found.points["back_front"] - elbows)[0] > MAX_WITHERS_LEAD * consensus.body_length:
        found.doubts.setdefault("back_front", "it is ahead of the elbows")


def _centred(name: str, consensus: Consensus) -> Floats:
    """On the midline, unless the spine is bent."""
    point = consensus.at(name)
    return point * [1, 0, 1] if abs(point[1]) < MAX_DRIFT * consensus.body_length else point


def add_tail_points(found: Found, skin: Skin, tail: Bools, legs: list[Leg], consensus: Consensus) -> None:
    base, points, length = _centred("tail_base", consensus), skin.of(tail), consensus.body_length
    doubt = consensus.doubt("tail_base", base)
    if len(points) < 10 or _is_rump(points, base, length):
        points = skin.of(~(legs[2].bones | legs[3].bones))
        midline = np.vstack([points[np.abs(points[:, 1] - base[1]) < 0.05 * length], base])
        behind = midline[midline[:, 0] <= (base[0] + midline[:, 0].min()) / 2]
        found.add("tail_base", _on_top(base, skin.points[consensus.shell.outer], length), doubt)
        found.add("tail_end", far_end(behind, base), "the tail has no bones of its own")
        return
    nearest = points[np.linalg.norm(points - base, axis=1).argmin()]
    gap = np.linalg.norm(nearest - base) / length
    if gap > MAX_TAIL_GAP:
        doubt = "the tail's bones begin far from where the body plan has it"
    elif gap > USUAL_TAIL_GAP:
        base = base + (nearest - base) * min(gap - USUAL_TAIL_GAP, MAX_TAIL_PULL) / gap
    found.add("tail_base", _on_top(base, skin.points[consensus.shell.outer], length), doubt)
    found.add("tail_end", far_end(points, base))


def _is_rump(points: Floats, base: Floats, length: float) -> bool:
    """Whether the skin is short, and wide already at the base. A tail that has swung aside is wide only further out."""
    near = points[np.linalg.norm(points - base, axis=1) < MAX_TAIL_WIDTH * length]
    width = np.ptp(near[:, 1]) if len(near) else 0.0
    return bool(width > MAX_TAIL_WIDTH * length and np.ptp(points, axis=0).max() < 2 * width)


def _on_top(point: Floats, surface: Floats, length: float) -> Floats:
    """The nearest place on the midline with no skin just above it: on top of a tail, however thick that is."""
    midline = surface[np.abs(surface[:, 1] - point[1]) < 0.02 * length] * [1, 0, 1] + point * [0, 1, 0]
    midline = midline[np.argsort(np.linalg.norm(midline - point, axis=1))[:1000]]
    ahead, _, above = (midline - midline[:, None]).transpose(2, 0, 1) / length
    covered = ((np.abs(ahead) < 0.005) & (above > 0.03) & (above < MAX_TAIL_DEPTH)).any(axis=1)
    return midline[covered.argmin()] if len(midline) else point


def far_end(points: Floats, start: Floats) -> Floats:
    """Measured through the points, since a tail or a trunk may curl back towards its base."""
    points = np.vstack([start, points[:: len(points) // 500 + 1]])
    lengths = np.linalg.norm(points[:, None] - points, axis=2)
    stride = 3 * np.median(KDTree(points).query(points, k=[min(4, len(points))])[0]) + 1e-12
    # Long hops cost extra, so they only bridge the gaps between tufts.
    along = dijkstra(csr_array(lengths * np.maximum(1, lengths / stride)), indices=0)
    return points[along >= 0.985 * along[np.isfinite(along)].max()].mean(axis=0)
