"""Says which end of a standing model is its head, by signs that need no template."""

from collections.abc import Sequence

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.rigging.legs import Leg
from synthgen.rigging.skin import Skin


def forwardness(skin: Skin, legs: list[Leg], paw_tracks: Sequence[Floats]) -> float:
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
