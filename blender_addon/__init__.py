"""A sidebar panel that drives the installed synthgen. It decides nothing itself: JSON and GLB cross between them."""

import bpy

from . import animal, config, labels, panels, preview, program, render, settings

CLASSES = [cls for module in (program, settings, config, animal, preview, render, panels) for cls in module.CLASSES]


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.synthgen = bpy.props.PointerProperty(type=settings.Settings)
    labels.register()


def unregister() -> None:
    render.shut_down()
    labels.unregister()
    del bpy.types.Scene.synthgen
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
