"""Building shader and compositor node trees by expression."""

from typing import Any

import bpy

Socket = Any  # a node's output, or a constant for an input


class Tree:
    def __init__(self, tree: bpy.types.NodeTree) -> None:
        self.tree = tree
        tree.nodes.clear()

    def node(self, kind: str, inputs: dict[str | int, Socket] | None = None, **settings: Any) -> bpy.types.Node:
        node = self.tree.nodes.new(kind if "Node" in kind else f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            socket = node.inputs[key]
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, socket)
            else:
                socket.default_value = (*value, 1.0) if socket.type == "RGBA" else value
        return node

    def out(self, kind: str, inputs: dict[str | int, Socket] | None = None, **settings: Any) -> Socket:
        return self.node(kind, inputs, **settings).outputs[0]

    def math(self, operation: str, *values: Socket) -> Socket:
        return self.out("Math", dict(enumerate(values)), operation=operation)

    def mix(self, share: Socket, first: Socket, second: Socket, mode: str = "MIX") -> Socket:
        """`share` is clipped to between 0 and 1."""
        return self.out("MixRGB", {0: share, 1: first, 2: second}, blend_type=mode)

    def times(self, first: Socket, second: Socket) -> Socket:
        return self.mix(1.0, first, second, "MULTIPLY")

    def mix_shaders(self, share: Socket, first: Socket, second: Socket) -> Socket:
        return self.out("MixShader", {0: share, 1: first, 2: second})
