"""Which device Cycles can render on."""

import bpy

from synthgen.core.errors import UserError

GPU_KINDS = ("optix", "cuda", "hip", "metal")


def choose(wanted: str) -> dict[str, str]:
    """The `kind` and `name` of the device: the best one for "auto", else that one or an error."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    built_in = {kind[0].lower() for kind in preferences.get_device_types(bpy.context)}
    for kind in GPU_KINDS:
        if kind in built_in and wanted in ("auto", kind):
            # Every kind's list includes the CPU.
            names = [one.name for one in preferences.get_devices_for_type(kind.upper()) if one.type == kind.upper()]
            if names:
                return {"kind": kind, "name": ", ".join(names)}
    if wanted not in ("auto", "cpu"):
        raise UserError(
            f"--device {wanted}: Blender finds no such device here. Check its driver, or use --device auto."
        )
    return {"kind": "cpu", "name": ""}
