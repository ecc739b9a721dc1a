"""How well masks fit."""

import numpy as np
from pycocotools import mask as rle

from synthgen.evaluation.matching import Comparison
from synthgen.evaluation.resampling import Scores


def mask_scores(comparison: Comparison) -> Scores:
    """The mean overlap over the true masks. An animal that was missed, or got no mask, has none."""
    if not any(comparison.found.masks):
        return {}
    rows = zip(comparison.truth.masks, comparison.partners.masks, comparison.truth.is_crowd, strict=True)
    overlaps = [
        max(rle.iou([found], [true], [0])[0, 0], 0) if found else 0 for true, found, crowd in rows if true and not crowd
    ]
    return {"mask_iou": float(np.mean(overlaps))} if overlaps else {}
