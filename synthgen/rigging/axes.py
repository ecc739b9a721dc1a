"""Finds which way a model stands: its plane of symmetry, the side with the feet, and the end with the head."""

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from synthgen.core.arrays import Floats
from synthgen.rigging.legs import Leg
from synthgen.rigging.skin import Skin


def find_stance(skin: Skin) -> tuple[Floats, Floats]:
    """Rows of lengthwise, sideways and up, and an origin on the ground under the spine. It may face either end."""
    sideways, middle = _mirror_plane(skin.points)
    across = np.cross(sideways, np.eye(3)[np.abs(sideways).argmin()])
    across /= np.linalg.norm(across)
    frame = np.array([across, sideways, np.cross(across, sideways)])
    up = _snapped(_up(skin.moved(frame, middle), frame) @ frame, 10)
    sideways = _snapped(sideways - up * (sideways @ up), 2)
    axes = np.array([np.cross(sideways, up), sideways, up])
    upright = skin.moved(axes, middle)
    paired = upright.of(upright.sides() != 0)
    return axes, middle + up * (paired if len(paired) else upright.points)[:, 2].min()


def _snapped(direction: Floats, within_deg: float) -> Floats:
    direction = direction / np.linalg.norm(direction)
    return direction.round() + 0.0 if np.abs(direction).max() > np.cos(np.radians(within_deg)) else direction


def _mirror_plane(points: Floats) -> tuple[Floats, Floats]:
    tree, probes = KDTree(points[:: len(points) // 30_000 + 1]), points[:: len(points) // 600 + 1]
    size = np.ptp(points, axis=0).max()
    fits = []
    for normal in (*np.eye(3), *np.linalg.eigh(np.cov(points.T))[1].T):
        middle = points.mean(axis=0)
        for _ in range(12):
            gaps, nearest = tree.query(probes - 2 * np.outer((probes - middle) @ normal, normal), eps=0.5)
            good = gaps <= np.quantile(gaps, 0.7)  # legs in mid-stride and a turned head have no mirror image
            ours, twins = probes[good], tree.data[nearest[good]]
            normal = np.linalg.eigh((ours - twins).T @ (ours - twins))[1][:, -1]
            middle = (ours + twins).mean(axis=0) / 2
        fits.append((np.minimum(gaps, 0.03 * size).mean(), normal, middle))
    _, normal, middle = min(fits, key=lambda fit: fit[0])
    return normal, points.mean(axis=0) + normal * ((middle - points.mean(axis=0)) @ normal)


def _up(skin: Skin, frame: Floats) -> Floats:
    """Of the ways to rest the paired bones' skin on a floor, the one that is most like standing on legs."""
    paired = skin.sides()[skin.bones] != 0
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
        usual = up @ frame[::2, 2] > 0.95  # importers turn most files to +Z
        score = 4 * min(clearance, 0.25) + balanced + 4 * limbs_below + 8 * min(feet, 0.06) + 0.2 * usual
        scores.append(score - 2 * (last - first < 0.15 * size))
    x, z = -hull.equations[np.argmax(scores), :2]
    return np.array([x, 0, z])


def forwardness(skin: Skin, legs: list[Leg], paw_tracks: list[Floats]) -> float:
    """Above 0 if the head is at +X; beyond 1 either way, the signs agree. Tracks are the paws (F, 4, 3) by take."""
    paws = np.array([leg.paw for leg in legs])
    ends = paws[:2, 0].mean(), paws[2:, 0].mean()
    height = np.ptp(skin.points[:, 2])
    body = skin.points[~skin.hair]
    margin = 0.15 * (ends[0] - ends[1])
    overhangs = body[body[:, 0] > ends[0] + margin], body[body[:, 0] < ends[1] - margin]
    details = (skin.vertices[:, 0] > ends[0] + margin).sum(), (skin.vertices[:, 0] < ends[1] - margin).sum()
    votes = [np.log((len(overhangs[0]) + 50) / (len(overhangs[1]) + 50)), np.log((details[0] + 5) / (details[1] + 5))]
    if min(map(len, overhangs)):
        votes.append(3 * (overhangs[0][:, 2].mean() - overhangs[1][:, 2].mean()) / height)
    # Toes point forward, and a hind leg leans back from the stifle to the hock.
    stature = float(np.quantile(skin.points[:, 2], 0.8))
    x = np.array([[leg.centre_at(share * stature)[0] for share in (0.02, 0.12, 0.3, 0.5)] for leg in legs]) / stature
    votes += [20 * (x[:, 0] - x[:, 1]).mean(), 12 * (x[:, 3] - x[:, 2]).mean()]
    # A foot travels forward through the air, and back along the ground.
    swept, bounds = 0.0, 1e-3 * height**2
    for track in paw_tracks:
        lift, step = (track[1:, :, 2] + track[:-1, :, 2]) / 2, np.diff(track[..., 0], axis=0)
        if np.abs(track[0] - track[-1]).max() < 0.05 * height:
            swept += ((lift - lift.mean(axis=0)) * step).sum()
            bounds += (np.ptp(track[..., 0], axis=0) * np.ptp(track[..., 2], axis=0)).sum()
    return float(np.clip(votes, -1, 1).sum() + np.clip(6 * swept / bounds, -1.5, 1.5))
