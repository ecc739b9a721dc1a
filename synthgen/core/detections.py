"""The animals in one picture, whether a model found them or someone labelled them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NotRequired, Self, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from synthgen.core.arrays import Bools, Floats, Ints

Names = NDArray[np.str_]

# The species of an animal whose species is not known. It matches any other.
ANY_SPECIES = "animal"
# An animal whose box is shorter than this has no usable pose or viewpoint, in labels and in predictions alike.
MIN_POSED_PX = 30
# How many places are kept for each keypoint, among which its track can choose.
PEAKS = 3

# Each column's type, the shape of a row, and what stands for "not known". 0 in a shape is a length that varies.
COLUMNS: dict[str, tuple[type, tuple[int, ...], Any]] = {
    "boxes_xywh": (float, (4,), np.nan),
    "species": (str, (), ANY_SPECIES),
    "scores": (float, (), 1.0),
    "animal_scores": (float, (), np.nan),
    "species_scores": (float, (), np.nan),
    "box_scores": (float, (), np.nan),
    "keypoints": (float, (0, 3), 0.0),
    "keypoint_peaks": (float, (0, PEAKS, 3), 0.0),
    "viewpoints": (str, (), ""),
    "viewpoint_scores": (float, (), np.nan),
    "viewpoint_probabilities": (float, (0,), np.nan),
    "azimuths_deg": (float, (), np.nan),
    "track_ids": (int, (), 0),
    "appearances": (float, (0,), np.nan),
    "behaviours": (str, (), ""),
    "behaviour_scores": (float, (), np.nan),
    "is_crowd": (bool, (), False),
    "masks": (object, (), None),
    "attributes": (object, (), None),
}


class AnimalDict(TypedDict):
    """One row of `Detections` in plain Python, as users' programs get it."""

    category: str
    bbox: list[float]  # x, y, width, height
    score: float
    animal_score: NotRequired[float]
    species_score: NotRequired[float]
    box_score: NotRequired[float]
    keypoints: NotRequired[list[float]]  # x, y and confidence for each of the run's points
    viewpoint: NotRequired[str]
    viewpoint_score: NotRequired[float]
    viewpoint_chances: NotRequired[list[float]]
    viewpoint_labels: NotRequired[dict[str, float]]  # from a five-label model
    azimuth_deg: NotRequired[float]
    track_id: NotRequired[int]
    filled: NotRequired[bool]  # the box bridges a gap in a track
    behaviour: NotRequired[str]
    behaviour_score: NotRequired[float]


