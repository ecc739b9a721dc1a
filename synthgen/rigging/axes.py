"""Finds which way a model stands: its plane of symmetry, and the side with the feet."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from synthgen.core.arrays import Floats, normalised
from synthgen.rigging.skin import Skin

MAX_PLANES, MAX_UPS = 3, 2
Mirror = tuple[float, Floats, Floats]  # its mean miss, its normal and a point of it


def find_axes(
    skin: Skin, facing: Floats | None, up: Floats | None, usual_ups: Floats
) -> Iterator[tuple[Floats, Floats]]:
    """Rows of lengthwise, sideways and up, and an origin on the ground under the spine, from the likeliest.

    Unless `facing` is given, it may face either end. `usual_ups` (N, 3) are directions that the file suggests.
    """
    given = [normalised(direction) for direction in (facing, up) if direction is not None]
    if len(given) == 2:
        sideways = normalised(np.cross(given[1], given[0]))
        planes = [(sideways, refined_mirror(skin.points, sideways, may_turn=False)[2])]
    else:
        # A stocky body in mid-stride is almost as symmetric from end to end as from side to side.
        planes = [plane for plane in _mirror_planes(skin.points) if all(abs(plane[0] @ way) < 0.5 for way in given)]
    if not planes:
        sideways = normalised(np.cross(given[0], np.eye(3)[np.abs(given[0]).argmin()]))
        planes = [(sideways, skin.points.mean(axis=0))]
    ways = []
    for rank, (sideways, middle) in enumerate(planes):
        ups = [normalised(up)] if up is not None else _ups(skin, sideways, middle, usual_ups)
        ways += [(rank + order, sideways, middle, upward) for order, upward in enumerate(ups)]
    for _, sideways, middle, upward in sorted(ways, key=lambda way: way[0]):
        sideways = snapped(sideways - upward * (sideways @ upward), 2)
        axes = np.array([np.cross(sideways, upward), sideways, upward])
        if facing is not None and axes[0] @ facing < 0:
            axes = axes * [[-1], [-1], [1]] + 0.0
        upright = skin.moved(axes, middle)
        paired = upright.of(upright.sides != 0)
        yield axes, middle + upward * (paired if len(paired) else upright.points)[:, 2].min()


def snapped(direction: Floats, within_deg: float) -> Floats:
    direction = direction / np.linalg.norm(direction)
    return direction.round() + 0.0 if np.abs(direction).max() > np.cos(np.radians(within_deg)) else direction


def _mirror_planes(points: Floats) -> list[tuple[Floats, Floats]]:
    """The normal and a point of each, from the most exact."""
    starts = _distinct([*np.eye(3), *np.linalg.eigh(np.cov(points.T))[1].T], 0.995)
    fits = sorted((_squared(points, refined_mirror(points, normal)) for normal in starts), key=lambda fit: fit[0])
    normals = _distinct([normal for _, normal, _ in fits], 0.9)[:MAX_PLANES]
    return [(normal, middle) for _, normal, middle in fits if any(normal is kept for kept in normals)]


def _squared(points: Floats, fit: Mirror) -> Mirror:
    """A stride skews the plane. Most models stand along an axis, so one that does nearly as well is taken."""
    axis = snapped(fit[1], 15)
    if np.allclose(axis, fit[1], atol=0.01):
        return fit
    square = refined_mirror(points, axis, may_turn=False)
    return square if square[0] < 1.4 * fit[0] else fit


def _distinct(normals: list[Floats], max_cosine: float, signed: bool = False) -> list[Floats]:
    kept: list[Floats] = []
    for normal in normals:
        if all((normal @ other if signed else abs(normal @ other)) < max_cosine for other in kept):
            kept.append(normal)
    return kept


def refined_mirror(points: Floats, normal: Floats, may_turn: bool = True) -> Mirror:
    """The plane of symmetry that is nearest to a guess."""
    tree, probes = KDTree(points[:: len(points) // 20_000 + 1]), points[:: len(points) // 500 + 1]
    middle = centre = points.mean(axis=0)
    for _ in range(12):
        gaps, nearest = tree.query(probes - 2 * np.outer((probes - middle) @ normal, normal), eps=0.5)
        good = gaps <= np.quantile(gaps, 0.7)  # legs in mid-stride and a turned head have no mirror image
        ours, twins = probes[good], tree.data[nearest[good]]
        if may_turn:
            normal = np.linalg.eigh((ours - twins).T @ (ours - twins))[1][:, -1]
        middle = (ours + twins).mean(axis=0) / 2
    miss = np.minimum(gaps, 0.03 * np.ptp(points, axis=0).max()).mean()
    return float(miss), normal, centre + normal * ((middle - centre) @ normal)


def _ups(skin: Skin, sideways: Floats, middle: Floats, usual_ups: Floats) -> list[Floats]:
    """Of the ways to rest the paired bones' skin on a floor, those that are most like standing on legs."""
    across = normalised(np.cross(sideways, np.eye(3)[np.abs(sideways).argmin()]))
    frame = np.array([across, sideways, np.cross(across, sideways)])
    skin = skin.moved(frame, middle)
    paired = skin.sides[skin.bones] != 0
    limbs = skin.points[paired if paired.mean() > 0.02 else slice(None)][::10, ::2]
    body, trunk = skin.points[::10, ::2], skin.points[~paired][::10, ::2]
    hull, size = ConvexHull(limbs), np.ptp(body, axis=0).max()
    scores = []
    for ends, up in zip(limbs[hull.simplices], -hull.equations[:, :2], strict=True):
        along = np.array([up[1], -up[0]])
        floor, (first, last) = ends[0] @ up, np.sort(ends @ along)
        under_belly = np.abs(trunk @ along - (first + last) / 2) < 0.1 * (last - first)
        clearance = (trunk[under_belly] @ up - floor).min(initial=size) / np.ptp(body @ up)
        balanced = first < body.mean(axis=0) @ along < last
        limbs_below = (body.mean(axis=0) - limbs.mean(axis=0)) @ up / size
        low = limbs[limbs @ up - floor < 0.15 * size] @ along
        feet = min(np.sum(np.abs(low - end) < 0.15 * size) for end in (first, last)) / len(limbs)
        usual = (usual_ups @ (up @ frame[::2])).max() > 0.95
        score = 4 * min(clearance, 0.25) + balanced + 4 * limbs_below + 8 * min(feet, 0.06) + 0.3 * usual
        scores.append(score - 2 * (last - first < 0.15 * size))
    ups = -hull.equations[np.argsort(scores)[::-1], :2] @ frame[::2]
    return [snapped(up, 10) for up in _distinct(list(ups), 0.9, signed=True)[:MAX_UPS]]
