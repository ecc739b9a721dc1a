"""A trained run, ready to look at images."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from PIL import Image, ImageOps

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.detections import ANY_SPECIES, MIN_POSED_PX, AnimalDict, Detections
from synthgen.core.errors import UserError
from synthgen.core.files import fingerprint
from synthgen.core.skeleton import Skeleton
from synthgen.media.metadata import Capture, read_capture
from synthgen.media.photos import read_photo
from synthgen.models.card import ModelCard, read_card, weights_file
from synthgen.models.device import mixed_precision, resolve_device
from synthgen.models.inference.detect import as_batch, detect, heat_map
from synthgen.models.inference.naming import narrowed
from synthgen.models.inference.outlines import fitted_to_masks, parted
from synthgen.models.inference.scale import Hints
from synthgen.models.inference.warping import crop_from_image, is_colourless, warped
from synthgen.models.networks.build import load_network
from synthgen.models.networks.layers import Network
from synthgen.models.shipped import run_folder
from synthgen.models.tasks.task import crop_tasks, picture_tasks

Picture = Pixels | Image.Image | Path | str

CROP_BATCH = 4
# Detections that score under this share of the threshold get only a box.
POSED_SHARE = 0.5
# Those that reach this share are looked for again in the next frame.
FOLLOWED_SHARE = 0.6
FRAMES_PER_FULL_SEARCH = 10


def as_pixels(picture: Picture) -> Pixels:
    if isinstance(picture, str | Path):
        return read_photo(Path(picture))
    if isinstance(picture, Image.Image):
        return np.array(ImageOps.exif_transpose(picture).convert("RGB"))
    if picture.dtype != np.uint8 or picture.shape[2:] != (3,) or not picture.size:
        raise UserError(f"Expected RGB bytes (height, width, 3), found {picture.dtype} {picture.shape}.")
    return np.ascontiguousarray(picture)


def _capture_of(picture: Picture) -> Capture:
    return read_capture(Path(picture)) if isinstance(picture, str | Path) else Capture()


class Run:
    """The models in a folder that `train` wrote. Each is loaded when it is first needed.

    `folder` may be the word quadruped. `device` is auto, cpu, cuda, cuda:N or mps. `species` are those that live at
    the site, as a list or with commas: any other animal is then counted as `animal`.
    """

    site_species: tuple[str, ...] = ()

    def __init__(
        self, folder: Path | str, device: str | torch.device = "auto", species: str | Sequence[str] = ()
    ) -> None:
        folder = run_folder(folder)
        self._hold(folder, read_card(folder).models, {}, resolve_device(device))
        if species:
            self.models["detector"] = narrowed(self._card("detector"), species)
            self.site_species = self.categories

    @classmethod
    def in_memory(cls, folder: Path, model: ModelCard, network: Network) -> Self:
        """One model that is not yet saved."""
        run = cls.__new__(cls)
        run._hold(folder, {model.task: model}, {model.task: network}, network.device)
        return run

    def _hold(
        self, folder: Path, models: dict[str, ModelCard], networks: dict[str, Network], device: torch.device
    ) -> None:
        self.folder, self.models, self.device = folder, models, device
        self._networks = networks
        self._feature_keys: dict[str, tuple[Any, ...]] = {}

    @property
    def fingerprint(self) -> str:
        """Changes when any model does, in its weights or in its card."""
        parts: list[Path | str] = []
        for task, model in sorted(self.models.items()):
            parts.append(model.model_dump_json(exclude_unset=True, exclude={"request"}))
            if model.weights_sha256 is None and weights_file(self.folder, task).is_file():
                parts.append(weights_file(self.folder, task))
        return fingerprint(*parts)

    @property
    def picture_models(self) -> dict[str, ModelCard]:
        """The models that look at pictures, which a lifter does not."""
        return {task: self.models[task] for task in picture_tasks() if task in self.models}

    @property
    def crop_tasks(self) -> tuple[str, ...]:
        """Those of its models that say more about an animal in a box, unasked."""
        return tuple(name for name, task in crop_tasks().items() if name in self.models and task.is_predicted_unasked)

    @property
    def threshold(self) -> float:
        """The score from which a detection is counted."""
        return self.models["detector"].threshold if "detector" in self.models else 0.5

    @property
    def categories(self) -> tuple[str, ...]:
        if not self.picture_models:
            raise UserError(
                f"{self.folder} has no model that looks at pictures. Train a detector or pose model into it."
            )
        return next(iter(self.picture_models.values())).categories

    @property
    def result_categories(self) -> tuple[str, ...]:
        """`categories`, and `animal` if its detector may be in doubt."""
        may_doubt = "detector" in self.models and len(self.models["detector"].known_species) > 1
        return tuple(dict.fromkeys((*self.categories, ANY_SPECIES))) if may_doubt else self.categories

    @property
    def skeleton(self) -> Skeleton | None:
        return self.models["pose"].keypoints if "pose" in self.models else None

    def _card(self, task: str) -> ModelCard:
        if task not in self.models:
            mend = "Use --given-boxes, or train one" if task == "detector" else "Train one"
            raise UserError(f"{self.folder} has no {task} model. {mend} into it with --task {task}.")
        return self.models[task]

    def network(self, task: str) -> Network:
        card = self._card(task)
        if task not in self._networks:
            self._networks[task] = load_network(self.folder, card).to(self.device)
        return self._networks[task]

    def only(self, task: str) -> Self:
        """This run with just one of its models."""
        self.network(task)
        run = copy(self)
        run.models = {task: self.models[task]}
        return run

    def predict(
        self,
        picture: Picture,
        boxes_xywh: Sequence[Sequence[float]] | None = None,
        animal_px: float | None = None,
        min_score: float | None = None,
    ) -> list[AnimalDict]:
        """The animals in a picture, the most confident first, or those in the given boxes, in their order.

        Each has `category`, `bbox` and `score`; with those models also `keypoints` (x, y and confidence for each
        name in `skeleton`), `viewpoint`, `viewpoint_score`, `viewpoint_chances` and `azimuth_deg`.
        `min_score` defaults to `threshold`.
        """
        image = as_pixels(picture)
        if boxes_xywh is None:
            found = self.detect(image, animal_px, min_score, capture=_capture_of(picture))
            return self.predict_clear_crops(image, found).to_dicts()
        species = self.categories[0] if len(self.categories) == 1 else ANY_SPECIES
        return self.predict_crops(image, Detections.of(boxes_xywh, species=species)).to_dicts()

    def detect(
        self,
        picture: Picture,
        animal_px: float | None = None,
        min_score: float | None = None,
        capture: Capture | None = None,
        before: Detections | None = None,
    ) -> Detections:
        """Boxes, species and scores, the most confident first. `min_score` defaults to `threshold`.

        `capture` tells the flying height. It is read from a picture that is given as a path.
        `before` is what a video's frame before gave.
        """
        image, before = as_pixels(picture), before or Detections.of()
        followed = before[before.scores >= FOLLOWED_SHARE * self.threshold]
        hints = Hints(animal_px, capture or _capture_of(picture), followed.corners_px, is_colourless(image))
        found = detect(image, self.network("detector"), self.models["detector"], hints)
        return found[found.scores >= (self.threshold if min_score is None else min_score)]

    def detect_in_frames(
        self, frames: Iterable[Pixels], animal_px: float | None = None
    ) -> Iterator[tuple[Pixels, Detections]]:
        """Each frame of a video with its detections, down to low scores. The frame before guides the search."""
        found = None
        for index, pixels in enumerate(frames):
            found = self.detect(pixels, animal_px, 0, before=found if index % FRAMES_PER_FULL_SEARCH else None)
            yield pixels, found

    def outline(self, image: Pixels, found: Detections) -> Detections:
        """The same, with masks that do not overlap, and boxes that are fitted to those. Doubtful ones get none."""
        is_likely = found.scores >= POSED_SHARE * self.threshold
        outlined = parted(self.predict_crops(image, found[is_likely], ["mask"]))
        return found.with_rows(is_likely, fitted_to_masks(outlined)).surest_first()

    def predict_clear_crops(self, image: Pixels, animals: Detections, tasks: Sequence[str] | None = None) -> Detections:
        """As `predict_crops`, but detections that are too small or too doubtful keep only their box."""
        is_clear = (animals.scores >= POSED_SHARE * self.threshold) & (animals.lengths_px >= MIN_POSED_PX)
        return animals.with_rows(is_clear, self.predict_crops(image, animals[is_clear], tasks))

    def predict_crops(self, image: Pixels, animals: Detections, tasks: Sequence[str] | None = None) -> Detections:
        """The same animals, with the keypoints, viewpoints or masks that the run finds in their boxes.

        `tasks` defaults to `crop_tasks`. Those that the run lacks are passed over.
        """
        wanted = self.crop_tasks if tasks is None else tasks
        chosen = [task for task in crop_tasks() if task in wanted and task in self.models]
        if not (chosen and len(animals)):
            return animals
        batches = (animals[first : first + CROP_BATCH] for first in range(0, len(animals), CROP_BATCH))
        return Detections.concatenate([self._predict_batch(image, batch, chosen) for batch in batches])

    def heat_map(self, picture: Picture) -> Floats:
        """How strongly the detector responds (H, W), from 0 to 1, at any zoom. It reads every pixel, slowly."""
        return heat_map(as_pixels(picture), self.network("detector"), self.models["detector"])

    @torch.no_grad()
    def _predict_batch(self, image: Pixels, animals: Detections, tasks: Sequence[str]) -> Detections:
        features = {}
        for task in tasks:
            card, network, key = self.models[task], self.network(task), self._feature_key(task)
            backbone = network.backbone
            assert backbone
            transforms = [crop_from_image(box, card.input_px) for box in animals.corners_px]
            with mixed_precision(self.device):
                if key not in features:
                    crops = [warped(image, transform, card.input_px) for transform in transforms]
                    if card.mirrors:
                        crops += [crop[:, ::-1] for crop in crops]
                    features[key] = backbone.raw_features(as_batch(crops, card, self.device))
                outputs = network.decode(backbone.standardised(features[key]))
            animals = crop_tasks()[task].decode(animals, outputs, card, transforms, (image.shape[1], image.shape[0]))
        return animals

    def _feature_key(self, task: str) -> tuple[Any, ...]:
        """Equal for models that read the same features, which are then computed once."""
        if task not in self._feature_keys:
            card, backbone = self.models[task], self.network(task).backbone
            weights = backbone.raw_fingerprint() if backbone else None
            self._feature_keys[task] = card.input_px, card.greyscale, card.mirrors, weights
        return self._feature_keys[task]
