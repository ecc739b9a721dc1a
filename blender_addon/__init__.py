"""A sidebar panel that drives the installed synthgen. It decides nothing itself: JSON and GLB cross between them."""

import bpy

from . import action, clips, config, guess, labels, markers, panels, preview, program, render, rig, scenes, settings

MODULES = (program, settings, action, scenes, config, rig, markers, clips, guess, preview, render, panels)
CLASSES = [cls for module in MODULES for cls in module.CLASSES]


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.synthgen = bpy.props.PointerProperty(type=settings.Settings)
    labels.register()
    bpy.app.handlers.depsgraph_update_post.append(markers.follow_edits)


def unregister() -> None:
    action.stop()
    render.shut_down()
    bpy.app.handlers.depsgraph_update_post.remove(markers.follow_edits)
    labels.unregister()
    del bpy.types.Scene.synthgen
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
