"""Training views: augmented squares cut from photos, with their labels. View number n is always the same."""

import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.random import Generator
from pycocotools import mask as rle

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.errors import UserError
from synthgen.media.photos import UnreadablePhoto, read_labelled_photo
from synthgen.models.card import ModelCard
from synthgen.models.inference.warping import CROP_MARGIN, corners_of, greyed, moved, resized, view_from_image, warped
from synthgen.models.networks.pose import CUT_OFF, IN_CROP, UNLABELLED
from synthgen.models.training.data.augment import degraded, occluded
from synthgen.models.training.data.samples import Animal, FalseAlarm, Photo

View = dict[str, np.ndarray]

SMALLEST_ANIMAL_PX = 9
FALSE_ALARM_SHARE = 0.3
# A render's animal makes a useful crop from this size and visible share on.
CROP_ANIMAL_PX, CROP_VISIBLE = 48, 0.4
KEPT_PIXELS = 150_000_000  # of decoded photos


class Views:
    """Draws from `subjects`: photos for a detector, and animals in photos for the models that take crops."""

    def __init__(self, photos: Sequence[Photo], card: ModelCard, seed: int, warn: Callable[[str], None]) -> None:
        self.card, self.seed, self.warn = card, seed, warn
        self._alarms: Sequence[FalseAlarm] = ()
        self.subjects: list[tuple[Photo, Animal | None]]
        if card.task == "detector":
            self.subjects = [(photo, None) for photo in photos]
            weights = np.array([photo.weight for photo in photos])
        else:
            crops = _crop_subjects(photos, card.task)
            self.subjects, weights = list(crops), _crop_weights(crops)
        self.cumulative = np.cumsum(weights) / weights.sum() if self.subjects else weights
        pixels = np.median([np.prod(photo.size_px) for photo in photos]) if photos else 0
        worth = pixels // card.traits.pixels_per_view
        self.views_per_photo = int(np.clip(worth, 1, 8)) if card.task == "detector" else 1
        largest = max((photo.size_px[0] * photo.size_px[1] for photo in photos), default=1)
        self._pixels = lru_cache(maxsize=max(2, KEPT_PIXELS // largest))(read_labelled_photo)

    def __len__(self) -> int:
        return len(self.subjects)

    def dwell_on(self, alarms: Sequence[FalseAlarm]) -> None:
        """Centre a share of the views on these, the surest most often."""
        weights = np.array([alarm.score for alarm in alarms]) ** 4
        self._alarms, self._alarm_chances = alarms, weights / weights.sum()

    def __call__(self, number: int) -> View:
        choice = np.random.default_rng([self.seed, 0, number // self.views_per_photo])
        for _ in range(200):
            photo, animal = self.subjects[np.searchsorted(self.cumulative[:-1], choice.random())]
            middle_px = None
            if self._alarms and choice.random() < FALSE_ALARM_SHARE:
                alarm = self._alarms[choice.choice(len(self._alarms), p=self._alarm_chances)]
                photo, middle_px = alarm.photo, alarm.middle_px
            try:
                image = self._pixels(photo.path, photo.size_px)
            except UnreadablePhoto as error:
                self.warn(f"{error} It is left out.")
                continue
            rng = np.random.default_rng([self.seed, 1, number])
            if animal is None:
                view = _scene_view(image, photo, self.card, rng, middle_px)
            else:
                view = _crop(image, animal, self.card, rng)
            pixels = degraded(view["pixels"], rng) if rng.random() < self.card.traits.degraded_share else view["pixels"]
            return view | {"pixels": greyed(pixels) if self.card.greyscale else pixels}
        raise UserError(f"Hardly any of the training photos can be read, such as {photo.path}.")

    def fingerprint(self) -> str:
        """Equal for two tasks that get the same pictures."""
        card = self.card
        subjects = [(str(photo.path), animal and animal.box.tolist()) for photo, animal in self.subjects]
        facts = (self.seed, card.input_px, card.greyscale, card.mirrors, card.keypoints.names, subjects)
        return hashlib.sha256(repr(facts).encode() + self.cumulative.tobytes()).hexdigest()

    def animal_px(self) -> tuple[float, float, float]:
        """The small, typical and large animal in a detector's views."""
        rng = np.random.default_rng(self.seed)
        sizes = []
        for index in np.searchsorted(self.cumulative[:-1], rng.random(1000)):
            photo = self.subjects[index][0]
            if anchor := _anchor(photo, rng):
                sizes.append(anchor.size_px * _zoom(photo, anchor, self.card, rng))
        small, typical, large = np.percentile(sizes or self.card.animal_px, [2, 50, 98]).round(1).tolist()
        return small, typical, large


def _crop_subjects(photos: Sequence[Photo], task: str) -> list[tuple[Photo, Animal]]:
    def labelled(animal: Animal) -> bool:
        if task == "pose":
            return animal.keypoints is not None and bool(animal.keypoints[:, 2].any())
        return animal.from_above or not np.isnan(animal.azimuth_deg)

    crops = [(photo, animal) for photo in photos for animal in photo.animals if labelled(animal) and not animal.crowd]
    clear = [
        (photo, animal)
        for photo, animal in crops
        if not photo.rendered or (animal.size_px >= CROP_ANIMAL_PX and animal.visible_fraction >= CROP_VISIBLE)
    ]
    return clear if len(clear) >= min(200, len(crops) / 4) else crops


def _crop_weights(crops: Sequence[tuple[Photo, Animal]]) -> Floats:
    """Renders favour the animals that have the pixels to fill a crop. Each viewpoint is drawn equally often."""
    weights = np.array([min(animal.size_px / 200, 1) ** 2 if photo.rendered else 1 for photo, animal in crops], float)
    azimuths_deg = np.array([animal.azimuth_deg for _, animal in crops])
    classes = np.nan_to_num(np.round(azimuths_deg / 45) % 8, nan=8).astype(int)
    # Photos of one source have one weight, and the source keeps its share however many animals it has.
    sources = np.unique([(photo.weight, photo.rendered) for photo, _ in crops], axis=0, return_inverse=True)[1].ravel()
    for source in np.unique(sources):
        own = sources == source
        weights[own] /= np.bincount(classes[own], weights[own])[classes[own]]
        photos = {id(photo): photo.weight for (photo, _), is_own in zip(crops, own, strict=True) if is_own}
        weights[own] *= sum(photos.values()) / weights[own].sum()
    return weights


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _stretch(rng: Generator, most: float) -> Floats:
    """Zooms in x and y whose product is 1."""
    return np.sqrt(_log_uniform(rng, 1 / most, most)) ** np.array([1.0, -1.0])


def _anchor(photo: Photo, rng: Generator) -> Animal | None:
    """The animal that a view is made for. Large ones are fewer, so they are favoured."""
    weights = np.array([animal.size_px * animal.visible_fraction * (not animal.crowd) for animal in photo.animals])
    return photo.animals[rng.choice(len(weights), p=weights / weights.sum())] if weights.sum() else None


def _zoom(photo: Photo, anchor: Animal | None, card: ModelCard, rng: Generator) -> float:
    if card.traits.only_zooms:
        return _log_uniform(rng, *card.traits.only_zooms)
    side_px = card.input_px
    whole = 0.9 * side_px / min(photo.size_px)  # any less, and the backbone would be spent on padding
    if anchor is None:
        return _log_uniform(rng, *sorted((whole, 1.5)))
    most = min(2.0, 1.3 * side_px / anchor.size_px)
    least = min(max(0.5, 16 / anchor.size_px), most / 2.5)
    return max(_log_uniform(rng, least, most), whole)


def _outline(animal: Animal) -> Floats:
    """Points that cover the animal, so that its box stays tight when a view turns it or cuts it off."""
    if animal.mask is None:
        steps = np.linspace(animal.box[:2], animal.box[2:], 33)
        return np.stack(np.meshgrid(*steps.T), axis=-1).reshape(-1, 2)
    left, top, right, bottom = animal.box.astype(int)
    rows, columns = np.nonzero(rle.decode(animal.mask)[top:bottom, left:right])
    return np.column_stack([columns + left, rows + top]) + 0.5


def _bounds(points: Floats, grown_px: float = 0.0) -> Floats:
    x, y = points.T
    return np.array([x.min() - grown_px, y.min() - grown_px, x.max() + grown_px, y.max() + grown_px])


def _within(points: Floats, box: Floats) -> np.ndarray:
    x, y = points.T
    return (box[0] <= x) & (x <= box[2]) & (box[1] <= y) & (y <= box[3])


def _scene_view(image: Pixels, photo: Photo, card: ModelCard, rng: Generator, middle_px: Floats | None) -> View:
    side_px, anchor = card.input_px, _anchor(photo, rng)
    zoom = _zoom(photo, anchor, card, rng) * _stretch(rng, 1.25)
    half_px, size_px = side_px / 2 / zoom, np.array(photo.size_px)
    if middle_px is not None:
        centre_px = middle_px + rng.uniform(-0.5, 0.5, 2) * half_px
    elif anchor is None or rng.random() < card.traits.random_place_share:
        centre_px = rng.uniform(0, size_px)
    else:
        centre_px = (anchor.box[:2] + anchor.box[2:]) / 2 + rng.uniform(-0.7, 0.7, 2) * half_px
    centre_px = centre_px.clip(np.minimum(half_px, size_px - half_px), np.maximum(half_px, size_px - half_px))
    # Without a mask, a turned box is no longer tight.
    angle_rad = rng.normal(0, 0.08) if photo.rendered and rng.random() < 0.3 else 0.0
    if card.traits.turns_freely:
        angle_rad = rng.uniform(0, 2 * np.pi) if photo.rendered else np.pi / 2 * rng.integers(4)
    transform = view_from_image(centre_px, zoom, side_px, angle_rad, mirrored=rng.random() < 0.5)

    frame = np.array([0, 0, side_px, side_px])
    boxes, classes, ignored = [], [], []
    for animal in photo.animals:
        box, share = _bounds(moved(corners_of(animal.box), transform)), 1.0
        if (box[2:] <= 0).any() or (box[:2] >= side_px).any():
            continue
        if angle_rad or box.min() < 0 or box.max() > side_px:
            points = moved(_outline(animal), transform)
            inside = _within(points, frame)
            if not inside.any():
                continue
            share = inside.mean()
            box = (box if animal.mask is None else _bounds(points[inside], zoom.mean() / 2)).clip(0, side_px)
        sides = box[2:] - box[:2]
        scrap = share * animal.visible_fraction < 0.2 and sides.min() < 0.25 * side_px
        if animal.crowd or scrap or sides.max() < SMALLEST_ANIMAL_PX or sides.min() < 2:
            ignored.append(box)
        else:
            boxes.append(box)
            classes.append(animal.category)
    pixels = warped(image, transform, side_px)
    if boxes and rng.random() < card.traits.occluded_share:
        pixels = occluded(pixels, rng, 0.4 * np.median([max(box[2:] - box[:2]) for box in boxes]))
    return {
        "pixels": pixels,
        "boxes": np.array(boxes, np.float32).reshape(-1, 4),
        "classes": np.array(classes, np.int64),
        "ignored": np.array(ignored, np.float32).reshape(-1, 4),
    }


def _photo_edges(animal: Animal, card: ModelCard, size_px: Floats, rng: Generator) -> Floats:
    """Where a photographer might have ended the picture: round the head for a portrait, close by, or far off."""
    frame = np.array([0, 0, *size_px], dtype=float)
    names, points = card.keypoints.names, animal.keypoints
    kind = rng.random()
    if kind < 0.25 and points is not None and animal.size_px >= 100 and points[:, 2].any():
        known = [index for index in np.flatnonzero(points[:, 2]) if names[index] in ("skull", "nose", "neck_end")]
        focus_px = points[rng.choice(known if known and kind < 0.2 else np.flatnonzero(points[:, 2])), :2]
        reach_px = animal.size_px * rng.uniform(0.3, 0.75, 4)
        edges = np.concatenate([focus_px - reach_px[:2], focus_px + reach_px[2:]])
    elif kind < 0.6:
        edges = animal.box + animal.size_px * rng.uniform(0, 0.3, 4) * [-1, -1, 1, 1]
    else:
        return frame
    return edges.clip(0, np.tile(size_px, 2))


def _crop(image: Pixels, animal: Animal, card: ModelCard, rng: Generator) -> View:
    side_px, mirrored = card.input_px, card.mirrors and rng.random() < 0.5
    edges = _photo_edges(animal, card, np.array(image.shape[1::-1]), rng)
    outline = _outline(animal)
    outline = outline[inside] if (inside := _within(outline, edges)).any() else corners_of(animal.box)
    angle_rad = rng.normal(0, 0.2) if rng.random() < 0.5 else 0.0
    stretch = _stretch(rng, 1.55) if rng.random() < 0.6 else np.ones(2)
    turned = view_from_image(np.zeros(2), stretch, 0, angle_rad, mirrored)
    box = _bounds(moved(outline, turned), 0.5)
    longer_px = max(box[2:] - box[:2])
    middle = (box[:2] + box[2:]) / 2 + rng.normal(0, 0.03, 2) * longer_px
    zoom = side_px / (CROP_MARGIN * longer_px * _log_uniform(rng, 0.9, 1.25))
    transform = view_from_image(middle, zoom, side_px) @ turned

    pixels = warped(image, transform, side_px, edges)
    if rng.random() < 0.3:
        pixels = occluded(pixels, rng, 0.3 * side_px)
    if rng.random() < 0.1:  # as far animals are seen
        few_px = round(_log_uniform(rng, 0.15, 0.4) * side_px)
        pixels = resized(resized(pixels, few_px, few_px), side_px, side_px)
    keypoints = np.zeros((len(card.keypoints.names), 3), np.float32)
    if animal.keypoints is not None:
        keypoints[:, :2] = moved(animal.keypoints[:, :2], transform)
        inside = _within(animal.keypoints[:, :2], edges) & _within(keypoints[:, :2], np.array([0, 0, side_px, side_px]))
        keypoints[:, 2] = np.where(animal.keypoints[:, 2] > 0, np.where(inside, IN_CROP, CUT_OFF), UNLABELLED)
    return {
        "pixels": pixels,
        "keypoints": keypoints[card.keypoints.flip_order] if mirrored else keypoints,
        "view": np.array([-animal.azimuth_deg if mirrored else animal.azimuth_deg, animal.from_above], np.float32),
    }
