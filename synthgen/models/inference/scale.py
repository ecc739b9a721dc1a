"""How large a picture's animals can be, from what is known before it is searched."""

from dataclasses import dataclass, field

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.errors import UserError
from synthgen.media.metadata import Capture
from synthgen.models.inference.boxes import lengths_px
from synthgen.models.inference.leads import SMALLEST_ANIMAL_PX

# A camera that is tilted by more than this sees far ground too, where animals may be of any size.
MAX_TILT_DEG = 20
# A hare or a lamb, and a giraffe or an elephant.
SMALLEST_ANIMAL_M, LARGEST_ANIMAL_M = 0.5, 6.0
# Where the file does not tell the lens: the focal length of a wide one on a drone, over the longer side of the picture.
WIDEST_FOCAL_SHARE = 0.65
# A drone knows only its height above where it took off, and the ground may lie far lower.
MOST_SMALLEST_PX = 36
# The animals of one picture may be this many times smaller and larger than the typical one.
SPREAD = 2.0
# Those of a video's frame may be this many times beyond the range of the frame before.
FRAME_SPREAD = 1.5
LEAST_TYPICAL_PX = 5


@dataclass(frozen=True)
class Hints:
    animal_px: float | None = None  # the typical animal's longer side, as the user gave it
    capture: Capture = field(default_factory=Capture)
    boxes_before: Floats = field(default_factory=lambda: np.zeros((0, 4)))  # of the frame before, as corners
    is_colourless: bool = False

    def lengths_px(self, picture_px: tuple[int, int]) -> tuple[float, float]:
        """Of the smallest and the largest animal to expect."""
        if self.animal_px:
            if self.animal_px < LEAST_TYPICAL_PX:
                raise UserError(f"--animal-px is {self.animal_px:g}; this detector needs {LEAST_TYPICAL_PX} or more.")
            return self.animal_px / SPREAD, self.animal_px * SPREAD
        if len(self.boxes_before):
            before_px = lengths_px(self.boxes_before)
            return max(before_px.min() / FRAME_SPREAD, SMALLEST_ANIMAL_PX), before_px.max() * FRAME_SPREAD
        height_m, pitch_deg = self.capture.height_above_takeoff_m, self.capture.gimbal_pitch_deg
        looks_down = pitch_deg is not None and abs(pitch_deg + 90) <= MAX_TILT_DEG
        if not (looks_down and height_m and height_m > 0):
            return SMALLEST_ANIMAL_PX, np.inf
        focal_px = self.capture.focal_length_px
        smallest_px = SMALLEST_ANIMAL_M * (focal_px or WIDEST_FOCAL_SHARE * max(picture_px)) / height_m
        largest_px = LARGEST_ANIMAL_M * (focal_px or np.inf) / height_m
        return float(np.clip(smallest_px, SMALLEST_ANIMAL_PX, MOST_SMALLEST_PX)), largest_px
