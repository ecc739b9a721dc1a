"""Runs of format version 1, finished or not, in the terms of version 2."""

import json
import math
from typing import Any

from synthgen.core.output import OutputFolder
from synthgen.models.settings import DEFAULT_MINUTES

WORK_FOLDER = ".training"
NO_BACKBONE = "its own"
# Beside a lifter, the other models recorded their share of --minutes and not the option itself.
SHARE_BESIDE_LIFTER = 0.8


def card_from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    """The lifter stood apart from the other models."""
    models, lifter = content["models"], content.get("lifter")
    for model in models.values():
        request = model["request"] = _request_from_version_1(model.get("request", {}))
        if model["backbone"] == NO_BACKBONE:
            model["backbone"] = None
        if lifter and request.get("minutes"):
            minutes = lifter["request"]["minutes"]
            if math.isclose(request["minutes"], SHARE_BESIDE_LIFTER * (minutes or DEFAULT_MINUTES)):
                request["minutes"] = minutes
    return {"format_version": 2, "models": models | ({"lifter": lifter} if lifter else {})}


def move_work_from_version_1(output: OutputFolder) -> None:
    """Its checkpoints are still good. They lay in a folder of another name."""
    old = output.path / WORK_FOLDER
    if old.is_dir():
        for path in old.iterdir():
            moved = path.replace(output.work / path.name)
            if moved.suffix == ".json":
                moved.write_text(json.dumps(_request_from_version_1(json.loads(moved.read_bytes()))))
        old.rmdir()


def _request_from_version_1(request: dict[str, Any]) -> dict[str, Any]:
    """The hash of photos' labels depended on how their file spelled each number, so their path or counts must serve."""
    for summary in (*request.get("data", ()), *request.get("real", ())):
        if not summary.get("rendered"):
            summary.pop("labels_sha256", None)
    if request.get("init"):
        _request_from_version_1(request["init"])
    return request
