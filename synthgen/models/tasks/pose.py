"""The pose model: where an animal's keypoints are."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.detections import Detections
from synthgen.dataset.labels import LabelledData
from synthgen.dataset.naming import no_match
from synthgen.models.card import ModelCard
from synthgen.models.inference.warping import moved
from synthgen.models.networks.pose import CUT_OFF, IN_CROP, UNLABELLED, PoseNetwork, likely_peaks, peaks_of_twins
from synthgen.models.networks.shared_backbone import backbone_of
from synthgen.models.run import Run
from synthgen.models.tasks.task import PICTURE_OPTIONS, CropTask
from synthgen.models.training.data.crops import Crop, crop_card, crop_sampling
from synthgen.models.training.data.outlines import within
from synthgen.models.training.data.samples import can_mirror
from synthgen.models.training.data.selection import Pictures, select_pictures
from synthgen.models.training.job import TrainingJob
from synthgen.models.training.pictures import train_on_pictures
from synthgen.models.training.pseudo_labels import MIN_CONFIDENCE, from_two_crops

LEAST_CONFIDENCE = 0.001  # 0 would say that the point is unknown
# Two crops agree on a point if they put it this near, as a share of the animal's length.
SAME_POINT_SHARE = 0.03
VISIBLE = 2  # as COCO flags a point


def _select(job: TrainingJob) -> Pictures:
    """Each source must share a keypoint with those before it."""
    pictures = select_pictures(job)
    owner = "the --init run" if job.init_model else None
    points = list(job.init_model.keypoints.names) if job.init_model else []
    for index, data in enumerate((*pictures.data, *pictures.real, *filter(None, [pictures.validation]))):
        theirs = [name for category in data.categories for name in data.our_points(category) if name]
        if owner and not (data.rendered and index < len(pictures.data)):
            if not set(theirs) & set(points):
                raise no_match("keypoint", data.source, theirs, owner, points)
            own = [name for name in dict.fromkeys(theirs) if name not in points]
            if own and data is not pictures.validation:
                job.callbacks.notice(f"These points of {data.source} get outputs of their own: {', '.join(own)}.")
        owner, points = owner or str(data.source), points + theirs
    return pictures


def _card(job: TrainingJob, datasets: Sequence[LabelledData], card: ModelCard) -> ModelCard:
    card = crop_card(datasets, card)
    return card.updated(mirrors=can_mirror(card.keypoints))


def _targets(crop: Crop, card: ModelCard) -> dict[str, np.ndarray]:
    labels, side_px = crop.photo.animals.keypoints[crop.row], card.input_px
    places_px = moved(labels[:, :2], crop.transform)
    inside = within(labels[:, :2], crop.edges) & within(places_px, np.array([0, 0, side_px, side_px]))
    states = np.where(labels[:, 2] > 0, np.where(inside, IN_CROP, CUT_OFF), UNLABELLED)
    keypoints = np.column_stack([places_px, states]).astype(np.float32)
    return {"keypoints": keypoints[card.keypoints.flip_order] if crop.mirrored else keypoints}


def _decode(
    animals: Detections,
    outputs: Sequence[Tensor],
    card: ModelCard,
    transforms: Sequence[Floats],
    picture_px: tuple[int, int],
) -> Detections:
    heat, twins = outputs[1], card.keypoints.flip_order
    if card.mirrors:
        unmirrored, mirrored = heat.chunk(2)
        heat = (unmirrored + mirrored[:, twins].flip(-1)) / 2
    cell_px = card.input_px / heat.shape[-1]
    return animals.with_columns(
        keypoints=_in_image(peaks_of_twins(heat, cell_px, twins), transforms),
        keypoint_peaks=_in_image(likely_peaks(heat, cell_px, twins), transforms),
    )


def _in_image(found: Tensor, transforms: Sequence[Floats]) -> Floats:
    """Points (B, ..., 3) with their confidences, from each crop's pixels to the image's."""
    points = found.cpu().numpy().astype(float)
    places_px = [moved(own[..., :2], np.linalg.inv(crop)) for own, crop in zip(points, transforms, strict=True)]
    return np.concatenate([places_px, points[..., 2:].clip(LEAST_CONFIDENCE, 1)], axis=-1).round(3)


def _pseudo_label(run: Run, image: Pixels, animals: Detections) -> Detections:
    first, second = from_two_crops(run, "pose", image, animals)
    points = np.stack([first.keypoints, second.keypoints])
    apart = np.linalg.norm(points[0, ..., :2] - points[1, ..., :2], axis=-1) / first.lengths_px[:, None]
    is_confident = (apart < SAME_POINT_SHARE) & (points[..., 2].min(axis=0) >= MIN_CONFIDENCE)
    keypoints = points.mean(axis=0)
    keypoints[..., 2] = VISIBLE
    return first.with_columns(keypoints=np.where(is_confident[..., None], keypoints, 0))


TASK = CropTask(
    name="pose",
    labels="keypoints",
    options=PICTURE_OPTIONS,
    time_share=1.0,
    network=lambda card, pretrained: PoseNetwork(backbone_of(card, pretrained), len(card.keypoints.names)),
    has_labels=lambda data: any(image.animals.has_pose.any() for image in data.images),
    select=_select,
    output_rows=lambda card: card.keypoints.names,
    card=_card,
    sampling=lambda photos, card: crop_sampling(photos, lambda photo: photo.animals.has_pose),
    targets=_targets,
    train=train_on_pictures,
    decode=_decode,
    scores=("pck05", "pck10"),
    pseudo_label=_pseudo_label,
)
