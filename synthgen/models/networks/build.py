"""Building the network that a card describes, and its weights on disk."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.models.card import ModelCard, backbone_file, weights_file
from synthgen.models.networks.layers import Network, OutputLayer
from synthgen.models.networks.shared_backbone import pretrained
from synthgen.models.tasks import task_named

# For cards with no hash: no trained network ends in this many zero bytes, and a copy that was cut short often does.
ZEROED_END = bytes(32)


def build_network(card: ModelCard, is_pretrained: bool = False) -> Network:
    return task_named(card.task).network(card, is_pretrained).eval()


def load_network(run: Path, card: ModelCard) -> Network:
    if card.shares_backbone and backbone_file(run, card).exists():
        pretrained(str(card.backbone), lambda: _read_backbone(run, card))
    weights, network = read_weights(run, card), build_network(card)
    try:
        network.load_state_dict(weights)
    except RuntimeError:
        raise _unusable(run, card) from None
    return network


def read_weights(run: Path, card: ModelCard) -> dict[str, Tensor]:
    try:
        content = weights_file(run, card.task).read_bytes()
        is_whole = _sha256(content) == card.weights_sha256 if card.weights_sha256 else not content.endswith(ZEROED_END)
        if not is_whole:
            raise _unusable(run, card)
        return load(content)
    except (SafetensorError, FileNotFoundError):
        raise _unusable(run, card) from None


def _read_backbone(run: Path, card: ModelCard) -> dict[str, Tensor]:
    content = backbone_file(run, card).read_bytes()
    if _sha256(content) != card.backbone_sha256:
        raise UserError(f"{backbone_file(run, card)} is damaged. Delete it, and Hugging Face's copy is used.")
    return load(content)


def save_weights(run: Path, card: ModelCard, network: Network) -> ModelCard:
    """Returns the card that vouches for them."""
    if card.shares_backbone:
        content = save_tensors(backbone_file(run, card), pretrained(str(card.backbone)).weights)
        card = card.updated(backbone_sha256=_sha256(content))
    return card.updated(weights_sha256=_sha256(save_tensors(weights_file(run, card.task), network.state_dict())))


def save_halved_weights(run: Path, card: ModelCard, weights: dict[str, Tensor]) -> ModelCard:
    """In 16 bits, which loading widens again."""
    halved = {name: tensor.half() if tensor.is_floating_point() else tensor for name, tensor in weights.items()}
    return card.updated(weights_sha256=_sha256(save_tensors(weights_file(run, card.task), halved)))


def save_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    """safetensors' own writer ignores the umask, and leaves a hidden file of its own when it is killed."""
    content = save({name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}, metadata)
    with atomic_write(path) as partial:
        partial.write_bytes(content)
    return content


def inherit(network: Network, earlier: Network, rows: Sequence[str], earlier_rows: Sequence[str]) -> None:
    """Take an earlier model's weights.

    In output layers with a row for each species or point, those that it lacks keep their fresh rows.
    """
    weights = network.state_dict()
    by_row = {name for name, layer in earlier.named_modules() if isinstance(layer, OutputLayer)}
    known = [row for row, name in enumerate(rows) if name in earlier_rows]
    theirs = [earlier_rows.index(rows[row]) for row in known]
    for name, old in earlier.state_dict().items():
        if name not in weights:
            continue  # of a head that this design does without
        if name.rpartition(".")[0] in by_row and (len(old), len(weights[name])) == (len(earlier_rows), len(rows)):
            weights[name][known] = old[theirs]
        else:
            shared = tuple(slice(min(sizes)) for sizes in zip(old.shape, weights[name].shape, strict=True))
            weights[name][shared] = old[shared]


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _unusable(run: Path, card: ModelCard) -> UserError:
    return UserError(
        f"{weights_file(run, card.task)} is missing, damaged, or not the model that the run's card describes. "
        "Copy it again, or repeat the command that trained it."
    )
