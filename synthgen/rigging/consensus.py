"""What several fitted templates say together. How far they differ is a measure of doubt."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from synthgen.core.arrays import Floats
from synthgen.core.skeleton import POINT
from synthgen.rigging.registration import TemplateFit
from synthgen.rigging.shell import Shell

# A fit that is worse than the best by this share has 1/e of its say: on where a point is, and on whether that is sure.
PLACING_MARGIN, DOUBTING_MARGIN = 0.05, 0.1
# As shares of the body's length:
MAX_SPREAD, MAX_STRAY = 0.033, 0.085
MAX_LOCAL_GAP = 0.03
MAX_MISFIT = 0.06  # beyond it, the animal is like none of the templates
MAX_NECK_STRETCH = 1.5
NECK, BODY = ("skull", "back_front"), ("neck_start", "tail_base")


@dataclass
class Found:
    """Keypoints by name, and the reason for each doubt."""

    points: dict[str, Floats] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, point: Floats, doubt: str | None = None) -> None:
        self.points[name] = point
        if doubt:
            self.doubts[name] = doubt


@dataclass(frozen=True)
class Consensus:
    fits: list[TemplateFit]  # from the best
    shell: Shell

    def shares(self, margin: float = PLACING_MARGIN) -> Floats:
        misfits = np.array([fit.misfit for fit in self.fits])
        shares = np.exp((1 - misfits / misfits[0]) / margin)
        return shares / shares.sum()

    def each(self, name: str) -> Floats:
        """The point in every fit (F, 3)."""
        return np.array([fit.keypoints[POINT[name]] for fit in self.fits])

    def at(self, *names: str) -> Floats:
        return np.mean([self.shares() @ self.each(name) for name in names], axis=0)

    @cached_property
    def body_length(self) -> float:
        return float(np.linalg.norm(self.at(BODY[0]) - self.at(BODY[1])))

    def on_skin(self, point: Floats) -> Floats:
        """Moved along the skin's normal."""
        near = self.shell.tree.query(point, k=4)[1]
        normals = self.shell.normals[near]
        return point + (((self.shell.dots[near] - point) * normals).sum(axis=1, keepdims=True) * normals).mean(axis=0)

    def spread(self, name: str) -> float:
        gaps = np.linalg.norm(self.each(name) - self.at(name), axis=1)
        return float(np.sqrt(self.shares(DOUBTING_MARGIN) @ gaps**2)) / self.body_length

    def local_gap(self, point: Floats) -> float:
        """How far the model's skin round a point lies from the best template's."""
        best = self.fits[0]
        near = self.shell.tree.query(point, k=len(self.shell.dots) // 25)[1]
        dots, normals = self.shell.dots[near], self.shell.normals[near]
        offsets = dots - best.dots[KDTree(best.dots).query(dots)[1]]
        return float(np.sqrt(np.mean((offsets * normals).sum(axis=1) ** 2))) / self.body_length

    @cached_property
    def neck_stretch(self) -> float:
        """How many times longer or shorter the neck is than the best template's, for a body of the same length."""

        def neck_share(points: Floats) -> float:
            neck, body = (points[POINT[front]] - points[POINT[rear]] for front, rear in (NECK, BODY))
            return float(np.linalg.norm(neck) / np.linalg.norm(body))

        ratio = neck_share(self.fits[0].keypoints) / neck_share(self.fits[0].template.keypoints)
        return max(ratio, 1 / ratio)

    def doubt(self, name: str, point: Floats, has_evidence: bool = False) -> str | None:
        """`has_evidence` is whether something in the model itself, such as a painted eye, placed the point."""
        if has_evidence:
            strayed = np.linalg.norm(point - self.at(name)) > MAX_STRAY * self.body_length
            return "the model and the body plans disagree on it" if strayed or self.spread(name) > MAX_STRAY else None
        if self.fits[0].misfit > MAX_MISFIT:
            return "the animal is unlike every built-in body plan"
        # The fits may agree and follow the skin, yet nothing on a bare neck holds its ends in place.
        if name in ("back_front", "neck_start", "neck_end") and self.neck_stretch > MAX_NECK_STRETCH:
            return "no body plan has a neck of this length"
        if self.local_gap(point) > MAX_LOCAL_GAP:
            return "no body plan has the model's shape here"
        if self.spread(name) > MAX_SPREAD:
            return "the body plans that fit disagree on it"
        return None
