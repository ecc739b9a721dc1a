"""Training one model: from its data and settings to weights and a card."""

import hashlib
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

from synthgen.core.errors import UserError
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.labelled import ANY_SPECIES, Labelled
from synthgen.models.card import Card, ModelCard
from synthgen.models.device import agreed, process_count, rank
from synthgen.models.networks.build import build_network, inherit
from synthgen.models.networks.layers import Network
from synthgen.models.run import Run
from synthgen.models.settings import DEFAULT_EPOCHS, Settings, Task
from synthgen.models.training.calibration import assess
from synthgen.models.training.data.feature_bank import FeatureBank
from synthgen.models.training.data.samples import can_mirror, keypoints_in, photos_of, species_in
from synthgen.models.training.data.views import Views
from synthgen.models.training.hard_negatives import false_alarms
from synthgen.models.training.loop import Schedule, batch_of, fit
from synthgen.models.traits import traits_of

CROP_INPUT_PX = 252
LEARNING_RATE = 3e-3
# For going on from an earlier run.
FINE_TUNING_RATE_SHARE = 0.5
# When renders and photos are mixed, the share of the views that come from photos.
REAL_SHARE = 0.35
# With --minutes, the share of them that goes into scoring rendered validation images.
SCORING_SHARE = 0.06


@dataclass(frozen=True)
class Listener:
    """Hears how training goes."""

    progress: Callable[[str, float, str], None] = lambda task, done, note: None
    notice: Callable[[str], None] = lambda message: None


@dataclass(frozen=True)
class Lesson:
    """One model to train."""

    task: Task
    data: tuple[Labelled, ...]
    real: tuple[Labelled, ...]
    validation: Labelled | None
    settings: Settings
    seconds: float | None
    earlier: Run | None = None  # has a model for this task, to start from
    unlabelled: tuple[Path, ...] = ()


def describe_model(lesson: Lesson) -> ModelCard:
    """The card of the model before it is trained."""
    settings, datasets = lesson.settings, lesson.data + lesson.real
    old = lesson.earlier.models[lesson.task] if lesson.earlier else None
    model = old.model if old else settings.model if lesson.task == "detector" else "vit"
    species = species_in(datasets, old.categories if old else ())
    named = tuple(name for name in species if name != ANY_SPECIES)
    keypoints = old.keypoints if old else Skeleton((), ())
    keypoints = keypoints if lesson.task == "detector" else keypoints_in(datasets, keypoints)
    usual_px = traits_of(model).input_px if lesson.task == "detector" else CROP_INPUT_PX
    return ModelCard(
        task=lesson.task,
        model=model,
        backbone=old.backbone if old else settings.backbone if model == "vit" else "its own",
        input_px=settings.input_px or (old.input_px if old else usual_px),
        greyscale=settings.greyscale or bool(old and old.greyscale),
        categories=named if named and lesson.task != "detector" else species,
        keypoints=keypoints,
        mirrors=lesson.task != "pose" or can_mirror(keypoints),
        five_labels=old.five_labels if old else settings.five_labels and lesson.task == "viewpoint",
        synthetic_only=all(data.rendered for data in datasets) and (old is None or old.synthetic_only),
    )


