"""Training a model that looks at pictures: renders first, pseudo-labels, and its scores before and after."""

import time
from dataclasses import replace

import torch

from synthgen.core.errors import UserError
from synthgen.models.card import ModelCard
from synthgen.models.networks.backbone import OwnBackbone
from synthgen.models.networks.build import build_network, inherit
from synthgen.models.networks.layers import Network
from synthgen.models.run import Run
from synthgen.models.tasks.task import picture_tasks
from synthgen.models.trained_on import picture_marks
from synthgen.models.training.data.feeds import view_feed
from synthgen.models.training.data.samples import Photo, photos_of, species_in
from synthgen.models.training.data.selection import Pictures
from synthgen.models.training.data.views import Views
from synthgen.models.training.distributed import is_main_process
from synthgen.models.training.job import TrainingJob
from synthgen.models.training.loop import fit
from synthgen.models.training.pseudo_labels import pseudo_labelled
from synthgen.models.training.run_folder import RunFolder
from synthgen.models.training.validation import task_scores, validate

LEARNING_RATE = 3e-3
# When renders and photos are mixed, the share of the views that come from photos.
REAL_SHARE = 0.35
# Of a task's time: with photos and no --init, what goes into DATA alone, which gives the score "before".
FIRST_STAGE_SHARE = 0.4
# Of what is then left: what goes into labelling unlabelled photos, and of the rest, into scoring renders.
LABELLING_SHARE, SCORING_SHARE = 0.3, 0.06
MIN_VIEW_CELLS = 4
CALIBRATION_VIEWS = 16


def train_on_pictures(job: TrainingJob, pictures: Pictures, stage: str = "") -> tuple[ModelCard, Network]:
    task, validation, notice = picture_tasks()[job.task], pictures.validation, job.callbacks.notice
    has_photos = validation is not None and not validation.rendered
    scores_before, earlier_minutes, finder = None, 0.0, job.run_with("detector")
    if pictures.data and not job.init_model and (pictures.unlabelled or (has_photos and pictures.real)):
        first = _first_stage(job, pictures)
        job = replace(job.shortened(1 - FIRST_STAGE_SHARE), init=first)
        earlier_minutes = first.models[job.task].minutes
        scores_before = first.models[job.task].scores if has_photos else None
    elif validation and has_photos and job.init and job.init_model and is_main_process():
        job.report(0.0, "scoring the --init run")
        scores_before = task_scores(job.init_model, validate(job.init.only(job.task), validation, notice))
    started = time.monotonic()
    if pictures.unlabelled and job.init:
        labelled = pseudo_labelled(job.shortened(LABELLING_SHARE), job.init, finder or job.init, pictures.unlabelled)
        job, pictures = job.shortened(1 - LABELLING_SHARE), replace(pictures, real=(*pictures.real, labelled))

    card, network = _untrained(job, pictures)
    views = Views(task.sampling(_weighted_photos(pictures, card), card), card, job.settings.seed, notice)
    if not views:
        raise UserError(f"The training images have no labels for the {job.task} model. Add some, or lower --holdout.")
    _prepare_backbone(job, network, views)
    card = task.prepare(job, views, network)
    validation_views = None
    if validation and job.settings.patience:
        validation_views = Views(task.sampling(photos_of(validation, card, 1), card), card, views.seed + 1, notice)
    feed = view_feed(job, network, views, validation_views)
    learning_share = 1 - SCORING_SHARE - task.preparing_share(job, card)
    schedule = job.schedule(learning_share * job.seconds, _usual_rate(job, card, network))
    spent_s = time.monotonic() - started
    progress = fit(network, feed, schedule, job.folder.work / f"{job.task}{stage}.checkpoint", job.report)

    started = time.monotonic()
    card = task.finish(job, card, network, views)
    if validation and is_main_process():
        job.report(1.0, "scoring")
        held_out = validate(
            Run.in_memory(job.folder.path, card, network), validation, notice, SCORING_SHARE * job.seconds
        )
        card = task.calibrate(job, card.updated(scores=task_scores(card, held_out)), held_out)
        card = card.updated(scored_on=f"held-out photos of {validation.source}" if has_photos else "held-out renders")
    marks = [picture_marks(photo.path, photo.size_px, photo.rendered) for photo in views.photos]
    spent_s += progress.encoding_s + progress.learning_s + time.monotonic() - started
    return card.updated(
        minutes=round(earlier_minutes + spent_s / 60, 2),
        samples_seen=feed.samples_in(progress.steps),
        scores_before=scores_before,
        trained_on=card.trained_on.union(*marks),
    ), network


def _first_stage(job: TrainingJob, pictures: Pictures) -> Run:
    """A run of its own inside the work folder, which the second stage goes on from."""
    stage = "-before"
    folder = RunFolder(job.folder.work / f"{job.task}{stage}")
    if not folder.has_whole(job.task):
        alone = replace(pictures, real=(), unlabelled=())
        folder.add(*train_on_pictures(job.shortened(FIRST_STAGE_SHARE), alone, stage))
    return Run(folder.path, job.device)


def _untrained(job: TrainingJob, pictures: Pictures) -> tuple[ModelCard, Network]:
    settings, datasets = job.settings, pictures.data + pictures.real
    old = job.init_model or ModelCard(task=job.task, categories=(), backbone=settings.backbone, synthetic_only=True)
    card = old.updated(
        categories=species_in(datasets, old.categories),
        greyscale=settings.greyscale or old.greyscale,
        synthetic_only=old.synthetic_only and all(data.rendered for data in datasets),
        scores={},
        scored_on=None,
    )
    task, start = picture_tasks()[job.task], job.start
    card = task.card(job, datasets, card)
    # A backbone that an earlier model holds as its own may have learned.
    is_pretrained = old.shares_backbone if job.init_model else not settings.scratch
    if card.backbone:
        card = card.updated(shares_backbone=is_pretrained and not (settings.unfreeze or settings.scratch))
    torch.manual_seed(settings.seed)
    network = build_network(card, is_pretrained).to(job.device)
    if start:
        inherit(network, start.network(job.task), task.output_rows(card), task.output_rows(start.models[job.task]))
    cells = max(round((settings.input_px or card.input_px) / network.stride_px), MIN_VIEW_CELLS)
    return card.updated(input_px=cells * network.stride_px), network


def _weighted_photos(pictures: Pictures, card: ModelCard) -> list[Photo]:
    photos = []
    for datasets, share in ((pictures.data, 1 - REAL_SHARE), (pictures.real, REAL_SHARE)):
        for data in datasets:
            photos += photos_of(data, card, share * len(data.images) / sum(len(other.images) for other in datasets))
    return photos


def _prepare_backbone(job: TrainingJob, network: Network, views: Views) -> None:
    if network.backbone is None:
        return
    if job.settings.scratch:
        network.backbone.requires_grad_(True)
        return
    if not (job.init_model or job.shipped_start):
        pixels = torch.stack([torch.from_numpy(views[number]["pixels"]) for number in range(CALIBRATION_VIEWS)])
        network.backbone.calibrate(pixels.to(job.device))
    if isinstance(network.backbone, OwnBackbone):
        network.backbone.unfreeze(job.settings.unfreeze)


def _usual_rate(job: TrainingJob, card: ModelCard, network: Network) -> float:
    rate = job.rate_share * LEARNING_RATE
    return rate if network.backbone and not job.settings.scratch else card.traits.scratch_rate_share * rate
