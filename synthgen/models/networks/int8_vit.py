"""DINOv2 with 8-bit matrix products, in onnxruntime: what a frozen backbone runs as on a CPU.

The graph is written straight from the weights. Exporting it from timm would take longer than most predictions do.
"""

import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor
from torch.nn import functional

from synthgen.core.arrays import Floats

PIXEL_MEAN, PIXEL_STD = 255 * torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
HEAD_WIDTH = 64
NORM_EPSILON = 1e-6
# Without VNNI a CPU adds two products in 16 bits, which larger weights would overflow.
MAX_WEIGHT = 64
RUNTIME_OPS = "com.microsoft"


class Int8Vit:
    """RGB bytes (B, H, W, 3) to the normalised outputs of the tapped blocks (B, H / stride, W / stride, C)."""

    def __init__(self, weights: Mapping[str, Tensor], taps: Sequence[int]) -> None:
        width, _, self.stride_px, _ = weights["patch_embed.proj.weight"].shape
        self.channels = width * len(taps)
        self._patch_weight = weights["patch_embed.proj.weight"].permute(0, 2, 3, 1).flatten(1)
        self._patch_bias = weights["patch_embed.proj.bias"].clone()
        self._class_token = weights["cls_token"][0] + weights["pos_embed"][0, :1]
        self._trained_places = weights["pos_embed"][0, 1:].clone()
        self._places = lru_cache(maxsize=32)(self._resampled_places)
        self._graph = _blocks({name: tensor.numpy() for name, tensor in weights.items()}, taps)
        self._sessions: dict[int, onnxruntime.InferenceSession] = {}
        self._lock = threading.Lock()

    def raw_features(self, pixels: Tensor) -> Tensor:
        # One at a time: the 8 bits are spread over the whole input, and no picture may change another's answer.
        with torch.autocast("cpu", enabled=False):
            return torch.stack([self._features(picture) for picture in pixels])

    def _session(self) -> onnxruntime.InferenceSession:
        """With as many threads as torch has."""
        threads = torch.get_num_threads()
        with self._lock:
            if threads not in self._sessions:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = threads
                options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # they take turns with torch's
                self._sessions[threads] = onnxruntime.InferenceSession(self._graph, options, ["CPUExecutionProvider"])
            return self._sessions[threads]

    def _features(self, picture: Tensor) -> Tensor:
        rows, columns = (side // self.stride_px for side in picture.shape[:2])
        patches = ((picture - PIXEL_MEAN) / PIXEL_STD).reshape(rows, self.stride_px, columns, -1).transpose(1, 2)
        tokens = functional.linear(patches.reshape(rows * columns, -1), self._patch_weight, self._patch_bias)
        tokens = torch.cat([self._class_token, tokens + self._places(rows, columns)])
        (features,) = self._session().run(None, {"tokens": tokens[None].numpy()})
        return torch.from_numpy(features[0, 1:]).view(rows, columns, -1)

    def _resampled_places(self, rows: int, columns: int) -> Tensor:
        side = round(len(self._trained_places) ** 0.5)
        square = self._trained_places.view(1, side, side, -1).permute(0, 3, 1, 2)
        return functional.interpolate(square, (rows, columns), mode="bicubic", antialias=True)[0].flatten(1).T


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind: str, outputs: int, *inputs: str | np.ndarray, **attributes: Any) -> list[str]:
        names = [f"{kind}_{len(self.nodes)}_{index}" for index in range(outputs)]
        sources = [source if isinstance(source, str) else self._constant(source) for source in inputs]
        self.nodes.append(helper.make_node(kind, sources, names, **attributes))
        return names

    def linear(self, tokens: str, weight: Floats, bias: Floats) -> str:
        steps = np.abs(weight).max(axis=1).clip(1e-12) / MAX_WEIGHT
        rounded = np.rint(weight / steps[:, None]).astype(np.int8).T
        return self.op("DynamicQuantizeMatMul", tokens, rounded, steps, "", bias, domain=RUNTIME_OPS)

    def linear_of_peaky(self, tokens: str, weight: Floats, bias: Floats) -> str:
        """For inputs in which a few tokens are so large that they would leave the others no bits."""
        peaks = self.op("ReduceMax", self.op("Abs", tokens), axes=[-1])
        product = self.linear(self.op("Div", tokens, peaks), weight, np.zeros_like(bias))
        return self.op("Add", self.op("Mul", product, peaks), bias)

    def serialised(self, width: int, output: str) -> bytes:
        tokens = helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "count", width])
        features = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "blocks", [tokens], [features], self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_OPS, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def _constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name


def _blocks(weights: Mapping[str, Floats], taps: Sequence[int]) -> bytes:
    graph, width = _Graph(), len(weights["norm.weight"])

    def after_norm(tokens: str, norm: str, layer: str) -> str:
        """The norm's gain and shift move into the layer, so that every channel comes to it equally large."""
        normal = graph.op("LayerNormalization", tokens, np.ones(width, np.float32), epsilon=NORM_EPSILON)
        weight, bias = weights[f"{layer}.weight"], weights[f"{layer}.bias"]
        return graph.linear(normal, weight * weights[f"{norm}.weight"], bias + weight @ weights[f"{norm}.bias"])

    def scaled(layer: str, layer_scale: str) -> tuple[Floats, Floats]:
        gain = weights[f"{layer_scale}.gamma"]
        return weights[f"{layer}.weight"] * gain[:, None], weights[f"{layer}.bias"] * gain

    tokens, tapped = "tokens", []
    for index in range(max(taps) + 1):
        block = f"blocks.{index}"
        query_key_value = graph.ops("Split", 3, after_norm(tokens, f"{block}.norm1", f"{block}.attn.qkv"), axis=-1)
        attended = graph.op("MultiHeadAttention", *query_key_value, num_heads=width // HEAD_WIDTH, domain=RUNTIME_OPS)
        tokens = graph.op("Add", tokens, graph.linear(attended, *scaled(f"{block}.attn.proj", f"{block}.ls1")))
        hidden = graph.op("Gelu", after_norm(tokens, f"{block}.norm2", f"{block}.mlp.fc1"), domain=RUNTIME_OPS)
        tokens = graph.op("Add", tokens, graph.linear_of_peaky(hidden, *scaled(f"{block}.mlp.fc2", f"{block}.ls2")))
        if index in taps:
            final_norm = weights["norm.weight"], weights["norm.bias"]
            tapped.append(graph.op("LayerNormalization", tokens, *final_norm, epsilon=NORM_EPSILON))
    return graph.serialised(width, graph.op("Concat", *tapped, axis=-1))
