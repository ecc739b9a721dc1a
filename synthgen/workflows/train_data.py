"""Dividing the data that `train` is given into what is learned from and what is scored on."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.core.spelling import normalise_name
from synthgen.dataset.labelled import ANY_SPECIES, Labelled, Row, share_of, split_off
from synthgen.dataset.naming import no_match
from synthgen.dataset.read_data import check_map_is_used, load_data
from synthgen.media.folders import files_under
from synthgen.media.photos import PHOTO_SUFFIXES
from synthgen.models.card import ModelCard
from synthgen.models.settings import Settings


@dataclass(frozen=True)
class Division:
    data: tuple[Labelled, ...]
    real: tuple[Labelled, ...]
    held_out: tuple[Labelled, ...]  # in the order in which they are preferred for scoring

    def for_task(self, task: str) -> "Division":
        return Division(
            *(tuple(one for one in part if task in one.tasks) for part in (self.data, self.real, self.held_out))
        )


def divide(
    data: Sequence[Path], real: Sequence[Path], val: Path | None, keypoint_map: Path | None, settings: Settings
) -> Division:
    given = [load_data(path, keypoint_map) for path in (*data, *real)]
    validation = load_data(val, keypoint_map, "val") if val else None
    if keypoint_map:
        check_map_is_used(keypoint_map, [*given, *filter(None, [validation])])
    learned, held_out = [], []
    for one in given:
        rest, kept = _train_and_val(one, 0 if validation else settings.holdout, settings.seed)
        if validation:
            scored = {validation.path_of(image).resolve() for image in validation.images}
            rest = rest.subset(image["id"] for image in rest.images if one.path_of(image).resolve() not in scored)
        if not rest.images:
            raise UserError(f"{one.source} has no images to train on: all are for validation or testing.")
        learned.append(rest)
        held_out.append(kept)
    used = [share_of(one, settings.real_fraction, settings.seed) for one in learned[len(data) :]]
    held_out = [
        *filter(None, [validation]),
        *held_out[len(data) :],
        *sorted(held_out[: len(data)], key=lambda one: one.rendered),
    ]
    return Division(tuple(learned[: len(data)]), tuple(used), tuple(held_out))


def _train_and_val(data: Labelled, holdout: float, seed: int) -> tuple[Labelled, Labelled]:
    trainable = data.subset(image["id"] for image in data.images if image.get("split", "train") == "train")
    own_val = data.in_split("val")
    return (trainable, own_val) if own_val.images else split_off(trainable, holdout, seed)


def unlabelled_photos(folder: Path, validation: Labelled | None) -> tuple[Path, ...]:
    """Those that a model will be scored on are left out."""
    scored = {validation.path_of(image).resolve() for image in validation.images} if validation else set()
    photos = tuple(path for path in files_under(folder, PHOTO_SUFFIXES) if path.resolve() not in scored)
    if not photos:
        cause = "holds no photos, or only those for validation" if folder.is_dir() else "is not a folder"
        raise UserError(f"{folder} {cause}. --unlabelled takes a folder of photos.")
    return photos


def check_names(task: str, part: Division, earlier: ModelCard | None, notice: Callable[[str], None]) -> None:
    """Each source must share a species, and for pose a keypoint, with those before it."""
    owner = "the --init run" if earlier else None
    species = [normalise_name(name) for name in earlier.categories] if earlier else []
    points = list(earlier.keypoints.names) if earlier else []
    for index, data in enumerate((*part.data, *part.real, *part.held_out[:1])):
        theirs = [data.names.category(one["name"]) for one in data.categories]
        their_points = [name for one in data.categories for name in data.our_points(one) if name]
        # Renders of other species are meant: their names are ours.
        if owner and not (data.rendered and index < len(part.data)):
            unnamed = task != "detector" and ANY_SPECIES in (*theirs, *species)
            if not set(theirs) & set(species) and not unnamed:
                raise no_match("category", data.source, theirs, owner, species)
            if task == "pose" and not set(their_points) & set(points):
                raise no_match("keypoint", data.source, their_points, owner, points)
            own = [name for name in dict.fromkeys(their_points) if name not in points]
            if task == "pose" and own and index < len(part.data) + len(part.real):
                notice(f"These points of {data.source} get outputs of their own: {', '.join(own)}.")
        owner, species, points = owner or str(data.source), species + theirs, points + their_points


def summary(data: Labelled) -> Row:
    """Enough to tell whether a run was trained on this."""
    labels = [
        (one["image_id"], one["category_id"], one["bbox"], one.get("keypoints"), one.get("viewpoint"))
        for one in data.annotations
    ]
    names = [(data.names.category(one["name"]), data.our_points(one)) for one in data.categories]
    return {
        "source": str(data.source),
        "rendered": data.rendered,
        "images": len(data.images),
        "animals": len(data.annotations),
        "labels_sha256": hashlib.sha256(json.dumps([labels, names]).encode()).hexdigest(),
    }
