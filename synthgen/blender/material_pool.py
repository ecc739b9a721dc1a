"""The materials that carry animals' coats.

Cycles keeps every material that it has seen, with its texture, and compiles them all again for each scene. So none is
thrown away: each is given the next coat.
"""

from collections import defaultdict
from collections.abc import Sequence

import bpy

from synthgen.blender.materials import COAT_NODE


class MaterialPool:
    def __init__(self, holder: bpy.types.Object) -> None:
        """`holder` is an empty mesh in the scene. Cycles takes a material that left and came back for a new one."""
        self._holder = holder
        self._in_use: dict[tuple[bpy.types.Material, str], bpy.types.Material] = {}
        self._spare: dict[bpy.types.Material, list[bpy.types.Material]] = defaultdict(list)

    def assign(self, wanted: Sequence[tuple[bpy.types.Material, str]]) -> list[bpy.types.Material]:
        """For each model's own material, one like it with that coat file. Those given out before are taken back."""
        for key in self._in_use.keys() - set(wanted):
            self._spare[key[0]].append(material := self._in_use.pop(key))
            material.node_tree.nodes[COAT_NODE].image = None
        for key in wanted:
            if key not in self._in_use:
                original, coat_file = key
                if not self._spare[original]:
                    self._spare[original].append(original.copy())
                    self._holder.data.materials.append(self._spare[original][0])
                self._in_use[key] = self._spare[original].pop()
                coat = bpy.data.images.load(coat_file)
                coat.alpha_mode = "CHANNEL_PACKED"
                self._in_use[key].node_tree.nodes[COAT_NODE].image = coat
        return [self._in_use[key] for key in wanted]
