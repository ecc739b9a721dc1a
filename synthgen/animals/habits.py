"""How an animal spends its time, where a config does not say."""

from typing import Annotated

from pydantic import Field

from synthgen.schema import Schema

Weights = dict[str, Annotated[float, Field(gt=0)]]


class Habits(Schema):
    """The defaults are a grazing herd's, and serve for a rig file that names no body plan."""

    clips: Weights = Field(
        default={"idle": 0.3, "graze": 0.27, "walk": 0.22, "trot": 0.06, "gallop": 0.05, "alert": 0.07, "lie": 0.03}
    )
    """By role, in stills."""
    states: Weights = Field(default={"graze": 4, "idle": 1.5, "walk": 4, "run": 0.5})
    """Under a flight."""
    feeding: str = "graze"
    """The role that is played in the state `graze`."""
    suppleness: Annotated[float, Field(gt=0, le=1)] = 1.0
    """How far neck, head, ears and tail turn, against a horse's."""
