"""Building the network that a card describes, and its weights on disk."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.models.card import ModelCard, weights_file
from synthgen.models.device import device
from synthgen.models.networks.backbone import Backbone
from synthgen.models.networks.detectors.survey import SurveyNetwork
from synthgen.models.networks.detectors.vit import DetectorNetwork
from synthgen.models.networks.layers import Network
from synthgen.models.networks.pose import PoseNetwork
from synthgen.models.networks.viewpoint import ViewpointNetwork


def build_network(card: ModelCard, pretrained: bool = False) -> Network:
    network: Network
    if card.model == "survey":
        network = SurveyNetwork(len(card.categories))
    elif card.model != "vit":
        from synthgen.models.networks.detectors.yolo import UltralyticsNetwork

        network = UltralyticsNetwork(card.model, len(card.categories))
    elif card.task == "detector":
        network = DetectorNetwork(Backbone(card.backbone, pretrained), len(card.categories))
    elif card.task == "pose":
        network = PoseNetwork(Backbone(card.backbone, pretrained), len(card.keypoints.names))
    else:
        network = ViewpointNetwork(Backbone(card.backbone, pretrained), card.five_labels)
    return network.to(device()).eval()


def load_network(run: Path, card: ModelCard) -> Network:
    network, path = build_network(card), weights_file(run, card.task)
    try:
        network.load_state_dict(load_file(path))
    except (SafetensorError, RuntimeError, FileNotFoundError):
        raise UserError(f"{path} is missing, damaged, or not the model that the run's card describes.") from None
    return network


def inherit(network: Network, earlier: Network) -> None:
    """Take an earlier model's weights. New species and points come after its own, and keep their fresh rows."""
    weights = network.state_dict()
    for name, old in earlier.state_dict().items():
        shared = tuple(slice(min(sizes)) for sizes in zip(old.shape, weights[name].shape, strict=True))
        weights[name][shared] = old[shared]


def save_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    with atomic_write(path) as partial:
        save_file({name: one.detach().cpu().contiguous().clone() for name, one in tensors.items()}, partial, metadata)
