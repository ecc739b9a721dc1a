"""A trained run, ready to look at images."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.skeleton import VIEWPOINTS, Skeleton
from synthgen.dataset.labelled import ANY_SPECIES, Row
from synthgen.media.photos import read_photo
from synthgen.models.card import Card, ModelCard, read_card
from synthgen.models.device import device, mixed_precision
from synthgen.models.inference.search import levels_for, search
from synthgen.models.inference.warping import crop_from_image, greyed, moved, resized, warped
from synthgen.models.networks.build import load_network
from synthgen.models.networks.detectors.vit import DetectorNetwork
from synthgen.models.networks.layers import Network
from synthgen.models.networks.pose import peaks_of_twins
from synthgen.models.networks.viewpoint import FIVE_LABELS, MIRRORED_CLASSES, MIRRORED_LABELS

Picture = Pixels | Image.Image | Path | str

CROP_TASKS = ("pose", "viewpoint")
CROP_BATCH = 4
# Detections that are smaller, as in the labels, or that score under this share of the threshold, get only a box.
SMALLEST_POSED_PX, POSED_SHARE = 30, 0.5


def as_pixels(picture: Picture) -> Pixels:
    if isinstance(picture, str | Path):
        return read_photo(Path(picture))
    if isinstance(picture, Image.Image):
        return np.array(ImageOps.exif_transpose(picture).convert("RGB"))
    if picture.dtype != np.uint8 or picture.shape[2:] != (3,) or not picture.size:
        raise UserError(f"Expected RGB bytes (height, width, 3), found {picture.dtype} {picture.shape}.")
    return np.ascontiguousarray(picture)


class Run:
    """Each model is loaded when it is first needed. `card` and `networks` stand in for the folder during training."""

    def __init__(
        self,
        folder: Path | str,
        card: Card | None = None,
        networks: dict[str, Network] | None = None,
        device: str = "cpu",
    ) -> None:
        self.device = torch.device("cpu")
        self.folder = Path(folder)
        self.card = card or read_card(self.folder)
        self.models: dict[str, ModelCard] = {str(task): model for task, model in self.card.models.items()}
        self._networks = dict(networks or {})
        self._feature_keys: dict[str, tuple[Any, ...]] = {}

    @property
    def crop_tasks(self) -> tuple[str, ...]:
        return tuple(task for task in CROP_TASKS if task in self.models)

    @property
    def fingerprint(self) -> str:
        return self.card.model_dump_json()

    @property
    def threshold(self) -> float:
        """The score from which a detection is counted."""
        return self.models["detector"].threshold if "detector" in self.models else 0.5

    @property
    def categories(self) -> tuple[str, ...]:
        if not self.models:
            raise UserError(
                f"{self.folder} has no model that looks at pictures. Train a detector or pose model into it."
            )
        return (self.models.get("detector") or next(iter(self.models.values()))).categories

    @property
    def skeleton(self) -> Skeleton | None:
        return self.models["pose"].keypoints if "pose" in self.models else None

    def network(self, task: str) -> Network:
        if task not in self.models:
            mend = "Use --given-boxes, or train one" if task == "detector" else "Train one"
            raise UserError(f"{self.folder} has no {task} model. {mend} into it with --task {task}.")
        if task not in self._networks:
            self._networks[task] = load_network(self.folder, self.models[task])
        return self._networks[task]

    def only(self, task: str) -> "Run":
        """This run with just one of its models."""
        network = self.network(task)
        return Run(self.folder, Card.model_validate({"models": {task: self.models[task]}}), {task: network})

    def predict(
        self,
        picture: Picture,
        boxes_xywh: Sequence[Sequence[float]] | None = None,
        animal_px: float | None = None,
        min_score: float | None = None,
    ) -> list[Row]:
        """The animals in a picture, the surest first, or those in the given boxes, in their order.

        Each has `category`, `bbox` and `score`; with those models also `keypoints` (x, y and confidence for each
        name in `skeleton`), `viewpoint`, `viewpoint_score` and `viewpoint_chances`.
        `min_score` defaults to `threshold`.
        """
        image = as_pixels(picture)
        if boxes_xywh is None:
            animals = self._detect(image, animal_px, self.threshold if min_score is None else min_score)
            least = POSED_SHARE * self.threshold
            clear = [one for one in animals if one["score"] >= least and max(one["bbox"][2:]) >= SMALLEST_POSED_PX]
        else:
            species = self.categories[0] if len(self.categories) == 1 else ANY_SPECIES
            animals = clear = [{"category": species, "bbox": list(box), "score": 1.0} for box in boxes_xywh]
        for animal, details in zip(clear, self.describe([(image, one["bbox"]) for one in clear]), strict=True):
            animal |= details
        return animals

    def detect(self, picture: Picture, animal_px: float | None = None, min_score: float | None = None) -> Detections:
        """Boxes, species and scores, the surest first. `min_score` defaults to `threshold`."""
        rows = self._detect(as_pixels(picture), animal_px, self.threshold if min_score is None else min_score)
        species, scores = [row["category"] for row in rows], [row["score"] for row in rows]
        return Detections.of([row["bbox"] for row in rows], species=species, scores=scores)

    def predict_crops(self, image: Pixels, animals: Detections, tasks: Sequence[str] = CROP_TASKS) -> Detections:
        """The same animals, with the keypoints and viewpoints that the run finds in their boxes."""
        rows = self.describe([(image, box) for box in animals.boxes_xywh.tolist()], tasks)
        names = {"keypoints": "keypoints", "viewpoints": "viewpoint", "viewpoint_scores": "viewpoint_score"}
        names |= {"viewpoint_probabilities": "viewpoint_chances"}
        columns = {name: [row[key] for row in rows] for name, key in names.items() if rows and key in rows[0]}
        return animals.with_columns(**columns)

    @torch.no_grad()
    def describe(self, boxed: Sequence[tuple[Pixels, Sequence[float]]], tasks: Sequence[str] = CROP_TASKS) -> list[Row]:
        """The keypoints and viewpoint of the animal in each image's box (x, y, width, height)."""
        rows: list[Row] = [{} for _ in boxed]
        for first in range(0, len(boxed), CROP_BATCH):
            some, features = boxed[first : first + CROP_BATCH], {}
            corners = [np.array([x, y, x + width, y + height]) for _, (x, y, width, height) in some]
            for task in (task for task in tasks if task in self.models):
                card, network = self.models[task], self.network(task)
                transforms = [crop_from_image(box, card.input_px) for box in corners]
                with mixed_precision():
                    if (key := self._feature_key(task)) not in features:
                        crops = [
                            warped(image, one, card.input_px) for (image, _), one in zip(some, transforms, strict=True)
                        ]
                        crops += [crop[:, ::-1] for crop in crops] if card.mirrors else []
                        features[key] = network.encode(_tensor(crops, card))
                    outputs = network.answer(features[key])
                details = _poses(outputs[1], card, transforms) if task == "pose" else _viewpoints(outputs)
                for row, detail in zip(rows[first:], details, strict=False):
                    row |= detail
        return rows

    @torch.no_grad()
    def heat_map(self, picture: Picture) -> Floats:
        """How strongly the detector responds (H, W), from 0 to 1, at any of the zooms that it searches."""
        image, network, card = as_pixels(picture), self.network("detector"), self.models["detector"]
        size_px, heat = (image.shape[1], image.shape[0]), np.zeros(image.shape[:2], np.float32)
        if not isinstance(network, DetectorNetwork):
            for one in reversed(self._detect(image, None, 0)):  # these networks tell only their boxes
                x, y, width, height = np.round(one["bbox"]).astype(int).tolist()
                cv2.ellipse(
                    heat, (x + width // 2, y + height // 2), (width // 4, height // 4), 0, 0, 360, (one["score"],), -1
                )
            return heat
        for level in levels_for(size_px, card, network.stride_px, None):
            zoomed, level_heat = resized(image, *level.size_px), np.zeros(level.size_px[::-1], np.float32)
            for left, top, right, bottom in level.tiles():
                with mixed_precision():
                    tile_heat = network.heat(_tensor([zoomed[top:bottom, left:right]], card))[0].cpu().numpy()
                level_heat[top:bottom, left:right] = np.maximum(level_heat[top:bottom, left:right], tile_heat)
            heat = np.maximum(heat, cv2.resize(level_heat, size_px))
        return heat

    @torch.no_grad()
    def _detect(self, image: Pixels, animal_px: float | None, min_score: float) -> list[Row]:
        network, card = self.network("detector"), self.models["detector"]

        def find(tile: Pixels) -> tuple[Floats, Floats]:
            boxes, scores = network(_tensor([tile], card))
            return boxes[0].double().cpu().numpy(), scores[0].double().cpu().numpy()

        with mixed_precision():
            boxes, scores = search(image, find, card, network.stride_px, animal_px)
        animals: list[Row] = [
            {
                "category": card.categories[score.argmax()],
                "bbox": np.round([*box[:2], *(box[2:] - box[:2])], 2).tolist(),
                "score": round(float(score.max()), 4),
            }
            for box, score in zip(boxes, scores, strict=True)
        ]
        return [one for one in animals if one["score"] >= min_score]

    def _feature_key(self, task: str) -> tuple[Any, ...]:
        """Equal for models that read the same features, which are then computed once."""
        if task not in self._feature_keys:
            card, backbone = self.models[task], self.network(task).backbone
            self._feature_keys[task] = (
                card.input_px,
                card.greyscale,
                card.mirrors,
                backbone and backbone.fingerprint(),
            )
        return self._feature_keys[task]


def _tensor(images: Sequence[Pixels], card: ModelCard) -> Tensor:
    return torch.from_numpy(np.stack([greyed(image) if card.greyscale else image for image in images])).to(device())


def _poses(heat: Tensor, card: ModelCard, transforms: Sequence[Floats]) -> list[Row]:
    if card.mirrors:
        plain, mirrored = heat.chunk(2)
        heat = (plain + mirrored[:, card.keypoints.flip_order].flip(-1)) / 2
    rows = []
    found = peaks_of_twins(heat, card.input_px / heat.shape[-1], card.keypoints.flip_order)
    for points, transform in zip(found.cpu().numpy(), transforms, strict=True):
        placed = np.column_stack([moved(points[:, :2], np.linalg.inv(transform)), points[:, 2].clip(0.001, 1)])
        rows.append({"keypoints": placed.round(3).ravel().tolist()})
    return rows


def _viewpoints(outputs: Sequence[Tensor]) -> list[Row]:
    averaged = [
        ((output.chunk(2)[0] + output.chunk(2)[1][:, order]) / 2).double().cpu().numpy().round(4)
        for output, order in zip(outputs, (MIRRORED_CLASSES, MIRRORED_LABELS), strict=False)
    ]
    return [
        {"viewpoint": VIEWPOINTS[chances.argmax()], "viewpoint_score": float(chances.max())}
        | {"viewpoint_chances": chances.tolist()}
        | ({"viewpoint_labels": dict(zip(FIVE_LABELS, labels[0].tolist(), strict=True))} if labels else {})
        for chances, *labels in zip(*averaged, strict=True)
    ]
