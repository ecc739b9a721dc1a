"""Keypoint sets: ZebraPose's 27, which every animal has, and AP-10K's 17."""

from dataclasses import dataclass

DEFAULT_SIGMA = 0.05


@dataclass(frozen=True)
class Skeleton:
    """Named points. Left is the animal's left."""

    names: tuple[str, ...]
    sigmas: tuple[float, ...]  # OKS tolerances
    edges: tuple[tuple[str, str], ...] = ()
    flip_pairs: tuple[tuple[str, str], ...] = ()

    def index(self, name: str) -> int:
        return self.names.index(name)

    @property
    def flip_order(self) -> list[int]:
        """`points[flip_order]` relabels a mirrored animal."""
        mirror = dict(self.flip_pairs) | {b: a for a, b in self.flip_pairs}
        return [self.index(mirror.get(name, name)) for name in self.names]

    @property
    def edge_indices(self) -> list[tuple[int, int]]:
        return [(self.index(a), self.index(b)) for a, b in self.edges]

    def extended(self, other: "Skeleton") -> "Skeleton":
        """These points, then those that only `other` has."""
        sigmas = dict(zip(other.names, other.sigmas, strict=True))
        added = tuple(name for name in other.names if name not in self.names)
        return Skeleton(
            self.names + added,
            self.sigmas + tuple(sigmas[name] for name in added),
            self.edges + tuple(edge for edge in other.edges if set(edge) & set(added)),
            self.flip_pairs + tuple(pair for pair in other.flip_pairs if set(pair) & set(added)),
        )


def _skeleton(sigmas: dict[str, float], edges: str) -> Skeleton:
    names = tuple(sigmas)
    ends = [edge.split("-") for edge in edges.split()]
    return Skeleton(
        names,
        tuple(sigmas.values()),
        tuple((names[int(a)], names[int(b)]) for a, b in ends),
        tuple((name, name.replace("left_", "right_")) for name in names if name.startswith("left_")),
    )


# fmt: off
ZEBRAPOSE = _skeleton(
    {
        "left_back_paw": 0.089, "left_back_knee": 0.087, "left_back_thigh": 0.107,
        "right_back_paw": 0.089, "right_back_knee": 0.087, "right_back_thigh": 0.107,
        "right_front_paw": 0.062, "right_front_knee": 0.072, "right_front_thigh": 0.079,
        "left_front_paw": 0.062, "left_front_knee": 0.072, "left_front_thigh": 0.079,
        "tail_end": 0.1, "tail_base": 0.035,
        "right_ear_tip": 0.05, "right_ear_base": 0.025, "left_ear_tip": 0.05, "left_ear_base": 0.025,
        "right_eye": 0.025, "left_eye": 0.025, "nose": 0.026,
        "neck_start": 0.035, "neck_end": 0.035, "skull": 0.035,
        "body_middle": 0.05, "back_end": 0.035, "back_front": 0.035,
    },
    "0-1 1-2 2-25 3-4 4-5 5-25 6-7 7-8 9-10 10-11 12-13 14-15 16-17 15-18 18-19 17-19 18-20 19-20 "
    "18-23 19-23 20-23 23-22 22-21 21-26 26-8 26-11 26-24 24-25 25-13",
)
AP10K = _skeleton(
    {
        "left_eye": 0.025, "right_eye": 0.025, "nose": 0.026, "neck": 0.035, "root_of_tail": 0.035,
        "left_shoulder": 0.079, "left_elbow": 0.072, "left_front_paw": 0.062,
        "right_shoulder": 0.079, "right_elbow": 0.072, "right_front_paw": 0.062,
        "left_hip": 0.107, "left_knee": 0.087, "left_back_paw": 0.089,
        "right_hip": 0.107, "right_knee": 0.087, "right_back_paw": 0.089,
    },
    "0-1 0-2 1-2 2-3 3-4 3-5 5-6 6-7 3-8 8-9 9-10 4-11 11-12 12-13 4-14 14-15 15-16",
)
# fmt: on

# ZebraPose's own mapping, which is not the one that the names suggest: AP-10K's neck is the withers.
AP10K_COLUMNS = (19, 18, 20, 26, 25, 11, 10, 9, 8, 7, 6, 2, 1, 0, 5, 4, 3)

POINT = {name: index for index, name in enumerate(ZEBRAPOSE.names)}
LEGS = ("left_front", "right_front", "left_back", "right_back")

# The side that faces the camera, every 45 degrees of azimuth, from the nose round the left flank.
VIEWPOINTS = ("front", "front-left", "left", "back-left", "back", "back-right", "right", "front-right")