@dataclass(frozen=True, eq=False)
class Detections:
    """A row for each animal. Make them with `Detections.of`, and take rows as from an array: `found[found.scores > t]`.

    Every column is always there, so that code need not ask which models made them.
    """

    boxes_xywh: Floats  # (N, 4) in pixels; pixel (0, 0) covers [0, 1) x [0, 1)
    species: Names  # (N,)
    scores: Floats  # (N,); 1 for labels, and 0 for a box that only bridges a gap in a track
    animal_scores: Floats  # (N,) the probability that there is an animal, or NaN
    species_scores: Floats  # (N,) the probability of the species, if there is an animal; or NaN
    box_scores: Floats  # (N,) the box's expected overlap with the true one, or NaN
    keypoints: Floats  # (N, K, 3): x, y, and a confidence or COCO's visibility; 0, 0, 0 where unknown. K may be 0
    keypoint_peaks: Floats  # (N, K, PEAKS, 3): x, y and probability. Left and right list the same places, in one order
    viewpoints: Names  # (N,) one of VIEWPOINTS, or ""
    viewpoint_scores: Floats  # (N,) or NaN
    viewpoint_probabilities: Floats  # (N, 8) of each of VIEWPOINTS, NaN where unknown; or (N, 0)
    azimuths_deg: Floats  # (N,) from the nose round the left flank, or NaN
    track_ids: Ints  # (N,) from 1, or 0
    appearances: Floats  # (N, A) the colours of the coat, NaN where unknown; or (N, 0)
    behaviours: Names  # (N,) one of BEHAVIOURS, or ""
    behaviour_scores: Floats  # (N,); NaN where no model has looked
    is_crowd: Bools  # (N,): a region that is neither an animal nor background
    masks: NDArray[np.object_]  # (N,) compressed COCO RLEs, or None
    attributes: NDArray[np.object_]  # (N,) dicts of a source's further fields, which pass through unread; or None

    @classmethod
    def of(cls, boxes_xywh: ArrayLike = (), **columns: Any) -> Self:
        """Columns that are left out are unknown. A single name or number stands for every row."""
        boxes = np.asarray(boxes_xywh, float).reshape(-1, 4)
        unknown = {name: _column(name, None, len(boxes)) for name in COLUMNS if name not in columns}
        given = {name: _column(name, values, len(boxes)) for name, values in columns.items()}
        return cls(**unknown | given | {"boxes_xywh": boxes})

    @classmethod
    def concatenate(cls, parts: Sequence["Detections"]) -> Self:
        """Parts with no keypoints or no viewpoint probabilities get unknown ones, if others have them."""
        if not parts:
            return cls.of()
        columns = {}
        for name, (_, _, unknown) in COLUMNS.items():
            arrays = [getattr(part, name) for part in parts]
            shape = max(array.shape[1:] for array in arrays)
            filled = [
                array if array.shape[1:] == shape or array.size else np.full((len(array), *shape), unknown)
                for array in arrays
            ]
            columns[name] = np.concatenate(filled)
        return cls(**columns)

    def __len__(self) -> int:
        return len(self.boxes_xywh)

    def __getitem__(self, rows: int | slice | Sequence[int] | Ints | Bools) -> Self:
        """One index gives detections with one row."""
        chosen = np.atleast_1d(np.arange(len(self))[rows if isinstance(rows, int | slice) or np.size(rows) else []])
        return type(self)(**{field.name: getattr(self, field.name)[chosen] for field in fields(self)})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Detections) and all(
            np.array_equal(getattr(self, name), getattr(other, name), equal_nan=kind is float)
            for name, (kind, _, _) in COLUMNS.items()
        )

    def with_columns(self, **columns: Any) -> Self:
        changed = {name: _column(name, values, len(self)) for name, values in columns.items()}
        return type(self)(**{name: getattr(self, name) for name in COLUMNS} | changed)

    def with_rows(self, rows: Sequence[int] | Ints | Bools, replacement: "Detections") -> Self:
        """These detections, with `replacement` in the places that `rows` selects."""
        order = np.arange(len(self))
        order[rows] = len(self) + np.arange(len(replacement))
        return self.concatenate([self, replacement])[order]

    def attribute(self, name: str, default: Any = None) -> list[Any]:
        return [default if attributes is None else attributes.get(name, default) for attributes in self.attributes]

    def to_dicts(self) -> list[AnimalDict]:
        """Predictions, without the keys whose values are unknown."""
        animals, has_pose = [], self.has_pose
        for row, box in enumerate(self.boxes_xywh.tolist()):
            animal: Any = {"category": str(self.species[row]), "bbox": box, "score": float(self.scores[row])}
            animal |= {key: float(scores[row]) for key, scores in self.score_parts.items() if np.isfinite(scores[row])}
            if has_pose[row]:
                animal["keypoints"] = self.keypoints[row].ravel().tolist()
            if self.viewpoints[row]:
                animal["viewpoint"] = str(self.viewpoints[row])
                animal["viewpoint_score"] = float(self.viewpoint_scores[row])
                animal["viewpoint_chances"] = self.viewpoint_probabilities[row].tolist()
            if np.isfinite(self.azimuths_deg[row]):
                animal["azimuth_deg"] = float(self.azimuths_deg[row])
            if self.track_ids[row]:
                animal |= {"track_id": int(self.track_ids[row]), "filled": bool(self.scores[row] == 0)}
            if self.behaviours[row]:
                animal |= {"behaviour": str(self.behaviours[row]), "behaviour_score": float(self.behaviour_scores[row])}
            animals.append(animal | (self.attributes[row] or {}))
        return animals

    def surest_first(self) -> Self:
        return self[np.argsort(-self.scores, kind="stable")]

    @property
    def score_parts(self) -> dict[str, Floats]:
        """Under the keys that they have in results."""
        return {"animal_score": self.animal_scores, "species_score": self.species_scores, "box_score": self.box_scores}

    @property
    def corners_px(self) -> Floats:
        """(N, 4): left, top, right, bottom."""
        return np.hstack([self.boxes_xywh[:, :2], self.boxes_xywh[:, :2] + self.boxes_xywh[:, 2:]])

    @property
    def centres_px(self) -> Floats:
        return self.boxes_xywh[:, :2] + self.boxes_xywh[:, 2:] / 2

    @property
    def lengths_px(self) -> Floats:
        """Each box's longer side."""
        return self.boxes_xywh[:, 2:].max(axis=1)

    @property
    def has_pose(self) -> Bools:
        return np.asarray((self.keypoints[..., 2] > 0).any(axis=1))


def xywh_from_corners(corners_px: Floats) -> Floats:
    return np.concatenate([corners_px[..., :2], corners_px[..., 2:] - corners_px[..., :2]], axis=-1)


def _column(name: str, values: Any, count: int) -> Any:
    kind, shape, unknown = COLUMNS[name]
    if values is None or np.isscalar(values):
        return np.full((count, *shape), unknown if values is None else values, None if kind is str else kind)
    column: Any = np.asarray(values, kind)
    if len(column) != count:
        raise ValueError(f"{name} has {len(column)} rows, for {count} boxes")
    if column.ndim == 1 + len(shape):
        return column
    # COCO's flat keypoints, or an empty list.
    return column.reshape(count, *((side or -1) if column.size else side for side in shape))
