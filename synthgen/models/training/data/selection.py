"""The pictures that one model learns from and is scored on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synthgen.core.detections import ANY_SPECIES
from synthgen.core.errors import UserError
from synthgen.core.spelling import normalise_name
from synthgen.dataset.labels import LabelledData
from synthgen.dataset.naming import no_match
from synthgen.models.settings import Settings
from synthgen.models.tasks.task import CropTask, picture_tasks
from synthgen.models.trained_on import content_hash, content_hashes, marks_of, without_pictures
from synthgen.models.training.data.sources import Splits, summary, with_renders_joined
from synthgen.models.training.job import NETWORK_SETTINGS, TrainingJob


@dataclass(frozen=True)
class Pictures:
    data: tuple[LabelledData, ...]
    real: tuple[LabelledData, ...]
    validation: LabelledData | None
    unlabelled: tuple[Path, ...]

    def summary(self) -> dict[str, Any]:
        return {
            "data": [summary(data) for data in self.data],
            "real": [summary(data) for data in self.real],
            "unlabelled": [
                {"source": str(path.parent), "photos": len(self.unlabelled)} for path in self.unlabelled[:1]
            ],
        }


def select_pictures(job: TrainingJob) -> Pictures:
    task = picture_tasks()[job.task]
    splits = job.sources.splits.where(task.has_labels)
    if not splits.training:
        names = ", ".join(str(data.source) for data in job.sources.splits.training)
        images = [image for data in job.sources.splits.training for image in data.images]
        if not isinstance(task, CropTask) and all(image.has_unmarked_animals for image in images):
            raise UserError(
                f"Every image of {names} may have animals without a box, which would be taught as background. "
                "If these are a review's labels, check whole photos in review.html (key C), and recount."
            )
        raise UserError(f"A {job.task} model needs labelled {task.labels}, and there are none in {names}.")
    _check_species(job, splits, may_be_unnamed=isinstance(task, CropTask))
    _refuse_other_network(job)
    validation = _unseen_validation(job, splits)
    if job.settings.patience and validation is None:
        raise UserError(f"--patience needs validation images with {task.labels}. Give some with --val.")
    return Pictures(splits.data, splits.real, validation, _unlabelled(job, splits, validation))


def _check_species(job: TrainingJob, splits: Splits, may_be_unnamed: bool) -> None:
    """Each source must share a species with those before it."""
    owner = "the --init run" if job.init_model else None
    species = [normalise_name(name) for name in job.init_model.categories] if job.init_model else []
    for index, data in enumerate((*splits.training, *splits.held_out[:1])):
        theirs = [data.names.category(category.name) for category in data.categories]
        is_meant = data.rendered and index < len(splits.data)  # renders of other species: their names are ours
        is_unnamed = may_be_unnamed and ANY_SPECIES in (*theirs, *species)
        if owner and not (is_meant or is_unnamed or set(theirs) & set(species)):
            raise no_match("category", data.source, theirs, owner, species)
        owner, species = owner or str(data.source), species + theirs


def _refuse_other_network(job: TrainingJob) -> None:
    for name in NETWORK_SETTINGS:
        if job.init_model and name in picture_tasks()[job.task].options:
            kept, option = getattr(job.init_model, name), f"--{name.replace('_', '-')}"
            if getattr(job.settings, name) not in (kept, Settings.model_fields[name].default):
                has = f"the {name} {kept}" if kept else f"no {name.replace('_', ' ')}"
                raise UserError(f"The --init run's {job.task} model has {has}. Leave out {option}, or --init.")


def _unseen_validation(job: TrainingJob, splits: Splits) -> LabelledData | None:
    """The first held-out data with pictures that neither this model nor the one before it learns from."""
    seen = marks_of(splits.training)
    if job.init_model:
        seen |= job.init_model.trained_on
    for data in with_renders_joined(splits.held_out):
        unseen = without_pictures(data, seen)
        if left_out := len(data.images) - len(unseen.images):
            job.callbacks.notice(
                f"{left_out} of the {len(data.images)} held-out images of {data.source} are left out of the scores: "
                "the same pictures are trained on, here or in the --init run."
            )
        if picture_tasks()[job.task].has_labels(unseen):
            return unseen
    return None


def _unlabelled(job: TrainingJob, splits: Splits, validation: LabelledData | None) -> tuple[Path, ...]:
    """Those that the model will be scored on are left out."""
    if job.sources.unlabelled is None:
        return ()
    scored = content_hashes(image.path for image in validation.images) if validation else frozenset()
    sizes = {image.path.stat().st_size for image in validation.images if image.path.exists()} if validation else set()
    photos = tuple(
        path
        for path in job.sources.unlabelled_photos
        if path.stat().st_size not in sizes or content_hash(path) not in scored  # a large folder is not read whole
    )
    if not photos:
        raise UserError(f"{job.sources.unlabelled} holds no photos, or only those for validation.")
    if not ("detector" in job.settings.tasks or job.run_with("detector")):
        raise UserError("--unlabelled needs a detector to find the animals. Train one too, or give one with --init.")
    if not (splits.data or job.init_model):
        raise UserError("--unlabelled needs a model to start from. Give DATA with labels for each task, or --init.")
    return photos
