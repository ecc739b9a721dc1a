"""A run's predictions for labelled data, as COCO results in that data's ids and keypoint order."""

from collections.abc import Callable

import numpy as np

from synthgen.core.arrays import Pixels
from synthgen.core.spelling import normalise_name
from synthgen.dataset.labelled import ANY_SPECIES, Labelled, Row
from synthgen.dataset.naming import no_match
from synthgen.media.photos import UnreadablePhoto, read_labelled_photo
from synthgen.models.run import Run


def shared_categories(run: Run, data: Labelled) -> list[Row]:
    """The data's categories that the run knows. If there are none, an error lists both sides."""
    ours = {normalise_name(name) for name in run.categories}
    shared = [one for one in data.categories if data.names.category(one["name"]) in ours]
    if not shared and (ours == {ANY_SPECIES} or [one["name"] for one in data.categories] == [ANY_SPECIES]):
        return data.categories
    if not shared:
        raise no_match("category", data.source, (one["name"] for one in data.categories), run.folder, run.categories)
    return shared


def keypoint_columns(run: Run, data: Labelled, categories: list[Row]) -> dict[int, np.ndarray]:
    """For each category with keypoints, the run's index of each, or -1. If none match, an error lists both sides."""
    if run.skeleton is None:
        return {}
    place = {name: index for index, name in enumerate(run.skeleton.names)}
    columns = {
        one["id"]: np.array([place.get(name or "", -1) for name in data.our_points(one)])
        for one in categories
        if one.get("keypoints")
    }
    if columns and all((ours < 0).all() for ours in columns.values()):
        theirs = (name for one in categories for name in one.get("keypoints", ()))
        raise no_match("keypoint", data.source, theirs, run.folder, run.skeleton.names)
    return columns


def predict_data(
    run: Run,
    data: Labelled,
    given_boxes: bool = False,
    animal_px: float | None = None,
    on_image: Callable[[Row, Pixels, list[Row]], None] | None = None,
    on_unreadable: Callable[[UnreadablePhoto], None] | None = None,
) -> list[Row]:
    """Down to low scores. Points that the run lacks are 0, 0, 0; a category with no keypoints gets the run's own."""
    categories = shared_categories(run, data)
    columns = keypoint_columns(run, data, categories)
    ids = {data.names.category(one["name"]): one["id"] for one in reversed(categories)}
    unnamed = categories[0]["id"] if list(ids) == [ANY_SPECIES] or run.categories == (ANY_SPECIES,) else None
    if not given_boxes and len(categories) > 1 and not ids.keys() & set(map(normalise_name, run.categories)):
        raise no_match("category", data.source, ids, run.folder, run.categories)  # it could be any of them
    results = []
    for image in data.images:
        try:
            pixels = read_labelled_photo(data.path_of(image), (image["width"], image["height"]))
        except UnreadablePhoto as error:
            if on_unreadable is None:
                raise
            on_unreadable(error)
            continue
        if given_boxes:
            wanted = {one["id"] for one in categories}
            labels = [one for one in data.by_image[image["id"]] if one["category_id"] in wanted and not one["iscrowd"]]
            animals = run.predict(pixels, [one["bbox"] for one in labels])
            category_ids = [one["category_id"] for one in labels]
        else:
            animals = run.predict(pixels, animal_px=animal_px, min_score=0)
            category_ids = [ids.get(normalise_name(one["category"]), unnamed) for one in animals]
        found = [
            as_result(animal, image["id"], number, run, columns.get(number))
            for animal, number in zip(animals, category_ids, strict=True)
            if number is not None
        ]
        results += found
        if on_image:
            on_image(image, pixels, found)
    return results


def as_result(animal: Row, image_id: int, category_id: int, run: Run, columns: np.ndarray | None = None) -> Row:
    result = {"image_id": image_id, "category_id": category_id} | animal
    del result["category"]
    if run.skeleton:
        # COCO's tools want keypoints on every result or on none.
        points = np.reshape(animal.get("keypoints", [0] * 3 * len(run.skeleton.names)), (-1, 3))
        result["keypoints"] = (
            (points if columns is None else points[columns] * (columns >= 0)[:, None]).ravel().tolist()
        )
    return result
