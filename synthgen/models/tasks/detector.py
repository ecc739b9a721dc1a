"""The detector: where the animals are, and of which species."""

from collections.abc import Sequence

from synthgen.core.errors import UserError
from synthgen.dataset.labels import LabelledData
from synthgen.evaluation.counting import COUNTING_SCORES
from synthgen.models.card import ModelCard
from synthgen.models.networks.detectors.survey import SurveyNetwork
from synthgen.models.networks.detectors.vit import DetectorNetwork, OneScoreNetwork
from synthgen.models.networks.layers import Network
from synthgen.models.networks.shared_backbone import backbone_of
from synthgen.models.picture_kinds import kinds_seen
from synthgen.models.tasks.task import PICTURE_OPTIONS, PictureTask
from synthgen.models.training.calibration import calibrate
from synthgen.models.training.data.exemplars import exemplars
from synthgen.models.training.data.scenes import animal_px, scene_sampling
from synthgen.models.training.data.selection import select_pictures
from synthgen.models.training.data.views import Views
from synthgen.models.training.hard_negatives import hard_negatives
from synthgen.models.training.job import TrainingJob
from synthgen.models.training.pictures import train_on_pictures
from synthgen.models.training.prototypes import fill_book
from synthgen.models.training.scouting import SCOUT_TIME_SHARE, train_scout
from synthgen.models.traits import traits_of


def _network(card: ModelCard, pretrained: bool) -> Network:
    if card.has_scout:
        return DetectorNetwork(
            backbone_of(card, pretrained), len(card.categories), len(card.known_species), card.prototypes
        )
    if card.model == "vit":
        return OneScoreNetwork(backbone_of(card, pretrained), len(card.categories))
    if card.model == "survey":
        return SurveyNetwork(len(card.categories))
    from synthgen.models.networks.detectors.yolo import UltralyticsNetwork  # an extra

    return UltralyticsNetwork(card.model, len(card.categories))


def _has_labels(data: LabelledData) -> bool:
    """Boxes or points, in an image where every animal has one."""
    return data.geometry != "none" and any(image.animals and not image.has_unmarked_animals for image in data.images)


def _card(job: TrainingJob, datasets: Sequence[LabelledData], card: ModelCard) -> ModelCard:
    if job.init_model:
        return card.updated(has_scout=card.model == "vit")
    model = job.settings.model
    backbone = card.backbone if model == "vit" else None
    threshold = (job.shipped_start or card).threshold
    card = card.updated(has_scout=model == "vit")
    return card.updated(model=model, backbone=backbone, input_px=traits_of(model).input_px, threshold=threshold)


def _prepare(job: TrainingJob, views: Views, network: Network) -> ModelCard:
    card = views.card.updated(animal_px=job.shipped_start.animal_px if job.shipped_start else animal_px(views))
    if card.traits.only_zooms and card.animal_px[1] > card.input_px / 2:
        raise UserError(
            f"--model {card.model} is for animals of up to about {card.input_px // 2} px, and these are typically "
            f"{card.animal_px[1]:.0f} px. Leave out --model."
        )
    if job.init and job.init_model and card.traits.searching_share:
        job.report(0.0, "finding false alarms")
        views.oversample(*hard_negatives(job.init, views.photos, card.traits.searching_share * job.seconds))
    if isinstance(network, DetectorNetwork):
        return card.updated(scout_recall=train_scout(job, network.scout, views))
    return card


def _preparing_share(job: TrainingJob, card: ModelCard) -> float:
    if card.has_scout:
        return SCOUT_TIME_SHARE
    return card.traits.searching_share if job.init_model else 0.0


def _finish(job: TrainingJob, card: ModelCard, network: Network, views: Views) -> ModelCard:
    if card.picture_kinds or not job.init_model:
        card = card.updated(picture_kinds=tuple(sorted({*card.picture_kinds, *kinds_seen(views.photos)})))
    if not isinstance(network, DetectorNetwork):
        return card
    job.report(1.0, "learning the species")
    return fill_book(network.species, card, exemplars(network, card, views.photos), job.start)


TASK = PictureTask(
    name="detector",
    labels="boxes or points",
    options=PICTURE_OPTIONS | {"model"},
    time_share=1.0,
    network=_network,
    has_labels=_has_labels,
    select=select_pictures,
    output_rows=lambda card: card.categories,
    card=_card,
    sampling=scene_sampling,
    prepare=_prepare,
    preparing_share=_preparing_share,
    finish=_finish,
    train=train_on_pictures,
    scores=("map50", "map", "centre_ap", "point_ap", *COUNTING_SCORES),
    calibrate=calibrate,
)
