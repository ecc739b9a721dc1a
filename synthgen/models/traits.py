"""How each kind of model is trained and searched with, where kinds differ. This imports no torch."""

from dataclasses import dataclass

from synthgen.models.settings import Detector


@dataclass(frozen=True)
class Traits:
    input_px: int = 336
    """The side of a detector's training view."""
    scratch_rate_share: float = 0.3
    """Of the learning rate, from random weights."""
    pixels_per_view: int = 2_000_000
    """Decoding a large photo costs more than the network does, so each gives several views in a row."""
    random_place_share: float = 0.15
    """Of the views, those that are not centred near an animal."""
    degraded_share: float = 1.0
    occluded_share: float = 0.25
    turns_freely: bool = False
    only_zooms: tuple[float, float] | None = None
    """For a detector that knows one size of animal, and looks only at that."""
    least_view_px: int = 0
    """Tiles are cut as if training views were at least this large."""
    searching_share: float = 0.0
    """Of the time, what goes into finding the false alarms of the model that it goes on from."""


SURVEY = Traits(
    input_px=96,
    scratch_rate_share=1.0,
    pixels_per_view=100_000,
    random_place_share=0.3,
    degraded_share=0.25,  # blur or a colour cast leaves little of an animal that is a few pixels wide
    occluded_share=0.0,
    turns_freely=True,  # a lens that points down sees animals lean away from its centre, in every direction
    only_zooms=(0.85, 1.4),  # size is one of the few things that tell such an animal from a log
    least_view_px=256,  # its cost for each pixel is the same in any tile
    searching_share=0.12,
)


def traits_of(model: Detector) -> Traits:
    return {"vit": Traits(), "survey": SURVEY}.get(model, Traits(input_px=416))
