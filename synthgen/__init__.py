"""Labelled images of rigged quadrupeds, and models trained on them that work on real photos.

import synthgen

dataset = synthgen.generate("zebra")
run = synthgen.train(dataset.folder, minutes=10)
animals = run.predict("photo.jpg")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

__all__ = ["Detections", "Run", "UserError", "ViewpointClassifier", "export", "generate", "recount", "train"]

if TYPE_CHECKING:
    from synthgen.api import Run, train
    from synthgen.core.detections import Detections
    from synthgen.core.errors import UserError
    from synthgen.models.classifier import ViewpointClassifier
    from synthgen.workflows.export import export
    from synthgen.workflows.recount import recount
    from synthgen.workflows.render import render as generate

# Blender imports this file too, and rendering needs no torch, so each loads only when it is asked for.
_PLACES = {
    "Detections": "core.detections.Detections",
    "Run": "api.Run",
    "UserError": "core.errors.UserError",
    "ViewpointClassifier": "models.classifier.ViewpointClassifier",
    "export": "workflows.export.export",
    "generate": "workflows.render.render",
    "recount": "workflows.recount.recount",
    "train": "api.train",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:  # or editors would take any misspelt name for one of ours

    def __getattr__(name: str) -> Any:
        if name not in _PLACES:
            raise AttributeError(f"module 'synthgen' has no attribute '{name}'")
        module, _, attribute = _PLACES[name].rpartition(".")
        return getattr(import_module(f"synthgen.{module}"), attribute)
