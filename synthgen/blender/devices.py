"""Which device Cycles can render on."""

import bpy

from synthgen.core.errors import UserError

GPU_KINDS = ("optix", "cuda", "hip", "metal")


def gpus_of(kind: str) -> dict[int, str]:
    """Names by place in Cycles' list for that kind, which also holds the CPU."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    if kind.upper() not in {built_in[0] for built_in in preferences.get_device_types(bpy.context)}:
        return {}
    listed = preferences.get_devices_for_type(kind.upper())
    return {place: device.name for place, device in enumerate(listed) if device.type == kind.upper()}


def choose(wanted: str) -> dict[str, str]:
    """The `kind` and `name` of the device: the best one for "auto", else that one or an error."""
    for kind in GPU_KINDS:
        if wanted in ("auto", kind) and (gpus := gpus_of(kind)):
            return {"kind": kind, "name": ", ".join(gpus.values())}
    if wanted not in ("auto", "cpu"):
        raise UserError(
            f"--device {wanted}: Blender finds no such device here. Check its driver, or use --device auto."
        )
    return {"kind": "cpu", "name": ""}
