"""The detector: where the animals are, and of which species."""

from collections.abc import Sequence

from synthgen.core.errors import UserError
from synthgen.dataset.labels import LabelledData
from synthgen.evaluation.counting import COUNTING_SCORES, best_threshold, cross_validated_counting_scores
from synthgen.evaluation.matching import Comparison
from synthgen.models.card import ModelCard
from synthgen.models.networks.detectors.survey import SurveyNetwork
from synthgen.models.networks.detectors.vit import DetectorNetwork, PyramidNetwork
from synthgen.models.networks.layers import Network
from synthgen.models.networks.shared_backbone import backbone_of
from synthgen.models.tasks.task import PICTURE_OPTIONS, PictureTask
from synthgen.models.trained_on import content_hashes
from synthgen.models.training.data.scenes import animal_px, scene_sampling
from synthgen.models.training.data.selection import select_pictures
from synthgen.models.training.data.views import Views
from synthgen.models.training.hard_negatives import hard_negatives
from synthgen.models.training.job import TrainingJob
from synthgen.models.training.pictures import train_on_pictures
from synthgen.models.training.scouting import train_scout
from synthgen.models.traits import traits_of


def _network(card: ModelCard, pretrained: bool) -> Network:
    if card.has_scout:
        return DetectorNetwork(backbone_of(card, pretrained), len(card.categories))
    if card.model == "vit":
        return PyramidNetwork(backbone_of(card, pretrained), len(card.categories), len(card.categories))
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
    card = card.updated(has_scout=model == "vit")
    return card.updated(model=model, backbone=backbone, input_px=traits_of(model).input_px, threshold=card.threshold)


def _prepare(job: TrainingJob, views: Views, network: Network) -> ModelCard:
    card = views.card.updated(animal_px=animal_px(views))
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


def _calibrate(card: ModelCard, comparison: Comparison) -> ModelCard:
    """These images choose the threshold, so each is counted at one that the others chose."""
    ranking = {name: value for name, value in card.scores.items() if name not in COUNTING_SCORES}
    threshold = best_threshold(comparison)
    if threshold is None:
        return card
    return card.updated(
        threshold=threshold,
        scores=ranking | cross_validated_counting_scores(comparison),
        calibrated_on=content_hashes(image.path for image in comparison.data.images),
    )


TASK = PictureTask(
    name="detector",
    labels="boxes or points",
    options=PICTURE_OPTIONS | {"model"},
    time_share=1.0,
    network=_network,
    has_labels=_has_labels,
    select=select_pictures,
    card=_card,
    sampling=scene_sampling,
    prepare=_prepare,
    train=train_on_pictures,
    scores=("map50", "map", "centre_ap", "point_ap", *COUNTING_SCORES),
    calibrate=_calibrate,
)
