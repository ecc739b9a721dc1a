"""The fields of COCO's labels and results, and what other tools put in them."""

from typing import Annotated, Any, NotRequired

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, with_config
from typing_extensions import TypedDict

from synthgen.dataset.formats.marks import MAX_KEYPOINTS

# An object of a COCO file.
Json = dict[str, Any]

GROUP_KEYS = ("group", "location", "video_id", "vid_id", "seq_id", "scene")  # the widest first
GUESSED_BOXES = {"boxes": "guessed"}  # in the `info` of an export whose source had no boxes

# Some tools quote their numbers, and COCO Camera Traps has text for ids.
Id = Annotated[int | str, Field(union_mode="left_to_right")]
NoneIfEmpty = BeforeValidator(lambda value: value or None)
Box = Annotated[tuple[float, float, float, float] | None, NoneIfEmpty]
Keypoints = Annotated[list[Annotated[float, Field(allow_inf_nan=True)] | None] | None, NoneIfEmpty]
LENIENT = ConfigDict(extra="allow", allow_inf_nan=False, coerce_numbers_to_str=True)


@with_config(LENIENT)
class _Image(TypedDict):
    id: Id
    width: NotRequired[int | None]
    height: NotRequired[int | None]
    file_name: NotRequired[str]


@with_config(LENIENT)
class _Annotation(TypedDict):
    image_id: Id
    category_id: Id
    bbox: NotRequired[Box]
    bbox_relative: NotRequired[Box]
    point: NotRequired[Annotated[tuple[float, float] | None, NoneIfEmpty]]
    keypoints: NotRequired[Keypoints]
    iscrowd: NotRequired[int | None]
    track_id: NotRequired[Id | None]
    viewpoint: NotRequired[str | None]
    azimuth_deg: NotRequired[float | None]
    elevation_deg: NotRequired[float | None]


@with_config(LENIENT)
class _Category(TypedDict):
    id: Id
    name: str
    keypoints: NotRequired[Annotated[list[str], Field(max_length=MAX_KEYPOINTS)] | None]
    skeleton: NotRequired[list[tuple[int, int]] | None]
    sigmas: NotRequired[list[float] | None]
    flip_pairs: NotRequired[list[tuple[str, str]] | None]


class CocoLabels(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation] = []
    categories: list[_Category]


@with_config(LENIENT)
class _Result(TypedDict):
    image_id: Id
    category_id: Id
    bbox: tuple[float, float, float, float]
    score: float
    keypoints: NotRequired[Keypoints]
    viewpoint: NotRequired[str | None]
    viewpoint_score: NotRequired[float | None]
    azimuth_deg: NotRequired[float | None]
    track_id: NotRequired[int | None]


class CocoResults(BaseModel):
    results: list[_Result]
