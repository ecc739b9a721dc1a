"""The commented YAML that `synthgen rig` writes."""

import math
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
import yaml

from synthgen.animals.rig_file import AXES, FORMAT_VERSION
from synthgen.core.animal import BASIC_GAITS, ROLES, basic_role
from synthgen.core.arrays import Floats
from synthgen.rigging.guess import Guess


@dataclass(frozen=True)
class BorrowedClip:
    role: str
    lender: str
    needed: bool  # else only offered


def borrowed_clips(guess: Guess, roles: dict[str, str]) -> dict[str, BorrowedClip]:
    """By clip name, for the gaits that a model lacks. Not every species trots."""
    paw, wrist, elbow = (guess.points[f"left_front_{joint}"] @ guess.up for joint in ("paw", "knee", "thigh"))
    lender = "cougar" if wrist - paw < 0.33 * (elbow - paw) else "horse"  # a low wrist goes with paws, not hooves
    lacking = [role for role in BASIC_GAITS if role not in map(basic_role, roles.values())]
    return {
        f"borrowed_{role}" if role in roles else role: BorrowedClip(role, lender, role != "trot") for role in lacking
    }


def _plain(value: Any) -> str:
    """One line of YAML, whatever the user's names hold."""
    style = '"' if isinstance(value, str) and not value.isprintable() else None
    text = yaml.safe_dump([value], default_flow_style=True, default_style=style, allow_unicode=True, width=math.inf)
    return text.strip()[1:-1]


def _comment(text: str) -> list[str]:
    return textwrap.wrap("".join(filter(str.isprintable, text)), 118, initial_indent="# ", subsequent_indent="#   ")


def axis_name(direction: Floats) -> str | list[float]:
    name = next((name for name, axis in AXES.items() if np.allclose(axis, direction, atol=1e-4)), None)
    return name or (direction.round(4) + 0).tolist()


def rounded_points(guess: Guess) -> dict[str, list[float]]:
    """To about a thousandth of the animal's height."""
    digits = 3 - math.floor(math.log10(guess.height) + 0.3)
    return {name: (point.round(digits) + 0).tolist() for name, point in guess.points.items()}


def rig_text(
    guess: Guess, model: str, armature: str | None, species: str, height_m: float, roles: dict[str, str]
) -> str:
    def unsure(name: str) -> str:
        return f"  # UNSURE: {guess.doubts[name]}" if name in guess.doubts else ""

    lines = [
        "# After editing this file, run `synthgen rig` on it to draw its contact sheet again.",
        f"format_version: {FORMAT_VERSION}",
        f"model: {_plain(model)}",
        *([f"armature: {_plain(armature)}"] if armature else []),
        f"species: {_plain(species)}",
        f"height: {height_m}  # metres from the ground to back_front, which is {guess.height:.4g} in the model's units",
        f"facing: {_plain(axis_name(guess.facing))}{unsure('facing')}",
        f"up: {_plain(axis_name(guess.up))}",
        "# Optional: licence and credit, for the report; coats, a list of other textures for the main material.",
        "",
        *_comment(f"Roles: {', '.join(ROLES)}. Those from `other` on are used only where a config names them."),
        "clips:",
        *(f"  {_plain(name)}: {role}" for name, role in roles.items()),
    ]
    for name, clip in borrowed_clips(guess, roles).items():
        line = f"{name}: {{role: {clip.role}, from: {clip.lender}}}"
        lines.append(f"  {line}  # the model has none of its own" if clip.needed else f"  # {line}")
    lines += [
        "",
        "# Positions at rest, in Blender's axes and the model's units. Left is the animal's left.",
        "keypoints:",
    ]
    lines += [f"  {name}: {{near: {_plain(point)}}}{unsure(name)}" for name, point in rounded_points(guess).items()]
    lines += ["", "# The bones were read as these chains."]
    for part, bones in guess.chains.items():
        lines += _comment(f"{part.replace('_', ' ')}: {', '.join(bones) or 'none'}")
    return "\n".join(lines) + "\n"


def config_text(rig_name: str) -> str:
    return f"""\
# A small first dataset. Raise `scenes` and run again to extend it.
seed: 0
scenes: 8
image: {{size: [640, 480], quality: draft}}  # draft | standard | photo
herds:
  - {{animal: {_plain(rig_name)}, count: [1, 12]}}
cameras:
  - {{kind: near, views: 3}}
  - {{kind: aerial, views: 1}}
"""
