"""The commented YAML that `synthgen rig` writes."""

import json
import math
import textwrap
from typing import Any

import numpy as np
import yaml

from synthgen.animals.rig_file import AXES, FORMAT_VERSION
from synthgen.core.animal import ROLES
from synthgen.core.arrays import Floats
from synthgen.rigging.findings import Findings
from synthgen.rigging.guess import Guess


def _plain(value: Any) -> str:
    """One line of YAML, whatever the user's names hold."""
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=math.inf).strip()[1:-1]
    return text if text.isprintable() else json.dumps(value)


def _comment(text: str) -> list[str]:
    return textwrap.wrap("".join(filter(str.isprintable, text)), 118, initial_indent="# ", subsequent_indent="#   ")


def _axis_name(direction: Floats) -> str | list[float]:
    name = next((name for name, axis in AXES.items() if np.allclose(axis, direction, atol=1e-4)), None)
    return name or (direction.round(4) + 0).tolist()


def guessed_keys(guess: Guess) -> dict[str, Any]:
    """Points are rounded to about a thousandth of the animal's height."""
    digits = 3 - math.floor(math.log10(guess.height) + 0.3)
    points = {name: {"near": (point.round(digits) + 0).tolist()} for name, point in guess.points.items()}
    return {"plan": guess.plan, "facing": _axis_name(guess.facing), "up": _axis_name(guess.up), "keypoints": points}


def rig_text(keys: dict[str, Any], findings: Findings) -> str:
    """`keys` are the rig file's, but for its clips."""
    guess = findings.guess
    remarks = {name: f"UNSURE: {doubt}" for name, doubt in guess.doubts.items()} | {
        "height": f"metres from the ground to back_front, which is {guess.height:.4g} in the model's units",
        "plan": "the body plan whose behaviour it has",
    }

    def line(name: str, value: Any) -> str:
        return f"{name}: {_plain(value)}" + (f"  # {remarks[name]}" if name in remarks else "")

    lines = ["# After editing this file, run `synthgen rig` on it to draw its contact sheet again."]
    for note in findings.notes:
        lines += _comment(note)
    lines.append(f"format_version: {FORMAT_VERSION}")
    if findings.refusal:
        lines += [
            "# Correct facing, up and the keypoints, then delete the next line.",
            line("unchecked", findings.refusal),
        ]
    lines += [line(name, value) for name, value in keys.items() if name != "keypoints"]
    lines += [
        "# Optional: licence and credit, for the report; coats, a list of other textures for the main material;",
        *_comment(f"meshes, to use exactly those that it lists. These are used now: {_plain(findings.meshes)}"),
        "",
        *_comment(
            f"Roles: {', '.join(ROLES)}. Those that the body plan lacks are used only where a config names them."
        ),
        "clips:",
        *(f"  {_plain(name)}: {role}" for name, role in findings.roles.items()),
    ]
    for name, clip in findings.borrowed.items():
        entry = f"{name}: {{role: {clip.role}, from: {clip.lender}}}"
        lines.append(f"  {entry}  # the model has none of its own" if clip.needed else f"  # {entry}")
    lines += [
        "",
        "# Positions at rest, in Blender's axes and the model's units. Left is the animal's left.",
        "keypoints:",
    ]
    lines += [f"  {line(name, entry)}" for name, entry in keys["keypoints"].items()]
    if guess.chains:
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
