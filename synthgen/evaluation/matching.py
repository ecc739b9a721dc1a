"""Pairing predictions with true animals."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pycocotools import mask as rle

from synthgen.core.errors import UserError

Row = dict[str, Any]  # a COCO annotation, result or category

MATCH_IOU = 0.5


@dataclass(frozen=True)
class Comparison:
    """Truth and predictions of the categories being scored."""

    image_ids: list[int]
    categories: list[Row]
    truth: list[Row]  # crowds included
    found: list[Row]
    pairs: list[tuple[Row, Row | None]]  # each true animal, and the prediction that claimed it
    false_alarms: list[Row]  # predictions that claimed no animal and lie in no crowd


def grouped(rows: Iterable[Row], *keys: str) -> dict[tuple[Any, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return groups


def most_confident_first(found: Iterable[Row]) -> list[Row]:
    return sorted(found, key=lambda one: -one["score"])


def category_named(name: str, categories: Sequence[Row]) -> list[Row]:
    chosen = [one for one in categories if one["name"].casefold() == name.casefold()]
    if not chosen:
        raise UserError(
            f'"{name}" is not a category of the labels. They have: {", ".join(c["name"] for c in categories)}.'
        )
    return chosen


def compare(truth: Row, results: Sequence[Row], category: str | None = None) -> Comparison:
    """Confident predictions choose first, so dropping those under a threshold changes no other pair."""
    categories = truth["categories"] if category is None else category_named(category, truth["categories"])
    wanted = {one["id"] for one in categories}
    image_ids = [image["id"] for image in truth["images"]]
    if strays := {one["image_id"] for one in results} - set(image_ids):
        raise UserError(f"there are predictions for image {min(strays)}, which the labels do not have.")
    animals = [{"iscrowd": 0} | one for one in truth["annotations"] if one["category_id"] in wanted]
    found = [one for one in results if one["category_id"] in wanted]

    animals_at, found_at = (grouped(rows, "image_id", "category_id") for rows in (animals, found))
    pairs: list[tuple[Row, Row | None]] = []
    false_alarms = []
    for place in animals_at | found_at:
        here = animals_at[place]
        claims, unmatched = _claim(here, most_confident_first(found_at[place]))
        pairs += [(animal, claims.get(index)) for index, animal in enumerate(here) if not animal["iscrowd"]]
        false_alarms += unmatched
    return Comparison(image_ids, categories, animals, found, pairs, false_alarms)


def _claim(animals: list[Row], found: list[Row]) -> tuple[dict[int, Row], list[Row]]:
    if not animals or not found:
        return {}, found
    is_crowd = np.array([bool(one["iscrowd"]) for one in animals])
    boxes = (np.array([one["bbox"] for one in rows], float) for rows in (found, animals))
    overlaps = rle.iou(*boxes, is_crowd.astype(np.uint8))
    free = ~is_crowd
    claims, unmatched = {}, []
    for prediction, overlap in zip(found, overlaps, strict=True):
        best = int(np.argmax(overlap * free))
        if free[best] and overlap[best] >= MATCH_IOU:
            claims[best], free[best] = prediction, False
        elif not (overlap[is_crowd] >= MATCH_IOU).any():
            unmatched.append(prediction)
    return claims, unmatched
