"""Parsed COCO labels and results as a comparison, with the numbers that COCO's own tools would give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from synthgen.dataset.formats.coco_parsing import data_from_coco
from synthgen.dataset.formats.coco_results import detections_from_results
from synthgen.evaluation.matching import Comparison, compare


def compare_coco(truth: Mapping[str, Any], results: Sequence[Mapping[str, Any]]) -> Comparison:
    data = data_from_coco(truth)
    if data.geometry != "point" and all(label.get("bbox") for label in truth["annotations"]):
        # Every box is taken at its word, even one that is only the hull of its keypoints.
        unmarked = [image.get("has_unmarked_animals") is True for image in truth["images"]]
        images = [replace(image, has_unmarked_animals=flag) for image, flag in zip(data.images, unmarked, strict=True)]
        data = replace(data, geometry="box", images=images)
    # Of equal scores the earlier result ranks higher. Track ids are not scored here, so they carry that order.
    numbered = [{**result, "track_id": number} for number, result in enumerate(results, 1)]
    by_image = compare(data, list(detections_from_results(numbered, data).values()))
    order = np.argsort(by_image.found.track_ids)
    return replace(by_image, found=by_image.found[order], found_images=by_image.found_images[order])
