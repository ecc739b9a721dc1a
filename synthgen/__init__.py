"""Labelled images of rigged quadrupeds, and models trained on them that work on real photos.

import synthgen
run = synthgen.Run("runs/zebra")
animals = run.predict("photo.jpg")
"""

__version__ = "0.1.0"

# Blender imports this file too, and rendering needs no torch, so these load only when they are asked for.
_MODULE_OF = {"Run": "synthgen.models.run", "ViewpointClassifier": "synthgen.models.classifier"}


def __getattr__(name: str) -> type:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'synthgen' has no attribute '{name}'")
    from importlib import import_module

    return getattr(import_module(_MODULE_OF[name]), name)
