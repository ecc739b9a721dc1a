"""BEHAVE-UAV's quality filter. It drops whole frames, so that no kept frame shows an unlabelled animal."""

from collections.abc import Sequence

import numpy as np

from synthgen.config import FilterConfig


def reason_to_drop(
    boxes_px: Sequence[Sequence[float]], size_px: tuple[int, int], meant_empty: bool, config: FilterConfig
) -> str | None:
    if not boxes_px:
        return None if meant_empty else "no visible animal"
    x, y, width, height = np.array(boxes_px).T
    if (np.minimum(width, height) <= 1).all():
        return "only degenerate boxes"
    at_border = (x == 0) | (y == 0) | (x + width == size_px[0]) | (y + height == size_px[1])
    if (at_border & (width * height < config.min_border_px)).all():
        return "only slivers at the border"
    if np.median(width * height) < config.min_median_area * size_px[0] * size_px[1]:
        return "median box too small"
    return None
