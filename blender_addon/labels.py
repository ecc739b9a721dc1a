"""Draws the markers' names. Blender's own are black, and lost on a coat."""

import blf
import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

from .clips import POINT
from .settings import Keypoint, home_of

COLOURS = {
    "left": (0.35, 0.7, 1, 1),
    "right": (1, 0.6, 0.2, 1),
    "middle": (0.3, 1, 0.5, 1),
    "unsure": (1, 0.25, 0.35, 1),
}
FONT = 0
_handlers = []


def _text(point: Keypoint) -> str:
    """Both twins' names would crowd the head."""
    is_wanted = point.unsure or (point.marker and point.marker.users_scene and point.marker.select_get())
    return point.name if is_wanted or not point.name.startswith("right_") else ""


def _marks(context: bpy.types.Context) -> list[tuple[bpy.types.Object, str, str]]:
    """Each marker, with its text and the name that chooses its colour. Moving names could not be read."""
    settings = home_of(context).synthgen
    if context.scene == settings.keypoint_scene:
        return [(point.marker, _text(point), "unsure" if point.unsure else point.name) for point in settings.keypoints]
    if context.scene == settings.clip_scene:
        return [(item, "", item[POINT]) for item in context.scene.objects if POINT in item]
    return []


def _draw() -> None:
    context = bpy.context
    if not context.space_data.overlay.show_overlays:
        return
    size = 12 * context.preferences.system.ui_scale
    blf.size(FONT, size)
    blf.enable(FONT, blf.SHADOW)
    blf.shadow(FONT, 6, 0, 0, 0, 1)  # an outline
    blf.shadow_offset(FONT, 0, 0)
    dot_width = blf.dimensions(FONT, "●")[0]
    taken = []
    for marker, text, kind in _marks(context):
        if not marker or not marker.visible_get():
            continue
        place = location_3d_to_region_2d(context.region, context.region_data, marker.matrix_world.translation)
        if place is None:
            continue
        x, y = place.x - dot_width / 2, place.y - size / 3
        blf.color(FONT, *COLOURS.get(kind.split("_")[0], COLOURS["middle"]))
        blf.position(FONT, x, y, 0)
        blf.draw(FONT, "●")
        if not text:
            continue
        width = blf.dimensions(FONT, text)[0]
        while any(abs(y - other_y) < size and x < right and left < x + width for left, right, other_y in taken):
            y -= size / 2
        taken.append((x, x + width, y))
        blf.position(FONT, x + 1.3 * dot_width, y, 0)
        blf.draw(FONT, text)
    blf.disable(FONT, blf.SHADOW)


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
