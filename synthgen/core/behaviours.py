"""The five behaviours that tracks are labelled with, and which of them each role of a clip shows."""

from synthgen.core.animal import basic_role

BEHAVIOURS = ("graze", "stand", "walk", "run", "lie")
MOVING = ("walk", "run")
_OF_ROLE = {"idle": "stand", "alert": "stand", "groom": "stand", "trot": "run", "gallop": "run"}


def behaviour_of(role: str) -> str:
    """Browsing, drinking and sniffing count as grazing, and sitting as lying. A clip of no known role has none."""
    name = _OF_ROLE.get(role) or _OF_ROLE.get(basic_role(role), basic_role(role))
    return name if name in BEHAVIOURS else ""
