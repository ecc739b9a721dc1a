"""Views as the training loop takes them: through a bank of features if the backbone is frozen, or else as pixels."""

import shutil
from collections.abc import Iterator

import numpy as np
import torch

from synthgen.core.files import fingerprint
from synthgen.models.device import mixed_precision
from synthgen.models.networks.backbone import Backbone
from synthgen.models.networks.layers import Batch, Network
from synthgen.models.training.data.feature_bank import FeatureBank
from synthgen.models.training.data.loader import ViewLoader
from synthgen.models.training.data.views import Views
from synthgen.models.training.distributed import process_count, rank
from synthgen.models.training.job import TrainingJob
from synthgen.models.training.loop import Feed

ENCODING_BATCH = 8
CPU_ENCODING_BATCH = 2  # larger ones outgrow its caches, and are slower
MAX_VALIDATION_VIEWS, VALIDATION_EPOCHS = 128, 4


def view_feed(job: TrainingJob, network: Network, views: Views, validation_views: Views | None) -> Feed:
    size, seed, device = job.settings.batch, job.settings.seed, job.device
    bank = _bank(job, network.backbone, views) if network.backbone and not network.backbone.learns else None
    loader = ViewLoader(views, size, device)

    def batch(step: int, learned: float) -> Batch:
        return bank.draw(size, np.random.default_rng([seed, step]), device) if bank else loader(step * size)

    def validation() -> Iterator[Batch]:
        if validation_views:
            count = min(MAX_VALIDATION_VIEWS, VALIDATION_EPOCHS * len(validation_views))
            yield from map(ViewLoader(validation_views, ENCODING_BATCH, device, 0), range(0, count, ENCODING_BATCH))

    return Feed(len(views), size, batch, bank, validation if validation_views else None)


def _bank(job: TrainingJob, backbone: Backbone, views: Views) -> FeatureBank:
    """Each process keeps one bank at a time. The next task takes it over if it reads the same features."""
    work, loader = job.folder.work, ViewLoader(views, ENCODING_BATCH, job.device)
    own = work / f"features-{rank()}-{fingerprint(backbone.fingerprint(), views.fingerprint())[:16]}"
    for other in work.glob(f"features-{rank()}-*"):
        if other != own:
            shutil.rmtree(other)

    @torch.no_grad()
    def encode(first: int) -> Batch:
        pixels, targets = loader(first)
        parts = pixels.split(CPU_ENCODING_BATCH if job.device.type == "cpu" else ENCODING_BATCH)
        with mixed_precision(job.device):
            return torch.cat([backbone(part) for part in parts]), targets

    max_bytes = min(job.settings.cache_gb * 1e9, shutil.disk_usage(work).free / 2) / process_count()
    return FeatureBank(own, max_bytes, encode)
