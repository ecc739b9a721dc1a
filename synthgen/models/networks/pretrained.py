"""Backbones by name, and their pretrained weights from Hugging Face. timm is slow to import, so only where needed."""

import re
from typing import Any

import torch
from huggingface_hub import constants, hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from synthgen.core.errors import UserError
from synthgen.models.settings import BACKBONES
from synthgen.schema import suggestion

DINOV2 = ("dinov2-small", "dinov2-base", "dinov2-large")
WEIGHTS_FILE = "model.safetensors"
# The modules of timm whose transformers take pictures of any size.
PLAIN_VIT_MODULES = ("vision_transformer", "vision_transformer_hybrid", "deit")
MAE_REPOSITORIES = {"vit-base-mae": "facebook/vit-mae-base", "vit-large-mae": "facebook/vit-mae-large"}
TIMM_NAME_OF_MAE = {
    r"embeddings\.patch_embeddings\.projection": "patch_embed.proj",
    r"embeddings\.position_embeddings": "pos_embed",
    r"embeddings\.": "",
    r"encoder\.layer": "blocks",
    r"attention\.output\.dense": "attn.proj",
    r"attention\.attention": "attn",
    r"intermediate\.dense": "mlp.fc1",
    r"output\.dense": "mlp.fc2",
    "layernorm_before": "norm1",
    "layernorm_after": "norm2",
    "layernorm": "norm",
}


def check_backbone(name: str) -> None:
    if name not in BACKBONES:
        create_net(name)


def create_net(name: str, pretrained: bool = False) -> Any:
    import timm
    from timm.models import VisionTransformer

    timm_name = BACKBONES.get(name, name)
    # A name with a source in front, such as hf-hub:, would let a run's card choose what is fetched.
    if not re.fullmatch(r"[\w.-]+", name) or not timm.is_model(timm_name):
        raise UserError(f'"{name}" is not a backbone of ours or a timm model. {suggestion(name, BACKBONES)}')
    unfit = UserError(f"{name} cannot serve as a backbone. Choose a plain ViT or a convolutional network.")
    is_plain_vit = timm.models.model_entrypoint(timm_name).__module__.rpartition(".")[2] in PLAIN_VIT_MODULES
    any_size: dict[str, Any] = {"dynamic_img_size": True} if is_plain_vit else {}
    try:
        timm.models.get_pretrained_cfg(timm_name)
    except RuntimeError:
        raise UserError(f'timm has no weights called "{name}". Leave out what follows the dot.') from None
    net = timm.create_model(timm_name, pretrained, num_classes=0, **any_size)
    if not hasattr(net, "forward_intermediates") or (
        hasattr(net, "patch_embed") and not isinstance(net, VisionTransformer)
    ):
        raise unfit
    return net


def fetch_weights(name: str) -> dict[str, Tensor]:
    """Under timm's names. They are kept in Hugging Face's cache."""
    try:
        if name in MAE_REPOSITORIES:
            return _from_mae(load_file(hf_hub_download(MAE_REPOSITORIES[name], WEIGHTS_FILE)))
        if name in DINOV2:
            return load_file(hf_hub_download(f"timm/{BACKBONES[name]}", WEIGHTS_FILE))
        return create_net(name, pretrained=True).state_dict()
    except UserError:
        raise
    except Exception as error:  # each release of the hub has another HTTP library, with errors of its own
        raise UserError(f"The weights of {name} could not be fetched from Hugging Face: {_cause(error)}") from None


def _cause(error: BaseException) -> str:
    """The hub wraps every failure in general advice."""
    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set, and they are not in the cache. Unset it for one run."
    while error.__cause__:
        error = error.__cause__
    message = (str(error).strip() or type(error).__name__).splitlines()[0]
    return f"the proxy refused ({message}). Check HTTPS_PROXY." if "Proxy" in type(error).__name__ else message


def _from_mae(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The encoder of the authors' own release, under timm's names."""
    renamed = {}
    for name, tensor in weights.items():
        if name.startswith("vit."):
            for theirs, ours in TIMM_NAME_OF_MAE.items():
                name = re.sub(theirs, ours, name)
            renamed[name.removeprefix("vit.")] = tensor
    for name in [name for name in renamed if ".query." in name]:
        parts = [renamed.pop(name.replace("query", part)) for part in ("query", "key", "value")]
        renamed[name.replace("query", "qkv")] = torch.cat(parts)
    return renamed
