"""The behaviour model: what an animal does, from its track. It learns from a studio's motions, as a lifter does."""

from dataclasses import replace

import numpy as np
import torch

from synthgen.core.behaviours import BEHAVIOURS
from synthgen.core.errors import UserError
from synthgen.models.behaviour.network import BehaviourNetwork
from synthgen.models.behaviour.windows import Activities
from synthgen.models.card import ModelCard
from synthgen.models.lifting.pose_errors import PoseErrors
from synthgen.models.networks.layers import Batch, Network
from synthgen.models.tasks.task import COMMON_OPTIONS, Task
from synthgen.models.training.distributed import rank
from synthgen.models.training.job import TrainingJob
from synthgen.models.training.loop import Feed, fit
from synthgen.models.training.studios import WINDOWS_PER_IMAGE, Studios, pose_errors, select_studios

LEARNING_RATE = 6e-3
SCORED_WINDOWS = 500


def _select(job: TrainingJob) -> Studios:
    studios = select_studios(job)
    takes = [take for take in studios.takes if take.behaviour]
    shown = {take.behaviour for take in takes}
    if len(shown) < 2:
        raise UserError(
            f"{studios.datasets[0].folder} shows {next(iter(shown), 'no behaviour')} and nothing else, so there is "
            "nothing to tell apart. Name more clips in its herds, as `motions` does."
        )
    if lacking := [name for name in BEHAVIOURS if name not in shown]:
        job.callbacks.notice(f"No scene shows these behaviours, so the model will not name them: {', '.join(lacking)}.")
    return replace(studios, takes=takes)


def _train(job: TrainingJob, studios: Studios) -> tuple[ModelCard, Network]:
    errors, measured_s = pose_errors(job)
    activities, size = Activities.of(studios.takes), WINDOWS_PER_IMAGE * job.settings.batch
    torch.manual_seed(job.settings.seed)
    network = BehaviourNetwork().to(job.device)
    if job.init and job.init_model:
        network.load_state_dict(job.init.network(job.task).state_dict())

    def batch(step: int, learned: float) -> Batch:
        arrays = activities.windows(size, errors, np.random.default_rng([job.settings.seed, rank(), step]))
        features, behaviours = (torch.from_numpy(array).to(job.device) for array in arrays)
        return features, [{"behaviours": behaviours}]

    feed = Feed(len(activities.motions.joints), size, batch)
    schedule = job.schedule(job.seconds - measured_s, LEARNING_RATE)
    progress = fit(network, feed, schedule, job.folder.work / f"{job.task}.checkpoint", job.report)
    card = ModelCard(
        task=job.task,
        categories=tuple(sorted({take.species for take in studios.takes})),
        pose_errors=errors.summary(),
        minutes=round((measured_s + progress.learning_s) / 60, 2),
        samples_seen=feed.samples_in(progress.steps),
    )
    if held_out := [take for take in studios.held_out() if take.behaviour]:
        scores = {"behaviour": _accuracy(network, Activities.of(held_out), errors)}
        card = card.updated(scores=scores, scored_on=errors.held_out_description)
    return card, network


@torch.no_grad()
def _accuracy(network: Network, activities: Activities, errors: PoseErrors) -> float:
    features, behaviours = activities.windows(SCORED_WINDOWS, errors, np.random.default_rng(0))
    (scores,) = network(torch.from_numpy(features).to(network.device))
    return round(float((scores.argmax(dim=-1).cpu().numpy() == behaviours).mean()), 4)


TASK = Task(
    name="behaviour",
    options=COMMON_OPTIONS | {"leave_out"},
    time_share=0.15,
    network=lambda card, pretrained: BehaviourNetwork(),
    select=_select,
    train=_train,
    next_command="track RUN VIDEO -o DIR",
)
