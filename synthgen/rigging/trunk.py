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
MAX_TAIL_WIDTH = 0.25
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


def _centred(name: str, consensus: Consensus) -> Floats:
    """On the midline, unless the spine is bent."""
    point = consensus.at(name)
    return point * [1, 0, 1] if abs(point[1]) < MAX_DRIFT * consensus.body_length else point


def add_tail_points(found: Found, skin: Skin, tail: Bools, legs: list[Leg], consensus: Consensus) -> None:
    base, points = _centred("tail_base", consensus), skin.of(tail)
    doubt = consensus.doubt("tail_base", base)
    if len(points) < 10:
        points = skin.of(~(legs[2].bones | legs[3].bones))
        found.add("tail_base", base, doubt)
        behind = points[points[:, 0] < base[0] - 0.05 * consensus.body_length]
        found.add("tail_end", far_end(np.vstack([behind, base]), base), "the tail has no bones of its own")
        return
    nearest = points[np.linalg.norm(points - base, axis=1).argmin()]
    gap = np.linalg.norm(nearest - base) / consensus.body_length
    if gap > MAX_TAIL_GAP:
        doubt = "the tail's bones begin far from where the body plan has it"
    elif gap > USUAL_TAIL_GAP:
        base = nearest + (base - nearest) * USUAL_TAIL_GAP / gap
    owns_rump = np.ptp(points[:, 1]) > MAX_TAIL_WIDTH * consensus.body_length
    end_doubt = (
        "the tail's bones also move the rump"
        if owns_rump and np.ptp(points, axis=0).max() < 2 * np.ptp(points[:, 1])
        else None
    )
    # On top of the tail, however thick that is.
    top = skin.points[consensus.shell.outer & (np.abs(skin.points[:, 1] - base[1]) < 0.02 * consensus.body_length)]
    top = top[top[:, 2] >= base[2] - 0.02 * consensus.body_length]
    if len(top):
        base = top[np.linalg.norm(top - base, axis=1).argmin()] * [1, 0, 1] + base * [0, 1, 0]
    found.add("tail_base", base, doubt or end_doubt)
    found.add("tail_end", far_end(points, base), end_doubt)


def far_end(points: Floats, start: Floats) -> Floats:
    """Measured through the points, since a tail or a trunk may curl back towards its base."""
    points = np.vstack([start, points[:: len(points) // 500 + 1]])
    lengths = np.linalg.norm(points[:, None] - points, axis=2)
    stride = 3 * np.median(KDTree(points).query(points, k=[min(4, len(points))])[0]) + 1e-12
    # Long hops cost extra, so they only bridge the gaps between tufts.
    along = dijkstra(csr_array(lengths * np.maximum(1, lengths / stride)), indices=0)
    return points[along >= 0.985 * along[np.isfinite(along)].max()].mean(axis=0)