def learn(lesson: Lesson, name: str, folder: Path, listener: Listener) -> tuple[ModelCard, Network]:
    """`folder` holds what a killed run resumes from, this lesson's part of it under `name`."""
    started, settings = time.monotonic(), lesson.settings
    card, network, views = _prepare(lesson, listener)
    validation = None
    if lesson.validation:
        validation = Views(photos_of(lesson.validation, card, 1), card, settings.seed + 1, listener.notice)
    pretrained = card.model == "vit" and not settings.scratch
    rate = LEARNING_RATE * (FINE_TUNING_RATE_SHARE if lesson.earlier else 1)
    rate *= 1 if pretrained else card.traits.scratch_rate_share
    scoring_s = lesson.seconds and SCORING_SHARE * lesson.seconds
    seconds = lesson.seconds and (1 - SCORING_SHARE) * lesson.seconds
    if lesson.earlier and (searching_share := card.traits.searching_share):
        listener.progress(lesson.task, 0.0, "finding false alarms")
        began, photos = time.monotonic(), [photo for photo, _ in views.subjects]
        views.dwell_on(false_alarms(lesson.earlier, photos, seconds and searching_share * seconds))
        seconds = seconds and seconds - min(time.monotonic() - began, searching_share * seconds)
    schedule = Schedule(
        seconds,
        settings.epochs or (None if settings.minutes else DEFAULT_EPOCHS),
        settings.batch,
        settings.learning_rate or rate,
        pretrained,
        settings.patience,
        settings.seed,
    )
    bank = _bank(network, views, folder, settings)
    prepared_s = time.monotonic() - started
    tally = fit(
        network,
        views,
        schedule,
        folder / f"{name}.checkpoint",
        bank,
        validation,
        lambda done, note: listener.progress(lesson.task, done, note),
    )
    started = time.monotonic()
    if lesson.validation and rank() == 0:
        listener.progress(lesson.task, 1.0, "scoring")
        run = Run(folder.parent, Card(models={lesson.task: card}), {lesson.task: network})
        threshold, scores = assess(run, lesson.task, lesson.validation, listener.notice, scoring_s, calibrate=True)
        card = card.model_copy(update={"threshold": threshold, "scores": scores})
    agreed(0)
    spent_s = prepared_s + tally.encoding_s + tally.learning_s + time.monotonic() - started
    seen = tally.steps * settings.batch * process_count()
    return card.model_copy(update={"minutes": round(spent_s / 60, 2), "samples_seen": seen}), network


def _prepare(lesson: Lesson, listener: Listener) -> tuple[ModelCard, Network, Views]:
    settings, card = lesson.settings, describe_model(lesson)
    torch.manual_seed(settings.seed)
    network = build_network(card, pretrained=not (settings.scratch or lesson.earlier))
    card = card.model_copy(update={"input_px": max(round(card.input_px / network.stride_px), 4) * network.stride_px})
    photos = []
    real_share = REAL_SHARE if lesson.data and lesson.real else float(bool(lesson.real))
    for datasets, share in ((lesson.data, 1 - real_share), (lesson.real, real_share)):
        for data in datasets:
            photos += photos_of(data, card, share * len(data.images) / sum(len(one.images) for one in datasets))
    views = Views(photos, card, settings.seed, listener.notice)
    if not len(views):
        raise UserError(
            f"The training images have no labels for the {lesson.task} model. Add some, or lower --holdout."
        )
    if lesson.earlier:
        inherit(network, lesson.earlier.network(lesson.task))
    if network.backbone:
        if not lesson.earlier and not settings.scratch:
            network.backbone.calibrate(batch_of(views, range(16))[0])
        network.backbone.unfreeze(10**6 if settings.scratch else settings.unfreeze)
    if lesson.task == "detector":
        card = card.model_copy(update={"animal_px": views.animal_px()})
        if card.traits.only_zooms and card.animal_px[1] > card.input_px / 2:
            raise UserError(
                f"--model {card.model} is for animals of up to about {card.input_px // 2} px, and these are typically "
                f"{card.animal_px[1]:.0f} px. Leave out --model."
            )
    return card, network, views


def _bank(network: Network, views: Views, folder: Path, settings: Settings) -> FeatureBank | None:
    """Each process keeps one bank at a time. The next task takes it over if it reads the same features."""
    if network.backbone is None or network.backbone.learns:
        return None
    key = hashlib.sha256((network.backbone.fingerprint() + views.fingerprint()).encode()).hexdigest()[:16]
    own = folder / f"features-{rank()}-{key}"
    for other in folder.glob(f"features-{rank()}-*"):
        if other != own:
            shutil.rmtree(other)
    most_bytes = min(settings.cache_gb * 1e9, shutil.disk_usage(folder).free / 2) / process_count()
    return FeatureBank(own, most_bytes)
