"""The best sequence of a few states."""

import numpy as np

from synthgen.core.arrays import Floats, Ints


def cheapest_path(stays: Floats, moves: Floats) -> Ints:
    """A state for each frame, from the cost of being in each (T, S), and of going from each to each (T - 1, S, S)."""
    totals, origins = stays[0], []
    for stay, move in zip(stays[1:], moves, strict=True):
        ways = totals[:, None] + move
        origins.append(ways.argmin(axis=0))
        totals = ways.min(axis=0) + stay
    path = [int(totals.argmin())]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array(path[::-1])
