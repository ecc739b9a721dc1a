"""What a scene stores about each frame. The fields are COCO's where COCO has one; docs/labels.md defines them."""

from typing import NotRequired, TypedDict


class Rle(TypedDict):
    size: list[int]  # height, width
    counts: str


class CameraRecord(TypedDict):
    K: list[list[float]]
    cam_from_world: list[list[float]]
    distortion: list[float]  # OpenCV's k1, k2, p1, p2, k3
    readout_s: NotRequired[float]
    drift_per_s: NotRequired[list[list[float]]]


class JointsRecord(TypedDict):
    names: list[str]
    world: list[list[float]]
    cam: list[list[float]]
    px: list[list[float]]


class Annotation(TypedDict):
    id: int
    image_id: int
    category_id: int
    iscrowd: int
    bbox: list[float]  # x, y, width, height of the visible mask
    area: int
    segmentation: Rle
    body_bbox: list[float]  # of the whole body, hidden and off-frame parts included
    track_id: int  # from 1; unique in the scene, and the animal's value in the mask image
    keypoints: list[float]  # x, y, v for each point of the dataset's skeleton; 0, 0, 0 if unlabelled
    num_keypoints: int
    keypoints_3d: list[list[float] | None]  # world metres; None for another rig's own point
    self_occluded: NotRequired[list[bool]]
    viewpoint: str
    azimuth_deg: float
    elevation_deg: float
    visible_fraction: float
    position_m: list[float]
    heading_deg: float
    behaviour: str
    velocity_m_s: NotRequired[list[float]]  # under a flight, and before a trap
    clip: NotRequired[str]  # this and the rest, in the studio
    body: NotRequired[str]
    body_length_m: NotRequired[float]
    keypoints_cam: NotRequired[list[list[float] | None]]
    joints: NotRequired[JointsRecord]


class FrameRecord(TypedDict):
    id: int
    file_name: str  # like the other paths, relative to the dataset's folder; absent in a labels-only dataset
    mask_file: str  # 16-bit PNG of track ids
    depth_file: NotRequired[str]
    normals_file: NotRequired[str]
    thermal_file: NotRequired[str]
    width: int
    height: int
    scene: int
    view: int
    camera_kind: str
    time_s: float
    ring_camera: NotRequired[int]
    trap: NotRequired[int]
    burst: NotRequired[int]
    infrared: NotRequired[bool]
    origin_deg: NotRequired[list[float]]  # in a survey: the longitude and latitude of the world's centre
    thermal_palette: NotRequired[str]
    camera: CameraRecord
    annotations: list[Annotation]


class SceneRecord(TypedDict):
    scene: int
    frames: list[FrameRecord]
    drops: dict[str, int]  # frames that the quality filter dropped, by reason
