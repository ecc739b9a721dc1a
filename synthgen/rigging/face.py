"""A head in its own frame, with where the templates expect its parts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from synthgen.core.arrays import Floats, normalised
from synthgen.core.mesh import Mesh
from synthgen.rigging.shell import Shell
from synthgen.rigging.skin import Skin


@dataclass(frozen=True)
class Face:
    """Its plane of symmetry is y = 0, and its origin lies between the eyes."""

    skin: Skin  # of the whole animal
    mesh: Mesh
    shell: Shell  # for its masks of the skin's points; its dots are in the body's frame
    expected: dict[str, Floats]
    ear_spans: Floats  # (F, 3) from the left ear's base to its tip, in each template
    template_dots: Floats  # of the best, which has no ears
    length: float

    @cached_property
    def axis(self) -> Floats:
        return normalised(self.expected["nose"] - self.expected["skull"])

    def on_skin(self, point: Floats) -> Floats:
        points = self.skin.points[self.shell.outer]
        return points[np.argsort(np.linalg.norm(points - point, axis=1))[:3]].mean(axis=0)


def furthest(points: Floats, reach: Floats, margin: float) -> Floats:
    return points[reach >= reach.max() - margin].mean(axis=0)
